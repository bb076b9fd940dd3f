"""Telling one ticker's bars (open, high, low, close) from a table of several tickers."""

import itertools
from collections.abc import Sequence

import numpy as np

from portfolio.errors import InputError
from portfolio.files.names import fits, is_short_ticker, looks_like_ticker
from portfolio.files.numbers import read_numbers
from portfolio.files.table import SAMPLE_ROWS, Table
from portfolio.units import Vector


def named_like_bars(names: Sequence[str]) -> bool:
    """HIGH and LOW alone may be two tickers."""
    highs, lows = ([name for name in names if fits(name, role)] for role in ("high", "low"))
    if not highs or not lows:
        return False
    return not is_short_ticker(lows[0]) or any(fits(name, "open", "close") for name in names)


def move_like_bars(table: Table, columns: Sequence[int]) -> bool:
    """Whether two columns enclose two others that wander between them, whatever their names."""
    has_tickers = any(looks_like_ticker(table.header[column]) for column in columns)
    if not 4 <= len(columns) <= 12 or len(table.lines) < (20 if has_tickers else 2):
        return False
    last_rows, series = table.take(slice(-SAMPLE_ROWS, None)), []
    for column in columns:
        try:
            series.append(read_numbers(last_rows, [column])[0].values)
        except InputError:
            continue
    return any(
        sum(_wanders_between(low, other, high) for other in series) >= 2
        for high, low in itertools.permutations(series, 2)
    )


def _wanders_between(low: Vector, inner: Vector, high: Vector) -> bool:
    known = (low > 0) & (high > low) & (inner > 0)
    if known.sum() < 2 or (high < low).mean() > 0.03:
        return False
    place = (inner - low)[known] / (high - low)[known]
    is_inside = np.mean((place >= 0) & (place <= 1)) > 0.95
    return bool(is_inside and np.mean(np.abs(np.diff(place))) > 0.2)
