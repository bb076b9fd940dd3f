"""The benchmark as the optimiser sees it on one date."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from portfolio.covariance import RiskModel
from portfolio.units import Indices, Vector

if TYPE_CHECKING:
    from portfolio.market.view import MarketView

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Benchmark:
    """`view`, `weights` and `risk` span the universe and the members that the portfolio may not hold.

    own: where the universe's tickers stand among those.
    forecast: the annualised risk to expect of weights over that span.
    """

    view: "MarketView"
    weights: Vector
    own: Indices
    fit_risk: Callable[[], RiskModel]
    forecast: Callable[[Vector], float]

    @cached_property
    def risk(self) -> RiskModel:
        return self.fit_risk()

    @cached_property
    def covariances(self) -> Vector:
        """Each ticker's with the benchmark."""
        return self.risk.times(self.weights)

    @cached_property
    def own_risk(self) -> RiskModel:
        """Of the universe's tickers alone."""
        return self.risk if len(self.own) == len(self.weights) else self.risk.among(self.own)

    @cached_property
    def by_ticker(self) -> dict[str, float]:
        """Every ticker's weight in it, also where a member has too few returns to be in the span."""
        weights = self.view.benchmark_weights
        assert weights is not None
        return weights

    def active_variance(self, weights: Vector) -> float:
        return self.risk.variance(self.active(weights))

    def active(self, weights: Vector) -> Vector:
        """The universe's `weights` less the benchmark's."""
        active = -self.weights
        active[self.own] += weights
        return active

    def tracking_error(self, weights: Vector) -> float:
        """The yearly one to expect of the universe's `weights`."""
        active = self.active(weights)
        return self.forecast(np.where(np.abs(active) > _ROUNDING, active, 0.0))
