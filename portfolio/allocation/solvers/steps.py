"""Three ways to minimise ½ d'·hessian·d + gradient·d over the working set, with low ≤ rows·d ≤ high."""

from collections.abc import Callable
from typing import NamedTuple

import daqp
import numpy as np
import scipy

from portfolio.units import Matrix, Vector

_TOLERANCE = 1e-11
_ELASTICITY = 1e-4
_NEAR_MISS = 1e-3
_MULTIPLIER_UPDATES = 6
_MOST_ITERATIONS = 500


class Step(NamedTuple):
    """Where the working set cannot meet the rows, the step comes close and the multipliers are large."""

    change: Vector
    multipliers: Vector
    meets_rows: bool


def bounded_step(hessian: Matrix, gradient: Vector, rows: Matrix, low: Vector, high: Vector) -> Step | None:
    """By DAQP. Entries of `low` and `high` in excess of the rows come first, and bound the step itself."""
    size, count = len(gradient), len(rows)
    change, multipliers = _daqp(hessian, gradient, rows, low, high)
    if change is not None:
        return Step(change, multipliers[-count:], meets_rows=True)
    # Give each row a costly slack, whose price then shows which assets would close the gap.
    widened = np.eye(size + count)
    widened[:size, :size] = hessian
    elastic = np.hstack([rows, _ELASTICITY * np.eye(count)])
    slack_prices = np.zeros(count)
    for _ in range(_MULTIPLIER_UPDATES):
        change, multipliers = _daqp(widened, np.concatenate([gradient, slack_prices]), elastic, low, high)
        if change is None:
            return None
        miss = _ELASTICITY * np.abs(change[size:]).max()
        step = Step(change[:size], multipliers[-count:], meets_rows=miss <= _TOLERANCE)
        if not _TOLERANCE < miss < _NEAR_MISS:
            break
        # Rows that can only just be met look infeasible to DAQP; the method of multipliers closes the gap.
        slack_prices += change[size:]
    return step


def free_step(hessian: Matrix, gradient: Vector, rows: Matrix, low: Vector, high: Vector) -> Step | None:
    """By one Cholesky factorisation, which overwrites `hessian`. Only the rows bound the step."""
    factor, failed = scipy.linalg.lapack.dpotrf(hessian.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        return None
    whitened, _ = scipy.linalg.lapack.dtrtrs(factor, np.concatenate([rows, gradient[None]]).T, lower=True)
    normals, downhill = whitened[:, :-1], -whitened[:, -1]
    # In whitened space the step is a projection, and only the span of the rows takes part in it.
    span = np.triu(scipy.linalg.lapack.dgeqrf(normals)[0][: len(rows)])
    reached = downhill @ normals
    projection = bounded_step(np.eye(len(span)), np.zeros(len(span)), span.T, low - reached, high - reached)
    if projection is None:
        return None
    change, _ = scipy.linalg.lapack.dtrtrs(
        factor, downhill - normals @ projection.multipliers, lower=True, trans=1
    )
    return Step(change, projection.multipliers, projection.meets_rows)


def iterated_step(
    times: Callable[[Vector], Vector],
    diagonal: Vector,
    gradient: Vector,
    rows: Matrix,
    low: Vector,
    high: Vector,
) -> Step | None:
    """The free step by conjugate gradients, for a Hessian that is cheaper to multiply by than to write."""
    from scipy.sparse.linalg import LinearOperator, cg

    shape = (len(gradient), len(gradient))
    hessian = LinearOperator(shape, times, dtype=float)
    scaling = LinearOperator(shape, lambda vector: vector / diagonal, dtype=float)
    solved = []
    for target in (*rows, gradient):
        solution, unconverged = cg(hessian, target, rtol=1e-13, maxiter=_MOST_ITERATIONS, M=scaling)
        if unconverged:
            return None
        solved.append(solution)
    responses, downhill = np.array(solved[:-1]), -solved[-1]
    sizes, axes = np.linalg.eigh(rows @ responses.T)
    span, reached = axes * np.sqrt(sizes.clip(0)), rows @ downhill
    projection = bounded_step(np.eye(len(span)), np.zeros(len(span)), span, low - reached, high - reached)
    if projection is None:
        return None
    return Step(downhill - projection.multipliers @ responses, projection.multipliers, projection.meets_rows)


def _daqp(
    hessian: Matrix, gradient: Vector, rows: Matrix, low: Vector, high: Vector
) -> tuple[Vector | None, Vector]:
    change, _, outcome, details = daqp.solve(
        hessian,
        gradient,
        np.ascontiguousarray(rows),
        high,
        low,
        primal_tol=_TOLERANCE,
        iter_limit=50 * len(low),
    )
    return change if outcome > 0 else None, details["lam"]
