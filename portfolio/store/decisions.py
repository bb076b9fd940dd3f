"""Reading decisions, and moving them from proposed to published."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

from sqlmodel import Session, col, delete, func, select, update

from portfolio.store.tables import DecisionRecord, TargetWeight, TickerChange, now

PROPOSED, PUBLISHED, SUPERSEDED, REJECTED, EXPIRED = STATUSES = (
    "proposed",
    "published",
    "superseded",
    "rejected",
    "expired",
)
EVER_PUBLISHED = (PUBLISHED, SUPERSEDED)
NOT_EXPIRED = (PROPOSED, PUBLISHED, SUPERSEDED, REJECTED)


def latest_decision(
    session: Session, portfolio: str, statuses: Collection[str] = (PUBLISHED,), up_to: date | None = None
) -> DecisionRecord | None:
    query = _decisions(portfolio, statuses).where(DecisionRecord.as_of <= (up_to or date.max))
    return _newest(session, query)


def list_decisions(
    session: Session, portfolio: str, statuses: Collection[str] = EVER_PUBLISHED, last: int | None = None
) -> list[DecisionRecord]:
    """Oldest first; `last` keeps only that many of the newest."""
    query = _decisions(portfolio, statuses).order_by(col(DecisionRecord.id).desc()).limit(last)
    return list(session.exec(query))[::-1]


def published_days(session: Session, portfolio: str) -> Sequence[Any]:
    """The id, the day and the effective day of each decision that was ever published, oldest first."""
    table = DecisionRecord
    query = _decisions(portfolio, EVER_PUBLISHED).with_only_columns(table.id, table.as_of, table.effective_on)
    return session.connection().execute(query.order_by(table.id)).all()


def in_effect_before(session: Session, record: DecisionRecord) -> DecisionRecord | None:
    """The decision whose targets had drifted to the weights that `record` starts from."""
    query = _decisions(record.portfolio, (PUBLISHED,)).where(
        DecisionRecord.id < record.id, col(DecisionRecord.effective_on) <= record.as_of
    )
    return _newest(session, query)


def decision_before(
    session: Session, record: DecisionRecord, statuses: Collection[str] = STATUSES
) -> DecisionRecord | None:
    query = _decisions(record.portfolio, statuses).where(DecisionRecord.id < record.id)
    return _newest(session, query)


def superseded_by(session: Session, record: DecisionRecord) -> int | None:
    """The id of the decision that was still to take effect when `record` was published."""
    earlier = None if record.published_at is None else decision_before(session, record, EVER_PUBLISHED)
    return earlier.id if earlier is not None and earlier.status == SUPERSEDED else None


def requested_as(session: Session, request_id: str) -> DecisionRecord | None:
    return session.exec(select(DecisionRecord).where(DecisionRecord.request_id == request_id)).first()


def last_decision_day(session: Session, portfolio: str, up_to: date) -> date | None:
    """The day from which the schedule counts. Stale proposals and rejected manual ones are ignored."""
    table = DecisionRecord
    skipped_on_purpose = (col(table.status) == REJECTED) & (col(table.triggered_by) != "manual")
    waiting = (col(table.status) == PROPOSED) & (col(table.expires_after) >= up_to)
    counts = col(table.status).in_(EVER_PUBLISHED) | waiting | skipped_on_purpose
    latest = select(func.max(table.as_of)).where(table.portfolio == portfolio, table.as_of <= up_to, counts)
    return session.exec(latest).one()


def has_scheduled_decision(session: Session, portfolio: str, day: date) -> bool:
    query = _decisions(portfolio, NOT_EXPIRED).where(DecisionRecord.as_of == day)
    return session.exec(query.where(DecisionRecord.triggered_by != "manual")).first() is not None


def taking_effect(
    session: Session, portfolio: str, after: date, decided_by: date
) -> Sequence[DecisionRecord]:
    query = _decisions(portfolio, (PUBLISHED,)).where(
        col(DecisionRecord.effective_on) > after, DecisionRecord.as_of <= decided_by
    )
    return session.exec(query.order_by(col(DecisionRecord.id))).all()


def weight_rows(session: Session, decision_id: int) -> Sequence[Any]:
    """Plain rows with the columns of TargetWeight, which are quicker to make than its objects."""
    table = TargetWeight
    query = select(*(getattr(table, name) for name in table.model_fields))
    return session.exec(query.where(table.decision_id == decision_id).order_by(table.ticker)).all()


def targets(session: Session, decision_id: int) -> dict[str, float]:
    """The positions that a decision holds."""
    table = TargetWeight
    query = select(table.ticker, table.weight).where(table.decision_id == decision_id, table.weight != 0)
    return dict(session.connection().execute(query.order_by(table.ticker)).all())


def changed_tickers(session: Session, decision_id: int) -> dict[str, TickerChange]:
    """What has become, by today, of each of its tickers that was renamed or has ended."""
    query = select(TickerChange).where(
        TickerChange.decision_id == decision_id, col(TickerChange.since) <= func.current_date()
    )
    return {each.ticker: each for each in session.exec(query.order_by(col(TickerChange.since)))}


def under_todays_tickers(
    weights: Mapping[str, float], changed: Mapping[str, TickerChange]
) -> dict[str, float]:
    """As the view of current targets gives them."""
    summed: defaultdict[str, float] = defaultdict(float)
    for ticker, weight in weights.items():
        if (change := changed.get(ticker)) is None:
            summed[ticker] += weight
        elif change.called:
            summed[change.called] += weight * (change.merged_share or 1)
    return dict(summed)


def replace_ticker_changes(session: Session, portfolio: str, changes: Sequence[TickerChange]) -> None:
    own = select(DecisionRecord.id).where(DecisionRecord.portfolio == portfolio)
    session.exec(delete(TickerChange).where(col(TickerChange.decision_id).in_(own)))
    session.add_all(changes)


def turnover_since(session: Session, portfolio: str, after: date, up_to: date) -> float:
    """Superseded decisions count too: someone may have traded on them."""
    total = select(func.sum(DecisionRecord.turnover)).where(
        DecisionRecord.portfolio == portfolio,
        col(DecisionRecord.status).in_(EVER_PUBLISHED),
        col(DecisionRecord.first_purchase).is_(False),
        DecisionRecord.as_of > after,
        DecisionRecord.as_of <= up_to,
    )
    return session.exec(total).one() or 0.0


def publish(session: Session, decision: DecisionRecord, day: date, effective_on: date) -> None:
    """Make `decision` the target on `day`, in place of any that has not yet taken effect."""
    _set_status(session, decision.portfolio, PUBLISHED, SUPERSEDED, col(DecisionRecord.effective_on) > day)
    decision.status, decision.published_at, decision.effective_on = PUBLISHED, now(), effective_on


def expire_proposals(session: Session, portfolio: str, today: date = date.max) -> None:
    """Expire the proposals that are stale on `today`; by default, all of them."""
    _set_status(session, portfolio, PROPOSED, EXPIRED, col(DecisionRecord.expires_after) < today)


def _decisions(portfolio: str, statuses: Collection[str]) -> Any:
    wanted = (DecisionRecord.portfolio == portfolio, col(DecisionRecord.status).in_(statuses))
    return select(DecisionRecord).where(*wanted)


def _newest(session: Session, query: Any) -> DecisionRecord | None:
    return session.exec(query.order_by(col(DecisionRecord.id).desc()).limit(1)).first()


def _set_status(session: Session, portfolio: str, old: str, new: str, condition: Any) -> None:
    wanted = (col(DecisionRecord.portfolio) == portfolio, col(DecisionRecord.status) == old, condition)
    session.exec(update(DecisionRecord).where(*wanted).values(status=new))
