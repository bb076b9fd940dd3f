"""Finding the header and the dated rows of a table among titles, notes and totals."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from portfolio.files.date_spellings import is_date
from portfolio.files.dates import NOT_A_DATE, Stamps, read_stamps, readings_in_format
from portfolio.files.names import fits, is_named, is_total, missing_column, plain, rank
from portfolio.files.numbers import is_absent, is_number
from portfolio.files.table import Table, is_text, listing

logger = logging.getLogger(__name__)

# Polygon names its columns by single letters, each of which is also a ticker.
_LETTERS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume", "t": "date", "T": "ticker"}


@dataclass(frozen=True)
class Dated:
    """A table from its first data row on, and the position of its dates."""

    table: Table
    date_column: int


def locate_dated(table: Table) -> list[Dated]:
    """The table, or the several that stand side by side, each with dates of its own."""
    top = [_spell_out(row) for row in [*table.labels, *map(list, zip(*table.sample, strict=True))]]
    date_column, dated_rows = _find_dates(table, top)
    start = _first_data_row(top, date_column, dated_rows) if not table.labels else len(table.labels)
    above = [row for row in range(start) if any(top[row]) and row not in dated_rows]
    if above:
        at = max(above, key=lambda row: (*_header_score(table, top[row], date_column), row))
        header = top[at]
    else:
        at, header = -1, [""] * len(table.columns)
    # Rows under the header that hold numbers are data, even where their date is faulty.
    numeric = [
        row for row in above if row > at and any("." in c or "," in c for c in top[row] if is_number(c))
    ]
    start = start if table.labels else min([start, *numeric, *(row for row in dated_rows if row > at)])
    labels = [top[row] for row in above if row != at and row < start]
    body = replace(table.under(header, start), labels=labels)
    return _side_by_side(body, date_column)


def _spell_out(row: list[str]) -> list[str]:
    if "c" in row and {"o", "h", "l", "t"} <= set(row) <= {*_LETTERS, "vw", "n", "otc", "ticker", ""}:
        return [_LETTERS.get(name, name) for name in row]
    return row


def _find_dates(table: Table, top: list[list[str]]) -> tuple[int, list[int]]:
    """The column of dates and the rows, among the first, where it holds one."""
    wanted = table.file_format.date_column
    width = len(table.columns)
    candidates = {}
    for column in sorted({*range(min(width, 20)), *range(max(width - 5, 0), width)}):
        cells = [row[column] for row in top]
        names = [cell for cell in cells if cell[:1] and not cell[0].isdigit()]
        if wanted is not None and not any(is_named(name, wanted) for name in cells):
            continue
        tier = min((tier for name in names if (tier := rank(name, "date")) is not None), default=9)
        if rows := _rows_with_dates(table, column, cells, named=tier < 9 or wanted is not None):
            candidates[column] = (tier, rows)
    if not candidates:
        fullest = max(top, key=lambda row: sum(map(bool, row)))
        raise table.error(
            f"found no {f'column {wanted!r} with' if wanted else 'column of'} dates under {listing(fullest)}. "
            "Give one row a date; set date_column and date_format if they are there."
        )
    most = max(len(rows) for _, rows in candidates.values())
    full = {column: found for column, found in candidates.items() if 2 * len(found[1]) > most}
    best, *rivals = sorted(full, key=lambda column: (full[column][0], column))
    header = top[max(full[best][1][0] - 1, 0)]
    if any(full[rival][0] == full[best][0] and header[rival] != header[best] for rival in rivals):
        raise missing_column(replace(table, header=[header[column] for column in full]), "date_column")
    return best, full[best][1]


def _rows_with_dates(table: Table, column: int, cells: list[str], *, named: bool) -> list[int]:
    date_format = table.file_format.date_format
    if date_format:
        rows = [row for row, cell in enumerate(cells) if readings_in_format(cell, date_format)[0] is not None]
        if rows:
            return rows
    # A bare number is a date only under a name that says so, or as 20240131 in the first column.
    return [
        row
        for row, cell in enumerate(cells)
        if is_date(cell, counts=named or (column == 0 and len(cell) == 8 and cell.isdigit()))
    ]


def _first_data_row(top: list[list[str]], date_column: int, dated_rows: list[int]) -> int:
    """The first dated row with a number; a title may hold a date too."""
    named = [row for row in range(dated_rows[-1]) if fits(top[row][date_column], "date")]
    under_name = [row for row in dated_rows if row > min(named, default=-1)]
    with_numbers = (
        row
        for row in under_name
        if any(is_number(cell) for column, cell in enumerate(top[row]) if column != date_column)
    )
    return next(with_numbers, under_name[0])


def _header_score(table: Table, row: list[str], date_column: int) -> tuple[bool, bool, int]:
    file_format = table.file_format
    names = [name for column, name in enumerate(row) if name and column != date_column]
    has_date = fits(row[date_column], "date") or is_named(row[date_column], file_format.date_column)
    in_use = sum(
        1 for column, cells in enumerate(table.sample) if cells[-1:] != [""] and column != date_column
    )
    is_full = bool(names) and 2 * len(names) >= in_use and not is_date(names[0])
    return is_full and has_date, is_full and not is_number(names[0]), len(set(names))


def _side_by_side(table: Table, date_column: int) -> list[Dated]:
    name = table.header[date_column]
    starts = [column for column, other in enumerate(table.header) if name and other == name]
    if len(starts) < 2 or starts[0] != date_column or min(np.diff(starts)) < 2:
        return [Dated(table, date_column)]
    parts = map(slice, starts, [*starts[1:], None])
    return [
        Dated(
            replace(
                table,
                columns=table.columns[part],
                header=table.header[part],
                labels=[row[part] for row in table.labels],
                widths=None,
            ),
            0,
        )
        for part in parts
    ]


def dated_rows(dated: Dated) -> tuple[Table, Stamps]:
    """The rows that have a date, and their times. Any other row must be a note, a total or empty."""
    table = dated.table
    stamps = read_stamps(table, dated.date_column)
    has_date = ~np.isnat(stamps)
    if not has_date.any():
        raise table.cell_error(0, dated.date_column, NOT_A_DATE)
    if not has_date.all():
        _check_undated(dated, has_date)
        table, stamps = table.take(has_date), stamps[has_date]
    if (far := (stamps < np.datetime64("1800")) | (stamps > np.datetime64("2201"))).any():
        raise table.cell_error(int(far.argmax()), dated.date_column, NOT_A_DATE)
    if any(table.header):
        table.refuse_overflow()
        _refuse_short_lines(table)
    return table, stamps


def _check_undated(dated: Dated, has_date: np.ndarray) -> None:
    table = dated.table
    first, last = np.flatnonzero(has_date)[[0, -1]]
    undated = table.take(~has_date)
    cells = zip(*map(undated.text, range(len(table.columns))), strict=True)
    for row, texts in zip(np.flatnonzero(~has_date), cells, strict=True):
        label = texts[dated.date_column]
        if not any(map(is_number, texts)) or any(map(is_total, texts[:3])) or list(texts) == table.header:
            continue
        at_edge = not first < row < last and is_text(table.columns[dated.date_column])
        if not (at_edge and (is_absent(label) or plain(label).isalpha())):
            raise table.cell_error(row, dated.date_column, NOT_A_DATE)
        logger.warning("%s", table.error("left out, as it has numbers but no date.", row))


def _refuse_short_lines(table: Table) -> None:
    named = max(position + 1 for position, name in enumerate(table.header) if name)
    if table.widths is not None and (short := (table.widths > 1) & (table.widths < named)).any():
        row = int(short.argmax())
        raise table.error(
            f"has {table.widths[row]} cells where the header has {named}, so it is cut short or shifted. "
            "Give every cell, even an empty one.",
            row,
        )
