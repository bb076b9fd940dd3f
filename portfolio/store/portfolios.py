"""Reading portfolios, their track records, runs and imported holdings."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy.orm import aliased, defer
from sqlmodel import Session, col, func, select

from portfolio.errors import Advice, InputError, Remedy
from portfolio.store.decisions import PUBLISHED
from portfolio.store.tables import (
    AccountState,
    BorrowingFee,
    DecisionRecord,
    HoldingsImport,
    PortfolioState,
    Run,
    TargetWeight,
    TrackDay,
)
from portfolio.validation import suggest

# They grow with the number of tickers, and are read only if they are used.
_LARGE_COLUMNS = ("inputs", "settings", "reasons", "excluded", "weights")


def portfolio_lock(name: str) -> str:
    return f"portfolio {name}"


def all_portfolios(session: Session) -> Sequence[PortfolioState]:
    return session.exec(select(PortfolioState).order_by(PortfolioState.name)).all()


def stored_portfolio(session: Session, name: str) -> PortfolioState:
    state = session.get(PortfolioState, name)
    if state is None:
        names = session.exec(select(PortfolioState.name)).all()
        if not names:
            raise InputError(f"The database has no portfolio '{name}'.", advice=Advice(Remedy.RUN))
        raise InputError(f"The database has no portfolio '{name}'. {suggest(name, names)}")
    return state


def track_record(
    session: Session, portfolio: str, before: date = date.max, last: int | None = None
) -> list[TrackDay]:
    """Oldest first; `last` keeps only that many of the newest days."""
    query = select(TrackDay).where(TrackDay.portfolio == portfolio, TrackDay.day < before)
    return list(session.exec(query.order_by(col(TrackDay.day).desc()).limit(last)))[::-1]


def days_with_a_return(record: list[TrackDay]) -> list[TrackDay]:
    """As in a backtest, the day of the first purchase counts only if it cost something."""
    return record[1:] if record and not record[0].cost else record


def track_values(session: Session, portfolio: str, up_to: date) -> dict[date, float]:
    query = select(col(TrackDay.day), col(TrackDay.value))
    query = query.where(TrackDay.portfolio == portfolio, TrackDay.day <= up_to)
    return dict(session.exec(query.order_by(col(TrackDay.day))).all())


def checkpoint_before(session: Session, portfolio: str, day: date) -> TrackDay | None:
    """The latest earlier day whose weights are stored."""
    wanted = (TrackDay.portfolio == portfolio, TrackDay.day < day, col(TrackDay.weights).is_not(None))
    return session.exec(select(TrackDay).where(*wanted).order_by(col(TrackDay.day).desc()).limit(1)).first()


def borrowing_fees_since(session: Session, portfolio: str, day: date) -> Sequence[BorrowingFee]:
    """Oldest first, from the row in force on `day`."""
    own = BorrowingFee.portfolio == portfolio
    in_force = select(func.max(BorrowingFee.day)).where(own, BorrowingFee.day <= day).scalar_subquery()
    query = select(BorrowingFee).where(own, BorrowingFee.day >= func.coalesce(in_force, day))
    return session.exec(query.order_by(col(BorrowingFee.day))).all()


def positions_since(
    session: Session, portfolio: str, checkpoint: TrackDay | None, up_to: date
) -> tuple[date | None, set[str]]:
    """The first day of holding anything from `checkpoint` on, and every ticker held or targeted since."""
    after, table = date.min if checkpoint is None else checkpoint.day, DecisionRecord
    later = (
        table.portfolio == portfolio,
        table.status == PUBLISHED,
        col(table.effective_on) > after,
        table.as_of <= up_to,
    )
    targeted = select(TargetWeight.ticker).where(TargetWeight.weight != 0).distinct()
    tickers = set(
        session.exec(targeted.where(col(TargetWeight.decision_id).in_(select(table.id).where(*later))))
    )
    imports = holdings_imports(session, portfolio, after, up_to)
    tickers.update(*(imported.shares for imported in imports))
    if checkpoint is not None:
        tickers.update(
            checkpoint.weights or (),
            session.exec(targeted.where(TargetWeight.decision_id == checkpoint.decision_id)),
        )
        return checkpoint.day, tickers
    first_trade = session.exec(select(func.min(table.effective_on)).where(*later)).one()
    return min(filter(None, [first_trade, *(imported.day for imported in imports)]), default=None), tickers


def record_run(session: Session, run: Run) -> None:
    """The caller holds the portfolio's lock."""
    alike = select(Run.ordinal).where(Run.portfolio == run.portfolio, Run.outcome == run.outcome)
    run.ordinal = 1 + (session.exec(alike.order_by(col(Run.id).desc()).limit(1)).first() or 0)
    session.add(run)


def latest_run(session: Session, portfolio: str, started_at: datetime | None = None) -> Run | None:
    # The index alone gives the id. Ordering by it would read and sort every run of the portfolio.
    latest = select(func.max(Run.id)).where(Run.portfolio == portfolio)
    if started_at is not None:
        latest = latest.where(Run.started_at == started_at)
    return session.exec(select(Run).where(Run.id == latest.scalar_subquery())).first()


def latest_of_each(session: Session, table: Any, key: str, name: str | None, **equal: str) -> dict[str, Any]:
    """For each portfolio, or the named one, its row with the highest `key` among those that are `equal`."""
    other = aliased(table)
    alike = (getattr(other, column) == value for column, value in equal.items())
    highest = select(func.max(getattr(other, key))).where(other.portfolio == PortfolioState.name, *alike)
    # The offset keeps planners from searching for the highest again for each row of the table.
    wanted = select(PortfolioState.name, highest.label("highest")).where(
        name is None or PortfolioState.name == name
    )
    keys = wanted.offset(0).subquery()
    query = select(table).join(
        keys, (table.portfolio == keys.c.name) & (getattr(table, key) == keys.c.highest)
    )
    unread = (defer(getattr(table, each)) for each in _LARGE_COLUMNS if each in table.model_fields)
    return {row.portfolio: row for row in session.exec(query.options(*unread))}


def accounts_of(session: Session, portfolio: str) -> Sequence[AccountState]:
    return session.exec(select(AccountState).where(AccountState.portfolio == portfolio)).all()


def holdings_imports(
    session: Session, portfolio: str, after: date = date.min, up_to: date = date.max
) -> Sequence[HoldingsImport]:
    table = HoldingsImport
    query = select(table).where(table.portfolio == portfolio, table.day > after, table.day <= up_to)
    return session.exec(query.order_by(col(table.day), col(table.id))).all()
