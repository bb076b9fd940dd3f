"""A trade or a movement of cash as an entry of the journal, with its ticker, price and currency checked."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal

from portfolio.accounting.journal import Amounts, Entry, Kind, as_text, digest, exact
from portfolio.errors import InputError
from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.files.fills import CashEntry, Fill, is_known_by_id
from portfolio.market.facts import is_split_sized
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.broker_names import refuse_other_spellings
from portfolio.service.accounts.statements import cash_in_the_books
from portfolio.store.tables import now
from portfolio.validation import suggest


def transaction_entry(account: Account, row: Fill | CashEntry, *, by_hand: bool) -> Entry:
    """It says where it came from, so that a repeat of it is recognised."""
    entry = _as_entry(account, row)
    if by_hand:
        if row.ticker:
            _require_known_payer(account, row.ticker, row.day)
        return replace(entry, detail={**entry.detail, "by_hand": True})
    key, origin = entry.key, {"export": row.export}
    if isinstance(row, Fill) and row.broker_id and is_known_by_id(row):
        origin["id"] = row.broker_id
    # Rows that are alike in two of the broker's accounts, which are added up here, are two rows.
    numbers = [each.casefold() for each in account.settings.number]
    if len(numbers) > 1 and (part := (row.account or "").casefold()) in numbers:
        key, origin["part"] = digest(key, part), part
    return replace(entry, key=key, detail={**entry.detail, **origin})


def _require_known_payer(account: Account, ticker: str, day: date) -> None:
    """Under a mistyped ticker, a dividend would come on top of the one that the prices show."""
    valuation = account.group.valuation
    if valuation.names.current(ticker, day) not in valuation.columns:
        raise InputError(
            f"--ticker: {account.name} has never held {ticker!r:.40}. {suggest(ticker, valuation.columns)}"
        )


def cash_of(row: Fill | CashEntry) -> Mapping[str | None, Decimal]:
    return row.cash if isinstance(row, Fill) else {row.currency: row.amount}


def _as_entry(account: Account, row: Fill | CashEntry) -> Entry:
    group, day = account.group, row.day
    valuation = group.valuation
    if (day - now().date()).days > 1:
        raise InputError(f"The file has a row of {day}, which is yet to come. Check day_first.")
    ticker = row.ticker and valuation.names.current(row.ticker, day)
    if isinstance(row, CashEntry):
        cash = cash_in_the_books(account, cash_of(row), {})
        if row.kind == "flow":
            return Entry(day, Kind.DEPOSIT if row.amount > 0 else Kind.WITHDRAWAL, cash=cash, key=row.key)
        if ticker and ticker not in valuation.columns:
            refuse_other_spellings([ticker], group.selection.universe, "The dividend is of")
        payer = {"ticker": row.ticker} if row.ticker else {}
        return Entry(day, Kind(row.kind), cash=cash, key=row.key, note=row.ticker or "", detail=payer)
    if not ticker:
        cash = cash_in_the_books(account, row.cash, {})
        return Entry(day, Kind.FILL, cash=cash, key=row.key, note="an exchange of money")
    # A trade whose currency is not named is in that of its listing.
    listed_in = row.currency or valuation.currency_of(ticker) or None
    paid: defaultdict[str | None, Decimal] = defaultdict(Decimal)
    for code, amount in row.cash.items():
        paid[code or listed_in] += amount
    cash = cash_in_the_books(account, paid, {ticker: row.currency} if row.currency else {})
    seen = valuation.seen([ticker], day)
    if not seen["closes"]:
        if ending := group.market.history.ending_of(ticker, valuation.last_row_by(day)):
            return _trade_after(ending, row, cash)
        refuse_other_spellings([ticker], group.selection.universe)
    for close in seen["closes"].values():
        if is_split_sized(float(row.price) / close) and _is_out_of_range(account, ticker, row):
            raise InputError(
                f"The file trades {ticker} at {row.price} on {day}, but its close was {close:g}. "
                "Check the day and the units."
            )
    detail = seen | {
        "revision": group.selection.revision,
        "price": str(row.price),
        "fees": as_text({code or "": n for code, n in row.fees.items()}),
    }
    note = " ".join(filter(None, [f"at {row.price}", row.order_id and f"for order {row.order_id}"]))
    return Entry(
        day, Kind.FILL, valuation.called_on({ticker: exact(row.shares)}, day), cash, row.key, note, detail
    )


def _trade_after(ending: CorporateAction, fill: Fill, cash: Amounts) -> Entry:
    """The shares have left the books. What is still paid for written-off ones is a gain."""
    if ending.kind == ActionKind.MERGER:
        raise InputError(
            f"The file trades {fill.ticker} on {fill.day}, but the {ending} on {ending.day} has paid for it. "
            "Remove that row, or correct the merger's day."
        )
    note = f"{fill.shares:+,} {fill.ticker} at {fill.price}, after its write-off"
    return Entry(fill.day, Kind.FILL, cash=cash, key=fill.key, note=note)


def _is_out_of_range(account: Account, ticker: str, fill: Fill) -> bool:
    """On a day of a large move, a fill may be nearer to the close before."""
    valuation = account.group.valuation
    before = valuation.closes_on(max(valuation.row_of(fill.day) - 1, 0))[ticker]
    close = valuation.closes_on(valuation.row_of(fill.day))[ticker]
    return not min(before, close) / 1.2 <= float(fill.price) <= max(before, close) * 1.2
