"""Following a benchmark, and the limits against it, beside cvxpy and brute force."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest

from portfolio.allocation.benchmark import Benchmark
from portfolio.allocation.costs import Tariff, WeighedCosts
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve, solve_for_tail
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.tails import Tail
from portfolio.covariance.risk_model import DenseRisk, FactorRisk
from portfolio.errors import InfeasibleError
from tests.support.allocation_cases import allocate_with, make_universe, tight_minimum

OUTSIDERS = 2
SCALE = 1e4


class Case:
    """The last members of the benchmark cannot be held. Its forecast is the model's own, so all is convex."""

    def __init__(self, seed, size, **fields):
        rng = np.random.default_rng(seed)
        whole = make_universe(size + OUTSIDERS, seed=seed)
        risk = DenseRisk(whole.matrix)
        if seed % 2:
            loadings = rng.normal(0.004, 0.005, (size + OUTSIDERS, 3))
            risk = FactorRisk(loadings, rng.uniform(0.005, 0.02, size + OUTSIDERS) ** 2)
        self.size, self.matrix, self.root = size, risk.dense(), np.linalg.cholesky(risk.dense()).T
        self.index = rng.dirichlet([*[2.0] * size, *[0.5] * OUTSIDERS])
        view = SimpleNamespace(benchmark_weights=dict(zip(whole.tickers, self.index.tolist(), strict=True)))
        view.tickers = whole.tickers
        own = np.arange(size)
        benchmark = Benchmark(view, self.index, own, lambda: risk, lambda a: (252 * risk.variance(a)) ** 0.5)
        self.universe = make_universe(
            size,
            seed=seed,
            matrix=risk.among(own),
            returns=whole.returns[:, :size],
            current=rng.dirichlet(np.ones(size)),
            benchmark=benchmark,
            **fields,
        )

    def active_variance(self, weights):
        return cp.sum_squares(SCALE**0.5 * (self.root[:, : self.size] @ weights - self.root @ self.index))

    def tracking_error(self, weights):
        return (252 / SCALE * self.active_variance(weights).value) ** 0.5

    def within(self, weights, cap):
        return cp.norm(self.root[:, : self.size] @ weights - self.root @ self.index) * 252**0.5 / cap <= 1

    def limits(self, weights, keys):
        found = [cp.sum(weights) == 1]
        found += [cp.norm1(weights) <= keys["max_gross"]] if "max_gross" in keys else [weights >= 0]
        if "max_active_weight" in keys:
            found.append(cp.abs(weights - self.index[: self.size]) <= keys["max_active_weight"])
        for group, (low, high) in keys.get("active_group_bounds", {}).items():
            first = int(group[1])
            active = cp.sum(weights[first::3]) - self.index[first : self.size : 3].sum()
            found += [active >= low, active <= high]
        if "max_turnover" in keys:
            found.append(cp.norm1(weights - self.universe.current) <= 2 * keys["max_turnover"])
        if "max_tracking_error" in keys:
            found.append(self.within(weights, keys["max_tracking_error"]))
        return found

    def least_tracking_error(self, keys):
        weights = cp.Variable(self.size)
        return (252 / SCALE * tight_minimum(self.active_variance(weights), self.limits(weights, keys))) ** 0.5


def random_limits(seed):
    rng = np.random.default_rng(seed)
    options = [
        {"mandate": "long_short", "max_gross": 1.3},
        {"max_active_weight": 0.12},
        {"active_group_bounds": {"G0": [-0.01, 0.05], "G1": [0.01, 0.1]}},
        {"max_turnover": 0.45},
    ]
    return {key: value for option in options if rng.random() < 0.5 for key, value in option.items()}


@pytest.mark.parametrize("seed", range(12))
def test_the_least_tracking_error_with_costs_is_that_of_cvxpy(seed):
    size, keys = (8, 30, 220)[seed % 3], random_limits(seed)
    spreads, impact = np.random.default_rng(seed).uniform(0, [[1e-3], [2e-2]], (2, size)) * (seed > 3)
    costs = WeighedCosts(Tariff(spreads, impact if seed > 7 else None), 63)
    case, weights = Case(seed, size, costs=costs), cp.Variable(size)
    trades = cp.abs(weights - case.universe.current)
    paid = spreads @ trades + (seed > 7) * impact @ cp.power(trades, 1.5)
    objective = 20 * case.active_variance(weights) + SCALE * paid / 63
    least = tight_minimum(objective, case.limits(weights, keys))

    weights.value = allocate_with(
        case.universe, objective="min_tracking_error", risk_aversion=20, **keys
    ).weights

    assert objective.value == pytest.approx(least, rel=1e-6)


def loss_of(name, case, weights):
    """Each objective as the manual states it."""
    universe, returns = case.universe, case.universe.returns
    variance = SCALE * cp.quad_form(weights, cp.psd_wrap(case.matrix[: case.size, : case.size]))
    if name == "min_cdar":
        path = np.vstack([np.zeros(case.size), returns.cumsum(axis=0)]) @ weights
        return 100 * cp.sum_largest((cp.cummax(path) - path)[1:], 25) / 25
    return {
        "min_variance": variance,
        "mean_variance": 50 * variance - SCALE * universe.expected @ weights,
        "equal_weight": SCALE * cp.sum_squares(weights - 1 / case.size),
        "min_cvar": 100 * cp.sum_largest(-returns @ weights, 25) / 25,
        "min_semivariance": 40 * cp.sum_squares(cp.neg((returns - returns.mean(axis=0)) @ weights)),
    }[name]


OBJECTIVES = ("min_variance", "mean_variance", "equal_weight", "min_cvar", "min_cdar", "min_semivariance")


@pytest.mark.parametrize(("seed", "name"), list(enumerate([*OBJECTIVES, *OBJECTIVES[:3] * 3])))
def test_each_objective_within_a_tracking_error_is_that_of_cvxpy(seed, name):
    case, keys = Case(seed, 210 if seed in (7, 10) else 15), random_limits(seed)
    if name == "equal_weight":
        keys = {key: value for key, value in keys.items() if key not in ("mandate", "max_gross")}
    own = {"objective": name} | ({"confidence": 0.9} if name in ("min_cvar", "min_cdar") else {})
    free = case.tracking_error(allocate_with(case.universe, **keys, **own).weights)
    keys["max_tracking_error"] = cap = (free + 2 * case.least_tracking_error(keys)) / 3
    weights = cp.Variable(case.size)
    loss = loss_of(name, case, weights)
    least = tight_minimum(loss, case.limits(weights, keys))

    found = allocate_with(case.universe, **keys, **own)

    weights.value = found.weights
    assert loss.value == pytest.approx(least, rel=1e-6)
    assert case.tracking_error(found.weights) == pytest.approx(cap, abs=1e-8)
    assert f"max_tracking_error {cap:g}" in found.binding


@pytest.mark.parametrize("confidence", [0.5, 0.93, 0.999])
@pytest.mark.parametrize("name", ["min_cvar", "min_cdar"])
def test_the_least_tail_within_a_tracking_error_at_any_confidence(name, confidence):
    case, weights = Case(int(100 * confidence), 12), cp.Variable(12)
    keys = {"max_tracking_error": 2 * case.least_tracking_error({}), "max_turnover": 0.7}
    path = np.vstack([np.zeros(12), 100 * case.universe.returns.cumsum(axis=0)]) @ weights
    losses = -cp.diff(path) if name == "min_cvar" else (cp.cummax(path) - path)[1:]
    threshold = cp.Variable()
    loss = threshold + cp.mean(cp.pos(losses - threshold)) / (1 - confidence)
    least = tight_minimum(loss, case.limits(weights, keys))

    weights.value = allocate_with(case.universe, objective=name, confidence=confidence, **keys).weights

    threshold.value = np.quantile(losses.value, confidence, method="inverted_cdf")
    assert loss.value == pytest.approx(least, rel=1e-6)


def test_what_one_solve_leaves_for_the_next_changes_no_answer():
    case, rng = Case(2, 30), np.random.default_rng(0)
    keys = {"max_tracking_error": 2 * case.least_tracking_error({}), "max_cvar": 0.25}
    tail = Tail(case.universe.returns, 0.95)
    keys["max_cvar"] = 1.02 * tail.risk(allocate_with(case.universe, **keys).weights)
    limits = allocate_with(case.universe, **keys).limits
    assert not limits.leads
    for size in (1e-4, 1.1e-4, 1e-2, 0.0, 1e-5):
        problem = Problem(case.universe.risk_model, limits, rng.normal(0, size, 30))
        afresh = solve(replace(problem, limits=replace(limits, leads={})), None, Record())
        assert solve(problem, None, Record()) == pytest.approx(afresh, abs=1e-7)
    assert limits.leads


def test_the_best_sharpe_ratio_within_a_tracking_error_is_that_of_cvxpy():
    case = Case(0, 15)
    scaled, size = cp.Variable(15), cp.Variable(nonneg=True)
    active = case.root[:, :15] @ scaled - case.root @ case.index * size
    limits = [1e3 * case.universe.expected @ scaled == 1, cp.sum(scaled) == size, scaled >= 0]
    risk = cp.sum_squares(100 * case.root[:, :15] @ scaled)
    tight_minimum(risk, [*limits, cp.norm(active) * 252**0.5 / 0.05 <= size])

    found = allocate_with(case.universe, objective="max_sharpe", max_tracking_error=0.05)

    np.testing.assert_allclose(found.weights, scaled.value / size.value, atol=1e-5)


def test_a_tracking_error_out_of_reach_is_refused_with_the_least_there_is():
    case = Case(0, 10)
    least = np.ceil(case.least_tracking_error({}) * 1e4) / 1e4

    with pytest.raises(InfeasibleError, match=f"max_tracking_error 0.0001.* forecast of {least:g}"):
        allocate_with(case.universe, max_tracking_error=1e-4)


def test_the_turnover_cap_gives_way_to_it_by_the_least_that_will_do():
    case, weights = Case(2, 12), cp.Variable(12)
    keys = {"max_tracking_error": 1.2 * case.least_tracking_error({})}
    least = tight_minimum(cp.norm1(weights - case.universe.current), case.limits(weights, keys))

    found = allocate_with(case.universe, max_turnover=0.01, **keys)

    assert found.exceeds_turnover_cap
    assert np.abs(found.weights - case.universe.current).sum() == pytest.approx(least, abs=1e-6)


def test_the_turnover_cap_gives_way_to_it_in_a_sample_too():
    case, keys = Case(1, 40), {"objective": "min_tracking_error", "max_holdings": 10}
    cap = 1.2 * case.tracking_error(allocate_with(case.universe, **keys).weights)
    held = replace(case.universe, current=(np.arange(40) < 10) / 10)

    found = allocate_with(held, **keys, max_turnover=0.01, max_tracking_error=cap)

    assert found.exceeds_turnover_cap
    assert np.count_nonzero(found.weights) <= 10
    assert case.tracking_error(found.weights) <= cap + 1e-8


def test_a_large_member_that_cannot_be_held_is_named_and_the_others_keep_the_limit():
    case = Case(0, 10)
    largest = 10 + case.index[10:].argmax()

    found = allocate_with(case.universe, max_active_weight=(cap := 0.99 * case.index[largest]))

    assert f"cannot be held: T{largest} ({case.index[largest]:.2%})" in found.notes[0]
    assert np.abs(found.weights - case.index[:10]).max() <= cap + 1e-8


def test_a_sample_is_near_the_best_of_all_sets_of_names():
    excess = []
    for seed in range(20):
        case = Case(seed, 12, first_purchase=True)
        targets, errors = (case.matrix @ case.index)[:12], []
        for names in map(list, combinations(range(12), 4)):
            system = np.block([[case.matrix[np.ix_(names, names)], np.ones((4, 1))], [np.ones(4), 0]])
            active = -case.index
            active[names] += (held := np.linalg.solve(system, [*targets[names], 1])[:4])
            errors += [(252 * active @ case.matrix @ active) ** 0.5] * bool(held.min() >= 0)
        found = allocate_with(case.universe, objective="min_tracking_error", max_holdings=4).weights
        assert np.count_nonzero(found) == 4
        excess.append(case.tracking_error(found) / min(errors) - 1)
    assert np.median(excess) < 1e-9
    assert max(excess) < 0.05


@pytest.mark.parametrize(
    "keys",
    [
        {"active_group_bounds": {"G0": [-0.001, 0.001], "G2": [0.05, 0.06]}, "max_active_weight": 0.06},
        {"ucits": True, "min_position": 0.03},
        {"bounds": {"T0": [0.001, 0.002], "T1": [0, 0]}, "max_turnover": 0.6},
        {"mandate": "long_short", "max_gross": 1.5},
    ],
)
def test_a_sample_meets_other_limits_with_the_best_weights_for_its_names(keys):
    case, weights = Case(1, 60), cp.Variable(60)

    found = allocate_with(case.universe, objective="min_tracking_error", max_holdings=22, **keys).weights

    assert np.count_nonzero(found) <= 22
    assert case.tracking_error(found) < 1.5 * case.tracking_error(
        allocate_with(case.universe, objective="min_tracking_error", max_holdings=22).weights
    )
    if not keys.keys() & {"ucits", "bounds"}:
        limits = [*case.limits(weights, keys), weights[found == 0] == 0]
        least = tight_minimum(case.active_variance(weights), limits)
        assert case.active_variance(found).value == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize(
    "keys", [{"objective": "mean_variance"}, {"objective": "max_sharpe"}, {"penalty": "lq"}, {"ucits": True}]
)
def test_few_names_can_also_keep_within_a_tracking_error(keys):
    case = Case(3, 40)
    nearest = allocate_with(case.universe, objective="min_tracking_error", max_holdings=20).weights
    cap = 1.5 * case.tracking_error(nearest)

    found = allocate_with(case.universe, max_holdings=20, max_tracking_error=cap, **keys).weights

    assert np.count_nonzero(found) <= 20
    assert 0.9 * cap < case.tracking_error(found) <= cap + 1e-8


@pytest.mark.parametrize("seed", range(3))
def test_a_misleading_guess_of_the_bad_days_does_not_change_the_least_cvar(seed):
    universe = make_universe(20, seed=seed)
    limits = allocate_with(universe, max_weight=0.15).limits
    guess = -np.eye(20)[seed]

    found = solve_for_tail(Problem(universe.risk_model, limits), Tail(universe.returns, 0.96), guess)

    weights = cp.Variable(20)
    loss = cp.quad_form(weights, universe.matrix) / 2 + cp.sum_largest(-universe.returns @ weights, 10) / 10
    best = tight_minimum(100 * loss, [cp.sum(weights) == 1, weights >= 0, weights <= 0.15])
    weights.value = found
    assert 100 * loss.value == pytest.approx(best, rel=1e-7)


def test_a_bound_that_says_nothing_is_not_given():
    found = allocate_with(Case(1, 60).universe, objective="min_tracking_error", min_position=0.06)
    assert found.notes == ("With min_position, these are the best weights found. Better ones may exist.",)


def test_a_cap_that_only_the_closest_choice_of_positions_meets_is_not_refused():
    case = Case(1, 60)
    closest = allocate_with(case.universe, objective="min_tracking_error", min_position=0.06).weights
    cap = 1.02 * case.tracking_error(closest)

    found = allocate_with(case.universe, objective="equal_weight", min_position=0.06, max_tracking_error=cap)

    assert found.weights[found.weights != 0].min() >= 0.06 - 1e-9
    assert case.tracking_error(found.weights) <= cap + 1e-8
