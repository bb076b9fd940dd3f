"""Every table. docs/database.md describes them; a change here needs a migration.

The migrations alone make the schema. The condition of a partial index stands only there, since stating it
here would import the dialects of both databases for every command.
"""

from sqlmodel import SQLModel

from portfolio.store.tables.accounts import AccountCheckpoint, AccountState, JournalEntry
from portfolio.store.tables.comparisons import Comparison, ComparisonRow
from portfolio.store.tables.controls import Action, Freeze
from portfolio.store.tables.decisions import DecisionReasons, DecisionRecord, TargetWeight, TickerChange
from portfolio.store.tables.fees import BorrowingFee
from portfolio.store.tables.fields import SIMULATED, now
from portfolio.store.tables.notifications import Notification
from portfolio.store.tables.portfolios import RISK_WINDOWS, HoldingsImport, PortfolioState, Run, TrackDay
from portfolio.store.tables.prices import (
    Bar,
    BarPack,
    InstrumentRecord,
    RecentFindings,
    Revision,
    Ruling,
    SourceAction,
    SourceNoteRecord,
)
from portfolio.store.tables.users import Credential, UserRecord

__all__ = [
    "RISK_WINDOWS",
    "SIMULATED",
    "AccountCheckpoint",
    "AccountState",
    "Action",
    "Bar",
    "BarPack",
    "BorrowingFee",
    "Comparison",
    "ComparisonRow",
    "Credential",
    "DecisionReasons",
    "DecisionRecord",
    "Freeze",
    "HoldingsImport",
    "InstrumentRecord",
    "JournalEntry",
    "Notification",
    "PortfolioState",
    "RecentFindings",
    "Revision",
    "Ruling",
    "Run",
    "SQLModel",
    "SourceAction",
    "SourceNoteRecord",
    "TargetWeight",
    "TickerChange",
    "TrackDay",
    "UserRecord",
    "now",
]
