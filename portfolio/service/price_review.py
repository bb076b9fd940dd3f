"""What an operator does about suspect prices."""

from collections.abc import Iterator
from datetime import date, timedelta

import pandas as pd

from portfolio.errors import Advice, InputError, Remedy
from portfolio.market.findings import Finding, Verdict
from portfolio.market.sources.source import BEGINNING
from portfolio.service.fetching import download
from portfolio.service.markets import MarketLoader
from portfolio.service.portfolio import needs_of
from portfolio.service.registration import price_set_of
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store.bars import BarReader
from portfolio.store.controls import log_action
from portfolio.store.prices import (
    PRICES_LOCK,
    instruments,
    latest_revision,
    load_quotes,
    save_verdict,
)
from portfolio.validation import suggest

_RECENT = timedelta(days=7)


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
        known = instruments(session, price_set_of(session, workspace.config))
        last_days = [day for ticker in universe if ticker in known and (day := known[ticker].last_day)]
        if not last_days:
            return []
        market = markets.load(session, needs_of(session, workspace.portfolio(name, max(last_days))).prices)
    findings = [*market.history.findings, *(market.index.findings if market.index else ())]
    since = date.min if settled_too else max(last_days) - _RECENT
    return [finding for finding in findings if (finding.settled_on or date.max) >= since]


def rule(workspace: Workspace, verdict: Verdict, by: Signature) -> None:
    """Record a ruling. The next run restates the track records that it touches."""
    ticker = verdict.ticker
    with workspace.database.write(PRICES_LOCK) as session:
        price_set = price_set_of(session, workspace.config)
        known = instruments(session, price_set)
        if ticker not in known:
            raise InputError(f"No prices of '{ticker}' are stored. {suggest(ticker, known)}")
        revision = latest_revision(session, price_set)
        closes = load_quotes(
            session, BarReader(), price_set, [ticker], verdict.day, verdict.day, revision
        ).adjusted[ticker]
        if pd.isna(closes.get(pd.Timestamp(verdict.day))):
            raise InputError(
                f"{ticker} has no stored price on {verdict.day}.", advice=Advice(Remedy.SEE_FINDINGS)
            )
        save_verdict(session, price_set, verdict)
        corrected = "" if verdict.price is None else f" to {verdict.price:g}"
        log_action(session, f"{verdict.action} price", None, f"{ticker} on {verdict.day}{corrected}", by)


def refetch(
    workspace: Workspace, name: str | None = None, as_of: date | None = None
) -> Iterator[tuple[str, int]]:
    """Fetch each portfolio's whole history again. Yields its name, and how many bars were new or changed."""
    bars = BarReader()
    for each in [name] if name else workspace.config.portfolios:
        with workspace.database.read() as session:
            selection = needs_of(session, workspace.portfolio(each, as_of)).prices.reaching_back_to(BEGINNING)
        downloaded = download(workspace.database, workspace.config.prices.feed, selection, afresh=True)
        changed = downloaded.store(workspace.database, bars)
        downloaded.require_answers()
        yield each, changed
