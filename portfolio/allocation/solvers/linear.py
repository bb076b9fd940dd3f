"""Questions about the limits alone: is there a portfolio, which is nearest, and which earns most?"""

import math
from dataclasses import replace

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.programme import Programme, UnboundedError
from portfolio.covariance import FactorRisk
from portfolio.units import Vector


def linear_problem(
    limits: Limits, linear: Vector | float = 0.0, trading_cost: Vector | float = 0.0
) -> Problem:
    return Problem(FactorRisk.uncorrelated(np.zeros(len(limits.current))), limits, linear, None, trading_cost)


def is_feasible(limits: Limits) -> bool:
    return Programme(linear_problem(limits)).solve() is not None


def highest_return(limits: Limits, expected: Vector) -> float:
    """Infinite where leverage is unlimited, and minus infinity where the limits conflict."""
    try:
        weights = Programme(linear_problem(limits, -expected)).solve()
    except UnboundedError:
        return math.inf
    return -math.inf if weights is None else float(expected @ weights)


def cheapest(limits: Limits, cost: Vector) -> Vector | None:
    """The weights within the limits with the least cost · w, or None if there is no least."""
    try:
        return Programme(linear_problem(limits, cost)).solve()
    except UnboundedError:
        return None


def nearest_feasible(limits: Limits, target: Vector, max_holdings: int | None = None) -> Vector | None:
    """The allowed weights with the least Σ|w - target|, if there are any. A turnover cap does not count."""
    unlocked = limits.within(limits.lower, limits.upper)
    around = replace(unlocked, current=target, locked=None, max_traded=math.inf)
    programme = Programme(linear_problem(around, trading_cost=1.0))
    return programme.solve() if max_holdings is None else programme.solve_holding_at_most(max_holdings)
