"""A seeded block bootstrap of the days of a track record."""

import math
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from portfolio.units import Matrix, Vector

_RESAMPLES = 2000
_SEED = 0


class Resamples:
    """Circular blocks of 3√T days keep calm and stormy spells together. Every series gets the same ones.

    Spells outlast blocks of √T, with which `benchmarks.false_alarms` finds twice the promised errors.
    """

    def __init__(self, days: int) -> None:
        self._length = 3 * math.isqrt(days)
        self.blocks = days // self._length
        self._starts = np.random.default_rng(_SEED).integers(days, size=(self.blocks, _RESAMPLES))

    def means(self, values: Matrix) -> Matrix:
        """Of each column in each resample."""
        running = self._running_sums(values)
        sums = running[self._length :] - running[: -self._length]
        return reduce(np.add, (sums[rows] for rows in self._starts)) / (self.blocks * self._length)

    def largest_falls(self, steps: Vector) -> Vector:
        """The largest fall of the running sum from its peak, in each resample."""
        paths = sliding_window_view(self._running_sums(steps), self._length + 1)
        paths = paths - paths[:, :1]
        within = (np.maximum.accumulate(paths, axis=1) - paths).max(axis=1)
        lowest, highest, last = paths.min(axis=1), paths.max(axis=1), paths[:, -1]
        largest = below_peak = np.zeros(_RESAMPLES)
        for rows in self._starts:
            largest = np.maximum(largest, np.maximum(within[rows], below_peak - lowest[rows]))
            below_peak = np.maximum(below_peak, highest[rows]) - last[rows]
        return largest

    def _running_sums(self, values: Matrix) -> Matrix:
        return np.cumsum(
            np.concatenate([np.zeros_like(values[:1]), values, values[: self._length - 1]]), axis=0
        )
