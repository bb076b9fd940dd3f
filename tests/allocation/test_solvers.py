import math
import subprocess
import sys

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, allocate, solvers
from portfolio.errors import InfeasibleError
from tests.support.allocation_cases import (
    constraints_of,
    make_universe,
    objective_of,
    random_case,
    tight_minimum,
    worst_violation,
)


def assert_optimal(settings, universe, allocation):
    weights, variable = allocation.weights, cp.Variable(len(universe.tickers))
    if allocation.exceeds_turnover_cap:
        turnover = np.abs(weights - universe.current).sum() / 2 + universe.forced_turnover
        settings = settings.model_copy(update={"max_turnover": None})
        least = tight_minimum(
            cp.norm1(variable - universe.current) / 2, constraints_of(settings, universe, variable)
        )
        assert turnover == pytest.approx(least + universe.forced_turnover, abs=1e-7)
        settings = settings.model_copy(update={"max_turnover": turnover})
    best = tight_minimum(
        objective_of(settings, universe, variable), constraints_of(settings, universe, variable)
    )
    assert worst_violation(settings, universe, weights) <= 1e-8
    assert objective_of(settings, universe, weights).value <= best + 1e-6 * abs(best)
    assert np.abs(weights[weights != 0]).min(initial=1) > 1e-9


@pytest.mark.parametrize("seed", range(60))
def test_random_mandates_are_solved_exactly_or_truly_infeasible(seed):
    settings, universe = random_case(seed)
    size = len(universe.tickers)
    try:
        allocation = allocate(settings, universe)
    except InfeasibleError:
        variable, hard = cp.Variable(size), settings.model_copy(update={"max_turnover": None})
        best = tight_minimum(objective_of(hard, universe, variable), constraints_of(hard, universe, variable))
        assert best == math.inf or np.abs(variable.value).max() < 1e-6
        return
    assert_optimal(settings, universe, allocation)
    assert "general_solver" not in allocation.fallbacks
    stray_start = np.random.default_rng(seed).normal(size=size) / size
    assert allocate(settings, universe, stray_start).weights == pytest.approx(
        allocation.weights, rel=1e-6, abs=1e-8
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"mandate": "long_short", "max_gross": math.inf, "max_weight": 0.02},
        {"mandate": "beta_neutral", "group_bounds": {"G0": [0.5, 0.6]}},
        {"mandate": "market_neutral", "max_gross": 5, "turnover_penalty": 1e-3},
        {"mandate": "long_short", "max_gross": 3, "max_turnover": 1.0},
    ],
)
def test_dense_portfolios_are_solved_exactly(keys):
    settings, universe = AllocationSettings.parse(keys), make_universe(200, current=np.full(200, 1 / 200))
    allocation = allocate(settings, universe)
    assert np.count_nonzero(allocation.weights) > 100
    assert not allocation.fallbacks
    assert_optimal(settings, universe, allocation)


def test_the_general_solver_takes_over_with_the_same_answer_and_is_recorded(monkeypatch):
    keys = {
        "mandate": "beta_neutral",
        "max_gross": 2.5,
        "turnover_penalty": 1e-3,
        "max_turnover": 1,
        "penalty": {"name": "l1", "strength": 0.01},
    }
    settings, universe = AllocationSettings.parse(keys), make_universe(40, current=np.full(40, 1 / 40))
    fast = allocate(settings, universe)
    monkeypatch.setattr(solvers, "solve_by_working_set", lambda *_: None)
    general = allocate(settings, universe)
    assert general.fallbacks == ("general_solver",)
    assert general.weights == pytest.approx(fast.weights, abs=1e-7)
    assert ((general.weights == 0) == (fast.weights == 0)).all()


def test_the_fast_path_does_not_import_cvxpy():
    script = (
        "import sys, numpy; from portfolio.allocation import *; "
        "allocate(AllocationSettings(), Universe(tickers='AB', matrix=numpy.eye(2))); "
        "sys.exit('cvxpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
