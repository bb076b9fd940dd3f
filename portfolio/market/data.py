"""All days of the market, screened, apart from any one portfolio's positions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from portfolio.errors import BlockedError, DataError, InputError
from portfolio.market.benchmark import DriftingBenchmark
from portfolio.market.cash import CashReturns, of_a_bill_fund, of_yearly_rates
from portfolio.market.conversion import Conversion
from portfolio.market.directory import Directory
from portfolio.market.eligibility import Eligibility, Outages, WaitingForPricesError
from portfolio.market.history import LONGEST_GAP_DAYS, History, Status
from portfolio.market.instruments import Instrument
from portfolio.market.references import References
from portfolio.units import TRADING_DAYS, Indices, Mask, Vector
from portfolio.user_code import UserCode

_SPARSE_STEPS = 3


@dataclass(frozen=True)
class MarketData:
    """`history` may have columns beyond `universe`, such as a former holding. `index` has the same rows.

    closing_hours: by column, in UTC, if the exchanges differ.
    """

    history: History
    instruments: Sequence[Instrument]
    universe: Mask
    next_day: pd.Timestamp
    index: History | None = None
    references: References = field(default_factory=References)
    outages: Outages = field(default_factory=Outages)
    frozen: frozenset[str] = frozenset()
    source_code: UserCode | None = None
    conversion: Conversion = field(default_factory=Conversion)
    year_days: int = TRADING_DAYS
    closing_hours: Vector | None = None

    def __post_init__(self) -> None:
        if self.history.names.renames:
            object.__setattr__(self, "references", self.references.following(self.history.names))

    @cached_property
    def cash(self) -> CashReturns | None:
        """None where the rate is one number."""
        given = self.references.risk_free
        if isinstance(given, str):
            return of_a_bill_fund(self.history, given)
        if given is None:
            return None
        return of_yearly_rates(given, self.history.days, self.year_days, self.conversion.base)

    @cached_property
    def benchmark(self) -> DriftingBenchmark | None:
        stated = self.references.get("benchmark")
        return stated and DriftingBenchmark(self.history, stated)

    @cached_property
    def directory(self) -> Directory:
        groups, tickers, names = self.references.get("groups"), self.history.tickers, self.history.names
        return Directory(tickers, names=names) if groups is None else groups.directory(tickers, names)

    @cached_property
    def currencies(self) -> list[str | None]:
        return [each.currency or self.conversion.base for each in self.instruments]

    @cached_property
    def currency_of(self) -> dict[str, str | None]:
        return dict(zip(self.history.tickers, self.currencies, strict=True))

    def currency_exposure(self, weights: Vector) -> dict[str, float]:
        """The net weight in each currency, cash in the base one included. Empty if none is known."""
        base = self.conversion.base
        if base is None:
            return {}
        exposure = pd.Series(weights).groupby(np.array(self.currencies)).sum()
        exposure[base] = exposure.get(base, 0.0) + 1 - weights.sum()
        return {str(code): float(weight) for code, weight in exposure.items() if abs(weight) > 1e-12}

    def require_daily_prices(self, first: int, last: int) -> None:
        """Rows that lie a week apart would pass for days, and their risk for that of a day."""
        starts, ends, are_rows = self._sparse_stretches
        if not len(ends):
            return
        used = (ends > first) & (starts < last) & (are_rows | (ends > last - LONGEST_GAP_DAYS))
        if used.any():
            days, start, end = self.history.days, starts[ends > first][0], min(ends[used][-1], last)
            raise InputError(
                f"From {days[start]:%Y-%m-%d} to {days[end]:%Y-%m-%d} the prices are a week or more apart, "
                "and risk is estimated from daily prices. Give daily ones, or choose days and a window "
                "without these."
            )

    @cached_property
    def _sparse_stretches(self) -> tuple[Indices, Indices, Mask]:
        """The first and last row of each few long steps in a row, and whether no empty row lies between."""
        priced = np.flatnonzero((self.history.status == Status.GOOD.value).any(axis=1))
        long = np.diff(self.history.dates[priced]) >= np.timedelta64(5, "D")
        at = np.flatnonzero(
            np.convolve(np.append(long, False), np.ones(_SPARSE_STEPS))[_SPARSE_STEPS - 1 :] == _SPARSE_STEPS
        )
        starts, ends = priced[at], priced[at + _SPARSE_STEPS]
        return starts, ends, ends - starts == _SPARSE_STEPS

    def _members(self, day: int) -> Mask:
        if self.references.membership is None:
            return self.universe
        return self.universe & self.references.membership.on(self.history.days[day], self.history.tickers)

    def eligibility(self, day: int) -> Eligibility:
        return Eligibility(self.history, day, self._members(day), self.outages)

    def priced_eligibility(self, day: int, held: Vector, max_unpriced: float) -> Eligibility:
        """Waits unless the day has enough prices, the exchange rates and the return on cash."""
        if (lacking := self.history.status[day] == Status.NO_RATE.value).any():
            self._wait_for_rates(
                lacking & (self._members(day) | (held != 0)), f"on {self.history.days[day]:%Y-%m-%d}"
            )
        eligibility = self.eligibility(day)
        eligibility.require_prices(held, max_unpriced)
        if self.cash is not None:
            self.cash.require_a_value(day, self.history.days[day])
        return eligibility

    def require_past_rates(self, day: int, window: int, short: Mask) -> None:
        """A ticker whose history is `short` for want of rates alone must not be sold for it."""
        if self.conversion.prices and short.any():
            first = max(day - window, 0)
            lacking = (self.history.status[first : day + 1] == Status.NO_RATE.value).mean(axis=0)
            days = self.history.days
            when = f"on many days from {days[first]:%Y-%m-%d} to {days[day]:%Y-%m-%d}"
            self._wait_for_rates(short & (lacking > 0.05), when)

    def require_rates_today(self, currencies: Iterable[str | None]) -> None:
        """Those that an account is valued at."""
        if codes := sorted({str(code) for code in currencies if np.isnan(self.conversion.price(code, -1))}):
            today = self.history.days[-1]
            raise BlockedError(
                f"{self.conversion.lacks(codes)} on {today:%Y-%m-%d}, so the account has no value."
            )

    def _wait_for_rates(self, columns: Mask, when: str) -> None:
        if codes := sorted({str(self.currencies[column]) for column in np.flatnonzero(columns)}):
            raise WaitingForPricesError(f"{self.conversion.lacks(codes)} {when}.")

    def tradable(self, day: int) -> Mask:
        return self.history.status[day] == Status.GOOD.value

    def first_priced_day(self, wanted: Mask, day: int) -> int:
        """`day`, put off while most of `wanted` lack a good price, as on a holiday of the source."""
        needed = np.count_nonzero(wanted) / 2
        while day < len(self.history.days) and np.count_nonzero(self.tradable(day) & wanted) < needed:
            day += 1
        return day

    def index_window(self, day: int, length: int) -> Vector | None:
        if self.index is None:
            return None
        returns = self.index.window(day, length)[:, 0]
        if self.index.counts(day, length)[0] < len(returns) / 2:
            raise DataError(
                f"The market series {self.index.tickers[0]} has returns on under half of the {len(returns)} "
                f"days to {self.history.days[day]:%Y-%m-%d}. Extend it, or leave `market` out."
            )
        return returns

    def market_returns(self) -> Vector:
        """The market's return on every row: the index's, or without one the equal-weighted universe's."""
        if self.index is not None:
            return self.index.booked[:, 0]
        priced = np.isin(self.history.status, (Status.GOOD, Status.PAUSED)) & self.universe
        listed_before = np.roll(self.history.status != Status.UNLISTED, 1, axis=0)
        counted = priced & listed_before
        return np.sum(self.history.booked, axis=1, where=counted) / np.maximum(counted.sum(axis=1), 1)
