"""The solve with spreads, impact and borrowing fees, against cvxpy with each solver that takes it.

    python -m benchmarks.impact_solver

The book is neutral to beta and 11 sectors, and last week's optimum has drifted. Inputs are made up. Each
time is the least processor time of a few cold solves. For cvxpy it includes building the problem, and the
solver's own share is shown beside it.
"""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np
from threadpoolctl import threadpool_limits

from portfolio.allocation.limits import Band, Box, GrossCap, Limits, NetBand, Row, TradeCap
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance.risk_model import DenseRisk, FactorRisk
from portfolio.units import Vector

SAME_ANSWER = 1e-5
# Each solver's tolerance is tightened until it gives the same answer.
SOLVERS: dict[str, list[dict[str, float]]] = {
    "CLARABEL": [dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), 10.0**-k) for k in range(3, 11)],
    "SCS": [{"eps": 10.0**-k, "max_iters": 3000} for k in (4, 5, 6, 7)],
}


def book(size: int, factors: int, *, capped: bool) -> Problem:
    rng = np.random.default_rng(size)
    betas, sectors = rng.normal(1, 0.3, size), rng.integers(11, size=size)
    loadings = np.column_stack([0.01 * betas, 0.002 * rng.normal(size=(size, factors - 1))])
    risk = FactorRisk(loadings, rng.uniform(0.008, 0.025, size) ** 2)
    sigmas, scores, fees = np.sqrt(risk.diagonal()), rng.normal(size=size), 2e-6 * rng.lognormal(size=size)
    rows: list[Row] = [
        NetBand("net", np.ones(size), 0, 0),
        Band("beta", betas, 0, 0),
        Box("cap", -0.02, 0.02),
    ]
    rows += [Band("sector", 1.0 * (sectors == sector), 0, 0) for sector in range(11)]
    tolerance, days_held = 22 / size, 21
    problem = Problem(
        risk,
        Limits.of([], np.zeros(size), rows + [GrossCap(1.5)] * capped),
        holding_cost=tolerance * fees / 2,
        trading_cost=tolerance * rng.uniform(1e-4, 8e-4, size) / days_held,
        impact=tolerance * sigmas * rng.lognormal(0, 0.5, size) / days_held,
    )
    for week in range(9):
        scores = 0.9 * scores + math.sqrt(0.19) * rng.normal(size=size)
        problem = replace(problem, linear=-tolerance * (0.1 * sigmas * scores / math.sqrt(252) + fees / 2))
        if week < 8:
            held = solve(problem, None, Record()) * (1 + 0.03 * rng.normal(size=size))
            problem = replace(problem, limits=replace(problem.limits, current=held))
    if capped:
        traded = np.abs(solve(problem, None, Record()) - problem.limits.current).sum()
        rows += [GrossCap(1.5), TradeCap(0.7 * traded)]
        problem = replace(problem, limits=Limits.of([], problem.limits.current, rows))
    return problem


def by_cvxpy(problem: Problem, solver: str, options: dict[str, float], own_times: list[float]) -> Any:
    limits, risk, unit = problem.limits, problem.risk, problem.average_variance
    # In percent, with which both solvers do better.
    percent = cp.Variable(len(limits.current))
    weights, trades = percent / 100, cp.abs(percent - 100 * limits.current)
    rules = [limits.rows[1:] @ percent == 0, percent >= 100 * limits.lower, percent <= 100 * limits.upper]
    if isinstance(risk, FactorRisk):
        variance = cp.sum_squares(risk.loadings.T / unit**0.5 @ percent)
        variance += cp.sum_squares(cp.multiply(np.sqrt(risk.specific / unit), percent))
    else:
        variance = cp.quad_form(percent, cp.psd_wrap(risk.dense() / unit))
    sizes = cp.abs(percent)
    costs = problem.linear @ weights + (problem.holding_cost @ sizes + problem.trading_cost @ trades) / 100
    costs += problem.impact @ cp.power(trades, 1.5) / 1000
    if limits.max_gross < math.inf:
        rules += [cp.sum(sizes) <= 100 * limits.max_gross, cp.sum(trades) <= 100 * limits.max_traded]
    posed = cp.Problem(cp.Minimize(variance / 2 + costs * (1e4 / unit)), rules)
    with warnings.catch_warnings(action="ignore"):
        posed.solve(solver=solver, **options)
    own_times.append(posed.solver_stats.solve_time)
    return weights.value


def timed(work: Callable[[], Vector], repeats: int) -> tuple[float, Vector]:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        answer = work()
        times.append(time.process_time() - start)
    return min(times), answer


def compare(name: str, problem: Problem) -> None:
    record = Record()
    ours, weights = timed(lambda: solve(problem, problem.limits.current, record), 10)
    assert not record.fallbacks
    print(f"{name}: {1e3 * ours:.1f} ms")
    for solver, ladder in SOLVERS.items():
        for options in ladder:
            own_times: list[float] = []
            run = partial(by_cvxpy, problem, solver, options, own_times)
            theirs, answer = timed(run, 1)
            if (gap := np.abs(answer - weights).max()) <= SAME_ANSWER:
                theirs = min(theirs, timed(run, 2)[0])
                break
        print(
            f"  {solver}: {1e3 * theirs:.0f} ms ({1e3 * min(own_times):.0f} in the solver), "
            f"{theirs / ours:.0f} times as long; weights within {gap:.0e}"
        )


def main() -> None:
    for size, factors in ((450, 30), (3000, 50)):
        compare(f"{size} assets, {factors} factors", book(size, factors, capped=False))
        compare("The same with gross and turnover at their caps", book(size, factors, capped=True))
    problem = book(450, 30, capped=False)
    compare("450 assets, dense", replace(problem, risk=DenseRisk(problem.risk.dense())))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
