"""What still waits in the outbox. It needs the database alone."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from portfolio.errors import InputError
from portfolio.signature import Signature
from portfolio.store import outbox
from portfolio.store.controls import log_action
from portfolio.store.database import Database


@dataclass(frozen=True)
class Undelivered:
    id: int
    portfolio: str
    receiver: str
    title: str
    created_at: datetime
    attempts: int
    last_error: str | None


def undelivered(database: Database, portfolio: str | None = None) -> list[Undelivered]:
    """Oldest first."""
    with database.read() as session:
        return undelivered_in(session, portfolio)


def undelivered_in(session: Session, portfolio: str | None) -> list[Undelivered]:
    fields = Undelivered.__dataclass_fields__
    return [
        Undelivered(*(getattr(row, name) for name in fields)) for row in outbox.waiting(session, portfolio)
    ]


def discard(database: Database, receiver: str, by: Signature, message_id: int | None = None) -> int:
    """Give up on all that waits for a receiver, or on one message of it. Returns how many."""
    with database.write(outbox.LOCK) as session:
        messages = [
            each for each in outbox.waiting(session, receiver=receiver) if message_id in (None, each.id)
        ]
        if not messages:
            raise InputError("No such notification waits for that receiver.")
        for message in messages:
            outbox.close(message, outbox.DISCARDED)
            subject = f"notification {message.id} to {receiver}"
            log_action(session, "discard", message.portfolio, subject, by)
        return len(messages)
