"""A seeded, simulated market. Nothing in it is a real price.

A stock's log return is drift + β·market + loading·sector + noise, all scaled by a volatility regime that
switches between calm and stressed. Every series has its own random stream, drawn in day order, so neither
more days nor more assets change what was there before.
"""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.quotes import Quotes
from portfolio.market.calendars import trading_calendar
from portfolio.units import Matrix, Vector

FIRST_DAY = date(2012, 1, 3)
INDEX_TICKER = "SIMIDX"
MAX_ASSETS = 10_000
# SIM007, SIM032 and every 25th after them list on this day.
LATE_LISTING_DAY = date(2024, 6, 3)
_LATE_EVERY, _FIRST_LATE = 25, 7


class _Fund(NamedTuple):
    """The drift and the volatility of its own noise are daily."""

    beta: float
    drift: float
    volatility: float
    first_price: float


FUNDS = {
    "SIMSHARES": _Fund(beta=1.0, drift=0.0004, volatility=0.001, first_price=50),
    "SIMBONDS": _Fund(beta=-0.05, drift=0.00012, volatility=0.0025, first_price=50),
    "SIMGOLD": _Fund(beta=0.05, drift=0.0002, volatility=0.007, first_price=20),
}
_FUND_VOLUME = 5e6

_SECTORS = 8
_DAILY_DRIFT = 0.0004
_MARKET_VOLATILITY, _SECTOR_VOLATILITY = 0.007, 0.005
_STRESS_SCALE, _MEAN_CALM_DAYS, _MEAN_STRESS_DAYS = 2.2, 250, 40
_LARGEST_LOG_RETURN = 0.17
_SPLIT_ABOVE_PRICE = 300.0


def simulated_tickers(assets: int) -> list[str]:
    return [f"SIM{number:03d}" for number in range(1, assets + 1)]


def simulate_market(*, assets: int = 40, seed: int = 0, until: date, calendar: str = "XNYS") -> Quotes:
    """Stocks SIM001, SIM002, ... and, in the last column, the index SIMIDX."""
    if not 1 <= assets <= MAX_ASSETS:
        raise InputError(f"A simulated market has 1 to {MAX_ASSETS:,} assets, not {assets:,}.")
    tickers = [*simulated_tickers(assets), INDEX_TICKER]
    return simulate_tickers(tickers, seed=seed, until=until, calendar=calendar)


def simulate_tickers(tickers: Sequence[str], *, seed: int, until: date, calendar: str) -> Quotes:
    """Some columns of the simulated market, without the cost of the others."""
    days = trading_calendar(calendar).sessions(FIRST_DAY, until)
    if days.empty:
        raise InputError(f"The simulated market starts on {FIRST_DAY}; {until} is too early.")
    regime, factors = _draw_factors(seed, len(days))
    late_start = days.searchsorted(pd.Timestamp(LATE_LISTING_DAY))
    fields = np.full((4, len(tickers), len(days)), np.nan)
    for column, ticker in enumerate(tickers):
        if ticker == INDEX_TICKER:
            fields[:2, column] = 1000 * np.exp(np.cumsum(_DAILY_DRIFT + regime * factors[0]))
            continue
        if ticker in FUNDS:
            fields[:2, column], fields[2, column] = _draw_fund(seed, ticker, regime, factors[0]), _FUND_VOLUME
            continue
        number = _number(ticker)
        start = late_start if number % _LATE_EVERY == _FIRST_LATE else 0
        fields[:, column, start:] = _draw_stock(seed, number, regime[start:], factors[:, start:])
    adjusted, close, volume, splits = (
        pd.DataFrame(field.T, index=days, columns=list(tickers), copy=False) for field in fields
    )
    return Quotes(adjusted, close, volume, splits, dict.fromkeys(tickers, "USD"))


def _number(ticker: str) -> int:
    return int(ticker.removeprefix("SIM"))


def _draw_factors(seed: int, days: int) -> tuple[Vector, Matrix]:
    """The regime's scale on each day, and the calm returns of the market (row 0) and of each sector."""
    spell_lengths = np.random.default_rng([seed, 0, 1]).geometric(
        [1 / _MEAN_CALM_DAYS, 1 / _MEAN_STRESS_DAYS], size=(days, 2)
    )
    stressed = np.searchsorted(np.cumsum(spell_lengths), np.arange(days), side="right") % 2
    shocks = np.random.default_rng([seed, 0, 2]).standard_normal((days, 1 + _SECTORS))
    factors = shocks * [_MARKET_VOLATILITY, *[_SECTOR_VOLATILITY] * _SECTORS]
    return np.where(stressed, _STRESS_SCALE, 1.0), np.ascontiguousarray(factors.T)


def _draw_fund(seed: int, ticker: str, regime: Vector, market: Vector) -> Vector:
    fund = FUNDS[ticker]
    noise = np.random.default_rng([seed, 0, 3, list(FUNDS).index(ticker)]).standard_normal(len(regime))
    moves = regime * (fund.beta * market + fund.volatility * noise)
    return fund.first_price * np.exp(np.cumsum(fund.drift + moves))


def _draw_stock(seed: int, number: int, regime: Vector, factors: Matrix) -> tuple[Vector, ...]:
    """Adjusted close, close, volume and splits. Adjustment runs forwards, so history is never rewritten."""
    random = np.random.default_rng([seed, number])
    beta, loading, volatility, first_price, shares = random.uniform(
        [0.5, 0.5, 0.006, 20, 5e5], [1.5, 1.5, 0.016, 200, 5e6]
    )
    split_ratio = float(random.integers(2, 5))
    shocks, news = random.standard_normal((len(regime), 2)).T
    # Busy days have both wider moves and more volume, which also fattens the tails.
    activity = np.exp(0.35 * news)
    sector = factors[1 + number % _SECTORS]
    moves = regime * (beta * factors[0] + loading * sector + volatility * activity * shocks)
    log_price = np.log(first_price) + np.cumsum(
        np.clip(_DAILY_DRIFT + moves, -_LARGEST_LOG_RETURN, _LARGEST_LOG_RETURN)
    )
    above_limit = np.maximum.accumulate(log_price) - np.log(_SPLIT_ABOVE_PRICE)
    split_count = np.ceil(np.maximum(above_limit, 0) / np.log(split_ratio))
    share_multiple = np.rint(np.exp(split_count * np.log(split_ratio)))
    adjusted = np.exp(log_price)
    splits = np.where(np.diff(split_count, prepend=0) > 0, split_ratio, np.nan)
    return adjusted, adjusted / share_multiple, np.rint(shares * share_multiple * activity * regime), splits
