"""Why a stored decision moved the weights. It needs the database alone."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlmodel import Session

from portfolio.service.decisions import DecisionSummary, find_decision, summarise
from portfolio.store import decisions
from portfolio.store.database import Database
from portfolio.store.tables import DecisionRecord

_SMALLEST_TRADE = 1e-9


@dataclass(frozen=True)
class ExplainedTrade:
    ticker: str
    previous_target: float
    drifted: float
    target: float
    cause: str


@dataclass(frozen=True)
class ActiveWeight:
    ticker: str
    weight: float
    benchmark_weight: float


@dataclass(frozen=True)
class RiskContribution:
    ticker: str
    weight: float
    risk_share: float


class Explanation(DecisionSummary):
    """`changed_settings` has each key's value before and after, and likewise the versions of code.

    expected_returns: yearly and total, for every ticker that was optimised.
    """

    binding: list[str]
    previous_forecast_risk: float | None
    changed_settings: dict[str, tuple[Any, Any]]
    largest_trades: list[ExplainedTrade]
    risk_contributions: list[RiskContribution]
    active_weights: list[ActiveWeight]
    expected_returns: dict[str, float]
    views: list[dict[str, Any]]


def explain(
    database: Database,
    name: str,
    decision_id: int | None = None,
    as_of: date | None = None,
    top: int | None = 10,
) -> Explanation:
    """It lists the `top` trades and risks, or with None, all of them."""
    with database.read() as session:
        return explanation_of(session, find_decision(session, name, decision_id, as_of), top)


def explanation_of(session: Session, record: DecisionRecord, top: int | None = None) -> Explanation:
    summary, rows = summarise(session, record), decisions.weight_rows(session, record.id)
    previous = decisions.published_before(session, record)
    earlier_targets = {} if previous is None else decisions.targets(session, previous.id)
    trades = sorted(rows, key=lambda row: -abs(row.weight - row.previous_weight))[:top]
    # Under risk parity the shares differ by rounding alone, so the larger position comes first.
    risks = sorted(rows, key=lambda row: (-round(abs(row.risk_share), 7), -abs(row.weight)))[:top]
    against = [row for row in rows if row.benchmark_weight is not None]
    actives = sorted(against, key=lambda row: -abs(row.weight - row.benchmark_weight))[:top]
    return Explanation(
        **dict(summary),
        binding=record.binding,
        previous_forecast_risk=None if previous is None else previous.forecast_risk,
        changed_settings={} if previous is None else _changes(previous, record),
        largest_trades=[
            _trade(record, previous, row, earlier_targets.get(row.ticker, 0.0))
            for row in trades
            if abs(row.weight - row.previous_weight) > _SMALLEST_TRADE
        ],
        risk_contributions=[
            RiskContribution(row.ticker, row.weight, row.risk_share)
            for row in risks
            if row.weight and record.forecast_risk is not None
        ],
        active_weights=[
            ActiveWeight(row.ticker, row.weight, row.benchmark_weight)
            for row in actives
            if abs(row.weight - row.benchmark_weight) > _SMALLEST_TRADE
        ],
        expected_returns={row.ticker: row.expected_return for row in rows if row.expected_return is not None},
        views=record.views,
    )


def _changes(previous: DecisionRecord, record: DecisionRecord) -> dict[str, tuple[Any, Any]]:
    before, after = (
        each.settings
        | {f"the {code['kind']} {code['name']}": code["version"] for code in each.inputs.get("code", ())}
        for each in (previous, record)
    )
    if lacking := record.settings.keys() - before.keys():
        # An earlier release lacked these keys, and worked as their defaults do.
        from portfolio.settings.strategy import Strategy

        before |= Strategy.parse({}).model_dump(mode="json", include=set(lacking))
    # New code shows in its key.
    return {key: (before[key], value) for key, value in after.items() if before.get(key, value) != value}


def _trade(
    record: DecisionRecord, previous: DecisionRecord | None, row: Any, earlier: float
) -> ExplainedTrade:
    cause = (
        "new weights or settings" if "weights" in record.inputs["references"] else "new estimates or settings"
    )
    if row.ticker in record.excluded:
        cause = f"excluded: {record.excluded[row.ticker]}"
    elif reason := record.inputs.get("unwinding", {}).get(row.ticker):
        cause = f"being closed in steps: {reason}"
    elif previous is None or record.first_purchase:
        cause = "first purchase" if record.first_purchase else "first targets"
    elif row.ticker in previous.excluded or row.ticker not in previous.inputs["universe"]:
        cause = "newly eligible"
    elif abs(row.weight - earlier) < abs(row.previous_weight - earlier):
        cause = "mostly undoes drift"
    return ExplainedTrade(row.ticker, earlier, row.previous_weight, row.weight, cause)
