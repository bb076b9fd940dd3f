"""The least semivariance, by Newton's method: once the days below the mean are known, it is a variance."""

from dataclasses import dataclass, replace

import numpy as np

from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.tails import earned_by
from portfolio.covariance import RiskModel
from portfolio.covariance.riskless import riskless_assets
from portfolio.covariance.window import gram
from portfolio.errors import SolverError
from portfolio.units import Indices, Mask, Matrix, Vector

_MOST_STEPS = 100
_NO_GAIN = 1e-13
_SHARES = 0.5 ** np.arange(30)


@dataclass(frozen=True, eq=False)
class _OnSomeDays(RiskModel):
    """The products of the returns on `days`, around the whole window's means. Nothing is copied.

    scales: 1 / √(the window's days less one), or 0 for a riskless asset.
    sizes: they stand in for the diagonal, of which the solver needs only the scale and the zeros.
    """

    returns: Matrix
    means: Vector
    scales: Vector
    sizes: Vector
    days: Mask

    @classmethod
    def of(cls, returns: Matrix) -> "_OnSomeDays":
        count = len(returns)
        scales = ~riskless_assets(returns) / (count - 1) ** 0.5
        sizes = np.einsum("ti,ti->i", returns, returns) * scales**2 / 2
        return cls(returns, np.ones(count) @ returns / count, scales, sizes, np.ones(count, bool))

    @property
    def is_dense(self) -> bool:
        return True

    def times(self, weights: Vector) -> Vector:
        scaled = weights * self.scales
        shortfalls = (earned_by(self.returns, scaled) - self.means @ scaled) * self.days
        return (shortfalls @ self.returns - shortfalls.sum() * self.means) * self.scales

    def block(self, indices: Indices) -> Matrix:
        chosen = self.returns.take(indices, axis=1)[self.days]
        return gram((chosen - self.means[indices]) * self.scales[indices])

    def diagonal(self) -> Vector:
        return self.sizes


def semivariance(returns: Vector) -> float:
    shortfalls = np.minimum(returns - returns.mean(), 0.0)
    return float(shortfalls @ shortfalls) / (len(returns) - 1)


def solve_for_semivariance(problem: Problem, returns: Matrix, start: Vector | None, record: Record) -> Vector:
    """The least of half the semivariance plus the terms of `problem`, whose own risk must be zero."""
    risk, assets = _OnSomeDays.of(returns), returns.shape[1]
    guess = start if start is not None and start.any() else np.full(assets, 1 / assets)
    earned, point, value = earned_by(returns, guess), None, np.inf
    for _ in range(_MOST_STEPS):
        below = earned < earned.mean()
        guess = solve(replace(problem, risk=replace(risk, days=below)), guess, record)
        reached = earned_by(returns, guess)
        if np.array_equal(below, reached < reached.mean()):
            return guess
        if point is None:
            point, earned = guess, reached
            value = semivariance(earned) / 2 + problem.value(point)
            continue
        # Whole steps can go round in a circle. Both ends meet the limits, so every shorter step does.
        for share in _SHARES:
            trial, trial_earned = point + share * (guess - point), earned + share * (reached - earned)
            if (
                trial_value := semivariance(trial_earned) / 2 + problem.value(trial)
            ) < value - _NO_GAIN * abs(value):
                break
        else:
            return point
        point, earned, value = trial, trial_earned, trial_value
    raise SolverError("The least semivariance was not found. Lengthen window, or lower max_gross.")
