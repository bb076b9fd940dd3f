"""Accounts and their journals."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field

from portfolio.store.tables.fields import Row, json_field, now


class AccountState(Row, table=True):
    """An account as it was last valued, so that the exporter needs neither journal nor prices."""

    __tablename__ = "account"
    name: str = Field(primary_key=True)
    portfolio: str = Field(foreign_key="portfolio.name", index=True)
    active: bool = True
    valued_on: date | None = None
    # In the portfolio's base currency.
    value: float | None = None
    drift: float | None = None
    off_since: date | None = None
    # The day of the last import, or else of the first entry. An empty account has none.
    confirmed_on: date | None = None
    # Why it gets no orders.
    problem: str | None = None
    # The last import that was refused, until one of that day or later passes.
    refused_on: date | None = None
    refusal: str | None = None
    # The tickers and the currencies for which the job fetches prices.
    priced: dict[str, list[str]] = json_field(default_factory=dict)


class JournalEntry(Row, table=True):
    """The database refuses to change or delete one. Amounts are decimals in text, by ticker or currency."""

    __tablename__ = "journal_entry"
    __table_args__ = (Index("one_reversal_an_entry", "account", "reverses", unique=True),)
    account: str = Field(primary_key=True, foreign_key="account.name")
    id: int = Field(primary_key=True)
    day: date
    kind: str
    shares: dict[str, str] = json_field(nullable=False)
    cash: dict[str, str] = json_field(nullable=False)
    key: str
    note: str
    detail: dict[str, Any] = json_field(nullable=False)
    derived: bool
    reverses: int | None
    actor: str
    reason: str
    created_at: datetime = Field(default_factory=now)


class AccountCheckpoint(Row, table=True):
    """Its books at a recent close, as JSON. Deleting one only makes the next command slower."""

    __tablename__ = "account_checkpoint"
    account: str = Field(primary_key=True, foreign_key="account.name")
    content: str
