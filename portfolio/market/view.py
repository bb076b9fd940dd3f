"""What was known on one day about the tickers of a decision. Nothing later can be reached through it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from portfolio.market.data import MarketData
from portfolio.market.directory import Directory
from portfolio.market.instruments import Instrument
from portfolio.market.references.signals import DatedSignal
from portfolio.units import Mask, Matrix, Vector


@dataclass(frozen=True)
class LabelledView:
    """A view as users' code gets it: copies that hold nothing else. Frames are dates by tickers.

    returns: screened daily simple returns in the base currency over the window, NaN where there is none.
    market_returns: the index's, if the portfolio has one.
    traded_value: price times volume, if there are volumes.
    groups, signals: by ticker, if the portfolio has those files; each signal is the latest, as written.
    Signals that have names are a column each.
    groupings: tickers by groupings, of which `groups` is the first.
    """

    day: date
    instruments: tuple[Instrument, ...]
    returns: pd.DataFrame
    market_returns: pd.Series | None
    traded_value: pd.DataFrame | None
    groups: pd.Series | None
    signals: pd.Series | pd.DataFrame | None
    groupings: pd.DataFrame | None

    @property
    def tickers(self) -> list[str]:
        return [instrument.ticker for instrument in self.instruments]


class MarketView:
    """The `window` days up to row `day`, for the tickers `among`. Each part is read when first asked for."""

    def __init__(
        self, market: MarketData, day: int, window: int, among: Mask, signal_max_age: int | None = None
    ) -> None:
        self._signal_max_age = signal_max_age
        self._market, self._history, self._day, self._window = market, market.history, day, window
        self._rows = slice(max(day - window + 1, 1), day + 1)
        self.columns = among.nonzero()[0]
        self._everyone = len(self.columns) == len(among)
        tickers = market.history.tickers
        self.tickers: Sequence[str] = tickers if self._everyone else list(compress(tickers, among.tolist()))

    @property
    def all_tickers(self) -> Sequence[str]:
        """The portfolio's, whether or not they are eligible on the day."""
        return self._history.tickers

    @cached_property
    def of_all_tickers(self) -> "MarketView":
        """The same days, for `all_tickers`."""
        return MarketView(self._market, self._day, self._window, np.ones(len(self.all_tickers), dtype=bool))

    @property
    def in_universe(self) -> Mask:
        """Over `all_tickers`. A former holding is not, nor is a ticker that only a benchmark has."""
        return self._market.universe

    @property
    def first_row(self) -> int:
        return self._rows.start

    @property
    def year_days(self) -> int:
        return self._market.year_days

    @property
    def currencies(self) -> list[str | None]:
        return [self._market.currencies[column] for column in self.columns.tolist()]

    @property
    def closing_hours(self) -> Vector | None:
        return None if self._market.closing_hours is None else self._market.closing_hours[self.columns]

    def daily_cash_rate(self, *, of_the_window: bool) -> float | None:
        """None where the rate is one number."""
        cash = self._market.cash
        return None if cash is None else cash.daily_rate(self._rows, of_the_window=of_the_window)

    @property
    def day(self) -> date:
        return self._history.days[self._day].date()

    @property
    def dates(self) -> Any:
        return self._history.dates[self._rows]

    @cached_property
    def returns(self) -> Matrix:
        returns = self._history.window(self._day, self._window)
        return returns if self._everyone else returns.take(self.columns, axis=1)

    @property
    def variances(self) -> Vector:
        """Of each ticker's `returns`, without their gaps."""
        return self._history.variances(self._day, self._window)[self.columns]

    @cached_property
    def market_returns(self) -> Vector | None:
        return self._market.index_window(self._day, self._window)

    @property
    def traded_values(self) -> Matrix | None:
        """Price times volume on each day; None if the last quarter has no volumes."""
        values = self._history.traded_value
        if values is None or np.isnan(values[self._rows][-63:]).all():
            return None
        return values[self._rows] if self._everyone else values[self._rows].take(self.columns, axis=1)

    @property
    def benchmark_weights(self) -> dict[str, float] | None:
        """As drifted to the day, by each of `all_tickers`."""
        if self._market.benchmark is None:
            return None
        return dict(zip(self.all_tickers, self._market.benchmark.on(self._day).weights.tolist(), strict=True))

    def past_of(self, key: str) -> dict[str, Callable[[slice], Matrix]]:
        """For each name in the user's table under `key`, what stood on some rows of the window."""
        table, dates, tickers = self._market.references.get(key), self.dates, self.tickers
        named = {} if table is None else table.by_name
        return {name: partial(each.on_rows, dates, tickers) for name, each in named.items()}

    def in_base_currency(self, amounts: Callable[[slice], Matrix]) -> Callable[[slice], Matrix]:
        """Amounts on some rows of the window, from each ticker's own currency at each day's rate."""
        rates = self._market.conversion.prices
        if not rates:
            return amounts
        currencies = np.array(self.currencies, dtype=object)
        foreign = [(currencies == code, rate[self._rows]) for code, rate in rates.items()]

        def converted(rows: slice) -> Matrix:
            values = amounts(rows).copy()
            for among, rate in foreign:
                values[:, among] *= rate[rows, None]
            return values

        return converted

    def known(self, key: str) -> Any:
        """What the user's table under `key` said on the day, as its `on` gives it; None without one."""
        table = self._market.references.get(key)
        return None if table is None else table.on(self._history.days[self._day], self.tickers)

    @property
    def groups(self) -> list[str | None] | None:
        return self.known("groups")

    @property
    def directory(self) -> Directory:
        return self._market.directory

    @property
    def signals(self) -> list[tuple[DatedSignal, Vector]]:
        """Each with its values, which are NaN where a ticker has none, or too old a one."""
        days, given = self._history.days[: self._day + 1], self._market.references.signals
        each = () if given is None else given.each
        return [
            (one, one.current(days, self.all_tickers, self._signal_max_age)[self.columns]) for one in each
        ]

    @property
    def replays_signals(self) -> bool:
        """They are those of a stored decision, and were judged when it was made."""
        signals = self._market.references.signals
        return signals is not None and signals.are_recorded

    def labelled(self) -> LabelledView:
        dates = pd.DatetimeIndex(self.dates, name="date", copy=True).as_unit("ns")
        tickers = pd.Index(self.tickers, name="ticker")
        traded_value, market, groups = self._history.traded_value, self.market_returns, self.groups
        if traded_value is not None:
            traded_value = traded_value[self._rows].take(self.columns, axis=1)
        has_volumes = traded_value is not None and not np.isnan(traded_value).all()
        groupings = {each.name: each.labels(self.tickers) for each in self.directory.groupings}
        signals = {signal.name: values for signal, values in self.signals}
        named = pd.DataFrame(signals, tickers) if signals else None
        return LabelledView(
            day=self.day,
            instruments=tuple(self._market.instruments[column] for column in self.columns.tolist()),
            returns=pd.DataFrame(self.returns, dates, tickers, copy=True),
            market_returns=None if market is None else pd.Series(market, dates, copy=True),
            traded_value=pd.DataFrame(traded_value, dates, tickers) if has_volumes else None,
            groups=None if groups is None else pd.Series(groups, tickers, dtype=object),
            groupings=pd.DataFrame(groupings, tickers, dtype=object) if groupings else None,
            signals=pd.Series(signals[None], tickers) if None in signals else named,
        )
