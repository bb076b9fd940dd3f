"""Why a stored decision moved the weights."""

from datetime import date
from typing import Any

from sqlmodel import Session, col, select

from portfolio.errors import InputError
from portfolio.store import decisions
from portfolio.store.portfolios import stored_portfolio
from portfolio.store.tables import DecisionRecord

_SMALLEST_TRADE = 1e-9


def find_decision(session: Session, name: str, decision_id: int | None, as_of: date | None) -> DecisionRecord:
    """By its id, or else the latest of any status up to `as_of`."""
    stored_portfolio(session, name)
    if decision_id is None:
        record = decisions.latest_decision(session, name, decisions.STATUSES, as_of)
    else:
        record = session.get(DecisionRecord, decision_id)
    if record is None or record.portfolio != name:
        raise InputError(f"{name} has no such decision. `rebalancer history {name} --all` lists them.")
    return record


def explain(session: Session, record: DecisionRecord, top: int) -> dict[str, Any]:
    rows = decisions.weight_rows(session, record.id)
    previous = _previous_publication(session, record)
    earlier_targets = {} if previous is None else decisions.targets(session, previous.id)
    trades = sorted(rows, key=lambda row: -abs(row.weight - row.previous_weight))[:top]
    risks = sorted(rows, key=lambda row: -abs(row.risk_share))[:top]
    return decisions.describe_decision(session, record) | {
        "binding": record.binding,
        "previous_forecast_risk": previous and previous.forecast_risk,
        "changed_settings": {} if previous is None else _changes(previous.settings, record.settings),
        "largest_trades": [
            {
                "ticker": row.ticker,
                "previous_target": earlier_targets.get(row.ticker, 0.0),
                "drifted": row.previous_weight,
                "target": row.weight,
                "cause": _cause(record, previous, row, earlier_targets.get(row.ticker, 0.0)),
            }
            for row in trades
            if abs(row.weight - row.previous_weight) > _SMALLEST_TRADE
        ],
        "risk_contributions": [
            {"ticker": row.ticker, "weight": row.weight, "risk_share": row.risk_share}
            for row in risks
            if row.weight
        ],
    }


def _previous_publication(session: Session, record: DecisionRecord) -> DecisionRecord | None:
    table = DecisionRecord
    earlier = (table.portfolio == record.portfolio, table.status == decisions.PUBLISHED, table.id < record.id)
    return session.exec(select(table).where(*earlier).order_by(col(table.id).desc()).limit(1)).first()


def _changes(before: dict[str, Any], after: dict[str, Any]) -> dict[str, list[Any]]:
    return {key: [before.get(key), value] for key, value in after.items() if before.get(key) != value}


def _cause(record: DecisionRecord, previous: DecisionRecord | None, row: Any, earlier_target: float) -> str:
    if row.ticker in record.excluded:
        return f"excluded: {record.excluded[row.ticker]}"
    if previous is None or record.first_purchase:
        return "first purchase" if record.first_purchase else "first targets"
    if row.ticker in previous.excluded or row.ticker not in previous.inputs["universe"]:
        return "newly eligible"
    if abs(row.weight - earlier_target) < abs(row.previous_weight - earlier_target):
        return "mostly undoes drift"
    return "new estimates or settings"
