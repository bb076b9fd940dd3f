"""Making a decision and storing it as a proposal, with all that a replay of it needs."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from sqlmodel import Session

from portfolio.accounting.ledger import Ledger
from portfolio.decision import Decision, decide
from portfolio.decision.exposures import uses_exposures
from portfolio.decision.references import check_references
from portfolio.decision.rules import RULES
from portfolio.decision.threads import threads_for
from portfolio.decision.timetable import Trigger
from portfolio.research.measures import effective_positions
from portfolio.service.deciding.doubting import Review, review
from portfolio.service.deciding.reasoning import record_reasons
from portfolio.service.deciding.triggers import reason_for
from portfolio.service.loading import LoadedPortfolio
from portfolio.service.portfolio import Portfolio
from portfolio.signature import Signature
from portfolio.store import decisions
from portfolio.store.bulk import Columns, insert_columns
from portfolio.store.controls import follow_renames
from portfolio.store.tables import DecisionRecord


@dataclass(frozen=True)
class ManualRequest:
    """A request that carries the `request_id` of an earlier one is not carried out again."""

    by: Signature
    request_id: str | None = None


def propose(
    session: Session, loaded: LoadedPortfolio, ledger: Ledger, trigger: Trigger = "manual"
) -> tuple[Decision, Review]:
    """Today's decision and its doubts. Nothing is stored."""
    check_references(loaded.portfolio.settings, loaded.market)
    settings, by_bands = loaded.portfolio.settings, trigger == "bands"
    with threads_for(len(ledger.weights)):
        decision = decide(
            loaded.market, loaded.today, settings, ledger.weights, fitter=loaded.fitter, by_bands=by_bands
        )
    return decision, review(session, loaded, ledger, decision)


def record_decision(
    session: Session,
    loaded: LoadedPortfolio,
    proposed: tuple[Decision, Review],
    trigger: Trigger,
    manual: ManualRequest | None,
) -> DecisionRecord:
    """Store the decision as the portfolio's only proposal."""
    portfolio, (decision, reviewed) = loaded.portfolio, proposed
    by = (
        Signature("scheduler", reason_for(session, loaded, trigger, decision.current))
        if manual is None
        else manual.by
    )
    decisions.expire_proposals(session, portfolio.name)
    follow_renames(session, loaded.freezes, loaded.market.history.names.current)
    record = DecisionRecord(
        portfolio=portfolio.name,
        as_of=portfolio.day,
        triggered_by=trigger,
        reason=by.reason,
        actor=by.actor,
        request_id=None if manual is None else manual.request_id,
        code_version=version("portfolio-rebalancer"),
        breaches=_guard_breaches(session, portfolio, decision),
        settings=portfolio.settings.strategy_settings(),
        doubts=[doubt.as_json() for doubt in reviewed.doubts],
        inputs=_inputs(loaded, decision) | {"evidence": reviewed.evidence},
        status=decisions.PROPOSED,
        expires_after=portfolio.calendar.offset(portfolio.day, portfolio.settings.proposal_days),
        **_content(decision),
    )
    session.add(record)
    session.flush()
    insert_columns(session, "target_weight", _weight_columns(record.id, decision))
    record_reasons(session, record, decision, loaded.fitter)
    return record


def _guard_breaches(session: Session, portfolio: Portfolio, decision: Decision) -> list[str]:
    guards = portfolio.settings.guards
    period_turnover = 0.0
    if not decision.first_purchase:
        since = portfolio.calendar.offset(portfolio.day, -guards.turnover_days)
        period_turnover = decision.turnover + decisions.turnover_since(
            session, portfolio.name, since, portfolio.day
        )
    return guards.breaches(decision.targets, decision.forecast_risk, period_turnover)


def _inputs(loaded: LoadedPortfolio, decision: Decision) -> dict[str, Any]:
    market = loaded.market
    centre = {} if decision.aim is None else {"centre_of_bands": market.history.as_positions(decision.aim)}
    return {
        **loaded.selection.as_json(),
        **centre,
        "rules": RULES,
        "references": market.references.snapshot(
            market.history.days[-1], market.history.tickers, market.history.days[0]
        ),
        "currency_exposure": decision.currency_exposure,
        "exposures": list(decision.exposures.items()) if uses_exposures(decision.strategy) else [],
        "unwinding": decision.unwinding,
        "outages": asdict(market.outages),
        "frozen": sorted(market.frozen),
        "code": list(map(asdict, decision.code)),
    }


def _content(decision: Decision) -> dict[str, Any]:
    copied = ("turnover", "first_purchase", "expected_cost", "excluded", "kept", "exits")
    against_benchmark = ("forecast_tracking_error", "active_share")
    return {
        **{name: getattr(decision, name) for name in (*copied, *against_benchmark)},
        **decision.risk_figures("forecast_risk", "predicted_risk", "beta"),
        "expected_costs": asdict(decision.expected_costs),
        "effective_positions": effective_positions(decision.targets),
        "penalty_strength": decision.allocation.penalty_strength,
        "views": list(map(asdict, decision.views)),
        "notes": list(decision.notes),
        "fallbacks": list(decision.allocation.fallbacks),
        "binding": list(decision.allocation.binding),
    }


def _weight_columns(decision_id: int, decision: Decision) -> Columns:
    listed = np.flatnonzero(decision.eligibility.free | (decision.current != 0))
    tickers = np.array(decision.market.history.tickers, dtype=object)[listed]
    optional = {}
    if (expected := decision.expected_returns) is not None:
        optional["expected_return"] = expected.reindex(tickers).to_numpy()
    if decision.benchmark is not None:
        optional["benchmark_weight"] = decision.benchmark[listed]
    return optional | {
        "decision_id": np.full(len(listed), decision_id),
        "ticker": tickers,
        "weight": decision.targets[listed],
        "previous_weight": decision.current[listed],
        "risk_share": decision.risk_shares.reindex(tickers, fill_value=0.0).to_numpy(),
    }
