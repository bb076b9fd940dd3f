"""What people enter in a journal between imports: flows of cash, fills, and the reversal of a mistake."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal, InvalidOperation
from itertools import chain
from pathlib import Path
from typing import Any

from portfolio.accounting.journal import Entry, Kind, as_text, exact, standing
from portfolio.accounting.repeats import first_day_to_compare, refuse_what_a_broker_listed, without_repeats
from portfolio.errors import BlockedError, InputError
from portfolio.files.currencies import ISO_CODES
from portfolio.files.fills import CashEntry, Fill, read_cash_entries, read_fills
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.booking import Batch, by_portfolio, fetch_prices, locked_accounts, save
from portfolio.service.accounts.broker_names import by_account, naming, tickers_in_use
from portfolio.service.accounts.group import AccountGroup, Assets
from portfolio.service.accounts.obstacles import why_no_orders
from portfolio.service.accounts.own_account import hide_from_model, show_if_current
from portfolio.service.accounts.statements import in_one_currency
from portfolio.service.accounts.transactions import cash_of, transaction_entry
from portfolio.service.file_options import reading_with
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store.controls import log_action
from portfolio.store.journals import account_states, read_stated
from portfolio.validation import suggest

CASH_KINDS = ("flow", "fee", "interest", "dividend")
_OPENERS = (Kind.IMPORT, Kind.DEPOSIT)


@dataclass(frozen=True)
class Booked:
    """`entries` are the ids of the new ones. `cash` is by currency, in exact text.

    repeated: rows that the journal already had. too_early: rows from before the account was opened.
    confirmed: rows that it had by hand or from another kind of export, and so are booked as confirmations.
    problem: why the account now gets no orders.
    """

    account: str
    entries: list[int]
    cash: dict[str, str]
    problem: str | None
    repeated: int = 0
    too_early: int = 0
    confirmed: int = 0


def enter_flow(
    workspace: Workspace,
    name: str,
    amount: str,
    by: Signature,
    *,
    kind: str = "flow",
    currency: str | None = None,
    ticker: str | None = None,
    reference: str | None = None,
    as_of: date | None = None,
) -> Booked:
    """A withdrawal is negative. A fee is a charge, whatever its sign. A `reference` is booked only once."""
    if kind not in CASH_KINDS:
        raise InputError(f"kind: {kind!r} is not valid. {suggest(kind, CASH_KINDS)}")
    if (kind == "dividend") != bool(ticker):
        raise InputError("A dividend needs a ticker, and no other kind takes one.")
    if currency is not None and (currency := currency.upper()) not in ISO_CODES:
        raise InputError(f"currency: {currency!r:.20} is not a currency. Write an ISO code such as USD.")
    try:
        money = exact(Decimal(amount.replace("−", "-")))
    except InvalidOperation:
        raise InputError(f"{amount!r:.40} is not an amount. Write it as 1000.50 or -1000.50.") from None
    if not money:
        raise InputError("An amount of 0 changes nothing.")
    day = workspace.portfolio(workspace.config.account(name).portfolio, as_of).day
    row = CashEntry(
        None, day, kind, ticker, -abs(money) if kind == "fee" else money, currency, reference or ""
    )
    return _book(workspace, {name: [row]}, by, as_of, by_hand=True)[0]


def import_fills(
    workspace: Workspace,
    name: str | None,
    file: Path,
    by: Signature,
    *,
    file_options: Mapping[str, Any] | None = None,
    as_of: date | None = None,
) -> list[Booked]:
    """The trades in a broker's file, and its deposits, fees and dividends. None stands for every account."""
    listings = workspace.config.prices.feed.listings()
    tickers = tickers_in_use(workspace, name)
    with reading_with(file_options) as file_format:
        reading = file, file_format, listings, tickers
        found: list[Fill | CashEntry] = [*read_cash_entries(*reading), *read_fills(*reading)]
    owners = by_account(workspace, name, list({each.account: None for each in found}), file) if found else {}
    rows = defaultdict(list)
    for each in sorted(found, key=lambda row: row.day):
        if each.account in owners:
            rows[owners[each.account]].append(each)
    return _book(workspace, rows, by, as_of, by_hand=False)


def reverse_entry(workspace: Workspace, name: str, entry_id: int, by: Signature) -> Booked:
    """Append the opposite of an entry. What followed from it is worked out again."""
    own, markets = workspace.config.account(name).portfolio, MarketLoader()
    with workspace.database.read() as session:
        state = account_states(session, [name]).get(name)
    if state is None:
        raise BlockedError(f"{name} has no entries.")
    portfolio = workspace.portfolio(own, state.valued_on)
    with locked_accounts(workspace, [own]) as session:
        group = AccountGroup(session, markets, portfolio, [name], date.max, whole=True)
        account = group.accounts[name]
        entry = _to_reverse(account, entry_id)
        account.add([entry.reversal()])
        reversal = account.journal[-1].id
        if account.stated and min(account.stated, key=lambda each: (each.day, each.id)).kind not in _OPENERS:
            raise BlockedError(f"Entry {entry_id} opened {name}. Reverse the later entries first.")
        save(group, markets, by)
        if entry.kind != Kind.ORDERS:
            hide_from_model(account, markets, entry_id)
            show_if_current(account, markets, traded=False)
        log_action(session, "reverse entry", own, f"{entry.kind} {entry_id} of {name}", by)
        return _booked(account, [reversal])


def _to_reverse(account: Account, entry_id: int) -> Entry:
    if not 1 <= entry_id <= len(account.journal):
        raise InputError(f"{account.name} has no entry {entry_id}. Its last is {len(account.journal)}.")
    entry = account.journal[entry_id - 1]
    if entry.kind == Kind.REVERSAL:
        raise BlockedError(f"Entry {entry_id} is itself a reversal. Enter what it undid once more.")
    if entry not in standing(account.journal):
        raise BlockedError(f"Entry {entry_id} has been reversed already.")
    if entry.derived:
        raise BlockedError(
            f"Entry {entry_id} follows from an import or from the prices. Reverse that import, or correct "
            "the prices or the corporate action, and it is reversed by itself."
        )
    return entry


def _book(
    workspace: Workspace,
    rows: Mapping[str, Sequence[Fill | CashEntry]],
    by: Signature,
    as_of: date | None,
    *,
    by_hand: bool,
) -> list[Booked]:
    markets, batches, done = MarketLoader(), [], []
    for own, names in by_portfolio(workspace, rows).items():
        portfolio, all_rows = workspace.portfolio(own, as_of), [row for name in names for row in rows[name]]
        tickers = frozenset(row.ticker for row in all_rows if isinstance(row, Fill) and row.ticker)
        codes = frozenset(code for row in all_rows for code in cash_of(row) if code)
        batches.append(Batch(portfolio, names, Assets(tickers, codes, min(row.day for row in all_rows))))
    for batch, downloaded in zip(batches, fetch_prices(workspace, markets, batches), strict=True):
        if batch.assets.tickers:
            downloaded.require_answers()
    with locked_accounts(workspace, (batch.portfolio.name for batch in batches)) as session:
        for portfolio, names, assets in batches:
            until = portfolio.day if as_of else date.max
            group = AccountGroup(session, markets, portfolio, names, until, assets)
            done += _enter_all(group, rows, by_hand=by_hand)
            save(group, markets, by)
            if new := [each for each in done[-len(names) :] if each.entries]:
                what = _for_the_audit_trail(group, new, rows[new[0].account][0] if by_hand else None)
                log_action(session, "enter flow" if by_hand else "import fills", portfolio.name, what, by)
            if portfolio.name in {each.account for each in new}:
                traded = any(isinstance(row, Fill) for row in rows[portfolio.name])
                show_if_current(group.accounts[portfolio.name], markets, traded=traded)
    return done


def _for_the_audit_trail(group: AccountGroup, new: Sequence[Booked], by_hand: Fill | CashEntry | None) -> str:
    whose = f"{len(new)} accounts" if len(new) > 1 else new[0].account
    if isinstance(by_hand, CashEntry):
        currency = by_hand.currency or group.accounts[whose].currency
        money = f"{by_hand.amount.normalize():,f} {currency or ''}".strip()
        return f"{by_hand.kind} of {money} in {whose}"
    count = sum(len(each.entries) for each in new)
    return f"{count} {'entries' if count > 1 else 'entry'} in {whose}"


def _enter_all(
    group: AccountGroup, rows: Mapping[str, Sequence[Fill | CashEntry]], *, by_hand: bool
) -> list[Booked]:
    def about(name: str) -> AbstractContextManager[None]:
        return naming(name if len(rows) > 1 else None)

    given, fresh, done = {}, {}, []
    for name, account in group.accounts.items():
        with about(name):
            given[name] = [transaction_entry(account, row, by_hand=by_hand) for row in rows[name]]
    # A checkpoint does not keep the entries that these may repeat.
    kept = {name: each.checkpoint for name, each in group.accounts.items() if each.checkpoint}
    recent = read_stated(group.session, kept, first_day_to_compare(chain(*given.values())))
    for name, account in group.accounts.items():
        with about(name):
            earlier = [each for each in standing(recent.get(name, account.journal)) if not each.derived]
            fresh[name] = without_repeats(given[name], earlier)
            for entry in fresh[name] if by_hand else ():
                refuse_what_a_broker_listed(entry, earlier)
    group.read_whole([name for name, each in kept.items() if not each.may_be_followed_by(fresh[name])])
    for name, account in group.accounts.items():
        with about(name):
            done.append(_enter(account, rows[name], fresh[name], by_hand=by_hand))
    return done


def _enter(
    account: Account, rows: Sequence[Fill | CashEntry], fresh: Sequence[Entry], *, by_hand: bool
) -> Booked:
    """`fresh` are the entries of those rows that the journal lacks."""
    earlier = [each for each in standing(account.journal) if not each.derived]
    opened_on = min((each.day for each in earlier), default=None)
    imports = {each.day: each for each in earlier if each.kind == Kind.IMPORT}
    entries = []
    for entry in fresh:
        if opened_on is None and entry.kind == Kind.DEPOSIT:
            opened_on = entry.day
        if opened_on is None:
            raise BlockedError(f"{account.name} is not open. Import its holdings first, or enter a deposit.")
        if by_hand and entry.day < opened_on:
            raise BlockedError(f"{account.name} was opened on {opened_on}, and nothing comes before that.")
        if (
            by_hand
            or entry.kind == Kind.CONFIRMATION
            or (entry.day >= opened_on and entry.day not in imports)
        ):
            entries.append(entry)
        elif entry.day in imports and (placed := _placed(account, entry, imports[entry.day], earlier)):
            entries.append(placed)
    codes = (code or row.currency for row in rows for code, amount in cash_of(row).items() if amount)
    account.add(in_one_currency(account, entries, codes))
    if by_hand and entries and entries[0].kind == Kind.WITHDRAWAL and account.value < -0.005:
        worth = (account.value - account.in_base(entries[0].cash)) / account.rate
        raise BlockedError(f"That is more than {account.name} is worth, about {worth:,.2f}.")
    return replace(
        _booked(account, [each.id for each in account.journal[account.saved :]]),
        repeated=len(rows) - len(fresh),
        too_early=len(fresh) - len(entries),
        confirmed=sum(each.kind == Kind.CONFIRMATION for each in entries),
    )


def _booked(account: Account, ids: list[int]) -> Booked:
    if not account.stated:
        return Booked(account.name, ids, {}, None)
    return Booked(account.name, ids, as_text(account.books.cash), why_no_orders(account))


def _placed(account: Account, entry: Entry, imported: Entry, earlier: Sequence[Entry]) -> Entry | None:
    """A broker's row of an import's day is part of that import, unless it answers orders made after it.

    None if the import opened the account.
    """
    found = account.books.reconciliations.get(imported.id) if account.stated else None
    moved = {} if found is None else {**found.transferred, **found.traded}
    for ticker, count in entry.shares.items():
        later = (each for each in earlier if each.kind == Kind.ORDERS and each.id > imported.id)
        is_ordered = any(each.day == entry.day and ticker in each.detail["closes"] for each in later)
        if is_ordered and moved.get(ticker, 0) * count <= 0:
            return entry
    if imported is min(earlier, key=lambda each: (each.day, each.id)):
        return None
    return replace(entry, detail={**entry.detail, "shown_by": imported.id})
