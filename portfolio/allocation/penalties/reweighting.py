"""A local minimum under a concave penalty, by solving a run of weighted l1 problems.

The penalty's tangent lies above it, so minimising with the tangent at the latest weights always descends, but
slowly. Taking the tangent where Newton's method expects the weights to end up is far quicker, and is kept
whenever it descends too. Every iterate solves a convex problem, so every iterate meets the limits.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from portfolio.allocation.limits import SLACK
from portfolio.allocation.penalties.shapes import Shape
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.errors import SolverError
from portfolio.units import Indices, Matrix, Vector

_MOST_ROUNDS = 1000
_SLOPE_TOLERANCE = 1e-7
_STIFFNESS = 1e5
_LEAST_SHRINKAGE = 0.01


@dataclass(frozen=True)
class ConcaveProblem:
    """`convex` plus weight · Σ shape(|w|)."""

    convex: Problem
    shape: Shape
    weight: float

    def value(self, weights: Vector) -> float:
        return self.convex.value(weights) + self.weight * float(self.shape.value(np.abs(weights)).sum())

    def descend(self, weights: Vector, record: Record) -> Vector:
        """From feasible `weights` to a point with no downhill slope and no downhill curvature."""
        tangent_at = np.abs(weights)
        weights = self._solve_tangent(tangent_at, weights, record)
        value, momentum = self.value(weights), 1.0
        for _ in range(_MOST_ROUNDS):
            sizes, held = np.abs(weights), weights != 0
            slope_error = np.zeros(len(weights))
            slope_error[held] = self.shape.slope(sizes[held]) - self.shape.slope(tangent_at[held])
            stationary = self._is_stationary(sizes, tangent_at)
            free, hessian = self._face(weights)
            factor, indefinite = lapack.dpotrf(hessian, lower=True) if len(free) else (hessian, 0)
            if stationary and not indefinite:
                return weights

            guess, side = sizes.copy(), np.sign(weights[free])
            if stationary:
                guess[free] += side * _downhill_curve(hessian, sizes[free])
            elif indefinite:
                guess[held] *= np.exp(
                    np.clip(momentum * np.log(sizes[held] / _positive(tangent_at, sizes)[held]), -5, 0.3)
                )
            elif len(free):
                guess[free] -= (
                    side * lapack.dpotrs(factor, self.weight * side * slope_error[free], lower=True)[0]
                )
            guess = np.maximum(guess, _LEAST_SHRINKAGE * sizes)
            trial = self._solve_tangent(guess, weights, record)
            trial_value = self.value(trial)
            noise = 1e-13 * abs(value)
            if stationary and trial_value >= value - noise:
                return weights
            momentum = min(2 * momentum, 64.0)
            if trial_value > value + noise:
                guess, momentum = sizes, 1.0
                trial = self._solve_tangent(guess, weights, record)
                trial_value = self.value(trial)
            weights, value, tangent_at = trial, trial_value, guess
        raise SolverError(
            "The penalty did not settle on a local minimum. Try another strength, or penalty l1."
        )

    def _is_stationary(self, sizes: Vector, tangent_at: Vector) -> bool:
        """The weights are optimal for the tangent, so they are stationary if it has their own slopes."""
        own, used = self.shape.slope(sizes), self.shape.slope(tangent_at)
        held = sizes > 0
        return bool((np.abs(own[held] - used[held]) <= _SLOPE_TOLERANCE * own[held]).all())

    def _solve_tangent(self, sizes: Vector, start: Vector, record: Record) -> Vector:
        cost, limits = self.weight * self.shape.slope(sizes), self.convex.limits
        closed = np.isinf(cost)
        if closed.any():
            limits = limits.closing(closed)
            cost[closed] = 0.0
        return solve(replace(self.convex, limits=limits, holding_cost=cost), start, record)

    def _face(self, weights: Vector) -> tuple[Indices, Matrix]:
        """The weights that are free to move, and the Hessian among them, stiffened along binding rows."""
        convex, limits = self.convex, self.convex.limits
        trades = weights - limits.current
        movable = (limits.lower < weights) & (weights < limits.upper) & (weights != 0)
        if convex.trading_cost or limits.max_traded < np.inf:
            movable &= trades != 0
        free = movable.nonzero()[0]
        exposures = limits.rows @ weights
        binding = [*limits.rows[np.minimum(exposures - limits.row_low, limits.row_high - exposures) <= SLACK]]
        for distances, cap in ((weights, limits.max_gross), (trades, limits.max_traded)):
            if np.abs(distances).sum() >= cap - SLACK:
                binding.append(np.sign(distances))
        rows = np.reshape(binding, (-1, len(weights)))[:, free]
        hessian = convex.matrix.take(free, axis=0).take(free, axis=1)
        hessian += _STIFFNESS * convex.average_variance * rows.T @ rows
        hessian.flat[:: len(free) + 1] += self.weight * self.shape.curvature(np.abs(weights[free]))
        return free, hessian


def _positive(sizes: Vector, otherwise: Vector) -> Vector:
    return np.where(sizes > 0, sizes, otherwise)


def _downhill_curve(hessian: Matrix, sizes: Vector) -> Vector:
    """A move along the direction of most negative curvature that changes no position by more than a tenth."""
    direction = np.linalg.eigh(hessian)[1][:, 0]
    return 0.1 * direction / np.abs(direction / sizes).max()
