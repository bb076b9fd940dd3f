"""Daily expected returns from a window of returns. Gaps are left out, never counted as zero."""

import numpy as np

from portfolio.errors import DataError, InputError
from portfolio.units import TRADING_DAYS, Matrix, Vector
from portfolio.validation import suggest

MOMENTUM_SKIPPED_DAYS = 21


def _historical(returns: Matrix) -> Vector:
    means = returns.mean(axis=0)
    gapped = np.isnan(means)
    if gapped.any():
        means[gapped] = np.ma.masked_invalid(returns[:, gapped]).mean(axis=0).filled(np.nan)
        # An asset with no return in the span gets the average view.
        means[np.isnan(means)] = np.ma.masked_invalid(means).mean()
    return means


def _shrunk(returns: Matrix) -> Vector:
    """Each mean moves to the average of all by noise / (noise + signal), its empirical Bayes weight."""
    means = _historical(returns)
    days = np.maximum(np.isfinite(returns).sum(axis=0), 1)
    relative = returns - np.ma.masked_invalid(returns).mean(axis=1).filled(np.nan)[:, None]
    noise = np.ma.masked_invalid(relative).var(axis=0).filled(0.0) / days
    # The floor keeps the ranking, without which a market-neutral portfolio would hold nothing.
    signal = max(means.var() - noise.mean(), 0.1 * means.var())
    if signal == 0:
        return means
    return means.mean() + (means - means.mean()) * signal / (signal + noise)


def _momentum(returns: Matrix) -> Vector:
    """The compound daily return of the last year, without its last month, which tends to reverse."""
    span = returns[-TRADING_DAYS:-MOMENTUM_SKIPPED_DAYS]
    if len(span) < MOMENTUM_SKIPPED_DAYS:
        raise DataError(
            f"Momentum needs {2 * MOMENTUM_SKIPPED_DAYS} days of returns, and the window has {len(returns)}. "
            "Lengthen window, or choose other expected_returns."
        )
    return np.expm1(_historical(np.log1p(span)))


_METHODS = {"historical": _historical, "shrunk": _shrunk, "momentum": _momentum}


def forecast_returns(method: str, returns: Matrix) -> Vector:
    """Daily expected returns, one for each column of `returns`."""
    if method not in _METHODS:
        raise InputError(f"'{method}' is no forecast from returns. {suggest(method, _METHODS)}")
    return _METHODS[method](returns)
