"""The outbox."""

from datetime import datetime

from sqlalchemy import Index, text
from sqlmodel import Field, SQLModel

from portfolio.store.tables.fields import now

_WAITING = text("status = 'waiting'")


class Notification(SQLModel, table=True):
    """One message for one receiver, which it names. `key` keeps an event from being told twice."""

    __tablename__ = "notification"
    __table_args__ = (
        Index("one_notification_an_event", "portfolio", "receiver", "key", unique=True),
        Index("waiting_notifications", "portfolio", sqlite_where=_WAITING, postgresql_where=_WAITING),
    )
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(foreign_key="portfolio.name")
    receiver: str
    event: str
    key: str | None
    title: str
    body: str
    created_at: datetime = Field(default_factory=now)

    status: str = "waiting"
    attempts: int = 0
    # While a sender has it, no other takes it.
    claimed_until: datetime | None = None
    retry_at: datetime | None = None
    last_error: str | None = None
    closed_at: datetime | None = None
