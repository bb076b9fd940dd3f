"""Which columns of a dated table belong to which ticker: wide, long, one ticker, or two levels."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.cells.dates import Stamps, is_date
from portfolio.files.cells.numbers import holds_words, is_absent, read_numbers
from portfolio.files.cells.table import SAMPLE_ROWS, Table, any_match
from portfolio.files.layouts.roles import (
    FIELDS,
    PRICES,
    SIGNALS,
    Fields,
    Subject,
    find_column,
    find_roles,
    fits,
    is_short_ticker,
    looks_like_ticker,
    missing_column,
    plain,
    rank,
)
from portfolio.units import Vector
from portfolio.wording import in_quotes

logger = logging.getLogger(__name__)

# More columns than any vendor's export of one ticker has.
_MOST_FIELDS = 30
_FIELD_WORD = re.compile(r"(?i)(\b|_)(close|volume)(\b|_)")

_BLOOMBERG = re.compile(r"[A-Z0-9/.]+( [A-Z]{2})? (Index|Equity|Comdty|Curncy)")
_TITLE = re.compile(r"(?i)(?:ticker|symbol|security|ric)\s*[:=\t]\s*([^\t]+)")


@dataclass(frozen=True)
class Layout:
    """For each ticker, the column of each role. A long table has one entry, and its tickers in a column."""

    series: dict[str, dict[str, int]]
    ticker_column: int | None = None
    is_wide: bool = False
    identity_columns: tuple[int, ...] = ()


def has_repeats(stamps: Stamps) -> bool:
    """Whether some time has several rows."""
    return len(pd.unique(stamps.view(np.int64))) < len(stamps)


def find_layout(table: Table, date_column: int, stamps: Stamps, subject: Subject, name: str) -> Layout:
    """`stamps` are the times of the rows, and `name` is the ticker where the table gives none."""
    columns = [column for column in range(len(table.header)) if column != date_column]
    if table.file_format.layout == "wide":
        return _wide(table, columns, subject)
    if not any(table.header):
        return _headless(table, columns, subject, name)
    ticker_column = _ticker_column(table, columns, subject, has_repeats(stamps))
    if ticker_column is not None:
        columns.remove(ticker_column)
        roles = find_roles(table, {column: table.header[column] for column in columns}, subject)
        return Layout({"": roles}, ticker_column, identity_columns=_identity(table, ticker_column, subject))
    if by_ticker := _two_levels(table, columns, subject):
        return Layout({ticker: find_roles(table, fields, subject) for ticker, fields in by_ticker.items()})
    if _is_one_ticker(table, columns, subject):
        fields = {column: table.header[column] for column in columns}
        series = {_ticker_in_title(table) or name: find_roles(table, fields, subject)}
        return Layout(series, identity_columns=_identity(table, None, subject))
    return _wide(table, columns, subject)


def _identity(table: Table, ticker_column: int | None, subject: Subject) -> tuple[int, ...]:
    """The columns of a code that outlasts the ticker. Compustat's gvkey is a company, and iid its issue."""
    filled = {column: name for column, name in enumerate(table.header) if fits(name, "identity", "issue")}
    filled = {column: name for column, name in filled.items() if _has_codes(table, column)}
    column, issue = (find_column(table, role, among=filled) for role in ("identity", "issue"))
    if subject.roles == SIGNALS.roles or column is None:
        return ()
    if issue is not None and plain(filled[column]) == "gvkey":
        return column, issue
    return () if column == ticker_column else (column,)


def _has_codes(table: Table, column: int) -> bool:
    return any(not is_absent(cell) for cell in table.sample[column]) or any_match(
        table.columns[column], "[1-9]"
    )


def _headless(table: Table, columns: list[int], subject: Subject, name: str) -> Layout:
    numbered = {column: str(column + 1) for column in range(len(table.columns))}
    position = find_column(table, subject.roles[0], subject.setting, numbered)
    if position is None and len(columns) != 1:
        raise table.error(f"has no header. Add one, or set {subject.setting} to the column's number.")
    roles = {subject.roles[0]: columns[0] if position is None else position}
    return Layout({name: roles}, find_column(table, "ticker", "ticker_column", numbered))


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

    if credible := {column: table.header[column] for column in columns if is_credible(column)}:
        return find_column(table, "ticker", "ticker_column", credible)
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
    if few and (_named_like_bars(names) or _named_like_crsp(names)):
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
    if subject is PRICES and (any(map(_FIELD_WORD.search, names)) or _move_like_bars(table, columns)):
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
        raise table.error(f"the column {in_quotes(repeated)} appears more than once. Keep one of each.")
    if not tickers:
        raise table.error("has dates but no column of numbers.")
    return Layout(
        {table.header[column]: {subject.roles[0]: column, **shared} for column in tickers}, is_wide=True
    )


def _is_remark(table: Table, column: int) -> bool:
    """A column of words, or of dates other than those that the settings chose."""
    if table.file_format.date_column and is_date(table.sample[column][0]):
        return True
    if not holds_words(table, column):
        return False
    is_ticker = is_short_ticker(table.header[column]) and not table.sample[column][0].isalpha()
    return not is_ticker and not _has_digits(table, column)


def _has_digits(table: Table, column: int) -> bool:
    return any_match(table.columns[column], r"^\W*\d")


def _two_levels(table: Table, columns: Sequence[int], subject: Subject) -> dict[str, Fields] | None:
    """For each ticker, the field in each of its columns; None where the header has one level."""
    wanted = getattr(table.file_format, subject.setting)
    columns = [column for column in columns if table.header[column] or any(table.sample[column])]
    columns = [c for c in columns if not holds_words(table, c) or fits(table.header[c], "currency")]

    def has_subject(fields: Sequence[str]) -> bool:
        return any(fits(field, *subject.roles, or_named=wanted) for field in set(fields))

    def are_fields(names: Sequence[str]) -> bool:
        known = sum(fits(name, *FIELDS, or_named=wanted) for name in set(names))
        return 2 * known >= len(set(names)) and has_subject(names)

    rows = [table.header, *reversed(table.labels)]
    for field_row, ticker_row in itertools.permutations(rows[:8], 2):
        fields, tickers = _spread(field_row, columns), _spread(ticker_row, columns)
        if are_fields(fields) and _names_tickers(table, ticker_row, tickers, fields):
            return _group(table, zip(columns, tickers, fields, strict=True))
    names = [table.header[column] for column in columns]
    if has_subject(names) or not names or not _split_name(names[-1]):
        return None
    pairs = [_split_name(name) for name in names]
    joined = [(column, *pair) for column, pair in zip(columns, pairs, strict=True) if pair]
    if len(joined) < sum(map(bool, names)) or not has_subject([field for _, _, field in joined]):
        return None
    return _group(table, joined)


def _spread(row: list[str], columns: Sequence[int]) -> list[str]:
    """A merged cell names the columns to its right too."""
    spread = [""]
    for column in columns:
        spread.append(row[column] or spread[-1])
    return spread[1:]


def _names_tickers(table: Table, row: list[str], tickers: list[str], fields: list[str]) -> bool:
    if not all(tickers) or all(fits(ticker, *FIELDS) and len(ticker) > 4 for ticker in set(tickers)):
        return False
    if rank(row[0], "ticker") == 0:
        return True
    if len(set(fields)) < len(fields):
        return len(set(zip(tickers, fields, strict=True))) == len(fields)
    # pandas writes the name of the index on a row of its own, under both levels.
    index_row = any(fits(label[0], "date") and not any(label[1:]) for label in table.labels)
    return len(set(tickers)) == 1 and (index_row or row[0] == table.header[0] == "date")


def _group(table: Table, named: Iterable[tuple[int, str, str]]) -> dict[str, Fields]:
    grouped: dict[str, Fields] = {}
    for column, ticker, field in named:
        if field in grouped.setdefault(ticker, {}).values():
            raise table.error(f"the column {field!r} of {ticker!r} appears more than once. Keep one.")
        grouped[ticker][column] = field
    return grouped


def _split_name(name: str) -> tuple[str, str] | None:
    """The ticker and field of AAPL.Close, Close_AAPL, AAPL (Adj Close) or ('Close', 'AAPL')."""
    splits = []
    for gap in re.finditer(r"[\s._:|,(-]+", name[:100]):
        left, right = (part.strip("()'\" ") for part in (name[: gap.start()], name[gap.end() :]))
        for ticker, field in ((left, right), (right, left)):
            is_ticker = looks_like_ticker(ticker) or not fits(ticker, *FIELDS)
            if ticker and is_ticker and fits(field, *FIELDS) and not _is_suffix(field):
                splits.append((ticker, field))
    return max(splits, key=lambda split: len(plain(split[1])), default=None)


def _is_suffix(field: str) -> bool:
    """The ticker NAV.L is not the field NAV of the ticker L."""
    return field.isupper() and len(field) < 4


def _ticker_in_title(table: Table) -> str | None:
    """The ticker that a line above the header gives, as "Symbol: AAPL" or as "SPX Index"."""
    for row in table.labels:
        if match := _TITLE.match("\t".join(filter(None, row))):
            return match[1]
    return next((cell for row in table.labels for cell in row if _BLOOMBERG.fullmatch(cell)), None)


def _named_like_bars(names: Sequence[str]) -> bool:
    """HIGH and LOW alone may be two tickers."""
    highs, lows = ([name for name in names if fits(name, role)] for role in ("high", "low"))
    if not highs or not lows:
        return False
    return not is_short_ticker(lows[0]) or any(fits(name, "open", "close") for name in names)


def _named_like_crsp(names: Sequence[str]) -> bool:
    """PRC alone may be a ticker."""
    roles = ("returns", "factor", "share_factor", "price_steps", "share_steps", "delisting_code", "identity")
    return "PRC" in names and any(name == "DIVAMT" or fits(name, *roles) for name in names)


def _move_like_bars(table: Table, columns: Sequence[int]) -> bool:
    """Whether two columns enclose two others that wander between them, whatever their names."""
    has_tickers = any(looks_like_ticker(table.header[column]) for column in columns)
    if not 4 <= len(columns) <= 12 or len(table.lines) < (20 if has_tickers else 2):
        return False
    last_rows, series = table.take(slice(-SAMPLE_ROWS, None)), []
    for column in columns:
        try:
            series.append(read_numbers(last_rows, [column])[0].values)
        except InputError:
            continue
    return any(
        sum(_wanders_between(low, other, high) for other in series) >= 2
        for high, low in itertools.permutations(series, 2)
        # A day's high and low lie within a few percent of each other, as two shares' prices seldom do.
        if not has_tickers or np.count_nonzero(high < 1.15 * low) > len(high) / 2
    )


def _wanders_between(low: Vector, inner: Vector, high: Vector) -> bool:
    known = (low > 0) & (high > low) & (inner > 0)
    if known.sum() < 2 or (high < low).mean() > 0.03:
        return False
    place = (inner - low)[known] / (high - low)[known]
    is_inside = np.mean((place >= 0) & (place <= 1)) > 0.95
    return bool(is_inside and np.mean(np.abs(np.diff(place))) > 0.2)
