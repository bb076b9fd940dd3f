"""A benchmark day by day: its stated weights, drifted between dates as a holder's would be."""

from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from portfolio.errors import DataError
from portfolio.market.eligibility import GRACE_DAYS
from portfolio.market.history import History, Status
from portfolio.market.references.benchmark import BenchmarkWeights
from portfolio.units import Mask, Matrix, Vector

# Weights may be dated this long before the first price, as a month's end may be before a first session.
_LONGEST_BREAK = np.timedelta64(5, "D")


class Members(NamedTuple):
    """`weights` run over the history's columns, and sum to 1 unless no member is left.

    unpriced: the stated share of each member without prices. The others take it up, in proportion.
    total: what the stated weights add up to.
    """

    weights: Vector
    unpriced: dict[str, float]
    total: float
    dated: date | None


class DriftingBenchmark:
    """Weights are those at the close of their date. Without dates, they are restored at every close.

    A member that is merged away or stops trading leaves at its last price, and the others take its weight.
    """

    def __init__(self, history: History, stated: BenchmarkWeights) -> None:
        self._history, self._stated = history, stated

    def on(self, day: int) -> Members:
        history = self._history
        weights, others, dated = self._stated.on(history.days[day], history.tickers)
        total = float(weights.sum()) + sum(others.values())
        first = day if dated is None else self._row_of(dated)
        unlisted = np.flatnonzero((weights > 0) & (history.status[first] == Status.UNLISTED.value))
        unpriced = others | {history.tickers[column]: float(weights[column]) for column in unlisted}
        values = self._values(weights, first, day)[-1]
        shares = {ticker: weight / total for ticker, weight in unpriced.items()}
        return Members(values / (values.sum() or 1), shares, total, dated)

    @cached_property
    def returns(self) -> Vector:
        """On every row; NaN until it has weights."""
        return np.vecdot(self.opening_weights(), self._history.booked)

    def opening_weights(self) -> Matrix:
        """What it held at the close before each row; NaN until it has weights."""
        history = self._history
        opening = np.full(history.booked.shape, np.nan)
        rows = np.array([self._stated.row_on(day) for day in history.days[:-1]])
        for row in np.unique(rows[rows >= 0]).tolist():
            start, end = np.flatnonzero(rows == row)[[0, -1]].tolist()
            weights, _, dated = self._stated.on(history.days[start], history.tickers)
            if dated is None:
                values = np.where(self._gone(start, end), 0.0, weights)
            elif self._reaches(dated):
                values = self._values(weights, self._row_of(dated), end)[start - end - 1 :]
            else:
                continue
            after, totals = slice(start + 1, end + 2), values.sum(axis=1, keepdims=True)
            np.divide(values, totals, out=opening[after], where=totals > 0)
        return opening

    def _reaches(self, dated: date) -> bool:
        return bool(np.datetime64(dated) + _LONGEST_BREAK >= self._history.dates[0])

    def _row_of(self, dated: date) -> int:
        if not self._reaches(dated):
            raise DataError(
                f"benchmark: its weights of {dated} cannot be drifted, since the prices begin on "
                f"{self._history.days[0]:%Y-%m-%d}. Add later weights, or earlier prices."
            )
        return self._history.row_of(dated)

    def _values(self, weights: Vector, first: int, last: int) -> Matrix:
        """Of each member at the closes of rows `first` to `last`, through any mergers and spin-offs."""
        history = self._history
        growth = 1 + history.booked[first : last + 1]
        growth[0] = np.where(history.status[first] == Status.UNLISTED.value, 0.0, weights)
        values = np.cumprod(growth, axis=0, dtype=np.float64)
        for row, column, share, into in history.transfers:
            if first < row <= last and (moved := share * values[row - first, column]):
                at = row - first
                values[at:, column] *= 1 - share
                if into is not None:
                    values[at:, into] += moved * np.cumprod([1, *growth[at + 1 :, into]])
        values[self._gone(first, last)] = 0.0
        return values

    def _gone(self, first: int, last: int) -> Mask:
        status = self._history.status[max(first - GRACE_DAYS, 0) : last + 1]
        missing = status == Status.MISSING.value
        silent = missing.copy()
        for lag in range(1, GRACE_DAYS + 1):
            silent[lag:] &= missing[:-lag]
        gone = silent | (status == Status.ENDED.value) | (status == Status.UNLISTED.value)
        return gone[first - last - 1 :]


def active_share(weights: Vector, benchmark: Vector) -> float:
    """The share of a portfolio that differs from the benchmark. Cash counts as a position."""
    return float(np.abs(weights - benchmark).sum() + abs(weights.sum() - benchmark.sum())) / 2
