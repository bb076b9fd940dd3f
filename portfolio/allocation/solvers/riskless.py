"""Makes the optimum unique where assets have no variance to tell their weights apart."""

from dataclasses import replace

import numpy as np

from portfolio.allocation.limits import Box, Limits
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.working_set import solve_by_working_set
from portfolio.covariance import FactorRisk
from portfolio.units import Mask, Vector

_DUST = 1e-7
# Riskless assets whose returns and costs differ by less than this share of them count as alike.
_ALIKE = 1e-4


def pinned(limits: Limits, assets: Mask, weights: Vector) -> Limits:
    """These limits with `assets` held at their `weights`."""
    lower, upper = (np.where(assets, weights, bound) for bound in (limits.lower, limits.upper))
    return replace(limits, boxes=(Box("fixed positions", lower, upper),))


def with_ties_broken(problem: Problem, weights: Vector) -> Vector:
    """Of the optima, which share their risky weights, the one that spreads the riskless ones most evenly."""
    limits, risky = problem.limits, ~problem.riskless
    if problem.impact is not None:
        # Impact tells weights apart, as risk does.
        risky = risky | (problem.impact > 0)
    costs = (
        problem.linear,
        problem.trading_cost,
        0.0 if problem.holding_cost is None else problem.holding_cost,
    )
    steepest = max(float(np.abs(np.where(risky, 0.0, cost)).max()) for cost in costs)
    evenness = FactorRisk.uncorrelated(np.full(len(weights), _ALIKE * steepest or 1.0))
    # Risk is flat around a portfolio that has none, so the search stops a little short of it.
    swept = limits.clip(np.where(np.abs(weights) < _DUST, 0.0, weights))
    for start in (swept, weights):
        even = solve_by_working_set(
            replace(problem, risk=evenness, limits=pinned(limits, risky, start)), start
        )
        if even is not None:
            return even
    return weights
