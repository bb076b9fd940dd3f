"""Tables that sort tickers into groups. Each column is a grouping, such as sector or country."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.dates import is_date
from portfolio.files.cells.loading import open_table
from portfolio.files.cells.numbers import is_absent
from portfolio.files.cells.table import Table
from portfolio.files.file_format import FileFormat
from portfolio.files.group_names import group_key, with_one_spelling
from portfolio.files.layouts.roles import find_column, fits, missing_column, rank
from portfolio.files.lists import label_as_text, locate_list

UNNAMED = "group"


class GroupColumns(NamedTuple):
    """Each grouping's name, and its group by ticker. `first_leads`: the first is the table's main column."""

    columns: list[tuple[str, dict[str, str]]]
    first_leads: bool = False


def read_groups(path: Path, file_format: FileFormat | None = None) -> GroupColumns:
    """The column that `group_column` names. Without it, the main column and every other that holds words."""
    table, ticker_column = open_table(path, file_format, locate_list)
    filled = [at for at, cells in enumerate(table.sample) if at != ticker_column and any(cells)]
    chosen = table.file_format.group_column is not None
    main = find_column(table, "group", "group_column") if chosen else _main_column(table, filled)
    columns = [] if main is None else [_read_column(table, ticker_column, main)]
    for column in range(len(table.header)) if not chosen else ():
        if column not in (main, ticker_column) and _may_be_a_grouping(table, column):
            # Nobody asked for this column, so a fault in it stops only a limit that names its groups.
            with suppress(InputError):
                name, groups = _read_column(table, ticker_column, column)
                if all(group_key(name) != group_key(other) for other, _ in columns):
                    columns.append((name, groups))
    if not columns:
        raise missing_column(table, "group_column") if filled else table.error("has no column of groups.")
    return GroupColumns(columns, main is not None)


def _main_column(table: Table, filled: list[int]) -> int | None:
    ranks = {at: tier for at, name in enumerate(table.header) if (tier := rank(name, "group")) is not None}
    best = [at for at, tier in ranks.items() if tier == min(ranks.values())] or filled
    if len({table.header[at] for at in best}) < len(best) and ranks:
        raise table.error(f"has the column {table.header[best[0]]!r} twice. Remove or rename one.")
    return best[0] if len(best) == 1 else None


def _may_be_a_grouping(table: Table, column: int) -> bool:
    name, cells = table.header[column], set(filter(_names_a_group, table.text(column)))
    has_words = any(any(map(str.isalpha, cell)) and not is_date(cell) for cell in cells)
    return bool(name) and has_words and not fits(name, "ticker", "description", "isin")


def _read_column(table: Table, ticker_column: int, column: int) -> tuple[str, dict[str, str]]:
    groups: dict[str, str] = {}
    for row, (ticker, group) in enumerate(zip(table.text(ticker_column), table.text(column), strict=True)):
        if _names_a_group(group) and group_key(groups.setdefault(ticker, group)) != group_key(group):
            raise table.error(
                f"{ticker} is in {group!r} here and in {groups[ticker]!r} above. Keep one.", row
            )
    if not groups:
        raise table.error(f"the column {table.header[column]!r} names no group. Set group_column.")
    return table.header[column] or UNNAMED, with_one_spelling(groups)


def groups_from_table(given: Mapping[Any, Any] | pd.Series | pd.DataFrame) -> GroupColumns:
    """Groups by ticker, or several of those by name: the columns of a frame, or the entries of a mapping."""
    if isinstance(given, pd.DataFrame):
        tickers = [name for name in given.columns if rank(str(name), "ticker") == 0]
        if not tickers and isinstance(given.index, pd.RangeIndex):
            raise InputError("groups: put the tickers in the index, or in a column named ticker.")
        parts: Iterable[tuple[Any, Any]] = (given.set_index(tickers[0]) if tickers else given).items()
    elif isinstance(given, Mapping) and all(isinstance(each, Mapping | pd.Series) for each in given.values()):
        parts = given.items()
    else:
        name = getattr(given, "name", None)
        parts = [(name if isinstance(name, str) else UNNAMED, given)]
    columns = [(str(name), groups) for name, part in parts if (groups := _from_mapping(part))]
    if not columns:
        raise InputError("groups: no ticker has a group. Pass a mapping of ticker to group.")
    return GroupColumns(columns)


def _from_mapping(given: Mapping[Any, Any] | pd.Series) -> dict[str, str]:
    """Read as a file is: None, NaN and blank text are no group."""
    groups: dict[str, str] = {}
    for label, value in given.items():
        if not pd.api.types.is_scalar(value) and not isinstance(value, Enum):
            raise InputError(f"groups: give each ticker one group's name, but {label} has {value!r:.60}.")
        ticker, group = label_as_text(label), label_as_text(value)
        if _names_a_group(group) and group_key(groups.setdefault(ticker, group)) != group_key(group):
            raise InputError(f"groups: {ticker} is in {groups[ticker]!r} and in {group!r}. Keep one.")
    return with_one_spelling(groups)


def _names_a_group(text: str) -> bool:
    # NA is North America as often as it is nothing.
    return text == "NA" or not is_absent(text)
