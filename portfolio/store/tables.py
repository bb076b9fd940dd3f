"""Every table. docs/database.md describes them; a change here needs a migration."""

from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import JSON, Double, Index, text
from sqlmodel import Field, SQLModel


def now() -> datetime:
    return datetime.now(UTC)


def _json(**field: Any) -> Any:
    return Field(sa_type=JSON(none_as_null=True), **field)


class Revision(SQLModel, table=True):
    """One change to a price set, by a fetch or a ruling. `first_day` is the earliest day it alters."""

    __tablename__ = "revision"
    id: int = Field(default=None, primary_key=True)
    price_set: str
    first_day: date | None
    created_at: datetime = Field(default_factory=now)


class Instrument(SQLModel, table=True):
    """`fetched_from` is the earliest day asked for; `first_day` and `last_day` bound the bars that came."""

    __tablename__ = "instrument"
    __table_args__ = (Index("one_instrument_a_ticker", "price_set", "ticker", unique=True),)
    id: int = Field(default=None, primary_key=True)
    price_set: str
    ticker: str
    currency: str | None = None
    fetched_from: date
    first_day: date | None = None
    last_day: date | None = None


class Bar(SQLModel, table=True):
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


class Ruling(SQLModel, table=True):
    """An operator's verdict on one price."""

    __tablename__ = "ruling"
    revision_id: int = Field(primary_key=True, foreign_key="revision.id")
    ticker: str
    day: date
    action: str
    price: float | None


class PortfolioState(SQLModel, table=True):
    """A portfolio as its last run left it, so that readers need neither configuration nor prices."""

    __tablename__ = "portfolio"
    name: str = Field(primary_key=True)
    config_path: str
    active: bool = True
    source: str
    price_set: str
    calendar: str
    run_delay_minutes: int
    settings: dict[str, Any] = _json()
    created_at: datetime = Field(default_factory=now)
    revision_id: int = 0
    tracked_on: date | None = None
    # Days up to this one were tracked on another price set, and are never restated from today's.
    final_until: date | None = None
    priced_on: date | None = None
    unpriced_tickers: int = 0
    suspect_tickers: int = 0
    weights: dict[str, float] = _json(default_factory=dict)
    beta: float | None = None
    limit_excess: dict[str, float] = _json(default_factory=dict)
    # The closes of `priced_on`, of the session after it, and of the first session that no run has covered.
    priced_close: datetime | None = None
    next_price_close: datetime | None = None
    next_run_close: datetime | None = None
    # The Prefect deployment whose form rebalances this portfolio, for the dashboard's link.
    manual_deployment_id: str | None = None


class Run(SQLModel, table=True):
    """Written when a run ends, so a killed run leaves no row and shows as a missed one."""

    __tablename__ = "run"
    __table_args__ = (Index("runs_by_outcome", "portfolio", "outcome", "id"),)
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(foreign_key="portfolio.name")
    kind: str
    as_of: date | None
    outcome: str
    message: str
    started_at: datetime
    finished_at: datetime = Field(default_factory=now)
    step_seconds: dict[str, float] = _json()
    # Its number among the portfolio's runs with this outcome, so that a scrape need not count them.
    ordinal: int = 1


_SCHEDULED = text("triggered_by <> 'manual'")


class DecisionRecord(SQLModel, table=True):
    """Only the last four columns, its progress, ever change."""

    __tablename__ = "decision"
    __table_args__ = (
        Index(
            "one_scheduled_decision_a_day",
            "portfolio",
            "as_of",
            unique=True,
            sqlite_where=_SCHEDULED,
            postgresql_where=_SCHEDULED,
        ),
        Index("decisions_by_status", "portfolio", "status", "id"),
    )
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(foreign_key="portfolio.name")
    as_of: date
    triggered_by: str
    reason: str
    actor: str
    request_id: str | None = Field(unique=True)
    created_at: datetime = Field(default_factory=now)
    code_version: str
    forecast_risk: float
    predicted_risk: float
    turnover: float
    first_purchase: bool
    beta: float
    effective_positions: float
    penalty_strength: float | None
    excluded: dict[str, str] = _json()
    kept: dict[str, str] = _json()
    exits: dict[str, str] = _json()
    notes: list[str] = _json()
    fallbacks: list[str] = _json()
    binding: list[str] = _json()
    breaches: list[str] = _json()
    settings: dict[str, Any] = _json()
    inputs: dict[str, Any] = _json()
    expires_after: date | None

    status: str
    published_at: datetime | None = None
    effective_on: date | None = None
    frozen_at_execution: list[str] | None = _json(default=None)


class TargetWeight(SQLModel, table=True):
    """One row for each ticker that a decision could trade or that the portfolio held."""

    __tablename__ = "target_weight"
    decision_id: int = Field(primary_key=True, foreign_key="decision.id")
    ticker: str = Field(primary_key=True)
    weight: float
    previous_weight: float
    risk_share: float


# Each has a column of realised risk in the track record.
RISK_WINDOWS = (21, 63, 252)


class TrackDay(SQLModel, table=True):
    """One day of a track record. `weights` is kept on days with a trade or an import, to resume from."""

    __tablename__ = "track_day"
    portfolio: str = Field(primary_key=True, foreign_key="portfolio.name")
    day: date = Field(primary_key=True)
    decision_id: int | None = Field(foreign_key="decision.id")
    daily_return: float
    market_return: float
    value: float
    drawdown: float
    cost: float
    turnover: float
    gross: float
    net: float
    drift: float
    risk_21: float | None
    risk_63: float | None
    risk_252: float | None
    weights: dict[str, float] | None = _json()


class HoldingsImport(SQLModel, table=True):
    """A broker's positions at the close of `day`. `unmanaged` shares have no prices, and so no weight.

    `prices` are the closes as of `revision_id`, and `priced_on` dates any that were of an earlier day.
    """

    __tablename__ = "holdings_import"
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(foreign_key="portfolio.name", index=True)
    day: date
    created_at: datetime = Field(default_factory=now)
    revision_id: int
    cash: float
    shares: dict[str, float] = _json()
    prices: dict[str, float] = _json()
    priced_on: dict[str, str] = _json()
    unmanaged: dict[str, float] = _json()


class Freeze(SQLModel, table=True):
    """A freeze in force. An empty portfolio or ticker means all of them."""

    __tablename__ = "trading_freeze"
    portfolio: str = Field(primary_key=True)
    ticker: str = Field(primary_key=True)
    actor: str
    reason: str
    created_at: datetime = Field(default_factory=now)


class Action(SQLModel, table=True):
    """Who did what, when and why."""

    __tablename__ = "operator_action"
    id: int = Field(default=None, primary_key=True)
    kind: str
    portfolio: str | None
    subject: str
    actor: str
    reason: str
    created_at: datetime = Field(default_factory=now)


class Comparison(SQLModel, table=True):
    __tablename__ = "comparison"
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(index=True)
    first_day: date
    last_day: date
    verdict: str
    created_at: datetime = Field(default_factory=now)


class ComparisonRow(SQLModel, table=True):
    """One candidate. One that failed has its `failure` and no figures."""

    __tablename__ = "comparison_row"
    comparison_id: int = Field(primary_key=True, foreign_key="comparison.id")
    mandate: str = Field(primary_key=True)
    estimator: str = Field(primary_key=True)
    window_days: int = Field(primary_key=True)
    rank: int | None
    realized_risk: float | None
    forecast_risk: float | None
    turnover: float | None
    annual_return: float | None
    effective_positions: float | None
    relative_reliability: float | None
    gap_low: float | None
    gap_high: float | None
    waits: int | None
    failure: str | None
