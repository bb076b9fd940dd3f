"""Equal weights and equal risk contributions, bent as little as the limits allow."""

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.allocation.result import Record
from portfolio.allocation.roots import find_root
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.errors import SolverError
from portfolio.units import Matrix, Vector

_TOLERANCE = 1e-10
_MOST_NEWTON_STEPS = 200


def equal_weight(limits: Limits, budget: float, record: Record) -> Vector:
    ideal = np.full(len(limits.current), budget / len(limits.current))
    if limits.admits(ideal):
        return ideal
    weights = _nearest(limits, ideal, record)
    record.notes.append(f"Limits break the parity of weights ({_causes(limits, weights)}).")
    return weights


def risk_parity(
    matrix: Matrix, limits: Limits, budget: float, start: Vector | None, record: Record
) -> Vector:
    """Assets that no bound holds back contribute equally; other limits then move the weights least."""
    if start is None or start.min() <= 0:
        start = matrix.diagonal() ** -0.5
    start = start / start.sum()
    share = float(start @ matrix @ start) / len(start)
    ideal = _equalise(matrix, share, start, 0.0, np.inf)
    share *= (budget / ideal.sum()) ** 2
    ideal *= budget / ideal.sum()
    if limits.admits(ideal):
        return ideal

    weights = ideal

    def gap(scale: float) -> float:
        nonlocal weights
        weights = _equalise(matrix, share * scale**2, limits.clip(weights), limits.lower, limits.upper)
        return float(weights.sum() / budget - 1)

    if limits.lower.sum() < budget < limits.upper.sum() and (limits.lower <= limits.upper).all():
        find_root(gap, 1.0)
    if not limits.admits(weights):
        weights = _nearest(limits, np.where(weights > 0, weights, ideal), record)
    record.notes.append(f"Limits break the parity of risk contributions ({_causes(limits, weights)}).")
    return weights


def _causes(limits: Limits, weights: Vector) -> str:
    return "; ".join(limits.binding(weights)) or "fixed exposures"


def _nearest(limits: Limits, ideal: Vector, record: Record) -> Vector:
    """The least Σ (w - ideal)² / ideal, which spreads a shortfall in proportion to the ideal weights."""
    ideal = np.maximum(np.abs(ideal), 1e-9)
    return solve(Problem(np.diag(1 / ideal), limits, linear=-1.0), ideal, record)


def _equalise(
    matrix: Matrix, share: float, weights: Vector, lower: Vector | float, upper: Vector | float
) -> Vector:
    """Projected Newton on ½ w'Σw - share·Σ log w, at whose minimum each free asset has w·(Σw) = share."""
    movable = np.asarray(lower < upper)
    marginal = matrix @ weights
    for _ in range(_MOST_NEWTON_STEPS):
        shortfall = 1 - weights * marginal / share
        free = movable & np.where(shortfall > 0, weights < upper, weights > lower)
        shortfall *= free
        error = np.abs(shortfall).max()
        if error <= _TOLERANCE:
            return weights
        growth = _newton_direction(matrix, weights * free / share**0.5, shortfall, min(0.1, error))
        length = min(1.0, 0.9 / max(-growth.min(), 0.9))
        while True:
            trial = np.minimum(np.maximum(weights * (1 + length * growth), lower), upper)
            change = trial - weights
            trial_marginal = matrix @ trial
            barrier = np.log1p(np.divide(change, weights, out=np.zeros_like(change), where=free)).sum()
            if error < 1e-4 or length < 1e-9 or change @ (marginal + trial_marginal) / 2 <= share * barrier:
                break
            length /= 2
        weights, marginal = trial, trial_marginal
    # Rounding in an ill-conditioned matrix sets a floor under the error.
    if error <= 1e-6:
        return weights
    raise SolverError("Risk parity did not converge. Try a better conditioned estimator: ledoit_wolf.")


def _newton_direction(matrix: Matrix, scale: Vector, target: Vector, accuracy: float) -> Vector:
    """Solves (I + SΣS)·x = target by conjugate gradients; scipy's adds too much overhead a call."""
    solution, residual, direction = np.zeros_like(target), target, target
    size = float(residual @ residual)
    enough = max(size * accuracy**2, (_TOLERANCE / 2) ** 2)
    for _ in range(2 * len(target)):
        image = direction + scale * (matrix @ (scale * direction))
        length = size / (direction @ image)
        solution += length * direction
        residual = residual - length * image
        size, previous = float(residual @ residual), size
        if size <= enough:
            break
        direction = residual + size / previous * direction
    return solution
