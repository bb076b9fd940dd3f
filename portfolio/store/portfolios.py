"""Reading portfolios, their track records, runs and imported holdings."""

from collections.abc import Sequence
from datetime import date

from sqlmodel import Session, col, select

from portfolio.errors import InputError
from portfolio.store.tables import HoldingsImport, PortfolioState, Run, TrackDay
from portfolio.validation import suggest


def portfolio_lock(name: str) -> str:
    return f"portfolio {name}"


def all_portfolios(session: Session) -> Sequence[PortfolioState]:
    return session.exec(select(PortfolioState).order_by(PortfolioState.name)).all()


def stored_portfolio(session: Session, name: str) -> PortfolioState:
    state = session.get(PortfolioState, name)
    if state is None:
        names = session.exec(select(PortfolioState.name)).all()
        hint = suggest(name, names) if names else "Start with `rebalancer run`."
        raise InputError(f"The database has no portfolio '{name}'. {hint}")
    return state


def track_record(
    session: Session, portfolio: str, before: date = date.max, last: int | None = None
) -> list[TrackDay]:
    """Oldest first; `last` keeps only that many of the newest days."""
    query = select(TrackDay).where(TrackDay.portfolio == portfolio, TrackDay.day < before)
    return list(session.exec(query.order_by(col(TrackDay.day).desc()).limit(last)))[::-1]


def checkpoint_before(session: Session, portfolio: str, day: date) -> TrackDay | None:
    """The latest earlier day whose weights are stored."""
    wanted = (TrackDay.portfolio == portfolio, TrackDay.day < day, col(TrackDay.weights).is_not(None))
    return session.exec(select(TrackDay).where(*wanted).order_by(col(TrackDay.day).desc()).limit(1)).first()


def record_run(session: Session, run: Run) -> None:
    """The caller holds the portfolio's lock."""
    alike = select(Run.ordinal).where(Run.portfolio == run.portfolio, Run.outcome == run.outcome)
    run.ordinal = 1 + (session.exec(alike.order_by(col(Run.id).desc()).limit(1)).first() or 0)
    session.add(run)


def latest_run(session: Session, portfolio: str) -> Run | None:
    query = select(Run).where(Run.portfolio == portfolio)
    return session.exec(query.order_by(col(Run.id).desc()).limit(1)).first()


def holdings_imports(
    session: Session, portfolio: str, after: date = date.min, up_to: date = date.max
) -> Sequence[HoldingsImport]:
    table = HoldingsImport
    query = select(table).where(table.portfolio == portfolio, table.day > after, table.day <= up_to)
    return session.exec(query.order_by(col(table.day), col(table.id))).all()
