"""Runs of one repeated price, which a model that follows recent data would take for safety."""

import numpy as np

from portfolio.covariance.gaps import refuse_assets
from portfolio.covariance.riskless import MIN_RETURNS
from portfolio.covariance.window import Window
from portfolio.units import Mask, Matrix

_STALE_DAYS = 10


def without_stale_prices(window: Window, *, still_by_nature: float = 1.0) -> Window:
    """Weeks of one repeated price become a gap.

    An asset with more than the share `still_by_nature` of its days in such runs keeps them.
    """
    stale = _stale_days(window.returns)
    if stale is None:
        return window
    stale &= stale.mean(axis=0) <= still_by_nature
    refuse_assets((~stale).sum(axis=0) < MIN_RETURNS, "a price that hardly ever changes")
    return Window.of(np.where(stale, np.nan, window.returns))


def _stale_days(returns: Matrix) -> Mask | None:
    # Every run covers three of these days in a row, so most assets need no closer look.
    sampled = returns[:: _STALE_DAYS // 3] == 0
    suspects = np.flatnonzero((sampled[2:] & sampled[1:-1] & sampled[:-2]).any(axis=0))
    unchanged = returns[:, suspects] == 0
    starts = max(len(returns) - _STALE_DAYS + 1, 0)
    run_starts = unchanged[:starts].copy()
    for lag in range(1, _STALE_DAYS):
        run_starts &= unchanged[lag : lag + starts]
    if not run_starts.any():
        return None
    stale = np.zeros(returns.shape, dtype=bool)
    for lag in range(_STALE_DAYS):
        stale[lag : lag + starts, suspects] |= run_starts
    return stale
