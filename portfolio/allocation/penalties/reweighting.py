"""A local minimum under a concave penalty, by solving a run of weighted l1 problems.

The penalty's tangent lies above it, so minimising with the tangent at the latest weights always descends, but
slowly. Taking the tangent where Newton's method expects the weights to end up is far quicker, and is kept
whenever it descends too. Every iterate solves a convex problem, so every iterate meets the limits.
"""

from dataclasses import dataclass, replace

import numpy as np

from portfolio.allocation.penalties.face import second_order_sizes
from portfolio.allocation.penalties.shapes import Shape
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.errors import SolverError
from portfolio.units import Vector

_MOST_ROUNDS = 2000
_SLOPE_TOLERANCE = 1e-7
_MOMENTUM = 6
_LEAST_GROWTH, _MOST_GROWTH = 0.01, 1.35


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
        value = self.value(weights)
        for _ in range(_MOST_ROUNDS):
            sizes = np.abs(weights)
            stationary = self._slope_error(sizes, tangent_at) <= _SLOPE_TOLERANCE
            if stationary or np.count_nonzero(sizes) == np.count_nonzero(tangent_at):
                guess, uphill = second_order_sizes(self.convex, self.shape, self.weight, weights, tangent_at)
                if stationary and uphill:
                    return weights
            else:
                guess = _carry_on(sizes, tangent_at)
            trial = self._solve_tangent(guess, weights, record)
            trial_value, noise = self.value(trial), 1e-11 * abs(value)
            if stationary and trial_value >= value - noise:
                return weights
            if trial_value > value + noise:
                guess, trial = sizes, self._solve_tangent(sizes, weights, record)
                trial_value = self.value(trial)
            weights, value, tangent_at = trial, trial_value, guess
        raise SolverError("The penalty did not settle on a local minimum. Try another strength.")

    def _slope_error(self, sizes: Vector, tangent_at: Vector) -> float:
        """The weights are optimal for the tangent, so they are stationary if it has their own slopes.

        A closed position needs no test: the penalty is steepest at zero.
        """
        held = sizes > 0
        ratios = self.shape.slope(tangent_at[held]) / self.shape.slope(sizes[held])
        return float(np.abs(ratios - 1).max(initial=0.0))

    def _solve_tangent(self, sizes: Vector, start: Vector, record: Record) -> Vector:
        cost, limits = self.weight * self.shape.slope(sizes), self.convex.limits
        closed = np.isinf(cost)
        if closed.any():
            limits = limits.closing(closed)
            cost[closed] = 0.0
        return solve(replace(self.convex, limits=limits).plus_holding_cost(cost), start, record)


def _carry_on(sizes: Vector, earlier: Vector) -> Vector:
    """While positions are still closing, expect each to go on growing or shrinking as it has."""
    growth = np.divide(sizes, earlier, out=np.ones(len(sizes)), where=earlier > 0)
    return sizes * np.clip(growth**_MOMENTUM, _LEAST_GROWTH, _MOST_GROWTH)
