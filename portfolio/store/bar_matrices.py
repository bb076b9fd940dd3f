"""Laying stored bars out as matrices of days by tickers."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from portfolio.market.facts import Facts, absent
from portfolio.store.bars import FACTS, Bars


def lay_out(
    batches: Sequence[Bars],
    column_of: Mapping[int, int],
    tickers: pd.Index,
    first: date,
    last: date,
    also_days: pd.DatetimeIndex | None,
) -> Facts:
    """The rows are the days with a bar, and `also_days`. `column_of` places each instrument's id."""
    origin, span = np.datetime64(first, "D"), (last - first).days + 1
    # Bars of other tickers and days go to a spare column and row, which is quicker than sifting them out.
    column_by_id = np.full(max(column_of, default=0) + 2, len(tickers), np.int32)
    column_by_id[list(column_of)] = list(column_of.values())
    places, is_stored = [], np.zeros(span + 1, bool)
    for bars in batches:
        columns = column_by_id.take(bars["instrument_id"], mode="clip")
        offsets = bars["day"] - origin.astype(np.int32)
        offsets[(offsets < 0) | (offsets > span) | (columns == len(tickers))] = span
        is_stored[offsets] = True
        places.append((columns, offsets))
    stored_days = origin + np.flatnonzero(is_stored[:span])
    days = pd.DatetimeIndex(stored_days, name="date").as_unit("ns")
    if also_days is not None:
        days = days.union(also_days)
    row_by_offset = np.full(span + 1, len(days))
    row_by_offset[:span][is_stored[:span]] = days.searchsorted(stored_days)
    shape, matrices = (len(tickers) + 1, len(days) + 1), {}
    for bars, (columns, offsets) in zip(batches, places, strict=True):
        cells = row_by_offset.take(offsets) + columns * np.int64(shape[1])
        for name in FACTS:
            is_packed = name in (bars.dtype.names or ())
            if is_packed and name not in matrices:
                matrices[name] = np.full(shape, np.nan)
            if name in matrices:
                # Of several bars for one cell the last stays, which is the newest.
                matrices[name].ravel()[cells] = bars[name] if is_packed else np.nan
    return Facts(days, tickers, *(matrices.get(name, absent(shape))[:-1, :-1].T for name in FACTS))
