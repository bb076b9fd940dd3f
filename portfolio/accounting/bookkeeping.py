"""An account's books: its stated entries in order, and all that follows from them and from the prices.

An import states a balance. So whatever is later learnt about the days before it, such as a fill or a
corrected split, changes what the import had to explain, and never counts twice.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from portfolio.accounting.checkpoint import Checkpoint, KeptBooks
from portfolio.accounting.journal import (
    FLOWS,
    IN_TRANSIT,
    UNNAMED,
    ZERO,
    Amounts,
    Entry,
    Kind,
    exact,
    from_text,
    in_cents,
    summed,
)
from portfolio.accounting.open_orders import OpenOrders, Targets
from portfolio.accounting.performance import Cause, Record
from portfolio.accounting.reconciliation import Expectation, Reconciliation, reconcile
from portfolio.accounting.valuation import Valuation, share_changes
from portfolio.market.facts import is_split_sized
from portfolio.market.shares import ShareEvent, split_by

# A dividend is booked on its ex-date. Most are paid within the first of these, and all within the second.
_USUALLY_PAID, _SURELY_PAID = timedelta(days=31), timedelta(days=92)


class _Dividend(NamedTuple):
    day: date
    ticker: str
    amount: float


class Books:
    """Tickers have today's names. `targets` are those that it may have been traded to without our orders.

    unnamed: the currency of cash that was entered without one.
    derived: the entries that follow. reconciliations: by the id of each import but the opening one.
    since_import: notes on each ticker. recounts: the factors by which closes fell for no known reason.
    unpriced: what had no price at the last import, and so is not valued.
    replaced: tickers that an import lost and that have had no price since, with those that it gained.
    From a `checkpoint`, `derived` has only what came since, and `reconciliations` starts with its last.
    """

    def __init__(
        self,
        valuation: Valuation,
        stated: Sequence[Entry],
        unnamed: str,
        targets: Sequence[Targets] = (),
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self._valuation, self._unnamed = valuation, unnamed
        self.shares: dict[str, Decimal] = {}
        self.cash: dict[str, Decimal] = {}
        self.derived: list[Entry] = []
        self.reconciliations: dict[int, Reconciliation] = {}
        self.since_import: defaultdict[str, list[str]] = defaultdict(list)
        self.recounts: dict[str, float] = {}
        self.unpriced: set[str] = set()
        self.replaced: dict[str, list[str]] = {}
        self.last_import: Entry | None = None
        self.orders = OpenOrders(valuation, targets)
        self._uncounted = 0.0  # The value of shares that were spun off since the import, but not named.
        self._mispriced: set[str] = set()
        self._dividends: list[_Dividend] = []
        # By ticker: how many of the shares that today's closes price one counted share is, and the day
        # that showed it. It is 1 until a vendor rewrites its closes for a split that is not on record.
        self._units: dict[str, tuple[float, date]] = {}
        self._saw_rewriting = False
        entries = sorted(stated, key=_place)
        self.opened_on = self._read_from = checkpoint.books.opened_on if checkpoint else entries[0].day
        self._posted: set[str] = set()
        self._declared = _declared_dividends(valuation, entries)
        self._withdrawals: list[Entry] = []
        self._row = valuation.row_of(self.opened_on)
        self.record = Record(valuation, self._row)
        if checkpoint is not None:
            self._resume(checkpoint.books, {each.id: each for each in checkpoint.entries})
            entries = [each for each in entries if each.id > checkpoint.last_entry]
        passed = bisect_right(valuation.events, self._row, key=attrgetter("row"))
        self._events = valuation.events[passed:][::-1]
        for day, of_the_day in groupby(entries, attrgetter("day")):
            self._pass_events(day)
            self._row = valuation.row_of(day)
            for entry in of_the_day:
                self._enter(entry)
        self._pass_events(date.max)
        self._row = len(valuation.days) - 1
        for ticker in [ticker for ticker, (unit, _) in self._units.items() if unit not in (0, 1)]:
            self._change_unit(ticker, 1.0, self._units[ticker][1])

    def kept(self) -> KeptBooks | None:
        """None if they rest on closes that a vendor has rewritten, since later closes can change why."""
        if self._saw_rewriting or (record := self.record.kept()) is None:
            return None
        return KeptBooks(
            day=self._valuation.days[-1],
            opened_on=self.opened_on,
            read=sorted(self._posted.union(self._units)),
            read_from=self._read_from,
            shares=self.shares,
            cash=self.cash,
            since_import=dict(self.since_import),
            recounts=self.recounts,
            unpriced=sorted(self.unpriced),
            replaced=self.replaced,
            uncounted=self._uncounted,
            dividends=[(day, ticker, amount) for day, ticker, amount in self._dividends],
            units=self._units,
            last_import=self.last_import.id if self.last_import else None,
            last_reconciliation=self.last_reconciliation,
            withdrawals=[each.id for each in self._withdrawals],
            orders=self.orders.kept(),
            record=record,
        )

    def _resume(self, kept: KeptBooks, entries: Mapping[int, Entry]) -> None:
        self._row = self._valuation.row_of(kept.day)
        self._posted, self._read_from, self._units = set(kept.read), kept.read_from, dict(kept.units)
        self.shares, self.cash, self.recounts = dict(kept.shares), dict(kept.cash), dict(kept.recounts)
        self.since_import.update({ticker: [*notes] for ticker, notes in kept.since_import.items()})
        self.unpriced, self._uncounted = set(kept.unpriced), kept.uncounted
        self.replaced = dict(kept.replaced)
        self._dividends = [*map(_Dividend._make, kept.dividends)]
        self._withdrawals = [entries[each] for each in kept.withdrawals]
        if kept.last_import is not None:
            self.last_import = entries[kept.last_import]
            self.reconciliations[kept.last_import] = kept.last_reconciliation
        self.orders.resume(kept.orders, entries)
        self.record.resume(kept.record)

    @property
    def last_reconciliation(self) -> Reconciliation:
        return self.reconciliations.get(self.last_import.id if self.last_import else -1) or Reconciliation()

    @property
    def valued(self) -> set[str]:
        return self.shares.keys() - self.unpriced

    @property
    def unvalued(self) -> set[str]:
        return self.shares.keys() & self.unpriced

    @property
    def in_doubt(self) -> set[str]:
        """The tickers whose price changed by no return or known split, so that the count may be wrong."""
        return (self.recounts.keys() | self._mispriced) & self.shares.keys()

    @property
    def unpaid_dividends(self) -> float:
        """In the base currency: those that are booked, but that the broker may not have paid yet."""
        valuation, imported = self._valuation, self.last_import
        since = max(valuation.days[-1] - _USUALLY_PAID, imported.day if imported else date.min)
        return sum(
            amount * float(valuation.rates(valuation.currency_of(ticker))[-1])
            for day, ticker, amount in self._dividends
            if day > since and amount > 0
        )

    def _enter(self, entry: Entry) -> None:
        if "closes" in entry.detail:
            for ticker, unit in self._valuation.rewritten(entry.detail, entry.day).items():
                self._saw_rewriting |= unit != 1
                self._change_unit(ticker, unit, entry.day)
            for priced_on in entry.detail["priced_on"].values():
                self._read_from = min(self._read_from, date.fromisoformat(priced_on))
        if entry.kind == Kind.WITHDRAWAL and "by_hand" in entry.detail:
            self._withdrawals.append(entry)
            self.record.announced[self._row] -= self._worth({}, self._named(entry.cash))
        if entry.kind == Kind.IMPORT:
            self._import(entry)
        elif entry.kind == Kind.ORDERS:
            self.orders.issue(entry)
        else:
            payer = entry.detail.get("ticker", "")
            payer = payer and self._valuation.names.current(payer, entry.day)
            shares = self._current(entry.shares, entry.day)
            kind = Kind.TRANSFER if self._is_outside_the_value(shares, payer) else entry.kind
            self._post(Cause(kind, True, payer), shares, self._named(entry.cash))
            self.orders.notice(entry)

    def _is_outside_the_value(self, traded: Amounts, payer: str) -> bool:
        """What a position that is not valued brings in, or costs, is no gain or loss of those that are."""
        worth = self._valuation.worth_on(self._row)
        return not self._unit(payer) or any(not self._unit(name) * worth.get(name, 0.0) for name in traded)

    def _import(self, entry: Entry) -> None:
        day, detail, names = entry.day, entry.detail, self._valuation.names
        shares, cash = self._current(from_text(detail["shares"]), day), self._named(from_text(detail["cash"]))
        closes = {names.current(ticker, day): close for ticker, close in detail["closes"].items()}
        self.unpriced = shares.keys() - closes.keys()
        for ticker in self.unpriced:
            self._change_unit(ticker, 0.0, day)
        if self.record.is_empty:
            self._derive(entry, Kind.OPENING, shares, cash)
        else:
            expected = self._expectation(day, shares, cash, closes)
            statement = shares, cash, closes, self._valuation, self._row, detail["tolerance"]
            found = reconcile(expected, *statement)
            if found.unexplained and (early := self.orders.early_fills(self._row)):
                if_filled = early.booked_in(reconcile(early.added_to(expected), *statement), self.shares)
                found = min(found, if_filled, key=lambda each: len(each.unexplained))
            self.reconciliations[entry.id] = found
            del self._withdrawals[: len(self._withdrawals) - found.unpaid]
            small, large = (found.rest, {}) if found.rest_is_small else ({}, found.rest)
            self._derive(entry, Kind.FILL, found.traded, found.paid)
            self._derive(entry, Kind.SPIN_OFF, found.handed_out, {})
            self._derive(entry, Kind.CASH_DIFFERENCE, {}, small)
            self._derive(entry, Kind.TRANSFER, found.transferred, large)
            self._note_replaced(found.transferred, day)
        self.orders.notice(entry)
        self.last_import, self.recounts, self._uncounted = entry, {}, 0.0
        self.since_import.clear()

    def _note_replaced(self, transferred: Amounts, day: date) -> None:
        gained = [ticker for ticker, change in transferred.items() if change > 0]
        unpriced = self._valuation.seen(self.replaced, day)["priced_on"] if self.replaced else ()
        self.replaced = {ticker: by for ticker, by in self.replaced.items() if ticker in unpriced}
        self.replaced |= dict.fromkeys(transferred.keys() - self.shares.keys() if gained else (), gained)

    def _expectation(
        self, day: date, shares: Amounts, cash: Amounts, closes: Mapping[str, float]
    ) -> Expectation:
        since = self.last_import.day if self.last_import else self.opened_on
        self._dividends = [each for each in self._dividends if each.day > since - _SURELY_PAID]
        dividends: defaultdict[str, float] = defaultdict(float)
        for each in self._dividends:
            dividends[each.ticker] += each.amount
        orders, fees = self.orders.between(since, day, self.shares, lambda: self._worth(shares, cash), closes)
        self._withdrawals = [each for each in self._withdrawals if day - each.day <= IN_TRANSIT]
        return Expectation(
            dict(self.shares),
            dict(self.cash),
            orders,
            dividends,
            self.recounts,
            self._uncounted,
            fees,
            years=(day - since).days / 365,
            withdrawals=[self._named(each.cash) for each in self._withdrawals],
        )

    def _change_unit(self, ticker: str, unit: float, day: date) -> None:
        """Between two entries that saw closes of different units, the shares were split."""
        was, earlier = self._units.get(ticker, (1.0, None))
        if math.isnan(unit):
            unit = 1.0
            self._mispriced.add(ticker)
        else:
            self._mispriced.discard(ticker)
        self._units[ticker] = unit, day
        if unit == was:
            return
        if earlier is not None and was and unit and is_split_sized(was / unit):
            infer = self._valuation.infers_splits
            self._apply(split_by(self._row, ticker, Fraction(1), was / unit, infer=infer), earlier)
        count = float(self.shares.get(ticker, ZERO))
        self.record.hold(
            self._row, ticker, count * unit, Cause(Kind.SPLIT if was and unit else Kind.TRANSFER, False)
        )
        if not (was and unit):
            worth = self._valuation.worth_on(self._row).get(ticker, 0.0)
            self.record.flows[self._row] += count * (unit - was) * worth

    def _pass_events(self, until: date) -> None:
        days = self._valuation.days
        while self._events and days[self._events[-1].row] <= until:
            event = self._events.pop()
            self._row = max(self._row, event.row)
            if event.ticker in self.shares or event.kind == Kind.SPLIT:
                self._apply(event, days[event.row])

    def _apply(self, event: ShareEvent, day: date) -> None:
        ticker, kind, valuation = event.ticker, Kind(event.kind), self._valuation
        if kind == Kind.SPLIT:
            self.orders.split(ticker, float(event.kept))
        count = self.shares.get(ticker)
        if not count or ticker in self.unpriced or (self._declared and (event, count > 0) in self._declared):
            return
        if kind == Kind.RENAME:
            old, new = (valuation.names.called_on(ticker, on) for on in (valuation.days[event.row - 1], day))
            self.derived.append(Entry(day, kind, summed([(old, -count), (new, count)]), derived=True))
            self.since_import[ticker].append(f"was {old} at the import")
            return
        currency, cash = valuation.currency_of(ticker), {}
        if event.cash:
            # A dividend is read from the closes, and so is in their unit.
            unit = self._unit(ticker) if kind == Kind.DIVIDEND else 1.0
            cash = {currency: in_cents(count * exact(event.cash * unit))}
        shares: Amounts = {}
        if kind == Kind.DIVIDEND:
            self._dividends.append(_Dividend(day, ticker, float(cash.get(currency, ZERO))))
        else:
            shares = share_changes(event, count)
            self._note(event, float(count) * float(valuation.rates(currency)[self._row]))
        key = valuation.names.called_on(ticker, day)
        self._book(Entry(day, kind, shares, cash, key, event.words, derived=True), Cause(kind, False, ticker))

    def _note(self, event: ShareEvent, count_at_rate: float) -> None:
        ticker = event.ticker
        self._uncounted += event.uncounted * count_at_rate
        if is_split_sized(factor := self.recounts.pop(ticker, 1.0) * event.unexplained):
            self.recounts[ticker] = factor
        if event.into:
            self.since_import[event.into].append(f"includes shares from the {event.words}")
        elif event.uncounted:
            self.since_import[ticker].append(event.words)
        elif event.kind == Kind.SPLIT and event.words:
            self.since_import[ticker].append(f"{event.words} since the import")

    def _derive(self, imported: Entry, kind: Kind, shares: Amounts, cash: Amounts) -> None:
        note = f"found by the import in entry {imported.id}"
        self._book(
            Entry(imported.day, kind, shares, cash, f"import {imported.id}", note, derived=True),
            Cause(kind, True),
        )

    def _book(self, entry: Entry, cause: Cause) -> None:
        if any(entry.shares.values()) or any(entry.cash.values()):
            self._post(cause, entry.shares, entry.cash)
            cash = {code: amount for code, amount in entry.cash.items() if amount}
            shares = self._valuation.called_on(entry.shares, entry.day)
            self.derived.append(
                Entry(entry.day, entry.kind, shares, cash, entry.key, entry.note, derived=True)
            )
            self.orders.notice(entry)

    def _post(self, cause: Cause, shares: Amounts, cash: Amounts) -> None:
        """An account may have thousands of fills, so each amount is handled once."""
        valuation, record, row, gained = self._valuation, self.record, self._row, 0.0
        for ticker, count in shares.items():
            unit = self._unit(ticker)
            self._posted.add(ticker)
            record.hold(row, ticker, float(_add(self.shares, ticker, count)) * unit, cause)
            gained += float(count) * unit * valuation.worth_on(row).get(ticker, 0.0)
        for currency, amount in cash.items():
            _add(self.cash, currency, amount)
            record.receive(row, currency, money := float(amount), cause)
            gained += money * valuation.rates(currency).item(row)
        if cause.is_trading:
            (record.flows if cause.kind in FLOWS else record.trading)[row] += gained

    def _worth(self, shares: Amounts, cash: Amounts) -> float:
        worth, rates = self._valuation.worth_on(self._row), self._valuation.rates
        held = (float(count) * self._unit(name) * worth.get(name, 0.0) for name, count in shares.items())
        return sum(held) + sum(float(amount) * float(rates(code)[self._row]) for code, amount in cash.items())

    def _unit(self, ticker: str) -> float:
        return self._units[ticker][0] if ticker in self._units else 1.0

    def _current(self, shares: Amounts, day: date) -> Amounts:
        names = self._valuation.names
        return (
            summed((names.current(name, day), n) for name, n in shares.items()) if names.renames else shares
        )

    def _named(self, cash: Amounts) -> Amounts:
        if self._unnamed == UNNAMED or UNNAMED not in cash:
            return cash
        return summed((self._unnamed if code == UNNAMED else code, amount) for code, amount in cash.items())


def _declared_dividends(valuation: Valuation, entries: Sequence[Entry]) -> set[tuple[ShareEvent, bool]]:
    """A dividend as the broker paid it takes the place of the last one that the prices show.

    Each comes with whether it was received: tax that is withheld replaces nothing.
    """
    declared = set()
    for entry in (each for each in entries if each.kind == Kind.DIVIDEND):
        ticker = valuation.names.current(entry.detail.get("ticker", ""), entry.day)
        for event in reversed(valuation.dividends.get(ticker, ())):
            if timedelta(0) <= entry.day - valuation.days[event.row] <= _SURELY_PAID:
                declared.add((event, sum(entry.cash.values()) > 0))
                break
    return declared


def _place(entry: Entry) -> tuple[date, int, bool, int]:
    """Within a day, entries count as they were made, unless one says that an import already showed it."""
    shown_by = entry.detail.get("shown_by")
    return entry.day, shown_by or entry.id, not shown_by, entry.id


def _add(balances: dict[str, Decimal], name: str, amount: Decimal) -> Decimal:
    if total := balances.pop(name, ZERO) + amount:
        balances[name] = total
    return total
