"""Who may be bought or sold on a day, who is kept as it is, and why the rest are left out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from portfolio.errors import DataError
from portfolio.market.history import History, Status
from portfolio.units import Mask, Vector

GRACE_DAYS = 5
# Until then a vendor's silence about many tickers is likelier than their delisting.
SILENCE_DAYS = 21


class WaitingForPricesError(DataError):
    """Too much lacks a good price today. A later run may find more."""


class Standing(IntEnum):
    FREE = 0
    OUTSIDE = 1
    UNLISTED = 2
    GONE = 3
    STALE = 4
    UNPRICED = 5
    SUSPECT = 6
    PAUSED = 7
    FROZEN = 8
    SHORT_HISTORY = 9
    NO_SIGNAL = 10
    ILLIQUID = 11
    NO_GROUP = 12
    ENDED = 13
    THIN = 14
    NO_RATE = 15
    RISK_FREE = 16
    NO_WEIGHT = 17
    NO_VOLUME = 18
    NO_EXPOSURE = 19


_REASONS = {
    Standing.OUTSIDE: "not in the universe",
    Standing.UNLISTED: "no price history",
    Standing.GONE: "no recent price: none for {silent} trading days",
    Standing.STALE: "stale price: it has stopped changing",
    Standing.UNPRICED: "no recent price: none on the day",
    Standing.SUSPECT: "suspect price, held back",
    Standing.PAUSED: "paused for a day after a move the size of a split",
    Standing.FROZEN: "frozen or listed in do_not_trade",
    Standing.SHORT_HISTORY: "too little history: {returns} returns, and {needed} are needed",
    Standing.NO_SIGNAL: "no current signal",
    Standing.ILLIQUID: "not among the most liquid",
    Standing.NO_GROUP: "no group, and group limits apply",
    Standing.NO_EXPOSURE: "no value for an exposure that is limited, or not in factor_model",
    Standing.ENDED: "merged or written off",
    Standing.THIN: "thinly traded: its price stands still on most days",
    Standing.NO_VOLUME: "no volume in the last 21 days, so nothing tells what a trade would cost",
    Standing.NO_RATE: "no recent exchange rate for its currency",
    Standing.RISK_FREE: "it is as good as cash, and so has no part in the best Sharpe ratio",
    Standing.NO_WEIGHT: "not among the given weights",
}
_BY_STATUS = np.zeros(max(Status) + 1, dtype=np.int8)
_BY_STATUS[
    [
        Status.UNLISTED,
        Status.MISSING,
        Status.SUSPECT,
        Status.PAUSED,
        Status.STALE,
        Status.ENDED,
        Status.NO_RATE,
    ]
] = (
    Standing.UNLISTED,
    Standing.UNPRICED,
    Standing.SUSPECT,
    Standing.PAUSED,
    Standing.STALE,
    Standing.ENDED,
    Standing.NO_RATE,
)


def _table(*standings: Standing) -> Mask:
    return np.isin(np.arange(len(Standing)), standings)


_UNTRADABLE = _table(
    Standing.UNPRICED,
    Standing.SUSPECT,
    Standing.PAUSED,
    Standing.FROZEN,
    Standing.NO_RATE,
    Standing.NO_VOLUME,
)
_DEAD = _table(Standing.UNLISTED, Standing.GONE, Standing.STALE, Standing.ENDED)
_DOUBTFUL = _table(Standing.UNPRICED, Standing.SUSPECT, Standing.PAUSED, Standing.NO_RATE)


@dataclass(frozen=True)
class Outages:
    """Causes by ticker. `failed`: the vendor did not answer. `unknown`: it has no such symbol.

    objection: why the fetch was not believed, and what it would change.
    """

    failed: Mapping[str, str] = field(default_factory=dict)
    unknown: Mapping[str, str] = field(default_factory=dict)
    objection: str | None = None

    def cause(self, ticker: str) -> str | None:
        return self.failed.get(ticker) or self.unknown.get(ticker)


class Eligibility:
    """Each ticker's standing on row `day`. Rules only ever demote a ticker that is still free."""

    def __init__(self, history: History, day: int, members: Mask, outages: Outages) -> None:
        self._history, self._day, self._members, self._outages = history, day, members, outages
        self._counts: NDArray[np.integer] | None = None
        self._needed = 0
        self.standing = _BY_STATUS[history.status[day]]
        self._doubtful = np.zeros(len(members), dtype=bool)
        if np.count_nonzero(self.standing):
            self._tell_gaps_from_delistings()
        self.demote(~members, Standing.OUTSIDE)
        for column in history.thinly_traded(day):
            self.standing[column] = self.standing[column] or Standing.THIN

    def _tell_gaps_from_delistings(self) -> None:
        silent_days = self._history.days_without_price(self._day)
        failed = named(self._history, self._outages.failed)
        silent = self.standing == Standing.UNPRICED
        unlisted = self.standing == Standing.UNLISTED
        self.standing[silent & (silent_days > GRACE_DAYS) & ~failed] = Standing.GONE
        self.standing[unlisted & failed] = Standing.UNPRICED
        self._doubtful = (
            _DOUBTFUL[self.standing]
            | (silent & (silent_days <= SILENCE_DAYS))
            | (unlisted & named(self._history, self._outages.unknown))
        )

    def demote(self, which: Mask, standing: Standing) -> None:
        self.standing[which & self.free] = standing.value

    def require_history(self, counts: NDArray[np.integer], needed: int) -> None:
        self._counts, self._needed = counts, needed
        self.demote(counts < needed, Standing.SHORT_HISTORY)

    def freeze(self, frozen: Mask) -> None:
        """A freeze outranks every other standing: not even a dead position is sold."""
        self.standing[frozen] = Standing.FROZEN

    @property
    def free(self) -> Mask:
        return self.standing == 0

    @property
    def untradable(self) -> Mask:
        return _UNTRADABLE[self.standing]

    @property
    def awaits_a_price(self) -> Mask:
        """These lack a good price today, and should have one again within days."""
        return _DOUBTFUL[self.standing]

    @property
    def dead(self) -> Mask:
        """A position in one of these leaves at its last good price."""
        return _DEAD[self.standing]

    def reason(self, column: int) -> str:
        standing = Standing(self.standing[column])
        silent = self._history.days_without_price(self._day)[column] if standing == Standing.GONE else 0
        returns = 0 if self._counts is None else self._counts[column]
        reason = _REASONS[standing].format(silent=silent, returns=returns, needed=self._needed)
        cause = self._outages.cause(self._history.tickers[column])
        return f"{reason} ({cause})" if cause else reason

    def require_prices(self, weights: Vector, max_unpriced: float) -> None:
        """Wait if over `max_unpriced` of the names or positions lack a good price, unless only one does."""
        priced = self._members & (self._history.status[self._day] == Status.GOOD.value)
        if np.count_nonzero(priced) and not np.count_nonzero(self._doubtful):
            return
        doubtful_names = self._doubtful & self._members
        doubtful_sizes = np.abs(weights[self._doubtful])
        count = np.count_nonzero(doubtful_names)
        total = count + np.count_nonzero(priced)
        if count == total:
            raise self.waiting("No ticker has a good price", self._members)
        if count > max(1, max_unpriced * total):
            raise self.waiting(f"{count} of {total} tickers lack a good price", doubtful_names)
        if np.count_nonzero(doubtful_sizes) > 1:
            share = doubtful_sizes.sum() / np.abs(weights).sum()
            if share > max_unpriced:
                problem = f"{share:.0%} of the positions lack a good price"
                raise self.waiting(problem, self._doubtful & (weights != 0))

    def waiting(self, problem: str, which: Mask) -> WaitingForPricesError:
        history = self._history
        # "No price history" would mislead about files that ended long ago, so it needs a cause to be shown.
        explained = named(history, {*self._outages.failed, *self._outages.unknown})
        telling = np.flatnonzero(which & (explained | (self.standing != Standing.UNLISTED)))
        examples = [f"{history.tickers[column]}: {self.reason(column)}" for column in telling[:3]]
        message = f"{problem} on {history.days[self._day]:%Y-%m-%d}"
        return WaitingForPricesError(
            f"{message}; for example {'; '.join(examples)}." if examples else f"{message}."
        )


def named(history: History, tickers: Collection[str], on: date = date.max) -> Mask:
    """Which of the history's columns are among `tickers`, as they were called on that day."""
    if not tickers:
        return np.zeros(len(history.tickers), dtype=bool)
    wanted = {history.names.current(ticker, on) for ticker in tickers}
    return np.array([ticker in wanted for ticker in history.tickers])
