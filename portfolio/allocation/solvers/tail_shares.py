"""The least of a variance plus a tail's risk, by the method of multipliers.

A tail's risk is the greatest mean of its losses under shares that sum to 1, with no day's above 1 / days.
Tie the shares to their last values by a spring, and that risk is a variance of low rank for as long as the
same losses compete for them. Newton's method settles which those are, and then the spring is moved and eased.
Weights that are best for some shares are within their risk less that mean of the optimum, which is the proof.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from portfolio.allocation.solvers.problem import Optimum, Problem
from portfolio.allocation.tails import Tail, earned_by
from portfolio.covariance import FactorRisk
from portfolio.errors import SolverError
from portfolio.units import Indices, Matrix, Vector

_MOST_STEPS = 1000
# In typical losses: the rise of a loss that takes its share from nothing to the most.
_FIRST_WIDTH, _RESUMED_WIDTH, _LEAST_WIDTH = 0.3, 0.03, 1e-4
_NARROWING = 0.2
_PROVED = 1e-11
_STEP_LENGTHS = 0.5 ** np.arange(30)


class Shares(NamedTuple):
    """Days by the origins that were tried for each. A repeated origin is -1."""

    origins: Indices
    sizes: Matrix

    def with_origins(self, latest: Indices) -> "Shares":
        new = np.where((self.origins == latest[:, None]).any(axis=1), -1, latest)
        if (new < 0).all():
            return self
        return Shares(np.column_stack([self.origins, new]), np.column_stack([self.sizes, np.zeros(len(new))]))

    def in_use(self) -> "Shares":
        order = np.argsort(-self.sizes, axis=1, kind="stable")[
            :, : np.count_nonzero(self.sizes, axis=1).max()
        ]
        sizes = np.take_along_axis(self.sizes, order, axis=1)
        return Shares(np.where(sizes > 0, np.take_along_axis(self.origins, order, axis=1), -1), sizes)


class _Response(NamedTuple):
    """How the shares answer some weights. `value` is their mean loss, less the spring's energy.

    rivals: losses with the same number here compete for one total. One without a share has -1.
    """

    sizes: Matrix
    rivals: Indices
    mean_loss: float
    value: float


def solve_by_tail_shares(problem: Problem, tail: Tail, optimum: Optimum, start: Vector) -> Vector:
    """`optimum` solves a problem without a tail. `start` need not be feasible."""
    leads, key = problem.limits.leads, (type(tail).__name__, tail.returns.shape)
    nothing = Shares(np.zeros((len(tail.returns), 0), int), np.zeros((len(tail.returns), 0)))
    width = _RESUMED_WIDTH if key in leads else _FIRST_WIDTH
    spring = _Spring(tail, leads.get(key, nothing), start, width)
    point = start
    for steps in range(_MOST_STEPS):
        here = spring.at(point)
        reached = optimum(problem.plus(spring.near(problem, point, here), 1.0), point)
        there = spring.at(reached)
        if not np.array_equal(here.rivals, there.rivals):
            # From the second step on both ends meet the limits, so every shorter step does.
            value = problem.value(point) + here.value if steps else np.inf
            trials = (reached + (1 - length) * (point - reached) for length in _STEP_LENGTHS)
            lower = (each for each in trials if problem.value(each) + spring.at(each).value < value)
            if (better := next(lower, None)) is not None:
                point = better
                continue
        shares = spring.shares._replace(sizes=there.sizes)
        if tail.risk(reached) - there.mean_loss <= _PROVED * tail.typical_loss:
            leads[key] = shares.in_use()
            return reached
        point, width = reached, max(width * _NARROWING, _LEAST_WIDTH)
        spring = _Spring(tail, shares, point, width)
    raise SolverError(
        "The least risk on bad days was not found within max_tracking_error. Loosen it a little."
    )


class _Spring:
    def __init__(self, tail: Tail, shares: Shares, weights: Vector, width: float) -> None:
        self.shares = shares.with_origins(tail.losses(weights)[1])
        self._tail, self._most = tail, 1 / tail.days
        self._give = self._most / (width * tail.typical_loss)

    def at(self, weights: Vector) -> _Response:
        origins, last = self.shares
        path = np.concatenate([[0.0], earned_by(self._tail.returns, weights).cumsum()])
        losses = path[origins] - path[1:, None]
        sizes, rivals = _nearest_shares(
            np.where(origins < 0, -np.inf, last + self._give * losses), self._most
        )
        mean = float((sizes * losses).sum())
        return _Response(sizes, rivals, mean, mean - float(((sizes - last) ** 2).sum()) / (2 * self._give))

    def near(self, problem: Problem, weights: Vector, response: _Response) -> Problem:
        """What `at` is worth, less a constant, wherever the rivals are the same."""
        days, places = response.sizes.nonzero()
        rows = self._tail.loadings(days, self.shares.origins[days, places])
        _, groups, counts = np.unique(response.rivals[days, places], return_inverse=True, return_counts=True)
        competing = counts[groups] > 1
        together = np.equal.outer(groups[competing], groups[competing]) / counts[groups[competing]]
        factors = (rows[competing] - together @ rows[competing]).T * self._give**0.5
        risk = FactorRisk(np.ascontiguousarray(factors), np.zeros(len(weights)))
        return replace(problem, risk=risk, linear=response.sizes[days, places] @ rows - risk.times(weights))


def _nearest_shares(wanted: Matrix, most: float) -> tuple[Matrix, Indices]:
    """Those that sum to 1, with at most `most` in a row, and their rivals: in a full row, or in the rest."""
    ranks = np.arange(1, wanted.shape[1] + 1)
    row_levels = ((np.sort(wanted, axis=1)[:, ::-1].cumsum(axis=1) - most) / ranks).max(axis=1, keepdims=True)
    counts = wanted > row_levels
    # As one level falls, each share starts to grow at its own value, and stops at its row's level.
    starts, stops = wanted[counts], np.broadcast_to(row_levels, wanted.shape)[counts]
    order = np.argsort(-(levels := np.concatenate([starts, stops])), kind="stable")
    growing = np.where(order < len(starts), 1, -1).cumsum()[:-1]
    totals = np.concatenate([[0.0], (growing * -np.diff(levels[order])).cumsum()])
    level = np.interp(1.0, totals, levels[order])
    sizes = np.maximum(wanted - np.maximum(row_levels, level), 0.0)
    rivals = np.where(row_levels > level, np.arange(len(wanted))[:, None], len(wanted))
    return sizes, np.where(sizes > 0, rivals, -1)
