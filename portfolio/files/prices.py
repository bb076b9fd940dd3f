"""Prices and volumes, from files and from the frames that Python users pass."""

from collections.abc import Container, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.bars.adjusting import adjust, interpret
from portfolio.files.bars.delistings import book_delistings
from portfolio.files.bars.distributions import mend_yahoo_columns, refuse_unadjusted
from portfolio.files.bars.identities import by_identity
from portfolio.files.bars.returns import compound, follow_vendor_returns, refuse_returns, suggesting_returns
from portfolio.files.bars.unfinished import without_unfinished
from portfolio.files.cells.loading import open_tables, table_of_frame
from portfolio.files.cells.table import Table
from portfolio.files.currencies import without_vague_signs
from portfolio.files.file_format import FileFormat
from portfolio.files.frame_attrs import frame_with_attrs, with_attrs_taken_up
from portfolio.files.layouts.dated_rows import Dated, dated_rows, locate_dated
from portfolio.files.layouts.panel import Panel, may_be_total, merge, panel_of, without_totals
from portfolio.files.layouts.roles import PRICES, RETURNS, VOLUMES, Subject, rank
from portfolio.files.layouts.row_tickers import rows_of_shares
from portfolio.files.layouts.shapes import Layout, find_layout
from portfolio.files.layouts.stacked import chosen_table
from portfolio.files.pairs import pair_named
from portfolio.files.quotes import Quotes
from portfolio.keywords import Keywords
from portfolio.limits import check_shape
from portfolio.validation import as_path

_KEYS_OF_OTHER_FILES = (
    "shares_column", "group_column", "signal_column", "value_column", "start_column", "end_column",
)  # fmt: skip


def read_quotes(path: Path, file_format: FileFormat | None = None) -> Quotes:
    """Daily quotes from a file, or from a folder of files."""
    file_format = file_format or FileFormat()
    file_format.refuse_if_set(_KEYS_OF_OTHER_FILES, "it is not for a file of prices")
    if file_format.layout:
        file_format.refuse_if_set(["price_column", "ticker_column"], "every column is a ticker")
    panel = _read_panel(path, file_format, RETURNS if file_format.returns else PRICES)
    if "volume" not in panel.values:
        file_format.refuse_if_set(["volume_column"], f"{path} has no volumes beside its prices")
    if file_format.add_dividends and "close" not in panel.values:
        file_format.refuse_if_set(["add_dividends"], f"{path} has no dividends to add to its closes")
    return _quotes(panel, is_file=True)


@Keywords({key: field for key, field in FileFormat.model_fields.items() if key not in _KEYS_OF_OTHER_FILES})
def read_prices(path: Path | str, **file_format_keys: Any) -> pd.DataFrame:
    """Read adjusted closes, dates by tickers, from a CSV, Excel or Parquet file or a folder of them.

    The layout is recognised by itself. A file that could be read in two ways is refused, with the name of
    the keyword that settles it, such as `day_first=True`. The currencies that the file names are in the
    frame's `attrs["currencies"]`, and count wherever it is passed. If you convert the prices, remove them.

    path: The file or the folder.
    """
    return frame_with_attrs(read_quotes(as_path("path", path), FileFormat.parse(file_format_keys)))


def read_volume(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """Shares traded, dates by tickers."""
    return by_identity(_read_panel(path, file_format, VOLUMES))[0].frame("volume")


def quotes_from_frame(prices: pd.DataFrame, volume: pd.DataFrame | None = None) -> Quotes:
    """Check and tidy frames as files are. A frame that is already clean is used as it is."""
    if _is_clean(prices, "prices"):
        if not _are_rates(prices.columns):
            refuse_returns(prices.to_numpy(), "prices", is_file=False)
        quotes = Quotes(prices)
    else:
        quotes = _quotes(_panel_of_frame(prices, PRICES, "prices"), is_file=False)
    quotes = with_attrs_taken_up(quotes, prices)
    if volume is None:
        return quotes
    if not _is_clean(volume, "volume"):
        volume = by_identity(_panel_of_frame(volume, VOLUMES, "volume"))[0].frame("volume")
    adjusted = quotes.adjusted
    if not (volume.index.equals(adjusted.index) and volume.columns.equals(adjusted.columns)):
        volume = volume.reindex(index=adjusted.index, columns=adjusted.columns)
        if volume.isna().all(axis=None):
            raise InputError("volume has no date and ticker in common with prices. Label both alike.")
    return replace(quotes, volume=volume)


def _read_panel(path: Path, file_format: FileFormat | None, subject: Subject) -> Panel:
    panels = []
    for name, tables in open_tables(path, file_format, partial(_locate, subject=subject)):
        for dated in tables:
            with _explaining(dated.table, subject):
                panels.append(_read_table(dated, subject, dated.title or name))
    if any("close" in panel.values for panel in panels):
        for panel in panels:
            panel.values.setdefault("close", panel.values["adjusted"])
    panel = merge(panels, str(path))
    if np.isnan(panel.values[subject.roles[0]]).all():
        raise InputError(f"{path} has dates but no values. Export it again, or set {subject.setting}.")
    return panel


def _locate(table: Table, subject: Subject) -> list[Dated]:
    if subject is RETURNS or table.file_format.table is not None:
        table = chosen_table(table)
    with _explaining(table, subject):
        return locate_dated(table)


def _explaining(table: Table, subject: Subject) -> AbstractContextManager[None]:
    return suggesting_returns(table) if subject is PRICES else nullcontext()


def _read_table(dated: Dated, subject: Subject, name: str) -> Panel:
    """One table's values; `name` is the ticker where the table gives none."""
    table, stamps = dated_rows(dated)
    layout = find_layout(table, dated.date_column, stamps, subject, name)
    if (shares := rows_of_shares(table, stamps, layout)) is not None:
        table, stamps = table.take(shares), stamps[shares]
    panel = panel_of(table, stamps, layout, subject)
    if subject is PRICES:
        panel = replace(panel, values=interpret(panel.values, _field_names(table, layout)))
    return without_totals(panel, table, subject.roles[0], is_wide=layout.is_wide)


def _field_names(table: Table, layout: Layout) -> list[str]:
    columns = next(iter(layout.series.values())).values()
    return [row[column] for row in (table.header, *table.labels) for column in columns]


def _quotes(panel: Panel, *, is_file: bool) -> Quotes:
    panel, renames = by_identity(panel)
    panel, unfinished = without_unfinished(panel)
    values = panel.values
    if "given_returns" in values:
        values["adjusted"] = compound(panel)
    elif not _are_rates(panel.tickers):
        refuse_returns(values["adjusted"], panel.source, is_file=is_file)
    if values.get("close") is values["adjusted"]:
        values["close"] = values["close"].copy()
    refuse_unadjusted(panel)
    mended = mend_yahoo_columns(panel)
    adjust(values)
    follow_vendor_returns(panel)
    endings, unknown_endings = book_delistings(panel)
    close, volume, splits = (
        panel.frame(role) if role in values else None for role in ("close", "volume", "splits")
    )
    return Quotes(
        panel.frame("adjusted"),
        close,
        volume,
        splits,
        without_vague_signs(panel.currencies),
        {ticker: code for ticker, code in zip(panel.tickers, panel.identities, strict=True) if code},
        tuple(sorted([*renames, *endings], key=lambda action: action.day)),
        (*mended, *unknown_endings, *unfinished),
    )


def _are_rates(tickers: Iterable[str]) -> bool:
    """A rate near 1 may hover there as gross returns do."""
    return all(map(pair_named, tickers))


def _is_clean(frame: pd.DataFrame, name: str) -> bool:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} must be a DataFrame of dates by tickers, not a {type(frame).__name__}.")
    if frame.empty:
        raise InputError(f"{name} is empty. Give a DataFrame of dates by tickers.")
    index, columns = frame.index, frame.columns
    if not isinstance(index, pd.DatetimeIndex) or index.tz is not None or columns.inferred_type != "string":
        return False
    if not (index.is_monotonic_increasing and index.is_unique and index.is_normalized and columns.is_unique):
        return False
    check_shape(frame.shape, name)
    if columns.hasnans or _has_closes(columns) or any(map(may_be_total, columns.tolist())):
        return False
    if set(frame.dtypes.to_numpy()) != {np.dtype(np.float64)}:
        return False
    return not np.isinf(frame.to_numpy()).any()


def _has_closes(labels: Container[str]) -> bool:
    return any(name in labels for name in ("Close", "close", "Adj Close"))


def _panel_of_frame(frame: pd.DataFrame, subject: Subject, name: str) -> Panel:
    labels = [str(label) for label in (*frame.index.names, *frame.columns)]
    has_fields = (
        frame.columns.nlevels > 1 or _has_closes(labels) or any(rank(x, "ticker") == 0 for x in labels)
    )
    table = table_of_frame(frame, name, FileFormat(layout=None if has_fields else "wide"))
    return _read_table(locate_dated(table)[0], subject, name)
