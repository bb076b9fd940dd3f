from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation import allocate
from portfolio.errors import InfeasibleError
from tests.support.allocation_cases import allocate_with, make_universe, random_case, tight_minimum


def risk(universe, weights):
    return (252 * weights @ universe.matrix @ weights) ** 0.5


@pytest.mark.parametrize("keys", [{"max_weight": 0.12}, {"mandate": "market_neutral"}, {"penalty": "lq"}])
def test_cash_scales_the_portfolio_down_to_the_target(keys):
    universe = make_universe()
    full = allocate_with(universe, **keys).weights
    allocation = allocate_with(universe, risk_target=0.4 * risk(universe, full), **keys)
    assert allocation.weights == pytest.approx(0.4 * full, abs=1e-8)
    assert "40.0%" in allocation.notes[-1]


def test_a_target_never_adds_leverage():
    assert allocate_with(make_universe(), risk_target=0.9).weights.sum() == pytest.approx(1)


def test_the_target_is_met_by_the_forecast_given():
    universe = make_universe(forecast=lambda weights: 0.2 * np.abs(weights).sum())
    assert allocate_with(universe, risk_target=0.05).weights.sum() == pytest.approx(0.25)


def test_locks_and_floors_keep_their_size_while_the_rest_shrinks():
    universe = make_universe(current=np.full(12, 0.07), locked=np.arange(12) == 0)
    weights = allocate_with(
        universe, risk_target=0.06, bounds={"T1": [0.05, 0.3]}, group_bounds={"G2": [0.15, 1]}
    ).weights
    assert weights[0] == 0.07
    assert weights[1] >= 0.05 - 1e-12
    assert weights[2::3].sum() >= 0.15 - 1e-9
    assert risk(universe, weights) == pytest.approx(0.06)


def test_a_portfolio_at_its_target_does_not_trade():
    keys = {"risk_target": 0.05, "max_turnover": 0.01}
    held = allocate_with(make_universe(first_purchase=True), **keys).weights
    again = allocate_with(make_universe(current=held), **keys)
    assert again.weights == pytest.approx(held, abs=1e-7)
    assert not again.fallbacks


def test_cash_goes_back_to_work_no_faster_than_the_turnover_cap():
    universe = make_universe()
    universe = replace(universe, current=0.4 * allocate_with(universe).weights)
    allocation = allocate_with(universe, risk_target=0.5, max_turnover=0.1)
    assert allocation.weights.sum() == pytest.approx(0.6)
    assert not allocation.fallbacks


def test_cutting_risk_overrides_the_turnover_cap():
    universe = make_universe(current=np.full(12, 1 / 12))
    allocation = allocate_with(universe, risk_target=0.03, max_turnover=0.01)
    assert risk(universe, allocation.weights) == pytest.approx(0.03)
    assert allocation.fallbacks == ("turnover_cap_exceeded",)


def test_floors_that_carry_more_than_the_target_are_all_that_is_held():
    universe = make_universe(current=np.full(12, 1 / 12))
    allocation = allocate_with(universe, risk_target=0.01, bounds={"T0": [0.5, 1]}, max_turnover=0.05)
    assert allocation.weights == pytest.approx([0.5, *[0] * 11], abs=1e-9)
    assert set(allocation.fallbacks) == {"risk_target_missed", "turnover_cap_exceeded"}
    assert any(f"to {risk(universe, allocation.weights):.1%}" in note for note in allocation.notes)


@pytest.mark.parametrize("objective", ["min_variance", "mean_variance", "equal_weight", "max_sharpe"])
def test_a_target_out_of_reach_gives_the_least_risk_that_locks_and_floors_allow(objective):
    universe = make_universe(current=np.full(12, 1 / 12), locked=np.arange(12) < 2)
    allocation = allocate_with(universe, objective=objective, risk_target=0.02, group_bounds={"G2": [0.3, 1]})
    weights = cp.Variable(12, nonneg=True)
    least = tight_minimum(
        252 * cp.quad_form(weights, universe.matrix), [weights[:2] == 1 / 12, cp.sum(weights[2::3]) >= 0.3]
    )
    assert risk(universe, allocation.weights) == pytest.approx(least**0.5)
    assert "risk_target_missed" in allocation.fallbacks


def test_the_objective_gives_way_where_only_safer_names_meet_the_target():
    universe = make_universe()
    keys = {"objective": "mean_variance", "risk_aversion": 0.1, "group_bounds": {"G2": [0.5, 1]}}
    target = 1.1 * risk(universe, allocate_with(universe, risk_target=0.01, **keys).weights)
    allocation = allocate_with(universe, risk_target=target, **keys)
    assert target / 1.1 < risk(universe, allocation.weights) <= target
    assert allocation.fallbacks == ("min_variance_for_risk_target",)


def test_a_neutral_portfolio_is_cut_to_its_target_whatever_the_turnover_cap():
    keys = {"mandate": "market_neutral", "max_gross": np.inf}
    universe = make_universe()
    universe = replace(universe, current=allocate_with(universe, **keys).weights)
    target = risk(universe, universe.current) / 2
    allocation = allocate_with(universe, risk_target=target, max_turnover=0.0, **keys)
    assert allocation.weights == pytest.approx(universe.current / 2)
    assert "turnover_cap_exceeded" in allocation.fallbacks


def test_locked_positions_outside_the_universe_leave_room_for_a_low_target():
    universe = make_universe(outside={"NEW": 0.5})
    assert risk(universe, allocate_with(universe, risk_target=0.01).weights) == pytest.approx(0.01)


def test_a_forecast_that_jumps_when_a_position_opens_leaves_no_dust():
    universe = make_universe(40)
    jumpy = replace(universe, forecast=lambda w: risk(universe, w) * (1 + 0.05 * np.count_nonzero(w)))
    for target in np.linspace(0.06, 0.16, 21):
        weights = allocate_with(jumpy, risk_target=target, group_bounds={"G2": [0.3, 1]}).weights
        assert weights[weights > 0].min() > 1e-6


@pytest.mark.parametrize("seed", range(60))
def test_a_risk_target_never_fails_a_rebalance_or_adds_risk(seed):
    settings, universe = random_case(seed, sizes=(3, 5, 10, 20))
    try:
        full_risk = risk(universe, allocate(settings, universe).weights)
    except InfeasibleError:
        return
    target = full_risk * (0.1, 0.5, 0.9)[seed % 3]
    allocation = allocate(settings.model_copy(update={"risk_target": target}), universe)
    reached = risk(universe, allocation.weights)
    assert reached <= full_risk + 1e-9
    assert (reached > target + 1e-9) == ("risk_target_missed" in allocation.fallbacks)


@pytest.mark.parametrize("objective", ["min_variance", "mean_variance", "equal_weight", "risk_parity"])
@pytest.mark.parametrize("own_forecast", [False, True])
@pytest.mark.parametrize("room", [0.99, 1.01])
def test_the_turnover_cap_gives_way_only_if_no_trades_within_it_meet_the_target(
    objective, own_forecast, room
):
    universe = make_universe(current=np.full(12, 1 / 12))
    tilt = np.linspace(0.7, 1.3, 12) if own_forecast else np.ones(12)
    judged_by = 252 * universe.matrix * np.outer(tilt, tilt)
    universe = replace(universe, forecast=lambda weights: (weights @ judged_by @ weights) ** 0.5)
    weights = cp.Variable(12, nonneg=True)
    within_cap = [cp.sum(weights) <= 1, cp.norm1(weights - universe.current) <= 2 * 0.15]
    target = room * tight_minimum(cp.quad_form(weights, judged_by), within_cap) ** 0.5
    allocation = allocate_with(universe, objective=objective, risk_target=target, max_turnover=0.15)
    assert universe.risk(allocation.weights) <= target + 1e-9
    overtraded = np.abs(allocation.weights - universe.current).sum() / 2 > 0.15 + 1e-9
    assert overtraded == allocation.exceeds_turnover_cap == (room < 1)
