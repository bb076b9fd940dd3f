"""Executed trades, and other movements of cash, from a broker's history or a plain table."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.cells.dates import read_days
from portfolio.files.cells.loading import open_table, table_of_frame
from portfolio.files.cells.numbers import Numbers, is_absent, read_numbers
from portfolio.files.cells.table import Table, is_text
from portfolio.files.currencies import currency_in_name, is_shared_sign, quoted_unit, whole_unit
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.brokers import HistoryLayout, column_of
from portfolio.files.layouts.flex import flex_history, is_xml
from portfolio.files.layouts.histories import History, in_layout, locate_histories
from portfolio.files.layouts.roles import find_column, plain
from portfolio.files.listing import Listing
from portfolio.files.securities import Securities

# Amounts by ISO code, and under None where the file names no currency.
Money = dict[str | None, Decimal]

# Interactive Brokers' kinds of asset whose price is not paid on the day.
_MARGINED = ("fut", "futures", "cfd", "cfds")
# A trade is settled in whole cents.
_CENT = Decimal("0.01")
# A spreadsheet saves a long id as 1.23457E+11, which many rows then share.
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d+")


@dataclass(frozen=True)
class Fill:
    """Sales have negative shares. An exchange of currencies has no ticker and no shares.

    price: in whole units of `currency`.
    fees: a charge is positive.
    cash: the whole change, with the fees.
    order_id: ours, where the broker gives it back.
    key: the same for the same fill in any export of this kind.
    export: that kind, which is the layout and what it knows a row by.
    """

    account: str | None
    day: date
    ticker: str
    shares: Decimal
    price: Decimal
    currency: str | None
    fees: Money
    cash: Money
    broker_id: str | None
    order_id: str | None
    key: str
    export: str = ""


@dataclass(frozen=True)
class CashEntry:
    """`kind` is flow, dividend, interest or fee. `amount` is the change of cash."""

    account: str | None
    day: date
    kind: str
    ticker: str | None
    amount: Decimal
    currency: str | None
    key: str
    export: str = ""


Entry = TypeVar("Entry", Fill, CashEntry)


def read_fills(
    source: Path | pd.DataFrame,
    file_format: FileFormat | None = None,
    listings: Mapping[str, Listing] | None = None,
    tickers: Collection[str] = (),
    day: date | None = None,
) -> list[Fill]:
    """In the file's order. `day` is that of a table without dates. `tickers` are the portfolios'."""
    securities = Securities(listings or {}, frozenset(tickers))
    parts = (
        _Rows(history.of_kinds("buy", "sell", "trade"), securities) for history in _open(source, file_format)
    )
    return _with_unique_keys([fill for rows in parts for fill in rows.fills(day)])


def read_cash_entries(
    source: Path | pd.DataFrame,
    file_format: FileFormat | None = None,
    listings: Mapping[str, Listing] | None = None,
    tickers: Collection[str] = (),
) -> list[CashEntry]:
    """The deposits, withdrawals, dividends, interest and fees that stand beside a broker's fills."""
    securities = Securities(listings or {}, frozenset(tickers))
    kinds = ("flow", "withdrawal", "dividend", "interest", "fee")
    parts = (_Rows(history.of_kinds(*kinds), securities) for history in _open(source, file_format))
    return _with_unique_keys([entry for rows in parts for entry in rows.cash_entries()])


def _open(source: Path | pd.DataFrame, file_format: FileFormat | None) -> list[History]:
    file_format = file_format or FileFormat()
    if isinstance(source, pd.DataFrame):
        return locate_histories(table_of_frame(source, "fills", file_format))
    if is_xml(source):
        return [in_layout(table) for table in flex_history(source, file_format)]
    return open_table(source, file_format, locate_histories)


def _key(*parts: object) -> str:
    """A spreadsheet saves 10.50 as 10.5."""
    return " ".join(str(part.normalize() if isinstance(part, Decimal) else part) for part in parts)


def _with_unique_keys(entries: list[Entry]) -> list[Entry]:
    """Two rows that are alike are two trades, so their keys must differ; unless they have one id."""
    seen: Counter[tuple[str | None, str]] = Counter()
    kept = []
    for entry in entries:
        seen[entry.account, entry.key] += 1
        if (count := seen[entry.account, entry.key]) == 1 or not is_known_by_id(entry):
            kept.append(replace(entry, key=hashlib.sha256(f"{entry.key} {count}".encode()).hexdigest()[:32]))
    return kept


def is_known_by_id(row: Fill | CashEntry) -> bool:
    """A mere reference may be that of an order, which several fills share."""
    return row.export.endswith("id")


def _by_currency(*amounts: tuple[Decimal, str | None]) -> Money:
    total: Money = {}
    for amount, currency in amounts:
        if amount and not amount.is_nan():
            total[currency] = total.get(currency, 0) + amount
    return total


@dataclass(frozen=True)
class _Rows:
    history: History
    securities: Securities

    @property
    def table(self) -> Table:
        return self.history.table

    @property
    def layout(self) -> HistoryLayout:
        return self.history.layout

    def fills(self, day: date | None) -> Iterator[Fill]:
        table, layout, columns = self.table, self.layout, self.history.columns
        if not len(table.lines):
            return
        days, shares = self._days(day), self._signed_shares()
        prices = self._amounts(self.history.required("price"))
        currencies = [currency for _, currency in prices]
        charges = [self._amounts(column, currencies) for column in self.history.fee_columns]
        gross, net = (self._amounts(columns[role], currencies) for role in ("gross", "net"))
        multipliers = self._exact(column_of(table.header, "multiplier"))
        categories = list(map(plain, self._texts(column_of(table.header, "asset(category|class)"))))
        order_ids = self._texts(columns["order_id"])
        for row, (price, currency) in enumerate(prices):
            if price.is_nan() or price < 0:
                raise table.cell_error(row, self.history.required("price"), "is no price. Fill it in.")
            count, symbol, is_ibkr = shares[row], self._symbols[row], layout.is_signed
            fees = _by_currency(
                *((-each[row][0] if is_ibkr else abs(each[row][0]), each[row][1]) for each in charges)
            )
            paid = gross[row][0]
            if paid.is_nan():
                paid = -count * price * (1 if multipliers[row].is_nan() else multipliers[row])
                paid = paid.quantize(_CENT, ROUND_HALF_UP, Context(prec=MAX_PREC))
            moved = [(-fee, code) for code, fee in fees.items()]
            if not is_ibkr and not net[row][0].is_nan():
                is_income = count < 0 and (net[row][0] > 0 or paid > fees.get(currency, 0))
                moved = [(abs(net[row][0]) * (1 if is_income else -1), net[row][1])]
            elif not is_ibkr or categories[row] not in _MARGINED:
                moved.insert(0, (paid, currency))
            key = _key(self._identity(row), days[row], count, price)
            if is_ibkr and categories[row] in ("cash", "forex"):
                ticker, count, moved = "", Decimal(0), [(count, symbol.partition(".")[0]), *moved]
            elif not (ticker := self._ticker(row, currency)):
                raise table.error("has a trade but no ticker. Fill it in, or remove the row.", row)
            ids = self._ids[row] or None, order_ids[row] or None
            yield Fill(
                self._accounts[row],
                days[row],
                ticker,
                count,
                price,
                currency,
                fees,
                _by_currency(*moved),
                *ids,
                key,
                self._export(row),
            )

    def cash_entries(self) -> Iterator[CashEntry]:
        if not len(self.table.lines):
            return
        days, column = self._days(None), self.history.required("amount")
        for row, (amount, currency) in enumerate(self._amounts(column)):
            if amount.is_nan():
                raise self.table.cell_error(row, column, "is no amount. Fill it in.")
            if (kind := self.history.kinds[row]) == "withdrawal":
                kind, amount = "flow", -abs(amount)
            elif kind == "fee" and not self.layout.is_signed:
                amount = -abs(amount)
            try:
                ticker = self._ticker(row, None) or None
            except InputError:  # The money counts, whichever listing paid it.
                ticker = None
            key = _key(self._identity(row), days[row], kind, amount, currency)
            yield CashEntry(
                self._accounts[row], days[row], kind, ticker, amount, currency, key, self._export(row)
            )

    def _identity(self, row: int) -> str:
        """A later export may give an old row its security's new symbol."""
        return self._ids[row] or (self._isins[row] or self._symbols[row]).upper()

    def _export(self, row: int) -> str:
        known_by = "isin" if self._isins[row] else "symbol"
        return f"{self.layout.known_by} {self._id_column if self._ids[row] else known_by}".strip()

    def _signed_shares(self) -> list[Decimal]:
        column = self.history.required("shares")
        shares = self._exact(column)
        for row, (count, kind) in enumerate(zip(shares, self.history.kinds, strict=True)):
            if count.is_nan():
                raise self.table.cell_error(row, column, "is no number of shares. Fill it in.")
            if kind == "buy" and count < 0:
                raise self.table.cell_error(
                    row, column, "is negative, but the row is a purchase. Correct one."
                )
            shares[row] = -abs(count) if kind == "sell" else count
        return shares

    def _days(self, day: date | None) -> list[date]:
        if day is not None and self.history.columns["day"] is None:
            return [day] * len(self.table.lines)
        table, column = self.table, self.history.required("day")
        if self.layout.is_signed and is_text(table.columns[column]):
            # Interactive Brokers puts a semicolon, a comma or nothing before the time.
            cells = pc.replace_substring_regex(table.columns[column], r"[;, ]*\d\d:?\d\d:?\d\d( \w+)?$", "")
            cells = pc.if_else(pc.less(pc.utf8_length(cells), 8), table.columns[column], cells)
            table = replace(table, columns=[*table.columns[:column], cells, *table.columns[column + 1 :]])
        return read_days(table, column)

    def _ticker(self, row: int, currency: str | None) -> str:
        try:
            return self.securities.ticker(self._symbols[row], self._isins[row], currency)
        except InputError as error:
            raise self.table.error(str(error), row) from None

    def _amounts(
        self, column: int | None, usual: list[str | None] | None = None
    ) -> list[tuple[Decimal, str | None]]:
        """In whole units, each with its currency. Where the file names none, that is the `usual` one."""
        table, amounts = self.table, self._exact(column)
        if column is None:
            return [(amount, None) for amount in amounts]
        name, beside = plain(table.header[column]), self._numbers[column].currencies
        places = [
            beside.to_pylist() if beside else self._texts(None),
            self._texts(column_of(table.header, f"currency{name}|{name}(currency|ccy)")),
            [currency_in_name(table.header[column]) or ""] * len(amounts),
            self._texts(self.history.columns["currency"] if usual is None else None),
        ]
        found = []
        for row, (amount, *units) in enumerate(zip(amounts, *places, strict=True)):
            written = next((unit for unit in units if unit and not is_shared_sign(unit)), "")
            if written and not quoted_unit(written):
                raise table.error(f"{written!r:.60} is not a currency. Write an ISO code such as USD.", row)
            currency, per_unit = whole_unit(quoted_unit(written) or "")
            found.append((amount / int(per_unit), currency or (usual[row] if usual else None)))
        return found

    def _exact(self, column: int | None) -> list[Decimal]:
        return [Decimal("NaN")] * len(self.table.lines) if column is None else self._numbers[column].exact()

    def _texts(self, column: int | None) -> list[str]:
        if column is None:
            return [""] * len(self.table.lines)
        return ["" if is_absent(cell) and not cell.isalpha() else cell for cell in self.table.text(column)]

    @cached_property
    def _numbers(self) -> dict[int, Numbers]:
        """Read together, since they share a decimal mark."""
        roles = [self.history.columns[role] for role in ("shares", "price", "gross", "net", "amount")]
        wanted = [*roles, *self.history.fee_columns, column_of(self.table.header, "multiplier")]
        columns = list(dict.fromkeys(column for column in wanted if column is not None))
        return dict(zip(columns, read_numbers(self.table, columns), strict=True))

    @cached_property
    def _symbols(self) -> list[str]:
        return self._texts(self.history.columns["ticker"])

    @cached_property
    def _isins(self) -> list[str]:
        return self._texts(find_column(self.table, "isin"))

    @cached_property
    def _ids(self) -> list[str]:
        """Each row's best id, since a cancellation has only a lesser one."""
        columns = [self._texts(column_of(self.table.header, each)) for each in self.layout.broker_id]
        best = (next(filter(None, ids), "") for ids in zip(*columns, strict=True))
        return ["" if _ROUNDED_ID.fullmatch(each) else each for each in best]

    @cached_property
    def _id_column(self) -> str:
        column = column_of(self.table.header, *self.layout.broker_id)
        return "" if column is None else plain(self.table.header[column])

    @cached_property
    def _accounts(self) -> list[str | None]:
        accounts = [cell or self.history.account for cell in self._texts(find_column(self.table, "account"))]
        if None in accounts and any(accounts):
            raise self.table.error(
                "names no account, though other rows do. Fill it in.", accounts.index(None)
            )
        return accounts
