"""Reading stored decisions. It needs the database alone, and no configuration."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlmodel import Session

from portfolio.errors import Advice, BlockedError, InputError, Remedy
from portfolio.market.doubt import Doubt
from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, freezes_on
from portfolio.store.database import Database
from portfolio.store.portfolios import stored_portfolio
from portfolio.store.tables import DecisionRecord, TickerChange
from portfolio.user_code import CodeVersion


class DecisionHeading(BaseModel):
    """A decision without its weights. A preview has no `id`; `code` is the user's own that was behind it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    portfolio: str
    as_of: date
    id: int | None
    status: str
    trigger: str
    reason: str
    actor: str
    simulated: bool
    created_at: datetime
    published_at: datetime | None
    effective_on: date | None
    expires_after: date | None
    code_version: str
    code: list[CodeVersion]
    forecast_risk: float | None
    predicted_risk: float | None
    turnover: float
    first_purchase: bool
    beta: float | None
    effective_positions: float
    penalty_strength: float | None
    forecast_tracking_error: float | None
    active_share: float | None
    expected_cost: float | None
    expected_costs: dict[str, float | None] | None
    excluded: dict[str, str]
    kept: dict[str, str]
    exits: dict[str, str]
    notes: list[str]
    fallbacks: list[str]
    breaches: list[str]
    doubts: list[Doubt]
    currency_exposure: dict[str, float]
    exposures: dict[str, float]


class DecisionSummary(DecisionHeading):
    weights: dict[str, float]


@dataclass(frozen=True)
class Targets:
    decision: DecisionSummary
    freezes: list[str]


def published_targets(database: Database, name: str, as_of: date | None = None) -> Targets:
    with database.read() as session:
        stored_portfolio(session, name)
        record = decisions.latest_decision(session, name, up_to=as_of)
        if record is None and as_of is None:
            raise BlockedError(f"{name} has no published targets.", advice=Advice(Remedy.SEE_STATUS))
        if record is None:
            advice = Advice(Remedy.SEE_HISTORY, name)
            raise BlockedError(f"{name} had no published targets by {as_of}.", advice=advice)
        summary = summarise(session, record)
        if as_of is None:
            summary = _for_today(summary, decisions.changed_tickers(session, record.id))
        return Targets(summary, list(map(describe_freeze, freezes_on(session, name))))


def _for_today(summary: DecisionSummary, changed: Mapping[str, TickerChange]) -> DecisionSummary:
    """An old ticker cannot be traded, and may by now be another company's."""
    notes = [_change_in_words(changed[old]) for old in sorted(changed.keys() & summary.weights)]
    names = {old: None if each.merged_share else each.called for old, each in changed.items()}
    kept = {new: why for old, why in summary.kept.items() if (new := names.get(old, old))}
    weights = decisions.under_todays_tickers(summary.weights, changed)
    return summary.model_copy(update={"weights": weights, "kept": kept, "notes": [*summary.notes, *notes]})


def _change_in_words(change: TickerChange) -> str:
    if change.called is None:
        return f"{change.ticker} has been merged or written off, and is left out."
    if change.merged_share is None:
        return f"{change.ticker} is now called {change.called}."
    share = f"{change.merged_share:.0%}"
    return f"{change.ticker} is now part of {change.called}, which takes {share} of its weight."


def decision_history(
    database: Database,
    name: str,
    *,
    unpublished_too: bool = False,
    last: int | None = None,
    weights: bool = True,
) -> list[DecisionHeading]:
    """Oldest first; with `weights`, each is a whole summary."""
    statuses = decisions.STATUSES if unpublished_too else decisions.EVER_PUBLISHED
    with database.read() as session:
        stored_portfolio(session, name)
        records = decisions.list_decisions(session, name, statuses, last)
        return [
            summarise(session, each) if weights else DecisionHeading(**_heading(each)) for each in records
        ]


def find_decision(session: Session, name: str, decision_id: int | None, as_of: date | None) -> DecisionRecord:
    """By its id, or else the latest of any status up to `as_of`."""
    stored_portfolio(session, name)
    if decision_id is None:
        record = decisions.latest_decision(session, name, decisions.STATUSES, as_of)
    else:
        record = session.get(DecisionRecord, decision_id)
    if record is None or record.portfolio != name:
        raise InputError(f"{name} has no such decision.", advice=Advice(Remedy.SEE_HISTORY, name))
    return record


def summarise(session: Session, record: DecisionRecord) -> DecisionSummary:
    rows = decisions.weight_rows(session, record.id)
    weights = {row.ticker: row.weight for row in rows if row.ticker not in record.excluded}
    return DecisionSummary(**_heading(record), weights=weights)


def _heading(record: DecisionRecord) -> dict[str, Any]:
    derived = {
        "trigger": record.triggered_by,
        "code": record.inputs.get("code", []),
        "currency_exposure": record.inputs.get("currency_exposure", {}),
        "exposures": dict(record.inputs.get("exposures", ())),
    }
    return derived | {
        key: getattr(record, key) for key in DecisionHeading.model_fields.keys() - derived.keys()
    }
