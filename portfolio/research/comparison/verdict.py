"""One mandate's ranking in a sentence."""

from typing import Any

import pandas as pd

from portfolio.research.significance import CONFIDENCE, FEWEST_DAYS


def label(row: Any) -> str:
    return f"{row.estimator} on {row.window} days"


def verdict(rows: pd.DataFrame) -> str:
    """`rows` are a ranking's rows of one mandate, best first."""
    winner, *others = rows.itertuples()
    risk = f"{winner.realized_risk:.2%}"
    if not others:
        return f"Under {winner.mandate}, only {label(winner)} ran, and it realised a risk of {risk}."
    second = others[0]
    opening = f"Under {winner.mandate}, {label(winner)} realised the least risk, {risk}"
    if pd.isna(second.gap_low):
        return f"{opening}, but fewer than {FEWEST_DAYS} days are too few to tell its lead from noise."
    lead = (
        f"its lead of {100 * second.gap:.2f} points over {label(second)} ({CONFIDENCE:.0%} interval "
        f"{100 * second.gap_low:.2f} to {100 * second.gap_high:.2f}, allowing for a choice among {len(rows)})"
    )
    tied = [row for row in others if row.gap_low <= 0]
    if not tied:
        return f"{opening}, and {lead} is more than noise."
    if second.gap_low > 0:
        return f"{opening}, and {lead} is more than noise, but its lead over {label(tied[0])} is not."
    beaten = len(others) - len(tied)
    rest = f"; it clearly beats {beaten or 'none'} of the {len(others)} others" if len(others) > 1 else ""
    return f"{opening}, but {lead} is within noise{rest}."
