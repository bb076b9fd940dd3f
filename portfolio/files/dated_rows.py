"""The rows of a dated table that are data. Any other row must be a note, a total or empty."""

import logging

import numpy as np

from portfolio.files.dated import Dated
from portfolio.files.dates import EARLIEST, LATEST, NOT_A_DATE, Stamps, read_stamps
from portfolio.files.names import is_total, looks_like_ticker, plain
from portfolio.files.numbers import is_absent, is_number
from portfolio.files.table import Table, is_text
from portfolio.units import Mask

logger = logging.getLogger(__name__)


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
    if (far := (stamps < EARLIEST) | (stamps > LATEST)).any():
        raise table.cell_error(int(far.argmax()), dated.date_column, NOT_A_DATE)
    if not any(table.header):
        return table, stamps
    table.refuse_overflow()
    return _without_events(table, stamps)


def _check_undated(dated: Dated, has_date: Mask) -> None:
    table = dated.table
    first, last = np.flatnonzero(has_date)[[0, -1]]
    undated = table.take(~has_date)
    cells = zip(*map(undated.text, range(len(table.columns))), strict=True)
    for row, texts in zip(np.flatnonzero(~has_date).tolist(), cells, strict=True):
        label = texts[dated.date_column]
        is_inside = first < row < last
        if is_inside and _begins_another_table(dated, texts):
            raise table.error("another table begins here. Give each a file, or add a column of tickers.", row)
        has_values = any(is_number(text) for column, text in enumerate(texts) if column != dated.date_column)
        if not has_values or any(map(is_total, texts[:3])) or list(texts) == table.header:
            continue
        at_edge = not is_inside and is_text(table.columns[dated.date_column])
        if not (at_edge and (is_absent(label) or plain(label).isalpha())):
            raise table.cell_error(row, dated.date_column, NOT_A_DATE)
        logger.warning("%s", table.error("left out, as it has numbers but no date.", row))


def _begins_another_table(dated: Dated, texts: tuple[str, ...]) -> bool:
    """A header that differs from the first, or a ticker as a title."""
    table, filled = dated.table, [text for text in texts if not is_absent(text)]
    if list(texts) in (table.header, *table.labels):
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
    named = max(position + 1 for position, name in enumerate(table.header) if name)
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
