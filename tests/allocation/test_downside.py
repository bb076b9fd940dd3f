"""CVaR, CDaR and semivariance, against cvxpy on the textbook formulations."""

import math
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, allocate
from portfolio.allocation.costs import Tariff, WeighedCosts
from portfolio.errors import InfeasibleError, InputError
from tests.support.allocation_cases import (
    allocate_with,
    constraints_of,
    make_universe,
    objective_of,
    random_case,
    tight_minimum,
    worst_violation,
)

OBJECTIVES = ["min_cvar", "min_cdar", "min_semivariance"]
AVERSIONS = {"min_cvar": 0.1, "min_cdar": 0.02, "min_semivariance": 20}


def mean_of_worst(losses, confidence):
    threshold = cp.Variable()
    return threshold + cp.sum(cp.pos(losses - threshold)) / (losses.size * (1 - confidence))


def risk_of(objective, returns, weights, confidence=0.95):
    """A cvxpy expression and the constraints of its own variables, in percent a day."""
    earned = 100 * returns @ weights
    if objective == "min_cvar":
        return mean_of_worst(-earned, confidence), []
    if objective == "min_semivariance":
        centred = 100 * (returns - returns.mean(axis=0)) @ weights
        return cp.sum_squares(cp.neg(centred)) / (len(returns) - 1) / 100, []
    fall = cp.Variable(len(returns) + 1, nonneg=True)
    return mean_of_worst(fall[1:], confidence), [fall[1:] >= fall[:-1] - earned]


def least_loss(settings, universe, weights, constraints):
    risk, own = risk_of(settings.objective.name, universe.returns, weights, settings.confidence)
    if settings.risk_aversion:
        risk = settings.risk_aversion * risk - 100 * universe.expected @ weights
    trading = 100 * settings.turnover_penalty / 252 * cp.norm1(weights - universe.current) / 2
    if universe.costs:
        tariff, days = universe.costs
        sizes = cp.abs(100 * (weights - universe.current))
        trading += (tariff.spreads @ sizes + tariff.impact @ sizes**1.5 / 10) / days
        trading += 100 * tariff.daily_fees @ cp.neg(weights)
    return tight_minimum(risk + trading, constraints + own)


def downside_case(objective, seed):
    settings, universe = random_case(seed, sizes=(2, 3, 5, 10, 20, 60))
    rng = np.random.default_rng(seed)
    keys = {key: getattr(settings, key) for key in settings.model_fields_set - {"risk_aversion"}}
    keys |= {"objective": objective, "confidence": rng.choice([0.8, 0.95, 0.987]).item()}
    if settings.objective.name == "mean_variance":
        keys["risk_aversion"] = AVERSIONS[objective]
    returns = make_universe(len(universe.tickers), seed=seed, days=230).returns
    return AllocationSettings.parse(keys), replace(universe, returns=returns)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(14))
def test_each_objective_reaches_the_optimum_of_a_random_mandate(objective, seed):
    assert_optimal(*downside_case(objective, seed))


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(8))
def test_with_a_risk_aversion_each_weighs_spreads_impact_and_borrowing(objective, seed):
    settings, universe = downside_case(objective, seed)
    keys = {key: getattr(settings, key) for key in settings.model_fields_set}
    rates = np.random.default_rng(seed).lognormal(size=(3, len(universe.tickers)))
    costs = WeighedCosts(Tariff(5e-4 * rates[0], 0.03 * rates[1], 2e-5 * rates[2]), 21)
    settings = AllocationSettings.parse(keys | {"risk_aversion": AVERSIONS[objective]})
    assert_optimal(settings, replace(universe, costs=costs))


def assert_optimal(settings, universe):
    free = cp.Variable(len(universe.tickers))
    best = least_loss(settings, universe, free, constraints_of(settings, universe, free))
    try:
        allocation = allocate(settings, universe)
    except InfeasibleError:
        holds_nothing = settings.mandate == "market_neutral" and abs(best) < 1e-7
        assert best == math.inf or holds_nothing
        return
    except InputError:
        assert best < 1e-6
        return
    if allocation.exceeds_turnover_cap:
        assert best == math.inf
        return
    assert worst_violation(settings, universe, allocation.weights) < 1e-8
    ours = least_loss(settings, universe, free, [free == allocation.weights])
    assert ours == pytest.approx(best, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("seed", range(14))
def test_max_cvar_gives_the_optimum_within_it(seed):
    settings, universe = random_case(seed, sizes=(5, 10, 20, 40))
    universe = replace(universe, returns=make_universe(len(universe.tickers), seed=seed).returns)
    free = cp.Variable(len(universe.tickers))
    cvar, limits = risk_of("min_cvar", universe.returns, free)[0], constraints_of(settings, universe, free)
    least = tight_minimum(cvar, limits)
    if least == math.inf or tight_minimum(objective_of(settings, universe, free), limits) is None:
        return
    unlimited = tight_minimum(risk_of("min_cvar", universe.returns, cp.Constant(free.value))[0], [])
    cap = least + (unlimited - least) * np.random.default_rng(seed).uniform(0.05, 0.9) + 1e-4
    capped = AllocationSettings.parse(settings.model_dump() | {"max_cvar": min(cap / 100, 0.25)})
    weights = allocate(capped, universe).weights
    best = tight_minimum(objective_of(settings, universe, free), [*limits, cvar <= 100 * capped.max_cvar])
    assert objective_of(settings, universe, weights).value == pytest.approx(best, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize(
    "objective",
    ["max_sharpe", "risk_parity", "equal_weight", "min_cdar", "min_semivariance", "mean_variance"],
)
def test_max_cvar_goes_with_every_objective(objective):
    universe = make_universe(25, days=400)

    def cvar(weights):
        return -np.sort(universe.returns @ weights)[:20].mean()

    least, own = (cvar(allocate_with(universe, objective=name).weights) for name in ("min_cvar", objective))
    cap = (least + own) / 2
    allocation = allocate_with(universe, objective=objective, max_cvar=cap)
    assert cvar(allocation.weights) == pytest.approx(cap, abs=1e-8)
    assert allocation.weights.sum() == pytest.approx(1)
    assert any(name.startswith("max_cvar") for name in allocation.binding)


def test_a_cvar_out_of_reach_is_refused_with_the_least_that_would_do():
    universe = make_universe(25, days=400)
    least = -np.sort(universe.returns @ allocate_with(universe, objective="min_cvar").weights)[:20].mean()
    with pytest.raises(InfeasibleError, match=r"max_cvar 0\.001: the least") as caught:
        allocate_with(universe, max_cvar=0.001)
    named = float(str(caught.value).split("window is ")[1].split(". ")[0])
    assert least <= named < least + 1e-5
    allocate_with(universe, max_cvar=named)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_late_listing_does_not_pass_for_safe(objective):
    """The wildest asset has only a quarter of the window. As zeros, the rest would draw money to it."""
    universe = make_universe(8, days=600, seed=3)
    returns = universe.returns.copy()
    returns[:, 0] = 2 * returns[:, 1:].mean(axis=1) + np.random.default_rng(0).normal(0, 0.004, 600)
    returns[:450, 0] = np.nan
    with_gaps, with_zeros = (
        allocate_with(replace(universe, returns=each), objective=objective).weights[0]
        for each in (returns, np.nan_to_num(returns))
    )
    assert with_gaps == 0
    assert with_zeros > 0.1


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_hedges_that_learn_the_window_by_heart_are_refused(objective):
    universe = make_universe(60, days=40)
    with pytest.raises(InputError, match="Lengthen window"):
        allocate_with(universe, objective=objective, mandate="beta_neutral", max_gross=math.inf)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_answer_does_not_depend_on_the_last_one(objective):
    universe = make_universe(70, days=300)
    settings = AllocationSettings.parse({"objective": objective, "max_weight": 0.1})
    warm = np.random.default_rng(1).dirichlet(np.ones(70))
    assert allocate(settings, universe, warm).weights == pytest.approx(
        allocate(settings, universe).weights, abs=1e-8
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sparse", [{"penalty": "lq"}, {"penalty": "log"}, {"max_holdings": 6}])
def test_a_penalty_settles_under_max_cvar(sparse, seed):
    universe, keys = (
        make_universe(25, seed=seed, days=400),
        {"objective": "mean_variance", "risk_aversion": 2},
    )
    cap = -0.8 * np.sort(universe.returns @ allocate_with(universe, **keys).weights)[:20].mean()
    weights = allocate_with(universe, max_cvar=cap, **keys, **sparse).weights
    assert -np.sort(universe.returns @ weights)[:20].mean() <= cap + 1e-8
    assert np.count_nonzero(weights) <= sparse.get("max_holdings", 15)
