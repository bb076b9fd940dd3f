"""Ideal trades into whole lots that the cash can pay for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from portfolio.accounting.rounding import fill_knapsack, lower_variance
from portfolio.units import Mask, Matrix, Vector

# Keeps 2.9999999999 lots from rounding down to 2.
_ROUNDING = 1e-9
# Only the positions whose lots carry most risk are searched, since the work grows with their square.
_MOST_SEARCHED = 200


@dataclass(frozen=True)
class Lots:
    """The whole lots on either side of each ideal position. Sizes are shares without their sign.

    start: the size from which lots are counted.
    smallest: the fewest shares that an order may have, in whole lots.
    """

    start: Vector
    ideal: Vector
    lot: Vector
    smallest: Vector
    prices: Vector

    @cached_property
    def low(self) -> Vector:
        change = np.floor((self.ideal - self.start) / self.lot + _ROUNDING) * self.lot
        change = np.where(change < 0, np.minimum(change, -self.smallest), change * (change >= self.smallest))
        return np.maximum(self.start + change, 0.0)

    @cached_property
    def high(self) -> Vector:
        change = np.ceil((self.ideal - self.start) / self.lot - _ROUNDING) * self.lot
        change = np.where(change > 0, np.maximum(change, self.smallest), change * (change <= -self.smallest))
        return np.where(self.ideal > 0, self.start + change, self.low)

    def nearest_in_money(self, among: Mask, extra_costs: Vector, unit_costs: Vector, cash: float) -> Vector:
        """The sizes that leave least money short of the ideal ones, and together are worth no more.

        A cheap position may go below `low` to pay for a dear one's lot. Those not `among` stay at `low`.
        extra_costs: of `high` over `low`. unit_costs: of a share. cash: what is left at `low`.
        """
        low, prices = self.low, self.prices
        short_by = np.where(among, (self.ideal - low) * prices, 0.0)
        ups = np.flatnonzero((short_by > 0) & (self.high > low) & (extra_costs > 0))
        if not len(ups):
            return low
        # A purchase may shrink to the smallest order, or to nothing if any number of lots is an order.
        least = np.where(low < self.start, 0.0, self.start + self.smallest * (self.smallest > self.lot))
        least = np.minimum(least, low)
        # A position that is exactly at a whole lot has nothing to round, but may still give lots up.
        spare = np.floor((low - least) / self.lot + _ROUNDING) * among
        spare = np.minimum(spare, np.ceil(extra_costs[ups].max() / (self.lot * prices)))
        # Bundles of 1, 2, 4... lots make up any number of them.
        powers = 2.0 ** np.arange(int(spare.max()).bit_length())
        bundles = np.clip(spare[:, None] - (powers - 1), 0, powers) * self.lot[:, None]
        owners = bundles.nonzero()[0]
        shares = bundles[bundles > 0]
        costs = shares * unit_costs[owners]
        taken = fill_knapsack(
            np.concatenate([shares * prices[owners], short_by[ups]]),
            np.concatenate([costs, extra_costs[ups]]),
            min(
                cash, short_by.sum() * (1 + _ROUNDING) + (extra_costs - (self.high - low) * prices)[ups].sum()
            )
            + costs.sum(),
        )
        given_up = np.bincount(owners, shares * ~taken[: len(owners)], len(low))
        sizes, ups = low - given_up, ups[taken[len(owners) :]]
        sizes[ups] = np.where(given_up[ups] > 0, sizes[ups], self.high[ups])
        return sizes

    def with_less_risk(
        self,
        sizes: Vector,
        sides: Vector,
        covariance: Matrix,
        spending: Callable[[Vector], Vector],
        cash: float,
    ) -> Vector:
        """Round the other way wherever that lowers the tracking error and `cash` pays for it."""
        others = np.where(np.abs(sizes - self.low) < self.lot * _ROUNDING, self.high, self.low)
        steps, spent = (others - sizes) * sides * self.prices, spending(sizes)
        free = np.flatnonzero(steps)
        if not len(free):
            return sizes
        if len(free) > _MOST_SEARCHED:
            free = free[np.argsort(-(steps**2 * covariance.diagonal())[free])[:_MOST_SEARCHED]]
        rows = covariance.take(free, axis=0)
        slopes = rows @ ((sizes - self.ideal) * sides * self.prices)
        costs = (spending(others) - spent)[free]
        moved = free[lower_variance(slopes, steps[free], rows.take(free, axis=1), costs, cash - spent.sum())]
        sizes = sizes.copy()
        sizes[moved] = others[moved]
        return sizes
