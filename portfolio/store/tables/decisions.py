"""Decisions and their weights."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field

from portfolio.store.tables.fields import SIMULATED, Row, json_field, now


class DecisionRecord(Row, table=True):
    """Only the last four columns, its progress, ever change."""

    __tablename__ = "decision"
    __table_args__ = (
        # Only of decisions that are not manual, corrected or expired.
        Index("one_scheduled_decision_a_day", "portfolio", "as_of", unique=True),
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
    forecast_risk: float | None
    predicted_risk: float | None
    turnover: float
    first_purchase: bool
    beta: float | None
    effective_positions: float
    penalty_strength: float | None
    forecast_tracking_error: float | None = None
    active_share: float | None = None
    views: list[dict[str, Any]] = json_field(default_factory=list)
    expected_cost: float | None = None
    expected_costs: dict[str, Any] | None = json_field(default=None)
    excluded: dict[str, str] = json_field()
    kept: dict[str, str] = json_field()
    exits: dict[str, str] = json_field()
    notes: list[str] = json_field()
    fallbacks: list[str] = json_field()
    binding: list[str] = json_field()
    breaches: list[str] = json_field()
    doubts: list[dict[str, Any]] = json_field(default_factory=list)
    settings: dict[str, Any] = json_field()
    inputs: dict[str, Any] = json_field()
    expires_after: date | None

    status: str
    published_at: datetime | None = None
    effective_on: date | None = None
    frozen_at_execution: list[str] | None = json_field(default=None)

    @property
    def simulated(self) -> bool:
        return self.inputs["source"] == SIMULATED


class TargetWeight(Row, table=True):
    """One row for each ticker that a decision could trade or that the portfolio held."""

    __tablename__ = "target_weight"
    decision_id: int = Field(primary_key=True, foreign_key="decision.id")
    ticker: str = Field(primary_key=True)
    weight: float
    previous_weight: float
    risk_share: float
    expected_return: float | None = None
    benchmark_weight: float | None = None


class TickerChange(Row, table=True):
    """From `since` to the day before `until`, a decision's ticker is `called` otherwise, or has ended.

    merged_share: if it is now part of the company `called`, the share of its value that was paid in shares.
    """

    __tablename__ = "ticker_change"
    decision_id: int = Field(primary_key=True, foreign_key="decision.id")
    ticker: str = Field(primary_key=True)
    since: date = Field(primary_key=True)
    until: date | None
    called: str | None
    merged_share: float | None


class DecisionReasons(Row, table=True):
    """Why a decision trades, against the decision `since_id`, and what its binding limits cost."""

    __tablename__ = "decision_reasons"
    decision_id: int = Field(primary_key=True, foreign_key="decision.id")
    since_id: int | None = Field(foreign_key="decision.id")
    trades: list[dict[str, Any]] = json_field()
    limits: list[dict[str, Any]] = json_field()
    is_whole: bool
