"""Limits that ask for a choice: a position is closed or large enough, and is small or counts as large."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.limits import Box, LargeCap, LeastSize, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

_LARGE, _LARGEST, _ALL_LARGE = 0.05, 0.1, 0.4
_ROUNDING = 1e-8


class MinPosition(Constraint):
    min_position: float | None = Field(default=None, gt=0, le=0.5)

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.min_position is not None
        yield LeastSize(f"min_position {self.min_position:g}", self.min_position)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.min_position is not None
        traded = (weights != 0) & (True if universe.unlocked is None else universe.unlocked)
        name = f"min_position {self.min_position:g}"
        yield Measure(name, "the size", np.abs(weights), self.min_position, math.inf, traded)

    def refusal(self, policy: "Policy") -> str | None:
        for other in policy.constraints:
            cap = _LARGEST if isinstance(other, Ucits) else getattr(other, "max_weight", None)
            if cap is not None and cap < (self.min_position or 0):
                return (
                    f"min_position of {self.min_position:g} is above the largest weight, {cap:g}. Lower it."
                )
        return None


class Ucits(Constraint):
    """No position is over 10%, and those over 5% total at most 40%. A short position counts by its size."""

    watched_as: ClassVar[str | None] = "ucits"

    ucits: bool = False

    @property
    def in_force(self) -> bool:
        return self.ucits

    def rows(self, universe: Universe) -> Iterator[Row]:
        yield Box("ucits (10% each)", -_LARGEST, _LARGEST)
        yield LargeCap("ucits (40% in positions over 5%)", _LARGE, _LARGEST, _ALL_LARGE)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        yield Measure("ucits (10% each)", "the weight", weights, -_LARGEST, _LARGEST, universe.unlocked)
        large = [size for size in np.abs(weights).tolist() if size > _LARGE + _ROUNDING]
        yield Measure("ucits (40% in positions over 5%)", "their total", sum(large, 0.0), None, _ALL_LARGE)
        # Those held at exactly 5% are held back by it too, and a reader should see that.
        small = np.abs(weights) <= _LARGE + _ROUNDING
        yield Measure("ucits (5% each for the rest)", "the weight", weights, -_LARGE, _LARGE, small)
