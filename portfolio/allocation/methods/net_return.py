"""Expected return net of costs, as the objectives that seek return weigh it against risk."""

import numpy as np

from portfolio.allocation.methods.method import Task
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance import RiskModel


def net_return_problem(task: Task, risk: RiskModel | None = None) -> Problem:
    """½ w'Σw, less the daily return that is expected after any costs that are weighed. `risk` replaces Σ."""
    universe = task.universe
    risk = universe.risk_model if risk is None else risk
    excess, trading = universe.excess_returns, task.trading_term
    if universe.costs is None:
        return Problem(risk, task.limits, -excess, trading_cost=trading)
    tariff, holding_days = universe.costs
    # A fee on shorts alone is half a fee on every position, and half a rebate on the net.
    half_fees = np.full(len(excess), tariff.daily_fees / 2)
    return Problem(
        risk,
        task.limits,
        linear=-excess - half_fees,
        holding_cost=half_fees if np.count_nonzero(half_fees) else None,
        trading_cost=np.full(len(excess), trading + tariff.spreads / holding_days),
        # Weights are shares of the invested part, and a smaller part has less impact for its size.
        impact=None if tariff.impact is None else tariff.impact * (task.limits.invested**0.5 / holding_days),
    )
