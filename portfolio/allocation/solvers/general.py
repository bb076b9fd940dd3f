"""The general path: cvxpy with Clarabel. It is slower, and takes over where the working set fails."""

import math
import warnings
from typing import Any

import numpy as np

from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance.risk_model import FactorRisk, RidgedRisk, RiskModel
from portfolio.errors import SolverError
from portfolio.units import Indices, Vector

_DUST = 1e-7


def solve_general(problem: Problem) -> Vector:
    """An interior-point solver stops just short of bounds, so near misses are pinned and it runs again."""
    limits = problem.limits
    weights = _solve_between(problem, limits.lower, limits.upper)
    if weights is None:
        raise SolverError("No solver found the optimum. Try a better conditioned estimator: ledoit_wolf.")
    lower, upper = limits.lower.copy(), limits.upper.copy()
    for point in (limits.lower, limits.upper, limits.clip(limits.current), limits.clip(0 * weights)):
        near = np.abs(weights - point) < _DUST
        lower[near] = upper[near] = point[near]
    pinned = _solve_between(problem, lower, upper)
    return weights if pinned is None else pinned


def _solve_between(problem: Problem, lower: Vector, upper: Vector) -> Vector | None:
    import cvxpy as cp
    from scipy import sparse

    limits, unit = problem.limits, problem.average_variance
    # Pinned weights are left out, since the time grows with the cube of the others.
    free = np.flatnonzero(lower < upper) if (lower < upper).any() else np.arange(len(lower))
    moving, pinned = cp.Variable(len(free)), lower.copy()
    pinned[free] = 0.0
    weights = pinned + sparse.eye_array(len(lower), format="csc")[:, free] @ moving
    trades = cp.abs(weights - limits.current)
    cost = _variance(problem.risk, free, moving, unit) / 2
    cost += problem.risk.times(pinned)[free] / unit @ moving
    cost += cp.sum(cp.multiply(problem.linear / unit, weights))
    if problem.holding_cost is not None:
        cost += problem.holding_cost / unit @ cp.abs(weights)
    if problem.charges_trades:
        cost += cp.sum(cp.multiply(problem.trading_cost / unit, trades))
    if problem.impact is not None:
        cost += problem.impact / unit @ cp.power(trades, 1.5)
    caps = ((cp.norm1(weights), limits.max_gross), (cp.sum(trades), limits.max_traded))
    constraints = [total <= cap for total, cap in caps if cap < math.inf]
    for values, low, high in (
        (moving, lower[free], upper[free]),
        (limits.rows @ weights, limits.row_low, limits.row_high),
    ):
        fixed = low == high
        floored, capped = np.isfinite(low) & ~fixed, np.isfinite(high) & ~fixed
        constraints += [values[fixed] == low[fixed]] if fixed.any() else []
        constraints += [values[floored] >= low[floored]] if floored.any() else []
        constraints += [values[capped] <= high[capped]] if capped.any() else []
    try:
        # An inaccurate result is judged by the check of solved weights, not by a warning.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            cp.Problem(cp.Minimize(cost), constraints).solve(
                solver=cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-11, tol_feas=1e-11
            )
    except cp.SolverError:
        return None
    return None if moving.value is None else np.clip(weights.value, lower, upper)


def _variance(risk: RiskModel, among: Indices, weights: Any, unit: float) -> Any:
    import cvxpy as cp

    if isinstance(risk, RidgedRisk):
        return _variance(risk.base, among, weights, unit) + risk.ridge / unit * cp.sum_squares(weights)
    risk = risk.among(among)
    if not isinstance(risk, FactorRisk):
        return cp.quad_form(weights, cp.psd_wrap(risk.dense() / unit))
    specific = cp.sum_squares(cp.multiply(np.sqrt(risk.specific / unit), weights))
    return (
        specific + cp.sum_squares(risk.loadings.T / unit**0.5 @ weights) if risk.loadings.size else specific
    )
