"""The limit on the mean loss of the window's worst days."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.limits import Curve, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.tails import DEFAULT_CONFIDENCE, Confidence, Tail
from portfolio.allocation.universe import Universe
from portfolio.units import Vector


class MaxCvar(Constraint):
    reads_returns: ClassVar[bool] = True

    max_cvar: float | None = Field(
        default=None,
        gt=0,
        le=0.25,
        description="The most that the portfolio may lose, on average, on the worst days of the window, as "
        "a daily fraction. See docs/downside.md#a-limit-on-cvar.",
    )
    confidence: Confidence = Field(
        DEFAULT_CONFIDENCE,
        description="Which days count as the worst, for `max_cvar`, `min_cvar` and `min_cdar`: at 0.95 they "
        "are the worst 5%. See docs/downside.md.",
    )

    @property
    def in_force(self) -> bool:
        return self.max_cvar is not None

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.max_cvar is not None
        yield Curve(self._name, Tail(universe.scenarios, self.confidence), self.max_cvar)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.max_cvar is not None
        losses = -(universe.scenarios @ weights)
        threshold = np.quantile(losses, self.confidence, method="inverted_cdf")
        cvar = threshold + np.maximum(losses - threshold, 0).mean() / (1 - self.confidence)
        yield Measure(self._name, "CVaR", float(cvar), None, self.max_cvar)

    @property
    def _name(self) -> str:
        return f"max_cvar {self.max_cvar:g}"
