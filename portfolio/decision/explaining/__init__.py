"""Why a decision trades and what its limits cost, found by making it again with one thing changed."""

import math
import time

from portfolio.decision.explaining.causes import explained_trades
from portfolio.decision.explaining.earlier import Earlier
from portfolio.decision.explaining.limit_costs import NO_TIME, limit_costs, limits_by_ticker
from portfolio.decision.fitting import Fitter
from portfolio.decision.result import Decision
from portfolio.decision.threads import threads_for
from portfolio.reasons import Reasons

__all__ = ["MOST_SECONDS", "Earlier", "reasons_for"]

# The time for reasons that nobody asked for, as in the job, which holds a lock meanwhile.
MOST_SECONDS = 10.0


def reasons_for(
    decision: Decision, earlier: Earlier | None, fitter: Fitter | None = None, seconds: float = math.inf
) -> Reasons:
    """`fitter` is the one that made the decision. No solve starts once `seconds` have passed."""
    fitter, deadline = fitter or Fitter(decision.market), time.monotonic() + seconds
    with threads_for(len(decision.targets)):
        trades = explained_trades(decision, earlier, limits_by_ticker(decision), fitter, deadline)
        limits = limit_costs(decision, fitter, deadline)
    is_whole = time.monotonic() <= deadline and all(each.cost != NO_TIME for each in limits)
    return Reasons(trades, limits, is_whole)
