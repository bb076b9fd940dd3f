"""Each day's return, taken apart: what every position added, and what came from costs and cash."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from portfolio.accounting.ledger import Ledger
from portfolio.market.data import MarketData
from portfolio.units import Matrix, Vector

COSTS, BORROWING, CASH = "costs", "borrowing", "cash"


@dataclass(frozen=True, eq=False, kw_only=True)
class Contributions:
    """For the `rows` of the market, as fractions of the value at the close before.

    returns: as they are on record. weights: those of the close before. gains: days by tickers.
    apart: what no position earned, by name.
    currency: the one that all this is counted in. opened: the row at whose close it first held anything.
    """

    market: MarketData
    rows: slice
    opened: int
    returns: Vector
    weights: Matrix
    gains: Matrix
    apart: Mapping[str, Vector]
    currency: str | None

    def mean(self, by_day: np.ndarray) -> Any:
        """Over the days after the first purchase, on whose own day nothing was held yet."""
        held = by_day[max(self.opened + 1 - self.rows.start, 0) :]
        return held.sum(axis=0) / max(len(held), 1)

    def rate_growth(self, currency: str | None) -> Vector:
        """Each day's change in the price of `currency`, as a multiple."""
        prices, ones = self.market.conversion.prices, np.ones(len(self.market.history.days))
        rates = prices.get(currency or "", ones) / prices.get(self.currency or "", ones)
        return (rates / np.concatenate((rates[:1], rates[:-1])))[self.rows]


def of_ledger(ledger: Ledger, market: MarketData, rows: slice, opened: int) -> Contributions:
    """Each part is worked out by itself, and none is what the others leave of the return."""
    booked = market.history.booked
    weights = np.zeros((rows.stop - rows.start, booked.shape[1]))
    borrowing, cash = np.zeros((2, len(weights)))
    for stretch in ledger.stretches:
        first, last = max(stretch.day + 1, rows.start), min(stretch.until + 1, rows.stop)
        if first >= last:
            continue
        values, *_, fees, worth = ledger.grown(stretch)
        own = slice(first - stretch.day - 1, last - stretch.day - 1)
        at, before = slice(first - rows.start, last - rows.start), np.concatenate(([1.0], worth))[own]
        weights[at] = np.vstack([stretch.weights, values])[own] / before[:, None]
        interest = np.concatenate(([1.0], ledger.interest(stretch)))
        cash[at] = (1 - weights[at].sum(axis=1)) * (interest[1:] / interest[:-1] - 1)[own]
        if fees is not None:
            borrowing[at] = -fees[own] / before
    return Contributions(
        market=market,
        rows=rows,
        opened=opened,
        returns=ledger.returns[rows],
        weights=weights,
        gains=weights * booked[rows],
        apart={COSTS: -ledger.lost_to_trading[rows], BORROWING: borrowing, CASH: cash},
        currency=market.conversion.base,
    )
