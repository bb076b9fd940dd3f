"""Adjusted prices are rewritten by every dividend and split. These facts stay put, and rebuild them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from portfolio.files.quotes import Quotes
from portfolio.units import Mask, Matrix

# Vendors round adjusted prices anew with each dividend, which moves returns by about a millionth.
RETURN_TOLERANCE = 1e-5
VOLUME_TOLERANCE = 0.01
# Dividends and a later time of day explain a smaller gap between two prices; a split explains a larger one.
SMALLEST_SPLIT = 1.2


@dataclass(frozen=True)
class Facts:
    """Arrays of days by tickers, NaN where there is no bar. `total_return` runs from the last good bar."""

    days: pd.DatetimeIndex
    tickers: pd.Index
    total_return: Matrix
    close: Matrix
    volume: Matrix
    split: Matrix

    @classmethod
    def from_quotes(cls, quotes: Quotes) -> Self:
        frame = quotes.adjusted
        adjusted = frame.to_numpy(float)
        good = np.where(adjusted > 0, adjusted, np.nan)
        close, volume, split = (
            absent(adjusted.shape) if part is None else part.to_numpy(float)
            for part in (quotes.close, quotes.volume, quotes.splits)
        )
        # A bad adjusted price is kept as the close, so that the screen sees it again.
        close = adjusted if quotes.close is None else np.where((adjusted > 0) & (close > 0), close, adjusted)
        return cls(frame.index, frame.columns, good / _previous(good) - 1, close, volume, split)

    def to_quotes(self) -> Quotes:
        """Adjusted prices start at each ticker's first close."""
        good = self.close > 0
        growth = self.total_return + 1
        # A bar with no return begins a fetch that did not overlap the last; closes bridge the gap.
        rows, columns = np.nonzero(good & (np.isnan(growth) | _first(good)))
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            close, split = self.close[:, column], self.split[row, column]
            earlier = close[:row][good[:row, column]]
            shares = 1.0 if np.isnan(split) else split
            growth[row, column] = close[row] * shares / earlier[-1] if earlier.size else close[row]
        np.copyto(growth, 1.0, where=~good)
        adjusted = np.cumprod(growth, axis=0, out=growth)
        np.copyto(adjusted, self.close, where=~good)

        def frame(values: Matrix) -> pd.DataFrame:
            return pd.DataFrame(values, self.days, self.tickers, copy=False)

        volume = None if np.isnan(self.volume).all() else frame(self.volume)
        return Quotes(frame(adjusted), frame(self.close), volume, frame(self.split))


def changes(stored: Facts, fetched: Facts) -> Mask:
    """The bars that are new, withdrawn or really different. Both must have the same days and tickers."""
    had, has = ~np.isnan(stored.close), ~np.isnan(fetched.close)
    between_fetched_bars = _from_first(has) & _from_first(has[::-1])[::-1]
    # The first bar of a fetch has no return, which contradicts nothing.
    return_differs = ~np.isnan(fetched.total_return) & ~(
        np.abs(fetched.total_return - stored.total_return) <= RETURN_TOLERANCE
    )
    learnt = ~np.isnan(fetched.split) & (fetched.split != stored.split)
    if (traded := fetched.volume > 0).any():
        learnt |= traded & ~(np.abs(fetched.volume - stored.volume) <= VOLUME_TOLERANCE * stored.volume)
    differs = return_differs | ((fetched.close > 0) != (stored.close > 0))
    # Orders are sized at the close, so a wrong level must go even where the returns along it were right.
    rebased = is_split_sized(fetched.close / np.where(stored.close > 0, stored.close, np.nan))
    differs |= (learnt | rebased) & ~np.isnan(fetched.total_return)
    return np.where(has, ~had | differs, had & between_fetched_bars)


def absent(shape: tuple[int, ...]) -> Matrix:
    """A fact that no bar has. It takes no memory."""
    return np.broadcast_to(np.nan, shape)


def is_split_sized(ratio: Matrix | float) -> Mask:
    return np.greater(ratio, SMALLEST_SPLIT) | (np.greater(ratio, 0) & np.less(ratio, 1 / SMALLEST_SPLIT))


def _previous(values: Matrix) -> Matrix:
    """The latest value that is not NaN, on an earlier row."""
    previous = np.empty_like(values)
    previous[:1], previous[1:] = np.nan, values[:-1]
    gappy = np.isnan(previous[1:]).any(axis=0)
    previous[:, gappy] = pd.DataFrame(previous[:, gappy], copy=False).ffill().to_numpy()
    return previous


def _first(flags: Mask) -> Mask:
    return np.arange(len(flags))[:, None] == flags.argmax(axis=0) if len(flags) else flags


def _from_first(flags: Mask) -> Mask:
    return np.logical_or.accumulate(flags, axis=0)
