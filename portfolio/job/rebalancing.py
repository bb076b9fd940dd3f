"""Deciding whether a rebalance is due, and storing and publishing it in the caller's transaction."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from sqlalchemy import insert
from sqlmodel import Session, select

from portfolio.decision import Decision, decide
from portfolio.decision.assembly import check_references
from portfolio.evaluation.measures import effective_positions
from portfolio.job.desk import Desk, Situation
from portfolio.job.outcomes import Outcome, Report
from portfolio.job.timeline import row_of
from portfolio.store import decisions
from portfolio.store.controls import Signature, describe_freeze, freezes_on, whole_freeze
from portfolio.store.tables import DecisionRecord, PortfolioState, TargetWeight
from portfolio.trading.ledger import Ledger
from portfolio.trading.timetable import Timetable, Trigger

_REASONS = {
    "first": "The portfolio had no targets.",
    "calendar": "The schedule fell due.",
    "drift": "Drift passed drift_trigger.",
    "risk": "Realised risk passed risk_trigger.",
    "manual": "A preview.",
}


@dataclass(frozen=True)
class ManualRequest:
    """A request that carries the `request_id` of an earlier one is not carried out again."""

    by: Signature
    request_id: str | None = None


def rebalance(session: Session, desk: Desk, state: PortfolioState, manual: ManualRequest | None) -> Report:
    if manual is not None and (earlier := _carried_out(session, manual)) is not None:
        return _report(session, earlier)
    decisions.expire_proposals(session, desk.name, desk.as_of)
    situation = desk.situation(session)
    desk.require_prices(situation, state, situation.today)
    ledger = desk.replay(session, situation).ledger
    trigger = "manual" if manual is not None else _trigger(session, desk, situation, ledger)
    if trigger is None:
        return Report(desk.name, desk.as_of, Outcome.UNCHANGED, "No rebalance is due.")
    if (freeze := whole_freeze(freezes_on(session, desk.name))) is not None:
        return Report(desk.name, desk.as_of, Outcome.FROZEN, f"Not rebalanced: {describe_freeze(freeze)}")

    record = record_decision(session, desk, situation, ledger, trigger, manual)
    if not record.breaches and not desk.settings.require_approval:
        publish(session, desk, state, record)
    return _report(session, record)


def record_decision(
    session: Session,
    desk: Desk,
    situation: Situation,
    ledger: Ledger,
    trigger: Trigger,
    manual: ManualRequest | None,
) -> DecisionRecord:
    """Decide, and store the decision as the portfolio's only proposal."""
    check_references(desk.settings, situation.evidence)
    decision = decide(situation.evidence, situation.today, desk.settings, ledger.weights)
    by = Signature("scheduler", _REASONS[trigger]) if manual is None else manual.by
    decisions.expire_proposals(session, desk.name)
    record = DecisionRecord(
        portfolio=desk.name,
        as_of=desk.as_of,
        triggered_by=trigger,
        reason=by.reason,
        actor=by.actor,
        request_id=None if manual is None else manual.request_id,
        code_version=version("portfolio-rebalancer"),
        breaches=guard_breaches(session, desk, decision),
        settings=desk.settings.strategy_settings(),
        inputs=_inputs(situation),
        status=decisions.PROPOSED,
        expires_after=desk.calendar.offset(desk.as_of, desk.settings.proposal_days),
        **_content(decision),
    )
    session.add(record)
    session.flush()
    session.connection().execute(insert(TargetWeight), _weight_rows(record.id, decision))
    return record


def publish(session: Session, desk: Desk, state: PortfolioState, record: DecisionRecord) -> None:
    """The execution lag counts from the desk's day."""
    lag = record.settings["execution_lag"]
    decisions.publish(session, record, desk.as_of, desk.calendar.offset(desk.as_of, lag))
    if lag == 0:
        desk.track(session, state, restate_from=desk.as_of)


def guard_breaches(session: Session, desk: Desk, decision: Decision) -> list[str]:
    guards = desk.settings.guards
    period_turnover = 0.0
    if not decision.first_purchase:
        since = desk.calendar.offset(desk.as_of, -guards.turnover_days)
        period_turnover = decision.turnover + decisions.turnover_since(session, desk.name, since, desk.as_of)
    return guards.breaches(decision.targets, decision.forecast_risk, period_turnover)


def _trigger(session: Session, desk: Desk, situation: Situation, ledger: Ledger) -> Trigger | None:
    if decisions.has_scheduled_decision(session, desk.name, desk.as_of):
        return None
    last_day = desk.last_decision_day(session)
    if last_day is None:
        return "first"
    live = (decisions.PUBLISHED, decisions.PROPOSED)
    if last_day < desk.as_of and decisions.latest_decision(session, desk.name, live) is None:
        return "first"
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


def _inputs(situation: Situation) -> dict[str, Any]:
    evidence = situation.evidence
    return {
        **situation.scope.model_dump(mode="json"),
        "references": evidence.references.snapshot(evidence.history.days[-1], evidence.history.tickers),
        "outages": asdict(evidence.outages),
        "frozen": sorted(evidence.frozen),
    }


def _content(decision: Decision) -> dict[str, Any]:
    copied = ("forecast_risk", "predicted_risk", "turnover", "first_purchase", "beta")
    return {
        **{name: getattr(decision, name) for name in (*copied, "excluded", "kept", "exits")},
        "effective_positions": effective_positions(decision.targets),
        "penalty_strength": decision.allocation.penalty_strength,
        "notes": list(decision.notes),
        "fallbacks": list(decision.allocation.fallbacks),
        "binding": list(decision.allocation.binding),
    }


def _weight_rows(decision_id: int, decision: Decision) -> list[dict[str, Any]]:
    tickers, risk_shares = decision.evidence.history.tickers, decision.risk_shares.to_dict()
    return [
        {
            "decision_id": decision_id,
            "ticker": tickers[column],
            "weight": float(decision.targets[column]),
            "previous_weight": float(decision.current[column]),
            "risk_share": risk_shares.get(tickers[column], 0.0),
        }
        for column in np.flatnonzero(decision.eligibility.free | (decision.current != 0))
    ]
