"""Limits on the portfolio as a whole. The mandate sets each, unless its key does."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.feature import Interval, Need, Unbounded
from portfolio.allocation.limits import Band, GrossCap, NetBand, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.units import Vector
from portfolio.validation import as_percentage

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

# Past this, a gross exposure is taken for a percentage.
MOST_GROSS = 100.0


class NetExposure(Constraint):
    watched_as: ClassVar[str | None] = "net"

    net_band: Interval | None = Field(
        None,
        description="The range of the sum of the weights, in place of the mandate's 1 or 0. The rest is "
        "cash. Minimum variance goes to the low end, and risk parity to the point nearest 1.",
    )

    @property
    def in_force(self) -> bool:
        return True

    @property
    def ends(self) -> tuple[float, float]:
        return self.net_band or (self.terms.net, self.terms.net)

    def rows(self, universe: Universe) -> Iterator[Row]:
        (low, high), outside = self.ends, universe.outside_net
        yield NetBand(self._name, np.ones(len(universe.tickers)), low - outside, high - outside)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        net = float(weights.sum()) + universe.outside_net
        yield Measure(self._name, "net exposure", net, *self.ends, is_budget=True)

    def sizes(self) -> Mapping[str, Iterable[float]]:
        return {"net_band": self.net_band or ()}

    def refusal(self, policy: "Policy") -> str | None:
        low, high = self.ends
        if low <= 0 and not policy.method.invests_unforced:
            return (
                f"net_band lets weights sum to 0, where {policy.objective} would hold nothing. "
                "Raise its lower end above 0, or use objective mean_variance."
            )
        if self.terms.long_only and high <= 0:
            return f"net_band leaves a {self.mandate} portfolio nothing to hold. Raise its upper end above 0."
        return None

    @property
    def _name(self) -> str:
        return "net_band" if self.net_band else f"weights that sum to {self.terms.net:g}"


class GrossExposure(Constraint):
    watched_as: ClassVar[str | None] = "gross"

    max_gross: Unbounded | None = Field(
        default=None,
        gt=0,
        description="The most that longs and shorts may add up to, as a multiple of the portfolio's value: "
        "1.6 is 130/30, and `inf` is no cap. Left out, the mandate sets it. See "
        "docs/allocation.md#mandates.",
    )

    @property
    def in_force(self) -> bool:
        return True

    @property
    def cap(self) -> float:
        return self.max_gross or self.terms.max_gross

    def rows(self, universe: Universe) -> Iterator[Row]:
        yield GrossCap(self.cap - universe.outside_gross)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        gross = float(np.abs(weights).sum()) + universe.outside_gross
        yield Measure("max_gross", "gross exposure", gross, None, self.cap)

    def refusal(self, policy: "Policy") -> str | None:
        low, high = policy.net_range
        if self.cap < (least := max(low, -high)):
            return (
                f"max_gross of {self.cap:g} is below the net exposure of {least:g}. Raise it: "
                "gross exposure is longs plus shorts, so a 130/30 portfolio has max_gross = 1.6."
            )
        # A small universe can need any amount of gross exposure to be both invested and at a beta of 0.
        may_be_vast = self.terms.beta_neutral and self.terms.net > 0
        if MOST_GROSS < self.cap < math.inf and not may_be_vast:
            return as_percentage("max_gross", self.cap)
        return None


class Beta(Constraint):
    watched_as: ClassVar[str | None] = "beta"

    beta_band: Interval | None = Field(
        None,
        description="The range of the portfolio's beta to the market. It replaces the 0 of a neutral "
        "mandate.",
    )

    @property
    def in_force(self) -> bool:
        return self.beta_band is not None or self.terms.beta_neutral

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.BETAS})

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert universe.betas is not None, "these settings need betas"
        yield Band(self._name, universe.betas, *(self.beta_band or (0.0, 0.0)))

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        beta = math.nan if universe.betas is None else float(universe.betas @ weights)
        yield Measure(self._name, "beta", beta, *(self.beta_band or (0.0, 0.0)))

    @property
    def _name(self) -> str:
        return "beta_band" if self.beta_band else "a beta of 0"
