import math
from dataclasses import replace
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest

import portfolio
from portfolio.allocation import AllocationSettings, allocate
from portfolio.covariance import FactorRisk
from portfolio.errors import InfeasibleError, InputError
from tests.support.allocation_cases import (
    allocate_with,
    constraints_of,
    make_universe,
    random_case,
    tight_minimum,
    universe_of,
    worst_violation,
)
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, write_prices

PRICES = made_up_prices()
LINKAGES = ["ward", "single", "complete", "average"]
OBJECTIVES = [
    {"objective": "hrp"},
    {"objective": "max_diversification"},
    {"objective": "risk_parity", "risk_budgets": {"T1": 0.3, "G2": 0.4}},
]


def plain_hrp(covariance, linkage):
    """From the definitions, with every distance between clusters worked out afresh."""
    volatilities = np.sqrt(np.diag(covariance))
    distances = np.sqrt(np.abs(1 - covariance / np.outer(volatilities, volatilities)))

    def spread(mix):
        return (distances[np.ix_(mix > 0, mix > 0)] ** 2).sum() / np.count_nonzero(mix)

    def apart(one, other):
        if linkage == "ward":
            return spread(one + other) - spread(one) - spread(other)
        between = distances[np.ix_(one > 0, other > 0)]
        return {"single": np.min, "complete": np.max, "average": np.mean}[linkage](between)

    mixes = list(np.eye(len(covariance)))
    while len(mixes) > 1:
        pair = min(combinations(mixes, 2), key=lambda pair: apart(*pair))
        calm = np.array([1 / (mix @ covariance @ mix) for mix in pair])
        mixes = [mix for mix in mixes if all(mix is not each for each in pair)] + [calm @ pair / calm.sum()]
    return mixes[0]


def risk_shares(universe, weights):
    contributions = weights * (universe.matrix @ weights)
    return contributions / contributions.sum()


def with_riskless_first(universe):
    matrix = universe.matrix.copy()
    matrix[0] = matrix[:, 0] = 0
    return replace(universe, matrix=matrix)


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("size", [1, 2, 7, 16])
def test_hrp_follows_its_definition(linkage, size):
    universe = make_universe(size, seed=size)
    weights = allocate_with(universe, objective="hrp", linkage=linkage).weights
    assert weights == pytest.approx(plain_hrp(universe.matrix, linkage), abs=1e-12)


def test_hrp_reads_a_factor_model_a_few_rows_at_a_time(monkeypatch):
    monkeypatch.setattr("portfolio.allocation.methods.hierarchy._ROWS_AT_ONCE", 5)
    rng = np.random.default_rng(0)
    risk = FactorRisk(rng.normal(0.004, 0.005, (17, 3)), rng.uniform(0.005, 0.02, 17) ** 2)
    weights = allocate_with(make_universe(17, matrix=risk), objective="hrp").weights
    assert weights == pytest.approx(plain_hrp(risk.dense(), "ward"), abs=1e-12)


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("estimator", ["sample", "shrink_constant_correlation", "upgma", "adaptive_peers"])
def test_hrp_ignores_the_order_of_columns_among_ties_and_duplicates(linkage, estimator):
    prices = PRICES.assign(X=PRICES["A"], Y=3 * PRICES["A"], Z=PRICES["E"])
    keys = {"objective": "hrp", "linkage": linkage, "estimator": estimator, "window": 100}
    first = portfolio.optimize(prices, **keys).weights.to_dict()
    for seed in range(3):
        shuffled = prices.sample(frac=1, axis=1, random_state=seed)
        assert portfolio.optimize(shuffled, **keys).weights.to_dict() == pytest.approx(first, abs=1e-10)


def test_hrp_takes_a_singular_matrix_unless_a_limit_would_minimise_it():
    keys = {"objective": "hrp", "estimator": "sample", "window": 100}
    twins = PRICES[["A"]].assign(B=PRICES["A"])
    assert portfolio.optimize(twins, **keys).weights.tolist() == pytest.approx([0.5, 0.5])
    with pytest.raises(InputError, match="singular"):
        portfolio.optimize(twins, risk_target=0.05, **keys)


def test_a_cap_hands_the_excess_to_the_others_in_proportion():
    universe = universe_of(np.diag([1.0, 2.0, 6.0]) * 1e-4)
    allocation = allocate_with(universe, objective="hrp", max_weight=0.5)
    assert allocation.weights == pytest.approx([0.5, 0.375, 0.125])
    assert "max_weight 0.5: A" in allocation.notes[0]


def varied(settings, **keys):
    own = settings.model_dump(exclude_unset=True, exclude={"risk_aversion", "turnover_penalty"})
    return AllocationSettings.parse(own | keys)


@pytest.mark.parametrize("seed", range(60))
def test_max_diversification_matches_cvxpy(seed):
    settings, universe = random_case(seed, sizes=(2, 3, 5, 10, 20, 40))
    mandate = settings.mandate.replace("market", "beta")
    settings = varied(settings, objective="max_diversification", mandate=mandate, net_band=None)
    correlation = universe.matrix / np.diag(universe.matrix).mean()
    volatilities = np.sqrt(np.diag(correlation))
    scaled, scale = cp.Variable(len(volatilities)), cp.Variable(nonneg=True)
    variance = cp.sum_squares(np.linalg.cholesky(correlation).T @ scaled)
    limits = [volatilities @ scaled == 1, *constraints_of(settings, universe, scaled, scale)]
    least = tight_minimum(variance, limits)
    if least < 1e-3:  # Too near the oracle's absolute tolerance.
        least *= tight_minimum(variance / least, limits)
    try:
        allocation = allocate(settings, universe)
    except InfeasibleError:
        assert math.isinf(least) or scale.value < 1e-4
        return
    if not allocation.exceeds_turnover_cap:
        weights = allocation.weights
        ratio = volatilities @ weights / math.sqrt(weights @ correlation @ weights)
        assert ratio == pytest.approx(least**-0.5, rel=1e-6)
        assert worst_violation(settings, universe, weights) < 1e-8


@pytest.mark.parametrize("keys", OBJECTIVES)
@pytest.mark.parametrize("seed", range(40))
def test_the_sum_and_the_limits_hold(keys, seed):
    settings, universe = random_case(seed, sizes=(3, 5, 10, 40))
    settings = varied(settings, mandate="long_only", no_short=(), net_band=None, **keys)
    universe = replace(universe, current=np.abs(universe.current) / (np.abs(universe.current).sum() or 1))
    variable = cp.Variable(len(universe.tickers))
    relaxed = varied(settings, max_turnover=None)
    if math.isinf(tight_minimum(0, constraints_of(relaxed, universe, variable))):
        with pytest.raises(InfeasibleError):
            allocate(settings, universe)
        return
    allocation = allocate(settings, universe)
    kept = relaxed if allocation.exceeds_turnover_cap else settings
    assert worst_violation(kept, universe, allocation.weights) < 1e-8


@pytest.mark.parametrize("keys", OBJECTIVES)
def test_a_factor_model_gives_what_its_dense_matrix_does(keys):
    rng = np.random.default_rng(0)
    model = FactorRisk(rng.normal(0.005, 0.005, (12, 3)), rng.uniform(1e-5, 4e-4, 12))
    factor, dense = (allocate_with(make_universe(matrix=each), **keys) for each in (model, model.dense()))
    assert factor.weights == pytest.approx(dense.weights, abs=1e-9)


@pytest.mark.parametrize("keys", OBJECTIVES)
def test_a_riskless_asset_gets_its_floor_and_leaves_the_rest_alone(keys):
    universe = with_riskless_first(make_universe())
    free = allocate_with(universe, **keys).weights
    floored = allocate_with(universe, bounds={"T0": (0.2, 0.5)}, **keys).weights
    assert free[0] == 0
    assert floored == pytest.approx([0.2, *0.8 * free[1:]])


@pytest.mark.parametrize("keys", OBJECTIVES)
def test_a_net_band_sets_the_size_alone(keys):
    whole, part = (allocate_with(make_universe(), net_band=band, **keys) for band in (None, (0.5, 0.8)))
    assert part.weights == pytest.approx(0.8 * whole.weights)


@pytest.mark.parametrize("seed", range(10))
def test_each_ticker_carries_its_budget(seed):
    universe = make_universe(30, seed=seed, days=35, shrinkage=1e-3)
    budgets = np.random.default_rng(seed).dirichlet(np.full(30, 0.3))
    keys = {"objective": "risk_parity", "risk_budgets": dict(zip(universe.tickers, budgets, strict=True))}
    assert risk_shares(universe, allocate_with(universe, **keys).weights) == pytest.approx(budgets, abs=1e-9)


@pytest.mark.parametrize(
    ("budgets", "shares", "note"),
    [
        ({"G0": 0.6, "G1": 0.3}, [0.3, 0.15, 0.05, 0.3, 0.15, 0.05], None),
        ({"G0": 0.6, "T0": 0.5, "T1": 0.1}, [0.5, 0.1, 0.1, 0.1, 0.1, 0.1], None),
        ({"G0": 0.6, "G1": 0.4}, [0.3, 0.2, 0, 0.3, 0.2, 0], "do not name: T2, T5"),
        ({"G0": 0, "T1": 0}, [0, 0, 1 / 3, 0, 1 / 3, 1 / 3], None),
    ],
)
def test_a_groups_budget_is_shared_by_its_tickers(budgets, shares, note):
    universe = make_universe(6)
    allocation = allocate_with(universe, objective="risk_parity", risk_budgets=budgets)
    assert risk_shares(universe, allocation.weights) == pytest.approx(shares, abs=1e-9)
    assert note in allocation.notes[0] if note else allocation.notes == ()


def test_the_others_keep_their_proportions_beside_a_floor_without_a_budget():
    universe = make_universe(3)
    keys = {"risk_budgets": {"T0": 0, "T1": 0.75}, "bounds": {"T0": (0.3, 1)}}
    weights = allocate_with(universe, objective="risk_parity", **keys).weights
    shares = risk_shares(universe, weights)
    assert (weights[0], shares[1] / shares[2]) == pytest.approx((0.3, 3))


@pytest.mark.parametrize("seed", range(10))
def test_a_group_keeps_its_budget_when_bounds_hold_some_of_its_tickers(seed):
    universe = make_universe(30, seed=seed, current=np.full(30, 1 / 30), locked=np.arange(30) == 4)
    keys = {"objective": "risk_parity", "risk_budgets": {"G0": 0.45, "G1": 0.3}}
    cap = 0.8 * allocate_with(universe, **keys).weights.max()
    weights = allocate_with(universe, max_weight=cap, bounds={"T2": (0, 0.001)}, **keys).weights
    assert weights.max() == cap
    assert risk_shares(universe, weights).reshape(-1, 3).sum(axis=0) == pytest.approx([0.45, 0.3, 0.25])


@pytest.mark.parametrize("seed", range(4))
def test_a_group_of_many_small_positions_keeps_its_budget_under_min_position(seed):
    universe = make_universe(60, seed=seed)
    keys = {"objective": "risk_parity", "risk_budgets": {"G0": 0.1, "G1": 0.7}}
    weights = allocate_with(universe, min_position=0.025, **keys).weights
    assert weights[weights > 0].min() >= 0.025 - 1e-9
    assert risk_shares(universe, weights).reshape(-1, 3).sum(axis=0) == pytest.approx([0.1, 0.7, 0.2])


def test_the_decision_says_by_how_much_a_limit_makes_a_group_miss_its_budget():
    universe = make_universe(12)
    allocation = allocate_with(
        universe, objective="risk_parity", risk_budgets={"G0": 0.2}, group_bounds={"G0": (0.6, 1)}
    )
    carried = risk_shares(universe, allocation.weights)[::3].sum()
    assert f"These shares of risk miss their budgets: G0 {carried:.1%} for 20.0%." in allocation.notes


@pytest.mark.parametrize("tiny", [1e-12, 1e-20])
def test_a_hedge_with_a_tiny_budget_converges(tiny):
    matrix = np.array([[4.0, 1.0, -1.1], [1.0, 2.0, -0.3], [-1.1, -0.3, 0.7]]) * 1e-4
    universe = replace(make_universe(3), matrix=matrix)
    budgets = {"T0": 0.7, "T1": 0.3, "T2": tiny}
    weights = allocate_with(universe, objective="risk_parity", risk_budgets=budgets).weights
    assert risk_shares(universe, weights) == pytest.approx([0.7, 0.3, 0], abs=1e-9)
    capped = allocate_with(universe, objective="risk_parity", risk_budgets=budgets, max_weight=0.4).weights
    assert (capped.max(), capped.sum()) == pytest.approx((0.4, 1))


GROUPS = {
    "class": dict.fromkeys("ABCD", "Equity") | dict.fromkeys("EFG", "Bonds") | {"H": "Gold"},
    "region": dict.fromkeys("AE", "Japan"),
}
BUDGETED = {"objective": "risk_parity", "groups": GROUPS, "window": 100}


def test_the_budget_of_a_group_without_an_eligible_ticker_goes_to_the_others():
    late = PRICES.assign(H=PRICES["H"].iloc[-10:])
    decision = portfolio.optimize(late, risk_budgets={"Equity": 0.6, "Bonds": 0.2, "Gold": 0.2}, **BUDGETED)
    assert decision.risk_shares[list("ABCD")].sum() == pytest.approx(0.75)
    assert "budget of Gold" in decision.notes[0]


@pytest.mark.parametrize(
    ("budgets", "message"),
    [
        ({"Equity": 60, "Bonds": 40}, "Write 60% as 0.6"),
        ({"Equity": 0.8, "Bonds": 0.4}, "sum to 1.2"),
        ({"Equity": 0.5, "Bonds": 0.2, "H": 0.1}, "sum to 0.8"),
        ({"Equty": 0.5}, "Did you mean 'Equity'"),
        ({"Equity": 0.5, "Japan": 0.2}, "A is in both"),
        ({"Equity": 0.2, "A": 0.3}, "within Equity take 0.3"),
        ({"Equity": 0.2, "class:equity": 0.3}, "named twice"),
    ],
)
def test_budgets_that_cannot_be_met_are_refused(budgets, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, risk_budgets=budgets, **BUDGETED)


@pytest.mark.parametrize(
    "keys",
    [
        'objective = "hrp"\nlinkage = "single"',
        'objective = "max_diversification"',
        'objective = "risk_parity"\nrisk_budgets = { A = 0.5, B = 0 }',
    ],
)
def test_the_job_decides_explains_and_replays(home, keys):
    write_prices(PRICES)
    configure(f"{keys}\nmax_weight = 0.14")
    rebalancer("run", "--as-of", "2023-06-30")
    assert sum(rebalancer("weights", "core", "--json").json["weights"].values()) == pytest.approx(1)
    assert "max_weight 0.14" in rebalancer("explain", "core").out
    assert rebalancer("replay", "core", "--json").json[0]["differences"] == []
