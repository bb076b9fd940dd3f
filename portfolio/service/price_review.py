"""What an operator does about suspect prices."""

from datetime import date, timedelta

import pandas as pd

from portfolio.errors import InputError
from portfolio.market.findings import Finding, Verdict
from portfolio.service.fetching import download
from portfolio.service.registry import price_set_of
from portfolio.service.scope import load_evidence
from portfolio.service.workspace import Workspace
from portfolio.store.controls import Signature, log_action
from portfolio.store.prices import (
    BEGINNING,
    PRICES_LOCK,
    instruments,
    latest_revision,
    load_quotes,
    save_verdict,
)
from portfolio.validation import suggest

_RECENT = timedelta(days=7)


def list_findings(workspace: Workspace, name: str, settled_too: bool = False) -> list[Finding]:
    """What the screen makes of the stored prices that the portfolio's next decision would use."""
    universe = workspace.config.universe(name)
    with workspace.database.read() as session:
        known = instruments(session, price_set_of(session, workspace.config))
        last_days = [day for ticker in universe if ticker in known and (day := known[ticker].last_day)]
        if not last_days:
            return []
        evidence = load_evidence(session, workspace.desk(name, max(last_days)).scope(session))
    findings = [*evidence.history.findings, *(evidence.market.findings if evidence.market else ())]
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
        closes = load_quotes(session, price_set, [ticker], verdict.day, verdict.day, revision).adjusted[
            ticker
        ]
        if pd.isna(closes.get(pd.Timestamp(verdict.day))):
            raise InputError(
                f"{ticker} has no stored price on {verdict.day}. See `rebalancer prices list --all`."
            )
        save_verdict(session, price_set, verdict)
        corrected = "" if verdict.price is None else f" to {verdict.price:g}"
        log_action(session, f"{verdict.action} price", None, f"{ticker} on {verdict.day}{corrected}", by)


def refetch(workspace: Workspace, name: str, as_of: date | None = None) -> int:
    """Fetch the portfolio's whole history again, and return how many bars were new or changed."""
    desk = workspace.desk(name, as_of)
    with workspace.database.read() as session:
        scope = desk.scope(session).reaching_back_to(BEGINNING)
    downloaded = download(workspace.database, workspace.config.prices, scope, afresh=True)
    changed = downloaded.store(workspace.database)
    downloaded.require_answers()
    return changed
