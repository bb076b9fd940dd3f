"""Which columns of a dated table hold what: wide, long, one ticker, or fields and tickers on two levels."""

import logging
import re
from collections import Counter
from dataclasses import dataclass, replace

import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.bars import move_like_bars, named_like_bars
from portfolio.files.date_spellings import is_date
from portfolio.files.levels import FIELDS, ticker_in_title, two_levels
from portfolio.files.names import find_column, fits, is_short_ticker, looks_like_ticker, missing_column, rank
from portfolio.files.numbers import holds_words
from portfolio.files.roles import PRICES, Subject, find_roles, has_cell_like
from portfolio.files.table import Table, listing

logger = logging.getLogger(__name__)

# More columns than any vendor's export of one ticker has.
_MOST_FIELDS = 30
_FIELD_WORD = re.compile(r"(?i)(\b|_)(close|volume)(\b|_)")


@dataclass(frozen=True)
class Layout:
    """For each ticker, the column of each role. A long table has one entry, and its tickers in a column."""

    series: dict[str, dict[str, int]]
    ticker_column: int | None = None
    is_wide: bool = False


def find_layout(table: Table, date_column: int, subject: Subject, *, name: str, repeats: bool) -> Layout:
    """`name` is the ticker where the table gives none; `repeats` says that a date has several rows."""
    columns = [column for column in range(len(table.header)) if column != date_column]
    if table.file_format.layout == "wide":
        return _wide(table, columns, subject)
    if not any(table.header):
        return _headless(table, columns, subject, name)
    ticker_column = _ticker_column(table, columns, subject, repeats)
    if ticker_column is not None:
        columns.remove(ticker_column)
        return Layout({"": find_roles(table, {c: table.header[c] for c in columns}, subject)}, ticker_column)
    if by_ticker := two_levels(table, columns, subject.roles, getattr(table.file_format, subject.setting)):
        return Layout({ticker: find_roles(table, fields, subject) for ticker, fields in by_ticker.items()})
    if _is_one_ticker(table, columns, subject):
        fields = {column: table.header[column] for column in columns}
        return Layout({ticker_in_title(table) or name: find_roles(table, fields, subject)})
    return _wide(table, columns, subject)


def _headless(table: Table, columns: list[int], subject: Subject, name: str) -> Layout:
    numbered = replace(table, header=[str(column + 1) for column in range(len(table.columns))])
    position = find_column(numbered, subject.roles[0], subject.setting)
    if position is None and len(columns) != 1:
        raise table.error(f"has no header. Add one, or set {subject.setting} to the column's number.")
    roles = {subject.roles[0]: columns[0] if position is None else position}
    return Layout({name: roles}, find_column(numbered, "ticker", "ticker_column"))


def _ticker_column(table: Table, columns: list[int], subject: Subject, repeats: bool) -> int | None:
    if table.file_format.ticker_column is not None:
        return find_column(table, "ticker", "ticker_column")
    has_subject = any(fits(name, *subject.roles) and not is_short_ticker(name) for name in table.header)

    def is_credible(column: int) -> bool:
        tier = rank(table.header[column], "ticker")
        if tier is None or not any(table.sample[column]):
            return False
        if holds_words(table, column):
            return tier < 2 or repeats or looks_like_ticker(table.sample[column][0])
        return tier == 0 or (repeats and (has_subject or len(columns) <= _MOST_FIELDS))

    credible = {column for column in columns if is_credible(column)}
    if credible:
        names = [name if column in credible else "" for column, name in enumerate(table.header)]
        return find_column(table, "ticker", "ticker_column", names)
    if not repeats:
        return None
    worded = [c for c in columns if holds_words(table, c) and not fits(table.header[c], "date", "currency")]
    varying = [column for column in worded if pc.count_distinct(table.columns[column]).as_py() > 1]
    if len(varying) > 1:
        raise missing_column(table, "ticker_column")
    return varying[0] if varying else None


def _is_one_ticker(table: Table, columns: list[int], subject: Subject) -> bool:
    if getattr(table.file_format, subject.setting) is not None:
        return True
    names = [table.header[column] for column in columns if not holds_words(table, column)]
    few = len(names) <= _MOST_FIELDS
    if few and named_like_bars(names):
        return True
    fields = [name for name in names if fits(name, *FIELDS) and not is_short_ticker(name)]
    if any(rank(name, "close") in (0, 1) or fits(name, "adjusted") for name in fields):
        return True
    if not few:
        return False
    tickers = [name for name in names if looks_like_ticker(name) and name not in fields]
    if tickers and any(fits(name, *subject.roles, "volume") and not name.isupper() for name in fields):
        raise _neither_layout(table, subject)
    if names in (["NAV"], ["LAST"]) and subject is PRICES:
        return True
    if not tickers and (
        any(fits(name, *subject.roles, "volume") for name in fields) or fields == names != []
    ):
        return True
    if subject is PRICES and (any(map(_FIELD_WORD.search, names)) or move_like_bars(table, columns)):
        raise _neither_layout(table, subject)
    return False


def _neither_layout(table: Table, subject: Subject) -> InputError:
    problem = str(missing_column(table, subject.setting))
    return InputError(f'{problem} If each column is a ticker, set layout = "wide".')


def _wide(table: Table, columns: list[int], subject: Subject) -> Layout:
    tickers, shared = [], {}
    for column in columns:
        name = table.header[column]
        if _is_remark(table, column):
            if fits(name, "currency") and "currency" in subject.companions:
                shared["currency"] = column
            else:
                logger.warning("%s", table.error(f"the column {name!r} is left out, as it holds no numbers."))
        elif name and not re.fullmatch(r"Unnamed: \d+|index", name):
            tickers.append(column)
        elif column > 0 and _has_digits(table, column):
            raise table.error(f"column {column + 1} has numbers but no name. Put its ticker in the header.")
    counts = Counter(table.header[column] for column in tickers)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise table.error(f"the column {listing(repeated)} appears more than once. Keep one of each.")
    if not tickers:
        raise table.error("has dates but no column of numbers.")
    return Layout(
        {table.header[column]: {subject.roles[0]: column, **shared} for column in tickers}, is_wide=True
    )


def _is_remark(table: Table, column: int) -> bool:
    """A column of words, or of dates other than those that the settings chose."""
    if table.file_format.date_column and is_date(table.sample[column][0]):
        return True
    is_ticker = is_short_ticker(table.header[column]) and not table.sample[column][0].isalpha()
    return holds_words(table, column) and not is_ticker and not _has_digits(table, column)


def _has_digits(table: Table, column: int) -> bool:
    return has_cell_like(table, column, r"^\W*\d")
