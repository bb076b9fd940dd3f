"""A list of accounts: one row each, under the names of their keys."""

import math
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from portfolio.files.cells.loading import open_table
from portfolio.files.cells.numbers import read_numbers
from portfolio.files.cells.table import Table
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.roles import plain
from portfolio.validation import suggest

_ACCOUNT = "account"
# For people, and not read.
_REMARKS = ("name", "owner", "client", "note", "notes", "comment", "comments", "remarks", "description")


def read_accounts(
    path: Path, file_format: FileFormat | None, kinds: Mapping[str, type]
) -> dict[str, dict[str, Any]]:
    """Each account's keys, without those of blank cells. `kinds` gives each key's: float, tuple, dict or str.

    A tuple's entries stand in one cell, and a dict's are written as AAA=100.
    """
    table = open_table(path, file_format, _under_its_header)
    table.refuse_overflow()
    columns = _columns(table, [_ACCOUNT, *kinds])
    names = table.text(columns.pop(_ACCOUNT))
    cells = {key: _cells(table, column, kinds[key]) for key, column in columns.items()}
    accounts: dict[str, dict[str, Any]] = {}
    for row, name in enumerate(names):
        keys = {key: values[row] for key, values in cells.items() if values[row] is not None}
        if name in accounts or (keys and not name):
            raise table.error(f"{name} is listed twice. Keep one." if name else "names no account.", row)
        if name:
            accounts[name] = keys
    return accounts


def _under_its_header(table: Table) -> Table:
    for at, row in enumerate(table.top_rows):
        if {_ACCOUNT, "portfolio"} <= set(map(plain, row)):
            return table.under(row, at + 1)
    raise table.error("needs the columns account and portfolio.")


def _columns(table: Table, keys: Collection[str]) -> dict[str, int]:
    known = {plain(key): key for key in keys}
    columns: dict[str, int] = {}
    for column, name in enumerate(table.header):
        if not name or plain(name) in _REMARKS:
            continue
        if plain(name) not in known:
            raise table.error(f"the column {name!r:.60} is no key of an account. {suggest(name, keys)}")
        if columns.setdefault(known[plain(name)], column) != column:
            raise table.error(f"has the column {name!r} twice. Remove one.")
    return columns


def _cells(table: Table, column: int, kind: type) -> list[Any]:
    if kind is float:
        [numbers] = read_numbers(table, [column], scales="%")
        # A spreadsheet's error must not stand for the default.
        is_lost = np.isnan(numbers.values) & np.array(
            [bool(cell.strip("-")) for cell in table.text(column)], bool
        )
        table.refuse_cells(is_lost, column, "is no number. Correct it, or leave it empty for the default.")
        return [None if math.isnan(number) else number for number in numbers.values.tolist()]
    texts = table.text(column)
    if kind is str:
        return [text or None for text in texts]
    lists = [re.findall(r"[^\s,;|]+", re.sub(r"\s*=\s*", "=", text)) for text in texts]
    if kind is tuple:
        return [tuple(entries) or None for entries in lists]
    return [dict(entry.partition("=")[::2] for entry in entries) or None for entries in lists]
