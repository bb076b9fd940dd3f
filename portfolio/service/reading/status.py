"""Each portfolio at a glance, and the log of what operators did. It needs the database alone."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from typing import Any, Self

from sqlmodel import select

from portfolio.market.doubt import Doubt, stored_doubts
from portfolio.service.notifying.undelivered import Undelivered, undelivered_in
from portfolio.service.running.outcomes import FAILURES, Restatement
from portfolio.signature import Signature
from portfolio.store import controls, decisions
from portfolio.store.database import Database
from portfolio.store.portfolios import all_portfolios, latest_of_each, stored_portfolio
from portfolio.store.tables import RISK_WINDOWS, DecisionRecord, Freeze, PortfolioState, Run, TrackDay

_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class AgainstBenchmark:
    """The forecast is for the targets, `tracking_error` by window, and the ratio of the last 252 days."""

    forecast_tracking_error: float | None
    tracking_error: dict[int, float | None]
    information_ratio: float | None
    active_share: float | None

    @classmethod
    def of(cls, state: PortfolioState, targets: DecisionRecord | None, day: TrackDay | None) -> Self | None:
        if state.settings.get("benchmark") is None:
            return None
        if day is not None and day.benchmark_return is None:
            day = None
        return cls(
            getattr(targets, "forecast_tracking_error", None),
            {days: getattr(day, f"tracking_error_{days}", None) for days in RISK_WINDOWS},
            getattr(day, "information_ratio_252", None),
            state.active_share,
        )


@dataclass(frozen=True)
class WaitingProposal:
    id: int
    as_of: date
    expires_after: date | None
    breaches: list[str]


@dataclass(frozen=True)
class LastRun:
    kind: str
    as_of: date | None
    outcome: str
    message: str
    finished_at: datetime

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES


@dataclass(frozen=True)
class PortfolioStatus:
    """`as_of`, `trigger`, `forecast_risk` and `turnover` are of the targets; `realized_risk` is by window.

    doubts: those of the waiting proposal and of the positions. restatement: the latest, however old.
    """

    portfolio: str
    active: bool
    simulated: bool
    mandate: str
    as_of: date | None
    trigger: str | None
    forecast_risk: float | None
    turnover: float | None
    tracked_on: date | None
    positions: int
    currency_exposure: dict[str, float]
    value: float | None
    drawdown: float | None
    drift: float | None
    realized_risk: dict[int, float | None]
    benchmark: AgainstBenchmark | None
    suspect_tickers: int
    doubts: list[Doubt]
    held_fetch: str | None
    restatement: Restatement | None
    proposal: WaitingProposal | None
    freezes: list[str]
    last_run: LastRun | None
    undelivered: list[Undelivered]

    @property
    def total_return(self) -> float | None:
        return None if self.value is None else self.value - 1

    @property
    def recent_restatement(self) -> Restatement | None:
        restated = self.restatement
        return restated if restated and (self.tracked_on or date.min) - restated.last_day <= _RECENT else None


@dataclass(frozen=True)
class OperatorAction:
    id: int
    kind: str
    portfolio: str | None
    subject: str
    actor: str
    reason: str
    created_at: datetime


def portfolio_statuses(database: Database, name: str | None = None) -> list[PortfolioStatus]:
    with database.read() as session:
        states = all_portfolios(session) if name is None else [stored_portfolio(session, name)]
        # One query for each kind of row, however many portfolios there are.
        latest = (
            latest_of_each(session, DecisionRecord, "id", name, status=decisions.PUBLISHED),
            latest_of_each(session, DecisionRecord, "id", name, status=decisions.PROPOSED),
            latest_of_each(session, Run, "id", name),
            latest_of_each(session, TrackDay, "day", name),
        )
        freezes, waiting = session.exec(select(Freeze)).all(), undelivered_in(session, name)
        return [
            _status(state, freezes, waiting, *(rows.get(state.name) for rows in latest)) for state in states
        ]


def operator_actions(
    database: Database, name: str | None, last: int | None, before: int | None = None
) -> list[OperatorAction]:
    """Oldest first; with `before`, only those with a lower id."""
    with database.read() as session:
        if name is not None:
            stored_portfolio(session, name)
        return [_part_of(row, OperatorAction) for row in controls.list_actions(session, name, last, before)]


def note_action(database: Database, kind: str, portfolio: str, subject: str, by: Signature) -> None:
    """For what is recorded elsewhere, such as in a decision, but belongs in the audit trail too."""
    with database.write() as session:
        controls.log_action(session, kind, portfolio, subject, by)


def _status(
    state: PortfolioState,
    freezes: Sequence[Freeze],
    waiting: Sequence[Undelivered],
    targets: DecisionRecord | None,
    proposal: DecisionRecord | None,
    run: Run | None,
    day: TrackDay | None,
) -> PortfolioStatus:
    name = state.name
    return PortfolioStatus(
        portfolio=name,
        active=state.active,
        simulated=state.simulated,
        mandate=state.settings["mandate"],
        as_of=getattr(targets, "as_of", None),
        trigger=getattr(targets, "triggered_by", None),
        forecast_risk=getattr(targets, "forecast_risk", None),
        turnover=getattr(targets, "turnover", None),
        tracked_on=state.tracked_on,
        positions=len(state.weights),
        currency_exposure=state.currency_exposure,
        value=getattr(day, "value", None),
        drawdown=getattr(day, "drawdown", None),
        drift=getattr(day, "drift", None),
        realized_risk={days: getattr(day, f"risk_{days}", None) for days in RISK_WINDOWS},
        benchmark=AgainstBenchmark.of(state, targets, day),
        suspect_tickers=state.suspect_tickers,
        doubts=stored_doubts(getattr(proposal, "doubts", ()), state.doubts),
        held_fetch=state.held_fetch,
        restatement=Restatement.latest(state),
        proposal=None if proposal is None else _part_of(proposal, WaitingProposal),
        freezes=[
            controls.describe_freeze(each) for each in freezes if each.portfolio in (name, controls.EVERY)
        ],
        last_run=None if run is None else _part_of(run, LastRun),
        undelivered=[each for each in waiting if each.portfolio == name],
    )


def _part_of(row: Any, kind: Any) -> Any:
    return kind(**{field.name: getattr(row, field.name) for field in fields(kind)})
