"""The most net return at a risk target, against the same problem as a cone programme."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, allocate
from portfolio.allocation.costs import Tariff, WeighedCosts
from tests.support.allocation_cases import allocate_with, constraints_of, make_universe, tight_minimum

NEUTRAL = {"objective": "max_return", "mandate": "market_neutral"}


@pytest.mark.parametrize("seed", range(16))
def test_it_matches_cvxpy_under_each_mandate(seed):
    rng = np.random.default_rng(seed)
    mandate = ["long_only", "long_short", "beta_neutral", "market_neutral"][seed % 4]
    target = rng.uniform(0.03, 0.2) if mandate == "market_neutral" else rng.uniform(0.19, 0.3)
    spreads, impact, fees = (rng.random(30) * size for size in (1e-3, 0.05, 1e-4))
    held = rng.dirichlet(np.ones(30)) - (mandate == "market_neutral") / 30
    universe = make_universe(
        30, seed=seed, current=held, costs=WeighedCosts(Tariff(spreads, impact, fees), 21)
    )
    settings = AllocationSettings.parse(
        {"objective": "max_return", "mandate": mandate, "risk_target": target}
    )
    weights = cp.Variable(30)
    sizes = cp.abs(weights - held)
    net = universe.expected @ weights - (spreads @ sizes + impact @ sizes**1.5) / 21 - fees @ cp.neg(weights)
    risk = cp.norm(np.linalg.cholesky(252 * universe.matrix).T @ weights)
    tight_minimum(-1e4 * net, [risk <= target, *constraints_of(settings, universe, weights)])
    allocation = allocate(settings, universe)
    assert allocation.weights == pytest.approx(weights.value, abs=2e-5)
    assert ("risk_target_not_reached" in allocation.fallbacks) == (risk.value < target - 1e-6)


def test_it_scales_up_and_down_by_the_forecast():
    universe = make_universe(20)
    plain = allocate_with(universe, risk_target=0.02, **NEUTRAL).weights
    assert allocate_with(universe, risk_target=0.04, **NEUTRAL).weights == pytest.approx(2 * plain, abs=1e-7)
    wary = replace(universe, forecast=lambda weights: 2 * universe.risk(weights))
    assert allocate_with(wary, risk_target=0.04, **NEUTRAL).weights == pytest.approx(plain, abs=1e-7)


@pytest.mark.parametrize(
    ("keys", "impact", "cause"),
    [
        ({"max_gross": 0.2}, 0, "max_gross"),
        ({"max_weight": 0.01}, 0, "max_weight 0.01"),
        ({}, 1, "Costs stopped"),
    ],
)
def test_it_says_what_stopped_it(keys, impact, cause):
    universe = make_universe(20, costs=WeighedCosts(Tariff(0.0, np.full(20, 1.0)), 21) if impact else None)
    allocation = allocate_with(universe, risk_target=0.1, **NEUTRAL, **keys)
    assert allocation.fallbacks == ("risk_target_not_reached",)
    assert cause in allocation.notes[0]


def test_a_target_below_the_least_risk_holds_cash():
    universe = make_universe(20)
    weights = allocate_with(universe, objective="max_return", risk_target=0.03).weights
    assert universe.risk(weights) == pytest.approx(0.03, rel=1e-4)
    assert 0 < weights.sum() < 0.5
