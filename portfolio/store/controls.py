"""Freezes, and the log of what operators did."""

from collections.abc import Callable, Sequence
from enum import StrEnum

from sqlmodel import Session, col, select

from portfolio.signature import Signature
from portfolio.store.tables import Action, Freeze

EVERY = ""


class Access(StrEnum):
    """The kinds of action that concern users, and no portfolio."""

    LOG_IN = "log in"
    LOG_OUT = "log out"
    FAILED_LOGIN = "failed login"
    ADD_USER = "add user"
    CHANGE_USER = "change user"
    REMOVE_USER = "remove user"
    ADD_TOKEN = "add token"
    REVOKE_TOKEN = "revoke token"


def log_action(session: Session, kind: str, portfolio: str | None, subject: str, by: Signature) -> None:
    session.add(Action(kind=kind, portfolio=portfolio, subject=subject, actor=by.actor, reason=by.reason))


def review_of(session: Session, portfolio: str, decision_id: int) -> Action | None:
    """The approval or rejection of a proposal."""
    about = (Action.portfolio == portfolio, Action.subject == f"decision {decision_id}")
    return session.exec(select(Action).where(*about, col(Action.kind).in_(("approve", "reject")))).first()


def list_actions(
    session: Session, portfolio: str | None, last: int | None, before: int | None = None
) -> list[Action]:
    query = select(Action).order_by(col(Action.id).desc()).limit(last)
    if portfolio is not None:
        on_all = col(Action.portfolio).is_(None) & col(Action.kind).not_in(list(Access))
        query = query.where((col(Action.portfolio) == portfolio) | on_all)
    if before is not None:
        query = query.where(Action.id < before)
    return list(session.exec(query))[::-1]


def freezes_on(session: Session, portfolio: str) -> Sequence[Freeze]:
    return session.exec(select(Freeze).where(col(Freeze.portfolio).in_((portfolio, EVERY)))).all()


def follow_renames(session: Session, freezes: Sequence[Freeze], current: Callable[[str], str]) -> None:
    """The view of the targets matches by ticker. A copy has its original's time, and is lifted with it."""
    for freeze in freezes:
        ticker = current(freeze.ticker)
        if ticker != freeze.ticker and session.get(Freeze, (freeze.portfolio, ticker)) is None:
            session.add(Freeze.model_validate(freeze, update={"ticker": ticker}))


def whole_freeze(freezes: Sequence[Freeze]) -> Freeze | None:
    return next((freeze for freeze in freezes if freeze.ticker == EVERY), None)


def frozen_tickers(freezes: Sequence[Freeze]) -> frozenset[str]:
    return frozenset(freeze.ticker for freeze in freezes) - {EVERY}


def describe_freeze(freeze: Freeze) -> str:
    when = f"{freeze.created_at:%Y-%m-%d %H:%M} UTC"
    return (
        f"{freeze_scope(freeze.portfolio, freeze.ticker)} frozen by {freeze.actor} at {when}: {freeze.reason}"
    )


def freeze_scope(portfolio: str, ticker: str) -> str:
    if ticker == EVERY:
        return portfolio or "everything"
    return f"{ticker} in {portfolio or 'every portfolio'}"
