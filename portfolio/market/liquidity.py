"""How much of each ticker the market trades, and how far its price moves, as known on one day."""

import numpy as np

from portfolio.market.history import History, Status
from portfolio.units import Vector

VOLUME_DAYS, VOLATILITY_DAYS = 21, 63
# It stands in where a ticker has too few returns to tell.
_USUAL_VOLATILITY = 0.02


def mean_traded_values(history: History, day: int) -> Vector:
    """In the base currency, over the last days on which each was open and priced.

    No volume counts as 0, except on a day when no ticker has one: that is a gap in the feed.
    """
    if history.traded_value is None:
        return np.zeros(len(history.tickers))
    rows = slice(max(day + 1 - VOLUME_DAYS, 0), day + 1)
    values, is_open = history.traded_value[rows], history.status[rows] == Status.GOOD.value
    if history.closed is not None:
        is_open &= ~history.closed[rows]
    traded = is_open & (values > 0) & (values < np.inf)
    is_open &= traded.any(axis=1, keepdims=True)
    total = np.where(traded, values, 0.0).sum(axis=0)
    return total / np.maximum(is_open.sum(axis=0), 1)


def daily_volatilities(history: History, day: int) -> Vector:
    variances = history.variances(day, VOLATILITY_DAYS)
    return np.where(np.isnan(variances), _USUAL_VOLATILITY, np.sqrt(variances))
