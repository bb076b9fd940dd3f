"""Equal weights and equal or budgeted risk contributions, bent as little as the limits allow."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from portfolio.allocation.feature import Need
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.methods.budgets import Budgets, Shares
from portfolio.allocation.methods.method import Method, Task
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.allocation.nearest import nearest_allowed
from portfolio.allocation.result import Record
from portfolio.allocation.roots import find_root
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.universe import Universe
from portfolio.covariance import RiskModel
from portfolio.errors import InfeasibleError, SolverError
from portfolio.market.directory import Directory, qualified
from portfolio.units import Mask, Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

_TOLERANCE = 1e-10
_ROUNDING = 1e-14
_MOST_NEWTON_STEPS = 200
_MOST_RESTORING_ROUNDS = 100
# Within its budget, a ticker's share is multiplied or divided by no more than this.
_WIDEST_FACTOR = 1e3
_Share = Annotated[float, Field(ge=0, le=1)]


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
    risk_budgets: Annotated[dict[str, _Share], BeforeValidator(qualified)] = Field(
        default_factory=dict,
        description="For `risk_parity`, the share of risk that each ticker or group should carry. Left out, "
        "all tickers carry the same. See docs/spreading-risk.md#risk-parity.",
    )

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE})

    def weights(self, task: Task) -> Vector:
        return self._spread_over(task.universe.risk_model.diagonal() > 0, task)

    def sizeable_weights(self, task: Task, least: float) -> Vector:
        """Closing every small position alike would take a group of many volatile tickers out whole."""
        if not self.risk_budgets:
            return self.weights(task)
        universe, budgets = task.universe, Budgets(self.risk_budgets, task.universe.directory)
        carriers, closed = universe.risk_model.diagonal() > 0, np.zeros(len(universe.tickers), bool)
        while True:
            record = Record()
            weights = self._spread_over(carriers & ~closed, task._replace(record=record))
            closable = carriers & ~closed & (task.limits.lower <= 0)
            if not (more := budgets.to_close(universe.tickers, weights * closable, least)).any():
                break
            closed |= more
        task.record.notes += record.notes
        task.record.fallbacks += record.fallbacks
        if closed.any():
            names = task.limits.name_some(closed)
            task.record.notes.append(f"min_position closes {names}. Others of their budgets take their risk.")
        return weights

    def shortfalls(self, universe: Universe, weights: Vector) -> list[str]:
        contributions = weights * universe.risk_model.times(weights)
        if not self.risk_budgets or contributions.sum() <= 0:
            return []
        budgets, risky = Budgets(self.risk_budgets, universe.directory), universe.risk_model.diagonal() > 0
        return budgets.missed(universe.tickers, risky, contributions / contributions.sum())

    def _spread_over(self, risky: Mask, task: Task) -> Vector:
        total, universe = weight_to_spread(task), task.universe
        shares = Shares(risky.astype(float), np.arange(len(risky)))
        if self.risk_budgets and risky.any():
            shares, notes = Budgets(self.risk_budgets, universe.directory).shares(universe.tickers, risky)
            task.record.notes += notes
        task, aside, settled = set_riskless_aside(task, "risk_parity", shares.by_ticker == 0)
        if settled is not None:
            return settled
        broken = "the risk budgets" if self.risk_budgets else "the parity of risk contributions"
        return _risk_parity(task, shares, aside, total, broken)

    def check_names(self, known: Directory) -> None:
        if self.risk_budgets:
            Budgets(self.risk_budgets, known).check(list(known.tickers))


def weight_to_spread(task: Task) -> float:
    """The sum of weights nearest to fully invested that the limits allow."""
    limits, net = task.limits, task.limits.net
    budget = min(max(1 - task.universe.outside_net / limits.invested, net.low), net.high, limits.max_gross)
    budget = max(min(budget, float(limits.upper.sum())), net.low)
    if budget <= 0:
        raise InfeasibleError("Locked positions and limits leave nothing to spread over the other tickers.")
    return budget


def _risk_parity(task: Task, wanted: Shares, aside: Mask, total: float, broken: str) -> Vector:
    """Assets that no bound holds back contribute as `wanted`; other limits then move the weights least.

    The assets `aside` are fixed already.
    """
    risk, limits, start, record = task.universe.risk_model, task.limits, task.warm, task.record
    spread, fixed = ~aside, np.where(aside, limits.lower, 0.0)
    at_risk = total - fixed.sum()
    if at_risk <= SLACK:
        return solve(Problem(risk, limits), None, record)
    shares = np.where(aside, 1.0, wanted.by_ticker / wanted.by_ticker[spread].min())
    if start is None or start[spread].min() <= 0:
        start = shares * np.where(spread, risk.diagonal(), 1.0) ** -0.5
    start = start * spread / start[spread].sum()
    unit = risk.variance(start) / shares[spread].sum()
    ideal = _equalise(risk, unit, shares, start, 0.0, np.where(spread, np.inf, 0.0))
    unit *= (at_risk / ideal.sum()) ** 2
    ideal = ideal * (at_risk / ideal.sum()) + fixed
    if limits.admits(ideal) and not fixed @ risk.diagonal():
        return ideal

    weights = ideal
    if limits.lower.sum() < total < limits.upper.sum() and (limits.lower <= limits.upper).all():
        weights = _within_bounds(risk, unit, shares, ideal, limits, total)
        if len(set(wanted.budgets.tolist())) < len(shares):
            weights = _with_budgets_restored(risk, wanted, shares, weights, limits, total)
    if not limits.admits(weights):
        # Weights aside are fixed, so any size does for them, and one near zero would spoil the scale.
        weights = nearest_allowed(limits, np.where(weights > 0, weights, ideal + aside), record)
    record.limits_broke(broken)
    return weights


def _within_bounds(
    risk: RiskModel, unit: float, shares: Vector, weights: Vector, limits: Limits, total: float
) -> Vector:
    def gap(scale: float) -> float:
        nonlocal weights
        weights = _equalise(risk, unit * scale**2, shares, limits.clip(weights), limits.lower, limits.upper)
        return float(weights.sum() / total - 1)

    find_root(gap, 1.0)
    return weights


def _with_budgets_restored(
    risk: RiskModel, wanted: Shares, shares: Vector, start: Vector, limits: Limits, total: float
) -> Vector:
    """Where a bound holds a ticker back, the rest of its group make up for it as far as they can."""
    weights, factors = start, np.ones(len(start))
    step, boldness = np.zeros(len(start)), np.ones(len(start))
    for _ in range(_MOST_RESTORING_ROUNDS):
        contributions = weights * risk.times(weights)
        can_rise, can_fall = weights < limits.upper, weights > limits.lower
        last_step, step = step, np.log(wanted.restoring(contributions, can_rise, can_fall))
        # Groups that hedge each other would overshoot for ever.
        boldness = np.where(step * last_step < 0, boldness / 2, np.minimum(boldness * 1.25, 1.0))
        last, factors = (
            factors,
            np.clip(factors * np.exp(boldness * step), 1 / _WIDEST_FACTOR, _WIDEST_FACTOR),
        )
        if np.abs(factors / last - 1).max() <= 100 * _TOLERANCE:
            return weights
        unit = float(np.max(contributions / (shares * last), where=can_rise & can_fall, initial=0.0))
        least = factors.min()
        weights = _within_bounds(risk, unit * least, shares * factors / least, weights, limits, total)
    return start


def _equalise(
    risk: RiskModel,
    unit: float,
    shares: Vector,
    weights: Vector,
    lower: Vector | float,
    upper: Vector | float,
) -> Vector:
    """Projected Newton on ½ w'Σw - unit·shares·log w, at whose minimum a free w·(Σw) is unit·share."""
    movable = np.asarray(lower < upper)
    marginal, wanted, roots = risk.times(weights), unit * shares, np.sqrt(shares)
    volatilities = np.sqrt(risk.diagonal())
    for _ in range(_MOST_NEWTON_STEPS):
        shortfall = 1 - weights * marginal / wanted
        free = movable & np.where(shortfall > 0, weights < upper, weights > lower)
        # A hedge with a tiny share contributes a difference of large terms, which rounding blurs.
        blur = _ROUNDING * (weights @ volatilities) * weights * volatilities / wanted
        shortfall *= free & (np.abs(shortfall) > blur)
        error = np.abs(shortfall).max()
        if error <= _TOLERANCE:
            return weights
        scale = weights * free / (unit**0.5 * roots)
        growth = _newton_direction(risk, scale, shortfall * roots, min(0.1, error)) / roots
        length = min(1.0, 0.9 / max(-growth.min(), 0.9))
        while True:
            trial = np.minimum(np.maximum(weights * (1 + length * growth), lower), upper)
            change = trial - weights
            trial_marginal = risk.times(trial)
            barrier = wanted @ np.log1p(np.divide(change, weights, out=np.zeros_like(change), where=free))
            if error < 1e-4 or length < 1e-9 or change @ (marginal + trial_marginal) / 2 <= barrier:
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
