"""Finding the lines of positions in a broker's export, among its other sections, totals and notes."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise

import numpy as np

from portfolio.files.cells.dates import is_date
from portfolio.files.cells.numbers import Numbers, is_absent, is_number, read_numbers
from portfolio.files.cells.table import Table
from portfolio.files.currencies import CURRENCY, currency_in_name, quoted_unit, whole_unit
from portfolio.files.layouts.brokers import in_common_words
from portfolio.files.layouts.roles import (
    Fields,
    find_column,
    fits,
    is_total,
    looks_like_ticker,
    missing_column,
    plain,
    rank,
    require_column,
)
from portfolio.units import Vector

_SHORT = re.compile(r"(?i)(sell |sold )?short|s|ss|sell|sold|sld")
_LONG = re.compile(r"(?i)long|l|b|buy|bought|bot")
_CASH_TITLE = re.compile(rf"(?i)\W*(?:({CURRENCY})[ _])?cash(?:[ _]?balance)?[\W_]*?(?:in )?({CURRENCY})?\W*")
_ACCOUNT_TITLE = re.compile(r"(?i)positions for account (.+?)(?: as of .*)?|account(?: number| id)?: *(.+)")
_BARE_TOTAL = re.compile(r"(?i)((\w+ )?(sub-?)?totals?|summe|gesamt)\s*(:|\(.*\))?")


@dataclass(frozen=True)
class CashCell:
    """A balance in a table of one row. `unit` is the currency that its label names, or ""."""

    table: Table
    column: int
    unit: str


@dataclass(frozen=True)
class Statement:
    """Tables of positions, and rows of cash that stand outside them.

    account: the one that a title names. A column of accounts overrides it.
    """

    positions: list[Table]
    cash: list[CashCell]
    account: str | None = None
    day: date | None = None


def locate_statements(table: Table) -> list[Statement]:
    rows = table.all_rows()
    if is_activity_statement(rows):
        statements = [_activity_statement(table, rows, *part) for part in activity_parts(rows)]
        if not any(statement.positions or statement.cash for statement in statements):
            raise table.error("has no section Open Positions and no Cash Report. Export it with both.")
        return statements
    headers = {at: in_common_words(table, row) for at, row in enumerate(rows) if _may_be_header(row)}
    headers = {at: header for at, header in headers.items() if _is_header(table, header)}
    if not headers:
        return [Statement([_without_header(table, rows)], [])]
    starts = list(headers)
    sections = {
        at: table.under(headers[at], at + 1, stop)
        for at, stop in pairwise([*starts, len(rows)])
        if not any(fits(name, "transaction") for name in rows[at]) or _has_market_value(rows[at])
    }
    if not sections:
        raise table.error("lists transactions, not positions. Export the positions instead.")
    titles = {at: [cell for cell in row if cell] for at, row in enumerate(rows[: starts[0]])}
    cash = [
        _cell(table, at, rows[at].index(cells[1]), label[1] or label[2] or "")
        for at, cells in titles.items()
        if len(cells) == 2 and (label := _CASH_TITLE.fullmatch(cells[0])) and is_number(cells[1])
    ]
    accounts = _titled_accounts(rows, list(sections))
    return [
        Statement([section], cash if index == 0 else [], account)
        for index, (section, account) in enumerate(zip(sections.values(), accounts, strict=True))
    ]


def _titled_accounts(rows: list[list[str]], headers: list[int]) -> list[str | None]:
    """Schwab names one account in its first line, and each of several in the line above its header."""
    lone = {at: cells[0] for at, row in enumerate(rows) if len(cells := list(filter(None, row))) == 1}
    named = {at: match[1] or match[2] for at in lone if (match := _ACCOUNT_TITLE.fullmatch(lone[at]))}
    named |= {
        at: row[1]
        for at, row in enumerate(rows)
        if len(row) > 1 and row[1] and not any(row[2:]) and rank(row[0], "account") is not None
        if not fits(row[1], "ticker", "shares") and at < headers[-1]
    }
    lists_all = any(plain(title).startswith("positionsforall") for title in lone.values())
    for header in headers:
        above = next((at for at in range(header - 1, -1, -1) if any(rows[at])), -1)
        # Any other title may be a kind of asset, but an account's ends in its number.
        if above in lone and (lists_all or re.search(r"(\.\.\.|[X*]{3}-?)\d{3,4}$", lone[above])):
            named.setdefault(above, lone[above])
    return [named.get(max((at for at in named if at < header), default=-1)) for header in headers]


def _may_be_header(row: list[str]) -> bool:
    return not any(cell[:1].isdigit() and is_number(cell) for cell in row)


def _has_market_value(header: list[str]) -> bool:
    return any(fits(name, "worth") and "val" in plain(name) for name in header)


def _is_header(table: Table, row: list[str]) -> bool:
    file_format = table.file_format
    tickers = {name for name in row if fits(name, "ticker", or_named=file_format.ticker_column)}
    shares = {name for name in row if fits(name, "shares", or_named=file_format.shares_column)}
    return bool(tickers and shares) and len(tickers | shares) > 1 and not any(map(is_number, row))


def _without_header(table: Table, rows: list[list[str]]) -> Table:
    """Lines of a ticker and a number need no header. Anything else must say which columns those are."""
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if full and all(is_number(row[1]) and not any(row[2:]) for row in full):
        return table.under(["ticker", "shares", *[""] * (len(table.columns) - 2)], 0)
    header = max(rows, key=lambda row: (not any(map(is_number, row)) and sum(map(bool, row)), len(set(row))))
    has_ticker = any(fits(name, "ticker", or_named=table.file_format.ticker_column) for name in header)
    raise missing_column(table.under(header, 0), "shares_column" if has_ticker else "ticker_column")


def _cell(table: Table, row: int, column: int, unit: str) -> CashCell:
    header = ["cash" if at == column else "" for at in range(len(table.columns))]
    return CashCell(table.under(header, row, row + 1), column, unit)


def _lists_positions(row: list[str]) -> bool:
    return plain(row[0]) in ("openpositions", "longopenpositions", "shortopenpositions")


def is_activity_statement(rows: list[list[str]]) -> bool:
    """Interactive Brokers begins each line with its section, and then Header, Data or Total."""
    return any(
        row[1:2] == ["Header"] and (_lists_positions(row) or plain(row[0]) in ("statement", "trades"))
        for row in rows
    )


def activity_parts(rows: list[list[str]]) -> list[tuple[str | None, dict[int, int]]]:
    """Each account of an activity statement, with the row of each of its headers and where that ends."""
    headers = [at for at, row in enumerate(rows) if row[1] == "Header"]
    parts: list[tuple[str | None, dict[int, int]]] = [(None, {})]
    for at, stop in pairwise([*headers, len(rows)]):
        for row in rows[at + 1 : stop] if plain(rows[at][0]) == "accountinformation" else ():
            if len(row) > 3 and plain(row[2]) == "account":
                parts.append((row[3], {}))
        parts[-1][1][at] = stop
    return parts[1:] or parts


def _activity_statement(
    table: Table, rows: list[list[str]], account: str | None, sections: dict[int, int]
) -> Statement:
    own = rows[min(sections) : max(sections.values())]
    base = next((row[3] for row in own if len(row) > 3 and plain(row[2]) == "basecurrency"), "")
    positions, parts, summaries, net_assets = [], [], [], []
    for at, stop in sections.items():
        header, body = rows[at], rows[at + 1 : stop]
        if _lists_positions(header):
            is_data = [row[:2] == [header[0], "Data"] for row in body]
            positions.append(table.under(header, at + 1, stop).take(is_data))
        for row, cells in enumerate(body, at + 1):
            names = list(map(plain, cells[:4]))
            if names[2:3] == ["endingcash"] and "Total" in header:
                if names[3] == "basecurrencysummary":
                    summaries.append(_cell(table, row, header.index("Total"), base))
                else:
                    parts.append(_cell(table, row, header.index("Total"), cells[3]))
            elif names[:3] == ["netassetvalue", "data", "cash"] and "Current Total" in header:
                net_assets.append(_cell(table, row, header.index("Current Total"), base))
    # Each of the later two is the sum of the parts, in the base currency.
    return Statement(positions, parts or summaries[-1:] or net_assets[-1:], account, _period_end(rows))


def _period_end(rows: list[list[str]]) -> date | None:
    period = next((row[3] for row in rows if row[:3] == ["Statement", "Data", "Period"]), "")
    try:
        return datetime.strptime(period.rpartition(" - ")[2], "%B %d, %Y").date()
    except ValueError:
        return None


@dataclass(frozen=True)
class Line:
    """A row's cells by role. Numbers are NaN where absent, and units are as written, or "".

    price: in whole units of `unit`, which is the price's own or else the row's.
    worth_unit, shares_unit: only what stands beside that number or in its header.
    exact_shares, exact_worth: with every digit that the file wrote.
    """

    table: Table
    row: int
    ticker: str
    description: str
    shares: float
    price: float
    worth: float
    unit: str
    worth_unit: str
    shares_unit: str
    exact_shares: Decimal
    exact_worth: Decimal
    account: str
    isin: str

    @property
    def name(self) -> str:
        return self.ticker or self.description


def read_lines(table: Table) -> Iterator[Line]:
    shares_column = require_column(table, "shares", "shares_column")
    names = {column: name for column, name in enumerate(table.header) if column != shares_column}
    ticker_column = find_column(table, "ticker", "ticker_column", names)
    assert ticker_column is not None
    price_column = find_column(table, "price", "price_column", names)
    worth_column, local_column = _worth_columns(table, names)
    wanted = (shares_column, price_column, worth_column)
    numeric = [column for column in wanted if column is not None]
    table = _entries(table, ticker_column, numeric)
    table.refuse_overflow()
    table = _without_lots(table, ticker_column, shares_column)
    table = _without_repeats(table, ticker_column, shares_column)
    read = dict(zip(numeric, read_numbers(table, numeric), strict=True))
    absent = Numbers(np.full(len(table.lines), np.nan))
    shares, price, worth = (absent if column is None else read[column] for column in wanted)
    descriptions = _texts(table, "description")
    currencies = _texts(table, "currency") if local_column is None else table.text(local_column)
    price_units, shares_units = _units(table, price_column, price), _units(table, shares_column, shares)
    worth_units = _units(table, worth_column, worth)
    if local_column is not None:
        currencies = worth_units = worth_units if local_column == worth_column else currencies
    signed = _signed(table, shares.values, names)
    exact_shares, exact_worth = replace(shares, values=signed).exact(), worth.exact()
    accounts, isins = _texts(table, "account"), _texts(table, "isin")
    for row, cell in enumerate(table.text(ticker_column)):
        ticker = "" if is_absent(cell) and not (cell.isalpha() and cell.isupper()) else cell
        stated = "" if is_absent(currencies[row]) else currencies[row]
        unit = price_units[row] if quoted_unit(price_units[row]) else stated or price_units[row]
        whole_price = price.values[row] / whole_unit(quoted_unit(unit) or unit)[1]
        numbers = float(signed[row]), float(whole_price), float(worth.values[row])
        units, exact = (unit, worth_units[row], shares_units[row]), (exact_shares[row], exact_worth[row])
        yield Line(table, row, ticker, descriptions[row], *numbers, *units, *exact, accounts[row], isins[row])


def _worth_columns(table: Table, names: Fields) -> tuple[int | None, int | None]:
    """The column of values, and that of their currencies where DEGIRO gives values in each one's own."""
    local = find_column(table, "local_worth", among=names)
    if local is not None:
        cells = table.sample[local]
        if any(map(quoted_unit, cells)) and names.get(local + 1) == "":
            return local + 1, local
        if any(is_number(cell) and quoted_unit(cell[:3]) for cell in cells):
            return local, local
    return find_column(table, "worth", among=names), None


def _units(table: Table, column: int | None, numbers: Numbers) -> list[str]:
    """The currency beside each number, unless the header's says more."""
    named = "" if column is None else currency_in_name(table.header[column]) or ""
    beside = numbers.currencies.to_pylist() if numbers.currencies else [""] * len(table.lines)
    return [unit if quoted_unit(unit) else named or unit for unit in beside]


def _texts(table: Table, role: str) -> list[str]:
    column = find_column(table, role)
    return [""] * len(table.lines) if column is None else table.text(column)


def _signed(table: Table, shares: Vector, names: Fields) -> Vector:
    column = find_column(table, "side", among=names)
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
        for row, detail in zip(table.rows(), details, strict=True)
    ]
    return table.take(keep)


def _without_lots(table: Table, ticker_column: int, shares_column: int) -> Table:
    """E*TRADE lists a position's lots under it, with the day of purchase or dashes in place of the ticker."""
    tickers = table.text(ticker_column)
    is_lot = np.array(
        [
            is_date(ticker) or (set(ticker) == {"-"} and not description)
            for ticker, description in zip(tickers, _texts(table, "description"), strict=True)
        ],
        dtype=bool,
    )
    if not is_lot.any():
        return table
    table.refuse_cells(is_lot[:1], ticker_column, "is no ticker. Fill it in, or remove the row.")
    shares = read_numbers(table, [shares_column])[0].values
    for position, stop in pairwise([*np.flatnonzero(~is_lot).tolist(), len(tickers)]):
        lots = shares[position + 1 : stop]
        if np.isnan(lots).all():
            is_lot[position + 1 : stop] = False
        elif not np.isclose(np.nansum(lots), shares[position], rtol=0, atol=0.001 * len(lots)):
            raise table.error(
                f"the rows under {tickers[position]} have no ticker, and as its lots they would add up to "
                f"{np.nansum(lots):.10g} shares, not its own number. Export the positions without lots.",
                position,
            )
    return table.take(~is_lot)


def _without_repeats(table: Table, ticker_column: int, shares_column: int) -> Table:
    """Interactive Brokers repeats the ticker on each lot, and may leave out the column that marks lots."""
    names = list(map(plain, table.header))
    is_activity = _lists_positions(table.header)
    if not (is_activity or {"markprice", "conid"} & set(names)) or all(_texts(table, "detail")):
        return table
    opened = next((table.text(at) for at, name in enumerate(names) if name in ("open", "opendatetime")), None)
    shares, keep = read_numbers(table, [shares_column])[0].values, np.ones(len(table.lines), dtype=bool)
    positions = defaultdict(list)
    keys = zip(_texts(table, "account"), table.text(ticker_column), _texts(table, "currency"), strict=True)
    for row, key in enumerate(keys):
        positions[key].append(row)
    for (_, ticker, _), (first, *rest) in positions.items():
        if not rest or (opened and not is_absent(opened[first])):
            continue
        adds_up = math.isclose(shares[first], shares[rest].sum(), abs_tol=0.001)
        has_summary = is_activity or bool(opened and not is_absent(opened[rest[0]]))
        if adds_up != has_summary:
            raise table.error(
                f"{ticker} is listed {len(rest) + 1} times, and the rows may be its lots or may count them "
                "twice. Export the positions without lots, or with the level of detail.",
                first,
            )
        keep[rest] = not adds_up
    return table.take(keep)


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
