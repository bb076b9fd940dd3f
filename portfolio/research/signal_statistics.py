"""How well a signal foretold returns, and how fast it changes. Matrices are days by tickers, with NaN."""

import math

import numpy as np
import pandas as pd

from portfolio.units import Matrix, Vector

FEWEST_TICKERS = 3
# With fewer horizons than this in the record, the error of a mean is itself mostly noise.
_FEWEST_SPANS = 8
_LAGS = (1, 2, 3, 5, 10, 21, 42, 63, 126, 252)


class Scores:
    """A signal's values, standardised once for all the horizons."""

    def __init__(self, values: Matrix) -> None:
        self.known = ~np.isnan(values)
        self.known &= self.known.sum(axis=1, keepdims=True) >= FEWEST_TICKERS
        self._counts = np.maximum(self.known.sum(axis=1), 1)
        self._ranks = self._standardised(self._ranked(values))
        self._z = self._standardised(values)

    def rank_correlations(self, returns: Matrix) -> Vector:
        """Spearman's on each day. A day's `returns` are all known, or all NaN."""
        correlations = np.vecdot(self._ranks, self._standardised(self._ranked(returns))) / self._counts
        return np.where(np.isnan(returns[:, 0]), np.nan, correlations)

    def slopes(self, returns: Matrix, volatilities: Matrix) -> Vector:
        """On each day, the c that best fits: return less the average = c · volatility · z."""
        return (
            np.vecdot(self._z, self._centred(returns) / np.where(self.known, volatilities, 1)) / self._counts
        )

    def persistence(self, lag: int) -> float:
        """The mean correlation of its ranks with those `lag` days later, among the tickers that have both."""
        earlier, later = self._ranks[:-lag], self._ranks[lag:]
        sizes = np.vecdot(earlier, earlier * self.known[lag:]) * np.vecdot(later, later * self.known[:-lag])
        days = sizes > 0
        return (
            float((np.vecdot(earlier, later)[days] / np.sqrt(sizes[days])).mean()) if days.any() else math.nan
        )

    def half_life(self) -> float:
        """The days until its persistence is a half. NaN if that is over a year, or past the record's end."""
        earlier, was = 0, 1.0
        for lag in _LAGS:
            now = self.persistence(lag)
            if now <= 0.5:
                return earlier + (lag - earlier) * (was - 0.5) / (was - now)
            earlier, was = lag, now
        return math.nan

    def _ranked(self, values: Matrix) -> Matrix:
        """Among the known. Ties share their mean rank, which only the days that have some pay for."""
        filled = np.where(self.known, values, np.inf)
        order, ranks = filled.argsort(axis=1), np.empty(values.shape)
        np.put_along_axis(ranks, order, np.arange(1.0, values.shape[1] + 1), axis=1)
        rising = np.take_along_axis(filled, order, axis=1)
        tied = ((rising[:, 1:] == rising[:, :-1]) & (rising[:, 1:] < np.inf)).any(axis=1)
        ranks[tied] = pd.DataFrame(filled[tied]).rank(axis=1).to_numpy()
        return ranks

    def _centred(self, values: Matrix) -> Matrix:
        """0 where the signal is unknown."""
        values = np.where(self.known, values, 0.0)
        return (values - (values.sum(axis=1) / self._counts)[:, None]) * self.known

    def _standardised(self, values: Matrix) -> Matrix:
        """NaN on a day when they are all alike, to rounding."""
        centred = self._centred(values)
        spreads = np.sqrt(np.vecdot(centred, centred) / self._counts)
        sizes = np.abs(values).max(axis=1, where=self.known, initial=0)
        return centred / np.where(spreads > 1e-12 * sizes, spreads, np.nan)[:, None]


def mean_and_error(daily: Vector, overlap: int) -> tuple[float, float]:
    """Of a daily figure made of the next `overlap` days' returns, which neighbouring days share.

    Hansen and Hodrick's error allows for just that. Newey and West's, over twice as long and a month, also
    allows for good and bad spells. The larger is taken.
    """
    known = np.count_nonzero(~np.isnan(daily))
    if not known:
        return math.nan, math.nan
    mean = float(np.nanmean(daily))
    if known < max(_FEWEST_SPANS * overlap, 63):
        return mean, math.nan
    centred, lags = np.nan_to_num(daily - mean), np.arange(1, 2 * overlap + 21)
    products = np.array([centred[lag:] @ centred[:-lag] for lag in lags])
    variance = max(
        # Taking out the mean takes this much out of the products.
        (centred @ centred + 2 * kernel @ products) / (1 - (1 + 2 * kernel.sum()) / known)
        for kernel in (1.0 * (lags < overlap), 1 - lags / (len(lags) + 1))
    )
    return mean, math.sqrt(max(variance, 0.0)) / known
