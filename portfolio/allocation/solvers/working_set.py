"""The fast exact path. Most weights rest on a breakpoint, so solve for the others and price the rest.

Each round minimises over a working set of pieces, then checks the optimality conditions of the whole
problem; pieces that break them join the set. Small sets go to DAQP, with which every round descends. Large
ones take primal-dual active-set steps, which need one Cholesky factorisation but are not sure to settle.
"""

import numpy as np
from scipy.linalg import lapack

from portfolio.allocation.solvers.pieces import Pieces
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.steps import bounded_step, free_step
from portfolio.units import Indices, Mask, Vector

SMALL_SET = 70
_MOST_ROUNDS = 200
_PATIENCE = 8
_FEWEST_ENTERING = 25
_SNAP = 2e-11
_ROW_TOLERANCE = 5e-10
_PRICE_TOLERANCE = 1e-9
_STALL_RIDGE = 1e-7


def solve_by_working_set(problem: Problem, start: Vector) -> Vector | None:
    """Weights that meet the optimality conditions, or None. `start` need not be feasible."""
    return _Search(problem, start).run()


class _Search:
    """Gradients and multipliers are in units of the average variance."""

    def __init__(self, problem: Problem, start: Vector) -> None:
        self.problem, self.pieces = problem, Pieces(problem)
        self.scale = 1 / problem.average_variance
        self.weights = problem.limits.clip(start)
        self.patience, self.fewest_faults = _PATIENCE, np.inf
        self._survey(self.weights)

    def run(self) -> Vector | None:
        if not len(self.pieces.asset):
            return self.weights if self._meets_rows() else None
        working = self._first_choice()
        stalled = False
        for _ in range(_MOST_ROUNDS):
            if not len(working):
                return self.weights if self._meets_rows() else None
            free = len(working) > SMALL_SET and self.patience > 0 and not stalled
            outcome = self._advance(working, free, stalled)
            if outcome is None:
                if stalled:
                    return None
                stalled = True
                continue
            multipliers, meets_rows, moved, overshot = outcome
            gains = self._gains(multipliers)
            tolerance = _PRICE_TOLERANCE * np.abs(self.gradient).max() + 1e-14
            if not overshot and gains.max() <= tolerance:
                if not meets_rows:
                    return None
                if self._meets_rows():
                    return self.weights
            if free:
                self._judge_progress(overshot + int(np.count_nonzero(gains > tolerance)))
            chosen = self._choose(gains, tolerance)
            # At a degenerate corner the multipliers are not unique: keep every piece until one moves.
            stalled = not (free or (moved and meets_rows))
            working = np.union1d(chosen, working[self._touching(working)]) if stalled else chosen
            working = working if len(working) else self._choose(gains, -np.inf, one_each=True)
        return None

    def _survey(self, point: Vector) -> None:
        """Take slopes at `point`, and note which way each piece can move from the weights."""
        problem, pieces = self.problem, self.pieces
        self.gradient = ((problem.matrix @ point + problem.linear)[pieces.asset] + pieces.slope) * self.scale
        self.position = position = self.weights[pieces.asset]
        self.can_rise = (pieces.start <= position) & (position < pieces.end)
        self.can_fall = (pieces.start < position) & (position <= pieces.end)
        self.exposures = pieces.exposures(self.weights)
        self.surveyed = point

    def _touching(self, working: Indices) -> Mask:
        return (self.can_rise | self.can_fall)[working]

    def _meets_rows(self) -> bool:
        pieces = self.pieces
        excess = np.maximum(pieces.low - self.exposures, self.exposures - pieces.high)
        return bool(excess.max() <= _ROW_TOLERANCE)

    def _first_choice(self) -> Indices:
        """Spare pieces cost DAQP little and often save a round; they would throw a free step off."""
        gains = self._gains(self._guess_multipliers())
        if np.count_nonzero(self.can_rise & self.can_fall) > SMALL_SET:
            return self._choose(gains, 0.01 * np.abs(self.gradient).mean())
        return self._choose(gains, -np.inf, one_each=True)

    def _guess_multipliers(self) -> Vector:
        """Those that best cancel the slopes of the positions held. They only pick the first working set."""
        held = (self.can_rise | self.can_fall) & (self.position != 0)
        loadings = self.pieces.loadings * held
        normal = loadings @ loadings.T
        normal.flat[:: len(normal) + 1] += 1e-6
        return lapack.dposv(normal, -(loadings @ self.gradient))[1]

    def _gains(self, multipliers: Vector) -> Vector:
        """How fast moving along each piece would lower the Lagrangian; negative where it would raise it."""
        prices = self.gradient + multipliers @ self.pieces.loadings
        return np.maximum(np.where(self.can_rise, -prices, -np.inf), np.where(self.can_fall, prices, -np.inf))

    def _choose(self, gains: Vector, threshold: float, one_each: bool = False) -> Indices:
        """Every piece with a weight inside it, and the most promising of those with one at an end."""
        chosen = self.can_rise & self.can_fall
        inside = np.count_nonzero(chosen)
        entering = ((gains > threshold) & ~chosen).nonzero()[0]
        room = max(_FEWEST_ENTERING, inside * self.patience // _PATIENCE if not one_each else 0)
        if len(entering) > room:
            entering = entering[gains[entering].argpartition(-room)[-room:]]
        if one_each and len(self.pieces.asset) > len(self.weights):
            by_gain = entering[np.argsort(-gains[entering])]
            entering = by_gain[np.unique(self.pieces.asset[by_gain], return_index=True)[1]]
        chosen[entering] = True
        return chosen.nonzero()[0]

    def _judge_progress(self, faults: int) -> None:
        self.patience -= faults >= self.fewest_faults
        self.fewest_faults = min(faults, self.fewest_faults)

    def _advance(self, working: Indices, free: bool, stalled: bool) -> tuple[Vector, bool, bool, int] | None:
        pieces = self.pieces
        if self.surveyed is not self.weights:
            self._survey(self.weights)
        assets, position = pieces.asset[working], self.position[working]
        start, end = pieces.start[working], pieces.end[working]
        hessian = self.problem.matrix.take(assets, axis=0).take(assets, axis=1)
        hessian *= self.scale
        if stalled:
            hessian.flat[:: len(assets) + 1] += _STALL_RIDGE
        gradient, rows = self.gradient[working], pieces.loadings.take(working, axis=1)
        low, high = pieces.low - self.exposures, pieces.high - self.exposures
        if free:
            step = free_step(hessian, gradient, rows, low, high)
        else:
            low, high = np.concatenate([start - position, low]), np.concatenate([end - position, high])
            step = bounded_step(hessian, gradient, rows, low, high)
        if step is None:
            return None

        reached = position + step.change
        reached[np.abs(reached) < _SNAP] = 0.0
        settled = np.where(reached < start + _SNAP, start, np.where(reached > end - _SNAP, end, reached))
        moved = settled != position
        self.weights[assets[moved]] = settled[moved]
        point, overshot = self.weights, 0
        if free and (overshot := int(np.count_nonzero(np.abs(settled - reached) > _SNAP))):
            point = self.weights.copy()
            point[assets] = reached
        self._survey(point)
        return step.multipliers, step.meets_rows, bool(np.abs(step.change).max() > 1e-9), overshot
