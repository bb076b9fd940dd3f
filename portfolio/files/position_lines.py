"""The rows of a table of positions that hold something, without totals, headings and disclaimers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from portfolio.files.currencies import currency_in_name, whole_unit
from portfolio.files.names import find_column, is_total, looks_like_ticker, rank, require_column
from portfolio.files.numbers import Numbers, is_absent, is_number, read_numbers
from portfolio.files.table import Table, as_text
from portfolio.units import Vector

_SHORT = re.compile(r"(?i)(sell |sold )?short|s|ss|sell|sold|sld")
_LONG = re.compile(r"(?i)long|l|b|buy|bought|bot")
_BARE_TOTAL = re.compile(r"(?i)((\w+ )?(sub-?)?totals?|summe|gesamt)\s*(:|\(.*\))?")


@dataclass(frozen=True)
class Line:
    """A row's cells by role. Numbers are NaN where absent."""

    table: Table
    row: int
    ticker: str
    description: str
    currency: str
    shares: float
    price: float
    worth: float

    @property
    def name(self) -> str:
        return self.ticker or self.description


def read_lines(table: Table) -> Iterator[Line]:
    shares_column = require_column(table, "shares", "shares_column")
    names = ["" if column == shares_column else name for column, name in enumerate(table.header)]
    ticker_column = find_column(table, "ticker", "ticker_column", names)
    assert ticker_column is not None
    price_column = find_column(table, "price", "price_column", names)
    wanted = (shares_column, price_column, find_column(table, "worth", names=names))
    numeric = [column for column in wanted if column is not None]
    table = _entries(table, ticker_column, numeric)
    table.refuse_overflow()
    read = dict(zip(numeric, read_numbers(table, numeric), strict=True))
    absent = Numbers(np.full(len(table.lines), np.nan))
    shares, price, worth = (absent if column is None else read[column] for column in wanted)
    descriptions, currencies = _texts(table, "description"), _texts(table, "currency")
    unit = None if price_column is None else currency_in_name(table.header[price_column])
    units = as_text(price.currencies).to_pylist() if price.currencies else [unit or c for c in currencies]
    prices = price.values / np.array([whole_unit(written)[1] for written in units])
    signed = _signed(table, shares.values, names)
    for row, cell in enumerate(table.text(ticker_column)):
        ticker = "" if is_absent(cell) and not (cell.isalpha() and cell.isupper()) else cell
        numbers = map(float, (signed[row], prices[row], worth.values[row]))
        yield Line(table, row, ticker, descriptions[row], currencies[row], *numbers)


def _texts(table: Table, role: str) -> list[str]:
    column = find_column(table, role)
    return [""] * len(table.lines) if column is None else table.text(column)


def _signed(table: Table, shares: Vector, names: list[str]) -> Vector:
    column = find_column(table, "side", names=names)
    if column is None:
        return shares
    signed = shares.copy()
    # A column named Type may hold anything, such as S for stock.
    is_only_sides = rank(names[column], "side") == 0
    for row, side in enumerate(table.text(column)):
        if _SHORT.fullmatch(side) and (is_only_sides or len(side) > 4):
            signed[row] = -abs(shares[row])
        elif is_only_sides and _LONG.fullmatch(side) and shares[row] < 0:
            raise table.cell_error(row, column, "contradicts the negative number of shares. Correct one.")
        elif is_only_sides and not (_LONG.fullmatch(side) or is_absent(side) or side.lower() == "cash"):
            raise table.cell_error(row, column, "is neither long nor short. Write one of those.")
    return signed


def _entries(table: Table, ticker_column: int, numeric: list[int]) -> Table:
    """Lots go too, where a summary line already counts them."""
    details = [detail.lower() for detail in _texts(table, "detail")]
    repeated = "lot" if "summary" in details else None
    keep = [
        detail != repeated and _holds_something(row, ticker_column, numeric)
        for row, detail in zip(table.all_rows(), details, strict=True)
    ]
    return table.take(np.array(keep, dtype=bool))


def _holds_something(row: list[str], ticker_column: int, numeric: list[int]) -> bool:
    ticker, shares, filled = row[ticker_column], row[numeric[0]], [cell for cell in row if cell]
    if len(filled) == 1:
        return is_number(shares) or (looks_like_ticker(ticker) and not _BARE_TOTAL.fullmatch(ticker))
    for label in [ticker] if ticker else filled:
        # A fund's name may have "Total" in it too, but its row gives shares.
        is_sum = is_total(label) and not is_number(shares) and not looks_like_ticker(label)
        if (is_sum or _BARE_TOTAL.fullmatch(label)) and "cash" not in label.lower():
            return False
    if any(re.search(r"\d", row[column]) for column in numeric if len(row[column].split()) < 4):
        return True
    if len(ticker.split()) == 1 and shares.isalpha() and shares.lower() not in ("shares", "units", "number"):
        return True
    is_labelled = 0 < len(ticker.split()) < 4 or any(cell.lower().startswith("cash") for cell in filled)
    return looks_like_ticker(ticker) or (is_labelled and any(map(is_number, row)))
