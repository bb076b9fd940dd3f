"""Stored rankings."""

from datetime import date, datetime

from sqlmodel import Field

from portfolio.store.tables.fields import Row, now


class Comparison(Row, table=True):
    __tablename__ = "comparison"
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(index=True)
    first_day: date
    last_day: date
    verdict: str
    measure: str = "realized_risk"
    recommendation: str | None = None
    beaten: bool | None = None
    created_at: datetime = Field(default_factory=now)


class ComparisonRow(Row, table=True):
    """One candidate. One that failed has its `failure` and no figures.

    measured: its value of the comparison's measure, in whose units the gaps are.
    """

    __tablename__ = "comparison_row"
    comparison_id: int = Field(primary_key=True, foreign_key="comparison.id")
    mandate: str = Field(primary_key=True)
    candidate: str = Field(primary_key=True)
    objective: str | None
    estimator: str
    window_days: int
    rank: int | None
    is_current: bool | None
    recommended: bool | None
    set_aside: str | None
    measured: float | None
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
