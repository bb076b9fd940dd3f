"""An account's books as they stood at one close, so that a long journal need not be gone through again.

A checkpoint is only a short cut. It is passed over unless the entries since come after it in the books, and
the prices up to its day are still those that it was worked out from.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from importlib.metadata import version

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array
from pydantic import TypeAdapter, ValidationError

from portfolio.accounting.journal import Entry, Kind, digest
from portfolio.accounting.open_orders import KeptOrders, Targets
from portfolio.accounting.performance import KeptRecord
from portfolio.accounting.reconciliation import Reconciliation
from portfolio.accounting.valuation import Valuation
from portfolio.market.shares import ShareEvent

_Marks = NDArray[np.uint64]
# The last bit of a return, and of what is read from it, depends on how many days were loaded.
_DIGITS = 9


@dataclass(frozen=True)
class KeptBooks:
    """The state of `Books` after all of `day`. Entries are given by their ids.

    read: the tickers whose prices they rest on, from the day `read_from`.
    """

    day: date
    opened_on: date
    read: list[str]
    read_from: date
    shares: dict[str, Decimal]
    cash: dict[str, Decimal]
    since_import: dict[str, list[str]]
    recounts: dict[str, float]
    unpriced: list[str]
    replaced: dict[str, list[str]]
    uncounted: float
    dividends: list[tuple[date, str, float]]
    units: dict[str, tuple[float, date]]
    last_import: int | None
    last_reconciliation: Reconciliation
    withdrawals: list[int]
    orders: KeptOrders
    record: KeptRecord

    @property
    def entries(self) -> set[int | None]:
        return {self.last_import, self.orders.last, *self.orders.open, *self.withdrawals}


@dataclass(frozen=True)
class Checkpoint:
    """It stands for the journal up to `last_entry`, of which only `entries` are still needed.

    tickers, currencies: all that those entries name. prices: their fingerprint.
    """

    last_entry: int
    entries: list[Entry]
    tickers: list[str]
    currencies: list[str]
    prices: str
    books: KeptBooks

    def as_text(self) -> str:
        return _adapter().dump_json(self).decode()

    @staticmethod
    def from_text(text: str) -> "Checkpoint | None":
        try:
            return _adapter().validate_json(text)
        except ValidationError:  # It is of another release.
            return None

    def is_followed_by(self, later: Iterable[Entry]) -> bool:
        """Whether these stored entries leave its books as they are."""
        return all(
            each.day >= self.books.day
            # It may undo an entry, or belong before an import.
            and (each.reverses or each.detail.get("shown_by") or math.inf) > self.last_entry
            and (each.derived or not _looks_back(each))
            for each in later
        )

    def may_be_followed_by(self, new: Collection[Entry]) -> bool:
        """A broker's row of an import's day has yet to be placed before that import or after it."""
        imported_on = {each.day for each in self.entries if each.kind == Kind.IMPORT}
        rows = (each for each in new if "by_hand" not in each.detail)
        return self.is_followed_by(new) and not any(each.day in imported_on for each in rows)


def _looks_back(stated: Entry) -> bool:
    """A dividend replaces an earlier one, and what a withdrawal waits for depends on the cash before it."""
    return stated.kind == Kind.DIVIDEND or (stated.kind == Kind.WITHDRAWAL and "by_hand" in stated.detail)


@cache
def _adapter() -> TypeAdapter[Checkpoint]:
    return TypeAdapter(Checkpoint)


def _facts_of(event: ShareEvent) -> str:
    """Without its row, which depends on how many days were loaded."""
    facts = (fact for name, fact in vars(event).items() if name != "row")
    return "|".join(str(round(each, _DIGITS) + 0.0 if isinstance(each, float) else each) for each in facts)


class Fingerprints:
    """Of all that books read from a valuation. Running sums of days' hashes make a span one subtraction."""

    def __init__(self, valuation: Valuation) -> None:
        self._valuation, market = valuation, valuation.market
        self._days = hash_array(np.array([day.toordinal() for day in valuation.days]))[:, None]
        returns = market.history.local.round(_DIGITS) + 0.0
        self._prices = self._running(valuation.closes, valuation.worth, returns)
        self._rates = cache(lambda code: self._running(valuation.rates(code)[:, None])[:, 0])
        events = np.zeros(valuation.closes.shape, np.uint64)
        if known := [each for each in valuation.events if each.ticker in valuation.columns]:
            rows, columns = [each.row for each in known], [valuation.columns[each.ticker] for each in known]
            facts = hash_array(np.array([*map(_facts_of, known)], object), categorize=False)
            np.add.at(events, (rows, columns), hash_array(facts + self._days[rows, 0]))
        self._events = events.cumsum(axis=0)
        self._rules = digest(
            version("portfolio-rebalancer"), valuation.names, valuation.infers_splits, market.conversion.base
        )

    def of(
        self, books: KeptBooks, currencies: Collection[str], unnamed: str, targets: Sequence[Targets]
    ) -> str:
        """`targets` are those that imports may have been set against. A published decision never changes."""
        valuation = self._valuation
        first, last = valuation.last_row_by(books.read_from), valuation.last_row_by(books.day)
        tickers = [ticker for ticker in books.read if ticker in valuation.columns]
        columns, listed_in = (
            [valuation.columns[each] for each in tickers],
            [*map(valuation.currency_of, tickers)],
        )
        codes = sorted({*currencies, *listed_in, unnamed})
        spans = (
            self._prices[last + 1, columns] - self._prices[first, columns],
            self._events[last, columns] - self._events[valuation.row_of(books.opened_on), columns],
            np.concatenate([np.diff(self._rates(code)[[first, last + 1]]) for code in codes]),
        )
        marks = np.concatenate(spans).tobytes().hex()
        decided = [(each.as_of, each.effective_on) for each in targets]
        return digest(self._rules, valuation.days[last], tickers, listed_in, codes, unnamed, marks, decided)

    def _running(self, *tables: NDArray[np.float64]) -> _Marks:
        """Row n has the sum over the days before it."""
        marks = self._days
        for table in tables:
            mixed = marks + np.ascontiguousarray(table, np.float64).view(np.uint64)
            marks = hash_array(mixed.ravel()).reshape(mixed.shape)
        return np.vstack([np.zeros_like(marks[:1]), marks.cumsum(axis=0)])
