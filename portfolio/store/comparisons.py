"""Storing a comparison's ranking, and reading the latest."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from sqlmodel import Session, col, select

from portfolio.store.tables import Comparison, ComparisonRow


def store_comparison(session: Session, portfolio: str, result: Mapping[str, Any]) -> Comparison:
    """`result` is a ranking's `to_dict()`. Earlier comparisons are kept."""
    advice = result["recommendations"].values()
    comparison = Comparison(
        portfolio=portfolio,
        first_day=date.fromisoformat(result["start"]),
        last_day=date.fromisoformat(result["end"]),
        verdict=" ".join([*result["verdicts"].values(), *result["warnings"]]),
        measure=result["measure"],
        recommendation="\n".join(line for each in advice for line in (each["text"], *each["lines"])),
        beaten=next((each["beaten"] for each in advice if each["beaten"] is not None), None),
    )
    session.add(comparison)
    session.flush()
    for row in [*result["ranking"], *result["failures"]]:
        renamed = {
            "comparison_id": comparison.id,
            "window_days": row["window"],
            "is_current": row.get("current"),
            "measured": row.get(result["measure"]),
            "failure": row.get("cause"),
        }
        session.add(ComparisonRow(**{name: row.get(name) for name in ComparisonRow.model_fields} | renamed))
    return comparison


def latest_comparison(session: Session, portfolio: str) -> Comparison | None:
    query = select(Comparison).where(Comparison.portfolio == portfolio)
    return session.exec(query.order_by(col(Comparison.id).desc()).limit(1)).first()
