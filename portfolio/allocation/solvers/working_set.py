"""The fast exact path. Most weights rest on a breakpoint, so solve for the others and price the rest.

Each round minimises over a working set of pieces, then checks the optimality conditions of the whole
problem; pieces that break them join the set. Small sets go to DAQP, with which every round descends. Large
ones take primal-dual active-set steps, which need one Cholesky factorisation but are not sure to settle.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from portfolio.allocation.solvers.pieces import Pieces
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.steps import Step, bounded_step, free_step, iterated_step
from portfolio.covariance.window import add_to_diagonal
from portfolio.units import Indices, Vector

_FEW_INSIDE = 60
_FEWEST_ENTERING, _MOST_ENTERING = 25, 200
# Beyond this many pieces, a factor model's products are quicker than factorising its block.
_MOST_WRITTEN_OUT = 500
_MOST_ROUNDS = 300
_PATIENCE = 8
_SNAP = 2e-11
_ROW_TOLERANCE = 5e-10
_PRICE_TOLERANCE = 1e-9
# A ridge only shortens a step, so it cannot move the optimum. It rescues a Hessian that is nearly
# singular, or exactly so because both pieces around one breakpoint are in the set.
_RIDGES, _STALLED_RIDGES = (0.0, 1e-7, 1e-4, 1e-1), (1e-3, 1.0)
# A riskless asset always needs one.
_RISKLESS_RIDGE = 1e-7


def solve_by_working_set(problem: Problem, start: Vector) -> Vector | None:
    """Weights that meet the optimality conditions, or None. `start` need not be feasible."""
    return _Search(problem, start).run()


class _Round(NamedTuple):
    step: Step
    overshot: int
    """How many pieces a free step ran off the end of."""


class _Search:
    """Gradients and multipliers are in units of the average variance."""

    def __init__(self, problem: Problem, start: Vector) -> None:
        self.problem, self.pieces = problem, Pieces(problem)
        self.scale = 1 / problem.average_variance
        self.riskless = problem.riskless
        self.weights = problem.limits.clip(start)
        self.patience, self.fewest_faults, self.room = _PATIENCE, np.inf, _FEWEST_ENTERING
        self._survey(self.weights)

    def run(self) -> Vector | None:
        if not len(self.pieces.asset):
            return self.weights if self._meets_rows() else None
        working, stalled = self._first_choice(), False
        for _ in range(_MOST_ROUNDS):
            free = self.inside_count > _FEW_INSIDE and self.patience > 0 and not stalled
            outcome = self._advance(working, free, _STALLED_RIDGES if stalled else _RIDGES)
            if outcome is None:
                return None
            step, overshot = outcome
            gains = self._gains(step.multipliers)
            tolerance = _PRICE_TOLERANCE * abs(self.gradient[scipy.linalg.blas.idamax(self.gradient)]) + 1e-14
            if not overshot and gains[gains.argmax()] <= tolerance and self._meets_rows():
                return self.weights
            chosen = self._choose(gains, tolerance)
            if free:
                self._judge_progress(overshot + int(np.count_nonzero(gains > tolerance)))
            elif not step.meets_rows and np.isin(chosen, working).all():
                return None
            # At a degenerate corner the multipliers are not unique: keep every piece until one moves.
            stalled = not free and not (np.abs(step.change).max() > 1e-9 and len(chosen))
            if stalled or not len(chosen):
                chosen = np.union1d(chosen, working[(self.can_rise | self.can_fall)[working]])
            working = chosen
        return None

    def _survey(self, point: Vector) -> None:
        """Take slopes at `point`, and note which way each piece can move from the weights."""
        problem, pieces = self.problem, self.pieces
        slopes, position = problem.risk.times(point) + problem.linear, self.weights[pieces.asset]
        if pieces.has_kinks:
            slopes = slopes[pieces.asset] + pieces.slope
        self.gradient, self.position = slopes * self.scale, position
        self.can_rise = (pieces.start <= position) & (position < pieces.end)
        self.can_fall = (pieces.start < position) & (position <= pieces.end)
        self.inside = self.can_rise & self.can_fall
        self.inside_count = int(np.count_nonzero(self.inside))
        exposures = pieces.exposures(self.weights)
        self.row_low, self.row_high = pieces.low - exposures, pieces.high - exposures
        self.surveyed = point

    def _meets_rows(self) -> bool:
        return max([*self.row_low.tolist(), *(-self.row_high).tolist()]) <= _ROW_TOLERANCE

    def _first_choice(self) -> Indices:
        """Prices pieces with the multipliers that best cancel the slopes of the positions held."""
        movable = self.can_rise | self.can_fall
        all_fit = np.count_nonzero(movable) - self.room <= self.inside_count <= _FEW_INSIDE
        if all_fit and not self.pieces.has_kinks:
            return movable.nonzero()[0]
        loadings = self.pieces.loadings * (movable & (self.position != 0))
        normal = loadings @ loadings.T
        add_to_diagonal(normal, 1e-6)
        gains = self._gains(scipy.linalg.lapack.dposv(normal, -(loadings @ self.gradient))[1])
        if self.inside_count > _FEW_INSIDE:
            return self._choose(gains, 0.01 * np.abs(self.gradient).mean())
        # Spare pieces cost DAQP little and often save a round, but an asset may only come once.
        if self.pieces.has_kinks:
            gains += 1e-12 * self.can_rise
            best = np.full(len(self.weights), -np.inf)
            np.maximum.at(best, self.pieces.asset, gains)
            gains[gains < best[self.pieces.asset]] = -np.inf
        return self._choose(gains, -np.inf)

    def _gains(self, multipliers: Vector) -> Vector:
        """How fast moving along each piece would lower the Lagrangian; negative where it would raise it."""
        prices = self.gradient + multipliers @ self.pieces.loadings
        return np.maximum(np.where(self.can_rise, -prices, -np.inf), np.where(self.can_fall, prices, -np.inf))

    def _choose(self, gains: Vector, threshold: float) -> Indices:
        """Every piece with a weight inside it, and the most promising of those with one at an end."""
        entering = ((gains > threshold) > self.inside).nonzero()[0]
        room = max(self.room, self.inside_count * self.patience // _PATIENCE if threshold > 0 else 0)
        if len(entering) > room:
            entering = entering[gains[entering].argpartition(-room)[-room:]]
            if threshold > 0 and self.inside_count <= _FEW_INSIDE:
                self.room = min(self.room * 3 // 2, _MOST_ENTERING)
        chosen = self.inside.copy()
        chosen[entering] = True
        return chosen.nonzero()[0]

    def _judge_progress(self, faults: int) -> None:
        self.patience -= faults >= self.fewest_faults
        self.fewest_faults = min(faults, self.fewest_faults)

    def _advance(self, working: Indices, free: bool, ridges: tuple[float, ...]) -> _Round | None:
        if self.surveyed is not self.weights:
            self._survey(self.weights)
        pieces = self.pieces
        assets, position = pieces.asset[working], self.position[working]
        start, end = pieces.start[working], pieces.end[working]
        rows, low, high = pieces.loadings.take(working, axis=1), self.row_low, self.row_high
        gradient = self.gradient[working]
        if not free:
            low, high = np.concatenate([start - position, low]), np.concatenate([end - position, high])
        for ridge in ridges:
            if step := self._step(assets, ridge, free, gradient, rows, low, high):
                break
        else:
            return None

        reached = position + step.change
        reached[np.abs(reached) < _SNAP] = 0.0
        settled = np.where(reached < start + _SNAP, start, np.where(reached > end - _SNAP, end, reached))
        # Of two pieces around one breakpoint, the one that stayed must not undo the other.
        moved = settled != position
        self.weights[assets[moved]] = settled[moved]
        point, overshot = (
            self.weights,
            int(np.count_nonzero(np.abs(settled - reached) > _SNAP)) if free else 0,
        )
        if overshot:
            point = self.weights.copy()
            point[assets] = reached
        self._survey(point)
        return _Round(step, overshot)

    def _step(self, assets: Indices, ridge: Vector | float, free: bool, *problem: Any) -> Step | None:
        risk = self.problem.risk
        if np.count_nonzero(self.riskless):
            ridge = ridge + _RISKLESS_RIDGE * self.riskless[assets]
        if free and len(assets) > _MOST_WRITTEN_OUT and not risk.is_dense:

            def times(change: Vector) -> Vector:
                weights = np.bincount(assets, change, len(self.weights)).astype(float, copy=False)
                return risk.times(weights)[assets] * self.scale + ridge * change

            return iterated_step(times, risk.diagonal()[assets] * self.scale + ridge, *problem)
        hessian = risk.block(assets)
        hessian *= self.scale
        if np.count_nonzero(ridge):
            add_to_diagonal(hessian, ridge)
        return (free_step if free else bounded_step)(hessian, *problem)
