"""Second-order steps among the weights that are free to move, with binding limits held as they are."""

import numpy as np
import scipy

from portfolio.allocation.limits import SLACK
from portfolio.allocation.penalties.shapes import Shape
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance.window import add_to_diagonal
from portfolio.units import Indices, Matrix, Vector

_STIFFNESS = 1e5
_FRACTIONS = 0.99 * 0.6 ** np.arange(14)


def second_order_sizes(
    convex: Problem, shape: Shape, weight: float, weights: Vector, tangent_at: Vector
) -> tuple[Vector, bool]:
    """Better sizes for `weights`, which are optimal for the tangent, and whether all curvature is uphill.

    If it is, the move is Newton's; if not, it follows a downhill curve.
    """
    sizes = np.abs(weights)
    free, rows = _face(convex, weights)
    if not len(free):
        return sizes, True
    size, side = sizes[free], np.sign(weights[free])
    risk = convex.risk.block(free)
    hessian = risk + (_STIFFNESS * convex.average_variance * rows.T) @ rows
    add_to_diagonal(hessian, weight * shape.curvature(size))
    used = shape.slope(tangent_at[free])
    factor, failed_at = scipy.linalg.lapack.dpotrf(hessian.T, lower=True, clean=False)
    if failed_at:
        direction = _downhill_curve(hessian, failed_at - 1)
        reach = 1 / np.abs(direction / size).max()
        lengths = reach * np.concatenate([_FRACTIONS, -_FRACTIONS])
    else:
        direction = scipy.linalg.lapack.dpotrs(
            factor, weight * side * (used - shape.slope(size)), lower=True
        )[0]
        if np.abs(direction / size).max() < 0.1:
            sizes[free] += side * direction
            return sizes, True
        reach = 1 / max((-side * direction / size).max(), 0.25)
        lengths = np.append(reach * _FRACTIONS, min(1.0, 0.99 * reach))
    moves = np.outer(lengths, side * direction)
    penalties = weight * (shape.value(size + moves).sum(axis=1) - moves @ used)
    sizes[free] += moves[np.argmin(lengths**2 * (direction @ risk @ direction) / 2 + penalties)]
    return sizes, not failed_at


def _face(convex: Problem, weights: Vector) -> tuple[Indices, Matrix]:
    """The free weights, largest first, and the binding rows among them."""
    limits = convex.limits
    trades = weights - limits.current
    movable = (limits.lower < weights) & (weights < limits.upper) & (weights != 0)
    if convex.charges_trades or limits.max_traded < np.inf:
        movable &= trades != 0
    free = movable.nonzero()[0]
    free = free[np.argsort(-np.abs(weights[free]), kind="stable")]
    exposures = limits.rows @ weights
    binding = [*limits.rows[np.minimum(exposures - limits.row_low, limits.row_high - exposures) <= SLACK]]
    for distances, cap in ((weights, limits.max_gross), (trades, limits.max_traded)):
        if np.abs(distances).sum() >= cap - SLACK:
            binding.append(np.sign(distances))
    return free, np.reshape(binding, (-1, len(weights)))[:, free]


def _downhill_curve(hessian: Matrix, pivot: int) -> Vector:
    """Moves the weight at which Cholesky failed, and hedges it with those before it."""
    direction = np.zeros(len(hessian))
    direction[pivot] = 1.0
    if pivot:
        direction[:pivot] = -scipy.linalg.lapack.dposv(
            hessian[:pivot, :pivot].T, hessian[pivot, :pivot], lower=True
        )[1]
    return direction
