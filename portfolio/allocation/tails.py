"""The mean of a portfolio's worst losses in a window, as the solvers see it: CVaR and CDaR."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from portfolio.units import Indices, Matrix, Vector

DEFAULT_CONFIDENCE = 0.95
Confidence = Annotated[float, Field(ge=0.5, lt=1)]


def earned_by(returns: Matrix, weights: Vector) -> Vector:
    """returns @ weights, which is quicker by columns where few are held."""
    held = np.flatnonzero(weights)
    return returns.take(held, axis=1) @ weights[held] if 12 * len(held) < len(weights) else returns @ weights


@dataclass(frozen=True, eq=False)
class Tail:
    """Rockafellar and Uryasev's CVaR of daily losses. `returns` is days by assets, without gaps.

    Each day has a loss, which runs from the start of an earlier day, its origin. Here that is the day itself.
    """

    returns: Matrix
    confidence: float

    @property
    def days(self) -> float:
        """How many are in the tail. The last may count in part."""
        return (1 - self.confidence) * len(self.returns)

    @cached_property
    def typical_loss(self) -> float:
        """It only sets a scale."""
        return float(np.abs(self.returns[:: max(len(self.returns) // 20, 1)]).mean())

    def losses(self, weights: Vector) -> tuple[Vector, Indices]:
        """Each day's loss, and its origin."""
        return -earned_by(self.returns, weights), np.arange(len(self.returns))

    def loadings(self, days: Indices, origins: Indices) -> Matrix:
        """What each asset lost from each origin to its day."""
        return -self.returns[days]

    def at(self, weights: Vector) -> tuple[float, Vector]:
        """The risk of `weights`, and each asset's mean loss on their worst days."""
        losses, origins = self.losses(weights)
        worst, shares = self._worst(losses)
        return float(shares @ losses[worst]), shares @ self.loadings(worst, origins[worst])

    def risk(self, weights: Vector) -> float:
        losses = self.losses(weights)[0]
        worst, shares = self._worst(losses)
        return float(shares @ losses[worst])

    def _worst(self, losses: Vector) -> tuple[Indices, Vector]:
        worst = np.argsort(-losses, kind="stable")[: math.ceil(self.days)]
        return worst, np.minimum(self.days - np.arange(len(worst)), 1.0) / self.days


class DrawdownTail(Tail):
    """Chekhlov, Uryasev and Zabarankin's CDaR: a day's loss runs from the last peak, uncompounded."""

    @cached_property
    def typical_loss(self) -> float:
        return 10 * super().typical_loss

    def losses(self, weights: Vector) -> tuple[Vector, Indices]:
        path = np.concatenate([[0.0], earned_by(self.returns, weights).cumsum()])
        peaks = np.maximum.accumulate(path)
        origins = np.maximum.accumulate(np.arange(len(path)) * (path == peaks))
        return (peaks - path)[1:], origins[1:]

    def loadings(self, days: Indices, origins: Indices) -> Matrix:
        return self._paths[origins] - self._paths[days + 1]

    @cached_property
    def _paths(self) -> Matrix:
        paths = np.zeros((len(self.returns) + 1, self.returns.shape[1]))
        np.cumsum(self.returns, axis=0, out=paths[1:])
        return paths
