"""Freezes, and the log of what operators did."""

from datetime import datetime

from sqlmodel import Field

from portfolio.store.tables.fields import Row, now


class Freeze(Row, table=True):
    """A freeze in force. An empty portfolio or ticker means all of them."""

    __tablename__ = "trading_freeze"
    portfolio: str = Field(primary_key=True)
    ticker: str = Field(primary_key=True)
    actor: str
    reason: str
    created_at: datetime = Field(default_factory=now)


class Action(Row, table=True):
    """Who did what, when and why."""

    __tablename__ = "operator_action"
    id: int = Field(default=None, primary_key=True)
    kind: str
    portfolio: str | None
    subject: str
    actor: str
    reason: str
    created_at: datetime = Field(default_factory=now)
