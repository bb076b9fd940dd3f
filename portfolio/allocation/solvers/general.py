"""The general path: cvxpy with Clarabel. It is slower, and takes over where the working set fails."""

import math
import warnings
from typing import Any

import numpy as np

from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.tails import DrawdownTail, Tail
from portfolio.covariance.risk_model import FactorRisk, RidgedRisk, RiskModel
from portfolio.errors import SolverError
from portfolio.units import Indices, Mask, Vector

_DUST = 1e-7
# The first days to solve on, as a multiple of those in the tail.
_SPARE_DAYS = 3


def solve_general(problem: Problem, tail: Tail | None = None, guess: Vector | None = None) -> Vector:
    """An interior-point solver stops just short of bounds, so near misses are pinned and it runs again.

    `guess` only saves time.
    """
    limits = problem.limits
    weights = _solve_on_bad_days(problem, tail, limits.lower, limits.upper, guess)
    if weights is None:
        raise SolverError("No solver found the optimum. Try a better conditioned estimator: ledoit_wolf.")
    lower, upper = limits.lower.copy(), limits.upper.copy()
    for point in (limits.lower, limits.upper, limits.clip(limits.current), limits.clip(0 * weights)):
        near = np.abs(weights - point) < _DUST
        lower[near] = upper[near] = point[near]
    pinned = _solve_on_bad_days(problem, tail, lower, upper, weights)
    return weights if pinned is None else pinned


def _solve_on_bad_days(
    problem: Problem, tail: Tail | None, lower: Vector, upper: Vector, guess: Vector | None
) -> Vector | None:
    """CVaR rests on few days. Once they hold the answer's own worst days, it is the answer for all."""
    if tail is None or guess is None or isinstance(tail, DrawdownTail):
        return _solve_between(problem, tail, lower, upper, slice(None))
    count, known = math.ceil(tail.days), np.zeros(len(tail.returns), dtype=bool)
    worst_first = np.argsort(tail.returns @ guess)
    while True:
        known[worst_first[: _SPARE_DAYS * count]] = True
        if (weights := _solve_between(problem, tail, lower, upper, known)) is None:
            return _solve_between(problem, tail, lower, upper, slice(None))
        worst_first = np.argsort(tail.returns @ weights)
        if known[worst_first[:count]].all():
            return weights


def _solve_between(
    problem: Problem, tail: Tail | None, lower: Vector, upper: Vector, days: Mask | slice
) -> Vector | None:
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
    if tail is not None:
        losses = tail.returns[days] / -tail.typical_loss @ weights
        if isinstance(tail, DrawdownTail):
            daily, losses = losses, cp.Variable(len(tail.returns), nonneg=True)
            constraints += [losses[0] >= daily[0], losses[1:] >= losses[:-1] + daily[1:]]
        threshold = cp.Variable()
        cost += tail.typical_loss / unit * (threshold + cp.sum(cp.pos(losses - threshold)) / tail.days)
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
