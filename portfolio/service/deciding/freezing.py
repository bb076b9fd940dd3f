"""Freezing and unfreezing. They need only the database, so a wrong setting cannot get in the way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, select

from portfolio.errors import BlockedError, InputError
from portfolio.signature import Signature
from portfolio.store.controls import EVERY, describe_freeze, freeze_scope, freezes_on, log_action
from portfolio.store.database import Database
from portfolio.store.decisions import PUBLISHED
from portfolio.store.portfolios import all_portfolios, portfolio_lock, stored_portfolio
from portfolio.store.tables import DecisionRecord, Freeze, InstrumentRecord, PortfolioState, now
from portfolio.validation import suggest


@dataclass(frozen=True)
class Unfrozen:
    """What was lifted, and the freezes still in force, in words."""

    lifted: str
    still_in_force: list[str]


def freeze(database: Database, portfolio: str, ticker: str, by: Signature) -> str:
    """The freeze now in force, in words. An empty portfolio or ticker means all of them."""
    with _between_runs(database, portfolio) as session:
        if portfolio != EVERY:
            stored_portfolio(session, portfolio)
        if ticker != EVERY and ticker not in (known := set(session.exec(select(InstrumentRecord.ticker)))):
            raise InputError(f"The database has no ticker '{ticker}'. {suggest(ticker, known)}")
        log_action(session, "freeze", portfolio or None, freeze_scope(portfolio, ticker), by)
        in_force = session.get(Freeze, (portfolio, ticker))
        if in_force is None:
            in_force = Freeze(portfolio=portfolio, ticker=ticker, actor=by.actor, reason=by.reason)
            session.add(in_force)
        return describe_freeze(in_force)


def unfreeze(database: Database, portfolio: str, ticker: str, by: Signature) -> Unfrozen:
    """Lift exactly this freeze."""
    with _between_runs(database, portfolio) as session:
        in_force = list(session.exec(select(Freeze)))
        lifted = session.get(Freeze, (portfolio, ticker))
        if lifted is None:
            others = "; ".join(map(describe_freeze, in_force)) or "none"
            raise BlockedError(f"There is no freeze of {freeze_scope(portfolio, ticker)}. In force: {others}")
        _settle_passed_closes(session)
        copies = [
            each for each in in_force if (each.portfolio, each.created_at) == (portfolio, lifted.created_at)
        ]
        for each in copies:
            session.delete(each)
        log_action(session, "unfreeze", portfolio or None, freeze_scope(portfolio, ticker), by)
        return Unfrozen(
            freeze_scope(portfolio, ticker),
            [describe_freeze(other) for other in in_force if other not in copies],
        )


def frozen_at_execution(decision: DecisionRecord, freezes: Sequence[Freeze], calendar: str) -> list[str]:
    """What was frozen when a published decision took effect. The first answer is kept with the decision."""
    if decision.frozen_at_execution is None:
        close = _close(decision, calendar)
        # Published after its own close, it has no lag or is from a run on past dates: every freeze counts.
        is_late = decision.published_at is not None and decision.published_at > close
        decision.frozen_at_execution = [
            each.ticker for each in freezes if is_late or each.created_at <= close
        ]
    return decision.frozen_at_execution


def _settle_passed_closes(session: Session) -> None:
    """A freeze that held at a trade's close counts, although it is lifted before a run books that trade."""
    unsettled = (DecisionRecord.status == PUBLISHED, col(DecisionRecord.frozen_at_execution).is_(None))
    query = select(DecisionRecord, PortfolioState.calendar).join(PortfolioState).where(*unsettled)
    for decision, calendar in session.exec(query).all():
        if decision.published_at is not None and decision.published_at <= _close(decision, calendar) <= now():
            frozen_at_execution(decision, freezes_on(session, decision.portfolio), calendar)


def _close(decision: DecisionRecord, calendar: str) -> datetime:
    # Imported here, so that `freeze` need not wait for pandas.
    from portfolio.market.calendars import trading_calendar

    assert decision.effective_on is not None
    return trading_calendar(calendar).close_time(decision.effective_on)


@contextmanager
def _between_runs(database: Database, portfolio: str) -> Iterator[Session]:
    """Waits for decisions under way, so that none is published after the freeze has been confirmed."""
    with database.read() as session:
        names = [portfolio] if portfolio != EVERY else [state.name for state in all_portfolios(session)]
    with database.write("freezes", *map(portfolio_lock, names)) as session:
        yield session
