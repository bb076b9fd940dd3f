"""Either-or limits, against integer programmes and against trying every choice."""

import itertools
import math
from dataclasses import replace
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation import AllocationSettings, allocate
from portfolio.allocation.choices.rules import Choices, ClosedOrSizeable
from portfolio.allocation.choices.search import BranchAndBound
from portfolio.errors import InfeasibleError, InputError
from tests.support.allocation_cases import (
    allocate_with,
    constraints_of,
    make_universe,
    random_case,
    worst_violation,
)

EVERY = [
    "min_variance",
    "max_sharpe",
    "risk_parity",
    "hrp",
    "max_diversification",
    "equal_weight",
    "min_cvar",
    "min_cdar",
    "min_semivariance",
]


def meets_ucits(weights):
    sizes = np.abs(weights)
    return sizes.max() <= 0.1 + 1e-8 and sizes[sizes > 0.05 + 1e-8].sum() <= 0.4 + 1e-8


def least_variance_holding(matrix, least):
    """Every set of positions, and in it every set of those at their floor; the rest are solved for."""
    best = math.inf
    for states in itertools.product((0, 1, 2), repeat=len(matrix)):
        weights, free = least * (np.array(states) == 1), np.flatnonzero(np.array(states) == 2)
        if len(free):
            system = np.block(
                [[matrix[np.ix_(free, free)], np.ones((len(free), 1))], [np.ones(len(free)), 0]]
            )
            weights[free] = np.linalg.solve(system, np.r_[-matrix[free] @ weights, 1 - weights.sum()])[:-1]
            if weights[free].min() >= least - 1e-12:
                best = min(best, weights @ matrix @ weights)
    return best


def least_cvar(returns, rule):
    weights, threshold = cp.Variable(returns.shape[1], bounds=[0, 1]), cp.Variable()
    cvar = threshold + cp.sum(cp.pos(-100 * returns @ weights - threshold)) / (0.05 * len(returns))
    chosen = cp.Variable(returns.shape[1], boolean=True)
    problem = cp.Problem(cp.Minimize(cvar), [cp.sum(weights) == 1, *rule(weights, chosen)])
    return problem.solve(solver=cp.HIGHS, mip_rel_gap=1e-8) / 100


def ucits_rule(weights, large):
    counted = cp.Variable(weights.size, nonneg=True)
    return [weights <= 0.05 + 0.05 * large, counted >= weights - 0.05 * (1 - large), cp.sum(counted) <= 0.4]


def has_a_portfolio(settings, universe, min_position, ucits):
    """A turnover cap gives way, so it does not count."""
    size, free = len(universe.tickers), ~universe.locked
    longs, shorts, counted = (cp.Variable(size, bounds=[0, 4]) for _ in range(3))
    long, short, large = (cp.Variable(size, boolean=True) for _ in range(3))
    sizes, uncapped = longs + shorts, settings.model_copy(update={"max_turnover": None})
    rules = [*constraints_of(uncapped, universe, longs - shorts), long + short <= 1]
    for side, held in ((longs, long), (shorts, short)):
        rules += [side <= 4 * held, side >= cp.multiply(min_position * free, held)]
    if ucits:
        rules += [sizes <= 0.05 + cp.multiply(np.where(free, 0.05, 4), large)]
        rules += [counted >= sizes - 0.05 * (1 - large), cp.sum(counted) <= 0.4]
    return cp.Problem(cp.Minimize(0), rules).solve(solver=cp.HIGHS) == 0


@pytest.mark.parametrize("seed", range(4))
def test_min_position_finds_the_least_variance_of_all_choices(seed):
    universe = make_universe(7, seed=seed, shrinkage=0.6)
    least = (0.12, 0.17, 0.22, 0.3)[seed]
    weights = allocate_with(universe, min_position=least).weights
    assert weights[weights != 0].min() >= least - 1e-9
    expected = least_variance_holding(universe.matrix, least)
    assert weights @ universe.matrix @ weights == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ({"min_position": 0.12}, lambda weights, held: [weights >= 0.12 * held, weights <= held]),
        ({"max_holdings": 3}, lambda weights, held: [weights <= held, cp.sum(held) <= 3]),
        ({"ucits": True}, ucits_rule),
    ],
)
def test_cvar_is_no_further_from_an_integer_programme_than_the_decision_says(keys, rule, seed):
    universe = make_universe(20, seed=seed, days=100)
    allocation = allocate_with(universe, objective="min_cvar", **keys)
    ours, best = (
        -np.sort(universe.returns @ allocation.weights)[:5].mean(),
        least_cvar(universe.returns, rule),
    )
    stated = [float(note.split("at most ")[1].split("%")[0]) / 100 for note in allocation.notes]
    assert best - 1e-9 <= ours <= best / (1 - max([2e-5, *stated]))
    assert ours <= 1.01 * best


@pytest.mark.parametrize("objective", EVERY)
def test_every_objective_meets_both_rules_at_once(objective):
    weights = allocate_with(
        make_universe(40, seed=1), objective=objective, ucits=True, min_position=0.03
    ).weights
    assert meets_ucits(weights)
    assert weights[weights != 0].min() >= 0.03 - 1e-9
    assert weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(25))
def test_a_random_mandate_keeps_its_other_limits(seed):
    settings, universe = random_case(seed, sizes=(3, 10, 20, 40))
    size = len(universe.tickers)
    keys = {"min_position": min(0.6 / size, settings.max_weight or 1), "ucits": size > 10 and seed % 2 == 0}
    try:
        allocation = allocate(AllocationSettings.parse(settings.model_dump() | keys), universe)
    except InfeasibleError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert "holds nothing" in refusal or not has_a_portfolio(settings, universe, **keys)
        return
    weights = allocation.weights
    assert np.abs(weights[(weights != 0) & ~universe.locked]).min(initial=1) >= keys["min_position"] - 1e-9
    if not allocation.exceeds_turnover_cap:
        assert worst_violation(settings, universe, weights) < 1e-8


def test_a_turnover_cap_gives_way_by_the_least_that_closes_a_sliver():
    universe = make_universe(4, current=np.array([0.5, 0.3, 0.19, 0.01]))
    allocation = allocate_with(universe, min_position=0.05, max_turnover=0.001)
    assert allocation.exceeds_turnover_cap
    assert allocation.weights[3] == 0
    assert np.abs(allocation.weights - universe.current).sum() / 2 == pytest.approx(0.01)


def test_a_locked_position_may_be_small_but_counts_when_it_is_large():
    current = np.r_[0.004, 0.15, np.full(28, 0.846 / 28)]
    universe = make_universe(30, current=current, locked=np.arange(30) < 2)
    weights = allocate_with(universe, min_position=0.02, ucits=True).weights
    assert weights[:2].tolist() == [0.004, 0.15]
    assert weights[weights > 0.05 + 1e-8].sum() <= 0.4 + 1e-8


@pytest.mark.parametrize("objective", ["min_variance", "risk_parity", "min_cvar"])
def test_the_rules_hold_in_the_whole_portfolio_when_a_risk_target_holds_cash(objective):
    universe = make_universe(30)
    weights = allocate_with(
        universe, objective=objective, min_position=0.025, ucits=True, risk_target=0.06
    ).weights
    assert weights.sum() < 0.8
    assert weights[weights != 0].min() >= 0.025 - 1e-9
    assert 0.057 < math.sqrt(252 * weights @ universe.matrix @ weights) <= 0.06 + 1e-8


def test_choices_that_stand_while_cash_is_sought_still_land_on_the_risk_target():
    universe = make_universe(120)
    weights = allocate_with(universe, objective="risk_parity", min_position=0.02, risk_target=0.08).weights
    assert weights[weights != 0].min() >= 0.02 - 1e-9
    assert math.sqrt(252 * weights @ universe.matrix @ weights) == pytest.approx(0.08, rel=1e-6)


def test_equal_weights_below_the_least_size_become_fewer():
    weights = allocate_with(make_universe(100), objective="equal_weight", min_position=0.04).weights
    assert weights[weights != 0] == pytest.approx(np.full(25, 0.04))


def test_short_positions_have_a_least_size_too():
    weights = allocate_with(make_universe(40), mandate="long_short", min_position=0.03).weights
    assert weights.min() <= -0.03 + 1e-9
    assert np.abs(weights[weights != 0]).min() >= 0.03 - 1e-9


def test_conflicts_name_the_rule():
    with pytest.raises(InfeasibleError, match="ucits needs at least 16 positions, and only 15"):
        allocate_with(make_universe(15), ucits=True)
    assert meets_ucits(allocate_with(make_universe(16), ucits=True).weights)
    with pytest.raises(InfeasibleError, match=r"min_position 0\.4 beside .*max_weight 0\.45"):
        allocate_with(make_universe(5), min_position=0.4, max_weight=0.45)
    with pytest.raises(InputError, match="above the largest weight"):
        allocate_with(make_universe(30), min_position=0.2, ucits=True)
    with pytest.raises(InputError, match=r"Write 2% as 0\.02"):
        allocate_with(make_universe(30), min_position=2)


def test_the_last_answer_does_not_change_the_choice():
    universe = replace(make_universe(80, seed=2), first_purchase=True)
    settings = AllocationSettings.parse({"min_position": 0.04, "ucits": True})
    warm = np.random.default_rng(0).dirichlet(np.ones(80))
    assert allocate(settings, universe, warm).weights == pytest.approx(
        allocate(settings, universe).weights, abs=1e-8
    )


@pytest.mark.parametrize("objective", ["hrp", "risk_parity", "equal_weight"])
def test_closing_small_positions_leaves_no_cash_even_where_it_is_allowed(objective):
    weights = allocate_with(
        make_universe(60), objective=objective, min_position=0.03, net_band=(0.5, 1)
    ).weights
    assert weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sparse", [{"penalty": {"name": "lq", "strength": 0.002}}, {"max_holdings": 18}])
def test_a_penalty_settles_under_ucits(sparse, seed):
    weights = allocate_with(make_universe(50, seed=seed), ucits=True, **sparse).weights
    assert meets_ucits(weights)
    assert np.count_nonzero(weights) <= sparse.get("max_holdings", 25)


def with_issuers(universe, pairs=4):
    """The first tickers share an issuer two by two, and the rest have none."""
    count = len(universe.tickers)
    return replace(universe, groups=[f"I{at // 2}" if at < 2 * pairs else None for at in range(count)])


def by_issuer(count, pairs=4):
    return np.vstack([np.kron(np.eye(pairs, count // 2), [1, 1]), np.eye(count)[2 * pairs :]])


ISSUERS = {"ucits": True, "issuers": "group"}


@pytest.mark.parametrize("seed", range(3))
def test_ucits_by_issuer_is_as_good_as_an_integer_programme(seed):
    universe, totals = with_issuers(make_universe(26, seed=seed, days=100), 8), by_issuer(26, 8)
    assert not meets_ucits(totals @ allocate_with(universe, objective="min_cvar", ucits=True).weights)
    weights = allocate_with(universe, objective="min_cvar", **ISSUERS).weights
    assert meets_ucits(totals @ weights)
    best = least_cvar(universe.returns, lambda weights, large: ucits_rule(totals @ weights, large[:18]))
    assert best - 1e-9 <= -np.sort(universe.returns @ weights)[:5].mean() <= 1.01 * best


@pytest.mark.parametrize(
    "keys",
    [{"objective": each} for each in EVERY]
    + [{"mandate": "long_short"}, {"min_position": 0.03}, {"risk_target": 0.03}, {"max_holdings": 19}],
)
def test_ucits_counts_an_issuers_tickers_together_by_size(keys):
    weights = allocate_with(with_issuers(make_universe(26, seed=1), 8), **ISSUERS, **keys).weights
    assert meets_ucits(by_issuer(26, 8) @ np.abs(weights))


def test_a_locked_share_class_above_the_cap_leaves_nothing_for_the_other():
    current = np.r_[0.12, 0.02, np.full(22, 0.86 / 22)]
    universe = with_issuers(make_universe(24, current=current, locked=np.arange(24) == 0))
    weights = allocate_with(universe, objective="equal_weight", **ISSUERS).weights
    assert weights[:2] == pytest.approx([0.12, 0], abs=1e-8)


def test_issuers_that_cannot_serve_are_refused():
    with pytest.raises(InfeasibleError, match="at least 16 issuers, and only 14"):
        allocate_with(with_issuers(make_universe(18)), **ISSUERS)
    with pytest.raises(InputError, match="issuers: 'grop' is not a grouping"):
        allocate_with(with_issuers(make_universe(24)), ucits=True, issuers="grop")
    with pytest.raises(InputError, match="issuers would have no effect"):
        AllocationSettings.parse({"issuers": "group"})


def test_among_very_many_positions_the_search_ends_soon_after_its_first_portfolio():
    ideal = np.random.default_rng(0).dirichlet(np.ones(2000))
    closed = Choices(np.zeros(2000), np.ones(2000), *np.zeros((3, 2000), bool))
    rule, solved = ClosedOrSizeable(0.0005, np.ones(2000, bool)), []
    rules = SimpleNamespace(
        none_made=closed,
        convex_limits=lambda made: made,
        broken_by=lambda weights: None if rule.is_met(weights) else rule,
    )

    def nearest(made, _start):
        solved.append(made)
        return ideal.clip(made.lower, made.upper)

    search = BranchAndBound(rules, nearest, lambda weights: float(((weights - ideal) ** 2).sum()), 120)
    search.run(None)

    assert search.best.weights == pytest.approx(np.where(ideal < 0.00025, 0, ideal.clip(0.0005)))
    assert len(solved) < 20
