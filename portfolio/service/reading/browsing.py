"""Stored records, a page at a time. Nothing is computed from prices, and only the database is needed."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import select
from sqlmodel import Session, col, func

from portfolio.accounting.journal import Kind, order_id
from portfolio.errors import InputError
from portfolio.service.reading.attention import Matter, needing_attention
from portfolio.service.reading.status import OperatorAction, PortfolioStatus, operator_actions
from portfolio.service.running.outcomes import FAILURES
from portfolio.store import decisions
from portfolio.store.controls import Access
from portfolio.store.database import Database
from portfolio.store.portfolios import stored_portfolio
from portfolio.store.tables import (
    AccountState,
    Action,
    DecisionRecord,
    JournalEntry,
    PortfolioState,
    Revision,
    Run,
    TrackDay,
)

PAGE_ROWS = 50
_LATEST_DECISIONS = 8
Row = TypeVar("Row")


@dataclass(frozen=True)
class Listing(Generic[Row]):
    """Newest first. If there are more, pass `older` as `before` to get them."""

    rows: list[Row]
    older: int | None


@dataclass(frozen=True)
class DecisionRow:
    id: int
    portfolio: str
    as_of: date
    status: str
    triggered_by: str
    actor: str
    reason: str
    forecast_risk: float | None
    turnover: float
    first_purchase: bool


@dataclass(frozen=True)
class RunRow:
    id: int
    portfolio: str
    kind: str
    as_of: date | None
    outcome: str
    message: str
    started_at: datetime
    finished_at: datetime


@dataclass(frozen=True)
class AccountRow:
    """As it was last valued, in its portfolio's base currency. `problem` says why it gets no orders."""

    name: str
    portfolio: str
    valued_on: date | None = None
    value: float | None = None
    drift: float | None = None
    off_since: date | None = None
    confirmed_on: date | None = None
    problem: str | None = None


@dataclass(frozen=True)
class JournalRow:
    """Amounts are exact decimals in text. A `derived` entry follows from the others and from the prices."""

    id: int
    day: date
    kind: str
    shares: dict[str, str]
    cash: dict[str, str]
    note: str
    derived: bool
    reverses: int | None
    actor: str
    reason: str


@dataclass(frozen=True)
class StoredOrder:
    order_id: str
    ticker: str
    action: str
    shares: float
    price: float
    currency: str | None


@dataclass(frozen=True)
class StoredOrders:
    entry: int
    day: date
    decision: int
    portfolio: str
    actor: str
    reason: str
    is_reversed: bool
    orders: list[StoredOrder]


@dataclass(frozen=True)
class Track:
    """A list for each figure, by day. Values start from 1. Realised risk is over 63 trading days.

    benchmark_value: empty unless the portfolio had a benchmark on every day.
    """

    days: list[date]
    value: list[float]
    market_value: list[float]
    realized_risk: list[float | None]
    forecast_risk: list[float | None]
    turnover: list[float]
    benchmark_value: list[float]


@dataclass(frozen=True)
class Holding:
    """`position` is where the weight has drifted to by the track record's last day."""

    ticker: str
    target: float
    position: float


@dataclass(frozen=True)
class PortfolioOverview:
    """`market` is the ticker of the index in the track, or None for the universe at equal weights."""

    status: PortfolioStatus
    matters: list[Matter]
    market: str | None
    track: Track
    holdings: list[Holding]
    decisions: list[DecisionRow]


def portfolio_overview(database: Database, name: str) -> PortfolioOverview:
    attention = needing_attention(database, name)
    with database.read() as session:
        positions = stored_portfolio(session, name).weights
        published = decisions.latest_decision(session, name)
        targets: dict[str, float] = {}
        if published is not None:
            changed = decisions.changed_tickers(session, published.id)
            targets = decisions.under_todays_tickers(decisions.targets(session, published.id), changed)
        holdings = [
            Holding(each, targets.get(each, 0.0), positions.get(each, 0.0)) for each in targets | positions
        ]
        latest = _listing(session, DecisionRecord, DecisionRow, None, DecisionRecord.portfolio == name)
        return PortfolioOverview(
            attention.portfolios[0],
            attention.matters,
            None if published is None else published.inputs["market"],
            _track(session, name),
            sorted(holdings, key=lambda each: (-round(abs(each.target), 9), each.ticker)),
            latest.rows[:_LATEST_DECISIONS],
        )


def list_decisions(database: Database, name: str, before: int | None) -> Listing[DecisionRow]:
    with database.read() as session:
        stored_portfolio(session, name)
        return _listing(session, DecisionRecord, DecisionRow, before, DecisionRecord.portfolio == name)


def list_runs(database: Database, name: str | None, failed: bool, before: int | None) -> Listing[RunRow]:
    with database.read() as session:
        wanted: list[Any] = [] if name is None else [Run.portfolio == stored_portfolio(session, name).name]
        if failed:
            # Naming the portfolios lets the index find the few failures among years of runs.
            names = [name] if name else list(session.scalars(select(col(PortfolioState.name))))
            wanted = [col(Run.portfolio).in_(names), col(Run.outcome).in_(FAILURES)]
        return _listing(session, Run, RunRow, before, *wanted)


def audit_trail(database: Database, name: str | None, before: int | None) -> Listing[OperatorAction]:
    return _paged(operator_actions(database, name, PAGE_ROWS + 1, before)[::-1])


def journal_page(database: Database, account: str, before: int | None) -> Listing[JournalRow]:
    with database.read() as session:
        return _listing(session, JournalEntry, JournalRow, before, JournalEntry.account == account)


def stored_accounts(database: Database, declared: dict[str, str]) -> list[AccountRow]:
    """`declared` has each account's portfolio. One that has not been opened has no figures."""
    with database.read() as session:
        stored = {
            row.name: AccountRow(*row)
            for row in session.connection().execute(_columns(AccountState, AccountRow))
        }
    return [stored.get(name) or AccountRow(name, portfolio) for name, portfolio in sorted(declared.items())]


def stored_orders(database: Database, account: str, entry_id: int | None) -> StoredOrders | None:
    table = JournalEntry
    own = col(table.account) == account
    query = select(table).where(own, col(table.kind) == Kind.ORDERS).order_by(col(table.id).desc())
    with database.read() as session:
        entry = session.scalar(
            (query if entry_id is None else query.where(col(table.id) == entry_id)).limit(1)
        )
        if entry is None and entry_id is not None:
            raise InputError(f"{account} has no orders in entry {entry_id}.")
        if entry is None:
            return None
        is_reversed = (
            session.scalar(select(col(table.id)).where(own, col(table.reverses) == entry.id)) is not None
        )
        portfolio = session.get_one(AccountState, account).portfolio
    rows = zip(*(entry.detail["orders"][each.name] for each in fields(StoredOrder)[1:]), strict=True)
    orders = [StoredOrder(order_id(account, entry.id, number), *row) for number, row in enumerate(rows, 1)]
    decision = entry.detail["decision_id"]
    return StoredOrders(
        entry.id, entry.day, decision, portfolio, entry.actor, entry.reason, is_reversed, orders
    )


def change_mark(database: Database) -> tuple[int | None, ...]:
    """It differs once a run, a fetch or a person has changed anything."""
    marks = (
        *(select(func.max(table.id)) for table in (Run, Revision, DecisionRecord)),
        select(func.max(Action.id)).where(col(Action.kind).not_in(list(Access))),
        select(func.count()).select_from(JournalEntry),
    )
    with database.read() as session:
        return tuple(session.connection().execute(select(*(mark.scalar_subquery() for mark in marks))).one())


def _track(session: Session, name: str) -> Track:
    day = TrackDay
    columns: Any = (
        day.day,
        day.value,
        day.market_return,
        day.risk_63,
        DecisionRecord.forecast_risk,
        day.turnover,
        day.benchmark_return,
    )
    query = select(*columns).outerjoin(DecisionRecord, col(DecisionRecord.id) == day.decision_id)
    track, market, benchmark = Track([], [], [], [], [], [], []), 1.0, 1.0
    rows = session.connection().execute(query.where(col(day.portfolio) == name).order_by(col(day.day)))
    for when, value, market_return, realized, forecast, turnover, benchmark_return in rows:
        track.days.append(when)
        track.value.append(value)
        track.market_value.append(market := market * (1 + market_return))
        track.realized_risk.append(realized)
        track.forecast_risk.append(forecast)
        track.turnover.append(turnover)
        if benchmark_return is not None:
            track.benchmark_value.append(benchmark := benchmark * (1 + benchmark_return))
    if len(track.benchmark_value) < len(track.days):
        track.benchmark_value.clear()
    return track


def _columns(table: Any, kind: Any) -> Any:
    return select(*(getattr(table, each.name) for each in fields(kind)))


def _listing(session: Session, table: Any, kind: Any, before: int | None, *wanted: Any) -> Listing[Any]:
    query = _columns(table, kind).where(*wanted).order_by(table.id.desc()).limit(PAGE_ROWS + 1)
    rows = session.connection().execute(query if before is None else query.where(table.id < before))
    return _paged([kind(*row) for row in rows])


def _paged(rows: list[Any]) -> Listing[Any]:
    return Listing(rows[:PAGE_ROWS], rows[PAGE_ROWS - 1].id if len(rows) > PAGE_ROWS else None)
