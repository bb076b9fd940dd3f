import re

import numpy as np
import pytest

from portfolio.errors import DataError, InfeasibleError, InputError
from tests.support.allocation_cases import allocate_with, make_universe, universe_of


def test_three_assets_capped_at_thirty_percent_are_refused_with_their_total():
    with pytest.raises(InfeasibleError, match=r"caps total 90%.*max_weight"):
        allocate_with(universe_of(np.eye(3)), max_weight=0.3)


def test_gross_exposure_stays_within_the_default_cap():
    allocation = allocate_with(make_universe(100, days=110, shrinkage=1e-3), mandate="long_short")
    assert np.abs(allocation.weights).sum() == pytest.approx(2, abs=1e-9)
    assert "max_gross" in allocation.binding


def test_a_conflict_names_its_parties_and_no_bystander():
    with pytest.raises(InfeasibleError) as refusal:
        allocate_with(
            make_universe(), max_weight=0.1, group_bounds={"G0": [0.5, 1], "G1": [0, 0.9]}, no_short=["T1"]
        )
    assert "group_bounds for G0; max_weight 0.1." in str(refusal.value)
    assert not re.search("G1|no_short|long_only", str(refusal.value))


def test_crossed_bounds_name_the_ticker():
    with pytest.raises(InfeasibleError, match=r"max_weight 0\.2; bounds\. They leave no weight for T3"):
        allocate_with(make_universe(), max_weight=0.2, bounds={"T3": [0.3, 0.4]})


def test_beta_neutral_names_the_least_gross_that_would_do():
    # Only 6 of the first and -5 of the second sum to 1 with no beta.
    universe = universe_of(np.eye(2), betas=[1.0, 1.2])
    with pytest.raises(InfeasibleError, match=r"least max_gross that would do is 11\."):
        allocate_with(universe, mandate="beta_neutral")
    assert allocate_with(universe, mandate="beta_neutral", max_gross=11).weights == pytest.approx([6, -5])


def test_a_locked_position_keeps_its_weight_above_the_cap():
    universe = universe_of(np.eye(3), current=[0.55, 0.45, 0.0], locked=[True, False, False])
    weights = allocate_with(universe, max_weight=0.4).weights
    assert weights[0] == 0.55
    assert weights[1:] == pytest.approx(0.225)


def test_positions_outside_the_universe_use_up_budget_and_gross():
    universe = make_universe(40, outside={"LONG": 0.2, "SHORT": -0.1})
    weights = allocate_with(universe, mandate="long_short", max_gross=1.4).weights
    assert (weights.sum(), np.abs(weights).sum()) == pytest.approx((0.9, 1.1))


@pytest.mark.parametrize("objective", ["min_variance", "max_sharpe", "risk_parity", "equal_weight"])
def test_the_turnover_cap_counts_forced_sales_and_spares_the_first_purchase(objective):
    fields = {"expected": [1e-3, 1e-3], "current": [0.9, 0.0], "forced_turnover": 0.05}
    capped = allocate_with(universe_of(np.eye(2), **fields), objective=objective, max_turnover=0.2)
    assert capped.weights == pytest.approx([0.8, 0.2])
    assert not capped.fallbacks
    fresh = universe_of(np.eye(2), expected=[1e-3, 1e-3], first_purchase=True)
    assert allocate_with(fresh, objective=objective, max_turnover=0.0).weights == pytest.approx(0.5)


def test_a_hard_limit_overrides_the_turnover_cap_by_as_little_as_it_can():
    universe = universe_of(np.eye(3), current=[0.7, 0.3, 0.0])
    allocation = allocate_with(universe, max_weight=0.5, max_turnover=0.05)
    assert allocation.weights == pytest.approx([0.5, 0.3, 0.2])
    assert allocation.fallbacks == ("turnover_cap_exceeded",)
    assert "20.00%" in allocation.notes[0]


def test_the_turnover_penalty_is_annual_variance_for_each_unit_of_turnover():
    # Moving x from A to B costs 252e-4 · ((1 - x)² + x²) + 0.0252 · x, which is least at a quarter.
    universe = universe_of(1e-4 * np.eye(2), current=[1.0, 0.0])
    assert allocate_with(universe, turnover_penalty=0.0252).weights == pytest.approx([0.75, 0.25])
    assert allocate_with(universe, turnover_penalty=0.06).weights.tolist() == [1, 0]


def test_limits_that_name_nothing_are_pointed_out():
    allocation = allocate_with(make_universe(), group_bounds={"G1x": [0, 0.1]}, bounds={"GONE": [0.1, 0.2]})
    assert "GONE" in allocation.notes[0]
    assert "Did you mean 'G1'" in allocation.notes[1]


def test_a_view_that_is_not_a_number_is_refused_by_name():
    with pytest.raises(DataError, match="expected return of B"):
        universe_of(np.eye(2), expected=[0.0, np.nan])


def test_group_bounds_need_groups():
    with pytest.raises(InputError, match="Set groups"):
        allocate_with(make_universe(groups=None), group_bounds={"G0": [0, 0.1]})
