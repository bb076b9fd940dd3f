"""The weights held that a Python function was given, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from portfolio.decision.arguments.market import require_known
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector

_MOST_LEVERAGE = 10


def held_vector(market: MarketData, strategy: Strategy, current: object, key: str = "current") -> Vector:
    """`current`, the weights held by ticker or None, over the market's columns. Errors name it as `key`."""
    history = market.history
    held = {} if current is None else history.names.amounts(_weights_held(key, current, strategy).to_dict())
    require_known(key, held, history.tickers)
    return history.as_vector(held)


def _weights_held(key: str, current: object, strategy: Strategy) -> pd.Series:
    if not isinstance(current, Mapping | pd.Series):
        raise InputError(f"{key}: pass weights by ticker, such as {{'AAPL': 0.05}} or a decision's .weights.")
    held = pd.Series([_as_weight(each) for _, each in current.items()], list(map(str, current.keys())), float)
    if not np.isfinite(held).all() or held.index.has_duplicates:
        raise InputError(f"{key}: give each ticker once, and every weight as a finite number.")
    if abs(held.sum()) > _MOST_LEVERAGE or held.abs().sum() > _MOST_LEVERAGE * strategy.policy.gross_cap:
        raise InputError(
            f"{key}: the positions add up to {held.abs().sum():,.0%} of the portfolio. Give fractions, "
            "such as 0.05 for 5%, not percentages or shares."
        )
    return held


def _as_weight(value: Any) -> float:
    try:
        return float(value) if np.ndim(value) == 0 and np.isrealobj(value) else np.nan
    except (TypeError, ValueError, OverflowError):
        return np.nan
