"""Storing a comparison's ranking, and reading the latest."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from sqlmodel import Session, col, select

from portfolio.store.tables import Comparison, ComparisonRow


def store_comparison(session: Session, portfolio: str, result: Mapping[str, Any]) -> Comparison:
    """`result` is a ranking's `to_dict()`. Earlier comparisons are kept."""
    comparison = Comparison(
        portfolio=portfolio,
        first_day=date.fromisoformat(result["start"]),
        last_day=date.fromisoformat(result["end"]),
        verdict=" ".join([*result["verdicts"].values(), *result["warnings"]]),
    )
    session.add(comparison)
    session.flush()
    for row in [*result["ranking"], *result["failures"]]:
        renamed = {"comparison_id": comparison.id, "window_days": row["window"], "failure": row.get("cause")}
        session.add(ComparisonRow(**{name: row.get(name) for name in ComparisonRow.model_fields} | renamed))
    return comparison


def latest_comparison(session: Session, portfolio: str) -> Comparison | None:
    query = select(Comparison).where(Comparison.portfolio == portfolio)
    return session.exec(query.order_by(col(Comparison.id).desc()).limit(1)).first()


def comparison_rows(session: Session, comparison_id: int) -> Sequence[ComparisonRow]:
    """Best first within each mandate, and failures last."""
    query = select(ComparisonRow).where(ComparisonRow.comparison_id == comparison_id)
    return session.exec(query.order_by(ComparisonRow.mandate, col(ComparisonRow.rank).nulls_last())).all()
