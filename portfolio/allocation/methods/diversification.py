"""The most diversified portfolio: the greatest weighted mean of volatilities over the portfolio's own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.feature import Need
from portfolio.allocation.methods.method import Loss, Method, Task
from portfolio.allocation.methods.parity import weight_to_spread
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.allocation.methods.sharpe import NoMaximumError, ratio_loss, tangency
from portfolio.allocation.methods.variance import starting_point
from portfolio.allocation.nearest import summing_to
from portfolio.allocation.solvers.problem import Problem
from portfolio.errors import InfeasibleError
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy


class MaxDiversification(Method):
    """It is maximum Sharpe with each asset's volatility in place of its excess return."""

    exclusive_keys: ClassVar[Mapping[str, str]] = {"max_holdings": ""}

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE})

    def weights(self, task: Task) -> Vector:
        task, _, settled = set_riskless_aside(_with_one_sum(task), "max_diversification")
        if settled is not None:
            return settled
        problem = _rewarding_volatility(task)
        try:
            return tangency(problem, starting_point(problem, task.warm), task.record)
        except NoMaximumError:
            raise InfeasibleError(
                "Within these limits the diversification ratio has no positive maximum. "
                "Set max_gross, loosen the limits, or use objective min_variance."
            ) from None

    def loss(self, task: Task) -> Loss:
        return ratio_loss(_rewarding_volatility(task))

    def refusal(self, policy: "Policy") -> str | None:
        if self.terms.net and policy.net_range[1] > 0:
            return None
        return (
            "objective max_diversification needs weights with a sum above 0. "
            "Use objective mean_variance, or mandate long_only, long_short or beta_neutral."
        )


def _with_one_sum(task: Task) -> Task:
    """The ratio is the same at any size, so it cannot choose within a `net_band`."""
    net = task.limits.net
    return (
        task if net.low == net.high else task._replace(limits=summing_to(weight_to_spread(task), task.limits))
    )


def _rewarding_volatility(task: Task) -> Problem:
    risk = task.universe.risk_model
    return Problem(risk, task.limits, -np.sqrt(risk.diagonal()))
