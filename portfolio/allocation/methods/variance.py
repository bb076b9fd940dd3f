"""Each objective, solved within given limits."""

from portfolio.allocation.limits import Limits
from portfolio.allocation.parity import equal_weight, risk_parity
from portfolio.allocation.penalties import solve_penalised
from portfolio.allocation.result import Record
from portfolio.allocation.settings import AllocationSettings
from portfolio.allocation.sharpe import max_sharpe
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError
from portfolio.units import TRADING_DAYS, Vector


def variance_problem(settings: AllocationSettings, universe: Universe, limits: Limits) -> Problem:
    """Minimum variance or mean-variance, divided through so that the risk term is ½ w'Σw."""
    with_returns = settings.objective == "mean_variance"
    divisor = 2 * settings.risk_aversion if with_returns else 2.0
    # The penalty is annual and one-way; the problem is daily and counts both ways.
    trading_cost = 0.0 if universe.first_purchase else settings.turnover_penalty / TRADING_DAYS / 2
    linear = -universe.excess_returns / divisor if with_returns else 0.0
    return Problem(universe.matrix, limits, linear, trading_cost=trading_cost / divisor)


def optimise(
    settings: AllocationSettings, universe: Universe, limits: Limits, warm: Vector | None, record: Record
) -> Vector:
    if settings.objective in ("risk_parity", "equal_weight"):
        net = limits.bands[0]
        budget = min(max(1 - universe.outside_net / limits.invested, net.low), net.high, limits.max_gross)
        budget = max(min(budget, float(limits.upper.sum())), net.low)
        if budget <= 0:
            raise InfeasibleError(
                "Locked positions and limits leave nothing to spread over the other tickers."
            )
        if settings.objective == "equal_weight":
            return equal_weight(limits, budget, record)
        return risk_parity(universe.matrix, limits, budget, warm, record)

    problem = variance_problem(settings, universe, limits)
    if (problem.trading_cost or limits.max_traded < float("inf")) and limits.current.any():
        warm = limits.current
    if settings.objective == "max_sharpe":
        return max_sharpe(problem, universe.excess_returns, warm, record)
    if settings.penalty or settings.max_holdings:
        return solve_penalised(problem, settings, universe, warm, record)
    return solve(problem, warm, record)
