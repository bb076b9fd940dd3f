"""What an account was worth on each day, and its time-weighted and money-weighted returns."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from portfolio.accounting.contributions import BORROWING, CASH, COSTS, Contributions
from portfolio.accounting.journal import FLOWS, IN_TRANSIT, Kind
from portfolio.accounting.valuation import Valuation
from portfolio.units import Indices, Matrix, Vector

_YEAR = 365
# Less than this is an empty account, which has no return.
_EMPTY = 0.005
_WIDEST_LOG_RETURN = 20.0
_APART = {Kind.FILL: COSTS, Kind.FEE: "fees"}


class Cause(NamedTuple):
    """Why shares or cash changed. What a dividend or a merger brings belongs to its `ticker`."""

    kind: Kind
    is_trading: bool
    ticker: str = ""


@dataclass(frozen=True)
class Returns:
    """`growth` is by day, from 1 before the first. The returns are for the whole time, and not a year."""

    growth: Vector
    net_flows: float
    time_weighted: float
    money_weighted: float | None
    money_weighted_yearly: float | None


@dataclass(frozen=True)
class KeptRecord:
    """`values` are those before its last day, and `held` and `cash` are at that close. Rows count from 0."""

    values: list[float]
    flows: dict[int, float]
    trading: dict[int, float]
    owed: dict[int, float]
    held: dict[str, float]
    cash: dict[str, float]


class Record:
    """The changes in what is held, from the row `first` on.

    By row, in the base currency: `flows` came from outside, and `trading` was gained by trades and fees.
    `announced` are the withdrawals that a person entered, perhaps before there was cash to pay them.
    """

    def __init__(self, valuation: Valuation, first: int) -> None:
        self._valuation, self.first = valuation, first
        self.flows: defaultdict[int, float] = defaultdict(float)
        self.trading: defaultdict[int, float] = defaultdict(float)
        self.announced: defaultdict[int, float] = defaultdict(float)
        self._earlier_owed: dict[int, float] = {}
        self._held: dict[int, float] = {}
        self._moves: list[tuple[int, int, float]] = []
        self._cash: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        self._causes: list[Cause] = []
        self._cash_causes: defaultdict[str, list[Cause]] = defaultdict(list)
        self._earlier_values: list[float] = []

    def kept(self) -> KeptRecord | None:
        """None while a withdrawal may be waiting for cash, or would be after a purchase on the last day."""
        tickers, owed = self._valuation.market.history.tickers, self._owed()
        if owed[-2:].any() or len(self._valuation.days) - 1 in self.announced:
            return None
        return KeptRecord(
            self._values()[:-1].tolist(),
            {row - self.first: float(amount) for row, amount in self.flows.items()},
            {row - self.first: float(amount) for row, amount in self.trading.items()},
            {row: amount for row, amount in enumerate(owed.tolist()) if amount},
            {tickers[column]: count for column, count in self._held.items()},
            {code: float(self._balance(code)[-1]) for code in self._cash},
        )

    def resume(self, kept: KeptRecord) -> None:
        """It then has its returns, but no longer their causes."""
        self._earlier_values, self._earlier_owed, row = kept.values, kept.owed, len(kept.values)
        self.flows.update({self.first + at: amount for at, amount in kept.flows.items()})
        self.trading.update({self.first + at: amount for at, amount in kept.trading.items()})
        self._held = {self._valuation.columns[ticker]: count for ticker, count in kept.held.items()}
        self._moves = [(row, column, count) for column, count in self._held.items()]
        self._cash.update({code: [(row, amount)] for code, amount in kept.cash.items()})

    @property
    def is_empty(self) -> bool:
        return not (self._moves or self._cash)

    def hold(self, row: int, ticker: str, count: float, cause: Cause) -> None:
        column = self._valuation.columns.get(ticker)
        if column is not None and (change := count - self._held.get(column, 0.0)):
            self._moves.append((row - self.first, column, change))
            self._causes.append(cause)
            self._held[column] = count

    def receive(self, row: int, currency: str, amount: float, cause: Cause) -> None:
        self._cash[currency].append((row - self.first, amount))
        self._cash_causes[currency].append(cause)

    def returns(self, currency: str | None) -> Returns:
        valuation = self._valuation
        values, flows, trading = self._in(currency)
        growth = time_weighted_growth(*self._until_paid(values, flows, currency), trading)
        ages = np.array([(valuation.days[-1] - day).days for day in valuation.days[self.first :]])
        whole = money_weighted_return(flows, ages, values[-1]) if ages[0] else float(growth[-1] - 1)
        yearly = None if whole is None or ages[0] < _YEAR else float((1 + whole) ** (_YEAR / ages[0]) - 1)
        return Returns(growth, float(flows.sum()), float(growth[-1] - 1), whole, yearly)

    def contributions(self, currency: str | None, rows: slice) -> Contributions:
        """To the time-weighted return, on some of the market's rows."""
        values, flows, trading = self._in(currency)
        values, flows = self._until_paid(values, flows, currency)
        rates = self._valuation.rates(currency)[self.first :]
        worth, (used, held) = self._valuation.worth[self.first :] / rates[:, None], self._holdings()
        opening, gains = np.zeros((2, *worth.shape))
        opening[1:, used] = held[:-1] * worth[:-1, used]
        gains[1:, used] = held[:-1] * np.diff(worth[:, used], axis=0)
        # What 1 of money adds to the day's return, as `time_weighted_growth` counts it.
        after_deposit, before = np.where(flows > 0, trading, 0.0), np.concatenate(([0.0], values[:-1]))
        market = _ratio(values - flows - after_deposit, before)
        scale = np.divide(1.0, before, out=np.zeros(len(before)), where=before > _EMPTY)
        shared = values - after_deposit
        of_trades = np.where(flows > 0, market / np.where(shared > _EMPTY, shared, np.inf), scale)
        gains *= scale[:, None]
        apart = defaultdict(
            lambda: np.zeros(len(values)), {name: np.zeros(len(values)) for name in (COSTS, BORROWING, CASH)}
        )

        def credit(row: int, amount: float, cause: Cause, column: int | None) -> None:
            if cause.kind not in FLOWS:
                amount *= (of_trades if cause.is_trading else scale)[row]
                column = self._valuation.columns.get(cause.ticker, column)
                if cause.kind in _APART or column is None:
                    apart[_APART.get(cause.kind, CASH)][row] += amount
                else:
                    gains[row, column] += amount

        for (row, column, change), cause in zip(self._moves, self._causes, strict=True):
            credit(row, change * worth[row, column], cause, column)
        for code, moves in self._cash.items():
            prices = self._valuation.rates(code)[self.first :] / rates
            apart[CASH][1:] += self._balance(code)[:-1] * np.diff(prices) * scale[1:]
            for (row, amount), cause in zip(moves, self._cash_causes[code], strict=True):
                credit(row, amount * prices[row], cause, None)
        own = slice(rows.start - self.first, rows.stop - self.first)
        return Contributions(
            market=self._valuation.market,
            rows=rows,
            opened=self.first,
            returns=(market * _ratio(values, shared) - 1)[own],
            weights=opening[own] * scale[own, None],
            gains=gains[own],
            apart={name: daily[own] for name, daily in apart.items()},
            currency=currency,
        )

    def _in(self, currency: str | None) -> tuple[Vector, Vector, Vector]:
        """Each day's value, flows and trading."""
        rates = self._valuation.rates(currency)[self.first :]
        flows, trading = np.zeros((2, len(rates)))
        for by_day, by_row in ((flows, self.flows), (trading, self.trading)):
            by_day[[row - self.first for row in by_row]] = list(by_row.values())
        return self._values() / rates, flows / rates, trading / rates

    def _until_paid(self, values: Vector, flows: Vector, currency: str | None) -> tuple[Vector, Vector]:
        """What a withdrawal still waits for is invested. Were it gone, the rest would seem to be levered."""
        owed = self._owed() / self._valuation.rates(currency)[self.first :]
        return values + owed, flows + np.diff(owed, prepend=0.0)

    def _owed(self) -> Vector:
        """By day, how much of the announced withdrawals has overdrawn the cash ever since."""
        valuation, first = self._valuation, self.first
        owed, overdraft = np.zeros((2, len(valuation.days) - first))
        owed[list(self._earlier_owed)] = list(self._earlier_owed.values())
        for code in self._cash if self.announced else ():
            overdraft -= self._balance(code) * valuation.rates(code)[first:]
        for row, amount in self.announced.items():
            rows = slice(row - first, valuation.last_row_by(valuation.days[row] + IN_TRANSIT) + 1 - first)
            before = max(overdraft[rows.start - 1], 0.0) if rows.start else 0.0
            owed[rows] += np.minimum.accumulate(np.clip(overdraft[rows] - before, 0.0, amount))
        return owed

    def _values(self) -> Vector:
        used, held = self._holdings()
        values: Vector = np.einsum("ij,ij->i", held, self._valuation.worth[self.first :, used])
        for currency in self._cash:
            values += self._balance(currency) * self._valuation.rates(currency)[self.first :]
        values[: len(self._earlier_values)] = self._earlier_values
        return values

    def _holdings(self) -> tuple[Indices, Matrix]:
        """The columns that were ever held, and their shares at each close."""
        rows, columns, changes = np.array(self._moves).reshape(-1, 3).T
        used, places = np.unique(columns.astype(np.intp), return_inverse=True)
        held = np.zeros((len(self._valuation.days) - self.first, len(used)))
        np.add.at(held, (rows.astype(np.intp), places), changes)
        return used, held.cumsum(axis=0)

    def _balance(self, currency: str) -> Vector:
        rows, amounts = map(np.array, zip(*self._cash[currency], strict=True))
        return np.bincount(rows, amounts, len(self._valuation.days) - self.first).cumsum(dtype=float)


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
