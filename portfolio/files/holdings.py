"""Positions and cash from a broker's export or a hand-made sheet."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Self

import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cash import cash_by_currency, is_cash
from portfolio.files.cells.loading import open_table, table_of_frame
from portfolio.files.currencies import ISO_CODES, is_shared_sign, quoted_unit, whole_unit
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.flex import flex_positions, is_xml
from portfolio.files.layouts.statements import CashCell, Line, Statement, locate_statements, read_lines
from portfolio.files.listing import Listing
from portfolio.files.securities import Securities


@dataclass(frozen=True)
class AccountPositions:
    """What one account holds, with the digits that the file wrote. Shorts are negative.

    account, day: as the file states them, if it does.
    cash: by ISO code; under None where the file names no currency. Empty where no row gives any.
    prices, currencies: by ticker, where the file gives them. Prices are in whole units.
    """

    account: str | None = None
    day: date | None = None
    shares: dict[str, Decimal] = field(default_factory=dict)
    cash: dict[str | None, Decimal] = field(default_factory=dict)
    prices: dict[str, float] = field(default_factory=dict)
    currencies: dict[str, str] = field(default_factory=dict)

    @classmethod
    def combined(cls, accounts: Iterable[Self]) -> Self:
        """Several of a broker's accounts that are managed as one."""
        whole = cls()
        for each in accounts:
            for ticker, count in each.shares.items():
                whole.shares[ticker] = whole.shares.get(ticker, 0) + count
            for currency, amount in each.cash.items():
                whole.cash[currency] = whole.cash.get(currency, 0) + amount
            for ticker, code in each.currencies.items():
                if whole.currencies.setdefault(ticker, code) != code:
                    raise InputError(f"{ticker} is held in {code} and in {whole.currencies[ticker]}.")
            whole.prices.update(each.prices)
        return whole


def read_positions(
    source: Path | pd.DataFrame,
    file_format: FileFormat | None = None,
    tickers: Collection[str] = (),
    listings: Mapping[str, Listing] | None = None,
) -> list[AccountPositions]:
    """Each account of a file, with its lots summed. A position without a ticker goes by its description.

    A money fund is cash, unless it is among `tickers`. ISINs are matched through `listings`.
    """
    file_format = file_format or FileFormat()
    if isinstance(source, pd.DataFrame):
        statements = locate_statements(table_of_frame(source, "positions", file_format))
    elif is_xml(source):
        statements = flex_positions(source, file_format)
    else:
        statements = open_table(source, file_format, locate_statements)
    securities = Securities(listings or {}, frozenset(tickers))
    accounts = [_positions(account, part, securities) for account, part in _by_account(statements).items()]
    if not any(each.shares or each.cash for each in accounts):
        name = "positions" if isinstance(source, pd.DataFrame) else source
        raise InputError(f"{name}: lists no positions and no cash. For an empty account, add CASH,0.")
    return accounts


@dataclass
class _Part:
    lines: list[Line] = field(default_factory=list)
    cash: list[CashCell] = field(default_factory=list)
    day: date | None = None


def _by_account(statements: list[Statement]) -> dict[str | None, _Part]:
    parts: defaultdict[str | None, _Part] = defaultdict(_Part)
    for statement in statements:
        lines = [line for table in statement.positions for line in read_lines(table)]
        accounts = {line.account for line in lines if line.account}
        if len(accounts) > 1 and statement.cash:
            raise statement.cash[0].table.error(
                "gives the cash of several accounts together. Give each account's cash with its positions.", 0
            )
        usual = accounts.pop() if len(accounts) == 1 else None if accounts else statement.account
        for line in lines:
            parts[line.account or usual].lines.append(line)
        parts[usual].cash += statement.cash
        parts[usual].day = statement.day
    if None in parts and len(parts) > 1:
        stray = parts.pop(None)
        if len(parts) == 1:
            (only,) = parts.values()
            only.lines += stray.lines
            only.cash += stray.cash
        elif first := next((line for line in stray.lines if not _is_bare_total(line)), None):
            raise first.table.error("names no account, in a file of several. Fill it in.", first.row)
        elif stray.cash:
            raise stray.cash[0].table.error("gives cash of no account, in a file of several. Move it.", 0)
    return parts


def _positions(account: str | None, part: _Part, securities: Securities) -> AccountPositions:
    held, cash_lines = AccountPositions(account, part.day), []
    for line in part.lines:
        price, currency = _price(line)
        if is_cash(line, price, currency) and not _is_listed_fund(line, securities.in_use):
            cash_lines.append(line)
        elif _is_position(line):
            try:
                name = securities.ticker(line.ticker, line.isin, currency) or line.description
            except InputError as error:
                raise line.table.error(str(error), line.row) from None
            held.shares[name] = held.shares.get(name, 0) + line.exact_shares
            if price > 0:
                held.prices[name] = price
            if currency and held.currencies.setdefault(name, currency) != currency:
                raise line.table.error(
                    f"{name} is in {currency} here and in {held.currencies[name]} above. "
                    "Give each listing a ticker of its own.",
                    line.row,
                )
    held.cash.update(cash_by_currency(part.cash, cash_lines))
    return held


def _is_bare_total(line: Line) -> bool:
    is_last = line.row == len(line.table.lines) - 1
    return is_last and not line.name and math.isnan(line.shares) and math.isnan(line.price)


def _is_listed_fund(line: Line, tickers: Collection[str]) -> bool:
    return line.ticker in tickers and line.ticker != "CASH" and line.ticker not in ISO_CODES


def _is_position(line: Line) -> bool:
    table = line.table
    if _is_bare_total(line):
        return False
    if not (line.name or line.isin):
        raise table.error("has a position but no ticker. Fill it in, or remove the row.", line.row)
    if math.isnan(line.shares):
        if line.worth == 0:
            return False
        raise table.error(
            f"{line.name!r:.60} has no number of shares. Fill it in, or remove the row.", line.row
        )
    if line.unit and not (quoted_unit(line.unit) or is_shared_sign(line.unit)):
        raise table.error(f"{line.unit!r:.60} is not a currency. Write an ISO code such as USD.", line.row)
    if line.shares > 0 > line.worth:
        raise table.error(
            f"{line.name} has a negative value. If it is short, make its shares negative.", line.row
        )
    return True


def _price(line: Line) -> tuple[float, str | None]:
    """With its currency. Options and bonds are quoted per another unit than is held; the value tells."""
    currency, per_unit = _currency(line.unit)
    worth_currency, worth_per_unit = _currency(line.worth_unit or line.unit)
    implied = abs(line.worth / line.shares) / worth_per_unit if line.shares else math.nan
    if not line.price > 0:
        return implied, worth_currency if implied > 0 and quoted_unit(line.worth_unit) else currency
    # Beside a price in pence, the value may be in pence or in pounds.
    if per_unit > 1 or (currency and worth_currency and currency != worth_currency):
        return line.price, currency
    powers_of_ten = math.log10(implied / line.price) if implied > 0 else 0
    is_other_unit = round(powers_of_ten) and abs(powers_of_ten - round(powers_of_ten)) < 0.01
    return implied if is_other_unit else line.price, currency


def _currency(written: str) -> tuple[str | None, float]:
    unit = quoted_unit(written)
    return (None, 1.0) if unit is None else whole_unit(unit)
