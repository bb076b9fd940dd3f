"""Newton's method on the multipliers, against a tight cvxpy solve of the documented formula."""

from dataclasses import replace

import numpy as np
import pytest

from portfolio.allocation.limits import Box, Limits, NetBand
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.general import solve_general
from portfolio.allocation.solvers.multipliers import solve_by_multipliers
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Problem
from portfolio.allocation.solvers.working_set import solve_by_working_set
from portfolio.covariance import FactorRisk
from tests.support.allocation_cases import worst_violation
from tests.support.impact_cases import random_problem, tight_answer


@pytest.mark.parametrize("seed", range(60))
def test_random_mandates_with_impact_match_cvxpy(seed):
    settings, universe, problem = random_problem(seed, sizes=(2, 3, 5, 10, 20, 40))
    expected, record = tight_answer(settings, universe, problem), Record()
    if expected is None:
        with pytest.raises(NoFeasibleWeightsError):
            solve(problem, None, record)
        return
    for start in (None, universe.current):
        weights = solve(problem, start, record)
        assert weights == pytest.approx(expected, abs=1e-5)
        assert worst_violation(settings, universe, weights) < 1e-9
    assert not record.fallbacks


def test_the_fallback_knows_impact():
    settings, universe, problem = random_problem(3, sizes=(20,))
    assert solve_general(problem) == pytest.approx(tight_answer(settings, universe, problem), abs=1e-5)


def test_one_trade_stops_where_its_gain_meets_its_marginal_cost():
    # The second asset is cash. With no risk, 0.01 = 0.001 + 1.5 * 0.02 * sqrt(z) gives z = 0.09.
    limits = Limits.of("AB", np.array([0.0, 1.0]), [NetBand("net", np.ones(2), 1, 1), Box("long", 0, 1)])
    costs = {"trading_cost": np.array([0.001, 0]), "impact": np.array([0.02, 0])}
    problem = Problem(FactorRisk.uncorrelated(np.zeros(2)), limits, np.array([-0.01, 0]), **costs)
    assert solve(problem, None, Record()) == pytest.approx([0.09, 0.91], abs=1e-7)


@pytest.mark.parametrize("seed", [0, 3])
def test_without_impact_both_fast_routes_agree(seed):
    _, universe, problem = random_problem(seed, sizes=(100,))
    problem = replace(problem, impact=None)
    expected = solve_by_working_set(problem, solve(problem, None, Record()))
    assert solve_by_multipliers(problem, universe.current) == pytest.approx(expected, abs=1e-7)
