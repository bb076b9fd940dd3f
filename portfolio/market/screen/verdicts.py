"""Operators' rulings, applied to the prices before the screen looks at them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from portfolio.files.quotes import Quotes
from portfolio.market.findings import Verdict
from portfolio.market.history import LONGEST_GAP_DAYS
from portfolio.market.likeness import SAME_PRICE
from portfolio.market.renames import Names
from portfolio.market.screen.clues import MEMORY_DAYS, log_size
from portfolio.market.screen.worksheet import NOTABLE_FACTOR, is_price
from portfolio.units import Indices, Vector

Rulings = dict[tuple[int, int], Verdict]


def locate_rulings(quotes: Quotes, verdicts: Sequence[Verdict], names: Names) -> Rulings:
    """Verdicts by column and day, in that order. The last on a price wins; those outside the quotes drop."""
    if not verdicts:
        return {}
    verdicts = [replace(each, ticker=names.current(each.ticker, each.day)) for each in verdicts]
    columns = quotes.adjusted.columns.get_indexer([verdict.ticker for verdict in verdicts]).tolist()
    days = quotes.adjusted.index.get_indexer(pd.to_datetime([verdict.day for verdict in verdicts])).tolist()
    rulings = dict(zip(zip(columns, days, strict=True), verdicts, strict=True))
    return {cell: rulings[cell] for cell in sorted(rulings) if min(cell) >= 0}


def apply_rulings(quotes: Quotes, rulings: Rulings) -> Quotes:
    """The quotes with rejected prices removed and corrected ones replaced."""
    changes = {cell: verdict for cell, verdict in rulings.items() if verdict.action != "accept"}
    if not changes:
        return quotes
    adjusted = quotes.adjusted.to_numpy(float, copy=True)
    close = None if quotes.close is None else quotes.close.to_numpy(float, copy=True)
    for (column, day), verdict in changes.items():
        prices = adjusted[:, column]
        if verdict.price is None:
            _reject(prices, day)
        else:
            _move_to_level(prices, day, verdict.price * _adjustment(quotes, prices, column, day))
        if close is not None:
            close[day, column] = verdict.price or np.nan
    labels = {"index": quotes.adjusted.index, "columns": quotes.adjusted.columns}
    return replace(
        quotes,
        adjusted=pd.DataFrame(adjusted, **labels),
        close=None if close is None else pd.DataFrame(close, **labels),
    )


def _reject(prices: Vector, day: int) -> None:
    """Drop a price together with the move to it. A run of repeats or of zeros is dropped to its end."""
    earlier = _priced_days(prices, day - 1 - LONGEST_GAP_DAYS, day)
    last_good = prices[earlier[-1]] if earlier.size else np.nan
    fresh = (prices[day:] > 0) & ~np.isclose(prices[day:], last_good, rtol=SAME_PRICE, atol=0)
    run_days = int(np.append(fresh, True).argmax())
    _move_to_level(prices, day, last_good)
    prices[day : day + max(run_days, 1)] = np.nan


def _adjustment(quotes: Quotes, prices: Vector, column: int, day: int) -> float:
    """Adjusted price per unit of close: the day's own, or else carried on from the last day that has both."""
    closes = (quotes.adjusted if quotes.close is None else quotes.close).iloc[:, column].to_numpy(float)
    both = _priced_days(np.minimum(prices, closes), day - 1 - LONGEST_GAP_DAYS, day + 1)
    if not both.size:
        return np.nan  # With nothing to scale it by, a price would only make a false jump.
    last = both[-1]
    splits = 1.0 if quotes.splits is None else quotes.splits.iloc[last + 1 : day + 1, column].prod()
    return float(prices[last] / closes[last] * splits)


def _move_to_level(prices: Vector, day: int, right_price: float) -> None:
    """Set one price right, and scale the later ones for as long as they share its error."""
    error = prices[day] / right_price
    # A small error cannot be told from the next day's move, so it is taken to last one day.
    if 0 < error < np.inf and log_size(error) >= np.log(NOTABLE_FACTOR):
        days = _priced_days(prices, day, day + 2 + LONGEST_GAP_DAYS)[: 1 + MEMORY_DAYS]
        undone = np.abs(np.diff(np.log(prices[days])) + np.log(error)) < log_size(error) / 2
        prices[day : days[1 + undone.argmax()] if undone.any() else None] /= error
    prices[day] = right_price


def _priced_days(prices: Vector, start: int, stop: int) -> Indices:
    start = max(start, 0)
    return start + np.flatnonzero(is_price(prices[start:stop]))
