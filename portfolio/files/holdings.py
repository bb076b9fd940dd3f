"""Positions and cash from a broker's export or a hand-made sheet."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from portfolio.files.currencies import CURRENCY, currency_in_name, whole_unit
from portfolio.files.file_format import FileFormat
from portfolio.files.loading import open_table
from portfolio.files.names import find_column, is_total, looks_like_ticker, require_column
from portfolio.files.numbers import is_absent, is_number, read_numbers
from portfolio.files.statements import locate_statement
from portfolio.files.table import Table, as_text, listing

_CASH = re.compile(
    rf"(?i)\W*((({CURRENCY}|total|free|settled|available|futures|core) )?cash([ _:(&,].*|\W*)|{CURRENCY}"
    r"|cur:\w+|pending activity|(.* )?(money market|sweep|settlement fund)( .*)?|margin balance|.+\*\*)"
)
_MONEY_FUND = re.compile(r"[A-Z]{3}XX")
_SHORT = ("short", "s", "sell", "sold", "sld")


@dataclass(frozen=True)
class Holdings:
    """shares: negative for a short. cash: None where the file has no row for it. prices: where it gives them."""

    shares: dict[str, float]
    cash: float | None
    prices: dict[str, float]


@dataclass(frozen=True)
class _Line:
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


def read_holdings(path: Path, file_format: FileFormat | None = None) -> Holdings:
    """Lots and accounts are summed. A position without a ticker is kept under its description."""
    statement = open_table(path, file_format, locate_statement)
    shares: dict[str, float] = {}
    prices: dict[str, float] = {}
    cash_lines = []
    for table in statement.positions:
        for line in _lines(table):
            if _is_cash(line):
                cash_lines.append(line)
            elif _is_position(line):
                shares[line.name] = shares.get(line.name, 0.0) + line.shares
                if (price := _price(line)) > 0:
                    prices[line.name] = price
    balances = _balances(cash_lines) or [
        float(read_numbers(cell, [cell.header.index("cash")])[0].values[0]) for cell in statement.cash
    ]
    if not shares and not balances:
        raise statement.positions[0].error(
            "lists no positions and no cash. For an empty account, add CASH,0."
        )
    return Holdings(shares, math.fsum(balances) if balances else None, prices)


def _lines(table: Table) -> Iterator[_Line]:
    shares_column = require_column(table, "shares", "shares_column")
    names = ["" if column == shares_column else name for column, name in enumerate(table.header)]
    ticker_column = find_column(table, "ticker", "ticker_column", names)
    assert ticker_column is not None
    numeric = {
        "shares": shares_column,
        "price": find_column(table, "price", "price_column", names),
        "worth": find_column(table, "worth", names=names),
    }
    columns = {role: column for role, column in numeric.items() if column is not None}
    table = _without_notes(table, ticker_column, list(columns.values()))
    table.refuse_overflow()
    read = dict(zip(columns, read_numbers(table, list(columns.values())), strict=True))
    shares, price, worth = (
        read[role].values if role in read else np.full(len(table.lines), np.nan) for role in numeric
    )
    descriptions, currencies, sides = (_texts(table, role) for role in ("description", "currency", "side"))
    if "price" in read:
        signs, unit = read["price"].currencies, currency_in_name(table.header[columns["price"]])
        units = as_text(signs).to_pylist() if signs is not None else [unit or cell for cell in currencies]
        price = price / np.array([whole_unit(written)[1] for written in units])
    for row, ticker in enumerate(table.text(ticker_column)):
        count = -abs(shares[row]) if sides[row].lower() in _SHORT else shares[row]
        if sides[row].lower() in ("long", "l") and count < 0:
            raise table.cell_error(row, shares_column, "is negative, but the row says long. Correct one.")
        ticker = ticker if ticker in ("NA", "NAN", "NAT", "ND", "NULL") or not is_absent(ticker) else ""
        numbers = map(float, (count, price[row], worth[row]))
        yield _Line(table, row, ticker, descriptions[row], currencies[row], *numbers)


def _texts(table: Table, role: str) -> list[str]:
    column = find_column(table, role)
    return [""] * len(table.lines) if column is None else table.text(column)


def _without_notes(table: Table, ticker_column: int, numeric: list[int]) -> Table:
    """Drop totals, headings and disclaimers, and lots where a summary line already counts them."""
    details = [detail.lower() for detail in _texts(table, "detail")]
    keep = []
    for row, detail in zip(table.all_rows(), details, strict=True):
        ticker, filled = row[ticker_column], [cell for cell in row if cell]
        has_shares = is_number(row[numeric[0]])
        # A fund's name may begin with "Total" too, but then the row has shares and a price.
        is_priced = has_shares and len(numeric) > 1 and is_number(row[numeric[1]])
        label = ticker or next((cell for cell in filled if is_total(cell) and not is_priced), "")
        is_sum = is_total(label) and label not in ("SUM", "MEAN") and "cash" not in label.lower()
        has_digits = any(re.search(r"\d", row[column]) for column in numeric if len(row[column].split()) < 4)
        is_heading = len(filled) == 1 and not looks_like_ticker(filled[0]) and not is_number(filled[0])
        is_entry = (
            has_digits or looks_like_ticker(ticker) or (_CASH.fullmatch(ticker) and any(map(is_number, row)))
        )
        keep.append(
            bool(is_entry and not (is_sum or is_heading or (detail == "lot" and "summary" in details)))
        )
    return table.take(np.array(keep, dtype=bool))


def _is_cash(line: _Line) -> bool:
    """CASH and USD are tickers too, but then they have a price other than 1."""
    price = line.worth / line.shares if line.shares and math.isnan(line.price) else line.price
    if abs(price - 1) > 0.005 and not math.isnan(line.shares):
        return False
    name = line.name or next(filter(None, line.table.row(line.row)))
    is_code = len(name) < 4 and name not in ("USD", "EUR", "GBP", "CHF", "CAD", "AUD", "JPY", "$")
    if (_CASH.fullmatch(name) and not is_code) or _MONEY_FUND.fullmatch(name):
        return True
    return bool(_CASH.fullmatch(line.description)) and (abs(price - 1) <= 0.005 or math.isnan(line.shares))


def _is_position(line: _Line) -> bool:
    table = line.table
    if not line.name:
        is_last = line.row == len(table.lines) - 1
        if is_last and math.isnan(line.shares) and math.isnan(line.price):
            return False  # A total without a label.
        raise table.error("has a position but no ticker. Fill it in, or remove the row.", line.row)
    if math.isnan(line.shares):
        if line.worth == 0:
            return False
        raise table.error(
            f"{line.name!r:.60} has no number of shares. Fill it in, or remove the row.", line.row
        )
    if line.shares > 0 > line.worth:
        raise table.error(
            f"{line.name} has a negative value. If it is short, make its shares negative.", line.row
        )
    return True


def _price(line: _Line) -> float:
    """Options, bonds and pence are quoted in another unit than they are held in; the value tells."""
    implied = abs(line.worth / line.shares) if line.shares else math.nan
    return (
        implied if math.isnan(line.price) or (implied and abs(line.price / implied - 1) > 0.5) else line.price
    )


def _balances(lines: list[_Line]) -> list[float]:
    lines = [line for line in lines if not is_total(line.name)] or lines
    amounts = {}
    for line in lines:
        amount = line.shares if math.isnan(line.worth) else line.worth
        if math.isnan(amount):
            # Some brokers put the balance under another heading.
            cells = line.table.row(line.row)
            found = [at for at, cell in enumerate(cells) if is_number(cell) and "%" not in cell]
            found = [at for at in found if "account" not in line.table.header[at].lower()]
            if len(found) > 1:
                raise line.table.error(
                    "has several amounts of cash. Put the balance under the value.", line.row
                )
            alone = line.table.take(slice(line.row, line.row + 1))
            amount = float(read_numbers(alone, found)[0].values[0]) if found else math.nan
        if not math.isnan(amount):
            amounts[id(line)] = amount
    stated = {_cash_currency(line) for line in lines if amounts.get(id(line))} - {""}
    if len(stated) > 1:
        raise lines[0].table.error(f"holds cash in {listing(sorted(stated))}. Give it in one currency.")
    return list(amounts.values())


def _cash_currency(line: _Line) -> str:
    codes = [word for word in re.findall(r"\b[A-Z]{3}\b", line.name) if re.fullmatch(CURRENCY, word)]
    return line.currency or "".join(codes[:1])
