"""The shape of daily returns and the size of the bad days. Losses are positive fractions of a day."""

import math

import numpy as np

from portfolio.research.measures import drawdowns, growth, realized_risk
from portfolio.units import NO_RISK, Indices, Matrix, Vector

TAIL_PERCENT = 5


def max_drawdown(returns: Vector) -> float:
    return float(drawdowns(growth(returns)).max())


def value_at_risk(returns: Vector) -> float:
    """The least of the losses on the worst 5% of days."""
    return -float(returns[_worst_days(returns)].max()) if len(returns) else math.nan


def expected_shortfall(returns: Vector) -> float:
    """The mean loss on the worst 5% of days, also called CVaR."""
    return -float(returns[_worst_days(returns)].mean()) if len(returns) else math.nan


def shortfall_contributions(weights: Vector, asset_returns: Matrix) -> Vector:
    """Each position's mean loss on the portfolio's worst days. They sum to its expected shortfall."""
    return -weights * asset_returns[_worst_days(asset_returns @ weights)].mean(axis=0)


def skewness(returns: Vector) -> float:
    return _standardised_moment(returns, 3)


def excess_kurtosis(returns: Vector) -> float:
    return _standardised_moment(returns, 4) - 3


def _worst_days(returns: Vector) -> Indices:
    return np.argsort(returns, kind="stable")[: math.ceil(len(returns) * TAIL_PERCENT / 100)]


def _standardised_moment(returns: Vector, order: int) -> float:
    if not realized_risk(returns) > NO_RISK:
        return math.nan
    return float(np.mean(((returns - returns.mean()) / returns.std()) ** order))
