"""The convex problem to which every objective is reduced."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.covariance import RiskModel
from portfolio.errors import RebalancerError
from portfolio.units import Mask, Vector

_TYPICAL_VARIANCE = 1e-4


class NoFeasibleWeightsError(RebalancerError):
    """The limits conflict. The allocator finds out which, or lets the turnover cap give way."""

    def __init__(self, least_traded: float) -> None:
        super().__init__("The limits conflict.")
        self.least_traded = least_traded
        """The least Σ|w - current| that meets the other limits; infinite if none does."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise ½ w'Σw + linear·w + holding_cost·|w| + trading_cost·|z| + impact·|z|^1.5 within `limits`.

    z is the trade, w - current.
    """

    risk: RiskModel
    limits: Limits
    linear: Vector | float = 0.0
    holding_cost: Vector | None = None
    trading_cost: Vector | float = 0.0
    impact: Vector | None = None

    @property
    def average_variance(self) -> float:
        """Of the risky assets. It only sets a scale, so without any a share's will do."""
        variances = self.risk.diagonal()
        risky = np.count_nonzero(variances)
        return float(variances.sum()) / risky if risky else _TYPICAL_VARIANCE

    @property
    def riskless(self) -> Mask:
        return self.risk.diagonal() == 0

    @property
    def charges_trades(self) -> bool:
        return self.impact is not None or bool(np.count_nonzero(self.trading_cost))

    def with_terms_times(self, factor: float) -> "Problem":
        """Every term but the risk."""
        holding, impact = (
            None if term is None else factor * term for term in (self.holding_cost, self.impact)
        )
        linear, trading = factor * self.linear, factor * self.trading_cost
        return replace(self, linear=linear, holding_cost=holding, trading_cost=trading, impact=impact)

    def plus(self, other: "Problem", factor: float) -> "Problem":
        """With `factor` times the risk and the linear term of `other`."""
        return replace(
            self, risk=self.risk.plus(other.risk, factor), linear=self.linear + factor * other.linear
        )

    def plus_holding_cost(self, cost: Vector) -> "Problem":
        return replace(self, holding_cost=cost if self.holding_cost is None else self.holding_cost + cost)

    def value(self, weights: Vector) -> float:
        return self.risk.variance(weights) / 2 + self.value_without_risk(weights)

    def value_without_risk(self, weights: Vector) -> float:
        return float((self.linear * weights + self.costs_by_asset(weights)).sum())

    def costs_by_asset(self, weights: Vector) -> Vector:
        trades = np.abs(weights - self.limits.current)
        costs = self.trading_cost * trades
        if self.holding_cost is not None:
            costs += self.holding_cost * np.abs(weights)
        return costs if self.impact is None else costs + self.impact * trades**1.5


# It solves a problem, from the given weights if there are any.
Optimum = Callable[[Problem, Vector | None], Vector]
