"""How well a signal foretold returns, and how fast it changes. Matrices are days by tickers, with NaN."""

import math

import numpy as np
import pandas as pd

from portfolio.units import Matrix, Vector

FEWEST_TICKERS = 3
# With fewer horizons than this in the record, the error of a mean is itself mostly noise.
_FEWEST_SPANS = 8
_LAGS = (1, 2, 3, 5, 10, 21, 42, 63, 126, 252)


def rank_correlations(first: Matrix, second: Matrix) -> Vector:
    """Spearman's on each day, among the tickers that have both."""
    ranks = (_standardised(pd.DataFrame(each).rank(axis=1).to_numpy()) for each in _paired(first, second))
    return _row_means(np.multiply(*ranks))


def slopes(signal: Matrix, returns: Matrix, volatilities: Matrix) -> Vector:
    """On each day, the c that best fits: return less the average = c · volatility · z."""
    signal, returns = _paired(signal, np.where(volatilities > 0, returns, np.nan))
    return _row_means(_standardised(signal) * (returns - _row_means(returns)[:, None]) / volatilities)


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


def persistence(signal: Matrix, lag: int) -> float:
    """The mean rank correlation of a signal with itself `lag` days later."""
    days = np.flatnonzero(~np.isnan(signal[: max(len(signal) - lag, 0)]).all(axis=1))
    likeness = rank_correlations(signal[days], signal[days + lag])
    return math.nan if np.isnan(likeness).all() else float(np.nanmean(likeness))


def half_life(signal: Matrix) -> float:
    """The days until its persistence is a half. NaN if that is over a year, or past the end of the record."""
    earlier, was = 0, 1.0
    for lag in _LAGS:
        now = persistence(signal, lag)
        if now <= 0.5:
            return earlier + (lag - earlier) * (was - 0.5) / (was - now)
        earlier, was = lag, now
    return math.nan


def _paired(first: Matrix, second: Matrix) -> tuple[Matrix, Matrix]:
    both = ~(np.isnan(first) | np.isnan(second))
    both &= both.sum(axis=1, keepdims=True) >= FEWEST_TICKERS
    return np.where(both, first, np.nan), np.where(both, second, np.nan)


def _row_means(values: Matrix) -> Vector:
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    return np.nansum(values, axis=1) / np.where(counts, counts, np.nan)


def _standardised(values: Matrix) -> Matrix:
    centred = values - _row_means(values)[:, None]
    spreads = np.sqrt(_row_means(centred**2))
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return centred / np.where(varies, spreads, np.nan)[:, None]
