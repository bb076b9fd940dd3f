"""Dated signals, from files and frames. Unlike a blank price, a blank signal says something: it has ended."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.loading import open_tables, table_of_frame
from portfolio.files.cells.table import distinct_texts
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.dated_rows import Dated, dated_rows, locate_dated
from portfolio.files.layouts.panel import Panel, merge, panel_of, without_totals
from portfolio.files.layouts.roles import SIGNALS, rank
from portfolio.files.layouts.shapes import find_layout
from portfolio.units import Mask

# With fewer blanks than this, a table's shape says nothing about what they mean.
_TELLING_BLANKS = 10


@dataclass(frozen=True, eq=False)
class SignalTable:
    """`values` is ascending dates by tickers. `stated` marks the cells that the file has, blank or not."""

    values: pd.DataFrame
    stated: Mask


def read_signal_table(path: Path, file_format: FileFormat | None = None) -> SignalTable:
    """From a file, or a folder of files; 5% is read as 0.05."""
    panels = [
        _read_table(dated, dated.title or name)
        for name, tables in open_tables(path, file_format, locate_dated)
        for dated in tables
    ]
    return _signal_table(merge(panels, str(path)))


def signals_from_frame(frame: pd.DataFrame, file_format: FileFormat | None = None) -> SignalTable:
    """Dates by tickers, or a row for each date and ticker."""
    if frame.empty:
        raise InputError("signals is empty. Give a DataFrame of dates by tickers.")
    given = file_format or FileFormat()
    if not (has_ticker_column(frame) or given.signal_column or given.ticker_column):
        given = given.model_copy(update={"layout": "wide"})
    table = table_of_frame(frame, "signals", given)
    return _signal_table(_read_table(locate_dated(table)[0], "signals"))


def has_ticker_column(frame: pd.DataFrame) -> bool:
    return any(rank(str(label), "ticker") == 0 for label in (*frame.index.names, *frame.columns))


def _read_table(dated: Dated, name: str) -> Panel:
    table, stamps = dated_rows(dated)
    layout = find_layout(table, dated.date_column, stamps, SIGNALS, name)
    panel = panel_of(table, stamps, layout, SIGNALS)
    filled = ~np.isnan(panel.values["signal"])
    stated = np.full(filled.shape, np.nan)
    if layout.ticker_column is not None:
        _, columns = distinct_texts(table.columns[layout.ticker_column])
        stated[panel.days.searchsorted(stamps.astype("datetime64[D]")), columns] = 1
    elif len(panel.tickers) == 1:
        stated[:] = 1
    else:
        # An empty row is a day without an update, as when monthly signals are laid on a daily calendar.
        updated = filled.any(axis=1)
        _refuse_staggered(filled[updated], table.source)
        stated[updated] = 1
    panel = replace(panel, values=panel.values | {"stated": stated})
    return without_totals(panel, table, "signal", is_wide=layout.is_wide)


def _refuse_staggered(filled: Mask, source: str) -> None:
    """Where tickers take turns, a blank may mean "no news", and ending them all would sell most positions."""
    between = np.logical_or.accumulate(filled) & np.logical_or.accumulate(filled[::-1])[::-1]
    blanks = np.count_nonzero(between & ~filled)
    if blanks > _TELLING_BLANKS and blanks > np.count_nonzero(filled):
        raise InputError(
            f"{source} is mostly blank between each ticker's values, and a blank ends a signal. If a value "
            "stands until the next, repeat it. Or give a row for each value, with the columns date, ticker "
            "and signal, and a row with a blank wherever a signal ends."
        )


def _signal_table(panel: Panel) -> SignalTable:
    if np.isnan(panel.values["signal"]).all():
        raise InputError(f"{panel.source} has dates but no values. Export it again, or set signal_column.")
    return SignalTable(panel.frame("signal"), ~np.isnan(panel.values["stated"]))
