"""The least loss on the window's own days, alone or traded against expected returns."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.feature import Need, Positive
from portfolio.allocation.methods.method import Loss, Method, Task
from portfolio.allocation.methods.net_return import net_return_problem
from portfolio.allocation.solvers import solve_for_tail
from portfolio.allocation.solvers.linear import linear_problem
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.programme import UnboundedError
from portfolio.allocation.solvers.semivariance import semivariance, solve_for_semivariance
from portfolio.allocation.tails import DEFAULT_CONFIDENCE, Confidence, DrawdownTail, Tail
from portfolio.allocation.universe import Universe
from portfolio.errors import InputError
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

# Hedges that leave less than this share of the positions' own swings have only learnt the window by heart.
_OVERFITTED = 1e-4


class Downside(Method):
    """Minimises `risk`, or with a `risk_aversion`, risk_aversion · risk - μ'w, net of weighed costs."""

    weighs_costs: ClassVar[bool | None] = None
    exclusive_keys: ClassVar[Mapping[str, str]] = {"max_holdings": "", "turnover_penalty": ""}

    risk_aversion: Positive | None = None

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset([] if self.risk_aversion is None else [Need.EXPECTED_RETURNS])

    @property
    def invests_unforced(self) -> bool:
        return self.risk_aversion is not None

    @property
    def fits_the_past(self) -> bool:
        return True

    def risk(self, universe: Universe, weights: Vector) -> float:
        """On the window, in daily units."""
        raise NotImplementedError

    def weights(self, task: Task) -> Vector:
        try:
            weights = self._solve(self._other_terms(task), task)
        except UnboundedError:
            weights = None
        if weights is None or _is_overfitted(task.universe, weights):
            days, tickers = task.universe.scenarios.shape
            raise InputError(
                f"With short selling, some portfolio of these {tickers} tickers loses on none of the "
                f"window's {days} days, or gains without end from leverage, and that will not last. "
                "Lengthen window, lower max_gross, or use min_variance or mean_variance."
            )
        return weights

    def loss(self, task: Task) -> Loss:
        others = self._other_terms(task)
        return lambda weights: self.risk(task.universe, weights) + others.value(weights)

    def refusal(self, policy: "Policy") -> str | None:
        if self.terms.net == 0 and not self.invests_unforced:
            return (
                f"objective {policy.objective} alone would hold nothing under {self.mandate}, whose weights "
                "sum to 0. Set risk_aversion, to trade it against expected returns."
            )
        return None

    def _solve(self, problem: Problem, task: Task) -> Vector:
        raise NotImplementedError

    def _other_terms(self, task: Task) -> Problem:
        """Divided through so that they add to `risk`."""
        trading = linear_problem(task.limits, trading_cost=task.trading_term)
        if self.risk_aversion is None:
            return trading
        return net_return_problem(task, trading.risk).with_terms_times(1 / self.risk_aversion)


class MinCvar(Downside):
    tail: ClassVar[type[Tail]] = Tail

    confidence: Confidence = DEFAULT_CONFIDENCE

    def risk(self, universe: Universe, weights: Vector) -> float:
        return self.tail(universe.scenarios, self.confidence).risk(weights)

    def _solve(self, problem: Problem, task: Task) -> Vector:
        return solve_for_tail(problem, self.tail(task.universe.scenarios, self.confidence))


class MinCdar(MinCvar):
    tail: ClassVar[type[Tail]] = DrawdownTail


class MinSemivariance(Downside):
    def risk(self, universe: Universe, weights: Vector) -> float:
        return semivariance(universe.scenarios @ weights)

    def _solve(self, problem: Problem, task: Task) -> Vector:
        halved = problem.with_terms_times(0.5)
        return solve_for_semivariance(halved, task.universe.scenarios, task.warm, task.record)


def _is_overfitted(universe: Universe, weights: Vector) -> bool:
    """A bill fund may never lose either, but it needs no hedge to do so."""
    if weights.min() >= 0:
        return False
    held = np.flatnonzero(weights)
    returns = universe.scenarios[:, held]
    earned, swings = returns @ weights[held], returns.std(axis=0) @ np.abs(weights[held])
    return bool(min(-earned.min(), earned.std()) < _OVERFITTED * swings)
