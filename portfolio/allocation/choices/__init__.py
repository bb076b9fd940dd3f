"""Meets `min_position`, `ucits` and `max_holdings` under any objective, by searching over their choices."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from portfolio.allocation.choices.rules import Rules
from portfolio.allocation.choices.search import BranchAndBound, Node, Optimum
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.methods import Method, Task
from portfolio.allocation.methods.method import Loss
from portfolio.allocation.nearest import distance_from, keeping_the_sum
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.linear import nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.solvers.tracking import least_tracking_problem
from portfolio.units import Vector

_SOLVES = 120
# Without its choices an index fund tracks perfectly, so a bound that rests on that says nothing.
_WIDEST_TELLING_GAP = 0.5
# While cash is sought for a risk target, the choices of a long search stand for invested shares this near.
_SAME_SHARE = 0.01
# A weight of zero counts as this share of the largest, and opens only if the limits leave no other way.
_SLIVER, _OPENING = 1e-3, 100.0


def choose(method: Method, task: Task) -> Vector:
    """The best weights found. The record says how far from the optimum they can be."""
    limits = task.limits
    if limits.max_holdings and (method.tracks or limits.tracking) and method.meets_count(limits):
        # Its own choice of names tracks far better than the search's, which keeps the largest.
        with suppress(NoFeasibleWeightsError):
            counted = replace(limits, least_size=None, large_cap=None)
            names = method.weights(task._replace(limits=counted, record=Record())) != 0
            return choose(method, task._replace(limits=replace(limits.closing(~names), max_holdings=None)))
    rules, record = Rules(limits), task.record
    if (loss := method.loss(task)) is None:
        convex, size = task._replace(limits=rules.convex_limits(rules.none_made)), task.limits.least_size
        least = size and size.least / task.limits.invested
        ideal = method.sizeable_weights(convex, least) if least else method.weights(convex)
        if rules.broken_by(ideal) is None:
            return ideal
        weights = keeping_the_sum(float(ideal.sum()), task.limits, partial(_nearest, ideal, record))
        moved = np.abs(weights - ideal).sum() * task.limits.invested
        record.notes.append(f"Meeting {rules.name} moved the weights by {moved:.1%} in all.")
        return weights

    records: dict[bytes, Record] = {}

    def optimum(limits: Limits, start: Vector | None) -> Vector:
        own = Record()
        weights = method.weights(task._replace(limits=limits, warm=start, record=own))
        records[weights.tobytes()] = own
        return weights

    weights, gap = _search(task.limits, optimum, loss, task.warm)
    record.notes += records[weights.tobytes()].notes
    record.fallbacks += records[weights.tobytes()].fallbacks
    if gap > _WIDEST_TELLING_GAP:
        record.notes.append(f"With {rules.name}, these are the best weights found. Better ones may exist.")
    elif gap:
        most = math.ceil(gap * 1e4) / 1e4
        record.notes.append(f"With {rules.name}, the objective is at most {most:.2%} from its best.")
    return weights


def _nearest(ideal: Vector, record: Record, limits: Limits) -> Vector:
    sizes = np.where(ideal == 0, _SLIVER * np.abs(ideal).max(), np.abs(ideal))
    problem = distance_from(ideal, limits, sizes)
    if not ideal.all():
        problem = problem.plus_holding_cost(_OPENING * (ideal == 0))
    at_ideal = problem.value(ideal)
    return _search(
        limits,
        lambda within, start: solve(replace(problem, limits=within), start, record),
        lambda weights: problem.value(weights) - at_ideal,
        ideal,
    )[0]


def _search(limits: Limits, optimum: Optimum, loss: Loss, start: Vector | None) -> tuple[Vector, float]:
    rules = Rules(limits)
    search = BranchAndBound(rules, optimum, loss, _SOLVES)
    invested, earlier = limits.leads.get(BranchAndBound, (math.inf, None))
    if abs(limits.invested / invested - 1) < _SAME_SHARE:
        search.visit_like(earlier / limits.invested)
    if search.best is not None:
        search.bound(start)
        return search.best.weights, search.gap
    search.run(start)
    if search.best is None and limits.tracking and (closest := _least_tracking(limits)):
        search.visit_like(closest.weights)
    if search.best is None and limits.max_traded < math.inf:
        search.visit_like(_least_trading(limits, rules))
    if search.best is None:
        raise NoFeasibleWeightsError(math.inf)
    if search.gap and limits.invested < 1:
        limits.leads[BranchAndBound] = limits.invested, search.best.weights * limits.invested
    return search.best.weights, search.gap


def _least_tracking(limits: Limits) -> Node | None:
    """The choices that track best may meet the cap where all that the objective leans to fail."""
    problem = least_tracking_problem(limits)

    def closest(within: Limits, start: Vector | None) -> Vector:
        return solve(replace(problem, limits=within), start, Record())

    search = BranchAndBound(Rules(problem.limits), closest, problem.value, _SOLVES)
    search.run(None)
    return search.best


def _least_trading(limits: Limits, rules: Rules) -> Vector:
    """A turnover cap must give way to the rules, and this says how far."""

    def nearest(within: Limits, _start: Vector | None) -> Vector:
        if (weights := nearest_feasible(within, limits.current)) is None:
            raise NoFeasibleWeightsError(math.inf)
        return weights

    search = BranchAndBound(rules, nearest, limits.traded, _SOLVES)
    search.run(None)
    if search.best is None or search.best.loss > limits.max_traded + SLACK:
        raise NoFeasibleWeightsError(math.inf if search.best is None else search.best.loss)
    return search.best.weights
