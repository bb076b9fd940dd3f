"""The least tracking error: the benchmark itself if the limits allow, and else what moves most like it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.feature import Need, Positive
from portfolio.allocation.limits import Limits
from portfolio.allocation.methods.method import Loss, Method, Task
from portfolio.allocation.methods.net_return import cost_problem
from portfolio.allocation.methods.variance import starting_point
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.sampling import sample
from portfolio.covariance import FactorRisk
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

# A name that is held is replaced only to cut the active variance by this share, or less among many names.
_HURDLE, _HURDLE_FOR_ALL = 0.01, 0.75
# In average variances. It keeps each riskless asset near its own weight in the benchmark.
_RISKLESS_PULL = 1e-4


class MinTrackingError(Method):
    """Minimises risk_aversion · active variance, plus any costs that are weighed."""

    weighs_costs: ClassVar[bool | None] = None
    tracks: ClassVar[bool] = True
    exclusive_keys: ClassVar[Mapping[str, str]] = {"max_holdings": "", "turnover_penalty": ""}

    risk_aversion: Positive = 50.0

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE, Need.BENCHMARK})

    @property
    def invests_unforced(self) -> bool:
        return True

    @property
    def fits_the_past(self) -> bool:
        """The window flatters its tracking error, but not its risk, which is the benchmark's."""
        return False

    def weights(self, task: Task) -> Vector:
        problem, limits, benchmark = self._problem(task), task.limits, task.universe.against
        if limits.max_holdings is not None:
            share = (
                0.0 if task.universe.first_purchase else min(_HURDLE, _HURDLE_FOR_ALL / limits.max_holdings)
            )
            return sample(
                problem, task.record, lambda weights: share * benchmark.active_variance(weights) / 2
            )
        own = benchmark.weights[benchmark.own]
        is_whole = np.count_nonzero(own) == np.count_nonzero(benchmark.weights)
        if is_whole and not problem.charges_trades and limits.admits(own):
            return own
        return solve(problem, starting_point(problem, own), task.record)

    def meets_count(self, limits: Limits) -> bool:
        return True

    def loss(self, task: Task) -> Loss:
        problem, benchmark = self._problem(task), task.universe.against
        constant = float(benchmark.weights @ benchmark.covariances) / 2
        return lambda weights: problem.value(weights) + constant

    def refusal(self, policy: "Policy") -> str | None:
        if self.terms.net == 0:
            return (
                f"objective min_tracking_error cannot follow a benchmark under {self.mandate}, whose weights "
                "sum to 0. Use mandate long_only or long_short."
            )
        return None if self.risk_aversion else "risk_aversion: must be a number, not None."

    def _problem(self, task: Task) -> Problem:
        """Half the active variance of the invested part, less a constant, plus the costs."""
        benchmark = task.universe.against
        costs = cost_problem(task).with_terms_times(1 / (2 * self.risk_aversion))
        problem = replace(costs, linear=costs.linear - benchmark.covariances[benchmark.own])
        if not problem.riskless.any():
            return problem
        pull = problem.riskless.astype(float)
        near = Problem(FactorRisk.uncorrelated(pull), task.limits, -pull * benchmark.weights[benchmark.own])
        return problem.plus(near, _RISKLESS_PULL * problem.average_variance)
