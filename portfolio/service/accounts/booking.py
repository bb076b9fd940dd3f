"""Writing to accounts' journals: in one transaction, with all that follows from the new entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from sqlmodel import Session

from portfolio.accounting.journal import UNNAMED, corrections, standing
from portfolio.errors import RebalancerError
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.checkpoints import renew_checkpoints
from portfolio.service.accounts.following import PRICED, with_accounts
from portfolio.service.accounts.group import AccountGroup, Assets, require_share_prices
from portfolio.service.accounts.obstacles import (
    why_no_orders,
    why_unreconciled,
)
from portfolio.service.notifying.messages import tell_of_accounts
from portfolio.service.portfolio import Portfolio, explaining_waits, needs_of
from portfolio.service.prices.fetching import Download, download
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.registration import register
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store.journals import append_entries
from portfolio.store.portfolios import portfolio_lock


class Batch(NamedTuple):
    """Accounts of one portfolio that are to get entries, and the `assets` that those entries name."""

    portfolio: Portfolio
    accounts: list[str]
    assets: Assets


def by_portfolio(workspace: Workspace, names: Iterable[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for name in names:
        grouped[workspace.config.account(name).portfolio].append(name)
    return dict(grouped)


@contextmanager
def locked_accounts(workspace: Workspace, portfolios: Iterable[str]) -> Iterator[Session]:
    """One transaction in which nobody else changes these portfolios or their accounts."""
    names = sorted(set(portfolios))
    with workspace.database.write(*map(portfolio_lock, names)) as session:
        for name in names:
            register(session, workspace.config, workspace.config_path, name)
        yield session


def fetch_prices(workspace: Workspace, markets: MarketLoader, batches: Sequence[Batch]) -> list[Download]:
    """For each batch, the prices of what its accounts hold and of its assets.

    The vendor has answered for all before any is stored, since a rehearsal keeps its locks from then on.
    """
    downloads = [_download(workspace, *batch) for batch in batches]
    for batch, downloaded in zip(batches, downloads, strict=True):
        with explaining_waits(batch.portfolio):
            downloaded.store(workspace.database, markets.bars)
    return downloads


def _download(workspace: Workspace, portfolio: Portfolio, names: Iterable[str], assets: Assets) -> Download:
    require_share_prices(portfolio)
    currencies = filter(None, (workspace.config.account(name).currency for name in names))
    with workspace.database.read() as session:
        selection = needs_of(session, portfolio).prices
        selection = with_accounts(session, portfolio.name, selection).with_cash_in(currencies)
    with explaining_waits(portfolio):
        return download(workspace.database, workspace.config.prices.feed, assets.added_to(selection))


def save(group: AccountGroup, markets: MarketLoader, by: Signature | None) -> None:
    """Append what was added to the accounts, then what follows from their entries, and note their state."""
    session, day = group.session, group.portfolio.day
    accounts = [each for each in group.accounts.values() if each.journal or each.state.refused_on]
    last_day = max((each.state.valued_on or day for each in accounts), default=day)
    unreconciled = {}
    for account in accounts:
        session.add(account.state)
        if last_day <= day:
            booked = [each for each in standing(account.journal) if each.derived and each.day <= group.until]
            account.add(corrections(booked, account.books.derived if account.stated else []))
            told = account.state.problem
            _note_state(account)
            if (problem := account.state.problem) and problem != told and why_unreconciled(account):
                unreconciled[account.name] = problem
    tell_of_accounts(session, group.portfolio.config, group.portfolio.name, unreconciled)
    append_entries(session, {each.name: each.journal[each.saved :] for each in accounts}, by)
    for account in accounts:
        account.saved = len(account.journal)
    if last_day <= day:
        renew_checkpoints(session, accounts)
    else:
        # An entry of an earlier day changes what follows on all the later ones.
        later = replace(group.portfolio, day=last_day)
        save(AccountGroup(session, markets, later, [each.name for each in accounts], last_day), markets, by)


def _note_state(account: Account) -> None:
    state, group, day = account.state, account.group, account.group.portfolio.day
    state.portfolio, state.active, state.valued_on = account.settings.portfolio, True, day
    if not account.stated:
        state.sqlmodel_update(dict.fromkeys(("value", "drift", "off_since", "confirmed_on")))
        state.problem = state.refusal and f"Its first import was refused. {state.refusal}"
        return
    books = account.books
    state.problem = why_no_orders(account)
    state.confirmed_on = account.confirmed_on if books.shares or books.cash else None
    tickers = books.valued - group.universe
    currencies = {*books.cash, account.currency or UNNAMED} - {UNNAMED}
    state.priced = dict(zip(PRICED, (sorted(tickers), sorted(currencies)), strict=True))
    with suppress(RebalancerError):  # The problem says why it has no value.
        state.value, state.drift = account.value, account.drift
        state.off_since = (state.off_since or day) if account.is_off_targets else None
