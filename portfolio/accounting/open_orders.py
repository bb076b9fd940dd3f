"""The orders that an account may still be traded on, as its books are kept from day to day."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import NamedTuple

from portfolio.accounting.early_fills import EarlyFills
from portfolio.accounting.journal import ZERO, Amounts, Entry, Kind
from portfolio.accounting.reconciliation import OpenOrder
from portfolio.accounting.valuation import Valuation

# In trading days from the day for which orders are meant.
_OPEN_DAYS = 5
# How far a trade that was sized elsewhere may pass its target, beyond what the prices explain.
_OVERSHOOT = 0.05
_FILLED = 1e-4


class Targets(NamedTuple):
    """A decision. Its `weights` are read only if an import is set against them."""

    as_of: date
    effective_on: date
    weights: Callable[[], Mapping[str, float]]


@dataclass(frozen=True)
class KeptOrders:
    """Entries are given by their ids. Each `open` one has the splits since, as tickers and ratios."""

    open: dict[int, list[tuple[str, float]]]
    last: int | None
    answered: bool
    flows: list[str]


@dataclass
class _Issued:
    entry: Entry
    valuation: Valuation
    splits: list[tuple[str, float]] = field(default_factory=list)

    @property
    def orders(self) -> dict[str, OpenOrder]:
        """The two orders of a trade through zero count as one, whose aim is that of the second."""
        columns, day, current = self.entry.detail["orders"], self.entry.day, self.valuation.names.current
        rows = zip(*(columns[name] for name in ("ticker", "aim", "side", "price")), strict=True)
        orders = {
            current(ticker, day): OpenOrder(aim, 1 if side == "buy" else -1, price)
            for ticker, aim, side, price in rows
        }
        for ticker, ratio in self.splits:
            if order := orders.get(ticker):
                orders[ticker] = order._replace(aim=order.aim * ratio, price=order.price / ratio)
        return orders

    @property
    def last_row(self) -> int:
        return self.valuation.row_of(date.fromisoformat(self.entry.detail["for"])) + _OPEN_DAYS


class OpenOrders:
    """`last` is the latest entry of orders. It is `answered` once an import or a fill has come after it."""

    def __init__(self, valuation: Valuation, targets: Sequence[Targets]) -> None:
        self._valuation, self._targets = valuation, targets
        self._open: list[_Issued] = []
        self.last: Entry | None = None
        self.answered = True
        self._flows: set[str] = set()

    def kept(self) -> KeptOrders:
        still_open = {each.entry.id: each.splits for each in self._open}
        return KeptOrders(still_open, self.last.id if self.last else None, self.answered, sorted(self._flows))

    def resume(self, kept: KeptOrders, entries: Mapping[int, Entry]) -> None:
        self._open = [_Issued(entries[at], self._valuation, [*splits]) for at, splits in kept.open.items()]
        self.last, self.answered, self._flows = entries.get(kept.last or 0), kept.answered, set(kept.flows)

    def issue(self, entry: Entry) -> None:
        self._open.append(_Issued(entry, self._valuation))
        self.last, self.answered, self._flows = entry, not entry.detail["orders"]["ticker"], set()

    def notice(self, entry: Entry) -> None:
        self.answered |= entry.kind in (Kind.IMPORT, Kind.FILL)
        if entry.kind in (Kind.DEPOSIT, Kind.WITHDRAWAL, Kind.TRANSFER):
            self._flows |= {Kind.DEPOSIT if amount > 0 else Kind.WITHDRAWAL for amount in entry.cash.values()}
        elif entry.kind == Kind.IMPORT:
            # A statement says what became of earlier orders, but the last ones may be filled over days.
            row = self._valuation.row_of(entry.day)
            self._open = [each for each in self._open[-1:] if row < each.last_row]

    def split(self, ticker: str, ratio: float) -> None:
        for issued in self._open:
            issued.splits.append((ticker, ratio))

    def flows_to_trade(self, shares: Amounts) -> set[str]:
        """The kinds of flow that came after the last orders, and those that they have yet to carry out."""
        if self.last is None or not self.last.detail["flows"]:
            return self._flows
        orders = (self._open[-1] if self._open else _Issued(self.last, self._valuation)).orders
        left = ((each.aim - float(shares.get(ticker, ZERO))) * each.side for ticker, each in orders.items())
        return self._flows.union(self.last.detail["flows"] if max(left, default=0) > _FILLED else ())

    def between(
        self, since: date, day: date, held: Amounts, value: Callable[[], float], closes: Mapping[str, float]
    ) -> tuple[list[dict[str, OpenOrder]], float]:
        """What may have been traded from `since` to `day`, the likeliest last, and the fees for it."""
        valuation, last, value = self._valuation, self._valuation.row_of(day), cache(value)
        lists = [
            self._towards(targets.weights(), max(since, targets.as_of), last, held, value(), closes)
            for targets in self._in_force(since, day)
        ]
        for issued in self._open:
            first = valuation.last_row_by(issued.entry.day)
            ranges = valuation.price_range(first, min(last, issued.last_row), first)
            lists.append({name: OpenOrder(*each[:3], *ranges[name]) for name, each in issued.orders.items()})
        return lists, max((each.entry.detail["base_fees"] for each in self._open), default=0.0)

    def early_fills(self, row: int) -> EarlyFills | None:
        """Of the last orders, unless a fill or an import has told what became of them."""
        if self.answered or not self._open:
            return None
        return EarlyFills.of(self._open[-1].entry, self._valuation, self._open[-1].last_row, row)

    def _in_force(self, since: date, day: date) -> list[Targets]:
        known = [each for each in self._targets if each.as_of <= day]
        return [each for each in known if each.effective_on >= since or each is known[-1]]

    def _towards(
        self,
        weights: Mapping[str, float],
        since: date,
        row: int,
        held: Amounts,
        value: float,
        closes: Mapping[str, float],
    ) -> dict[str, OpenOrder]:
        valuation, orders = self._valuation, {}
        ranges = valuation.price_range(valuation.row_of(since), row, row)
        for ticker, close in closes.items():
            low, high = ranges.get(ticker, (1.0, 1.0))
            aim = (
                weights.get(ticker, 0.0) * value / close / valuation.rates(valuation.currency_of(ticker))[row]
            )
            slack = abs(aim) * (high / max(low, 0.1) - 1 + _OVERSHOOT) + bool(aim) + _FILLED
            side = 1 if aim > held.get(ticker, ZERO) else -1
            orders[ticker] = OpenOrder(float(aim), side, close, low, high, float(slack))
        return orders
