"""Freezing and unfreezing. They need only the database, so a wrong setting cannot get in the way."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import Session, select

from portfolio.errors import BlockedError, InputError
from portfolio.settings import suggest
from portfolio.store.controls import EVERY, Signature, describe_freeze, freeze_scope, log_action
from portfolio.store.database import Database
from portfolio.store.portfolios import all_portfolios, portfolio_lock, stored_portfolio
from portfolio.store.tables import Freeze, Instrument


def freeze(database: Database, portfolio: str, ticker: str, by: Signature) -> Freeze:
    with _between_runs(database, portfolio) as session:
        if portfolio != EVERY:
            stored_portfolio(session, portfolio)
        if ticker != EVERY and ticker not in (known := set(session.exec(select(Instrument.ticker)))):
            raise InputError(f"The database has no ticker '{ticker}'. {suggest(ticker, known)}")
        log_action(session, "freeze", portfolio or None, freeze_scope(portfolio, ticker), by)
        in_force = session.get(Freeze, (portfolio, ticker))
        if in_force is None:
            in_force = Freeze(portfolio=portfolio, ticker=ticker, actor=by.actor, reason=by.reason)
            session.add(in_force)
        return in_force


def unfreeze(database: Database, portfolio: str, ticker: str, by: Signature) -> list[Freeze]:
    """Lift exactly this freeze, and return those still in force."""
    with _between_runs(database, portfolio) as session:
        in_force = list(session.exec(select(Freeze)))
        lifted = session.get(Freeze, (portfolio, ticker))
        if lifted is None:
            others = "; ".join(map(describe_freeze, in_force)) or "none"
            raise BlockedError(f"There is no freeze of {freeze_scope(portfolio, ticker)}. In force: {others}")
        session.delete(lifted)
        log_action(session, "unfreeze", portfolio or None, freeze_scope(portfolio, ticker), by)
        return [other for other in in_force if other is not lifted]


@contextmanager
def _between_runs(database: Database, portfolio: str) -> Iterator[Session]:
    """Waits for decisions under way, so that none is published after the freeze has been confirmed."""
    with database.read() as session:
        names = [portfolio] if portfolio != EVERY else [state.name for state in all_portfolios(session)]
    with database.write("freezes", *map(portfolio_lock, names)) as session:
        yield session
