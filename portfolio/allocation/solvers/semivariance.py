"""The least semivariance, by Newton's method: once the days below the mean are known, it is a variance."""

from dataclasses import replace

import numpy as np

from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance import FactorRisk
from portfolio.covariance.gaps import MIN_RETURNS
from portfolio.covariance.riskless import riskless_assets
from portfolio.errors import SolverError
from portfolio.units import Matrix, Vector

_MOST_STEPS = 100
_NO_GAIN = 1e-13
_SHARES = 0.5 ** np.arange(30)


def semivariance(returns: Vector) -> float:
    shortfalls = np.minimum(returns - returns.mean(), 0.0)
    return float(shortfalls @ shortfalls) / (len(returns) - 1)


def solve_for_semivariance(problem: Problem, returns: Matrix, start: Vector | None, record: Record) -> Vector:
    """The least of half the semivariance plus the terms of `problem`, whose own risk must be zero."""
    days, assets = returns.shape
    means = np.ones(days) @ returns / days
    scales = ~riskless_assets(returns, MIN_RETURNS) / (days - 1) ** 0.5
    guess = start if start is not None and start.any() else np.full(assets, 1 / assets)
    earned, point, value = returns @ guess, None, np.inf
    for _ in range(_MOST_STEPS):
        below = earned < earned.mean()
        shortfalls = returns[below]
        shortfalls -= means
        shortfalls *= scales
        guess = solve(replace(problem, risk=FactorRisk(shortfalls.T, np.zeros(assets))), guess, record)
        reached = returns @ guess
        if np.array_equal(below, reached < reached.mean()):
            return guess
        if point is None:
            point, earned = guess, reached
            value = semivariance(earned) / 2 + problem.value(point)
            continue
        # Whole steps can go round in a circle. Both ends meet the limits, so every shorter step does.
        for share in _SHARES:
            trial, trial_earned = point + share * (guess - point), earned + share * (reached - earned)
            if (
                trial_value := semivariance(trial_earned) / 2 + problem.value(trial)
            ) < value - _NO_GAIN * abs(value):
                break
        else:
            return point
        point, earned, value = trial, trial_earned, trial_value
    raise SolverError("The least semivariance was not found. Lengthen window, or lower max_gross.")
