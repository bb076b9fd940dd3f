"""Each asset's best weight at a given price, in closed form, once multipliers have set the assets apart."""

import numpy as np

from portfolio.allocation.solvers.problem import Problem
from portfolio.units import Vector

_TINY = 1e-150


class Response:
    """Minimises ½ own·w² + price·w + holding·|w| + trading·|z| + impact·|z|^1.5, with z = w - current.

    All are in units of `unit`. The tolls are the multipliers of the caps on gross exposure and turnover.
    """

    def __init__(self, problem: Problem, own: Vector, unit: float) -> None:
        limits = self._limits = problem.limits
        self._own, self._current = own, limits.current
        self._holding = 0.0 if problem.holding_cost is None else problem.holding_cost / unit
        self._trading = problem.trading_cost / unit
        # Impact's slope is twice this, times the root of the trade.
        self._bend = (0.0 if problem.impact is None else 0.75 / unit * problem.impact) + _TINY
        self._bend_squared, self._at_current = self._bend**2, own * limits.current
        self._sides = np.sign(limits.current)
        self._closing = 2 * self._bend * np.sqrt(np.abs(limits.current))
        self._stops_at_zero = problem.holding_cost is not None or limits.max_gross < np.inf

    def at(self, prices: Vector, gross_toll: float, trade_toll: float) -> tuple[Vector, Vector]:
        """The weights, and the root of each trade that no bound or kink has stopped."""
        trading, holding = self._trading + trade_toll, self._holding + gross_toll
        slopes, is_open = prices + self._at_current, None
        if self._stops_at_zero and (gross_toll or isinstance(holding, np.ndarray)):
            at_zero = prices - self._sides * (trading + self._closing)
            absorbed = np.minimum(np.maximum(at_zero, -holding), holding)
            slopes -= absorbed
            is_open = absorbed != at_zero
        gains = np.maximum(np.abs(slopes) - trading, 0.0)
        roots = gains / (self._bend + np.sqrt(self._bend_squared + self._own * gains))
        wanted = self._current - np.copysign(roots * roots, slopes)
        if is_open is not None:
            wanted = np.where(is_open, wanted, 0.0)
            roots *= is_open
        weights = self._limits.clip(wanted)
        roots *= weights == wanted
        return weights, roots

    def give(self, roots: Vector) -> Vector:
        """How fast each weight falls as its price rises."""
        return roots / (self._own * roots + self._bend)

    def around(self, weights: Vector) -> tuple[Vector, Vector]:
        """For any `weights`: the slopes of all but the price, and the roots that `at` would give there."""
        limits, trades = self._limits, weights - self._current
        roots = np.sqrt(np.abs(trades))
        slopes = self._own * weights + self._holding * np.sign(weights)
        slopes += np.sign(trades) * (self._trading + 2 * self._bend * roots)
        return slopes, roots * ((limits.lower < weights) & (weights < limits.upper) & (weights != 0))
