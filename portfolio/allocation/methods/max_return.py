"""The most expected return, net of costs, at the risk target: a search along the efficient frontier."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.feature import Need
from portfolio.allocation.limits import SLACK
from portfolio.allocation.methods.method import Loss, Method, Task
from portfolio.allocation.methods.net_return import net_return_problem
from portfolio.allocation.result import BINDING
from portfolio.allocation.roots import Lead, follow
from portfolio.allocation.solvers import solve
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

RISK_TARGET_NOT_REACHED = "risk_target_not_reached"
_NEAR_TARGET = 1e-8
# This far from the first guess, in logarithms, risk or return no longer counts at all.
_FARTHEST = math.log(1e5)
_MOST_REFINEMENTS = 25
# Costs are the obstacle if there would be this many times the risk without them.
_MUCH_BOLDER = 1.25


class MaxReturn(Method):
    weighs_costs: ClassVar[bool | None] = True
    exclusive_keys: ClassVar[Mapping[str, str]] = {"turnover_penalty": ""}

    risk_target: float | None = None

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE, Need.EXPECTED_RETURNS})

    @property
    def invests_unforced(self) -> bool:
        return True

    def weights(self, task: Task) -> Vector:
        frontier = _Frontier(task, self._target)
        weights = frontier.search()
        if frontier.is_exhausted:
            task.record.fall_back(
                RISK_TARGET_NOT_REACHED,
                f"The forecast risk is {frontier.risk(weights):.1%}, short of the risk target of "
                f"{self._target:.1%}. {frontier.obstacle(weights)}",
            )
        return weights

    def loss(self, task: Task) -> Loss:
        net, frontier = net_return_problem(task), _Frontier(task, self._target)
        # No return makes up for passing the target.
        return lambda weights: net.value_without_risk(weights) + max(frontier.risk(weights) - self._target, 0)

    def refusal(self, policy: "Policy") -> str | None:
        if self.risk_target is None:
            return "objective max_return needs risk_target, such as 0.06 for 6% a year."
        return None

    @property
    def _target(self) -> float:
        assert self.risk_target is not None
        return self.risk_target


class _Frontier:
    """A point is the logarithm of the tolerance for risk, over a guess that the limits play no part in."""

    def __init__(self, task: Task, target: float) -> None:
        self._task, self._target, universe = task, target, task.universe
        variances = universe.risk_model.diagonal()
        excess = universe.excess_returns[variances > 0]
        ratio = math.sqrt(float((excess**2 / variances[variances > 0]).sum()))
        self._guess = target / math.sqrt(universe.year_days) / (ratio or 1.0)
        self._tried: dict[float, tuple[Vector, float]] = {}
        self._net, self._latest = net_return_problem(task), task.warm
        self.is_exhausted = False

    def risk(self, weights: Vector) -> float:
        return self._task.universe.risk(weights * self._task.limits.invested)

    def search(self) -> Vector:
        """The boldest point tried that is within the target, or else the safest."""
        from scipy.optimize import brentq

        leads = self._task.limits.leads
        if lead := follow(self._gap, leads.pop(MaxReturn, None)):
            leads[MaxReturn] = lead
            return self._tried[lead.point][0]
        near, stretch = 0.0, 1.2
        while gap := self._gap(near):
            # Were risk in proportion to the tolerance, a stretch of 1 would land on the target.
            leap = math.copysign(max(abs(gap), 0.05) * stretch, -gap)
            far = min(max(near + leap, -_FARTHEST), _FARTHEST)
            if far == near:
                self.is_exhausted = gap < 0
                break
            if self._gap(far) * gap < 0:
                brentq(self._gap, near, far, xtol=1e-9, maxiter=_MOST_REFINEMENTS, disp=False)
                break
            near, stretch = far, stretch * 3
        if roots := [point for point, (_, gap) in self._tried.items() if gap == 0]:
            leads[MaxReturn] = Lead(max(roots))
        within = [point for point, (_, gap) in self._tried.items() if gap <= 0]
        return self._tried[max(within) if within else min(self._tried, key=self._gap)][0]

    def obstacle(self, weights: Vector) -> str:
        """What keeps `weights`, the boldest of all, from taking more risk."""
        task = self._task
        if task.universe.costs is not None and np.abs(weights).sum() < task.limits.max_gross - SLACK:
            free = task._replace(universe=replace(task.universe, costs=None))
            boldest = solve(
                net_return_problem(free).with_terms_times(self._guess * math.exp(_FARTHEST)),
                weights,
                task.record,
            )
            if self.risk(boldest) > min(self._target, _MUCH_BOLDER * self.risk(weights)):
                return "Costs stopped it: larger positions would cost more than they are expected to earn."
        return f"These limits stopped it: {BINDING}."

    def _gap(self, point: float) -> float:
        """The logarithm of the forecast risk over the target; 0 just within it."""
        if point not in self._tried:
            problem = self._net.with_terms_times(self._guess * math.exp(point))
            weights = self._latest = solve(problem, self._latest, self._task.record)
            gap = math.log(max(self.risk(weights) / self._target, 1e-2)) + _NEAR_TARGET
            self._tried[point] = weights, gap if abs(gap) > _NEAR_TARGET else 0.0
        return self._tried[point][1]
