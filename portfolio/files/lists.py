"""Tables of one row a ticker: the universe, and spells of membership."""

import logging
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.dates import LATEST, NOT_A_DATE, is_date, read_stamps, refuse_non_dates
from portfolio.files.cells.loading import open_table
from portfolio.files.cells.numbers import is_absent
from portfolio.files.cells.table import SAMPLE_ROWS, Table
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.roles import (
    find_column,
    fits,
    is_named,
    is_total,
    looks_like_ticker,
    missing_column,
    rank,
    require_column,
)
from portfolio.limits import check_shape

logger = logging.getLogger(__name__)

_COMMENT = ("#", "```")
_STILL_OPEN = re.compile(r"(?i)present|current|now|open|active|ongoing|today")


def read_tickers(path: Path, file_format: FileFormat | None = None) -> list[str]:
    """Tickers in the file's order, each once: one a line, all on one line, or a column of a table."""
    table, column = open_table(path, file_format, locate_list)
    if len(table.lines) == 1 and not any(table.header):
        cells = list(filter(None, table.row(0)))
        words = cells[0].split()
        tickers = (
            words if len(cells) == 1 and len(words) > 2 and all(map(looks_like_ticker, words)) else cells
        )
    else:
        tickers = [ticker.partition(" #")[0].strip() for ticker in table.text(column)]
        if not any(table.header) and any(all(map(looks_like_ticker, cells)) for cells in table.sample[1:]):
            raise table.error("has tickers in several columns. Put one on each line, or add a header.")
    tickers = list(dict.fromkeys(tickers))
    check_shape((1, len(tickers)), table.source)
    return tickers


def label_as_text(value: object) -> str:
    """One NaN among codes such as 10 makes pandas store them all as 10.0."""
    if pd.isna(value) is True:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def read_membership(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """One row a spell, with the columns ticker, start and end; end is NaT while the spell lasts."""
    table, ticker_column = open_table(path, file_format, locate_list)
    columns = _spell_columns(table)
    stamps = read_stamps(table, *columns).astype("datetime64[D]").reshape(len(columns), -1)
    start, end = stamps[0], np.full_like(stamps[0], "NaT")
    refuse_non_dates(table, columns[0], start)
    if len(columns) > 1:
        is_open = [bool(is_absent(cell) or _STILL_OPEN.fullmatch(cell)) for cell in table.text(columns[1])]
        table.refuse_cells(np.isnat(stamps[1]) & ~np.array(is_open), columns[1], NOT_A_DATE)
        end = np.where(stamps[1] > LATEST, end, stamps[1])
        table.refuse_cells(end < start, columns[1], "is before the spell's start. Correct it.")
    start, end = start.astype("datetime64[ns]"), end.astype("datetime64[ns]")
    return pd.DataFrame({"ticker": table.text(ticker_column), "start": start, "end": end})


def membership_from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """As `read_membership` gives it. A spell without a start has always lasted."""
    labels = frame.columns.tolist()
    if frame.empty or any(labels.count(name) != 1 for name in ("ticker", "start", "end")):
        raise InputError("membership: pass a path or a DataFrame with the columns ticker, start and end.")
    spells = pd.DataFrame({"ticker": list(map(label_as_text, frame["ticker"]))})
    for name in ("start", "end"):
        spells[name] = np.array([_as_day(value, name) for value in frame[name]], dtype="datetime64[ns]")
    if (spells["ticker"] == "").any():
        raise InputError("membership: a spell has no ticker. Fill it in, or remove the row.")
    for ticker in spells["ticker"][spells["end"] < spells["start"]]:
        raise InputError(f"membership: a spell of {ticker} ends before it starts. Correct it.")
    return spells


def _as_day(value: object, column: str) -> np.datetime64:
    # By way of text, since pandas would take a number such as 20240131 for nanoseconds after 1970.
    text = label_as_text(value)
    if is_absent(text) or (column == "end" and (_STILL_OPEN.fullmatch(text) or text.startswith("9999"))):
        return np.datetime64("NaT", "ns")
    try:
        return pd.Timestamp(text).tz_localize(None).normalize().as_unit("ns").to_datetime64()
    except (ValueError, OverflowError):
        raise InputError(f"membership: the {column} {text!r:.60} is not a date. Write YYYY-MM-DD.") from None


def _spell_columns(table: Table) -> list[int]:
    dated = [column for column, cells in enumerate(table.sample) if any(map(is_date, cells))]
    if not any(table.header) and len(dated) in (1, 2):
        return dated
    start, end = require_column(table, "start", "start_column"), find_column(table, "end", "end_column")
    if end is None and set(dated) - {start}:
        raise missing_column(table, "end_column")
    return [start] if end is None else [start, end]


def locate_list(table: Table) -> tuple[Table, int]:
    """The rows that give a ticker, and the column that holds it."""
    rows = table.all_rows()
    at = _header_row(table, rows)
    body = table.under(rows[at] if at >= 0 else [""] * len(table.columns), at + 1)
    column = find_column(body, "ticker", "ticker_column")
    if column is None:
        filled = [position for position, cells in enumerate(body.sample) if any(cells)]
        column = filled[0] if filled else 0
        if at >= 0 and (len(filled) > 2 or fits(body.header[column], "group", "start", "date")):
            raise missing_column(body, "ticker_column")
    is_entry = [_is_entry(row, column, body.header) for row in rows[at + 1 :]]
    for row, cells in enumerate(rows[at + 1 :]):
        if not is_entry[row] and _is_note(cells[column]) and not cells[column].startswith(_COMMENT):
            logger.warning("%s", body.error(f"{cells[column]!r:.60} is left out as a note.", row))
    body = body.take(is_entry)
    if not len(body.lines):
        raise table.error("lists no tickers.")
    if "" in (tickers := body.text(column)):
        raise body.cell_error(tickers.index(""), column, "is no ticker. Fill it in, or remove the row.")
    if at >= 0:
        body.refuse_overflow()
    return body, column


def _header_row(table: Table, rows: list[list[str]]) -> int:
    """The header's position, or -1 for a bare list."""
    if table.labels:
        return len(table.labels) - 1
    wanted = table.file_format.ticker_column
    tests: list[Callable[[str], bool]] = [
        lambda name: is_named(name, wanted) or (wanted is None and rank(name, "ticker") == 0),
        lambda name: fits(name, "ticker", "group", "start") and len(name) > 3 and not looks_like_ticker(name),
    ]
    top = rows[:SAMPLE_ROWS]
    for test in tests:
        if found := [at for at, row in enumerate(top) if any(map(test, row))]:
            return max(found, key=lambda at: sum(map(bool, top[at])))
    # A word in another language, over tickers.
    entries = [(at, first) for at, row in enumerate(top) if (first := next(filter(None, row), ""))]
    entries = [(at, first) for at, first in entries if not _is_note(first)]
    if len(entries) > 1 and all(looks_like_ticker(first) for _, first in entries[1:]):
        at, first = entries[0]
        is_word = first.replace(" ", "").isalpha() and first == first.capitalize()
        if is_word and (len(first) > 4 or not first.isascii()):
            return at
    return -1


def _is_note(text: str) -> bool:
    return text.startswith(_COMMENT) or ": " in text or (len(text.split()) > 2 and not _is_symbols(text))


def _is_symbols(text: str) -> bool:
    """Such as "AAPL US Equity", or tickers with spaces between them, or a ticker and a comment."""
    words = text.partition(" #")[0].split()
    return all(map(looks_like_ticker, words[:2]))


def _is_entry(row: list[str], column: int, header: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    if not filled or row == header or filled[0].startswith(_COMMENT):
        return False
    is_described = any(cell[:1].isalpha() for cell in filled[1:])
    is_ticker = looks_like_ticker(row[column]) and (row[column] != "TOTAL" or is_described)
    if is_total(row[column] or filled[0]) and not is_ticker:
        return False
    return not (_is_note(filled[0]) and (len(filled) == 1 or (filled[0] == row[column] and not any(header))))
