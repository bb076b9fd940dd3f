"""Expected return net of costs, as the objectives that seek return weigh it against risk."""

import numpy as np

from portfolio.allocation.methods.method import Task
from portfolio.allocation.solvers.problem import Problem


def net_return_problem(task: Task) -> Problem:
    """½ w'Σw, less the daily return that is expected after any costs that are weighed."""
    universe = task.universe
    excess, trading = universe.excess_returns, task.trading_term
    if universe.costs is None:
        return Problem(universe.risk_model, task.limits, -excess, trading_cost=trading)
    tariff, holding_days = universe.costs
    # A fee on shorts alone is half a fee on every position, and half a rebate on the net.
    half_fees = np.full(len(excess), tariff.daily_fees / 2)
    return Problem(
        universe.risk_model,
        task.limits,
        linear=-excess - half_fees,
        holding_cost=half_fees if np.count_nonzero(half_fees) else None,
        trading_cost=np.full(len(excess), trading + tariff.spreads / holding_days),
        # Weights are shares of the invested part, and a smaller part has less impact for its size.
        impact=None if tariff.impact is None else tariff.impact * (task.limits.invested**0.5 / holding_days),
    )
