"""The one piece of accounting: weights drift with prices, trades cost money, and each day gets a return."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from portfolio.allocation.costs import Tariff
from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.market.history import Transfer
from portfolio.units import TRADING_DAYS, Indices, Mask, Matrix, Vector

# Weights that sum to 1 leave about this much cash by rounding.
_NOTHING = 1e-12
_LONGEST_HOLIDAY = 60


class RuinError(DataError):
    """The portfolio is worth nothing. Its ledger ends on that day, with a return of -100%."""


class Rates(NamedTuple):
    """What trades and shorts cost, and what cash earns in a year unless the market has a dated rate."""

    cost: Tariff
    risk_free_rate: float = 0.0


@dataclass(frozen=True)
class Trade:
    """Targets to reach at the close of row `day`. `kept` positions keep their shares."""

    day: int
    targets: Vector
    rates: Rates
    kept: Mask
    exits: Mask


class Stretch(NamedTuple):
    """`weights` were held at the close of row `day`, and left to drift up to that of row `until`."""

    day: int
    until: int
    weights: Vector
    rates: Rates


def turnover(before: Vector, after: Vector) -> float:
    """One-way: half the sum of absolute changes."""
    return 0.5 * float(np.abs(after - before).sum())


class Ledger:
    """A portfolio's weights at the close of row `day`, and its daily record up to there.

    Cash is whatever the weights leave of 1. Each record is an array over all rows of `booked`.
    `lost_to_trading` is what trades took off each day's return. `stretches` are what was held between them.
    """

    def __init__(
        self, booked: Matrix, day: int, transfers: Sequence[Transfer] = (), market: MarketData | None = None
    ) -> None:
        """`market` gives the year, what cash earns, and when each exchange is shut."""
        self._booked, self._market = booked, market
        self._year_days = TRADING_DAYS if market is None else market.year_days
        self._cash_returns = None if market is None or market.cash is None else market.cash.earned
        self._to_transfer = [transfer for transfer in reversed(transfers) if transfer.row > day]
        # The parts of the last trade that wait for their exchanges to open, the next one last.
        self._waiting: list[tuple[int, Mask]] = []
        self._ones = np.ones(booked.shape[1])  # A product with these is quicker than a sum along rows.
        self.day = day
        self.weights: Vector = np.zeros(booked.shape[1])
        self.targets = self._wanted = self.weights
        self.rates = Rates(Tariff())
        self.opened: int | None = None
        self.returns, self.costs, self.traded, self.gross, self.net, self.drift = np.zeros((6, len(booked)))
        self.lost_to_trading = np.zeros(len(booked))
        self.stretches: list[Stretch] = []

    @classmethod
    def of(cls, market: MarketData, day: int) -> Self:
        return cls(market.history.booked, day, market.history.transfers, market)

    @property
    def is_settled(self) -> bool:
        """Whether no part of a trade is still to be made."""
        return not self._waiting

    def hold(self, until: int) -> None:
        """Let the weights drift to the close of row `until`, through any trades that were waiting."""
        while self._waiting and self._waiting[-1][0] <= until:
            row, opening = self._waiting.pop()
            self._pass_actions(row)
            assert self._market is not None
            trading = opening & self._market.tradable(row)
            self._trade(np.where(trading, self._wanted, self.weights), ~trading, self.rates)
        self._pass_actions(until)

    def _pass_actions(self, until: int) -> None:
        """Drift to that row, through any mergers and spin-offs."""
        while self._to_transfer and self._to_transfer[-1].row <= until:
            row, column, share, into = self._to_transfer.pop()
            self._drift_to(row)
            if moved := share * self.weights[column]:
                weights = self.weights.copy()
                weights[column] -= moved
                if into is not None:
                    weights[into] += moved
                self._note(weights)
        self._drift_to(until)

    def _drift_to(self, until: int) -> None:
        if until > self.day and self.opened is not None:
            self.weights = self._drift(until)
        self.day = max(self.day, until)

    def _drift(self, until: int) -> Vector:
        """Fill in the record up to row `until` as if nothing is traded, and return the weights there."""
        rows = slice(self.day + 1, until + 1)
        stretch = self._stretch_to(until)
        values, invested, gross, fees, worth = self.grown(stretch)
        if worth[worth.argmin()] <= _NOTHING:
            raise self._ruined(self.day + 1 + int(np.argmax(worth <= _NOTHING)))
        self.stretches.append(stretch)
        worth_before = np.concatenate(([1.0], worth[:-1]))
        values /= worth[:, None]
        self.returns[rows] = worth / worth_before - 1
        self.costs[rows] = 0.0 if fees is None else fees / worth_before
        self.gross[rows], self.net[rows] = gross / worth, invested / worth
        self.drift[rows] = 0.5 * (np.abs(values - self.targets) @ self._ones)
        return values[-1]

    def ahead(self, until: int) -> Matrix:
        """The weights at each close up to row `until`, or the eve of a trade or action. It books nothing."""
        until = min(until, self.quiet_until)
        if until <= self.day:
            return np.empty((0, len(self.weights)))
        values, *_, worth = self.grown(self._stretch_to(until))
        return values / np.maximum(worth, _NOTHING)[:, None]

    def _stretch_to(self, until: int) -> Stretch:
        return Stretch(self.day, until, self.weights, self.rates)

    def grown(self, stretch: Stretch) -> tuple[Matrix, Vector, Vector, Vector | None, Vector]:
        """Per 1 of its first value: the positions, their net and gross sums, any fees, and the whole."""
        rows = slice(stretch.day + 1, stretch.until + 1)
        values = self._booked[rows] + 1.0
        values[0] *= stretch.weights
        np.multiply.accumulate(values, axis=0, out=values)
        invested, gross = values @ self._ones, np.abs(values) @ self._ones
        fees = stretch.rates.cost.borrowing_charges(stretch.weights, values, rows)
        return values, invested, gross, fees, invested + self._cash(stretch, fees)

    def _ruined(self, day: int) -> RuinError:
        self._drift_to(day - 1)
        self.stretches.append(self._stretch_to(day))
        self.day, self.returns[day], self.weights = day, -1.0, np.zeros_like(self.weights)
        return RuinError("The portfolio lost all its value. Lower max_gross, or check its prices.")

    def execute(self, trade: Trade, tradable: Mask) -> None:
        """Drift to the trade's day and make it. Names with no good price then keep their shares."""
        self.hold(trade.day)
        kept = (trade.kept | ~tradable) & ~trade.exits
        keeps_any = bool(np.count_nonzero(kept))
        executed = self._funded(self._still_wanted(trade, tradable), kept) if keeps_any else trade.targets
        self.targets, self._wanted, self._waiting = trade.targets, executed, []
        closed = None if self._market is None else self._market.history.closed
        if (
            closed is not None
            and (shut := closed[self.day] & ~kept & ~trade.exits & (executed != self.weights)).any()
        ):
            # The row that is added stands for the first day after the last.
            ahead = np.vstack([closed[self.day :][:_LONGEST_HOLIDAY], np.zeros_like(shut)])
            opens = self.day + ahead.argmin(axis=0)
            self._waiting = [(row, shut & (opens == row)) for row in np.unique(opens[shut])[::-1].tolist()]
            executed, kept, keeps_any = np.where(shut, self.weights, executed), kept | shut, True
        self._trade(executed, kept if keeps_any else None, trade.rates)

    def _still_wanted(self, trade: Trade, tradable: Mask) -> Vector:
        """A ticker may have been merged while the trade waited for its day."""
        if self._market is None or not np.count_nonzero(trade.targets[~tradable]):
            return trade.targets
        return self._market.history.after_mergers(trade.targets, self.day, self.day)

    @property
    def quiet_until(self) -> int:
        """The last row before a corporate action or a waiting trade."""
        events = (events[-1][0] for events in (self._waiting, self._to_transfer) if events)
        return min(events, default=len(self._booked)) - 1

    def restore_targets(self, days: Indices) -> Matrix:
        """What `execute` would do if the trade that was just made were made again on each of these rows.

        That trade must be complete, hold no shorts and pay flat rates, and the rows must be quiet and priced.
        It returns each row's weights before any trade, from tomorrow on.
        """
        rows, at = slice(self.day + 1, days[-1] + 1), days - self.day - 1
        growth = np.ones((days[-1] + 1 - self.day, len(self.targets) + 1))
        growth[1:, :-1] += self._booked[rows]
        np.multiply.accumulate(growth, axis=0, out=growth)
        growth[1:, -1] = self.interest(self._stretch_to(int(days[-1])))
        last_trade = np.repeat(np.concatenate(([0], at[:-1] + 1)), np.diff(at, prepend=-1))
        net = float(self.targets @ self._ones)
        values = growth[1:] / growth[last_trade] * np.append(self.targets, 1 - net)
        worth = values @ np.append(self._ones, 1.0)
        weights, worth_before = values[:, :-1] / worth[:, None], np.concatenate(([1.0], worth[:-1]))
        worth_before[at[:-1] + 1] = 1.0
        self.returns[rows] = worth / worth_before - 1
        self.gross[rows] = self.net[rows] = weights @ self._ones
        self.drift[rows] = 0.5 * (np.abs(weights - self.targets) @ self._ones)
        self.traded[days] = self.drift[days]
        self.costs[days] = 2 * self.traded[days] * self.rates.cost.spreads
        self.lost_to_trading[days] = self.costs[days] * (1 + self.returns[days])
        self.returns[days] -= self.lost_to_trading[days]
        self.stretches += [
            Stretch(day, until, self.targets, self.rates)
            for day, until in pairwise([self.day, *days.tolist()])
        ]
        self.gross[days], self.net[days], self.drift[days] = net, net, 0.0
        self.day = int(days[-1])
        return weights

    def _trade(self, executed: Vector, kept: Mask | None, rates: Rates) -> None:
        sizes = np.abs(executed - self.weights)
        traded, cost = 0.5 * float(sizes @ self._ones), rates.cost.trading_charge(sizes)
        lost = cost * (1 + self.returns[self.day])
        self.returns[self.day] -= lost
        self.lost_to_trading[self.day] += lost
        self.costs[self.day] += cost
        self.traded[self.day] += traded
        self.rates = rates
        self._note(executed if kept is None else np.where(kept, executed / (1 - cost), executed))

    def set_weights(self, weights: Vector) -> None:
        """Take `weights` as what is held at today's close, at no cost."""
        self._waiting = []
        self._note(weights)

    def _note(self, weights: Vector) -> None:
        self.weights = weights
        self.gross[self.day], self.net[self.day] = np.abs(weights) @ self._ones, weights @ self._ones
        self.drift[self.day] = turnover(weights, self.targets)
        if self.opened is None:
            self.opened = self.day

    def _funded(self, targets: Vector, kept: Mask) -> Vector:
        """A sale that cannot be made funds no purchase: purchases shrink so that no cash is borrowed."""
        change = np.where(kept, 0.0, targets - self.weights)
        purchases = np.maximum(change, 0.0)
        shortfall = (self.weights + change).sum() - max(targets.sum(), 1.0)
        if shortfall > 0 and purchases.any():
            change -= purchases * min(shortfall / purchases.sum(), 1.0)
        return self.weights + change

    def _cash(self, stretch: Stretch, fees: Vector | None) -> Vector | float:
        cash = 1 - float(stretch.weights @ self._ones)
        if fees is None and not stretch.rates.risk_free_rate and self._cash_returns is None:
            return cash
        interest = self.interest(stretch)
        return interest * (cash if fees is None else cash - np.cumsum(fees / interest))

    def interest(self, stretch: Stretch) -> NDArray[np.floating]:
        """What 1 of its first cash grows to on each of its days."""
        rate = stretch.rates.risk_free_rate
        if rate or self._cash_returns is None:
            return (1 + rate / self._year_days) ** np.arange(1, stretch.until - stretch.day + 1)
        return np.cumprod(1 + self._cash_returns[stretch.day + 1 : stretch.until + 1])
