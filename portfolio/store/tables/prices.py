"""Prices, their revisions and the rulings on them."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Double, Index
from sqlmodel import Field

from portfolio.store.tables.fields import Row, json_field, now


class Revision(Row, table=True):
    """One change to a price set, by a fetch or a ruling. `first_day` is the earliest day it alters."""

    __tablename__ = "revision"
    id: int = Field(default=None, primary_key=True)
    price_set: str
    first_day: date | None
    created_at: datetime = Field(default_factory=now)


class InstrumentRecord(Row, table=True):
    """`fetched_from` is the earliest day asked for; `first_day` and `last_day` bound the bars that came."""

    __tablename__ = "instrument"
    __table_args__ = (Index("one_instrument_a_ticker", "price_set", "ticker", unique=True),)
    id: int = Field(default=None, primary_key=True)
    price_set: str
    ticker: str
    currency: str | None = None
    identity: str | None = None
    calendar: str | None = None
    kind: str | None = None
    # How many fetches in a row brought new prices, but not that of the day asked for.
    late_fetches: int = 0
    fetched_from: date
    first_day: date | None = None
    last_day: date | None = None


class Bar(Row, table=True):
    """A day's facts as of a revision. `total_return` runs from the last good bar; no `close` withdraws one.

    There are no foreign keys, because checking them would triple the time of a first load.
    """

    __tablename__ = "bar"
    __table_args__ = ({"sqlite_with_rowid": False},)
    instrument_id: int = Field(primary_key=True)
    day: date = Field(primary_key=True)
    revision_id: int = Field(primary_key=True)
    total_return: float | None = Field(sa_type=Double)
    close: float | None = Field(sa_type=Double)
    volume: float | None = Field(sa_type=Double)
    split: float | None = Field(sa_type=Double)


class BarPack(Row, table=True):
    """A copy of one revision's bars of one year and shelf of instruments, as a run reads them."""

    __tablename__ = "bar_pack"
    __table_args__ = (Index("packs_by_shelf", "shelf", "last_day", "first_day", "revision_id"),)

    id: int = Field(default=None, primary_key=True)
    shelf: int
    revision_id: int
    first_day: date
    last_day: date
    # The names of those facts that any of its bars has, with spaces between.
    facts: str
    bars: bytes


class Ruling(Row, table=True):
    """An operator's verdict on one price, or a corporate action, whose cash is in `price`."""

    __tablename__ = "ruling"
    revision_id: int = Field(primary_key=True, foreign_key="revision.id")
    ticker: str
    day: date
    action: str
    price: float | None = None
    ratio: float | None = None
    into_ticker: str | None = None
    adjusted: bool | None = None


class SourceAction(Row, table=True):
    """A corporate action that came with the prices."""

    __tablename__ = "source_action"
    id: int = Field(default=None, primary_key=True)
    price_set: str
    ticker: str
    day: date
    kind: str
    ratio: float | None
    cash: float | None
    into_ticker: str | None


class SourceNoteRecord(Row, table=True):
    """Something that was mended in a source's data, or left out of it."""

    __tablename__ = "source_note"
    price_set: str = Field(primary_key=True)
    ticker: str = Field(primary_key=True)
    day: date = Field(primary_key=True)
    detail: str


class RecentFindings(Row, table=True):
    """What the screen of a portfolio's last run found, open or of the last week, so that it can be listed."""

    __tablename__ = "recent_findings"
    portfolio: str = Field(primary_key=True, foreign_key="portfolio.name")
    findings: list[dict[str, Any]] = json_field(nullable=False)
