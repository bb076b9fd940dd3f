"""The convex problem to which every objective is reduced."""

from dataclasses import dataclass

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.units import Matrix, Vector


class NoFeasibleWeightsError(Exception):
    """The limits conflict. The allocator finds out which, or lets the turnover cap give way."""

    def __init__(self, least_traded: float) -> None:
        self.least_traded = least_traded
        """The least Σ|w - current| that meets the other limits; infinite if none does."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise ½ w'·matrix·w + linear·w + holding_cost·|w| + trading_cost·Σ|w - current| within `limits`."""

    matrix: Matrix
    limits: Limits
    linear: Vector | float = 0.0
    holding_cost: Vector | None = None
    trading_cost: float = 0.0

    @property
    def average_variance(self) -> float:
        return float(self.matrix.trace()) / len(self.matrix)

    def value(self, weights: Vector) -> float:
        total = weights @ (self.matrix @ weights / 2 + self.linear)
        if self.holding_cost is not None:
            total += self.holding_cost @ np.abs(weights)
        return float(total + self.trading_cost * np.abs(weights - self.limits.current).sum())
