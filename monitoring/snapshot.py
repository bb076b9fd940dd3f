"""Everything that one scrape reads, in a number of queries that does not grow with the portfolios."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Label, Row, Select, case, func, select
from sqlmodel import Session, SQLModel

from portfolio.service.running.outcomes import FAILURES, SUCCESSES, Outcome
from portfolio.store.controls import EVERY
from portfolio.store.decisions import PROPOSED, PUBLISHED
from portfolio.store.outbox import IS_WAITING
from portfolio.store.tables import RISK_WINDOWS, Freeze

_USUAL_DECISIONS = 12

_PORTFOLIO, _RUN, _DECISION, _TRACK, _COMPARISON = (
    SQLModel.metadata.tables[name] for name in ("portfolio", "run", "decision", "track_day", "comparison")
)
_ACCOUNT = SQLModel.metadata.tables["account"]
_STATE_COLUMNS = [column for column in _PORTFOLIO.c if column.name != "actions"]
_DECISION_COLUMNS = [column for column in _DECISION.c if column.name not in ("inputs", "settings")]
_TRACK_COLUMNS = [column for column in _TRACK.c if column.name != "weights"]


@dataclass(frozen=True)
class Snapshot:
    """One active portfolio. A row is None until there is one, and a window is absent until it is full."""

    state: Row[Any]
    day: Row[Any] | None
    windows: dict[int, Row[Any]]
    targets: Row[Any] | None
    proposal: Row[Any] | None
    comparison: Row[Any] | None
    accounts: Row[Any] | None
    undelivered: Row[Any] | None
    last_run: Row[Any] | None
    last_success: Row[Any] | None
    run_counts: dict[str, int]
    freezes: list[Freeze]


def read_snapshots(session: Session) -> list[Snapshot]:
    def by_portfolio(query: Select[Any]) -> dict[str, Row[Any]]:
        return {row.portfolio: row for row in session.connection().execute(query)}

    if session.connection().dialect.name == "postgresql":
        # One view of the data for all the queries, as SQLite gives. Compiling them costs more than it saves.
        session.connection().exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL jit = off"
        )
    states = by_portfolio(
        select(*_STATE_COLUMNS, _PORTFOLIO.c.name.label("portfolio")).where(_PORTFOLIO.c.active)
    )
    days = by_portfolio(_last_day())
    windows = {days: by_portfolio(_window(days)) for days in RISK_WINDOWS}
    targets = by_portfolio(_latest_decision(PUBLISHED).add_columns(_usual_turnover()))
    proposals = by_portfolio(_latest_decision(PROPOSED))
    comparisons = by_portfolio(_latest_comparison())
    accounts = by_portfolio(_accounts())
    undelivered = by_portfolio(_undelivered())
    runs = _latest_runs(session)
    freezes = session.scalars(select(Freeze)).all()
    return [
        Snapshot(
            state=state,
            day=days.get(name),
            windows={days: rows[name] for days, rows in windows.items() if name in rows},
            targets=targets.get(name),
            proposal=proposals.get(name),
            comparison=comparisons.get(name),
            accounts=accounts.get(name),
            undelivered=undelivered.get(name),
            # A run refused for its date says nothing of the job's health.
            last_run=_newest(runs[name], (*SUCCESSES, *FAILURES)),
            last_success=_newest(runs[name], SUCCESSES),
            run_counts={run.outcome: run.ordinal for run in runs[name]},
            freezes=[freeze for freeze in freezes if freeze.portfolio in (name, EVERY)],
        )
        for name, state in sorted(states.items())
    ]


@cache
def _last_day() -> Select[Any]:
    on_that_day = (_TRACK.c.portfolio == _PORTFOLIO.c.name) & (_TRACK.c.day == _PORTFOLIO.c.tracked_on)
    return select(*_TRACK_COLUMNS).join_from(_PORTFOLIO, _TRACK, on_that_day)


@cache
def _window(days: int) -> Any:
    """The value before the last `days` days, their costs, and the mean square of the forecasts in effect."""
    first = select(_TRACK.c.day).where(_TRACK.c.portfolio == _PORTFOLIO.c.name)
    first = first.order_by(_TRACK.c.day.desc()).offset(days).limit(1)
    # The offset keeps planners from repeating the search for the eve, or scanning all history to join it.
    spans = (
        select(*_PORTFOLIO.c["name", "tracked_on", "active_share"], first.label("eve")).offset(0).subquery()
    )
    own_days = _TRACK.c.portfolio == spans.c.name
    value = select(_TRACK.c.value).where(own_days, _TRACK.c.day == spans.c.eve)
    costs = select(func.sum(_TRACK.c.cost)).where(own_days, _TRACK.c.day > spans.c.eve)

    def mean_square(column: str) -> Any:
        # A day's return is earned by the decision in effect at the close before it.
        square = select(_DECISION.c[column] * _DECISION.c[column]).where(
            _DECISION.c.id == _TRACK.c.decision_id
        )
        mean = select(func.avg(square.scalar_subquery())).select_from(_TRACK)
        return mean.where(
            own_days, _TRACK.c.day >= spans.c.eve, _TRACK.c.day < spans.c.tracked_on
        ).scalar_subquery()

    has_benchmark = spans.c.active_share.is_not(None)
    return select(
        spans.c.name.label("portfolio"),
        value.label("first_value"),
        costs.label("costs"),
        mean_square("forecast_risk").label("forecast_variance"),
        case((has_benchmark, mean_square("forecast_tracking_error"))).label("forecast_active_variance"),
    ).where(spans.c.eve.is_not(None))


@cache
def _latest_decision(status: str) -> Select[Any]:
    other = _DECISION.alias()
    latest = select(func.max(other.c.id)).where(
        other.c.portfolio == _PORTFOLIO.c.name, other.c.status == status
    )
    return select(*_DECISION_COLUMNS).join_from(
        _PORTFOLIO, _DECISION, _DECISION.c.id == latest.scalar_subquery()
    )


@cache
def _latest_comparison() -> Select[Any]:
    other = _COMPARISON.alias()
    latest = select(func.max(other.c.id)).group_by(other.c.portfolio)
    return select(*_COMPARISON.c["portfolio", "beaten", "created_at"]).where(_COMPARISON.c.id.in_(latest))


@cache
def _accounts() -> Select[Any]:
    """Counts and extremes, so that thousands of accounts need no more series than one."""
    account = _ACCOUNT.c
    figures: list[Label[Any]] = [
        func.count().label("opened"),
        func.sum(account.value).label("value"),
        func.max(account.drift).label("drift"),
        func.count(account.off_since).label("off_targets"),
        func.min(account.off_since).label("off_since"),
        func.min(account.confirmed_on).label("confirmed_on"),
        func.count(account.problem).label("blocked"),
    ]
    is_open = account.confirmed_on.is_not(None) | account.problem.is_not(None)
    return select(account.portfolio, *figures).where(account.active, is_open).group_by(account.portfolio)


@cache
def _undelivered() -> Any:
    message = SQLModel.metadata.tables["notification"].c
    figures = func.count().label("waiting"), func.min(message.created_at).label("since")
    return select(message.portfolio, *figures).where(IS_WAITING).group_by(message.portfolio)


@cache
def _usual_turnover() -> Label[float]:
    """The mean over the last published decisions before the one selected."""
    other = _DECISION.alias()
    earlier = select(other.c.id).correlate(_DECISION)
    earlier = earlier.where(
        other.c.portfolio == _DECISION.c.portfolio, other.c.status == PUBLISHED, other.c.id < _DECISION.c.id
    )
    too_old = earlier.order_by(other.c.id.desc()).offset(_USUAL_DECISIONS).limit(1).scalar_subquery()
    mean = earlier.with_only_columns(func.avg(other.c.turnover))
    mean = mean.where(other.c.id > func.coalesce(too_old, 0), ~other.c.first_purchase)
    return mean.label("usual_turnover")


def _latest_runs(session: Session) -> dict[str, list[Row[Any]]]:
    """Each portfolio's last run of each outcome."""
    other = _RUN.alias()
    own = select(other.c.id).where(other.c.portfolio == _PORTFOLIO.c.name).limit(1)
    # A range in the index's order: given an equality, Postgres may walk back through every run by id. An
    # outcome that never occurred finds its neighbour's run again, which is harmless.
    own = own.order_by(other.c.outcome.desc(), other.c.id.desc())
    latest = [own.where(other.c.outcome <= outcome.value).scalar_subquery() for outcome in Outcome]
    query = select(_RUN).join_from(_PORTFOLIO, _RUN, _RUN.c.id.in_(latest))
    runs = defaultdict(list)
    for run in session.connection().execute(query):
        runs[run.portfolio].append(run)
    return runs


def _newest(runs: list[Row[Any]], outcomes: tuple[str, ...]) -> Row[Any] | None:
    return max((run for run in runs if run.outcome in outcomes), key=lambda run: run.id, default=None)
