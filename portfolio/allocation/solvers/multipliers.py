"""Newton's method on the multipliers: the fast route for market impact, and for large factor models.

Give each limit a multiplier, and charge the risk that assets share at the slopes of some `shadow` weights.
The problem then falls apart by asset, and each weight has a closed form. Newton's method moves the
multipliers and the shadow until the weights meet the limits and have the shadow's slopes. Those are the
optimality conditions of the whole problem, so an answer is proved by the test that ends the search.

An asset with next to no variance of its own, as all are in a dense model, would answer a price too sharply.
It is tied to its last weight by a spring, and the search is repeated until the springs pull no more.
"""

import math
from typing import NamedTuple

import daqp
import numpy as np
import scipy

from portfolio.allocation.solvers.coupling import coupling_of
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.response import Response
from portfolio.covariance.window import add_to_diagonal
from portfolio.units import Matrix, Vector

_MOST_TRIALS = 40
_GUESSED_TRADE = 0.01
_ROW_TOLERANCE = 2e-10
_PRICE_TOLERANCE = 1e-10
_FIRST_SPRING, _LAST_SPRING, _SLACKENING = 1e-1, 1e-5, 0.03
_LEAST_DAMPING, _MOST_DAMPING = 1e-11, 1e-2
# Multipliers that outgrow the prices by this much are running away, because the limits conflict.
_RUNAWAY = 1e7


def solve_by_multipliers(problem: Problem, start: Vector, most_steps: int = 200) -> Vector | None:
    """Weights that meet the optimality conditions, or None. `start` need not be feasible."""
    try:
        return _Search(problem).run(problem.limits.clip(start), most_steps)
    except np.linalg.LinAlgError:
        return None


class _Point(NamedTuple):
    """`prices` are what the shadow's `slopes` and the bands' multipliers make of each asset."""

    shadow: Vector
    slopes: Vector
    multipliers: Vector
    prices: Vector
    weights: Vector
    roots: Vector
    exposures: Vector


class _Search:
    """In units of the average variance. The rows are the bands, gross exposure and the amount traded."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.limits, self.unit = problem, problem.limits, problem.average_variance
        limits = problem.limits
        self.coupling = coupling_of(problem.risk, self.unit)
        self.linear = problem.linear / self.unit
        self.low = np.concatenate([limits.row_low, (-math.inf, -math.inf)])
        self.high = np.concatenate([limits.row_high, (limits.max_gross, limits.max_traded)])
        self.is_equality = self.low == self.high
        self.rows = np.concatenate([limits.rows, np.ones((3, len(limits.current)))])
        self.row_sizes = np.maximum(np.vecdot(self.rows, self.rows)[:-1], 1e-12)
        self.steepest = float(np.abs(self.linear).max())

    def run(self, start: Vector, most_steps: int) -> Vector | None:
        own, stiffness = self.coupling.own, _FIRST_SPRING
        sizes = np.maximum(self.problem.risk.diagonal() / self.unit, 1e-2)
        # Where returns dwarf risk, a spring must be in proportion to them, or rounding moves the weights.
        sizes = np.maximum(sizes, 1e-1 * self.steepest * (own < 1e-5 * self.steepest))
        sizes *= own < 1e-3 * sizes
        has_springs, anchor = bool(np.count_nonzero(sizes)), start
        self._tie(stiffness * sizes, anchor)
        point = self._first_point(start)
        for steps in range(most_steps):
            sides, misses = self._misses(point)
            drift = self.coupling.times(point.weights) - point.slopes
            scale = max(self.steepest, float(np.abs(point.slopes + own * point.weights).max()), 1e-6)
            miss, error = float(np.abs(misses).max()), float(np.abs(drift).max())
            pull = float(np.abs(sizes * (point.weights - anchor)).max()) * stiffness if has_springs else 0.0
            if miss <= _ROW_TOLERANCE and max(error, pull) <= _PRICE_TOLERANCE * scale:
                return point.weights
            if not np.abs(point.prices).max() < _RUNAWAY * max(scale, 1.0):
                return None
            if pull and error <= pull and miss <= max(pull / stiffness, _ROW_TOLERANCE):
                stiffness, anchor = max(stiffness * _SLACKENING, _LAST_SPRING), point.weights
                self._tie(stiffness * sizes, anchor)
                point = self._linearised_at(anchor, point.multipliers, point.roots)
            else:
                point = self._advance(point, drift, sides, misses, 0.5 if steps < 15 else 0.05)
        return None

    def _tie(self, springs: Vector, anchor: Vector) -> None:
        self.response = Response(self.problem, self.coupling.own + springs, self.unit)
        self.base = self.linear - springs * anchor

    def _point(self, shadow: Vector, slopes: Vector, multipliers: Vector) -> _Point:
        limits = self.limits
        prices = self.base + slopes + multipliers[:-2] @ limits.rows
        weights, roots = self.response.at(prices, *multipliers[-2:].tolist())
        return _Point(shadow, slopes, multipliers, prices, weights, roots, self._exposures(weights))

    def _exposures(self, weights: Vector) -> Vector:
        limits = self.limits
        traded = np.abs(weights - limits.current).sum() if limits.max_traded < math.inf else 0.0
        return np.concatenate([limits.rows @ weights, (np.abs(weights).sum(), traded)])

    def _first_point(self, start: Vector) -> _Point:
        roots = self.response.around(start)[1]
        if not np.count_nonzero(roots):
            # The weights held say nothing of how much will be traded, so guess a little of each.
            roots = np.sqrt(_GUESSED_TRADE * np.abs(start)) * (
                (self.limits.lower < start) & (start < self.limits.upper)
            )
        return self._linearised_at(start, np.zeros(len(self.low)), roots)

    def _linearised_at(self, weights: Vector, multipliers: Vector, roots: Vector) -> _Point:
        """The multipliers that would be right if the weights that are free here were the ones to move."""
        slopes, exposures = self.coupling.times(weights), self._exposures(weights)
        if np.count_nonzero(roots) <= np.count_nonzero(self.is_equality):
            return self._point(weights, slopes, multipliers)
        sides = np.where(multipliers, np.sign(multipliers), 1.0 * (exposures > self.high - 1e-9))
        sides = np.where(sides, sides, -1.0 * (exposures < self.low + 1e-9))
        misses = np.where(sides, exposures - np.where(sides > 0, self.high, self.low), 0.0)
        errors = (
            self.base + slopes + self.response.around(weights)[0] + multipliers @ self._rows_at(weights)[:-1]
        )
        moves, change = self._newton(weights, roots, multipliers, errors, sides, misses)
        shadow = weights + moves
        return self._point(shadow, self.coupling.times(shadow), multipliers + change)

    def _misses(self, point: _Point) -> tuple[Vector, Vector]:
        """The end at which each row is held, or 0 if it is slack, and how far it is from there."""
        exposures, multipliers = point.exposures, point.multipliers
        passed = exposures - np.minimum(np.maximum(exposures, self.low), self.high)
        sides = np.sign(np.where(multipliers, multipliers, passed + self.is_equality))
        sides[self.is_equality] = 1.0
        return sides, np.where(sides, exposures - np.where(sides > 0, self.high, self.low), 0.0)

    def _rows_at(self, weights: Vector) -> Matrix:
        """The last is spare."""
        np.sign(weights, out=self.rows[-3])
        np.sign(weights - self.limits.current, out=self.rows[-2])
        return self.rows

    def _newton(
        self,
        weights: Vector,
        roots: Vector,
        multipliers: Vector,
        errors: Vector,
        sides: Vector,
        misses: Vector,
    ) -> tuple[Vector, Vector]:
        """The changes of weights and multipliers that would end the prices' `errors` and the rows' misses."""
        rows, held = self._rows_at(weights), sides.nonzero()[0]
        rows[-1] = errors
        give = self.response.give(roots)
        products, moves = self.coupling.reduced(give, rows.take(np.append(held, -1), axis=0))
        curvature, wanted = products[:-1, :-1].copy(), misses[held] - products[:-1, -1]
        # Rows may repeat each other, or have no free weight to act on.
        damping = min(max(_MOST_DAMPING * float(np.abs(misses).max()), _LEAST_DAMPING), _MOST_DAMPING)
        add_to_diagonal(curvature, damping * self.row_sizes[held] * (float(give.mean()) or 1.0))
        change = np.zeros(len(sides))
        if len(held):
            bounded = np.where(self.is_equality, 0.0, sides)[held]
            change[held] = _keeping_signs(curvature, wanted, multipliers[held], bounded)
        return moves(np.append(-change[held], -1.0)), change

    def _advance(self, point: _Point, drift: Vector, sides: Vector, misses: Vector, enough: float) -> _Point:
        """Along Newton's direction, until the dual's slope has fallen to `enough` of what it was."""
        moves, change = self._newton(point.weights, point.roots, point.multipliers, drift, sides, misses)
        stride = point.weights - point.shadow + moves
        slopes, targets = self.coupling.times(stride), point.exposures - misses

        def rise(at: _Point) -> float:
            return float(slopes @ (at.weights - at.shadow) + change @ (at.exposures - targets))

        fading = (change * sides < 0) & ~self.is_equality
        longest = float((-point.multipliers[fading] / change[fading]).min(initial=math.inf))
        first = rise(point)
        near, far, length = (0.0, first), None, 1.0
        for trials in range(_MOST_TRIALS):
            multipliers = point.multipliers + length * change
            multipliers[fading & (multipliers * sides < 1e-12 * np.abs(point.multipliers))] = 0.0
            trial = self._point(point.shadow + length * stride, point.slopes + length * slopes, multipliers)
            slope = rise(trial)
            if first <= 0 or abs(slope) <= enough * first or (slope > 0 and length >= longest):
                break
            near, far = ((length, slope), far) if slope > 0 else (near, (length, slope))
            if far is None:
                length = min(4 * length, longest)
            else:
                share = near[1] / (near[1] - far[1]) if trials % 3 < 2 else 0.3
                length = near[0] + (far[0] - near[0]) * min(max(share, 0.02), 0.9)
        return trial


def _keeping_signs(curvature: Matrix, wanted: Vector, multipliers: Vector, sides: Vector) -> Vector:
    """The least ½ c'·curvature·c - wanted·c with which no multiplier leaves its side, where it has one."""
    _, change, failed = scipy.linalg.lapack.dposv(curvature.T, wanted, lower=True)
    if failed:
        raise np.linalg.LinAlgError
    if not np.count_nonzero((multipliers + change) * sides < 0):
        return change
    scales = curvature.diagonal() ** -0.5
    unit = float(np.abs(wanted * scales).max())
    low, high = np.where(sides > 0, -multipliers, -math.inf), np.where(sides < 0, -multipliers, math.inf)
    scaled, _, outcome, _ = daqp.solve(
        curvature * scales * scales[:, None],
        -wanted * scales / unit,
        np.zeros((0, len(wanted))),
        high / scales / unit,
        low / scales / unit,
        primal_tol=1e-12,
    )
    change = np.clip(scaled * scales * unit if outcome > 0 else change, low, high)
    # A speck of a multiplier would go on holding its row at the end that it has left.
    return np.where(np.abs(multipliers + change) < 1e-11 * scales * unit, -multipliers, change)
