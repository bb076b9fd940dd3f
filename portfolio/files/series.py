"""Dated values from a file or a folder, in any layout."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.adjustments import settle_prices
from portfolio.files.date_spellings import DAY_SECONDS
from portfolio.files.dated import Dated, locate_dated
from portfolio.files.dated_rows import dated_rows
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts import Layout, find_layout
from portfolio.files.loading import SUFFIXES, open_table
from portfolio.files.numbers import Numbers, read_numbers
from portfolio.files.panel import Panel, arrange, merge
from portfolio.files.price_units import to_whole_units, written_currencies
from portfolio.files.roles import PRICES, VOLUMES, Subject
from portfolio.files.table import Table, as_text, distinct_texts, is_text
from portfolio.files.totals import without_totals
from portfolio.limits import MAX_FILES, check_shape
from portfolio.units import Indices, Matrix, Vector

_NOT_DATA = re.compile(r"(?i)[._]|~\$|(readme|licen[cs]e|manifest)\.")


def read_panel(path: Path, file_format: FileFormat | None, subject: Subject) -> Panel:
    path = Path(path)
    panels = [
        panel_of(dated, subject, dated.title or file.stem)
        for file in (_files_in(path) if path.is_dir() else [path])
        for dated in open_table(file, file_format, locate_dated)
    ]
    if any("close" in panel.values for panel in panels):
        for panel in panels:
            panel.values.setdefault("close", panel.values["adjusted"])
    panel = merge(panels, str(path))
    if np.isnan(panel.values[subject.roles[0]]).all():
        raise InputError(f"{path} has dates but no values. Export it again, or set {subject.setting}.")
    return panel


def _files_in(folder: Path) -> list[Path]:
    try:
        files = sorted(
            f for f in folder.iterdir() if f.suffix.lower() in SUFFIXES and not _NOT_DATA.match(f.name)
        )
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None
    if not files:
        raise InputError(f"{folder} holds no CSV, Excel or Parquet file. Check the path.")
    if len(files) > MAX_FILES:
        raise InputError(
            f"{folder} holds {len(files):,} files; the limit is {MAX_FILES:,}. Keep those you need."
        )
    return files


def panel_of(dated: Dated, subject: Subject, name: str) -> Panel:
    """One table's values; `name` is the ticker where the table gives none."""
    table, stamps = dated_rows(dated)
    times = pd.unique(stamps.view(np.int64))
    layout = find_layout(table, dated.date_column, subject, name=name, repeats=len(times) < len(stamps))
    tickers, codes = list(layout.series), None
    if layout.ticker_column is not None:
        tickers, codes = _tickers_of_rows(table, layout.ticker_column)
    check_shape((len(pd.unique(times // DAY_SECONDS)), len(tickers)), table.source)
    series = list(layout.series.values())
    values: dict[str, Matrix] = {}
    currencies: dict[str, str] = {}
    units: dict[int, pa.ChunkedArray | None] = {}
    for role in (*subject.roles, *subject.companions):
        columns = {at: roles[role] for at, roles in enumerate(series) if role in roles}
        if not columns or role == "currency":
            continue
        values[role] = np.full((len(stamps), len(series)), np.nan, order="F")
        for at, numbers in zip(
            columns, _read_role(table, list(columns.values()), role, subject), strict=True
        ):
            values[role][:, at] = numbers.values
            if role in (*PRICES.roles, "dividends"):
                written = written_currencies(table, series[at], role, numbers)
                # Dividends that name no currency are in that of the price.
                units[at] = units.get(at) if written is None and role == "dividends" else written
                owners = tickers if codes is not None else tickers[at : at + 1]
                found = to_whole_units(table, values[role][:, at], units[at], owners, codes)
                currencies |= {} if role == "dividends" else found
    days, values = arrange(table, stamps, tickers, codes, values)
    if subject is PRICES:
        values = settle_prices(values, _field_names(table, layout))
    panel = Panel(table.source, days, tickers, values, currencies)
    return without_totals(panel, table, subject.roles[0], is_wide=layout.is_wide)


def _field_names(table: Table, layout: Layout) -> list[str]:
    columns = next(iter(layout.series.values())).values()
    return [row[column] for row in (table.header, *table.labels) for column in columns]


def _tickers_of_rows(table: Table, column: int) -> tuple[list[str], Indices]:
    tickers, codes = distinct_texts(table.columns[column])
    if "" in tickers:
        row = int(np.argmax(codes == tickers.index("")))
        raise table.cell_error(row, column, "is no ticker. Fill it in, or set ticker_column.")
    return tickers, codes


def _read_role(table: Table, columns: list[int], role: str, subject: Subject) -> list[Numbers]:
    if role == "splits":
        return [Numbers(_read_splits(table, column)) for column in columns]
    return read_numbers(table, columns, scales=VOLUMES.scales if role == "volume" else subject.scales)


def _read_splits(table: Table, column: int) -> Vector:
    """Factors, or ratios such as 4:1 and 4/1; vendors write 0 or 1 on other days."""
    cells = table.columns[column]
    if is_text(cells) and pc.any(pc.match_substring_regex(cells, r"\d[:/]\d")).as_py():
        ratios = pc.replace_substring_regex(as_text(cells), r"^([\d.,]+)$", r"\1:1")
        halves = [pc.replace_substring_regex(ratios, other, "") for other in ("[:/].*", ".*[:/]")]
        new, old = read_numbers(replace(table, columns=halves, header=[table.header[column]] * 2), [0, 1])
        with np.errstate(invalid="ignore", divide="ignore"):
            factors = new.values / old.values
    else:
        factors = read_numbers(table, [column])[0].values
    return np.where((factors > 0) & (factors != 1) & np.isfinite(factors), factors, np.nan)
