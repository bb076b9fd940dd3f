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
_LEAST_GROWTH, _MOST_GROWTH = 0.01, 1.35
_MOST_MOMENTUM = 64.0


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
            sizes = np.abs(weights)
            # The weights are optimal for the tangent, so they are stationary if it has their own slopes.
            stationary = np.abs(self._slope_ratio(sizes, tangent_at) - 1).max() <= _SLOPE_TOLERANCE
            if stationary:
                guess = self._leave_saddle(weights)
                if guess is None:
                    return weights
            else:
                guess = self._predict(weights, tangent_at, momentum)
            trial = self._solve_tangent(guess, weights, record)
            trial_value, noise = self.value(trial), 1e-13 * abs(value)
            if stationary and trial_value >= value - noise:
                return weights
            momentum = min(2 * momentum, _MOST_MOMENTUM)
            if trial_value > value + noise:
                guess, momentum = sizes, 1.0
                trial = self._solve_tangent(guess, weights, record)
                trial_value = self.value(trial)
            weights, value, tangent_at = trial, trial_value, guess
        raise SolverError("The penalty did not settle on a local minimum. Try another strength.")

    def _slope_ratio(self, sizes: Vector, tangent_at: Vector) -> Vector:
        """The slope that was used over the true one; 1 for a closed position, where it was no steeper."""
        ratio, held = np.ones(len(sizes)), sizes > 0
        ratio[held] = self.shape.slope(tangent_at[held]) / self.shape.slope(sizes[held])
        return ratio

    def _predict(self, weights: Vector, tangent_at: Vector, momentum: float) -> Vector:
        """Sizes nearer the minimum: by Newton's method once it is in sight, else by carrying on as before."""
        sizes = np.abs(weights)
        growth = np.divide(sizes, tangent_at, out=np.ones(len(sizes)), where=tangent_at > 0)
        if np.count_nonzero(sizes) == np.count_nonzero(tangent_at):
            free, hessian = self._face(weights)
            if not len(free):
                return sizes
            side = np.sign(weights[free])
            excess = self.shape.slope(sizes[free]) - self.shape.slope(tangent_at[free])
            _, step, indefinite = lapack.dposv(
                hessian.T, self.weight * side * excess, lower=True, overwrite_a=True
            )
            if not indefinite:
                sizes[free] = np.maximum(sizes[free] - side * step, _LEAST_GROWTH * sizes[free])
                return sizes
        return sizes * np.clip(np.minimum(growth, _MOST_GROWTH) ** momentum, _LEAST_GROWTH, _MOST_GROWTH)

    def _leave_saddle(self, weights: Vector) -> Vector | None:
        """Sizes moved by up to a tenth along a downhill curve, or None where there is none."""
        free, hessian = self._face(weights)
        if not len(free) or not lapack.dpotrf(hessian.T, lower=True)[1]:
            return None
        sizes = np.abs(weights)
        direction = np.linalg.eigh(hessian)[1][:, 0] * np.sign(weights[free])
        sizes[free] += 0.1 * direction / np.abs(direction / sizes[free]).max()
        return sizes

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
