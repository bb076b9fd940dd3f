"""Cross-products carried from one window to the next, which is most of a backtest's estimation time."""

from dataclasses import dataclass

import numpy as np
import scipy

from portfolio.units import Matrix, Vector

# With fewer multiplications, a fresh product is as quick as checking that an update applies.
_LEAST_WORK = 2_000_000
_MOST_WINDOWS = 4
_PROBED = 32  # columns compared to guess how far the window has moved


@dataclass(frozen=True)
class _Remembered:
    returns: Matrix
    means: Vector
    products: Matrix


class RollingProducts:
    """Remembers the last window of each shape, so returns handed to it must not be written to afterwards.

    It updates only after comparing the overlap value by value, so it changes results by rounding alone.
    """

    def __init__(self) -> None:
        self._last: dict[tuple[int, ...], _Remembered] = {}

    def of(self, returns: Matrix, means: Vector) -> Matrix:
        """X'X for the centred returns X. Do not write to it, or keep it past the next call."""
        last = self._last.pop(returns.shape, None)
        products = None if last is None else _updated(last, returns, means)
        if products is None:
            centred = returns - means
            products = centred.T @ centred
        if returns.size * returns.shape[1] >= _LEAST_WORK:
            self._last[returns.shape] = _Remembered(returns, means, products)
        if len(self._last) > _MOST_WINDOWS:
            del self._last[next(iter(self._last))]
        return products


def _updated(last: _Remembered, returns: Matrix, means: Vector) -> Matrix | None:
    days, assets = returns.shape
    # Beyond a fifth of the window, adding and removing days costs as much as starting afresh.
    shift = int((last.returns[: days // 5 + 1, :_PROBED] == returns[0, :_PROBED]).sum(axis=1).argmax())
    # Filled gaps are filled anew in each window, so a few columns may differ where the windows overlap.
    differs = last.returns[shift:] != returns[: days - shift]
    redo = differs.any(axis=0) if np.count_nonzero(differs) else np.zeros(assets, dtype=bool)
    if (redone := np.count_nonzero(redo)) > assets // 5:
        return None
    if shift == redone == 0:
        return last.products
    # The days that enter, those that leave, and a row that moves the centre to the new means.
    added = np.concatenate([returns[days - shift :], last.returns[:shift], means[None]]) - last.means
    added[-1] *= days**0.5
    signed = added.copy()
    signed[shift:] *= -1
    variances = last.products.diagonal().copy()
    # In place, which spares two passes over the matrix. BLAS wants column order, hence the transposes.
    products = scipy.linalg.blas.dgemm(
        1.0, added.T, signed.T, beta=1.0, c=last.products.T, trans_b=True, overwrite_c=True
    ).T
    # Once days that held nearly all of a variance have left, what remains of it is rounding error.
    redo |= products.diagonal() <= 0.01 * variances
    if np.count_nonzero(redo):
        centred = returns[:, redo] - means[redo]
        fresh = centred.T @ returns - np.outer(centred.sum(axis=0), means)
        products[redo], products[:, redo] = fresh, fresh.T
        products[np.ix_(redo, redo)] = centred.T @ centred
    return products
