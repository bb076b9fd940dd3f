"""One mandate's ranking in a sentence."""

import pandas as pd

from portfolio.research.criteria import Criterion
from portfolio.research.significance import CONFIDENCE, FEWEST_DAYS


def verdict(rows: pd.DataFrame, criterion: Criterion) -> str:
    """`rows` are a ranking's rows of one mandate, best first."""
    winner, *others = rows.itertuples()
    noun, value = criterion.noun, criterion.text(getattr(winner, criterion.name))
    if not others:
        return f"Under {winner.mandate}, only {winner.candidate} ran, and it realised a {noun} of {value}."
    second, best = others[0], "highest" if criterion.higher_is_better else "least"
    opening = f"Under {winner.mandate}, {winner.candidate} realised the {best} {noun}, {value}"
    if pd.isna(second.gap_low):
        return f"{opening}, but fewer than {FEWEST_DAYS} days are too few to tell its lead from noise."
    gap, low, high = map(criterion.gap_text, (second.gap, second.gap_low, second.gap_high))
    lead = (
        f"its lead of {gap}{criterion.gap_unit} over {second.candidate} ({CONFIDENCE:.0%} interval "
        f"{low} to {high}, allowing for a choice among {len(rows)})"
    )
    tied = [row for row in others if row.gap_low <= 0]
    if not tied:
        return f"{opening}, and {lead} is more than noise."
    if second.gap_low > 0:
        return f"{opening}, and {lead} is more than noise, but its lead over {tied[0].candidate} is not."
    beaten = len(others) - len(tied)
    rest = f"; it clearly beats {beaten or 'none'} of the {len(others)} others" if len(others) > 1 else ""
    return f"{opening}, but {lead} is within noise{rest}."
