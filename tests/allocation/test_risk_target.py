from dataclasses import replace

import numpy as np
import pytest

from portfolio.errors import InfeasibleError
from tests.support.allocation_cases import allocate_with, make_universe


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


def test_a_target_below_what_the_floors_carry_is_refused():
    with pytest.raises(InfeasibleError, match=r"risk_target.*bounds"):
        allocate_with(make_universe(), risk_target=0.01, bounds={"T0": [0.5, 1]})
