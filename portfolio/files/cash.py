"""The lines of a statement that are cash, and their amounts by currency."""

import math
import re
from collections import defaultdict
from decimal import Decimal

from portfolio.files.cells.numbers import is_number, read_numbers
from portfolio.files.cells.table import Table
from portfolio.files.currencies import (
    COMMON_CODES,
    CURRENCY,
    ISO_CODES,
    currency_in_name,
    is_shared_sign,
    quoted_unit,
    whole_unit,
)
from portfolio.files.layouts.roles import is_total, looks_like_ticker
from portfolio.files.layouts.statements import CashCell, Line
from portfolio.files.rate_levels import is_usual
from portfolio.wording import in_quotes

# An amount, and its unit as written, or "".
Balance = tuple[Decimal, str]

_CASH = re.compile(
    rf"(?i)\W*((({CURRENCY}|total|free|settled|available|futures|core)[ _])?cash([ _:(&,].*|[-.]\w{{3}}|\W*)"
    r"|cur:\w+|pending activity|(.* )?(money market|sweep|settlement fund)( .*)?|margin balance)"
)
# Where a broker keeps idle cash at a bank, under a symbol of its own such as QACDS or MMDA1.
_BANK_SWEEP = re.compile(
    r"(?i)(?!.*(\bCD\b|certificate|%)).*"
    r"\b((bank|deposit|cash|insured|fdic)\W+sweep"
    r"|(insured|bank)\W+(cash |bank )?deposits?|deposit program)\b.*"
)
# Codes that are better known as tickers, as NOK is Nokia's.
_ALSO_TICKERS = {"NOK", "COP", "PHP", "SAR", "ARS", "CLP", "TRY", "AED"}
# Money-market funds end in XX, and Fidelity stars the one that holds an account's cash.
_CASH_SYMBOL = re.compile(
    rf"[A-Z]{{3}}XX|[A-Z]+\*\*|\$?({'|'.join(sorted(COMMON_CODES - _ALSO_TICKERS))})|[$€£]"
)
_ONLY_A_CURRENCY = re.compile(r"(?i)[\W_]*((cash|cur)[\W_]+)?([a-z]{3}|[€£])([\W_]+cash)?[\W_]*")


def is_cash(line: Line, price: float, currency: str | None) -> bool:
    """CASH and USD are tickers too, but then they have shares at a price that is neither 1 nor a rate."""
    if _CASH.fullmatch(line.ticker) and (line.shares == 1 or not looks_like_ticker(line.ticker)):
        return True
    has_shares = not math.isnan(line.shares)
    if has_shares and abs(price - 1) > 0.005:
        is_code = currency not in (None, line.ticker) and line.ticker in COMMON_CODES - _ALSO_TICKERS
        return is_code and is_usual(f"{line.ticker}{currency}", price)
    name = _label(line)
    if _CASH.fullmatch(name) or _CASH_SYMBOL.fullmatch(name):
        return True
    if _BANK_SWEEP.fullmatch(name) or _BANK_SWEEP.fullmatch(line.description):
        return True
    if name in ISO_CODES and (not has_shares or line.unit == name):
        return True
    return bool(_CASH.fullmatch(line.description)) and not (has_shares and math.isnan(price))


def cash_by_currency(cells: list[CashCell], lines: list[Line]) -> dict[str | None, Decimal]:
    """In whole units, by ISO code. None has the cash whose currency the file does not name."""
    lines = [line for line in lines if not is_total(line.name)] or lines
    balances = [balance for balance in map(_balance, lines) if not math.isnan(balance[0])]
    balances = balances or [_read_cell(cell.table, cell.column, cell.unit) for cell in cells]
    for cell, (amount, _) in zip(cells, balances, strict=False):
        if math.isnan(amount):
            raise cell.table.error("has no amount of cash. Fill it in, even if it is 0.", 0)
    amounts, signs = defaultdict(list), set()
    for amount, written in balances:
        currency, per_unit = whole_unit(quoted_unit(written) or written)
        amounts[currency if currency in ISO_CODES else None].append(amount / int(per_unit))
        if amount and currency and currency not in ISO_CODES:
            signs.add(currency)
    if len(signs) > 1 or not all(map(is_shared_sign, signs)):
        raise (lines[0] if lines else cells[0]).table.error(
            f"holds cash in {in_quotes(sorted(signs))}. Name each currency by its ISO code, such as USD."
        )
    return {currency: sum(parts, Decimal(0)) for currency, parts in amounts.items()}


def _label(line: Line) -> str:
    return line.name or next(filter(None, line.table.row(line.row)))


def _balance(line: Line) -> Balance:
    """In the currency that is held, where the line gives its value in another one too."""
    label = _label(line)
    named = _currency_in(label) or (_currency_in(line.description) if _CASH.fullmatch(label) else "")
    counts_money = bool(named and _ONLY_A_CURRENCY.fullmatch(label)) and abs(line.shares) not in (0, 1)
    if counts_money and not math.isnan(line.shares):
        return line.exact_shares, named
    if not math.isnan(line.worth):
        stated = quoted_unit(line.unit)
        if named and stated and whole_unit(stated)[0] != named and not quoted_unit(line.worth_unit):
            raise line.table.error(f"the cash may be in {named} or in {stated}. Name only one.", line.row)
        return line.exact_worth, _clearest(line.worth_unit, named, line.unit)
    if not math.isnan(line.shares):
        if line.price > 0:
            return line.exact_shares * Decimal(repr(line.price)), whole_unit(_clearest(line.unit, named))[0]
        return line.exact_shares, _clearest(line.shares_unit, named, line.unit)
    # Some brokers put the balance under another heading.
    table = line.table.take(slice(line.row, line.row + 1))
    found = [
        column
        for column, cell in enumerate(table.row(0))
        if is_number(cell) and "%" not in cell and "account" not in table.header[column].lower()
    ]
    if len(found) > 1:
        raise table.error("has several amounts of cash. Put the balance in the column of values.", 0)
    if not found:
        return Decimal("NaN"), ""
    return _read_cell(table, found[0], currency_in_name(table.header[found[0]]) or named or line.unit)


def _read_cell(table: Table, column: int, unit: str) -> Balance:
    numbers = read_numbers(table, [column])[0]
    return numbers.exact()[0], _clearest(numbers.currencies[0].as_py() if numbers.currencies else "", unit)


def _clearest(*units: str) -> str:
    """The first that names a currency, or else the first that is written at all, such as a bare $."""
    return next(filter(quoted_unit, units), next(filter(None, units), ""))


def _currency_in(label: str) -> str:
    """Among other words only the usual codes count, since ALL and TOP are currencies too."""
    match = _ONLY_A_CURRENCY.fullmatch(label)
    if match and match[3].upper() != "ALL" and (unit := quoted_unit(match[3])):
        return unit
    words = re.findall(r"[A-Za-z]*\$|[A-Za-z]+|[€£]", label)
    signs = (quoted_unit(word) for word in words if not word.isalpha())
    return next((word for word in words if word in COMMON_CODES), next(filter(None, signs), ""))
