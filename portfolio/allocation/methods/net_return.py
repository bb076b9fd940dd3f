"""Expected return net of costs, as the objectives that seek return weigh it against risk."""

from dataclasses import replace

import numpy as np

from portfolio.allocation.methods.method import Task
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance import RiskModel


def net_return_problem(task: Task, risk: RiskModel | None = None) -> Problem:
    """½ w'Σw, less the daily return that is expected after any costs that are weighed. `risk` replaces Σ."""
    costs = cost_problem(task, risk)
    return replace(costs, linear=costs.linear - task.universe.excess_returns)


def cost_problem(task: Task, risk: RiskModel | None = None) -> Problem:
    """½ w'Σw, plus a day's share of any costs that are weighed."""
    universe, trading, count = task.universe, task.trading_term, len(task.limits.current)
    risk = universe.risk_model if risk is None else risk
    if universe.costs is None:
        return Problem(risk, task.limits, trading_cost=trading)
    tariff, holding_days = universe.costs
    # A fee on shorts alone is half a fee on every position, and half a rebate on the net.
    half_fees = np.full(count, tariff.daily_fees / 2)
    return Problem(
        risk,
        task.limits,
        linear=-half_fees,
        holding_cost=half_fees if np.count_nonzero(half_fees) else None,
        trading_cost=np.full(count, trading + tariff.spreads / holding_days),
        # Weights are shares of the invested part, and a smaller part has less impact for its size.
        impact=None if tariff.impact is None else tariff.impact * (task.limits.invested**0.5 / holding_days),
    )
