"""A constraint of the user's own: a function of the view that gives bounds and exposures."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, TypeAlias

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from portfolio.allocation.constraints.constraint import Constraint, unit_of
from portfolio.allocation.limits import Band, Box, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.units import Vector
from portfolio.user_answers import by_some_tickers, by_ticker
from portfolio.user_code import UserCode

# One bound for all tickers that is past this is a percentage.
_MOST_WEIGHT = 2.0
ByTicker: TypeAlias = pd.Series | Mapping[str, float]


@dataclass(frozen=True)
class Bounds:
    """The least and the most of each weight: one number for all, or by ticker. A ticker left out is free."""

    low: ByTicker | float = -math.inf
    high: ByTicker | float = math.inf
    name: str = ""


@dataclass(frozen=True)
class Exposure:
    """low ≤ Σ loading · weight ≤ high. Every ticker of the view needs a loading."""

    loadings: ByTicker
    low: float = -math.inf
    high: float = math.inf
    name: str = ""


class UserConstraint(Constraint):
    """`answer` is what the function gave for one date, so that the solvers and the check get the same."""

    reads_returns: ClassVar[bool] = True
    watched_as: ClassVar[str | None] = "own"

    code: InstanceOf[UserCode]
    answer: tuple[InstanceOf[Box] | InstanceOf[Band], ...] | None = None

    def on(self, universe: Universe) -> "UserConstraint":
        if self.answer is not None:
            return self
        given = self.code(universe.labelled_view())
        limits = given if isinstance(given, list | tuple) else [given]
        with self.code.reading_its_answer():
            return self.model_copy(update={"answer": tuple(self._read(each, universe) for each in limits)})

    def rows(self, universe: Universe) -> Iterator[Row]:
        yield from self.answer or ()

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.answer is not None
        for limit in self.answer:
            if isinstance(limit, Box):
                yield Measure(limit.name, "the weight", weights, limit.low, limit.high, universe.unlocked)
            else:
                exposure = math.fsum(limit.loadings * weights)
                yield Measure(limit.name, "the exposure", exposure, limit.low, limit.high)

    def _read(self, limit: object, universe: Universe) -> Box | Band:
        code = self.code
        if not isinstance(limit, Bounds | Exposure):
            kind = "None" if limit is None else f"a {type(limit).__name__}"
            raise code.fault(f"must give a Bounds, an Exposure or a list of them, but gave {kind}")
        name = f"{code.name} ({limit.name})" if limit.name else code.name
        if isinstance(limit, Bounds):
            return Box(
                name, self._end(limit.low, -math.inf, universe), self._end(limit.high, math.inf, universe)
            )
        are_numbers = isinstance(limit.low, Real) and isinstance(limit.high, Real)
        if not (are_numbers and limit.low <= limit.high and limit.low < math.inf and limit.high > -math.inf):
            raise code.fault(
                f"gave an Exposure from {limit.low} to {limit.high}; give numbers, the lower first"
            )
        if (limit.low, limit.high) == (-math.inf, math.inf):
            raise code.fault("gave an Exposure with neither low nor high")
        loadings = by_ticker(code, "loadings", limit.loadings, universe.tickers)
        if (unit := unit_of(loadings)) == 1:
            return Band(name, loadings, float(limit.low), float(limit.high))
        return Band(f"{name}, in units of {unit:.6g}", loadings / unit, limit.low / unit, limit.high / unit)

    def _end(self, end: ByTicker | float, free: float, universe: Universe) -> Vector:
        if isinstance(end, Real):
            if _MOST_WEIGHT < abs(float(end)) < math.inf:
                raise self.code.fault(
                    f"gave a bound of {end:g}, which would mean {end:,.0%}. Give 5% as 0.05"
                )
            end = np.full(len(universe.tickers), end)
        return by_some_tickers(self.code, "bounds", end, universe.tickers, free, universe.all_tickers)
