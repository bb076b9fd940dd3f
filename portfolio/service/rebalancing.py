"""Deciding whether a rebalance is due, and making and publishing it in the caller's transaction."""

from sqlmodel import Session, select

from portfolio.accounting.ledger import Ledger
from portfolio.accounting.timetable import Timetable, Trigger
from portfolio.service.desk import Desk, Situation
from portfolio.service.outcomes import Outcome, Report
from portfolio.service.recording import ManualRequest, record_decision
from portfolio.service.timeline import row_of
from portfolio.store import decisions
from portfolio.store.controls import EVERY, describe_freeze, freezes_on, whole_freeze
from portfolio.store.tables import DecisionRecord, PortfolioState


def rebalance(session: Session, desk: Desk, state: PortfolioState, manual: ManualRequest | None) -> Report:
    if manual is not None and (earlier := _carried_out(session, manual)) is not None:
        return _report(session, earlier)
    decisions.expire_proposals(session, desk.name, desk.as_of)
    situation = desk.situation(session)
    desk.require_prices(situation, state, situation.today)
    ledger = desk.post(session, situation).ledger
    trigger = "manual" if manual is not None else _trigger(session, desk, situation, ledger)
    if trigger is None:
        return Report(desk.name, desk.as_of, Outcome.UNCHANGED, "No rebalance is due.")
    if (freeze := whole_freeze(freezes_on(session, desk.name))) is not None:
        return Report(desk.name, desk.as_of, Outcome.FROZEN, f"Not rebalanced: {describe_freeze(freeze)}")

    record = record_decision(session, desk, situation, ledger, trigger, manual)
    if not record.breaches and not desk.settings.require_approval:
        publish(session, desk, state, record)
    return _report(session, record)


def publish(session: Session, desk: Desk, state: PortfolioState, record: DecisionRecord) -> None:
    """The execution lag counts from the desk's day."""
    lag = record.settings["execution_lag"]
    decisions.publish(session, record, desk.as_of, desk.calendar.offset(desk.as_of, lag))
    if lag == 0:
        desk.track(session, state, restate_from=desk.as_of)


def _trigger(session: Session, desk: Desk, situation: Situation, ledger: Ledger) -> Trigger | None:
    if decisions.has_scheduled_decision(session, desk.name, desk.as_of):
        return None
    last_day = decisions.last_decision_day(session, desk.name, desk.as_of)
    if last_day is None:
        return "first"
    standing = decisions.latest_decision(session, desk.name, (decisions.PUBLISHED, decisions.PROPOSED))
    if last_day < desk.as_of and standing is None:
        return "first"
    if standing is not None and standing.as_of == last_day and EVERY in (standing.frozen_at_execution or ()):
        return "missed"
    evidence = situation.evidence
    timetable = Timetable(desk.settings, evidence.history.days, evidence.next_day)
    trigger = timetable.trigger(situation.today, row_of(evidence.history, last_day), ledger)
    # Drift and risk stay high until a waiting proposal is approved; a new one each day would not help.
    waiting = decisions.latest_decision(session, desk.name, (decisions.PROPOSED,))
    return None if waiting is not None and trigger != "calendar" else trigger


def _carried_out(session: Session, manual: ManualRequest) -> DecisionRecord | None:
    if manual.request_id is None:
        return None
    return session.exec(select(DecisionRecord).where(DecisionRecord.request_id == manual.request_id)).first()


def _report(session: Session, record: DecisionRecord) -> Report:
    approve = f"Review it with `rebalancer explain {record.portfolio}`, then approve or reject it."
    if record.published_at is not None:
        outcome, message = (
            Outcome.PUBLISHED,
            f"Published decision {record.id}, effective {record.effective_on}.",
        )
    elif record.breaches:
        outcome, message = (
            Outcome.HELD,
            f"Decision {record.id} is held. {' '.join(record.breaches)} {approve}",
        )
    else:
        outcome, message = Outcome.PROPOSED, f"Decision {record.id} awaits approval. {approve}"
    return Report(
        record.portfolio, record.as_of, outcome, message, decisions.describe_decision(session, record)
    )
