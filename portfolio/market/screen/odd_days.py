"""Days on which the panel as a whole looks wrong, so that no large move is believed at once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from portfolio.market.screen.clues import COMMON_SPLITS, SPLIT_TOLERANCE
from portfolio.market.screen.worksheet import MARKET_TICKERS, Worksheet
from portfolio.units import Indices, Mask, Vector

_USUAL_DAYS = 5
_FEWEST_FALSE_SPLITS = 3
_CALM_MEDIAN_MOVE = 0.03


def find_odd_days(sheet: Worksheet, days: Indices, log_moves: Vector) -> Mask:
    """A flag for each day. `days` and `log_moves` are of the notable moves, still booked at face value."""
    return _mostly_unpriced(sheet) | _splitting_together(sheet, days, log_moves)


def _mostly_unpriced(sheet: Worksheet) -> Mask:
    """Usually a holiday, for which the vendor made up a few bars."""
    counts = sheet.priced.view(np.uint8).sum(axis=0, dtype=np.uint32)
    usual = sliding_window_view(np.pad(counts, (_USUAL_DAYS, 0)), _USUAL_DAYS)[:-1].max(axis=1)
    return (usual >= MARKET_TICKERS) & (counts < usual / 2)


def _splitting_together(sheet: Worksheet, days: Indices, log_moves: Vector) -> Mask:
    """Several tickers fall by a whole split ratio in a calm market: the vendor adjusted that day twice."""
    misses = np.abs(log_moves[:, None] + np.log(COMMON_SPLITS)).min(axis=1)
    crowded = np.bincount(days[misses <= SPLIT_TOLERANCE], minlength=sheet.length) >= _FEWEST_FALSE_SPLITS
    for day in np.flatnonzero(crowded):
        crowded[day] = np.median(np.abs(sheet.booked[sheet.priced[:, day], day])) < _CALM_MEDIAN_MOVE
    return crowded
