"""Why a stored decision moved the weights. It needs the database alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import Session

from portfolio.reasons import SMALLEST_TRADE, Cause, ExplainedTrade, LimitCost
from portfolio.service.reading.decisions import DecisionSummary, find_decision, summarise
from portfolio.store import decisions
from portfolio.store.controls import review_of
from portfolio.store.database import Database
from portfolio.store.tables import DecisionReasons, DecisionRecord

NOT_RECORDED = "not recorded"
_NOT_TO_TRADE = {
    decisions.SUPERSEDED: "a newer decision was published before it took effect",
    decisions.EXPIRED: "it lapsed or was overtaken before anyone approved it",
    decisions.REJECTED: "it was never published",
}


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
    is_whole: every cause and every limit's cost was worked out. Release 0.1.0 stored none.
    follows: the portfolio's decision before this one, of any status.
    supersedes: the decision that had not yet taken effect when this one was published.
    reviewed_by, review_reason: who approved or rejected it, and why.
    """

    follows: int | None
    supersedes: int | None
    reviewed_by: str | None
    review_reason: str | None
    binding: list[str]
    limits: list[LimitCost]
    is_whole: bool
    previous_forecast_risk: float | None
    changed_settings: dict[str, tuple[Any, Any]]
    largest_trades: list[ExplainedTrade]
    risk_contributions: list[RiskContribution]
    active_weights: list[ActiveWeight]
    expected_returns: dict[str, float]
    views: list[dict[str, Any]]

    def standing(self) -> list[str]:
        """What a reader must know before trading on it, in sentences."""
        lines = []
        if self.reviewed_by is not None:
            verdict = "Rejected" if self.status == decisions.REJECTED else "Approved"
            lines.append(f"{verdict} by {self.reviewed_by}. {self.review_reason}".strip())
        if self.status in _NOT_TO_TRADE:
            lines.append(f"Do not trade on it: {_NOT_TO_TRADE[self.status]}.")
        elif self.supersedes is not None:
            lines.append(
                f"It replaces decision {self.supersedes}, which had not yet taken effect. Its trades come "
                "instead of that decision's, and not on top of them."
            )
        return lines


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


def explanation_of(
    session: Session, record: DecisionRecord, top: int | None = None, reasons: DecisionReasons | None = None
) -> Explanation:
    """`reasons` stand in for the stored ones."""
    summary, rows = summarise(session, record), decisions.weight_rows(session, record.id)
    reasons = reasons or session.get(DecisionReasons, record.id)
    if reasons is None:
        previous = decisions.in_effect_before(session, record)
        limits = [LimitCost(words, [], f"Its cost is {NOT_RECORDED}.") for words in record.binding]
    else:
        previous = None if reasons.since_id is None else session.get(DecisionRecord, reasons.since_id)
        limits = TypeAdapter(list[LimitCost]).validate_python(reasons.limits)
    earlier_targets = {} if previous is None or reasons else decisions.targets(session, previous.id)
    trades = sorted(rows, key=lambda row: -abs(row.weight - row.previous_weight))[:top]
    # Under risk parity the shares differ by rounding alone, so the larger position comes first.
    risks = sorted(rows, key=lambda row: (-round(abs(row.risk_share), 7), -abs(row.weight)))[:top]
    against = [row for row in rows if row.benchmark_weight is not None]
    actives = sorted(against, key=lambda row: -abs(row.weight - row.benchmark_weight))[:top]
    before = decisions.decision_before(session, record)
    review = review_of(session, record.portfolio, record.id)
    return Explanation(
        **dict(summary),
        follows=None if before is None else before.id,
        supersedes=decisions.superseded_by(session, record),
        reviewed_by=None if review is None else review.actor,
        review_reason=None if review is None else review.reason,
        binding=record.binding,
        limits=limits,
        is_whole=reasons is not None and reasons.is_whole,
        previous_forecast_risk=None if previous is None else previous.forecast_risk,
        changed_settings={} if previous is None else _changes(previous, record),
        largest_trades=_trades(trades, reasons, earlier_targets),
        risk_contributions=[
            RiskContribution(row.ticker, row.weight, row.risk_share)
            for row in risks
            if row.weight and record.forecast_risk is not None
        ],
        active_weights=[
            ActiveWeight(row.ticker, row.weight, row.benchmark_weight)
            for row in actives
            if abs(row.weight - row.benchmark_weight) > SMALLEST_TRADE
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


def _trades(
    rows: Sequence[Any], stored: DecisionReasons | None, earlier: Mapping[str, float]
) -> list[ExplainedTrade]:
    groups = {ticker: group for group in (stored.trades if stored else ()) for ticker in group["tickers"]}
    trades = []
    for row in (row for row in rows if abs(row.weight - row.previous_weight) > SMALLEST_TRADE):
        last = earlier.get(row.ticker, 0.0)
        reason: dict[str, Any] = {"cause": NOT_RECORDED}
        if group := groups.get(row.ticker):
            last, parts = group["tickers"][row.ticker]
            parts = {Cause(cause): size for cause, size in parts.items()}
            reason = {"cause": group["cause"], "stopped_by": group["stopped_by"]}
            reason |= {"kind": Cause(group["kind"]), "parts": parts}
        trades.append(ExplainedTrade(row.ticker, last, row.previous_weight, row.weight, **reason))
    return trades
