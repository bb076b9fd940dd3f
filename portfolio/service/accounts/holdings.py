"""Importing brokers' positions, each account's against what its journal expects."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from portfolio.accounting.journal import Entry, Kind, exact, standing
from portfolio.accounting.reconciliation import Difference, Explanation
from portfolio.errors import Advice, BlockedError, InputError, Remedy
from portfolio.files.holdings import AccountPositions, read_positions
from portfolio.market.calendars import trading_calendar
from portfolio.market.eligibility import Outages
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.account_reports import HoldingsReport, holdings_report
from portfolio.service.accounts.booking import Batch, by_portfolio, fetch_prices, locked_accounts, save
from portfolio.service.accounts.broker_names import by_account, naming, tickers_in_use
from portfolio.service.accounts.group import AccountGroup, Assets
from portfolio.service.accounts.obstacles import one_a_line
from portfolio.service.accounts.own_account import show_to_model
from portfolio.service.accounts.statements import import_entry
from portfolio.service.file_options import reading_with
from portfolio.service.loading import load_portfolio
from portfolio.service.portfolio import explaining_waits
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store import decisions
from portfolio.store.controls import log_action
from portfolio.store.portfolios import stored_portfolio
from portfolio.units import Mask, Vector

# A model with less than this sold short may well be followed by an account that has no shorts.
_MATERIAL_SHORTS = 0.05
# An account is at its targets if most of its positions are this near to theirs.
_MOST, _NEAR_TARGET = 0.75, 0.25


@dataclass(frozen=True)
class Imported:
    """`outcome` is imported, unchanged or refused. Only an import of one account has a `report`.

    unvalued: the positions that have no price, and so are neither valued nor traded.
    """

    account: str
    day: date
    outcome: str
    differences: list[Difference] = field(default_factory=list)
    report: HoldingsReport | None = None
    unvalued: list[str] = field(default_factory=list)


def import_holdings(
    workspace: Workspace,
    name: str,
    by: Signature,
    *,
    file: Path | None,
    cash: float | None,
    file_options: Mapping[str, Any] | None = None,
    as_of: date | None = None,
    accept: bool = False,
) -> HoldingsReport:
    """Cash alone opens an empty account. With `accept`, differences that nothing explains are booked too."""
    statement = AccountPositions(None, None, {}, {}, {}, {})
    if file is not None:
        statement = _read(workspace, name, file, file_options)[name]
    if cash is not None:
        statement = replace(statement, cash={None: exact(cash)})
    [done] = _import(workspace, {name: statement}, by, file, as_of, accept=accept, with_reports=True)
    if done.report is None:
        raise BlockedError(
            f"The holdings of {name} on {done.day} are refused, as they do not reconcile:"
            f"{one_a_line([each for each in done.differences if not each.is_explained])}",
            advice=Advice(Remedy.RECONCILE, name),
        )
    return done.report


def import_all_holdings(
    workspace: Workspace,
    by: Signature,
    file: Path,
    *,
    file_options: Mapping[str, Any] | None = None,
    as_of: date | None = None,
    accept: bool = False,
) -> list[Imported]:
    """Every account in the file, in one transaction. One that does not reconcile does not stop the others."""
    return _import(workspace, _read(workspace, None, file, file_options), by, file, as_of, accept=accept)


def _read(
    workspace: Workspace, name: str | None, file: Path, file_options: Mapping[str, Any] | None
) -> dict[str, AccountPositions]:
    tickers, listings = tickers_in_use(workspace, name), workspace.config.prices.feed.listings()
    with reading_with(file_options) as file_format:
        found = read_positions(file, file_format, tickers, listings)
    owners, parts = by_account(workspace, name, [each.account for each in found], file), defaultdict(list)
    for each in found:
        if each.account in owners:
            parts[owners[each.account]].append(each)
    return {owner: _as_one(owner, own) for owner, own in parts.items()}


def _as_one(name: str, parts: list[AccountPositions]) -> AccountPositions:
    if len(days := sorted({each.day for each in parts if each.day})) > 1:
        raise InputError(
            f"The statements of {name} are of {days[0]} and {days[-1]}. Export them for one day."
        )
    return replace(AccountPositions.combined(parts), day=min(days, default=None)) if parts[1:] else parts[0]


def _import(
    workspace: Workspace,
    statements: Mapping[str, AccountPositions],
    by: Signature,
    file: Path | None,
    as_of: date | None,
    *,
    accept: bool,
    with_reports: bool = False,
) -> list[Imported]:
    if accept:
        by.require_reason_to_accept()
    by_day, markets = defaultdict(list), MarketLoader()
    for name, statement in statements.items():
        if not statement.cash:
            whose = f" in {name}" * (len(statements) > 1)
            raise InputError(
                f"{file} has no row for cash{whose}. Add one named CASH, even if it is 0.",
                advice=None if whose else Advice(Remedy.GIVE_CASH),
            )
        by_day[_day_of(workspace, name, statement, as_of)].append(name)
    batches = []
    for day, dated in by_day.items():
        for own, names in by_portfolio(workspace, dated).items():
            portfolio = workspace.portfolio(own, day)
            tickers = frozenset(name for each in names for name, n in statements[each].shares.items() if n)
            codes = frozenset(
                code for each in names for code, n in statements[each].cash.items() if code and n
            )
            batches.append(Batch(portfolio, names, Assets(tickers, codes, portfolio.day)))
    for downloaded in fetch_prices(workspace, markets, batches):
        downloaded.require_answers()
    done = []
    with locked_accounts(workspace, (batch.portfolio.name for batch in batches)) as session:
        for portfolio, names, assets in batches:
            with explaining_waits(portfolio):
                loaded = load_portfolio(session, markets, portfolio, Outages(), forecasts=False)
                loaded.require_prices(stored_portfolio(session, portfolio.name).weights, loaded.today)
                group = AccountGroup(session, markets, portfolio, names, portfolio.day, assets)
                done += _import_group(group, markets, statements, by, file, accept, with_reports)
    return done


def _day_of(workspace: Workspace, name: str, statement: AccountPositions, as_of: date | None) -> date | None:
    if as_of and statement.day:
        own = workspace.config.account(name).portfolio
        close_of = trading_calendar(workspace.config.portfolio(own).calendar).session_on_or_before
        if close_of(as_of) != close_of(statement.day):
            raise InputError(
                f"The statement of {name} is of {statement.day}, so it cannot be imported as of {as_of}. "
                "Give no day, or export that day's statement."
            )
    return as_of or statement.day


def _import_group(
    group: AccountGroup,
    markets: MarketLoader,
    statements: Mapping[str, AccountPositions],
    by: Signature,
    file: Path | None,
    accept: bool,
    with_reports: bool,
) -> list[Imported]:
    done = []
    for name, account in group.accounts.items():
        with naming(name if len(statements) > 1 else None):
            if file is None and account.stated and account.books.shares:
                raise InputError(
                    f"{name} holds positions, and cash alone would erase them. Give their file too."
                )
            done.append(_enter(account, statements[name], accept))
        if account.is_own and done[-1].outcome == "imported":
            show_to_model(account, markets, account.journal[-1].id)
    save(group, markets, by)
    for outcome, action in (("imported", "import holdings"), ("refused", "refuse holdings")):
        if names := [each.account for each in done if each.outcome == outcome]:
            what = (
                f"{len(group.accounts[names[0]].books.shares)} positions"
                if outcome == "imported"
                else "holdings"
            )
            what = f"{len(names)} accounts" if len(names) > 1 else f"{what} of {names[0]}"
            action = "accept holdings" if accept else action
            log_action(group.session, action, group.portfolio.name, f"{what} on {group.portfolio.day}", by)
    if with_reports and done[0].outcome != "refused":
        # In the same transaction, so that an import that cannot be shown is not stored either.
        report = holdings_report(
            group.accounts[done[0].account], already_imported=done[0].outcome != "imported"
        )
        return [replace(done[0], report=report)]
    return done


def _enter(account: Account, statement: AccountPositions, accept: bool) -> Imported:
    group, state, name = account.group, account.state, account.name
    day = group.portfolio.day
    entry = import_entry(account, statement, accept)
    same_day = [each for each in standing(account.journal) if (each.kind, each.day) == (Kind.IMPORT, day)]
    is_repeat = any(_substance(each) == _substance(entry) for each in same_day)
    if is_repeat and accept:
        last = same_day[-1]
        is_settled = last.detail["accepted"] or not account.books.last_reconciliation.unexplained
        is_repeat = is_settled and _substance(last) == _substance(entry)
    differences = []
    if not is_repeat:
        latest = (
            decisions.latest_decision(group.session, name, decisions.EVER_PUBLISHED)
            if account.is_own
            else None
        )
        if latest is not None and day < latest.as_of:
            raise BlockedError(f"Holdings of {day} are older than the decision of {latest.as_of}.")
        is_first = not account.stated
        account.add([entry])
        _require_worth(account)
        differences = _lacking_shorts(account) if is_first else account.books.last_reconciliation.differences
        if not accept and (unexplained := [each for each in differences if not each.is_explained]):
            account.take_back()
            state.refused_on, state.refusal = day, one_a_line(unexplained)
            return Imported(name, day, "refused", differences)
    if state.refused_on is not None and state.refused_on <= day:
        state.refused_on = state.refusal = None
    outcome = "unchanged" if is_repeat else "imported"
    return Imported(name, day, outcome, differences, unvalued=sorted(account.books.unvalued))


def _substance(entry: Entry) -> object:
    """The same file says something new once one of its tickers has got a price."""
    detail = entry.detail
    priced = detail["shares"].keys() & detail["closes"].keys()
    return detail["shares"], detail["cash"], priced, detail["unpriced"]


def _require_worth(account: Account) -> None:
    is_closed = not (account.is_own or account.books.shares or account.books.cash)
    if not (account.value > 0 or is_closed):
        raise InputError(
            f"The positions and cash are worth {account.value:,.2f}. An account must be worth over zero."
        )


def _lacking_shorts(account: Account) -> list[Difference]:
    """A first import has only the targets to go by: it holds the model's longs, but not its shorts."""
    targets, shares, group = account.targets, account.shares, account.group
    shorts = (targets < 0) & (group.valuation.worth[-1] > 0)
    if (shares < 0).any():
        shorts &= _mirrored(account.weights, targets)
    if -targets[shorts].sum() < _MATERIAL_SHORTS or (shares[targets > 0] > 0).mean() < 0.5:
        return []
    return [
        Difference(
            group.market.history.tickers[at],
            round(float(targets[at] * account.value / group.valuation.worth[-1, at])),
            float(shares[at]),
            Explanation.FLIPPED if shares[at] else Explanation.MISSING,
        )
        for at in np.flatnonzero(shorts).tolist()
    ]


def _mirrored(weights: Vector, targets: Vector) -> Mask:
    """In an account that is otherwise at its targets, the positions of the right size and the wrong sign."""
    ratios = np.divide(weights, targets, out=np.zeros(len(targets)), where=targets != 0)
    # A wrong sign misstates the value, and so scales all the weights.
    scale = np.median(ratios[ratios > 0]) if (ratios > 0).any() else 1.0
    is_sized = np.abs(np.abs(ratios) / scale - 1) < _NEAR_TARGET
    mirrored: Mask = is_sized & (ratios < 0) & (is_sized.sum() >= _MOST * np.count_nonzero(targets))
    return mirrored
