"""What an account was worth on each day, and its time-weighted and money-weighted returns."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from portfolio.accounting.valuation import Valuation
from portfolio.units import Vector

_YEAR = 365
# Less than this is an empty account, which has no return.
_EMPTY = 0.005
_WIDEST_LOG_RETURN = 20.0


@dataclass(frozen=True)
class Returns:
    """`growth` is by day, from 1 before the first. The returns are for the whole time, and not a year."""

    growth: Vector
    net_flows: float
    time_weighted: float
    money_weighted: float | None
    money_weighted_yearly: float | None


class Record:
    """The changes in what is held, from the row `first` on.

    By row, in the base currency: `flows` came from outside, and `trading` was gained by trades and fees.
    """

    def __init__(self, valuation: Valuation, first: int) -> None:
        self._valuation, self.first = valuation, first
        self.flows: defaultdict[int, float] = defaultdict(float)
        self.trading: defaultdict[int, float] = defaultdict(float)
        self._held: dict[int, float] = {}
        self._moves: list[tuple[int, int, float]] = []
        self._cash: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)

    @property
    def is_empty(self) -> bool:
        return not (self._moves or self._cash)

    def hold(self, row: int, ticker: str, count: float) -> None:
        column = self._valuation.columns.get(ticker)
        if column is not None and (change := count - self._held.get(column, 0.0)):
            self._moves.append((row - self.first, column, change))
            self._held[column] = count

    def receive(self, row: int, currency: str, amount: float) -> None:
        self._cash[currency].append((row - self.first, amount))

    def returns(self, currency: str | None) -> Returns:
        valuation = self._valuation
        rates = valuation.rates(currency)[self.first :]
        flows, trading = np.zeros((2, len(rates)))
        for by_day, by_row in ((flows, self.flows), (trading, self.trading)):
            by_day[[row - self.first for row in by_row]] = list(by_row.values())
        values, flows, trading = self._values() / rates, flows / rates, trading / rates
        growth = time_weighted_growth(values, flows, trading)
        ages = np.array([(valuation.days[-1] - day).days for day in valuation.days[self.first :]])
        whole = money_weighted_return(flows, ages, values[-1]) if ages[0] else float(growth[-1] - 1)
        yearly = None if whole is None or ages[0] < _YEAR else float((1 + whole) ** (_YEAR / ages[0]) - 1)
        return Returns(growth, float(flows.sum()), float(growth[-1] - 1), whole, yearly)

    def _values(self) -> Vector:
        worth = self._valuation.worth[self.first :]
        values: Vector = np.zeros(len(worth))
        if self._moves:
            rows, columns, changes = map(np.array, zip(*self._moves, strict=True))
            used, places = np.unique(columns, return_inverse=True)
            held = np.zeros((len(worth), len(used)))
            np.add.at(held, (rows, places), changes)
            values += np.einsum("ij,ij->i", held.cumsum(axis=0), worth[:, used])
        for currency, moves in self._cash.items():
            rows, amounts = map(np.array, zip(*moves, strict=True))
            balance = np.bincount(rows, amounts, len(worth)).cumsum()
            values += balance * self._valuation.rates(currency)[self.first :]
        return values


def time_weighted_growth(values: Vector, flows: Vector, trading: Vector) -> Vector:
    """Money moves at the close. A deposit comes before that day's trades, and so shares their cost."""
    after_deposit = np.where(flows > 0, trading, 0.0)
    before = np.concatenate(([0.0], values[:-1]))
    market = _ratio(values - flows - after_deposit, before)
    growth: Vector = np.cumprod(market * _ratio(values, values - after_deposit), dtype=float)
    return growth


def money_weighted_return(flows: Vector, ages: Vector, value: float) -> float | None:
    """The return over the oldest age at which all `flows`, each for its own age, grow to `value`."""
    from scipy.optimize import brentq

    amounts, shares = flows[flows != 0], ages[flows != 0] / ages[0]

    def excess(log_return: float) -> float:
        return float(amounts @ np.exp(log_return * shares) - value)

    # Withdrawals can give several answers, of which the one nearest to no return is meant.
    for width in (0.25, 1.0, 4.0, _WIDEST_LOG_RETURN):
        if excess(-width) * excess(width) < 0:
            return float(np.expm1(brentq(excess, -width, width, xtol=1e-14)))
    return None


def _ratio(after: Vector, before: Vector) -> Vector:
    return np.divide(np.maximum(after, 0.0), before, out=np.ones(len(after)), where=before > _EMPTY)
