"""Each portfolio's state, runs, track record and imported holdings."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field

from portfolio.store.tables.fields import SIMULATED, Row, json_field, now


class PortfolioState(Row, table=True):
    """A portfolio as its last run left it, so that readers need neither configuration nor prices."""

    __tablename__ = "portfolio"
    name: str = Field(primary_key=True)
    config_path: str
    active: bool = True
    source: str
    price_set: str
    calendar: str
    run_delay_minutes: int
    settings: dict[str, Any] = json_field()
    created_at: datetime = Field(default_factory=now)
    # The prices and the corporate actions that the track record rests on.
    revision_id: int = 0
    actions: list[dict[str, Any]] = json_field(default_factory=list)
    # A digest of the base currency and the stated instruments, on which every day of the record rests.
    basis: str = ""
    tracked_on: date | None = None
    # Days up to this one were tracked on another price set, and are never restated from today's.
    final_until: date | None = None
    priced_on: date | None = None
    unpriced_tickers: int = 0
    suspect_tickers: int = 0
    # About the positions; a proposal has its own.
    doubts: list[dict[str, Any]] = json_field(default_factory=list)
    # Why the last fetch was not believed.
    held_fetch: str | None = None
    restatement: dict[str, Any] | None = json_field(default=None)
    weights: dict[str, float] = json_field(default_factory=dict)
    currency_exposure: dict[str, float] = json_field(default_factory=dict)
    beta: float | None = None
    active_share: float | None = None
    limit_excess: dict[str, float] = json_field(default_factory=dict)
    # The closes of `priced_on`, of the session after it, and of the first session that no run has covered.
    priced_close: datetime | None = None
    next_price_close: datetime | None = None
    next_run_close: datetime | None = None
    # The Prefect deployment whose form rebalances this portfolio, for the dashboard's link.
    manual_deployment_id: str | None = None

    @property
    def simulated(self) -> bool:
        return self.source == SIMULATED


class Run(Row, table=True):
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
    step_seconds: dict[str, float] = json_field()
    # Its number among the portfolio's runs with this outcome, so that a scrape need not count them.
    ordinal: int = 1


# Each has a column of realised risk in the track record.
RISK_WINDOWS = (21, 63, 252)


class TrackDay(Row, table=True):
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
    # Whether the screen found the day odd, which a later change of tickers must not alter.
    odd: bool | None = None
    cash_return: float | None = None
    benchmark_return: float | None = None
    # Against the benchmark, or without one the market.
    tracking_error_21: float | None = None
    tracking_error_63: float | None = None
    tracking_error_252: float | None = None
    information_ratio_252: float | None = None
    weights: dict[str, float] | None = json_field()


class HoldingsImport(Row, table=True):
    """What the model takes as held at the close of `day`: its own account, as of the entry `entry_id`.

    `unmanaged` shares have no prices, and so no weight.
    `prices` are the closes as of `revision_id`, and `priced_on` dates any that were of an earlier day.
    `foreign_cash` is by currency, the base one included, and `cash` is that of books without a currency.
    """

    __tablename__ = "holdings_import"
    id: int = Field(default=None, primary_key=True)
    portfolio: str = Field(foreign_key="portfolio.name", index=True)
    day: date
    created_at: datetime = Field(default_factory=now)
    revision_id: int
    cash: float
    foreign_cash: dict[str, float] = json_field(default_factory=dict)
    shares: dict[str, float] = json_field()
    prices: dict[str, float] = json_field()
    priced_on: dict[str, str] = json_field()
    unmanaged: dict[str, float] = json_field()
    entry_id: int | None = None
