"""Replaying a stored decision from what it saw. Only the database is read."""

from dataclasses import dataclass, replace
from importlib.metadata import version

import numpy as np
from sqlmodel import Session

from portfolio.decision import Decision, decide
from portfolio.market.eligibility import Outages
from portfolio.market.references import References
from portfolio.service.scope import Scope, load_evidence
from portfolio.service.timeline import as_vector
from portfolio.settings.strategy import Strategy
from portfolio.store import decisions
from portfolio.store.tables import DecisionRecord

# A hundredth of a basis point: above what another processor's rounding causes, below what anyone trades.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Replay:
    decision_id: int
    as_of: str
    stored_version: str
    replayed_version: str
    largest_weight_difference: float
    differences: list[str]


def recompute(session: Session, record: DecisionRecord, *, todays_prices: bool = False) -> Decision:
    """The decision again, from the prices that it saw or, with `todays_prices`, as they are now known."""
    inputs = record.inputs
    scope = Scope.model_validate(inputs)
    if todays_prices:
        scope = scope.at_latest_revision(session)
    evidence = load_evidence(session, scope)
    history = evidence.history
    evidence = replace(
        evidence,
        references=References.from_snapshot(history.days[-1], inputs["references"]),
        outages=Outages(**inputs["outages"]),
        frozen=frozenset(inputs["frozen"]),
    )
    held = {row.ticker: row.previous_weight for row in decisions.weight_rows(session, record.id)}
    return decide(evidence, len(history.days) - 1, Strategy.parse(record.settings), as_vector(history, held))


def replay(session: Session, record: DecisionRecord, *, todays_prices: bool = False) -> Replay:
    decision = recompute(session, record, todays_prices=todays_prices)
    history = decision.evidence.history
    stored = as_vector(history, decisions.targets(session, record.id))
    gaps = np.abs(decision.targets - stored)
    differences = [
        f"{history.tickers[column]}: stored {stored[column]:.6f}, replayed {decision.targets[column]:.6f}"
        for column in np.argsort(-gaps)
        if gaps[column] > TOLERANCE
    ]
    differences += [
        f"{name}: stored {getattr(record, name):.6f}, replayed {getattr(decision, name):.6f}"
        for name in ("forecast_risk", "predicted_risk", "turnover")
        if abs(getattr(record, name) - getattr(decision, name)) > TOLERANCE
    ]
    differences += [
        f"{ticker}: excluded only in the {'stored decision' if ticker in record.excluded else 'replay'}"
        for ticker in sorted(set(record.excluded) ^ set(decision.excluded))
    ]
    versions = record.code_version, version("portfolio-rebalancer")
    return Replay(record.id, record.as_of.isoformat(), *versions, float(gaps.max()), differences)
