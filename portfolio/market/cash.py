"""What cash earns: a bill fund's return, or a dated series of yearly rates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.market.eligibility import WaitingForPricesError
from portfolio.market.history import History, Status
from portfolio.units import Mask, Matrix, Vector

_OLDEST_RATE = np.timedelta64(100, "D")
_LOWEST_RATE, _HIGHEST_RATE = -0.03, 0.6
# Since this day, cash in these currencies has never paid this much.
_LOW_RATES_SINCE, _HIGHEST_LOW_RATE = pd.Timestamp("1995-01-01"), 0.12
_LOW_RATE_CURRENCIES = ("USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK")
_RECENT_DAYS = 21
# About 1% a year. Funds of bills stay under it, and those of short bonds do not.
_BILL_LIKE_MOVE = 6e-4


@dataclass(frozen=True, eq=False)
class CashReturns:
    """On the market's rows. `earned` is what the day pays, and `ahead` what the next is expected to."""

    name: str
    earned: Vector
    ahead: Vector
    known: Mask
    column: int | None = None

    def require_a_value(self, row: int, day: pd.Timestamp) -> None:
        if not self.known[row]:
            raise WaitingForPricesError(
                f"risk_free_rate: {self.name} has no recent value on {day:%Y-%m-%d}. Extend it."
            )

    def daily_rate(self, rows: slice, *, of_the_window: bool) -> float:
        """Returns that are forecast from a window are set against what cash earned in it."""
        return float(
            self.earned[rows][self.known[rows]].mean() if of_the_window else self.ahead[rows.stop - 1]
        )


def of_a_bill_fund(history: History, ticker: str) -> CashReturns:
    unpriced = InputError(f"risk_free_rate: there are no prices for '{ticker}'.")
    if history.names.current(ticker) not in history.tickers:
        raise unpriced
    column = history.tickers.index(history.names.current(ticker))
    earned = history.booked[:, column]
    priced = pd.Series(history.status[:, column] == Status.GOOD)
    known = priced.rolling(_RECENT_DAYS, min_periods=1).max().to_numpy(bool)
    if not known.any():
        raise unpriced
    if not is_bill_like(earned[known, None], margin=3)[0]:
        raise InputError(
            f"risk_free_rate: {ticker} moves too much to stand for cash. Name a bill fund in the base "
            "currency, or give a file of yearly rates."
        )
    ahead = pd.Series(earned).rolling(_RECENT_DAYS, 1).mean().to_numpy()
    return CashReturns(ticker, earned, ahead, known, column)


def of_yearly_rates(
    rates: pd.Series, days: pd.DatetimeIndex, year_days: int, currency: str | None
) -> CashReturns:
    """A rate that is known at one close is earned until the next."""
    rates = rates.dropna()
    _refuse_percentages(rates, currency)
    latest = rates.index.searchsorted(days, side="right") - 1
    ahead = np.append(rates.to_numpy(float), 0.0)[latest] / year_days
    known = (latest >= 0) & (days.to_numpy() - rates.index.to_numpy()[latest] <= _OLDEST_RATE)
    return CashReturns("the series", np.append(ahead[:1], ahead[:-1]), ahead, known)


def _refuse_percentages(rates: pd.Series, currency: str | None) -> None:
    """Bills yielded under 0.6% for years, so the size alone does not always tell."""
    recent = rates.loc[_LOW_RATES_SINCE:]
    signs = [recent.max() > _HIGHEST_LOW_RATE, _swing_like_low_yields(recent)]
    wrong = rates[~rates.between(_LOWEST_RATE, _HIGHEST_RATE)]
    if wrong.empty and (any(signs) if currency in _LOW_RATE_CURRENCIES else currency is None and all(signs)):
        wrong = recent
    if len(wrong):
        day = wrong.abs().idxmax()
        raise InputError(
            f"risk_free_rate: {rates[day]:g} on {day:%Y-%m-%d} would be {rates[day]:.0%} a year. "
            "Write 5% as 0.05, or as 5%."
        )


def _swing_like_low_yields(rates: pd.Series) -> bool:
    """Whether they often rise, and often fall, by a fifth of themselves and by about 0.01 or more."""
    steps = rates.diff()[rates.index.diff() <= pd.Timedelta(days=35)]
    large = steps[steps.abs() > (rates[steps.index].abs() / 5).clip(lower=0.009)]
    return bool(min((large > 0).sum(), (large < 0).sum()) >= max(3, 0.03 * len(steps)))


def is_bill_like(returns: Matrix, margin: float = 1) -> Mask:
    """By column; NaN is a day without a return."""
    return np.ma.masked_invalid(returns).std(axis=0).filled(np.inf) < margin * _BILL_LIKE_MOVE
