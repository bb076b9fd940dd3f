import math
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, allocate
from portfolio.errors import InfeasibleError
from tests.support.allocation_cases import (
    allocate_with,
    constraints_of,
    make_universe,
    tight_minimum,
    universe_of,
)


def risk_shares(universe, weights):
    contributions = weights * (universe.matrix @ weights)
    return contributions / contributions.sum()


@pytest.mark.parametrize("size", [5, 150])
def test_uncapped_objectives_match_their_closed_forms(size):
    universe = make_universe(size)
    universe = replace(
        universe, expected=universe.matrix @ np.linspace(-1, 3, size) / size + 1e-4, daily_risk_free=1e-4
    )
    inverse, free = np.linalg.inv(universe.matrix), {"mandate": "long_short", "max_gross": math.inf}
    least_risk, tangency = inverse.sum(axis=1), inverse @ (universe.expected - 1e-4)
    least_risk /= least_risk.sum()
    expected = {
        "min_variance": least_risk,
        "max_sharpe": tangency / tangency.sum(),
        "mean_variance": least_risk + (tangency - tangency.sum() * least_risk) / (2 * 50),
    }
    for objective, weights in expected.items():
        assert allocate_with(universe, objective=objective, **free).weights == pytest.approx(
            weights, abs=1e-9
        )


@pytest.mark.parametrize(
    "objective", ["min_variance", "mean_variance", "max_sharpe", "risk_parity", "equal_weight"]
)
def test_one_asset_takes_everything(objective):
    universe = universe_of([[1e-4]], expected=[1e-3])
    assert allocate_with(universe, objective=objective).weights == pytest.approx([1])


@pytest.mark.parametrize(
    "keys",
    [
        {"max_weight": 0.1},
        {"mandate": "long_short", "max_gross": 1.6, "group_bounds": {"G0": [0.4, 0.5]}},
        {"mandate": "beta_neutral"},
        {"max_turnover": 0.15},
    ],
)
def test_max_sharpe_matches_the_homogenised_problem(keys):
    settings = AllocationSettings.parse({"objective": "max_sharpe", **keys})
    universe = make_universe(40, current=np.full(40, 1 / 40))
    scaled, scale = cp.Variable(40), cp.Variable(nonneg=True)
    limits = [*constraints_of(settings, universe, scaled, scale), 1e3 * universe.expected @ scaled == 1]
    best = tight_minimum(cp.quad_form(scaled, 1e6 * universe.matrix), limits) ** -0.5
    weights = allocate(settings, universe).weights
    assert universe.expected @ weights / (weights @ universe.matrix @ weights) ** 0.5 == pytest.approx(
        best, rel=1e-7
    )


@pytest.mark.parametrize("warm", [None, np.full(12, 1 / 12)])
def test_max_sharpe_gives_way_to_minimum_variance_when_every_mean_is_negative(warm):
    universe = make_universe(expected=-np.linspace(1e-4, 1e-3, 12))
    allocation = allocate(AllocationSettings(objective="max_sharpe"), universe, warm)
    assert allocation.fallbacks == ("min_variance_for_max_sharpe",)
    assert "minimum variance" in allocation.notes[0]
    assert allocation.weights == pytest.approx(allocate_with(universe).weights)


def test_max_sharpe_finds_the_one_asset_that_beats_the_risk_free_rate():
    universe = universe_of(np.diag([1e-4, 1e-4, 9e-4]), expected=[1e-4, 1e-4, 2.1e-4], daily_risk_free=2e-4)
    allocation = allocate_with(universe, objective="max_sharpe")
    assert allocation.weights == pytest.approx([0, 0, 1])
    assert not allocation.fallbacks


def test_max_sharpe_does_not_chase_endless_leverage():
    universe = make_universe(expected=np.linspace(-11e-4, -9e-4, 12))
    allocation = allocate_with(universe, objective="max_sharpe", mandate="beta_neutral", max_gross=math.inf)
    assert allocation.fallbacks == ("min_variance_for_max_sharpe",)


@pytest.mark.parametrize(("size", "days", "shrinkage"), [(3, 250, 0.1), (200, 250, 0.1), (60, 10, 1e-6)])
def test_risk_parity_equalises_contributions(size, days, shrinkage):
    universe = make_universe(size, days=days, shrinkage=shrinkage)
    allocation = allocate_with(universe, objective="risk_parity")
    assert risk_shares(universe, allocation.weights) == pytest.approx(1 / size, rel=1e-6)
    assert not allocation.notes


def test_a_cap_breaks_parity_only_for_the_capped_and_says_so():
    universe = make_universe(30)
    allocation = allocate_with(universe, objective="risk_parity", max_weight=0.04)
    shares, capped = risk_shares(universe, allocation.weights), allocation.weights == 0.04
    assert capped.any()
    assert shares[~capped] == pytest.approx(shares.max(), rel=1e-8)
    assert "break the parity" in allocation.notes[0]
    assert "max_weight" in allocation.notes[0]


def test_equal_weight_spreads_what_a_bound_frees_evenly():
    allocation = allocate_with(universe_of(np.eye(4)), objective="equal_weight", bounds={"A": [0, 0.1]})
    assert allocation.weights == pytest.approx([0.1, 0.3, 0.3, 0.3])
    assert "bounds: A" in allocation.notes[0]


@pytest.mark.parametrize("objective", ["equal_weight", "risk_parity"])
def test_parity_has_nothing_to_spread_when_locks_hold_everything(objective):
    universe = universe_of(np.eye(3), current=[0.25, 0.75, 0.0], locked=[True, True, False])
    assert allocate_with(universe, objective=objective).weights.tolist() == [0.25, 0.75, 0]


@pytest.mark.parametrize("universe", [make_universe(expected=np.full(12, 1e-3)), make_universe(2)])
def test_an_empty_portfolio_is_never_returned(universe):
    with pytest.raises(InfeasibleError, match="holds nothing"):
        allocate_with(universe, mandate="market_neutral")
