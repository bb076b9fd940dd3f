"""A backtest decision by decision."""

import numpy as np
import pandas as pd

from portfolio.covariance.window import Window
from portfolio.decision import Decision
from portfolio.research.diversification import evenness, weight_measures
from portfolio.research.reliability import holding_period_risks
from portfolio.research.tails import shortfall_contributions
from portfolio.research.walk import Walk

AVERAGED = (
    "predicted_risk",
    "positions",
    "effective_positions",
    "n90",
    "gross_exposure",
    "short_ratio",
    "d_l0",
    "d_w",
    "d_r",
    "d_er",
)


def period_table(walk: Walk) -> pd.DataFrame:
    """A decision's holding period runs from the day after it takes effect to the day the next one does."""
    rows = np.array([decision.day for decision in walk.decisions])
    dates = walk.market.history.days[rows].rename("date")
    table = pd.DataFrame(map(_describe, walk.decisions), index=dates)
    first_days = np.minimum(rows + walk.strategy.execution_lag, walk.end) + 1
    table.insert(0, "trigger", walk.triggers)
    table.insert(
        3,
        "realized_risk",
        holding_period_risks(walk.ledger.returns[: walk.end + 1], first_days, walk.market.year_days),
    )
    if (benchmark := walk.market.benchmark) is not None:
        active = (walk.ledger.returns - benchmark.returns)[: walk.end + 1]
        for name in ("active_share", "forecast_tracking_error"):
            table[name] = np.array([getattr(decision, name) for decision in walk.decisions], float)
        table["tracking_error"] = holding_period_risks(active, first_days, walk.market.year_days)
    return table


def _describe(decision: Decision) -> dict[str, object]:
    shortfalls = np.empty(0)
    if len(decision.measured):
        gapless_returns = Window.of(decision.window_returns).returns
        shortfalls = shortfall_contributions(decision.targets[decision.measured], gapless_returns)
    strength = decision.allocation.penalty_strength
    return {
        "forecast_risk": decision.forecast_risk,
        "predicted_risk": decision.predicted_risk,
        "turnover": np.nan if decision.first_purchase else decision.turnover,
        "eligible": len(decision.columns),
        **weight_measures(decision.targets[decision.listed_mask]),
        "d_r": evenness(decision.variance_contributions),
        "d_er": evenness(shortfalls),
        "penalty_strength": np.nan if strength is None else strength,
        "fallbacks": " ".join(decision.allocation.fallbacks),
    }
