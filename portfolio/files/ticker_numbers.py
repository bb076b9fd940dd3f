"""A number for each ticker, dated or not: weights, market values, spreads, fees."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from portfolio.errors import InputError
from portfolio.files.cells.dates import is_date
from portfolio.files.cells.loading import open_tables, table_of_frame
from portfolio.files.cells.numbers import holds_words, is_number, read_numbers
from portfolio.files.cells.table import Table, any_match, distinct_texts, is_text, text_column
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.dated_rows import Dated, dated_rows, locate_dated
from portfolio.files.layouts.panel import Panel, merge, panel_of, without_totals
from portfolio.files.layouts.roles import NUMBERS, find_column, fits, missing_column, plain, rank
from portfolio.files.layouts.shapes import find_layout, has_repeats
from portfolio.files.lists import locate_list

# The date of a table that has none: before any price.
UNDATED = pd.Timestamp("1700-01-01")
_SAYS_PERCENT = re.compile(r"(?i)%|percent|pct")
_ROLE = NUMBERS.roles[0]
_FLAGS = dict.fromkeys(("1", "true", "yes"), "1") | dict.fromkeys(("0", "false", "no"), "0")


class Quantity(NamedTuple):
    """`key` is the setting that gives it. `header` matches the plain name of its column among others.

    is_strict: a spreadsheet's error is refused, where a missing number would pass for 0 or a default.
    is_flag: yes and true are 1, and no and false 0.
    """

    key: str
    header: str
    is_strict: bool = False
    is_flag: bool = False


def read_ticker_numbers(path: Path, file_format: FileFormat | None, quantity: Quantity) -> pd.DataFrame:
    """Ascending dates by tickers, NaN where there is none. 5% is read as 0.05, as is 5 under `Weight (%)`."""
    locate = (lambda table: _locate(_flags_as_numbers(table))) if quantity.is_flag else _locate
    files = open_tables(path, file_format, locate)
    return _frame([_panel(part, name, quantity) for name, parts in files for part in parts], str(path))


def ticker_numbers_from(
    given: Mapping[Any, Any] | pd.Series | pd.DataFrame, quantity: Quantity
) -> pd.DataFrame:
    """From numbers by ticker, dates by tickers, or rows of ticker, number and perhaps date."""
    key = quantity.key
    if not len(given):
        raise InputError(f"{key} is empty. Give a number for at least one ticker.")
    if isinstance(given, Mapping):
        return pd.DataFrame(np.array([list(given.values())], float), pd.DatetimeIndex([UNDATED]), list(given))
    if isinstance(given, pd.Series) and given.index.nlevels == 1:
        table = table_of_frame(pd.DataFrame({"value": given.to_numpy()}), key, FileFormat()).under(
            ["value"], 1
        )
        tickers = [str(ticker).strip() for ticker in given.index]
        return _frame([_undated(table, tickers, _numbers(table, 0))], key)
    frame = given.to_frame("value") if isinstance(given, pd.Series) else given
    if frame.index.nlevels == 1 and frame.index.name is None and frame.index.inferred_type == "string":
        frame = frame.rename_axis("date" if is_date(frame.index[0]) else "ticker")
    is_long = frame.index.nlevels > 1 or any(fits(str(name), "ticker") for name in frame.columns)
    is_wide = isinstance(frame.index, pd.DatetimeIndex) and not is_long
    table = table_of_frame(frame, key, FileFormat(layout="wide" if is_wide else None))
    return _frame([_panel(part, key, quantity) for part in _locate(table)], key)


def _flags_as_numbers(table: Table) -> Table:
    """TRUE is a ticker too, so a column is changed only if it has nothing else below its heading."""
    columns = list(table.columns)
    for position, column in enumerate(columns):
        if is_text(column) or pa.types.is_boolean(column.type):
            texts, cells = distinct_texts(column)
            others = [text for text in texts if text and text.casefold() not in _FLAGS]
            headings = [*others, *(row[position] for row in table.labels)]
            if len(others) <= 1 and not any(fits(text, "ticker") for text in headings):
                numbers = text_column([_FLAGS.get(text.casefold(), text) for text in texts])
                columns[position] = numbers.take(cells)
    return replace(table, columns=columns)


class _Listed(NamedTuple):
    table: Table
    ticker_column: int | None


def _locate(table: Table) -> list[Dated] | list[_Listed]:
    if table.file_format.date_column or table.file_format.date_format or has_dated_rows(table):
        return locate_dated(table)
    rows = table.all_rows()
    filled = [at for at, row in enumerate(rows) if any(row)]
    is_one_row = len(filled) == 2 and all(map(is_number, filter(None, rows[filled[1]])))
    if is_one_row and not any(fits(name, "ticker") for name in rows[filled[0]]):
        return [_Listed(table.under(rows[filled[0]], filled[1], filled[1] + 1), None)]
    return [_Listed(*locate_list(table))]


def has_dated_rows(table: Table) -> bool:
    """A date beside a number. A title may hold a date too."""
    top = table.top_rows
    for column in {*range(len(top[0]))[:100], *range(len(top[0]))[-5:]}:
        named = any(rank(row[column], "date") in (0, 1) for row in top)
        for row in top:
            if is_date(row[column], counts=named) and any(map(is_number, row[:column] + row[column + 1 :])):
                return True
    return False


def _panel(found: Dated | _Listed, name: str, quantity: Quantity) -> Panel:
    if isinstance(found, Dated):
        return _dated(found, found.title or name, quantity)
    table, ticker_column = found
    if ticker_column is None:
        columns = [column for column, ticker in enumerate(table.header) if ticker]
        _refuse_errors(table, columns, quantity)
        values = [each.values[0] for each in read_numbers(table, columns, scales=NUMBERS.scales)]
        return _undated(table, [table.header[column] for column in columns], values)
    table = _with_value_column(table, quantity)
    others = [
        column
        for column, cells in enumerate(table.sample)
        if column != ticker_column and any(cells) and not holds_words(table, column)
    ]
    column = find_column(table, _ROLE, NUMBERS.setting) if table.file_format.value_column else None
    if column is None and len(others) != 1:
        raise missing_column(table, NUMBERS.setting) if others else table.error("has no column of numbers.")
    column = others[0] if column is None else column
    _refuse_errors(table, [column], quantity)
    return _undated(table, table.text(ticker_column), _numbers(table, column))


def _with_value_column(table: Table, quantity: Quantity) -> Table:
    names = [name for name in table.header if re.fullmatch(quantity.header, plain(name))]
    if table.file_format.value_column or not names:
        return table
    if len(names) > 1:
        raise missing_column(table, NUMBERS.setting, dict(enumerate(names)))
    return replace(table, file_format=table.file_format.model_copy(update={NUMBERS.setting: names[0]}))


def _refuse_errors(table: Table, columns: list[int], quantity: Quantity) -> None:
    for column in columns if quantity.is_strict else ():
        if is_text(table.columns[column]) and any_match(table.columns[column], "^#"):
            faulty = np.array([cell.startswith("#") for cell in table.text(column)])
            table.refuse_cells(faulty, column, "is a spreadsheet's error. Write a number in its place.")


def _unit(table: Table, column: int) -> float:
    in_percent = _SAYS_PERCENT.search(table.header[column]) and not any_match(table.columns[column], "%")
    return 0.01 if in_percent else 1.0


def _numbers(table: Table, column: int) -> Any:
    return read_numbers(table, [column], scales=NUMBERS.scales)[0].values * _unit(table, column)


def _undated(table: Table, tickers: list[str], values: Iterable[float]) -> Panel:
    names = pd.Index(tickers)
    for ticker in names[names.duplicated()]:
        raise table.error(f"{ticker} is listed twice. Keep one.")
    days = np.array([UNDATED], dtype="datetime64[D]")
    return Panel(table.source, days, tickers, [""] * len(tickers), {_ROLE: np.array([[*values]])}, {})


def _dated(dated: Dated, name: str, quantity: Quantity) -> Panel:
    table, stamps = dated_rows(dated)
    if has_repeats(stamps) or any(rank(each, "ticker") == 0 for each in table.header):
        table = _with_value_column(table, quantity)
    layout = find_layout(table, dated.date_column, stamps, NUMBERS, name)
    _refuse_errors(table, [roles[_ROLE] for roles in layout.series.values()], quantity)
    panel = panel_of(table, stamps, layout, NUMBERS)
    if layout.ticker_column is not None:
        panel = replace(panel, values={_ROLE: panel.values[_ROLE] * _unit(table, layout.series[""][_ROLE])})
    return without_totals(panel, table, _ROLE, is_wide=layout.is_wide)


def _frame(panels: list[Panel], source: str) -> pd.DataFrame:
    frame = merge(panels, source).frame(_ROLE).dropna(how="all")
    if frame.empty:
        raise InputError(f"{source} has no numbers. Export it again, or set value_column.")
    return frame
