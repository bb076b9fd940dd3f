"""What the last runs' screens found, and all that a person needs in order to rule on one price."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.market.doubt import Doubt, stored_doubts
from portfolio.market.findings import Finding
from portfolio.service.deciding.overtaken import is_overtaken
from portfolio.service.registration import price_set_of
from portfolio.service.workspace import Workspace
from portfolio.store import decisions
from portfolio.store.bars import BarReader
from portfolio.store.portfolios import all_portfolios
from portfolio.store.prices import instruments, latest_revision, load_quotes
from portfolio.store.rulings import rulings_in_force
from portfolio.store.tables import DecisionRecord, PortfolioState, RecentFindings
from portfolio.validation import suggest

# Between the rulings on one ticker and day.
AND = "; "
RECENT = timedelta(days=7)
_CHARTED = timedelta(days=90)
_FINDINGS = TypeAdapter(list[Finding])


@dataclass(frozen=True)
class SuspectPrice:
    """`ruling` is the one in force on that ticker and day. `outcome` is as the last run left it."""

    ticker: str
    day: date
    kind: str
    detail: str
    outcome: str
    ruling: str | None


@dataclass(frozen=True)
class PriceCase:
    """The stored closes around `day`, as the source gave them. `holders` are weights by portfolio."""

    ticker: str
    day: date
    close: float | None
    previous_close: float | None
    days: list[date]
    closes: list[float | None]
    suspicions: list[SuspectPrice]
    doubts: list[Doubt]
    ruling: str | None
    holders: dict[str, float]


def findings_since(market: MarketData, day: date) -> list[Finding]:
    """Those that are open, or were settled on `day` or later."""
    found = [*market.history.findings, *(market.index.findings if market.index else ())]
    return [each for each in found if (each.settled_on or date.max) >= day]


def note_findings(session: Session, name: str, market: MarketData) -> None:
    recent = findings_since(market, market.history.days[-1].date() - RECENT)
    session.merge(RecentFindings(portfolio=name, findings=_FINDINGS.dump_python(recent, mode="json")))


def suspect_prices(workspace: Workspace) -> list[SuspectPrice]:
    """Those that are open, were settled in the last week, or are in doubt. Newest first."""
    with workspace.database.read() as session:
        price_set = price_set_of(session, workspace.config)
        return _suspects(session, price_set, _rulings(session, price_set))


def price_case(workspace: Workspace, ticker: str, day: date | None = None) -> PriceCase:
    """By default, of its last stored day."""
    with workspace.database.read() as session:
        price_set = price_set_of(session, workspace.config)
        known = instruments(session, price_set)
        if ticker not in known or known[ticker].last_day is None:
            raise InputError(
                f"No prices of '{ticker}' are stored. {suggest(ticker, known.keys() - {ticker})}"
            )
        day = day or known[ticker].last_day
        span = day - _CHARTED, day + _CHARTED, latest_revision(session, price_set)
        quotes = load_quotes(session, BarReader(), price_set, [ticker], *span)
        prices = (quotes.adjusted if quotes.close is None else quotes.close)[ticker].dropna()
        closes = {when.date(): price for when, price in prices.items() if math.isfinite(price)}
        rulings = _rulings(session, price_set)
        states = [each for each in all_portfolios(session) if each.active and each.price_set == price_set]
        return PriceCase(
            ticker=ticker,
            day=day,
            close=closes.get(day),
            previous_close=next((closes[when] for when in reversed(closes) if when < day), None),
            days=list(closes),
            closes=list(closes.values()),
            suspicions=[each for each in _suspects(session, price_set, rulings) if each.ticker == ticker],
            doubts=[each for each in _doubts(session, price_set) if (each.ticker, each.day) == (ticker, day)],
            ruling=rulings.get((ticker, day)),
            holders={state.name: state.weights[ticker] for state in states if ticker in state.weights},
        )


def overtaken_proposals(workspace: Workspace) -> dict[str, int]:
    """By portfolio, the waiting proposals that rest on prices which have since been ruled on."""
    table = DecisionRecord
    waiting = select(table).where(
        table.status == decisions.PROPOSED, col(table.portfolio).in_(list(workspace.config.portfolios))
    )
    with workspace.database.read() as session:
        return {
            each.portfolio: each.id
            for each in session.exec(waiting).all()
            if is_overtaken(session, each, workspace.portfolio(each.portfolio).all_prices(session))
        }


def _suspects(session: Session, price_set: str, rulings: dict[tuple[str, date], str]) -> list[SuspectPrice]:
    stored = session.exec(
        select(RecentFindings.findings).join(PortfolioState).where(*_priced_from(price_set))
    )
    # Portfolios that share a ticker share its findings.
    distinct = {(each["ticker"], each["day"]): each for own in stored for each in own}
    found = {
        (each.ticker, each.day): (str(each.kind), each.detail, str(each.outcome))
        for each in _FINDINGS.validate_python(list(distinct.values()))
    }
    for doubt in _doubts(session, price_set):
        if doubt.ticker is not None:
            found[doubt.ticker, doubt.day] = str(doubt.cause), doubt.detail, "in doubt"
    suspects = [SuspectPrice(*key, *found[key], rulings.get(key)) for key in sorted(found)]
    return sorted(suspects, key=lambda each: each.day, reverse=True)


def _doubts(session: Session, price_set: str) -> list[Doubt]:
    proposed = (
        select(DecisionRecord.doubts).join(PortfolioState).where(DecisionRecord.status == decisions.PROPOSED)
    )
    queries = (query.where(*_priced_from(price_set)) for query in (proposed, select(PortfolioState.doubts)))
    return stored_doubts(*(own for query in queries for own in session.exec(query)))


def _priced_from(price_set: str) -> tuple[bool, bool]:
    return PortfolioState.active, PortfolioState.price_set == price_set


def _rulings(session: Session, price_set: str) -> dict[tuple[str, date], str]:
    def in_words(action: str, *terms: object) -> str:
        stated = [f"{term:g}" if isinstance(term, float) else str(term) for term in terms if term is not None]
        return " ".join([action.replace("_", "-"), *stated])

    said = defaultdict(list)
    for each in rulings_in_force(session, price_set, latest_revision(session, price_set)):
        said[each.ticker, each.day].append(in_words(each.action, each.ratio, each.into_ticker, each.price))
    return {key: AND.join(own) for key, own in said.items()}
