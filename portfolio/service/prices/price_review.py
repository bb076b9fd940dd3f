"""What an operator does about suspect prices, corporate actions and fetches."""

import math
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial

import pandas as pd
from sqlmodel import Session

from portfolio.errors import Advice, InputError, Remedy
from portfolio.files.corporate_action import ENDINGS, ActionKind, CorporateAction, combined
from portfolio.market.facts import is_split_sized
from portfolio.market.findings import Finding, Kind, Outcome, Verdict
from portfolio.market.history import History
from portfolio.market.renames import are_twins, related_tickers
from portfolio.market.sources.source import BEGINNING
from portfolio.service.portfolio import Portfolio, needs_of
from portfolio.service.prices.fetching import HeldFetchError, download
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.prices.suspect_prices import RECENT, findings_since
from portfolio.service.prices.ticker_changes import note_ticker_changes
from portfolio.service.registration import price_set_of
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store.bars import BarReader
from portfolio.store.controls import log_action
from portfolio.store.portfolios import portfolio_lock
from portfolio.store.prices import (
    PRICES_LOCK,
    Saved,
    instruments,
    latest_revision,
    load_quotes,
)
from portfolio.store.rulings import cancel_ruling, ruled_actions, rulings_in_force, save_ruling
from portfolio.store.source_facts import source_actions, source_notes
from portfolio.store.tables import PortfolioState, now
from portfolio.validation import suggest

_NEARBY = timedelta(days=7)
_FURTHEST_AHEAD = timedelta(days=366)


def list_findings(workspace: Workspace, name: str | None = None, settled_too: bool = False) -> list[Finding]:
    """Of one portfolio or of all, oldest first."""
    markets = MarketLoader()
    names = [name] if name else workspace.config.portfolios
    found = {finding for each in names for finding in _findings(workspace, markets, each, settled_too)}
    return sorted(found, key=lambda finding: (finding.day, finding.ticker))


def _findings(workspace: Workspace, markets: MarketLoader, name: str, settled_too: bool) -> list[Finding]:
    """What the screen makes of the stored prices that the portfolio's next decision would use."""
    universe = workspace.config.universe(name)
    with workspace.database.read() as session:
        price_set = price_set_of(session, workspace.config)
        known = instruments(session, price_set)
        last_days = [day for ticker in universe if ticker in known and (day := known[ticker].last_day)]
        if not last_days:
            return []
        market = markets.load(session, needs_of(session, workspace.portfolio(name, max(last_days))).prices)
        notes = source_notes(session, price_set, set(market.history.tickers))
    since = date.min if settled_too else max(last_days) - RECENT
    return [
        Finding(each.ticker, each.day, Kind.SOURCE, each.detail, each.day, Outcome.APPLIED)
        for each in notes
        if each.day >= since
    ] + findings_since(market, since)


def rule(workspace: Workspace, ruling: Verdict | CorporateAction, by: Signature) -> list[CorporateAction]:
    """Record a ruling. The next run restates the track records that it touches.

    Returns the actions that earlier rulings put on that ticker and day, and that stand beside it.
    """
    ticker, day = ruling.ticker, ruling.day
    with workspace.database.write(PRICES_LOCK) as session:
        price_set = price_set_of(session, workspace.config)
        known = instruments(session, price_set)
        if ticker not in known:
            raise InputError(f"No prices of '{ticker}' are stored. {suggest(ticker, known)}")
        if isinstance(ruling, Verdict):
            _require_a_price(session, workspace, price_set, ruling)
            corrected = "" if ruling.price is None else f" to {ruling.price:g}"
            log_action(session, f"{ruling.action} price", None, f"{ticker} on {day}{corrected}", by)
        else:
            _require_plausible(session, price_set, ruling, known[ticker].first_day)
            log_action(session, "corporate action", None, f"{ruling}, on {day}", by)
        save_ruling(session, price_set, ruling)
        actions = ruled_actions(session, price_set, latest_revision(session, price_set))
    _show_in_targets(workspace)
    return [each for each in actions if (each.ticker, each.day) == (ticker, day) and each != ruling]


def cancel(workspace: Workspace, ticker: str, day: date, by: Signature) -> None:
    with workspace.database.write(PRICES_LOCK) as session:
        price_set = price_set_of(session, workspace.config)
        in_force = rulings_in_force(session, price_set, latest_revision(session, price_set))
        if (ticker, day) not in {(each.ticker, each.day) for each in in_force}:
            raise InputError(f"There is no ruling on {ticker} for {day}.", advice=Advice(Remedy.SEE_FINDINGS))
        cancel_ruling(session, price_set, ticker, day)
        log_action(session, "cancel ruling", None, f"{ticker} on {day}", by)
    _show_in_targets(workspace)


def _show_in_targets(workspace: Workspace) -> None:
    """They may be traded before the next run."""

    def history(session: Session, portfolio: Portfolio) -> History:
        return markets.load(session, needs_of(session, portfolio).prices).history

    markets = MarketLoader()
    for name in workspace.config.portfolios:
        with workspace.database.write(portfolio_lock(name)) as session:
            if (state := session.get(PortfolioState, name)) and state.priced_on:
                portfolio = Portfolio(workspace.config, name, state.priced_on)
                actions = _known_actions(session, workspace, price_set_of(session, workspace.config))
                note_ticker_changes(session, name, actions, partial(history, session, portfolio))


def _known_actions(session: Session, workspace: Workspace, price_set: str) -> tuple[CorporateAction, ...]:
    """As a portfolio's prices have them, but without reading a price file for its universe."""
    return combined(
        source_actions(session, price_set),
        workspace.config.prices.feed.stated_actions(),
        ruled_actions(session, price_set, latest_revision(session, price_set)),
    )


def _require_a_price(session: Session, workspace: Workspace, price_set: str, verdict: Verdict) -> None:
    """Under any of the instrument's tickers. What a merger or a write-off pays may be accepted too."""
    actions = _known_actions(session, workspace, price_set)
    names = related_tickers([verdict.ticker], [each for each in actions if each.kind == ActionKind.RENAME])
    endings = (each.day for each in actions if each.kind in ENDINGS and each.ticker in names)
    if verdict.action == "accept" and any(day <= verdict.day < day + _NEARBY for day in endings):
        return
    if not _stored(session, price_set, sorted(names), verdict.day, verdict.day).notna().any(axis=None):
        raise InputError(
            f"{verdict.ticker} has no stored price on {verdict.day}.", advice=Advice(Remedy.SEE_FINDINGS)
        )


def _require_plausible(
    session: Session, price_set: str, action: CorporateAction, first_day: date | None
) -> None:
    """A mistyped day or ticker would silently do nothing, or join two companies."""
    if first_day is None or not first_day < action.day <= now().date() + _FURTHEST_AHEAD:
        raise InputError(
            f"{action.day} is not after the first stored price of {action.ticker}, or is over a year ahead."
        )
    prices = _stored(session, price_set, [action.ticker], action.day - _NEARBY, action.day + _NEARBY)[
        action.ticker
    ]
    earlier, later = (
        prices[(prices > 0) & side]
        for side in (prices.index.date < action.day, prices.index.date >= action.day)
    )
    growth = later.iloc[0] / earlier.iloc[-1] if len(earlier) and len(later) else math.nan
    if (
        action.kind == ActionKind.SPLIT
        and is_split_sized(growth)
        and abs(growth / (action.ratio or 1) - 1) < 0.1
    ):
        raise InputError(
            f"{action.ticker} moved by {growth - 1:+.0%} on {action.day}, so that ratio is upside down. Give "
            "the new shares for each old one."
        )
    if action.kind in ENDINGS and later.nunique() > 2 and growth > 0.5:
        raise InputError(
            f"{action.ticker} went on trading after {action.day}. Check the ticker and the day. If it is "
            "so all the same, list it in the file of `actions`."
        )
    if action.kind == ActionKind.RENAME:
        tickers, before = [action.ticker, str(action.into)], action.day - timedelta(days=1)
        prices = _stored(session, price_set, tickers, before - timedelta(days=90), before).dropna()
        if not are_twins(*prices.to_numpy().T, unless_too_few=True):
            raise InputError(
                f"{action.ticker} and {action.into} had different returns before {action.day}, so they are "
                "two instruments. If one took over the other, record a merger."
            )


def _stored(session: Session, price_set: str, tickers: list[str], first: date, last: date) -> pd.DataFrame:
    revision = latest_revision(session, price_set)
    return load_quotes(session, BarReader(), price_set, tickers, first, last, revision).adjusted


def refetch(
    workspace: Workspace,
    name: str | None = None,
    as_of: date | None = None,
    accepted_by: Signature | None = None,
) -> Iterator[tuple[str, Saved]]:
    """Fetch each portfolio's whole history again. A signature overrides any objection to it."""
    bars = BarReader()
    for each in [name] if name else workspace.config.portfolios:
        with workspace.database.read() as session:
            selection = needs_of(session, workspace.portfolio(each, as_of)).prices.reaching_back_to(BEGINNING)
        downloaded = download(workspace.database, workspace.config.prices.feed, selection, afresh=True)
        saved = downloaded.save(workspace.database, bars, accepted_by)
        if saved.objection is not None and accepted_by is None:
            raise HeldFetchError(saved.objection, each)
        downloaded.require_answers()
        with workspace.database.write(portfolio_lock(each)) as session:
            if (state := session.get(PortfolioState, each)) is not None:
                state.held_fetch = None
        yield each, saved
