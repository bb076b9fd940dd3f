"""A backtest and its result."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from portfolio.decision import Decision, Evidence
from portfolio.errors import InputError
from portfolio.evaluation.walk import Walk, walk_together
from portfolio.strategy import Strategy
from portfolio.units import annual_risk


class Backtest:
    """What the job would have done. Tables are built when first asked for."""

    def __init__(self, walk: Walk) -> None:
        if walk.failure is not None:
            raise walk.failure
        self.walk = walk
        self.strategy = walk.strategy
        self.decisions: list[Decision] = walk.decisions
        self._history = walk.evidence.history

    @cached_property
    def weights(self) -> pd.DataFrame:
        """One row of targets for each decision date."""
        days = self._history.days[[decision.day for decision in self.decisions]]
        targets = np.array([decision.targets for decision in self.decisions])
        return pd.DataFrame(targets, index=days, columns=list(self._history.tickers))

    @cached_property
    def rows(self) -> slice:
        """The rows with a track record. The day of the first purchase counts only if it cost something."""
        ledger = self.walk.ledger
        if ledger.opened is None:
            return slice(0, 0)
        return slice(ledger.opened + (ledger.costs[ledger.opened] == 0), self.walk.end + 1)

    @cached_property
    def returns(self) -> pd.Series:
        """Daily, net of costs."""
        return pd.Series(self.walk.ledger.returns[self.rows], self._history.days[self.rows], name="return")

    @cached_property
    def summary(self) -> dict[str, float]:
        later = [decision.turnover for decision in self.decisions if not decision.first_purchase]
        return {
            "realized_risk": annual_risk(self.returns.var()),
            "forecast_risk": float(np.mean([decision.forecast_risk for decision in self.decisions])),
            "turnover": float(np.mean(later)) if later else 0.0,
        }


def run_backtest(
    evidence: Evidence,
    strategy: Strategy,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Backtest:
    walk = Walk(evidence, strategy, *backtest_rows(evidence, strategy, start, end))
    walk_together([walk], on_progress)
    return Backtest(walk)


def backtest_rows(
    evidence: Evidence, strategy: Strategy, start: pd.Timestamp | None, end: pd.Timestamp | None
) -> tuple[int, int]:
    """The rows of the first decision and of the last day.

    Without `start`, the first decision waits for a full window, or for a year's history at least where the
    default window is longer than half of the prices.
    """
    days = evidence.history.days
    last = len(days) - 1 if end is None else int(days.searchsorted(end, side="right")) - 1
    if start is not None:
        first = int(days.searchsorted(start))
    elif "window" in strategy.model_fields_set or strategy.window <= len(days) // 2:
        first = strategy.window
    else:
        first = strategy.returns_needed(len(days) // 2)
    if last < first + strategy.execution_lag + 2:
        span = f"The prices run from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d} ({len(days)} days)"
        if start is None:
            raise InputError(f"{span}, which leaves nothing to test after the first {first} days of history.")
        raise InputError(f"{span}, which leaves nothing to test between the start and the end.")
    return first, last
