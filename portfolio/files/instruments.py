"""What a user states about tickers, from a table of one row an instrument."""

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.loading import open_table, table_of_frame
from portfolio.files.cells.numbers import is_absent
from portfolio.files.cells.table import Table
from portfolio.files.currencies import quoted_unit
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.roles import find_column, plain, rank
from portfolio.files.listing import ISIN, InstrumentKind, Listing
from portfolio.files.lists import locate_list
from portfolio.validation import suggest
from portfolio.wording import in_quotes

_KINDS = {
    InstrumentKind.SHARE: "(common|ordinary|preferred)?(stocks?|shares?)|equit(y|ies)|adr|gdr|reit|aktie",
    InstrumentKind.ETF: "et[fpnc]s?|(bond|equity)etf|exchangetraded(fund|product|note)s?"
    "|closedend(ed)?fund|cef|investmenttrust",
    InstrumentKind.FUND: "funds?|mutual(funds?)?|openend(ed)?fund|unittrust|oeic|sicav",
    InstrumentKind.BILL: "(t|treasury)?bills?(fund|etf)?|money(market)?(fund|etf)?|mmf"
    "|cash(fund|equivalents?)?",
    InstrumentKind.CRYPTO: "crypto(currency|currencies|assets?)?|coin|token|digital(asset|currency)",
}
_ROLES = {
    "currency": "currency",
    "calendar": "calendar",
    "isin": "isin",
    "kind": "kind",
    "name": "description",
}
_NEEDED = "Give the column ticker, and any of currency, calendar, isin, kind and name."


def read_instruments(path: Path, file_format: FileFormat | None = None) -> dict[str, Listing]:
    """By ticker, in the file's order. A blank cell is not known, and a calendar is not checked."""
    return _listings(*open_table(path, file_format, locate_list))


def instruments_from_frame(frame: pd.DataFrame) -> dict[str, Listing]:
    """The same from a frame that has the tickers in a column or as its index."""
    if not len(frame):
        return {}
    if not any(rank(str(label), "ticker") in (0, 1) for label in (*frame.index.names, *frame.columns)):
        if frame.index.nlevels > 1 or isinstance(frame.index, pd.RangeIndex):
            raise InputError(f"instruments has no tickers, in a column or as its index. {_NEEDED}")
        frame = frame.rename_axis("ticker")
    return _listings(*locate_list(table_of_frame(frame, "instruments", FileFormat())))


def _listings(table: Table, ticker_column: int) -> dict[str, Listing]:
    tickers = table.text(ticker_column)
    listings = dict.fromkeys(tickers, Listing())
    for field, column in _columns(table, ticker_column).items():
        for row, (ticker, cell) in enumerate(zip(tickers, table.text(column), strict=True)):
            if is_absent(cell):
                continue
            try:
                value = _READERS[field](cell)
            except InputError as error:
                raise table.cell_error(row, column, str(error)) from None
            if (earlier := getattr(listings[ticker], field)) not in (None, value):
                raise table.error(
                    f"{ticker} has the {field} {value} here and {earlier} above. Keep one.", row
                )
            listings[ticker] = replace(listings[ticker], **{field: value})
    return listings


def _columns(table: Table, ticker_column: int) -> dict[str, int]:
    names = {column: name for column, name in enumerate(table.header) if column != ticker_column}
    found = {field: find_column(table, role, among=names) for field, role in _ROLES.items()}
    columns = {field: column for field, column in found.items() if column is not None}
    for column, name in names.items():
        if column in columns.values():
            continue
        # A currency or calendar that is passed over would leave the prices to be misread.
        for field in ("currency", "calendar", "kind"):
            is_alike = field in plain(name) or get_close_matches(plain(name), [field], cutoff=0.8)
            if is_alike and field not in columns:
                raise table.error(f"the column {name!r:.60} is not known. Name it {field}, or remove it.")
            is_rival = field in columns and rank(name, field) == rank(names[columns[field]], field)
            if is_rival and table.text(column) != table.text(columns[field]):
                rivals = in_quotes([names[columns[field]], name])
                raise table.error(f"the columns {rivals} could each be the {field}. Remove or rename one.")
    if not columns:
        problem = f"has only the columns {in_quotes(table.header)}" if any(table.header) else "has no header"
        raise table.error(f"{problem}. {_NEEDED}")
    return columns


def _currency(cell: str) -> str:
    unit = quoted_unit(cell)
    if unit is None:
        raise InputError("is not a currency. Write an ISO code such as USD, or GBX for pence.")
    return unit


def _isin(cell: str) -> str:
    code = "".join(cell.split()).upper()
    if not ISIN.fullmatch(code):
        raise InputError(
            "is not an ISIN, which has 12 characters, as US0378331005. Correct it or leave it empty."
        )
    return code


def _kind(cell: str) -> InstrumentKind:
    for kind, spellings in _KINDS.items():
        if re.fullmatch(spellings, plain(cell)):
            return kind
    raise InputError(f"is not a kind of instrument. {suggest(cell, map(str, InstrumentKind))}")


_READERS: dict[str, Callable[[str], Any]] = {
    "currency": _currency,
    "calendar": str.upper,
    "isin": _isin,
    "kind": _kind,
    "name": lambda cell: " ".join(cell.split()),
}
