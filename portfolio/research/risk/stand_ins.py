"""The mix of older tickers that moves most as a newer one does, for the days before it existed.

The older tickers' returns reveal the factors' returns, and today's exposures carry those over to the newer
one. What that misses of its own past is then regressed on the older tickers, so that a fund finds its twin.
"""

from collections import defaultdict

import numpy as np

from portfolio.research.risk.positions import FEWEST_DAYS, Positions
from portfolio.units import Indices, Mask, Matrix

# The ridge on correlations: some in any case, and more for each older ticker per day.
_LEAST_RIDGE, _RIDGE_PER_CROWDING = 0.075, 2.5


class StandIns:
    """`slopes` has a row for each of the `older` tickers, all measured, and a column for each `absent`."""

    def __init__(self, positions: Positions, older: Mask, absent: Indices) -> None:
        self._older, self._newer = np.nan_to_num(positions.window[:, older]), positions.window[:, absent]
        self._weights = positions.weights[absent]
        self.slopes = _by_factors(positions, older, absent)
        missed, known = self._newer - self._older @ self.slopes, np.isfinite(self._newer)
        by_first_day = defaultdict(list)
        for place in np.flatnonzero(known.sum(axis=0) >= FEWEST_DAYS).tolist():
            by_first_day[int(known[:, place].argmax())].append(place)
        for first, places in by_first_day.items():
            self.slopes[:, places] += _ridge_slopes(
                self._older[first:], np.nan_to_num(missed[first:, places])
            )

    @property
    def explained(self) -> float:
        """The share of the absent positions' variance, over the window."""
        real = np.nan_to_num(self._newer) @ self._weights
        missed = np.nan_to_num(self._newer - self._older @ self.slopes) @ self._weights
        return float(1 - missed.var() / real.var()) if real.any() else 0.0


def _by_factors(positions: Positions, older: Mask, absent: Indices) -> Matrix:
    """What the factor model expects of each absent ticker, given the older tickers' returns."""
    measured, model = positions.measured, positions.factors.risk
    seen = model.loadings[older[measured]]
    weighted = seen / np.maximum(model.specific[older[measured], None], 1e-12)
    # A position that is too new to have exposures has the mean ones.
    loadings = np.tile(model.loadings.mean(axis=0), (len(measured), 1))
    loadings[measured] = model.loadings
    return weighted @ np.linalg.solve(np.eye(seen.shape[1]) + seen.T @ weighted, loadings[absent].T)


def _ridge_slopes(causes: Matrix, effects: Matrix) -> Matrix:
    days, count = causes.shape
    # A bill fund's tiny moves would otherwise get slopes that a year of interest turns into a crash.
    sizes = np.maximum(causes.std(axis=0), 1e-3)
    scaled = (causes - causes.mean(axis=0)) / sizes
    ridge = (_LEAST_RIDGE + _RIDGE_PER_CROWDING * count / days) * days
    if days < count:
        return scaled.T @ np.linalg.solve(scaled @ scaled.T + ridge * np.eye(days), effects) / sizes[:, None]
    return np.linalg.solve(scaled.T @ scaled + ridge * np.eye(count), scaled.T @ effects) / sizes[:, None]
