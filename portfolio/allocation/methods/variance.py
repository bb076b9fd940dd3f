"""Minimum variance and mean-variance, with their penalties."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.feature import Need, Positive
from portfolio.allocation.limits import Limits
from portfolio.allocation.methods.method import Loss, Method, Task
from portfolio.allocation.methods.net_return import net_return_problem
from portfolio.allocation.penalties import solve_penalised
from portfolio.allocation.penalties.penalty import Penalty
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.sampling import sample
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy


class MinVariance(Method):
    exclusive_keys: ClassVar[Mapping[str, str]] = {
        "penalty": "",
        "max_holdings": "",
        "turnover_penalty": "max_turnover goes with every objective",
    }

    penalty: Penalty | None = Field(
        None,
        description="For `min_variance` and `mean_variance`, a term that pulls weights towards zero, to "
        "hold fewer tickers or to spread the weights. See docs/allocation.md#penalties.",
    )

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE})

    def weights(self, task: Task) -> Vector:
        problem = self.problem(task)
        warm = starting_point(problem, task.warm)
        if self.penalty is None and task.limits.max_holdings is None:
            return solve(problem, warm, task.record)
        if self.penalty is None and task.limits.tracking:
            # A penalty closes the very names that would keep it near the benchmark.
            return sample(problem, task.record)
        penalty = self.penalty or Penalty(name="lq")
        net = task.limits.net
        if penalty.name == "l1" and self.terms.long_only and net.low == net.high:
            task.record.notes.append(
                f"Penalty l1 does nothing under {self.mandate}, where the sizes of positions sum to 1."
            )
            return solve(problem, warm, task.record)
        return solve_penalised(problem, penalty, task.universe, warm, task.record)

    def meets_count(self, limits: Limits) -> bool:
        return not limits.curves

    def loss(self, task: Task) -> Loss | None:
        """A penalised optimum is local, so it bounds nothing."""
        return self.problem(task).value if self.penalty is None else None

    def problem(self, task: Task) -> Problem:
        """Divided through so that the risk term is ½ w'Σw."""
        return Problem(task.universe.risk_model, task.limits, trading_cost=task.trading_term / 2)

    def refusal(self, policy: "Policy") -> str | None:
        if self.terms.net == 0 and not self.invests_unforced:
            return (
                f"objective {policy.objective} would hold nothing under {self.mandate}, "
                "whose weights sum to 0. "
                "Use objective mean_variance, or mandate beta_neutral, which needs no view on returns."
            )
        name = self.penalty and self.penalty.name
        if policy.counts_positions and (name == "l2" or (name == "l1" and self.terms.long_only)):
            return (
                f"penalty {name} closes no position under {self.mandate}, so it cannot meet "
                "max_holdings. Use penalty lq or log."
            )
        return None


class MeanVariance(MinVariance):
    weighs_costs: ClassVar[bool | None] = None

    risk_aversion: Positive = 50.0

    @property
    def invests_unforced(self) -> bool:
        return True

    def refusal(self, policy: "Policy") -> str | None:
        return super().refusal(policy) if self.risk_aversion else "risk_aversion: must be a number, not None."

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE, Need.EXPECTED_RETURNS})

    def problem(self, task: Task) -> Problem:
        return net_return_problem(task).with_terms_times(1 / (2 * self.risk_aversion))


def least_variance(policy: "Policy") -> MinVariance:
    """Stands in for the policy's objective. Its penalty stays only where that meets a count of positions."""
    method = policy.method
    penalty = method.penalty if isinstance(method, MinVariance) and policy.counts_positions else None
    return MinVariance.model_construct(mandate=method.mandate, penalty=penalty)


def starting_point(problem: Problem, warm: Vector | None) -> Vector | None:
    """Where trading is dear or capped, the answer lies near the weights held."""
    limits = problem.limits
    return (
        limits.current
        if (problem.charges_trades or limits.max_traded < np.inf) and limits.current.any()
        else warm
    )
