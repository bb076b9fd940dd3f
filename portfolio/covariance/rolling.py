"""Cross-products carried from one window to the next, which is most of a backtest's estimation time."""

from dataclasses import dataclass

import numpy as np

from portfolio.units import Matrix, Vector

# With fewer assets, a fresh product is as quick as checking that an update applies.
_FEWEST_ASSETS = 150
_MOST_WINDOWS = 4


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
        """X'X for the centred returns X. The caller must not write to it."""
        last = self._last.pop(returns.shape, None)
        products = None if last is None else _updated(last, returns, means)
        if products is None:
            centred = returns - means
            products = centred.T @ centred
        if returns.shape[1] >= _FEWEST_ASSETS:
            self._last[returns.shape] = _Remembered(returns, means, products)
        if len(self._last) > _MOST_WINDOWS:
            del self._last[next(iter(self._last))]
        return products


def _updated(last: _Remembered, returns: Matrix, means: Vector) -> Matrix | None:
    days = len(returns)
    # Beyond a fifth of the window, adding and removing days costs as much as starting afresh.
    shifts = np.flatnonzero((last.returns[: days // 5] == returns[0]).all(axis=1))
    if not len(shifts) or not np.array_equal(last.returns[shifts[0] :], returns[: days - shifts[0]]):
        return None
    shift = int(shifts[0])
    if shift == 0:
        return last.products
    entering, leaving = returns[days - shift :] - last.means, last.returns[:shift] - last.means
    recentring = np.sqrt(days) * (means - last.means)
    products = np.vstack([entering, leaving, recentring]).T @ np.vstack([entering, -leaving, -recentring])
    products += last.products
    # Once days that held nearly all of a variance have left, what remains of it is rounding error.
    return products if (products.diagonal() > 0.01 * last.products.diagonal()).all() else None
