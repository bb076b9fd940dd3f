"""Headers that give both a ticker and a field: on two rows, joined in one name, or in a title."""

import itertools
import re
from collections.abc import Sequence

from portfolio.files.names import fits, is_named, looks_like_ticker, plain, rank
from portfolio.files.numbers import holds_words
from portfolio.files.table import Table

FIELDS = ("adjusted", "close", "volume", "splits", "open", "high", "low", "other", "signal")

_BLOOMBERG = re.compile(r"[A-Z0-9/.]+( [A-Z]{2})? (Index|Equity|Comdty|Curncy)")
_TITLE = re.compile(r"(?i)(?:ticker|symbol|security|ric)\s*[:=\t]\s*([^\t]+)")

Fields = dict[int, str]


def two_levels(
    table: Table, columns: Sequence[int], roles: Sequence[str], wanted: str | None
) -> dict[str, Fields] | None:
    """For each ticker, the field in each of its columns; None where the header has one level."""
    columns = [column for column in columns if table.header[column] or any(table.sample[column])]
    columns = [c for c in columns if not holds_words(table, c) or fits(table.header[c], "currency")]

    def has_subject(fields: Sequence[str]) -> bool:
        return any(fits(field, *roles) or is_named(field, wanted) for field in set(fields))

    def are_fields(names: Sequence[str]) -> bool:
        known = sum(fits(name, *FIELDS) or is_named(name, wanted) for name in set(names))
        return 2 * known >= len(set(names)) and has_subject(names)

    rows = [table.header, *reversed(table.labels)]
    for field_row, ticker_row in itertools.permutations(rows[:8], 2):
        fields, tickers = _spread(field_row, columns), _spread(ticker_row, columns)
        if are_fields(fields) and _names_tickers(table, ticker_row, tickers, fields):
            return _group(table, columns, tickers, fields)
    names = [table.header[column] for column in columns]
    if has_subject(names) or not names or not _split_name(names[-1]):
        return None
    pairs = [_split_name(name) for name in names]
    joined = [(column, *pair) for column, pair in zip(columns, pairs, strict=True) if pair]
    if len(joined) < sum(map(bool, names)) or not has_subject([field for _, _, field in joined]):
        return None
    return _group(table, *zip(*joined, strict=True))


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


def _group(
    table: Table, columns: Sequence[int], tickers: Sequence[str], fields: Sequence[str]
) -> dict[str, Fields]:
    grouped: dict[str, Fields] = {}
    for column, ticker, field in zip(columns, tickers, fields, strict=True):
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


def ticker_in_title(table: Table) -> str | None:
    """The ticker that a line above the header gives, as "Symbol: AAPL" or as "SPX Index"."""
    for row in table.labels:
        if match := _TITLE.match("\t".join(filter(None, row))):
            return match[1]
    return next((cell for row in table.labels for cell in row if _BLOOMBERG.fullmatch(cell)), None)
