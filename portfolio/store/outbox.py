"""Putting messages into the outbox, and handing each to one sender at a time."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import literal_column
from sqlmodel import Session, col, func, select

from portfolio.store.tables import Notification, now

LOCK = "outbox"
DELIVERED, DISCARDED = "delivered", "discarded"
# Written out, or the database would not use the index of those that wait.
IS_WAITING = col(Notification.status) == literal_column("'waiting'")
# Longer than a sending and the longest wait for the database together.
LEASE = timedelta(minutes=12)
_FIRST_PAUSE, _MOST_DOUBLINGS = timedelta(seconds=30), 5


def add(session: Session, message: Notification) -> None:
    """In the event's own transaction, which holds the portfolio's lock."""
    same = select(Notification.id).filter_by(
        portfolio=message.portfolio, receiver=message.receiver, key=message.key
    )
    if message.key is None or session.exec(same).first() is None:
        session.add(message)


def waiting(
    session: Session, portfolio: str | None = None, receiver: str | None = None
) -> Sequence[Notification]:
    """Oldest first."""
    given = {"portfolio": portfolio, "receiver": receiver}
    query = select(Notification).filter_by(
        **{key: value for key, value in given.items() if value is not None}
    )
    return session.exec(query.where(IS_WAITING).order_by(col(Notification.id))).all()


def next_due(
    session: Session, receiver: str, portfolios: Collection[str], *, at_once: bool
) -> Notification | None:
    """A portfolio's messages go in order, so that old targets never arrive after new ones.

    One that keeps failing comes last, and so holds up no other portfolio's. at_once: whatever its pause.
    """
    own = (IS_WAITING, Notification.receiver == receiver, col(Notification.portfolio).in_(portfolios))
    firsts = select(func.min(Notification.id)).where(*own).group_by(Notification.portfolio)
    query = select(Notification).where(
        col(Notification.id).in_(firsts), _has_passed(Notification.claimed_until)
    )
    if not at_once:
        query = query.where(_has_passed(Notification.retry_at))
    return session.exec(query.order_by(col(Notification.attempts), col(Notification.id)).limit(1)).first()


def any_due(session: Session) -> bool:
    due = select(Notification.id).where(IS_WAITING, _has_passed(Notification.retry_at))
    return session.exec(due.limit(1)).first() is not None


def claim(message: Notification) -> None:
    """The caller holds `LOCK`."""
    message.attempts, message.claimed_until = message.attempts + 1, now() + LEASE


def settle(session: Session, message_id: int, error: str | None) -> None:
    message = session.get_one(Notification, message_id)
    message.claimed_until = None
    if error is None:
        close(message, DELIVERED)
    else:
        pause = _FIRST_PAUSE * 2 ** min(message.attempts - 1, _MOST_DOUBLINGS)
        message.last_error, message.retry_at = error, now() + pause


def close(message: Notification, status: str) -> None:
    message.status, message.closed_at = status, now()


def _has_passed(moment: Any) -> Any:
    return col(moment).is_(None) | (col(moment) <= now())
