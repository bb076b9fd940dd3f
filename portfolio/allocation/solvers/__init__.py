"""Solves a convex problem by the fastest route that proves its answer."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from portfolio.allocation.limits import Band, Limits
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.general import solve_general
from portfolio.allocation.solvers.linear import nearest_feasible
from portfolio.allocation.solvers.multipliers import solve_by_multipliers
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Optimum, Problem
from portfolio.allocation.solvers.programme import Programme
from portfolio.allocation.solvers.riskless import with_ties_broken
from portfolio.allocation.solvers.tail_shares import solve_by_tail_shares
from portfolio.allocation.solvers.tracking import within_tracking
from portfolio.allocation.solvers.working_set import solve_by_working_set
from portfolio.allocation.tails import Tail
from portfolio.covariance.risk_model import FactorRisk, RidgedRisk
from portfolio.errors import SolverError
from portfolio.units import Vector

_MOST_TANGENTS, _SPARE_TANGENTS = 1000, 20
_TOUCHING = 1e-8
_MANY_ASSETS, _FEW_POSITIONS = 200, 100
# Past these, it is quicker to ask whether the limits conflict.
_STEPS_BEFORE_DOUBT = 40


def solve(problem: Problem, start: Vector | None, record: Record) -> Vector:
    """The optimum, which is unique: `start` changes only how soon it is found."""
    if problem.limits.tracking:
        return within_tracking(problem, partial(solve, record=record), start)
    if problem.limits.curves:
        return within_curves(problem, partial(solve, record=record), start, _known_tangents(problem.limits))
    weights = _any_optimum(problem, start, record)
    return with_ties_broken(problem, weights) if np.count_nonzero(problem.riskless) else weights


def solve_for_tail(problem: Problem, tail: Tail, guess: Vector | None = None) -> Vector:
    """The least of the tail's risk plus the problem's terms."""
    if problem.limits.tracking:
        closest = partial(solve, record=Record())
        return within_tracking(
            problem,
            lambda priced, latest: solve_for_tail(priced, tail, latest),
            None,
            closest=closest,
            other_loss=tail.risk,
        )
    if not problem.riskless.all():
        start = problem.limits.current if guess is None else guess
        return solve_by_tail_shares(problem, tail, partial(solve, record=Record()), start)
    weights = Programme(problem, tail).solve()
    if weights is None:
        raise _conflict(problem.limits)
    return weights


def within_curves(problem: Problem, optimum: Optimum, weights: Vector | None, tangents: list[Band]) -> Vector:
    """Each answer that passes a curve is shut out by the tangent there, until one does not.

    `optimum` gets a problem without curves, and the latest weights. `tangents` is kept up for a later call.
    """
    limits = problem.limits
    for rounds in range(_MOST_TANGENTS):
        flat = replace(limits, bands=(*limits.bands, *tangents), curves=())
        try:
            weights = optimum(replace(problem, limits=flat), weights)
        except NoFeasibleWeightsError:
            raise _conflict(limits) from None
        if not (passed := limits.tangents(weights, rounds)):
            return weights
        # One that the optimum does not touch can go without moving it.
        old = slice(max(len(tangents) - _SPARE_TANGENTS, 0))
        tangents[old] = [band for band in tangents[old] if band.loadings @ weights > band.high - _TOUCHING]
        tangents += passed
    raise SolverError(f"No solver found the optimum within {limits.curves[0].name}. Loosen it a little.")


def _known_tangents(limits: Limits) -> list[Band]:
    """Those that the last solve ended with, of the curves that are still in force."""
    curves, invested, tangents = limits.leads.get(within_curves, ((), None, []))
    gone = {curve.name for curve in curves if not any(curve is each for each in limits.curves)}
    known = [band for band in tangents if band.name not in gone] if invested == limits.invested else []
    limits.leads[within_curves] = limits.curves, limits.invested, known
    return known


def _conflict(limits: Limits) -> NoFeasibleWeightsError:
    nearest = nearest_feasible(limits, limits.current) if limits.max_traded < math.inf else None
    return NoFeasibleWeightsError(math.inf if nearest is None else limits.traded(nearest))


def _any_optimum(problem: Problem, start: Vector | None, record: Record) -> Vector:
    limits = problem.limits
    if limits.max_gross < 0 or np.count_nonzero(limits.lower > limits.upper):
        raise NoFeasibleWeightsError(math.inf)
    if start is None:
        start = np.full(len(limits.current), 1 / len(limits.current))
    weights = _solve_fast(problem, start) if limits.max_traded >= 0 else None
    if weights is not None:
        return weights
    feasible = nearest_feasible(limits, limits.current)
    if feasible is None:
        raise NoFeasibleWeightsError(math.inf)
    if (traded := limits.traded(feasible)) > limits.max_traded + 1e-12:
        raise NoFeasibleWeightsError(traded)
    weights = (solve_by_working_set if problem.impact is None else solve_by_multipliers)(problem, feasible)
    if weights is not None:
        return weights
    record.fall_back("general_solver", "The fast solver could not prove its answer, so cvxpy solved it.")
    return solve_general(problem)


def _solve_fast(problem: Problem, start: Vector) -> Vector | None:
    """A gross cap that looks slack is left out at first, which spares every weight a stop at zero."""
    if _suits_multipliers(problem, start):
        weights = solve_by_multipliers(problem, start, _STEPS_BEFORE_DOUBT)
        if weights is not None or problem.impact is not None:
            return weights
    limits = problem.limits
    kinked = problem.holding_cost is not None or limits.max_traded < math.inf
    if limits.max_gross < math.inf and not kinked and np.abs(start).sum() < 0.9 * limits.max_gross:
        uncapped = solve_by_working_set(replace(problem, limits=replace(limits, max_gross=math.inf)), start)
        if uncapped is not None:
            gross = np.abs(uncapped).sum()
            if gross <= limits.max_gross:
                return uncapped
            start = uncapped * limits.max_gross / gross
    return solve_by_working_set(problem, start)


def _suits_multipliers(problem: Problem, start: Vector) -> bool:
    """The working set knows no impact, and is slow where hundreds of weights move at once."""
    if problem.impact is not None or len(problem.limits.current) < _MANY_ASSETS:
        return problem.impact is not None
    risk = problem.risk.base if isinstance(problem.risk, RidgedRisk) else problem.risk
    suits = (isinstance(risk, FactorRisk) and risk.loadings.size > 0) or np.ndim(problem.trading_cost) > 0
    return suits and int(np.count_nonzero(start)) > _FEW_POSITIONS
