"""Meets `min_position`, `ucits` and `max_holdings` under any objective, by searching over their choices."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from portfolio.allocation.choices.rules import Rules
from portfolio.allocation.choices.search import Optimum, Search
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.methods import Method, Task
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.linear import nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Problem
from portfolio.covariance import FactorRisk
from portfolio.units import Vector

_SOLVES = 120
# A weight of zero counts as this share of the largest, and opens only if the limits leave no other way.
_SLIVER, _OPENING = 1e-3, 100.0


def choose(method: Method, task: Task) -> Vector:
    """The best weights found. The record says how far from the optimum they can be."""
    rules, record = Rules(task.limits), task.record
    names = " and ".join(rules.names)
    if (loss := method.loss(task)) is None:
        ideal = method.weights(task._replace(limits=rules.convex_limits(rules.none_made)))
        if rules.broken_by(ideal) is None:
            return ideal
        problem = _distance_from(ideal, task.limits)
        weights = _search(
            task,
            rules,
            lambda limits, start: solve(replace(problem, limits=limits), start, record),
            lambda weights: problem.value(weights) + float(np.abs(ideal).sum()) / 2,
        )[0]
        moved = np.abs(weights - ideal).sum() * task.limits.invested
        record.notes.append(f"Meeting {names} moved the weights by {moved:.1%} in all.")
        return weights

    records: dict[bytes, Record] = {}

    def optimum(limits: Limits, start: Vector | None) -> Vector:
        own = Record(penalty_strength=record.penalty_strength)
        weights = method.weights(task._replace(limits=limits, warm=start, record=own))
        records[weights.tobytes()], record.penalty_strength = own, own.penalty_strength
        return weights

    weights, gap = _search(task, rules, optimum, loss)
    record.notes += records[weights.tobytes()].notes
    record.fallbacks += records[weights.tobytes()].fallbacks
    if gap:
        record.notes.append(
            f"With {names}, the objective is at most {math.ceil(gap * 1e4) / 1e4:.2%} from its best."
        )
    return weights


def _search(
    task: Task, rules: Rules, optimum: Optimum, loss: Callable[[Vector], float]
) -> tuple[Vector, float]:
    search = Search(rules, optimum, loss, _SOLVES)
    search.run(task.warm)
    if search.best is None and task.limits.max_traded < math.inf:
        nearest, made = _least_trading(task.limits, rules), rules.none_made
        for rule in rules.all:
            made = rule.like(made, nearest)
        search.visit(made, nearest)
    if search.best is None:
        raise NoFeasibleWeightsError(math.inf)
    return search.best.weights, search.gap


def _least_trading(limits: Limits, rules: Rules) -> Vector:
    """A turnover cap must give way to the rules, and this says how far."""

    def nearest(within: Limits, _start: Vector | None) -> Vector:
        if (weights := nearest_feasible(within, limits.current)) is None:
            raise NoFeasibleWeightsError(math.inf)
        return weights

    search = Search(rules, nearest, lambda weights: float(np.abs(weights - limits.current).sum()), _SOLVES)
    search.run(None)
    if search.best is None or search.best.loss > limits.max_traded + SLACK:
        raise NoFeasibleWeightsError(math.inf if search.best is None else search.best.loss)
    return search.best.weights


def _distance_from(ideal: Vector, limits: Limits) -> Problem:
    """½ Σ (w - ideal)² / |ideal|, less a constant."""
    sizes = np.where(ideal == 0, _SLIVER * np.abs(ideal).max(), np.abs(ideal))
    opening = None if ideal.all() else _OPENING * (ideal == 0)
    return Problem(FactorRisk.uncorrelated(1 / sizes), limits, -np.sign(ideal), opening)
