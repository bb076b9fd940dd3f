"""Everything that one scrape reads, in a number of queries that does not grow with the portfolios."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Label, Row, Select, func, select
from sqlmodel import Session, SQLModel

from portfolio.job.outcomes import FAILURES, SUCCESSES
from portfolio.store.controls import EVERY
from portfolio.store.decisions import PROPOSED, PUBLISHED
from portfolio.store.tables import Freeze

WINDOWS = (21, 63, 252)
_USUAL_DECISIONS = 12

_PORTFOLIO, _RUN, _DECISION, _TRACK = (
    SQLModel.metadata.tables[name] for name in ("portfolio", "run", "decision", "track_day")
)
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
    last_run: Row[Any] | None
    last_success: Row[Any] | None
    run_counts: dict[str, int]
    freezes: list[Freeze]


def read_snapshots(session: Session) -> list[Snapshot]:
    def by_portfolio(query: Select[Any]) -> dict[str, Row[Any]]:
        return {row.portfolio: row for row in session.connection().execute(query.where(_PORTFOLIO.c.active))}

    states = by_portfolio(select(_PORTFOLIO, _PORTFOLIO.c.name.label("portfolio")))
    days = by_portfolio(_last_day())
    windows = {days: by_portfolio(_window(days)) for days in WINDOWS}
    targets = by_portfolio(_latest_decision(PUBLISHED).add_columns(_usual_turnover()))
    proposals = by_portfolio(_latest_decision(PROPOSED))
    runs = _latest_runs(session)
    counts = _run_counts(session)
    freezes = session.scalars(select(Freeze)).all()
    return [
        Snapshot(
            state=state,
            day=days.get(name),
            windows={days: rows[name] for days, rows in windows.items() if name in rows},
            targets=targets.get(name),
            proposal=proposals.get(name),
            # A run refused for its date says nothing of the job's health.
            last_run=_newest(runs[name], (*SUCCESSES, *FAILURES)),
            last_success=_newest(runs[name], SUCCESSES),
            run_counts=counts[name],
            freezes=[freeze for freeze in freezes if freeze.portfolio in (name, EVERY)],
        )
        for name, state in sorted(states.items())
    ]


def _last_day() -> Select[Any]:
    on_that_day = (_TRACK.c.portfolio == _PORTFOLIO.c.name) & (_TRACK.c.day == _PORTFOLIO.c.tracked_on)
    return select(*_TRACK_COLUMNS).join_from(_PORTFOLIO, _TRACK, on_that_day)


def _window(days: int) -> Select[Any]:
    """The value before the last `days` days, their costs, and the mean square of the forecasts in effect."""
    before = _TRACK.alias("before_window")
    eve = select(_TRACK.c.day).where(_TRACK.c.portfolio == _PORTFOLIO.c.name).correlate(_PORTFOLIO)
    eve = eve.order_by(_TRACK.c.day.desc()).offset(days).limit(1)
    own_days = _TRACK.c.portfolio == before.c.portfolio
    costs = select(func.sum(_TRACK.c.cost)).where(own_days, _TRACK.c.day > before.c.day)
    # A day's return is earned by the decision in effect at the close before it.
    variance = (
        select(func.avg(_DECISION.c.forecast_risk * _DECISION.c.forecast_risk))
        .join_from(_TRACK, _DECISION, _DECISION.c.id == _TRACK.c.decision_id)
        .where(own_days, _TRACK.c.day >= before.c.day, _TRACK.c.day < _PORTFOLIO.c.tracked_on)
    )
    return select(
        before.c.portfolio,
        before.c.value.label("first_value"),
        costs.correlate(before).scalar_subquery().label("costs"),
        variance.correlate(before, _PORTFOLIO).scalar_subquery().label("forecast_variance"),
    ).join_from(
        _PORTFOLIO,
        before,
        (before.c.portfolio == _PORTFOLIO.c.name) & (before.c.day == eve.scalar_subquery()),
    )


def _latest_decision(status: str) -> Select[Any]:
    other = _DECISION.alias()
    latest = select(func.max(other.c.id)).where(
        other.c.portfolio == _PORTFOLIO.c.name, other.c.status == status
    )
    return select(*_DECISION_COLUMNS).join_from(
        _PORTFOLIO, _DECISION, _DECISION.c.id == latest.scalar_subquery()
    )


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
    latest = select(func.max(_RUN.c.id)).group_by(_RUN.c.portfolio, _RUN.c.outcome)
    runs = defaultdict(list)
    for run in session.connection().execute(select(_RUN).where(_RUN.c.id.in_(latest))):
        runs[run.portfolio].append(run)
    return runs


def _run_counts(session: Session) -> dict[str, dict[str, int]]:
    query = select(_RUN.c.portfolio, _RUN.c.outcome, func.count()).group_by(_RUN.c.portfolio, _RUN.c.outcome)
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for portfolio, outcome, count in session.connection().execute(query):
        counts[portfolio][outcome] = count
    return counts


def _newest(runs: list[Row[Any]], outcomes: tuple[str, ...]) -> Row[Any] | None:
    return max((run for run in runs if run.outcome in outcomes), key=lambda run: run.id, default=None)
