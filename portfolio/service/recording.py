"""Making a decision and storing it as a proposal, with all that a replay of it needs."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from sqlalchemy import insert
from sqlmodel import Session

from portfolio.accounting.ledger import Ledger
from portfolio.accounting.timetable import Trigger
from portfolio.decision import Decision, decide
from portfolio.decision.assembly import check_references
from portfolio.research.measures import effective_positions
from portfolio.service.desk import Desk, Situation
from portfolio.store import decisions
from portfolio.store.controls import Signature
from portfolio.store.tables import DecisionRecord, TargetWeight

_REASONS = {
    "first": "The portfolio had no targets.",
    "calendar": "The schedule fell due.",
    "drift": "Drift passed drift_trigger.",
    "risk": "Realised risk passed risk_trigger.",
    "missed": "A freeze stopped the last trade.",
    "manual": "A preview.",
}


@dataclass(frozen=True)
class ManualRequest:
    """A request that carries the `request_id` of an earlier one is not carried out again."""

    by: Signature
    request_id: str | None = None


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
        breaches=_guard_breaches(session, desk, decision),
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


def _guard_breaches(session: Session, desk: Desk, decision: Decision) -> list[str]:
    guards = desk.settings.guards
    period_turnover = 0.0
    if not decision.first_purchase:
        since = desk.calendar.offset(desk.as_of, -guards.turnover_days)
        period_turnover = decision.turnover + decisions.turnover_since(session, desk.name, since, desk.as_of)
    return guards.breaches(decision.targets, decision.forecast_risk, period_turnover)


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
