"""The measures of a track record, defined once for backtests, reports and the exporter.

Returns are daily, simple and oldest first. A measure that too few returns leave undefined is NaN.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from portfolio.units import NO_RISK, TRADING_DAYS, Vector, annual_risk


def realized_risk(returns: Vector, year_days: int = TRADING_DAYS) -> float:
    """Annualised standard deviation, dividing by T - 1."""
    return annual_risk(float(np.var(returns, ddof=1)), year_days) if len(returns) > 1 else math.nan


def rolling_risk(returns: Vector, days: int, year_days: int = TRADING_DAYS) -> Vector:
    """Realised risk of the `days` returns that end on each day; NaN until there are that many."""
    risk = np.full(len(returns), np.nan)
    if 1 < days <= len(returns):
        risk[days - 1 :] = np.sqrt(year_days * sliding_window_view(returns, days).var(axis=1, ddof=1))
    return risk


def growth(returns: Vector) -> Vector:
    """What 1 grows to. It has one entry more than `returns`: the 1 itself, which is the first peak."""
    return np.concatenate(([1.0], np.cumprod(1 + np.asarray(returns))))


def drawdowns(values: Vector) -> Vector:
    """How far each value is below the running peak, as a positive fraction."""
    return 1 - values / np.maximum.accumulate(values)


def cumulative_log_return(returns: Vector) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log1p(returns).sum())


def annual_return(returns: Vector, year_days: int = TRADING_DAYS) -> float:
    """Compound growth a year."""
    if not len(returns):
        return math.nan
    return float(np.expm1(cumulative_log_return(returns) * year_days / len(returns)))


def sharpe_ratio(returns: Vector, risk_free_rate: float = 0.0, year_days: int = TRADING_DAYS) -> float:
    """(days in a year · mean daily return - the yearly risk-free rate) / realised risk."""
    return _excess_return_over(realized_risk(returns, year_days), returns, risk_free_rate, year_days)


def semideviation(returns: Vector, year_days: int = TRADING_DAYS) -> float:
    """As realised risk, with the days above the mean counted as at the mean."""
    if len(returns) < 2:
        return math.nan
    below = np.minimum(returns - np.mean(returns), 0)
    return annual_risk(float(below @ below) / (len(returns) - 1), year_days)


def sortino_ratio(returns: Vector, risk_free_rate: float = 0.0, year_days: int = TRADING_DAYS) -> float:
    """The Sharpe ratio, with semideviation in place of realised risk."""
    return _excess_return_over(semideviation(returns, year_days), returns, risk_free_rate, year_days)


def _excess_return_over(risk: float, returns: Vector, risk_free_rate: float, year_days: int) -> float:
    return (year_days * float(np.mean(returns)) - risk_free_rate) / risk if risk > NO_RISK else math.nan


def market_bought_on(market: Vector, day: int) -> Vector:
    """A portfolio first bought at the close of row `day` missed that day's move; so must the market."""
    return np.where(np.arange(len(market)) == day, 0.0, market)


def beta(returns: Vector, market: Vector) -> float:
    """The least-squares slope on the market."""
    if not realized_risk(market) > NO_RISK:
        return math.nan
    if realized_risk(returns) <= NO_RISK:
        return 0.0
    centred = market - np.mean(market)
    return float(centred @ returns / (centred @ centred))


def tracking_error(returns: Vector, market: Vector, year_days: int = TRADING_DAYS) -> float:
    """Realised risk of the daily differences from the market."""
    return realized_risk(np.subtract(returns, market), year_days)


def active_return(returns: Vector, market: Vector, year_days: int = TRADING_DAYS) -> float:
    """Annual return less the market's."""
    return annual_return(returns, year_days) - annual_return(market, year_days)


def information_ratio(returns: Vector, market: Vector, year_days: int = TRADING_DAYS) -> float:
    """The yearly mean of the daily differences from the market, over the tracking error."""
    return sharpe_ratio(np.subtract(returns, market), 0.0, year_days)


def rolling_information_ratio(active: Vector, days: int, year_days: int = TRADING_DAYS) -> Vector:
    """Of the `days` differences from the market that end on each day; NaN until there are that many."""
    ratios, errors = np.full(len(active), np.nan), rolling_risk(active, days, year_days)
    if days <= len(active):
        ratios[days - 1 :] = year_days * sliding_window_view(active, days).mean(axis=1)
    return ratios / np.where(errors > NO_RISK, errors, np.nan)


def effective_positions(weights: Vector) -> float:
    """N_eff = 1 / Σwᵢ². A gross exposure below 1 is scaled up to it, or cash would look like diversity."""
    squares = float(np.sum(np.square(weights)))
    return min(float(np.sum(np.abs(weights))), 1.0) ** 2 / squares if squares else 0.0
