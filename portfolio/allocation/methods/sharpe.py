"""Maximum Sharpe ratio, as the point of the efficient frontier whose risk tolerance is variance / return."""

from dataclasses import replace

import numpy as np

from portfolio.allocation.result import Record
from portfolio.allocation.roots import find_root
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.linear import highest_return
from portfolio.allocation.solvers.problem import Problem
from portfolio.units import Vector

_ENDLESS_GROSS = 1e4
_ENDLESS = "The Sharpe ratio keeps rising as leverage grows"


class _NoMaximumError(Exception):
    """The message says why the Sharpe ratio has no useful maximum."""


def max_sharpe(least_risk: Problem, excess: Vector, start: Vector | None, record: Record) -> Vector:
    """Minimum variance takes over, and is recorded, where the ratio has no positive maximum."""
    try:
        return _tangency(least_risk, excess, start, record)
    except _NoMaximumError as reason:
        record.fall_back("min_variance_for_max_sharpe", f"{reason}, so minimum variance replaced max_sharpe.")
        return solve(least_risk, start, record)


def _tangency(least_risk: Problem, excess: Vector, start: Vector | None, record: Record) -> Vector:
    matrix, limits = least_risk.matrix, least_risk.limits
    weights = solve(least_risk, None, record) if start is None else start
    start_variance = float(weights @ matrix @ weights) or least_risk.average_variance
    rewarded = False

    def gap(tolerance: float) -> float:
        nonlocal weights, rewarded
        weights = solve(replace(least_risk, linear=-tolerance * excess), weights, record)
        rewarded = rewarded or float(excess @ weights) > 0 or highest_return(limits, excess) > 0
        if not rewarded:
            raise _NoMaximumError("No portfolio within the limits is expected to beat the risk-free rate")
        # The numerator is linear in the tolerance until another limit binds, so the search is short.
        variance = float(weights @ matrix @ weights)
        error = (tolerance * float(excess @ weights) - variance) / min(start_variance, variance or np.inf)
        if error <= 0 and np.abs(weights).sum() > _ENDLESS_GROSS:
            raise _NoMaximumError(_ENDLESS)
        return error

    typical_return = max(float(excess @ weights), 0.1 * float(np.abs(excess).mean())) or 1.0
    if find_root(gap, start_variance / typical_return) is None:
        raise _NoMaximumError("The best expected return is too close to the risk-free rate")
    if np.abs(weights).sum() > _ENDLESS_GROSS:
        raise _NoMaximumError(_ENDLESS)
    return weights
