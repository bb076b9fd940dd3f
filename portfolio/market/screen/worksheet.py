"""The screen's working copy: every move between two prices, booked at face value until a rule objects."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from portfolio.market.history import LONGEST_GAP_DAYS, Status, Withdrawals
from portfolio.units import Indices, Mask, Matrix

# A price that moves by this factor, up or down, gets a closer look. Thresholds lie off the round ratios
# that penny stocks hit exactly, where a rounding error would decide.
NOTABLE_FACTOR = 1.19
HOLD_DAYS = 5
# Fewer tickers than this say nothing about the market as a whole.
MARKET_TICKERS = 5


@dataclass(frozen=True, eq=False)
class Worksheet:
    """Arrays of tickers by days. A "cell" is a position in one of them when flattened.

    usable: whether the booked return may go into an estimate, with hindsight.
    arrivals, departures: the cells of the first price after each gap, and of the last one before it.
    """

    prices: Matrix
    priced: Mask
    booked: Matrix
    usable: Mask
    status: NDArray[np.int8]
    arrivals: Indices
    departures: Indices
    _withdrawn: list[tuple[Indices, Indices]] = field(default_factory=list)

    @property
    def length(self) -> int:
        return self.prices.shape[1]

    def previous(self, cells: Indices) -> Indices:
        """The cells that the moves in `cells` are measured from."""
        before = cells - 1
        after_gap = ~self.priced.ravel()[before]
        before[after_gap] = self.departures[np.searchsorted(self.arrivals, cells[after_gap])]
        return before

    def withdraw(self, cells: Indices, known_on: Indices) -> None:
        """Take returns out of all estimates made from the days `known_on`."""
        in_use = self.usable.ravel()[cells]
        self.usable.ravel()[cells] = False
        self._withdrawn.append((cells[in_use], known_on[in_use]))

    def withdrawals(self) -> Withdrawals:
        cells, known_on = np.hstack([np.empty((2, 0), np.intp), *self._withdrawn])
        return Withdrawals(cells % self.length, cells // self.length, known_on)


def open_worksheet(prices: Matrix) -> Worksheet:
    """Book all moves in `prices` (tickers by days), across gaps too, and mark the days that have no price."""
    priced = is_price(prices)
    usable = np.zeros(prices.shape, bool)
    np.logical_and(priced[:, 1:], priced[:, :-1], out=usable[:, 1:])
    booked = np.empty(prices.shape)
    with np.errstate(all="ignore"):
        np.divide(prices.ravel()[1:], prices.ravel()[:-1], out=booked.ravel()[1:])
    booked -= 1
    np.copyto(booked, 0.0, where=~usable)
    status = (~priced).view(np.int8)  # GOOD is 0 and UNLISTED is 1

    departures, gap_days, bridged = _gaps(priced, usable)
    arrivals = (departures + gap_days + 1)[bridged]
    _mark_gaps(prices, status, departures, gap_days)
    moves = prices.ravel()[arrivals] / prices.ravel()[departures[bridged]] - 1
    booked.ravel()[arrivals] = moves
    # A move over several days is no daily return, but a crash during a halt must still count as risk.
    usable.ravel()[arrivals] = is_notable(moves)
    return Worksheet(prices, priced, booked, usable, status, arrivals, departures[bridged])


def is_price(values: np.ndarray) -> Mask:
    """Above zero, and within the range in which a ratio of two prices cannot overflow."""
    return (values > 1e-100) & (values < 1e100)


def is_notable(returns: np.ndarray) -> Mask:
    return (returns >= NOTABLE_FACTOR - 1) | (returns <= 1 / NOTABLE_FACTOR - 1)


def _gaps(priced: Mask, follows_price: Mask) -> tuple[Indices, Indices, Mask]:
    """For each gap after a price: that price's cell, the gap's length, and whether a price soon ends it."""
    length = priced.shape[1]
    columns, days = np.divmod(np.flatnonzero(priced[:, :-1] > priced[:, 1:]), max(length - 1, 1))
    departures = columns * length + days
    restarts = np.append(np.flatnonzero(priced > follows_price), priced.size)
    row_ends = (columns + 1) * length
    ends = np.minimum(restarts[np.searchsorted(restarts, departures, side="right")], row_ends)
    gap_days = ends - departures - 1
    return departures, gap_days, (ends < row_ends) & (gap_days <= LONGEST_GAP_DAYS)


def _mark_gaps(prices: Matrix, status: NDArray[np.int8], departures: Indices, gap_days: Indices) -> None:
    marked = np.minimum(gap_days, LONGEST_GAP_DAYS)
    age = np.arange(marked.sum()) - np.repeat(np.cumsum(marked) - marked, marked) + 1
    cells = np.repeat(departures, marked) + age
    suspect = (prices.ravel()[cells] <= 0) & (age <= HOLD_DAYS)
    status.ravel()[cells] = np.where(suspect, Status.SUSPECT, Status.MISSING)
