"""The limit on forecast risk. It has no rows: `allocation.cash` searches for the cash that meets it."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.feature import Need
from portfolio.allocation.limits import Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.result import RISK_TARGET_MISSED
from portfolio.allocation.universe import Universe
from portfolio.units import Vector


class RiskTarget(Constraint):
    waived_by: ClassVar[str | None] = RISK_TARGET_MISSED

    risk_target: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The most forecast risk, as a yearly fraction. Above it the portfolio holds cash. Only "
        "the objective `max_return` also scales up to it. See docs/allocation.md#limits.",
    )

    @property
    def needs(self) -> frozenset[Need]:
        """Where cash is not enough, the weights move towards minimum variance."""
        return frozenset({Need.COVARIANCE})

    def rows(self, universe: Universe) -> Iterable[Row]:
        return ()

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.risk_target is not None
        yield Measure("risk_target", "forecast risk", universe.risk(weights), None, self.risk_target)
