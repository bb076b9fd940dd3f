"""What is known about the market, apart from any one portfolio's positions."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from portfolio.accounting.ledger import Trade
from portfolio.errors import DataError
from portfolio.market.eligibility import Eligibility, Outages
from portfolio.market.history import History, Status
from portfolio.market.references import References
from portfolio.units import Mask, Vector


@dataclass(frozen=True)
class Evidence:
    """`history` may have columns beyond `universe`, such as a former holding. `market` has the same rows."""

    history: History
    universe: Mask
    next_day: pd.Timestamp
    market: History | None = None
    references: References = field(default_factory=References)
    outages: Outages = field(default_factory=Outages)
    frozen: frozenset[str] = frozenset()

    def eligibility(self, day: int) -> Eligibility:
        members = self.universe
        if self.references.membership is not None:
            members = members & self.references.members(self.history.days[day], self.history.tickers)
        return Eligibility(self.history, day, members, self.outages)

    def tradable(self, day: int) -> Mask:
        return self.history.status[day] == Status.GOOD

    def once_priced(self, trade: Trade) -> Trade:
        """The trade, put off while most of its targets lack a good price, as on a holiday of the source."""
        wanted = (trade.targets != 0) & ~trade.kept
        day, needed = trade.day, np.count_nonzero(wanted) / 2
        while day < len(self.history.days) and np.count_nonzero(self.tradable(day) & wanted) < needed:
            day += 1
        return trade if day == trade.day else replace(trade, day=day)

    def market_window(self, day: int, length: int) -> Vector | None:
        if self.market is None:
            return None
        returns = self.market.window(day, length)[:, 0]
        if self.market.counts(day, length)[0] < len(returns) / 2:
            raise DataError(
                f"The market series {self.market.tickers[0]} has returns on under half of the {len(returns)} "
                f"days to {self.history.days[day]:%Y-%m-%d}. Extend it, or leave `market` out."
            )
        return returns

    def market_returns(self) -> Vector:
        """The market's return on every row: the index's, or without one the equal-weighted universe's."""
        if self.market is not None:
            return self.market.booked[:, 0]
        priced = np.isin(self.history.status, (Status.GOOD, Status.PAUSED)) & self.universe
        listed_before = np.roll(self.history.status != Status.UNLISTED, 1, axis=0)
        counted = priced & listed_before
        return np.sum(self.history.booked, axis=1, where=counted) / np.maximum(counted.sum(axis=1), 1)
