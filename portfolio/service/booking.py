"""Writing to accounts' journals: in one transaction, with all that follows from the new entries."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, timedelta

from sqlmodel import Session, col, delete

from portfolio.accounting.journal import UNNAMED, ZERO, Kind, corrections, standing
from portfolio.errors import InputError, RebalancerError
from portfolio.market.eligibility import Outages
from portfolio.service.account import Account, AccountGroup, Assets, require_share_prices
from portfolio.service.fetching import Download, download
from portfolio.service.markets import MarketLoader, PriceSelection
from portfolio.service.portfolio import Portfolio, needs_of
from portfolio.service.posting import moment
from portfolio.service.registration import register
from portfolio.service.tracking import restate
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store import decisions
from portfolio.store.database import Database
from portfolio.store.journals import accounts_of, append_entries
from portfolio.store.portfolios import holdings_imports, portfolio_lock, positions_since, stored_portfolio
from portfolio.store.tables import DecisionRecord, HoldingsImport, TrackDay
from portfolio.wording import first_few

logger = logging.getLogger(__name__)

_PRICED = ("tickers", "currencies")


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


def fetch_prices(
    workspace: Workspace, markets: MarketLoader, portfolio: Portfolio, names: Iterable[str], assets: Assets
) -> Download:
    """For the portfolio, what its accounts hold and `assets`."""
    require_share_prices(portfolio)
    currencies = filter(None, (workspace.config.account(name).currency for name in names))
    with workspace.database.read() as session:
        selection = needs_of(session, portfolio).prices
        selection = with_accounts(session, portfolio.name, selection).with_cash_in(currencies)
    downloaded = download(workspace.database, workspace.config.prices.feed, assets.added_to(selection))
    downloaded.store(workspace.database, markets.bars)
    return downloaded


def with_accounts(session: Session, portfolio: str, selection: PriceSelection) -> PriceSelection:
    priced = [state.priced for state in accounts_of(session, portfolio) if state.active]
    tickers, currencies = ({name for each in priced for name in each.get(key, ())} for key in _PRICED)
    return selection.including(tickers).with_cash_in(currencies) if priced else selection


def save(group: AccountGroup, markets: MarketLoader, by: Signature | None) -> None:
    """Append what was added to the accounts, then what follows from their entries, and note their state."""
    session, day = group.session, group.portfolio.day
    accounts = [each for each in group.accounts.values() if each.journal or each.state.refused_on]
    last_day = max((each.state.valued_on or day for each in accounts), default=day)
    for account in accounts:
        session.add(account.state)
        if last_day <= day:
            booked = [each for each in standing(account.journal) if each.derived and each.day <= group.until]
            account.add(corrections(booked, account.books.derived if account.stated else []))
            _note_state(account)
    append_entries(session, {each.name: each.journal[each.saved :] for each in accounts}, by)
    for account in accounts:
        account.saved = len(account.journal)
    if last_day > day:
        # An entry of an earlier day changes what follows on all the later ones.
        later = replace(group.portfolio, day=last_day)
        save(AccountGroup(session, markets, later, [each.name for each in accounts], last_day), markets, by)


def follow_accounts(
    session: Session, markets: MarketLoader, portfolio: Portfolio, database: Database
) -> str | None:
    """The daily job's part. What goes wrong in it is returned in words, and never stops the model."""
    states = accounts_of(session, portfolio.name)
    if not states:
        return None
    try:
        with session.begin_nested():
            known = portfolio.config.all_accounts
            for state in states:
                state.active = state.name in known
                state.portfolio = known[state.name].portfolio if state.active else state.portfolio
            names = [each.name for each in states if each.active and each.portfolio == portfolio.name]
            if names and all((each.valued_on or date.min) <= portfolio.day for each in states):
                save(AccountGroup(session, markets, portfolio, names, portfolio.day), markets, None)
    except Exception as error:
        if database.raised(error):
            raise
        if not isinstance(error, RebalancerError):
            logger.error("Unexpected failure of the accounts of %s", portfolio.name, exc_info=error)
        for state in states:
            state.problem = str(error)
        return f"Its accounts could not be valued: {error}"
    return None


def _note_state(account: Account) -> None:
    state, group, day = account.state, account.group, account.group.portfolio.day
    state.portfolio, state.active, state.valued_on = account.settings.portfolio, True, day
    if not account.stated:
        state.sqlmodel_update(dict.fromkeys(("value", "drift", "off_since", "confirmed_on")))
        state.problem = state.refusal and f"Its first import was refused. {state.refusal}"
        return
    books = account.books
    state.problem = account.problem
    state.confirmed_on = account.confirmed_on if books.shares or books.cash else None
    tickers = books.shares.keys() - books.unpriced - group.universe
    currencies = {*books.cash, account.currency or UNNAMED} - {UNNAMED}
    state.priced = dict(zip(_PRICED, (sorted(tickers), sorted(currencies)), strict=True))
    with suppress(RebalancerError):  # The problem says why it has no value.
        state.value, state.drift = account.value, account.drift
        state.off_since = (state.off_since or day) if account.is_off_targets else None


def trades_since(session: Session, portfolio: Portfolio, shown: HoldingsImport) -> list[DecisionRecord]:
    """The decisions that take effect after the model was shown these holdings."""
    later = decisions.taking_effect(session, portfolio.name, shown.day - timedelta(days=1), portfolio.day)
    return [each for each in later if moment(each) > moment(shown)]


def show_to_model(account: Account, markets: MarketLoader, entry_id: int) -> None:
    """From this day's close, a portfolio's drift and turnover are measured from its own account."""
    group, books = account.group, account.books
    session, portfolio = group.session, group.portfolio
    valued = books.shares.keys() - books.unpriced
    seen = group.valuation.seen(valued, portfolio.day)
    shares = group.valuation.called_on({name: float(n) for name, n in books.shares.items()}, portfolio.day)
    session.add(
        HoldingsImport(
            portfolio=portfolio.name,
            day=portfolio.day,
            entry_id=entry_id,
            revision_id=group.selection.revision,
            cash=float(books.cash.get(UNNAMED, ZERO)),
            foreign_cash={code: float(amount) for code, amount in books.cash.items() if code != UNNAMED},
            shares={ticker: count for ticker, count in shares.items() if ticker in seen["closes"]},
            prices=seen["closes"],
            priced_on=seen["priced_on"],
            unmanaged={ticker: count for ticker, count in shares.items() if ticker not in seen["closes"]},
        )
    )
    _restate(session, markets, portfolio, portfolio.day)


def show_if_current(account: Account, markets: MarketLoader, *, traded: bool) -> None:
    """After a flow or fills. Holdings that a decision may have changed unseen are not shown."""
    if not (account.is_own and account.stated):
        return
    session, portfolio = account.group.session, account.group.portfolio
    shown = holdings_imports(session, portfolio.name)[-1:]
    latest = decisions.latest_decision(session, portfolio.name, decisions.EVER_PUBLISHED)
    if portfolio.day < max([latest.as_of if latest else date.min, *(each.day for each in shown)]):
        return
    made = [each for last in shown for each in trades_since(session, portfolio, last)]
    has_traded = any(moment(each)[0] <= portfolio.day for each in made)
    is_current = account.books.orders.answered if traded else not has_traded
    if is_current and account.problem is None and account.value > 0:
        stated = (each.id for each in account.stated)
        show_to_model(account, markets, max(stated))


def hide_from_model(account: Account, markets: MarketLoader, reversed_id: int) -> None:
    """Take back what rested on an entry: the holdings shown since, up to the next import."""
    session, portfolio = account.group.session, account.group.portfolio
    imports = {each.id for each in standing(account.journal) if each.kind == Kind.IMPORT}
    wrong = []
    for shown in holdings_imports(session, portfolio.name) if account.is_own else ():
        if (shown.entry_id or 0) >= reversed_id:
            if shown.entry_id in imports:
                break
            wrong.append(shown)
    for shown in wrong:
        session.delete(shown)
    if wrong:
        _restate(session, markets, portfolio, wrong[0].day)


def _restate(session: Session, markets: MarketLoader, portfolio: Portfolio, first_day: date) -> None:
    state = stored_portfolio(session, portfolio.name)
    # A waiting proposal was measured from other positions.
    decisions.expire_proposals(session, portfolio.name)
    tracked = replace(portfolio, day=max(first_day, state.tracked_on or date.min))
    if (positions_since(session, portfolio.name, None, tracked.day)[0] or date.max) > tracked.day:
        session.exec(delete(TrackDay).where(col(TrackDay.portfolio) == portfolio.name))
        state.tracked_on, state.weights = None, {}
    restate(session, markets, state, tracked, first_day, Outages())


def by_account(
    workspace: Workspace, name: str | None, labels: Sequence[str | None], source: object
) -> Mapping[str | None, str]:
    """The account that each of a file's labels stands for. Those of other accounts than `name` are left out.

    `name` is an account, or None for all that the file holds.
    """
    accounts = workspace.config.all_accounts
    owners = {label.casefold(): own for own, each in accounts.items() for label in (own, *each.number)}
    found = {label: owners.get((label or "").casefold()) for label in labels}
    unknown = first_few([f"{label!r:.40}" for label, owner in found.items() if label and not owner], 8)
    if name is None:
        if None in found:
            raise InputError(f"{source} does not say whose each row is. Name the account, in place of --all.")
        if unknown:
            raise InputError(f"{source} holds {unknown}, which no account has as its name or `number`.")
        return {label: owner for label, owner in found.items() if owner}
    settings = workspace.config.account(name)
    if own := {label: name for label, owner in found.items() if owner == name}:
        if None in found:
            raise InputError(f"{source} has rows of {name}, and rows that name no account. Fill those in.")
        return own
    # With no accounts declared there is only the one, whatever its parts are called.
    is_alone = len(found) == 1 or accounts.keys() == workspace.config.portfolios.keys()
    if is_alone and not any(found.values()) and not (settings.number and unknown):
        return dict.fromkeys(found, name)
    theirs = first_few([f"{label!r:.40}" for label in found if label], 8)
    raise InputError(
        f"{source} holds {theirs}, and not {name}. Import each into its own account with --all, "
        f"or give {name} the broker's `number`."
    )
