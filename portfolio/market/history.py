"""Screened prices: what a holder books, what may be traded, and what an estimate may use, day by day."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import date
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from portfolio.files.corporate_action import ENDINGS, CorporateAction
from portfolio.files.quotes import Quotes
from portfolio.market.findings import Finding
from portfolio.market.likeness import SAME_PRICE
from portfolio.market.renames import Names
from portfolio.units import Indices, Mask, Matrix, Vector

# After this many days without a price a ticker counts as unlisted, and a later price starts it afresh.
LONGEST_GAP_DAYS = 126
THIN_DAYS = 126
# A bill fund stands still too, but moves by less than this when it does move.
_LEAST_THIN_MOVE = 0.002
_FEWEST_RETURNS_TO_MEASURE = 20
_BLOCK_DAYS = 32
_SUMMED_DAYS = 32


class Status(IntEnum):
    GOOD = 0
    UNLISTED = 1  # no price yet, or none for more than LONGEST_GAP_DAYS
    MISSING = 2
    SUSPECT = 3  # held back until later prices or an operator settle it
    PAUSED = 4  # a split-sized move, booked as real
    STALE = 5  # the price has long been repeating
    ENDED = 6  # merged or written off
    NO_RATE = 7  # it has a price, but its currency has no recent rate


class Event(NamedTuple):
    """A corporate action in rows and columns. `into` is None if there is no such column.

    rate: that day's price of the currency of `into`, in the currency of `column`.
    """

    row: int
    column: int
    into: int | None
    action: CorporateAction
    rate: float = 1.0


class Rewriting(NamedTuple):
    """For this action, the vendor has divided the closes on these rows by `factor`."""

    event: Event
    rows: range
    factor: float


def as_traded(closes: pd.DataFrame, rewritings: Sequence[Rewriting]) -> pd.DataFrame:
    if not rewritings:
        return closes
    traded = closes.to_numpy(float, copy=True)
    for event, rows, factor in rewritings:
        traded[rows.start : rows.stop, event.column] *= factor
    return pd.DataFrame(traded, closes.index, closes.columns, copy=False)


class Misfit(NamedTuple):
    """An action that the prices do not bear out, by this share of the position.

    guessed: the prices leave it open whether they allow for the action.
    """

    event: Event
    share: float
    problem: str
    guessed: bool = False


class Transfer(NamedTuple):
    """At the close of `row`, this share of a position becomes one in the column `into`, or else cash."""

    row: int
    column: int
    share: float
    into: int | None


class UnconfirmedMove(NamedTuple):
    """`split` is the one that it looks like. From the row `explained_on`, it is known to be no return."""

    column: int
    row: int
    ratio: float
    split: float | None
    swapped_with: int | None
    explained_on: int


@dataclass(frozen=True, eq=False)
class Withdrawals:
    """Returns that looked sound on their own day, and were taken out of estimates on the day `known_on`."""

    days: Indices
    columns: Indices
    known_on: Indices


@dataclass(frozen=True, eq=False)
class History:
    """Read-only arrays of days by tickers. Row t of `booked` and `status` depends on no later row.

    booked: the return that a holder books. It is 0 without a good price, and catches up when one arrives.
    local: the same in the instrument's own currency. to_base: that currency's price, if any is foreign.
    closed: where a good price is only carried over, because the exchange is shut or a fund's price is late.
    odd: the days on which the panel as a whole looked wrong.
    accepted: the columns and rows of the prices that an operator has confirmed.
    """

    quotes: Quotes
    days: pd.DatetimeIndex
    tickers: tuple[str, ...]
    booked: Matrix
    status: NDArray[np.int8]
    local: Matrix
    closed: Mask | None
    odd: Mask
    names: Names
    events: Sequence[Event]
    rewritings: Sequence[Rewriting]
    misfits: Sequence[Misfit]
    transfers: Sequence[Transfer]
    accepted: Collection[tuple[int, int]]
    _often_still: Indices = field(repr=False)
    # These two hold hindsight. `window` and `counts` take it out again.
    _usable: Mask = field(repr=False)
    _withdrawals: Withdrawals = field(repr=False)
    _list_findings: Callable[[], Sequence[Finding]] = field(repr=False)
    _find_unconfirmed: Callable[[], Sequence[UnconfirmedMove]] = field(repr=False)
    _ignored: Sequence[tuple[int, int]] = field(default=(), repr=False)
    to_base: Matrix | None = None

    def window(self, end: int, length: int) -> Matrix:
        """Returns for estimation on rows (end - length, end] as known on day `end`; NaN where unusable."""
        start = _first_row(end, length)
        returns = self._returns[start : end + 1]
        days, columns = self._not_yet_withdrawn(start, end)
        if days.size:
            returns = returns.copy()
            returns[days - start, columns] = self.booked[days, columns]
        if self._ignored:
            returns = returns.copy()
            for row, column in self._ignored:
                if start <= row <= end:
                    returns[row - start, column] *= 0
        return returns

    def converted(self, prices: Matrix, known: Mask) -> Self:
        """With returns in the base currency, in which each column's currency has these `prices`."""
        growth = prices / np.vstack([prices[:1], prices[:-1]])
        booked = np.where(growth == 1, self.booked, (1 + self.booked) * growth - 1)
        status = np.where(
            ~known & np.isin(self.status, (Status.GOOD, Status.PAUSED)), Status.NO_RATE, self.status
        )
        usable = self._usable & known & np.vstack([known[:1], known[:-1]])
        return replace(
            self,
            booked=read_only(booked),
            status=read_only(status.astype(np.int8)),
            _usable=usable,
            to_base=prices,
        )

    def is_closed(self, rows: Any, columns: Any = slice(None)) -> Mask:
        return (np.broadcast_to(False, self.status.shape) if self.closed is None else self.closed)[
            rows, columns
        ]

    def ignoring(self, cells: Sequence[tuple[int, int]]) -> Self:
        """As if the returns in these rows and columns had been 0, for estimates."""
        other = copy(self)  # This shares what is cached, as `replace` would not.
        object.__setattr__(other, "_ignored", cells)
        return other

    def counts(self, end: int, length: int) -> Indices:
        """How many returns of each ticker in `window(end, length)` are not NaN."""
        start = _first_row(end, length)
        _, columns = self._not_yet_withdrawn(start, end)
        settled = self._usable_before(end + 1) - self._usable_before(start)
        return settled + np.bincount(columns, minlength=len(self.tickers)) if columns.size else settled

    def variances(self, end: int, length: int) -> Vector:
        """Of each ticker's returns in `window(end, length)`, without gaps; NaN where it has under two."""
        start, window = _first_row(end, length), self.window(end, length)
        blocks = range(-(-start // _SUMMED_DAYS), (end + 1) // _SUMMED_DAYS)
        # A window that is no plain slice has been corrected for hindsight.
        if blocks and not window.flags.owndata:
            ends = window[: blocks.start * _SUMMED_DAYS - start], window[blocks.stop * _SUMMED_DAYS - start :]
            parts = [_sums_and_squares(np.concatenate(ends)), *map(self._sums_of_block, blocks)]
            sums, squares = np.add.reduce(parts)
        else:
            sums, squares = _sums_and_squares(window)
        counts = self.counts(end, length)
        counts = np.where(counts < 2, np.nan, counts)
        return np.maximum(squares - sums**2 / counts, 0.0) / (counts - 1)

    def _sums_of_block(self, block: int) -> Matrix:
        if block not in self._summed:
            self._summed[block] = _sums_and_squares(self._returns[block * _SUMMED_DAYS :][:_SUMMED_DAYS])
        return self._summed[block]

    @cached_property
    def _summed(self) -> dict[int, Matrix]:
        return {}

    def measurable(self, end: int, length: int) -> Mask:
        """Which tickers have enough returns in that window for a position's risk or beta."""
        return self.counts(end, length) >= _FEWEST_RETURNS_TO_MEASURE

    def thinly_traded(self, day: int) -> list[int]:
        """The columns whose price stood still on most of the last THIN_DAYS, which hides their risk."""
        rows, thin = slice(_first_row(day, THIN_DAYS), day + 1), []
        for column in self._often_still.tolist():
            moves, status = np.abs(self.local[rows, column]), self.status[rows, column]
            if np.count_nonzero(moves < SAME_PRICE) <= THIN_DAYS // 2:
                continue
            priced = (status == Status.GOOD.value) | (status == Status.STALE.value)
            moves = moves[priced & ~self.is_closed(rows, column)]
            moved = moves[moves >= SAME_PRICE]
            if len(moves) - len(moved) > THIN_DAYS // 2 and moved.sum() > _LEAST_THIN_MOVE * len(moved):
                thin.append(column)
        return thin

    def days_without_price(self, day_index: int) -> Indices:
        """Consecutive MISSING days up to this one. An UNLISTED ticker has LONGEST_GAP_DAYS + 1."""
        today = self.status[day_index]
        days = np.where(today == Status.UNLISTED.value, LONGEST_GAP_DAYS + 1, 0)
        missing = np.flatnonzero(today == Status.MISSING.value)
        if missing.size:
            backwards = self.status[day_index::-1][: LONGEST_GAP_DAYS + 1, missing]
            days[missing] = np.argmax(backwards != Status.MISSING.value, axis=0)
        return days

    def row_of(self, day: date) -> int:
        """The row of the last session on or before `day`, or the first row."""
        return max(int(self.days.searchsorted(pd.Timestamp(day), side="right")) - 1, 0)

    def as_vector(self, by_ticker: Mapping[str, float], on: date = date.max) -> Vector:
        """The tickers are those of the day `on`."""
        by_ticker = self.names.amounts(by_ticker, on)
        return np.array([by_ticker.get(ticker, 0.0) for ticker in self.tickers])

    def ending_of(self, ticker: str, row: int) -> CorporateAction | None:
        """The merger or write-off by which the ticker has ceased on that row."""
        for event in reversed(self.events):
            if event.row <= row and event.action.kind in ENDINGS and self.tickers[event.column] == ticker:
                return event.action if self.status[row, event.column] == Status.ENDED.value else None
        return None

    def after_mergers(self, targets: Vector, first: int, last: int | None = None) -> Vector:
        """Targets of row `first`. The weight of a ticker that ends by `last` goes to what was paid."""
        moved = targets.copy()
        for row, column, share, into in self.transfers:
            # An ending before `first` counts too, unless another company had taken the ticker by then.
            is_due = moved[column] and (last is None or row <= last)
            if is_due and (self.status[row : max(row, first) + 1, column] == Status.ENDED.value).all():
                part = share * moved[column]
                moved[column] -= part
                if into is not None:
                    moved[into] += part
        return moved

    def as_positions(self, weights: Vector, on: date = date.max) -> dict[str, float]:
        """Under the tickers of the day `on`."""
        pairs = zip(self.tickers, weights.tolist(), strict=True)
        return {self.names.called_on(ticker, on): weight for ticker, weight in pairs if weight}

    @cached_property
    def dates(self) -> NDArray[np.datetime64]:
        """`days` as an array, which is far quicker to slice."""
        return self.days.to_numpy()

    @cached_property
    def findings(self) -> Sequence[Finding]:
        """Every episode, oldest first, as known on the last day."""
        return self._list_findings()

    @cached_property
    def unconfirmed_moves(self) -> Sequence[UnconfirmedMove]:
        return self._find_unconfirmed()

    @cached_property
    def traded_value(self) -> Matrix | None:
        """Price times volume, in the base currency; NaN without a volume or a price above zero."""
        if self.quotes.volume is None:
            return None
        prices = (self.quotes.adjusted if self.quotes.close is None else self.quotes.close).to_numpy(float)
        value = np.multiply(prices, self.quotes.volume.to_numpy(float), order="C")
        value[prices <= 0] = np.nan
        return read_only(value if self.to_base is None else value * self.to_base)

    @cached_property
    def _returns(self) -> Matrix:
        return read_only(np.where(self._usable, self.booked, np.nan))

    @cached_property
    def _usable_before_block(self) -> Indices:
        """Running counts at every few rows only: keeping one for each row costs a third of the screen."""
        blocks, tickers = len(self.days) // _BLOCK_DAYS, len(self.tickers)
        usable = self._usable[: blocks * _BLOCK_DAYS].view(np.uint8).reshape(blocks, _BLOCK_DAYS, tickers)
        counts = np.zeros((blocks + 1, tickers), np.intp)
        np.cumsum(usable.sum(axis=1, dtype=np.uint8), axis=0, dtype=np.intp, out=counts[1:])
        return counts

    def _usable_before(self, row: int) -> Indices:
        block = row // _BLOCK_DAYS
        rest = np.add.reduce(self._usable[block * _BLOCK_DAYS : row].view(np.uint8), dtype=np.uint8)
        return self._usable_before_block[block] + rest

    def _not_yet_withdrawn(self, start: int, end: int) -> tuple[Indices, Indices]:
        days, columns = self._withdrawals.days, self._withdrawals.columns
        if not days.size:
            return days, columns
        pending = (start <= days) & (days <= end) & (self._withdrawals.known_on > end)
        return days[pending], columns[pending]


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _sums_and_squares(returns: Matrix) -> Matrix:
    known, ones = np.where(np.isnan(returns), 0.0, returns), np.ones(len(returns))
    return np.array([ones @ known, ones @ np.square(known, out=known)])


def _first_row(end: int, length: int) -> int:
    return max(end - length + 1, 1)
