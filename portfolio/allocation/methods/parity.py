"""Equal weights and equal risk contributions, bent as little as the limits allow."""

from typing import TYPE_CHECKING

import numpy as np

from portfolio.allocation.feature import Need
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.methods.method import Method, Task, nearest_allowed
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.allocation.result import Record
from portfolio.allocation.roots import find_root
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance import RiskModel
from portfolio.errors import InfeasibleError, SolverError
from portfolio.units import Mask, Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

_TOLERANCE = 1e-10
_MOST_NEWTON_STEPS = 200


class Parity(Method):
    def refusal(self, policy: "Policy") -> str | None:
        if self.terms.long_only:
            return None
        others = "min_variance, mean_variance or max_sharpe" if self.terms.net else "mean_variance"
        return (
            f"objective {policy.objective} is long only. Use mandate long_only, "
            f"or keep {self.mandate} with objective {others}."
        )


class EqualWeight(Parity):
    def weights(self, task: Task) -> Vector:
        limits = task.limits
        ideal = np.full(len(limits.current), weight_to_spread(task) / len(limits.current))
        if limits.admits(ideal):
            return ideal
        task.record.limits_broke("the parity of weights")
        return nearest_allowed(limits, ideal, task.record)


class RiskParity(Parity):
    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE})

    def weights(self, task: Task) -> Vector:
        budget = weight_to_spread(task)
        task, riskless, settled = set_riskless_aside(task, "risk_parity")
        if settled is not None:
            return settled
        return _risk_parity(task.universe.risk_model, riskless, task.limits, budget, task.warm, task.record)


def weight_to_spread(task: Task) -> float:
    """The sum of weights nearest to fully invested that the limits allow."""
    limits, net = task.limits, task.limits.bands[0]
    budget = min(max(1 - task.universe.outside_net / limits.invested, net.low), net.high, limits.max_gross)
    budget = max(min(budget, float(limits.upper.sum())), net.low)
    if budget <= 0:
        raise InfeasibleError("Locked positions and limits leave nothing to spread over the other tickers.")
    return budget


def _risk_parity(
    risk: RiskModel, riskless: Mask, limits: Limits, budget: float, start: Vector | None, record: Record
) -> Vector:
    """Assets that no bound holds back contribute equally; other limits then move the weights least."""
    risky, aside = ~riskless, np.where(riskless, limits.lower, 0.0)
    at_risk = budget - aside.sum()
    if at_risk <= SLACK:
        return solve(Problem(risk, limits), None, record)
    if start is None or start[risky].min() <= 0:
        start = np.where(risky, risk.diagonal(), 1.0) ** -0.5
    start = start * risky / start[risky].sum()
    share = risk.variance(start) / np.count_nonzero(risky)
    ideal = _equalise(risk, share, start, 0.0, np.where(risky, np.inf, 0.0))
    share *= (at_risk / ideal.sum()) ** 2
    ideal = ideal * (at_risk / ideal.sum()) + aside
    if limits.admits(ideal):
        return ideal

    weights = ideal

    def gap(scale: float) -> float:
        nonlocal weights
        weights = _equalise(risk, share * scale**2, limits.clip(weights), limits.lower, limits.upper)
        return float(weights.sum() / budget - 1)

    if limits.lower.sum() < budget < limits.upper.sum() and (limits.lower <= limits.upper).all():
        find_root(gap, 1.0)
    if not limits.admits(weights):
        # Riskless weights are fixed, so any size does for them, and one near zero would spoil the scale.
        weights = nearest_allowed(limits, np.where(weights > 0, weights, ideal + riskless), record)
    record.limits_broke("the parity of risk contributions")
    return weights


def _equalise(
    risk: RiskModel, share: float, weights: Vector, lower: Vector | float, upper: Vector | float
) -> Vector:
    """Projected Newton on ½ w'Σw - share·Σ log w, at whose minimum each free asset has w·(Σw) = share."""
    movable = np.asarray(lower < upper)
    marginal = risk.times(weights)
    for _ in range(_MOST_NEWTON_STEPS):
        shortfall = 1 - weights * marginal / share
        free = movable & np.where(shortfall > 0, weights < upper, weights > lower)
        shortfall *= free
        error = np.abs(shortfall).max()
        if error <= _TOLERANCE:
            return weights
        growth = _newton_direction(risk, weights * free / share**0.5, shortfall, min(0.1, error))
        length = min(1.0, 0.9 / max(-growth.min(), 0.9))
        while True:
            trial = np.minimum(np.maximum(weights * (1 + length * growth), lower), upper)
            change = trial - weights
            trial_marginal = risk.times(trial)
            barrier = np.log1p(np.divide(change, weights, out=np.zeros_like(change), where=free)).sum()
            if error < 1e-4 or length < 1e-9 or change @ (marginal + trial_marginal) / 2 <= share * barrier:
                break
            length /= 2
        weights, marginal = trial, trial_marginal
    # Rounding in an ill-conditioned matrix sets a floor under the error.
    if error <= 1e-6:
        return weights
    raise SolverError("Risk parity did not converge. Try a better conditioned estimator: ledoit_wolf.")


def _newton_direction(risk: RiskModel, scale: Vector, target: Vector, accuracy: float) -> Vector:
    """Solves (I + SΣS)·x = target by conjugate gradients; scipy's adds too much overhead a call."""
    solution, residual, direction = np.zeros_like(target), target, target
    size = float(residual @ residual)
    enough = max(size * accuracy**2, (_TOLERANCE / 2) ** 2)
    for _ in range(2 * len(target)):
        image = direction + scale * risk.times(scale * direction)
        length = size / (direction @ image)
        solution += length * direction
        residual = residual - length * image
        size, previous = float(residual @ residual), size
        if size <= enough:
            break
        direction = residual + size / previous * direction
    return solution
