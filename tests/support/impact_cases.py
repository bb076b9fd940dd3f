"""Random problems with market impact, and a cvxpy oracle written straight from the formula."""

import math
from dataclasses import replace

import cvxpy as cp
import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance import FactorRisk
from tests.support.allocation_cases import constraints_of, random_case, tight_minimum


def random_problem(seed, sizes=(2, 3, 5, 10, 20, 40, 100)):
    """The settings and universe of a random mandate, and its problem with spreads, impact and fees."""
    settings, universe = random_case(seed, sizes)
    rng, size = np.random.default_rng([seed, 1]), len(universe.tickers)
    risk = universe.risk_model
    if rng.random() < 0.5:
        loadings = 0.004 * rng.normal(size=(size, rng.integers(1, 8)))
        risk = FactorRisk(loadings, rng.uniform(0.003, 0.025, size) ** 2)
    tolerance = rng.choice([0.001, 0.01, 0.1, 1.0])
    fees = rng.choice([0, 1e-5, 3e-4]) * rng.random(size)
    rows = [row for constraint in settings.policy.constraints for row in constraint.rows(universe)]
    problem = Problem(
        risk,
        Limits.of(universe.tickers, universe.current, rows),
        linear=-tolerance * (universe.expected + fees / 2),
        holding_cost=tolerance * fees / 2 if fees.any() else None,
        trading_cost=tolerance * rng.choice([0, 2e-5, 5e-4]) * rng.random(size),
        impact=tolerance * rng.choice([1e-5, 1e-3, 1e-2]) * rng.lognormal(size=size),
    )
    return settings, replace(universe, matrix=risk.dense()), problem


def tight_answer(settings, universe, problem):
    """None if the limits conflict."""
    weights, unit = cp.Variable(len(universe.tickers)), np.diag(universe.matrix).mean()
    trades = cp.abs(weights - universe.current)
    value = problem.linear @ weights + problem.trading_cost @ trades + problem.impact @ trades**1.5
    if problem.holding_cost is not None:
        value += problem.holding_cost @ cp.abs(weights)
    value = value / unit + cp.sum_squares(np.linalg.cholesky(universe.matrix / unit).T @ weights) / 2
    least = tight_minimum(value, constraints_of(settings, universe, weights))
    return None if least == math.inf else weights.value
