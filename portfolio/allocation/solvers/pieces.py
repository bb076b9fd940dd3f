"""Splits each weight's range at zero and at its current value, so that every |·| is linear on each piece."""

import math

import numpy as np

from portfolio.allocation.solvers.problem import Problem
from portfolio.units import Indices, Matrix, Vector


class Pieces:
    """Piece k is the range start[k] to end[k] of asset[k].

    On it the costs rise by slope[k] a unit, and the rows by loadings[:, k]. The rows are the bands, then
    gross exposure and the amount traded where those are capped.
    """

    asset: Indices
    start: Vector
    end: Vector
    slope: Vector | float
    loadings: Matrix
    low: Vector
    high: Vector

    def __init__(self, problem: Problem) -> None:
        limits = self._limits = problem.limits
        kinks = []
        if limits.max_gross < math.inf or problem.holding_cost is not None:
            kinks.append((np.zeros(len(limits.current)), problem.holding_cost, limits.max_gross))
        if limits.max_traded < math.inf or problem.charges_trades:
            kinks.append(
                (limits.current, np.full(len(limits.current), problem.trading_cost), limits.max_traded)
            )
        self._capped = [(centre, cap) for centre, _, cap in kinks if cap < math.inf]
        self.slope, self.loadings, self.low, self.high = 0.0, limits.rows, limits.row_low, limits.row_high
        self.has_kinks = bool(kinks)
        if not kinks:
            self.asset, self.start, self.end = np.arange(len(limits.lower)), limits.lower, limits.upper
            return

        centres = [limits.clip(centre) for centre, _, _ in kinks]
        if len(centres) == 2:
            centres = [np.minimum(*centres), np.maximum(*centres)]
        starts, ends = np.concatenate([limits.lower, *centres]), np.concatenate([*centres, limits.upper])
        kept = (starts < ends).nonzero()[0]
        self.asset, self.start, self.end = kept % len(limits.lower), starts[kept], ends[kept]
        rows = [limits.rows.take(self.asset, axis=1)]
        for centre, cost, cap in kinks:
            side = np.where(self.start >= centre[self.asset], 1.0, -1.0)
            if cost is not None:
                self.slope = self.slope + side * cost[self.asset]
            if cap < math.inf:
                rows.append(side[None])
        self.loadings = np.concatenate(rows)
        self.low = np.concatenate([self.low, [-math.inf for _ in self._capped]])
        self.high = np.concatenate([self.high, [cap for _, cap in self._capped]])

    def exposures(self, weights: Vector) -> Vector:
        """The value of each row."""
        bands = self._limits.rows @ weights
        if not self._capped:
            return bands
        return np.concatenate([bands, [np.abs(weights - centre).sum() for centre, _ in self._capped]])
