"""Positions and cash from a broker's export or a hand-made sheet."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from portfolio.files.cells.loading import open_table
from portfolio.files.cells.numbers import is_number, read_numbers
from portfolio.files.cells.table import listing
from portfolio.files.currencies import CURRENCY
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.roles import is_total, looks_like_ticker
from portfolio.files.layouts.statements import Line, locate_statement, read_lines

_CASH = re.compile(
    rf"(?i)\W*((({CURRENCY}|total|free|settled|available|futures|core) )?cash([ _:(&,].*|\W*)"
    r"|cur:\w+|pending activity|(.* )?(money market|sweep|settlement fund)( .*)?|margin balance)"
)
# Money-market funds end in XX, and Fidelity stars the one that holds an account's cash.
_CASH_SYMBOL = re.compile(r"[A-Z]{3}XX|[A-Z]+\*\*|\$?(USD|EUR|GBP|CHF|CAD|AUD|JPY)|[$€£]")


@dataclass(frozen=True)
class Holdings:
    """Shorts are negative. Cash is None where no row gives it, and prices are those that the file gives."""

    shares: dict[str, float]
    cash: float | None
    prices: dict[str, float]


def read_holdings(path: Path, file_format: FileFormat | None = None) -> Holdings:
    """Lots and accounts are summed. A position without a ticker is kept under its description."""
    statement = open_table(path, file_format, locate_statement)
    shares: dict[str, float] = {}
    prices: dict[str, float] = {}
    cash_lines = []
    for table in statement.positions:
        for line in read_lines(table):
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


def _is_cash(line: Line) -> bool:
    """CASH and USD are tickers too, but then they have shares at a price other than 1."""
    if _CASH.fullmatch(line.ticker) and (line.shares == 1 or not looks_like_ticker(line.ticker)):
        return True
    price = _price(line)
    has_shares = not math.isnan(line.shares)
    if has_shares and abs(price - 1) > 0.005:
        return False
    name = line.name or next(filter(None, line.table.row(line.row)))
    if _CASH.fullmatch(name) or _CASH_SYMBOL.fullmatch(name):
        return True
    return bool(_CASH.fullmatch(line.description)) and not (has_shares and math.isnan(price))


def _is_position(line: Line) -> bool:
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


def _price(line: Line) -> float:
    """Options, bonds and pence are quoted in another unit than they are held in; the value tells."""
    implied = abs(line.worth / line.shares) if line.shares else math.nan
    if not line.price > 0:
        return implied
    powers_of_ten = math.log10(implied / line.price) if implied > 0 else 0
    is_other_unit = round(powers_of_ten) and abs(powers_of_ten - round(powers_of_ten)) < 0.01
    return implied if is_other_unit else line.price


def _balances(lines: list[Line]) -> list[float]:
    lines = [line for line in lines if not is_total(line.name)] or lines
    amounts = [(line, amount) for line in lines if not math.isnan(amount := _amount(line))]
    stated = {_cash_currency(line) for line, amount in amounts if amount} - {""}
    if len(stated) > 1:
        raise lines[0].table.error(f"holds cash in {listing(sorted(stated))}. Give it in one currency.")
    return [amount for _, amount in amounts]


def _amount(line: Line) -> float:
    if not math.isnan(line.worth):
        return line.worth
    if not math.isnan(line.shares):
        return line.shares * (line.price if line.price > 0 else 1)
    # Some brokers put the balance under another heading.
    table = line.table.take(slice(line.row, line.row + 1))
    found = [
        column
        for column, cell in enumerate(table.row(0))
        if is_number(cell) and "%" not in cell and "account" not in table.header[column].lower()
    ]
    if len(found) > 1:
        raise table.error("has several amounts of cash. Put the balance in the column of values.", 0)
    return float(read_numbers(table, found)[0].values[0]) if found else math.nan


def _cash_currency(line: Line) -> str:
    codes = [word for word in re.findall(r"\b[A-Z]{3}\b", line.name) if re.fullmatch(CURRENCY, word)]
    return line.currency or "".join(codes[:1])
