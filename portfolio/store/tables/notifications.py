"""The outbox."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from portfolio.store.tables.fields import Row, now


class Notification(Row, table=True):
    """One message for one receiver, which it names. `key` keeps an event from being told twice."""

    __tablename__ = "notification"
    __table_args__ = (
        Index("one_notification_an_event", "portfolio", "receiver", "key", unique=True),
        # Only of those that wait.
        Index("waiting_notifications", "portfolio"),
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
