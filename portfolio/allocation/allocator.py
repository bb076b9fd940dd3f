"""One date's weights: describe the limits, optimise, hold cash if asked, and check."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from portfolio.allocation.cash import hold_cash
from portfolio.allocation.check import check_weights
from portfolio.allocation.choices import choose
from portfolio.allocation.conflicts import explain_conflict, refuse_short_caps
from portfolio.allocation.costs import Cost
from portfolio.allocation.gradual import step_towards
from portfolio.allocation.keys import AllocationSettings
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.measure import Measure
from portfolio.allocation.methods import Method, Task
from portfolio.allocation.methods.variance import MeanVariance, least_variance
from portfolio.allocation.policy import Policy
from portfolio.allocation.result import ALL_CASH, TURNOVER_CAP_EXCEEDED, Allocation, Record
from portfolio.allocation.solvers.linear import nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError, NothingToHoldError
from portfolio.units import Vector

# What rounding leaves of a portfolio that should be empty.
_DUST = 1e-7
_NOTHING = (
    "The best portfolio within the limits holds nothing: no position is expected to earn its risk, costs and "
    "penalties."
)


def allocate(settings: AllocationSettings, universe: Universe, warm: Vector | None = None) -> Allocation:
    """Checked weights, or InfeasibleError or SolverError. `warm`, an earlier solution, only saves time."""
    return allocate_by(settings.policy, universe, warm)


def allocate_by(policy: Policy, universe: Universe, warm: Vector | None = None) -> Allocation:
    if not len(universe.tickers):
        raise InfeasibleError("No ticker is eligible, so there is nothing to hold.")
    policy = policy.on(universe)
    try:
        allocation = _best(policy, universe, warm)
    except InfeasibleError:
        if policy.trade_cap is None:
            raise
        others = tuple(each for each in policy.constraints if each is not policy.trade_cap)
        goal = _best(replace(policy, constraints=others), universe, warm)
        allocation = step_towards(goal, _all_limits(policy, universe))
    # A backtest keeps every allocation, and need not keep these.
    allocation.limits.leads.clear()
    measures = check_weights(
        policy,
        universe,
        allocation.weights,
        invested=allocation.limits.invested,
        fallbacks=allocation.fallbacks,
    )
    idle = [note for constraint in policy.constraints for note in constraint.notes(universe)]
    idle += _far_below_target(policy, measures)
    if allocation.notes:
        allocation = allocation.noting(*policy.method.shortfalls(universe, allocation.weights))
    return allocation.checked(measures, idle)


def _far_below_target(policy: Policy, measures: list[Measure]) -> Iterator[str]:
    """Only `risk_aversion` sizes a neutral book, so it may run at a sliver of the risk that was asked for."""
    target = policy.risk_target
    if target and isinstance(policy.method, MeanVariance) and policy.method.terms.net == 0:
        (risk,) = (each.value for each in measures if each.limit == "risk_target")
        if risk < target / 2:
            yield (
                f"The forecast risk is under half the risk target of {target:.1%}, which mean_variance only "
                'takes as a cap. Set objective = "max_return" to scale up to it.'
            )


def limits_of(policy: Policy, universe: Universe) -> Limits:
    limits = _all_limits(policy, universe)
    refuse_short_caps(limits)
    return limits


def _all_limits(policy: Policy, universe: Universe) -> Limits:
    rows = [row for constraint in policy.constraints for row in constraint.rows(universe)]
    return Limits.of(universe.tickers, universe.held, rows)


def _best(policy: Policy, universe: Universe, warm: Vector | None) -> Allocation:
    limits, target = limits_of(policy, universe), policy.risk_target
    try:
        allocation = _allocate_within(policy.method, Task(universe, limits, policy.cost, warm, Record()))
    except NoFeasibleWeightsError:
        raise explain_conflict(limits, universe.outside_gross) from None
    if not (np.count_nonzero(allocation.weights) or policy.method.is_given):
        return _all_cash(policy, universe, allocation)
    return allocation if target is None else _within_risk_target(target, policy, universe, allocation, limits)


def _all_cash(policy: Policy, universe: Universe, empty: Allocation) -> Allocation:
    """Closes what is held, since an error would keep it, with any short that must go. From cash it fails."""
    if np.count_nonzero(universe.held) or universe.forced_turnover:
        cash = replace(empty, notes=(), fallbacks=())
        if empty.exceeds_turnover_cap:
            cash = cash.falling_back(TURNOVER_CAP_EXCEEDED, "Closing the positions overrode max_turnover.")
        return cash.falling_back(ALL_CASH, f"{_NOTHING} So the positions are closed.")
    causes = [note for constraint in policy.constraints for note in constraint.notes(universe)]
    remedy = "Add tickers, lower risk_aversion, the costs or the penalties, or change expected_returns."
    raise NothingToHoldError(" ".join([_NOTHING, *(causes or [remedy])]))


def _within_risk_target(
    target: float, policy: Policy, universe: Universe, full: Allocation, limits: Limits
) -> Allocation:
    def again(method: Method, cost: Cost, within: Limits) -> Allocation:
        record = Record(penalty_strength=full.penalty_strength)
        allocation = _allocate_within(method, Task(universe, within, cost, full.weights, record))
        if not (np.count_nonzero(allocation.weights) or method.is_given):
            raise InfeasibleError(_NOTHING)
        return allocation

    without_turnover_penalty = policy.cost.model_copy(update={"turnover_penalty": 0.0})
    return hold_cash(
        target,
        universe,
        limits,
        full,
        lambda within: again(policy.method, policy.cost, within),
        lambda within: again(least_variance(policy), without_turnover_penalty, within),
    )


def _allocate_within(method: Method, task: Task) -> Allocation:
    strength = task.record.penalty_strength
    by_search = _needs_search(method, task.limits)
    find = partial(choose, method) if by_search else method.weights
    try:
        weights = find(task)
    except NoFeasibleWeightsError as conflict:
        record = Record(penalty_strength=strength)
        traded = (
            conflict.least_traded if by_search else _allowing_for_count(task.limits, conflict.least_traded)
        )
        task = task._replace(limits=_raise_turnover_cap(task, traded, record), record=record)
        weights = find(task)
    if np.abs(weights).max() < _DUST:
        weights = np.zeros(len(weights))
    limits, record = task.limits, task.record
    if limits.invested < 1:
        weights = np.where(weights == limits.current, task.universe.held, weights * limits.invested)
    return Allocation(weights, tuple(record.notes), tuple(record.fallbacks), record.penalty_strength, limits)


def _needs_search(method: Method, limits: Limits) -> bool:
    """Some objectives meet a count of positions, if it comes alone, by their own means."""
    counts_itself = method.meets_count(limits) and not (limits.least_size or limits.large_cap)
    return not (limits.is_convex or counts_itself)


def _allowing_for_count(limits: Limits, traded: float) -> float:
    if not limits.max_holdings or math.inf in (limits.max_traded, traded):
        return traded
    nearest = nearest_feasible(limits, limits.current, limits.max_holdings)
    return math.inf if nearest is None else max(traded, limits.traded(nearest))


def _raise_turnover_cap(task: Task, traded: float, record: Record) -> Limits:
    """Hard limits win: the cap becomes the least turnover that meets them, if any does."""
    limits = task.limits
    if math.inf in (traded, limits.max_traded):
        raise NoFeasibleWeightsError(math.inf)
    if traded > limits.max_traded + SLACK:
        cap, needed = (
            amount * limits.invested / 2 + task.universe.forced_turnover
            for amount in (limits.max_traded, traded)
        )
        record.fall_back(
            TURNOVER_CAP_EXCEEDED,
            f"Hard limits overrode max_turnover of {cap:z.2%}: "
            f"meeting them takes a turnover of {needed:.2%}.",
        )
    return replace(limits, max_traded=max(traded, limits.max_traded))
