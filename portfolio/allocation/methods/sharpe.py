"""Maximum Sharpe ratio, as the point of the efficient frontier whose risk tolerance is variance / return."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.feature import Need
from portfolio.allocation.mandates import MANDATES
from portfolio.allocation.methods.method import Loss, Method, Task
from portfolio.allocation.methods.net_return import net_return_problem
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.allocation.methods.variance import starting_point
from portfolio.allocation.result import Record
from portfolio.allocation.roots import find_root
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.linear import highest_return
from portfolio.allocation.solvers.problem import Problem
from portfolio.units import Vector
from portfolio.wording import either

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

_ENDLESS_GROSS = 1e4
_ENDLESS = "The Sharpe ratio keeps rising as leverage grows"


class NoMaximumError(Exception):
    """The message says why the Sharpe ratio has no useful maximum."""


class MaxSharpe(Method):
    """Minimum variance takes over, and is recorded, where the ratio has no positive maximum."""

    only_risky_assets: ClassVar[bool] = True
    weighs_costs: ClassVar[bool | None] = None
    exclusive_keys: ClassVar[Mapping[str, str]] = {"max_holdings": ""}

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE, Need.EXPECTED_RETURNS})

    def weights(self, task: Task) -> Vector:
        least_risk, record = Problem(task.universe.risk_model, task.limits), task.record
        start = starting_point(least_risk, task.warm)
        noted = len(record.notes)
        risky_part, _, settled = set_riskless_aside(task, "max_sharpe")
        if settled is not None:
            return settled
        try:
            return tangency(net_return_problem(risky_part), start, record)
        except NoMaximumError as reason:
            if risky_part is not task:
                # Minimum variance needs no rule for riskless assets.
                del record.notes[noted]
            record.fall_back(
                "min_variance_for_max_sharpe", f"{reason}, so minimum variance replaced max_sharpe."
            )
            return solve(least_risk, start, record)

    def loss(self, task: Task) -> Loss:
        return ratio_loss(net_return_problem(task))

    def refusal(self, policy: "Policy") -> str | None:
        if policy.net_range == (1.0, 1.0):
            return None
        invested = either([name for name, mandate in MANDATES.items() if mandate.net == 1])
        other = f"mandate {invested}" if policy.net_range == (self.terms.net,) * 2 else "no net_band"
        return f"objective max_sharpe needs weights that sum to 1. Use objective mean_variance, or {other}."


def ratio_loss(problem: Problem) -> Loss:
    """Minus the ratio where that is positive, and elsewhere the variance, which then takes its place."""

    def loss(weights: Vector) -> float:
        reward, variance = -problem.value_without_risk(weights), problem.risk.variance(weights)
        return -reward / variance**0.5 if reward > 0 and variance > 0 else variance

    return loss


def tangency(problem: Problem, start: Vector | None, record: Record) -> Vector:
    """The weights with the greatest reward / √(w'Σw), where the reward is minus the problem's other terms."""
    risk, limits, excess = problem.risk, problem.limits, -np.asarray(problem.linear)
    weights = solve(Problem(risk, limits), None, record) if start is None else start
    start_variance = risk.variance(weights) or problem.average_variance
    rewarded = False

    def gap(tolerance: float) -> float:
        nonlocal weights, rewarded
        weights = solve(problem.with_terms_times(tolerance), weights, record)
        rewarded = rewarded or float(excess @ weights) > 0 or highest_return(limits, excess) > 0
        if not rewarded:
            raise NoMaximumError("No portfolio within the limits is expected to beat the risk-free rate")
        # The numerator is linear in the tolerance until another limit binds, so the search is short.
        variance = risk.variance(weights)
        error = (-tolerance * problem.value_without_risk(weights) - variance) / min(
            start_variance, variance or np.inf
        )
        if error <= 0 and np.abs(weights).sum() > _ENDLESS_GROSS:
            raise NoMaximumError(_ENDLESS)
        return error

    typical_return = max(float(excess @ weights), 0.1 * float(np.abs(excess).mean())) or 1.0
    if find_root(gap, start_variance / typical_return) is None:
        raise NoMaximumError("The best expected return is too close to the risk-free rate")
    if np.abs(weights).sum() > _ENDLESS_GROSS:
        raise NoMaximumError(_ENDLESS)
    return weights
