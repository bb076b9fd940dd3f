"""Each ticker's latest signal on a day, and whether it is recent enough to trade on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from portfolio.files.signals import SignalTable
from portfolio.market.places import Places
from portfolio.market.renames import Names
from portfolio.units import Indices, Mask, Vector

# All in calendar days, so that they do not depend on how much of the price history is loaded.
_SHORTEST_LIFE, _LONGEST_LIFE = 10, 366
_GAP_OF_A_LONE_DATE = 50
_RECENT_GAPS = 12


class LatestSignals(NamedTuple):
    """By ticker, NaN where it has none. A gap is the usual number of calendar days between its updates."""

    values: Vector
    age_days: Vector
    gap_days: Vector

    def among(self, wanted: Mask) -> "LatestSignals":
        return LatestSignals(*(np.where(wanted, each, np.nan) for each in self))

    def expired(self, days: pd.DatetimeIndex, max_age: int | None) -> Mask:
        """On the last of the trading `days`. Without `max_age`, a signal lasts two of its gaps."""
        if max_age is None:
            return self.age_days > np.clip(2 * self.gap_days, _SHORTEST_LIFE, _LONGEST_LIFE)
        sessions = days.to_numpy().astype("datetime64[D]")
        dated = sessions[-1] - np.nan_to_num(self.age_days).astype("timedelta64[D]")
        before_the_prices = np.busday_count(np.minimum(dated + 1, sessions[0]), sessions[0])
        return len(sessions) - sessions.searchsorted(dated, side="right") + before_the_prices > max_age

    def have_stopped(self, expired: Mask) -> bool:
        """Whether the signals that have `expired` point at the file, rather than at their own tickers."""
        newest = np.nanmin(self.age_days)
        nothing_since_due = expired & (self.age_days - newest < self.gap_days)
        lately = expired & (self.age_days <= _LONGEST_LIFE)
        return bool(nothing_since_due.any() or lately.sum() > (~np.isnan(self.values) & ~expired).sum())


class SignalHistory:
    """A user's table. Nothing dated after a day bears on that day, not even on its gaps."""

    def __init__(self, table: SignalTable) -> None:
        self._table, self.tickers = table, table.values.columns
        # A first row and a last column of nothing stand for "no such date" and "no such ticker".
        self._values = np.pad(table.values.to_numpy(), ((1, 0), (0, 1)), constant_values=np.nan)
        self._days = np.r_[-np.inf, _day_numbers(table.values.index.to_numpy())]
        rows = np.arange(len(self._days), dtype=np.int32)[:, None]
        self._last_stated = np.maximum.accumulate(np.pad(table.stated, ((1, 0), (0, 1))) * rows)
        self._columns = Places({ticker: column for column, ticker in enumerate(self.tickers)})
        # Where all tickers are updated on the same dates, one column tells the gaps of all.
        together = (table.stated == table.stated[:, :1]).all()
        self._shared_updates = np.unique(self._last_stated[:, 0]) if together else None
        self._last_asked: tuple[Any, Any] = None, None

    @property
    def first_day(self) -> pd.Timestamp:
        return self._table.values.first_valid_index()

    def following(self, names: Names) -> "SignalHistory":
        """One column for each instrument, whichever of its tickers has the day's value."""
        current, values = self.tickers.map(names.beside(self.tickers).current), self._table.values
        if current.equals(self.tickers):
            return self
        stated = pd.DataFrame(self._table.stated.T).groupby(current.to_numpy()).any()
        return SignalHistory(SignalTable(values.T.groupby(current.to_numpy()).last().T, stated.to_numpy().T))

    def latest(self, day: pd.Timestamp, tickers: Sequence[str]) -> LatestSignals:
        # A decision asks twice: who is eligible, and then for their values.
        if self._last_asked[0] != day:
            self._last_asked = day, self._of_every_column(day)
        columns = self._columns.of(tickers)
        return LatestSignals(*(each[columns] for each in self._last_asked[1]))

    def _of_every_column(self, day: pd.Timestamp) -> LatestSignals:
        today, everyone = _day_numbers(day.to_datetime64()), np.arange(self._values.shape[1])
        latest = self._last_stated[self._days.searchsorted(today, side="right") - 1]
        values, dates = self._values[latest, everyone], self._days[self._updates_back_from(latest)]
        dates[np.isinf(dates)] = np.nan
        ages = np.where(np.isnan(values), np.nan, today - dates[0])
        return LatestSignals(values, ages, np.broadcast_to(_usual_gaps(dates), len(values)))

    def _updates_back_from(self, latest: Indices) -> Indices:
        """The rows of each column's recent updates, newest first; 0 where it has no more."""
        if self._shared_updates is not None:
            newest = self._shared_updates.searchsorted(latest[0])
            return self._shared_updates[np.maximum(newest - np.arange(_RECENT_GAPS + 1), 0), None]
        rows, everyone = [latest], np.arange(len(latest))
        for _ in range(_RECENT_GAPS):
            rows.append(self._last_stated[np.maximum(rows[-1] - 1, 0), everyone])
        return np.array(rows)


@dataclass(frozen=True)
class RecordedSignals:
    """What a stored decision saw. Release 0.1.0 stored no ages, and its signals count as new."""

    values: Mapping[str, float]
    ages_and_gaps: Mapping[str, Sequence[float]]

    @classmethod
    def of(cls, latest: LatestSignals, tickers: Sequence[str]) -> Self:
        rows = zip(tickers, np.column_stack(latest).tolist(), strict=True)
        known = {ticker: row for ticker, row in rows if not np.isnan(row[0])}
        return cls(
            {ticker: known[ticker][0] for ticker in known}, {ticker: known[ticker][1:] for ticker in known}
        )

    def latest(self, day: pd.Timestamp, tickers: Sequence[str]) -> LatestSignals:
        rows = [
            (self.values[ticker], *self.ages_and_gaps.get(ticker, (0, 1))) if ticker in self.values else _NONE
            for ticker in tickers
        ]
        return LatestSignals(*np.array(rows, dtype=float).reshape(-1, 3).T)


_NONE = (np.nan,) * 3


def _day_numbers(stamps: Any) -> Any:
    return stamps.astype("datetime64[D]").astype(np.int64)


def _usual_gaps(dates_newest_first: Any) -> Vector:
    """The upper quartile of each ticker's recent gaps: it allows for uneven updates, but for no outage."""
    gaps = np.sort(-np.diff(dates_newest_first, axis=0), axis=0)
    counts = np.count_nonzero(~np.isnan(gaps), axis=0)
    usual = gaps[np.ceil(0.75 * np.maximum(counts - 1, 0)).astype(int), np.arange(len(counts))]
    if counts.all():
        return usual
    return np.where(counts, usual, np.median(usual[counts > 0]) if counts.any() else _GAP_OF_A_LONE_DATE)
