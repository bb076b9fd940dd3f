"""Limits on single positions. A locked position is exempt from each."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import ANY, Constraint, require_known
from portfolio.allocation.feature import Interval
from portfolio.allocation.limits import Box, CountCap, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError
from portfolio.market.directory import Directory
from portfolio.units import Vector
from portfolio.wording import first_few


class MandateSizes(Constraint):
    watched_as: ClassVar[str | None] = "position"

    @property
    def in_force(self) -> bool:
        return True

    def rows(self, universe: Universe) -> Iterator[Row]:
        if self.terms.sizes != ANY:
            yield Box(self._name, *self.terms.sizes)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        yield Measure(self._name, "the weight", weights, *self.terms.sizes, universe.unlocked)

    @property
    def _name(self) -> str:
        return f"{self.mandate} ({self.terms.sizes_in_words})"


class MaxWeight(Constraint):
    watched_as: ClassVar[str | None] = "position"

    max_weight: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The largest size of a position, long or short, as a fraction of the portfolio.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.max_weight is not None
        yield Box(f"max_weight {self.max_weight:g}", -self.max_weight, self.max_weight)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        cap = self.max_weight
        assert cap is not None
        yield Measure(f"max_weight {cap:g}", "the weight", weights, -cap, cap, universe.unlocked)


class TickerBounds(Constraint):
    watched_as: ClassVar[str | None] = "position"
    ticker_keys: ClassVar[tuple[str, ...]] = ("bounds",)

    bounds: dict[str, Interval] = Field(
        default_factory=dict,
        description="The range of a ticker's weight, as `{ AAPL = [0.01, 0.05] }`. It holds on the days "
        "when the ticker is eligible.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        yield Box("bounds", *np.array([self.bounds.get(ticker, ANY) for ticker in universe.tickers]).T)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        low, high = np.full(len(weights), -math.inf), np.full(len(weights), math.inf)
        for index, ticker in enumerate(universe.tickers):
            if ticker in self.bounds:
                low[index], high[index] = self.bounds[ticker]
        yield Measure("bounds", "the weight", weights, low, high, universe.unlocked)

    def notes(self, universe: Universe) -> Iterator[str]:
        for ticker, (low, high) in self.bounds.items():
            if not low <= 0 <= high and ticker not in universe.tickers:
                yield f"bounds asks for a position in {ticker}, which is not eligible on this date."

    def sizes(self) -> Mapping[str, Iterable[float]]:
        return {f"bounds.{ticker}": ends for ticker, ends in self.bounds.items()}

    def check_names(self, known: Directory) -> None:
        require_known("bounds", self.bounds, known.tickers)


class NoShort(Constraint):
    watched_as: ClassVar[str | None] = "position"
    ticker_keys: ClassVar[tuple[str, ...]] = ("no_short",)

    no_short: tuple[str, ...] = Field((), description="The tickers that must not be sold short.")

    def rows(self, universe: Universe) -> Iterator[Row]:
        listed = set(self.no_short)
        yield Box(
            "no_short",
            np.array([0.0 if name in listed else -math.inf for name in universe.tickers]),
            math.inf,
        )

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        floors = np.where(list(map(set(self.no_short).__contains__, universe.tickers)), 0.0, -math.inf)
        yield Measure("no_short", "the weight", weights, floors, math.inf, universe.unlocked)

    def check_names(self, known: Directory) -> None:
        require_known("no_short", self.no_short, known.tickers)


class MaxHoldings(Constraint):
    max_holdings: int | None = Field(
        default=None,
        ge=1,
        lt=2**31,
        description="The largest number of positions. See docs/allocation.md#either-or-limits.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.max_holdings is not None
        if (room := self.max_holdings - len(universe.outside)) < 1:
            raise InfeasibleError(f"Locked positions use up max_holdings: {first_few(universe.outside)}.")
        yield CountCap(room)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.max_holdings is not None
        count = int(np.count_nonzero(weights)) + len(universe.outside)
        yield Measure("max_holdings", "the number of positions", count, None, self.max_holdings)
