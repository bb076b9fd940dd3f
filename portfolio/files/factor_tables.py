"""Tables with several named numbers for each row label: tickers' exposures, and factors' covariances.

Either has a column for each name, or a column of names beside one of numbers. Dates are optional.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.dates import is_date
from portfolio.files.cells.loading import open_tables, table_of_frame
from portfolio.files.cells.numbers import holds_words, is_number, read_numbers
from portfolio.files.cells.table import Table, distinct_texts
from portfolio.files.file_format import FileFormat
from portfolio.files.group_names import group_key
from portfolio.files.layouts.dated_rows import Dated, dated_rows, locate_dated
from portfolio.files.layouts.roles import NUMBERS, find_column, fits, plain
from portfolio.files.ticker_numbers import UNDATED, has_dated_rows
from portfolio.limits import check_shape
from portfolio.wording import in_quotes

_NAMES = re.compile(r"(factor|characteristic|exposure|style|descriptor|variable|field)(name|id)?")
# For each name, ascending dates by row labels.
NamedFrames = dict[str, pd.DataFrame]


def read_named_numbers(
    path: Path, file_format: FileFormat | None, *, by_ticker: bool, whole_rows: bool = False
) -> NamedFrames:
    """From a file, or a folder of them. The rows are of tickers, or else of factors.

    whole_rows: the reader will take a blank for 0, so a row in which a number is missing is left out.
    """
    files = open_tables(path, file_format, _locate)
    return _frames([cells for _, found in files for cells in _cells(found, by_ticker)], str(path), whole_rows)


def named_numbers_from(
    frame: pd.DataFrame, key: str, *, by_ticker: bool, whole_rows: bool = False
) -> NamedFrames:
    if frame.empty:
        raise InputError(f"{key} is empty.")
    # A level without a name is known by what it holds.
    label = "ticker" if by_ticker else "factor"
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    if not isinstance(frame.index, pd.RangeIndex):
        if frame.index.nlevels == 1 and frame.index.name is None and frame.index.dtype.kind == "i":
            frame = frame.reset_index(drop=True)
        else:
            names = [level.name or ("date" if is_date(str(level[0])) else label) for level in levels]
            frame = frame.rename_axis(index=names)
    return _frames(_cells(_locate(table_of_frame(frame, key, FileFormat())), by_ticker), key, whole_rows)


def require_one_spelling(names: Iterable[str], source: str) -> None:
    """A second spelling would become a factor of its own, and its numbers would be lost."""
    first: dict[str, str] = {}
    for name in names:
        if (known := first.setdefault(group_key(normalize("NFKC", name)).rstrip("."), name)) != name:
            raise InputError(f"{source} has both '{known}' and '{name}'. Spell them alike.")


def _locate(table: Table) -> Dated | Table:
    if table.file_format.date_column or table.file_format.date_format or has_dated_rows(table):
        return locate_dated(table)[0]
    top = table.top_rows
    for at, row in enumerate(top[1:], 1):
        above = [earlier for earlier in range(at) if any(top[earlier][1:])]
        if above and any(map(is_number, row[1:])):
            return table.under(top[above[-1]], above[-1] + 1)
    raise table.error("has no numbers under a header.")


def _cells(found: Dated | Table, by_ticker: bool) -> list[tuple[str, pd.Series]]:
    """Each name's numbers, indexed by date and row label."""
    if isinstance(found, Dated):
        (table, stamps), skipped = dated_rows(found), found.date_column
        days = stamps.astype("datetime64[D]").astype("datetime64[ns]")
    else:
        table, skipped, days = found, -1, np.full(len(found.lines), UNDATED.to_datetime64())
        table.refuse_overflow()
    filled = [
        column
        for column, cells in enumerate(table.sample)
        if column != skipped and (any(cells) or table.header[column])
    ]
    worded = [column for column in filled if holds_words(table, column)]
    label_column = _label_column(table, worded, by_ticker)
    numeric = [
        column
        for column in filled
        if column not in (*worded, label_column)
        and table.header[column]
        and not fits(table.header[column], "identity", "date")
    ]
    if not numeric:
        raise table.error("has no named column of numbers.")
    labels, of_row = distinct_texts(table.columns[label_column])
    day_of_row, distinct_days = pd.factorize(days)
    index = pd.MultiIndex([distinct_days, labels], [day_of_row, of_row])
    numbers = [pd.Series(each.values, index) for each in read_numbers(table, numeric, scales=NUMBERS.scales)]
    if "" in labels:
        has_numbers = np.any([each.notna() for each in numbers], axis=0)
        table.refuse_cells(has_numbers & (of_row == labels.index("")), label_column, "must not be blank.")
    naming = [
        column
        for column in worded
        if column != label_column and (not by_ticker or _NAMES.fullmatch(plain(table.header[column])))
    ]
    if not naming or len(numeric) > 1:
        return [(table.header[column], each) for column, each in zip(numeric, numbers, strict=True)]
    names, name_of_row = distinct_texts(table.columns[naming[0]])
    return [(name, numbers[0][name_of_row == at]) for at, name in enumerate(names) if name]


def _label_column(table: Table, worded: list[int], by_ticker: bool) -> int:
    column = find_column(table, "ticker", "ticker_column") if by_ticker else None
    if column is None and not worded:
        wanted = "tickers" if by_ticker else "factors"
        raise table.error(
            f"has no column of {wanted} among {in_quotes(table.header)}. Give a row for each date and "
            f"{wanted[:-1]}, and a column for each factor."
            + by_ticker
            * " A table of dates by tickers needs a name: exposures = { NAME = TABLE }."
        )
    return worded[0] if column is None else column


def _frames(cells: list[tuple[str, pd.Series]], source: str, whole_rows: bool) -> NamedFrames:
    if whole_rows:
        cells = _without_broken_rows(cells)
    parts: dict[str, list[Any]] = {}
    for name, numbers in cells:
        if len(known := numbers.dropna()):
            parts.setdefault(name, []).append(known)
    if not parts:
        raise InputError(f"{source} has no numbers. Export it again.")
    require_one_spelling(parts, source)
    return {
        name: _frame(pd.concat(each) if each[1:] else each[0], name, source) for name, each in parts.items()
    }


def _without_broken_rows(cells: list[tuple[str, pd.Series]]) -> list[tuple[str, pd.Series]]:
    """Blanks stand for zeros on a date when most tickers have some. Otherwise they are missing numbers."""
    if not any(numbers.hasnans for _, numbers in cells):
        return cells
    has_blank = pd.concat([numbers.isna() for _, numbers in cells]).groupby(level=[0, 1]).any()
    broken = has_blank.index[has_blank & (has_blank.groupby(level=0).transform("mean") <= 0.5)]
    return [(name, numbers[~numbers.index.isin(broken)]) for name, numbers in cells]


def _frame(numbers: pd.Series, name: str, source: str) -> pd.DataFrame:
    (rows, days), (columns, labels) = (
        pd.factorize(numbers.index.get_level_values(level), sort=True) for level in (0, 1)
    )
    check_shape((len(days), len(labels)), source)
    values = np.full((len(days), len(labels)), np.nan)
    values[rows, columns] = numbers
    for at in np.flatnonzero(values[rows, columns] != numbers.to_numpy())[:1]:
        when = "" if days[rows[at]] == UNDATED else f" on {days[rows[at]]:%Y-%m-%d}"
        raise InputError(f"{source} gives {labels[columns[at]]} two values of {name}{when}. Keep one.")
    return pd.DataFrame(values, pd.DatetimeIndex(days).as_unit("ns"), labels.tolist())
