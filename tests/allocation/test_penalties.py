import math
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from scipy.linalg import null_space

import portfolio
from portfolio.allocation import AllocationSettings, allocate, penalty_ladder, penalty_path
from portfolio.errors import DataError, InfeasibleError, InputError
from tests.support.allocation_cases import (
    allocate_with,
    constraints_of,
    make_universe,
    shrunk_covariance,
    tight_minimum,
    universe_of,
)
from tests.support.reference_data import shared_panel

FREE = {"mandate": "long_short", "max_gross": math.inf}


@pytest.mark.parametrize(("name", "term"), [("l1", cp.norm1), ("l2", cp.sum_squares)])
@pytest.mark.parametrize("objective", ["min_variance", "mean_variance"])
def test_convex_penalties_match_cvxpy(name, term, objective):
    settings = AllocationSettings(**FREE, objective=objective, penalty={"name": name, "strength": 0.03})
    universe, weights = make_universe(30), cp.Variable(30)
    unit = np.diag(universe.matrix).mean()
    cost = cp.quad_form(weights, universe.matrix / unit) + 0.03 * term(weights)
    if objective == "mean_variance":
        cost = 50 * cost - universe.expected / unit @ weights
    tight_minimum(cost, constraints_of(settings, universe, weights))
    assert allocate(settings, universe).weights == pytest.approx(weights.value, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("name", "strength"), [("lq", 0.003), ("log", 0.0005)])
def test_concave_penalties_end_at_a_strict_local_minimum(name, strength, seed):
    universe = make_universe(120, seed=seed)
    weights = allocate_with(universe, **FREE, penalty={"name": name, "strength": strength}).weights
    matrix, held = universe.matrix / np.diag(universe.matrix).mean(), weights != 0
    sizes = np.abs(weights[held])
    slope, bend = (
        (0.5 * sizes**-0.5, -0.25 * sizes**-1.5)
        if name == "lq"
        else (1 / (sizes + 0.01), -((sizes + 0.01) ** -2))
    )
    marginal = 2 * matrix @ weights
    prices = marginal[held] + strength * slope * np.sign(weights[held])
    assert prices == pytest.approx(prices.mean(), rel=1e-5)
    if name == "log":
        assert np.abs(marginal[~held] - prices.mean()).max() <= strength / 0.01
    basis = null_space(np.ones((1, held.sum())))
    hessian = 2 * matrix[np.ix_(held, held)] + strength * np.diag(bend)
    assert np.linalg.eigvalsh(basis.T @ hessian @ basis).min() > 0
    assert 3 < held.sum() < 90


def test_twin_assets_do_not_stay_on_the_saddle_between_them():
    weights = allocate_with(universe_of(np.eye(2)), penalty={"name": "lq", "strength": 5}).weights
    assert sorted(weights) == pytest.approx([0, 1])


@pytest.mark.parametrize("name", ["l1", "l2", "lq", "log"])
def test_auto_ignores_the_scale_of_returns_and_the_warm_start(name):
    settings, universe = AllocationSettings(**FREE, penalty=name), make_universe(40, days=100)
    louder = replace(universe, matrix=universe.matrix * 1e4, returns=universe.returns * 100)
    first, second = allocate(settings, universe), allocate(settings, louder, np.eye(40)[3])
    assert second.penalty_strength == first.penalty_strength
    assert second.weights == pytest.approx(first.weights, abs=1e-6)


def test_auto_takes_the_strength_with_the_least_risk_on_held_out_days():
    settings, universe = AllocationSettings(**FREE, penalty="l2"), make_universe(60, days=100)
    earlier, risks = shrunk_covariance(universe.returns[:80]), {}
    for strength in penalty_ladder("l2"):
        weights = np.linalg.solve(earlier + strength * np.diag(earlier).mean() * np.eye(60), np.ones(60))
        risks[strength] = (universe.returns[80:] @ weights / weights.sum()).std()
    assert allocate(settings, universe).penalty_strength == min(risks, key=risks.get)


def test_auto_copes_with_gaps_and_refuses_a_window_too_short_to_hold_out():
    universe = make_universe()
    universe.returns[-5, :] = universe.returns[-20:, 2] = np.nan
    assert allocate_with(universe, penalty="lq").penalty_strength in penalty_ladder("lq")
    with pytest.raises(DataError, match="too few"):
        allocate_with(make_universe(days=10), penalty="lq")


def test_l1_says_that_it_does_nothing_under_long_only():
    allocation = allocate_with(make_universe(), penalty={"name": "l1", "strength": 1})
    assert "does nothing" in allocation.notes[0]
    assert allocation.weights == pytest.approx(allocate_with(make_universe()).weights)


@pytest.mark.parametrize("penalty", [None, "l1", "log"])
@pytest.mark.parametrize("most", [3, 25])
def test_max_holdings_is_met_closely(penalty, most):
    weights = allocate_with(make_universe(80), **FREE, penalty=penalty, max_holdings=most).weights
    assert most - 2 <= np.count_nonzero(weights) <= most


def test_max_holdings_is_met_where_caps_leave_no_spare_name():
    keys = {"max_weight": 0.125, "max_holdings": 8, "group_bounds": {"G0": [0.5, 1], "G1": [0.25, 1]}}
    weights = allocate_with(make_universe(30), **keys).weights
    assert weights[weights != 0] == pytest.approx([0.125] * 8)


def test_max_holdings_that_the_caps_cannot_fill_is_refused():
    with pytest.raises(InfeasibleError, match="caps of 5 positions total 50%"):
        allocate_with(make_universe(), max_weight=0.1, max_holdings=5)


def test_max_holdings_overrides_the_turnover_cap():
    universe = universe_of(np.eye(4), current=[0.4, 0.3, 0.2, 0.1])
    allocation = allocate_with(universe, max_holdings=2, max_turnover=0.05)
    assert allocation.weights[2:].tolist() == [0, 0]
    assert "30.00%" in allocation.notes[0]


@pytest.mark.parametrize("name", ["l1", "l2", "lq", "log"])
def test_the_path_is_what_allocate_gives_at_each_strength(name):
    universe, strengths = make_universe(40), [0.02, 0.0, 0.0007]
    path = penalty_path(AllocationSettings(**FREE, penalty=name), universe, strengths)
    for weights, strength in zip(path, strengths, strict=True):
        alone = allocate_with(universe, **FREE, penalty={"name": name, "strength": strength})
        assert weights == pytest.approx(alone.weights, abs=1e-10)


def test_a_path_needs_a_penalty():
    with pytest.raises(InputError, match="needs a penalty"):
        penalty_path(AllocationSettings(), make_universe(), [0.1])


@pytest.mark.parametrize("keys", [{"min_position": 0.03}, {"ucits": True}, {"max_turnover": 0}])
def test_a_path_refuses_the_limits_that_it_would_not_keep(keys):
    with pytest.raises(InputError, match=f"Remove {next(iter(keys))}"):
        penalty_path(AllocationSettings(penalty="lq", **keys), make_universe(40), [0.1])


def test_lq_chooses_less_risk_than_minimum_variance_through_2008_with_few_names():
    prices = shared_panel("sp500_close").loc["2005-01":"2010-03"].dropna(axis=1)
    keys = {"estimator": "ledoit_wolf", "window": 500, "schedule": 42, "execution_lag": 0, **FREE}
    dense, sparse = portfolio.backtest(prices, **keys), portfolio.backtest(prices, penalty="lq", **keys)
    assert sparse.summary["realized_risk"] < dense.summary["realized_risk"]
    assert (sparse.weights != 0).to_numpy().mean() < 0.4
