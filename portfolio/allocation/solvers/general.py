"""The general path: cvxpy with Clarabel. It is slower, and takes over where the working set fails."""

import math
import warnings
from typing import Any

import numpy as np

from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.tails import DrawdownTail, Tail
from portfolio.covariance.risk_model import FactorRisk, RidgedRisk, RiskModel
from portfolio.errors import SolverError
from portfolio.units import Vector

_DUST = 1e-7


def solve_general(problem: Problem, tail: Tail | None = None) -> Vector:
    """An interior-point solver stops just short of bounds, so near misses are pinned and it runs again."""
    limits = problem.limits
    weights = _solve_between(problem, tail, limits.lower, limits.upper)
    if weights is None:
        raise SolverError("No solver found the optimum. Try a better conditioned estimator: ledoit_wolf.")
    lower, upper = limits.lower.copy(), limits.upper.copy()
    for point in (limits.lower, limits.upper, limits.clip(limits.current), limits.clip(0 * weights)):
        near = np.abs(weights - point) < _DUST
        lower[near] = upper[near] = point[near]
    pinned = _solve_between(problem, tail, lower, upper)
    return weights if pinned is None else pinned


def _solve_between(problem: Problem, tail: Tail | None, lower: Vector, upper: Vector) -> Vector | None:
    import cvxpy as cp

    limits, unit = problem.limits, problem.average_variance
    weights = cp.Variable(len(lower))
    trades = cp.abs(weights - limits.current)
    cost = _variance(problem.risk, weights, unit) / 2
    cost += cp.sum(cp.multiply(problem.linear / unit, weights))
    if problem.holding_cost is not None:
        cost += problem.holding_cost / unit @ cp.abs(weights)
    if problem.charges_trades:
        cost += cp.sum(cp.multiply(problem.trading_cost / unit, trades))
    if problem.impact is not None:
        cost += problem.impact / unit @ cp.power(trades, 1.5)
    caps = ((cp.norm1(weights), limits.max_gross), (cp.sum(trades), limits.max_traded))
    constraints = [total <= cap for total, cap in caps if cap < math.inf]
    if tail is not None:
        losses = tail.returns / -tail.typical_loss @ weights
        if isinstance(tail, DrawdownTail):
            daily, losses = losses, cp.Variable(len(tail.returns), nonneg=True)
            constraints += [losses[0] >= daily[0], losses[1:] >= losses[:-1] + daily[1:]]
        threshold = cp.Variable()
        cost += tail.typical_loss / unit * (threshold + cp.sum(cp.pos(losses - threshold)) / tail.days)
    for values, low, high in (
        (weights, lower, upper),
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
    return None if weights.value is None else np.clip(weights.value, lower, upper)


def _variance(risk: RiskModel, weights: Any, unit: float) -> Any:
    import cvxpy as cp

    if isinstance(risk, RidgedRisk):
        return _variance(risk.base, weights, unit) + risk.ridge / unit * cp.sum_squares(weights)
    if not isinstance(risk, FactorRisk):
        return cp.quad_form(weights, cp.psd_wrap(risk.dense() / unit))
    specific = cp.sum_squares(cp.multiply(np.sqrt(risk.specific / unit), weights))
    return (
        specific + cp.sum_squares(risk.loadings.T / unit**0.5 @ weights) if risk.loadings.size else specific
    )
