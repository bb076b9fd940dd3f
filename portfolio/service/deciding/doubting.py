"""A live portfolio's doubts, in the light of what its published decisions have settled."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from sqlmodel import Session

from portfolio.accounting.ledger import Ledger
from portfolio.decision import Decision
from portfolio.decision.doubts import Doubt, Precedent, Reviewer
from portfolio.decision.doubts.precedent import MOST_PRECEDENTS
from portfolio.market.data import MarketData
from portfolio.service.loading import LoadedPortfolio
from portfolio.store import decisions
from portfolio.store.tables import DecisionRecord
from portfolio.units import Vector

# The sets of keys in which a `Reviewer` notes what it need not ask about again.
_EVIDENCE = ("confirmed", "valued", "harmless")


@dataclass(frozen=True)
class Review:
    """`evidence` is what the next decision need not ask about, should this one be published."""

    doubts: list[Doubt]
    evidence: dict[str, list[str]]


def review(session: Session, loaded: LoadedPortfolio, ledger: Ledger, decision: Decision) -> Review:
    name, history = loaded.portfolio.name, loaded.market.history
    published = decisions.list_decisions(session, name, decisions.EVER_PUBLISHED, MOST_PRECEDENTS)
    published = [each for each in published if each.as_of <= loaded.portfolio.day]
    settings = loaded.portfolio.settings.strategy_settings()
    newest_alike = takewhile(lambda each: _same_settings(each, settings, loaded, decision), published[::-1])
    alike = list(newest_alike)[::-1]
    evidence = _evidence(published[-1] if published else None)
    if not alike:
        evidence["harmless"] = []
    last_targets = None
    if published:
        last_targets = history.as_vector(decisions.targets(session, published[-1].id), published[-1].as_of)
    reviewer = Reviewer(
        loaded.market,
        loaded.today if ledger.opened is None else ledger.opened,
        precedents=[
            Precedent(each.as_of, None if each.first_purchase else each.turnover, each.forecast_risk)
            for each in alike
        ],
        last_targets=last_targets,
        **evidence,
    )
    doubts = reviewer.review(decision)
    # A key begins with its day, so those from before the prices in use drop out here.
    oldest = f"{history.days[0]:%Y-%m-%d}"
    return Review(
        doubts, {kind: sorted(key for key in getattr(reviewer, kind) if key >= oldest) for kind in _EVIDENCE}
    )


def doubts_about_positions(
    session: Session,
    name: str,
    market: MarketData,
    day: int,
    weights: Vector,
    held_since: int,
    targets: Vector | None = None,
) -> list[Doubt]:
    evidence = _evidence(decisions.latest_decision(session, name, decisions.EVER_PUBLISHED))
    return Reviewer(
        market, held_since, confirmed=evidence["confirmed"], valued=evidence["valued"], last_targets=targets
    ).positions(day, weights)


def _evidence(record: DecisionRecord | None) -> dict[str, Any]:
    stored = {} if record is None else record.inputs.get("evidence", {})
    return {kind: stored.get(kind, []) for kind in _EVIDENCE}


def _same_settings(
    record: DecisionRecord, settings: Mapping[str, Any], loaded: LoadedPortfolio, decision: Decision
) -> bool:
    """A key that an earlier release lacked makes no difference."""
    inputs, listed = record.inputs, loaded.portfolio.settings.tickers is not None
    return (
        all(record.settings.get(key, value) == value for key, value in settings.items())
        and inputs.get("code", []) == [vars(each) for each in decision.code]
        and inputs["frozen"] == sorted(loaded.market.frozen)
        and inputs["price_set"] == loaded.selection.price_set
        and not (listed and set(inputs["universe"]) != set(loaded.selection.universe))
    )
