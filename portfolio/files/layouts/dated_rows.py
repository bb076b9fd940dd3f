"""Finding the header and the dated rows of a table among titles, notes and totals."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from portfolio.files.cells.dates import (
    NOT_A_DATE,
    Stamps,
    is_date,
    is_date_in_format,
    read_stamps,
    refuse_non_dates,
)
from portfolio.files.cells.numbers import is_absent, is_number
from portfolio.files.cells.table import Table, is_text
from portfolio.files.layouts.roles import (
    fits,
    is_named,
    is_total,
    looks_like_ticker,
    missing_column,
    plain,
    rank,
)
from portfolio.units import Mask
from portfolio.wording import in_quotes

logger = logging.getLogger(__name__)

# Polygon names its columns by single letters, each of which is also a ticker.
_LETTERS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume", "t": "date", "T": "ticker"}


@dataclass(frozen=True)
class Dated:
    """A table from its first data row on, and the position of its dates.

    title: what stands over it, where it is one of several side by side.
    """

    table: Table
    date_column: int
    title: str = ""


def locate_dated(table: Table) -> list[Dated]:
    """The table, or the several that stand side by side, each with dates of its own."""
    top = [_spell_out(row) for row in table.top_rows]
    date_column, dated_rows = _find_dates(table, top)
    start = _first_data_row(top, date_column, dated_rows) if not table.labels else len(table.labels)
    above = [row for row in range(start) if any(top[row]) and row not in dated_rows]
    if above:
        at = max(above, key=lambda row: (*_header_score(table, top[row], date_column), row))
        header = top[at]
    else:
        at, header = -1, [""] * len(table.columns)
    numeric = [row for row in above if row > at and _holds_data(top[row], date_column)]
    start = start if table.labels else min([start, *numeric, *(row for row in dated_rows if row > at)])
    labels = [top[row] for row in above if row != at and row < start]
    body = replace(table.under(header, start), labels=labels)
    return _side_by_side(body, date_column)


def _holds_data(row: list[str], date_column: int) -> bool:
    """Numbers beside a faulty date, or with decimals, which a row of numeric tickers lacks."""
    numbers = list(filter(is_number, row))
    return bool(numbers) and (
        row[date_column][:1].isdigit() or any(set(".,") & set(cell) for cell in numbers)
    )


def _spell_out(row: list[str]) -> list[str]:
    if "c" in row and {"o", "h", "l", "t"} <= set(row) <= {*_LETTERS, "vw", "n", "otc", "ticker", ""}:
        return [_LETTERS.get(name, name) for name in row]
    return row


def _find_dates(table: Table, top: list[list[str]]) -> tuple[int, list[int]]:
    """The column of dates and the rows, among the first, where it holds one."""
    wanted = table.file_format.date_column
    width = len(table.columns)
    near_edges = [column for column in range(width) if not 100 <= column < width - 5]
    cells = {column: [row[column] for row in top] for column in near_edges}
    tiers = {column: _name_tier(cells[column], wanted) for column in cells}

    def dated_columns(*, named: bool) -> dict[int, list[int]]:
        columns = [column for column in near_edges if (tiers[column] is not None) == named]
        return {at: rows for at in columns if (rows := _rows_with_dates(table, at, cells[at], named))}

    candidates = dated_columns(named=True) or (dated_columns(named=False) if wanted is None else {})
    if not candidates:
        fullest = max(top, key=lambda row: sum(map(bool, row)))
        if sum(map(any, top)) == 1 and not any(map(is_number, fullest)):
            raise table.error("has a header but no rows. Export it again.")
        raise table.error(
            f"found no {f'column {wanted!r} with' if wanted else 'column of'} dates under "
            f"{in_quotes(fullest)}. Give one row a date; set date_column and date_format if they are there."
        )
    most = max(map(len, candidates.values()))
    full = [column for column, rows in candidates.items() if 2 * len(rows) > most]
    best, *rivals = sorted(full, key=lambda column: tiers[column] or 0)
    header = top[max(candidates[best][0] - 1, 0)]
    if rivals and is_date(header[best]):
        raise table.error("has its dates across the top. Transpose it, so that each row is a date.")
    if any(tiers[rival] == tiers[best] and header[rival] != header[best] for rival in rivals):
        raise missing_column(table, "date_column", {column: header[column] for column in full})
    return best, candidates[best]


def _name_tier(cells: list[str], wanted: str | None) -> int | None:
    """How surely any of these cells names a column of dates: 0 is surest, None not at all."""
    if wanted is not None:
        return 0 if any(is_named(cell, wanted) for cell in cells) else None
    tiers = (rank(cell, "date") for cell in cells if cell[:1] > "9")
    return min((tier for tier in tiers if tier is not None), default=None)


def _rows_with_dates(table: Table, column: int, cells: list[str], named: bool) -> list[int]:
    spelling = table.file_format.date_format
    if spelling and (rows := [row for row, cell in enumerate(cells) if is_date_in_format(cell, spelling)]):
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
    names = [name for column, name in enumerate(row) if name and column != date_column]
    has_date = fits(row[date_column], "date", or_named=table.file_format.date_column)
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
    tables = []
    for part in map(slice, starts, [*starts[1:], None]):
        labels = [row[part] for row in table.labels]
        title = next((cell for row in labels[::-1] for cell in row if cell and not fits(cell, "close")), "")
        alone = replace(
            table, columns=table.columns[part], header=table.header[part], labels=labels, widths=None
        )
        tables.append(Dated(alone, 0, title))
    return tables


def dated_rows(dated: Dated) -> tuple[Table, Stamps]:
    """The rows that have a date, and their times."""
    table = dated.table
    stamps = read_stamps(table, dated.date_column)
    has_date = ~np.isnat(stamps)
    if not has_date.any():
        raise table.cell_error(0, dated.date_column, NOT_A_DATE)
    if not has_date.all():
        _check_undated(dated, has_date)
        table, stamps = table.take(has_date), stamps[has_date]
    refuse_non_dates(table, dated.date_column, stamps)
    if not any(table.header):
        return table, stamps
    table.refuse_overflow()
    return _without_events(table, stamps)


def _check_undated(dated: Dated, has_date: Mask) -> None:
    table = dated.table
    first, last = np.flatnonzero(has_date)[[0, -1]]
    for row, texts in zip(np.flatnonzero(~has_date).tolist(), table.take(~has_date).rows(), strict=True):
        label = texts[dated.date_column]
        is_inside = first < row < last
        if is_inside and _begins_another_table(dated, texts):
            raise table.error("another table begins here. Give each a file, or add a column of tickers.", row)
        has_values = any(is_number(text) for column, text in enumerate(texts) if column != dated.date_column)
        if not has_values or any(map(is_total, texts[:3])) or texts == table.header:
            continue
        at_edge = not is_inside and is_text(table.columns[dated.date_column])
        if not (at_edge and (is_absent(label) or plain(label).isalpha())):
            raise table.cell_error(row, dated.date_column, NOT_A_DATE)
        logger.warning("%s", table.error("left out, as it has numbers but no date.", row))


def _begins_another_table(dated: Dated, texts: list[str]) -> bool:
    """A header that differs from the first, or a ticker as a title."""
    table, filled = dated.table, [text for text in texts if not is_absent(text)]
    if texts in (table.header, *table.labels):
        return False
    if len(filled) == 1:
        is_title = filled[0] == texts[0] and not is_total(filled[0])
        return is_title and looks_like_ticker(filled[0].rpartition(" ")[2])
    is_header = texts[dated.date_column].lower() == table.header[dated.date_column].lower()
    if not is_header or not filled or any(map(is_number, filled)):
        return False
    return list(map(plain, texts)) != list(map(plain, table.header))


def _without_events(table: Table, stamps: Stamps) -> tuple[Table, Stamps]:
    """Yahoo's page has lines such as "0.24 Dividend" among its bars. Any other short line is refused."""
    named = table.named_width
    if table.widths is None or not (short := (table.widths > 1) & (table.widths < named)).any():
        return table, stamps
    for row in np.flatnonzero(short).tolist():
        if not table.row(row)[1].endswith(("Dividend", "Split", "Splits")):
            raise table.error(
                f"has {table.widths[row]} cells where the header has {named}, so it is cut short or shifted. "
                "Give every cell, even an empty one.",
                row,
            )
    return table.take(~short), stamps[~short]
