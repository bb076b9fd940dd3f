"""Finding the tables of positions in a broker's export, among its other sections."""

from dataclasses import dataclass

import numpy as np

from portfolio.files.names import fits, is_named, missing_column, plain
from portfolio.files.numbers import is_number
from portfolio.files.table import Table


@dataclass(frozen=True)
class Statement:
    """A table of positions for each account or kind of asset, and rows of cash that stand outside them."""

    positions: list[Table]
    cash: list[Table]


def locate_statement(table: Table) -> Statement:
    rows = table.all_rows()
    if any(row[1:2] == ["Header"] and _lists_positions(row) for row in rows):
        return _activity_statement(table, rows)
    headers = [at for at, row in enumerate(rows) if _is_header(table, row)]
    if not headers:
        return Statement([_without_header(table, rows)], [])
    sections = [
        table.under(rows[at], at + 1, stop)
        for at, stop in zip(headers, [*headers[1:], None], strict=True)
        if not any(fits(name, "transaction") for name in rows[at]) or _has_market_value(rows[at])
    ]
    if not sections:
        raise table.error("lists transactions, not positions. Export the positions instead.")
    titles = {at: [cell for cell in row if cell] for at, row in enumerate(rows[: headers[0]])}
    cash = [
        _cell(table, at, rows[at].index(cells[1]))
        for at, cells in titles.items()
        if len(cells) == 2 and plain(cells[0]) in ("cash", "cashbalance") and is_number(cells[1])
    ]
    return Statement(sections, cash)


def _has_market_value(header: list[str]) -> bool:
    return any(fits(name, "worth") and "val" in plain(name) for name in header)


def _is_header(table: Table, row: list[str]) -> bool:
    file_format = table.file_format
    tickers = {name for name in row if fits(name, "ticker") or is_named(name, file_format.ticker_column)}
    shares = {name for name in row if fits(name, "shares") or is_named(name, file_format.shares_column)}
    return bool(tickers and shares) and len(tickers | shares) > 1 and not any(map(is_number, row))


def _without_header(table: Table, rows: list[list[str]]) -> Table:
    """Lines of a ticker and a number need no header. Anything else must say which columns those are."""
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if full and all(is_number(row[1]) and not any(row[2:]) for row in full):
        return table.under(["ticker", "shares", *[""] * (len(table.columns) - 2)], 0)
    header = max(rows, key=lambda row: (not any(map(is_number, row)) and sum(map(bool, row)), len(set(row))))
    has_ticker = any(
        fits(name, "ticker") or is_named(name, table.file_format.ticker_column) for name in header
    )
    raise missing_column(table.under(header, 0), "shares_column" if has_ticker else "ticker_column")


def _cell(table: Table, row: int, column: int) -> Table:
    """One row, with its column of cash named."""
    return table.under(["cash" if at == column else "" for at in range(len(table.columns))], row, row + 1)


def _lists_positions(row: list[str]) -> bool:
    return plain(row[0]) in ("openpositions", "longopenpositions", "shortopenpositions")


def _activity_statement(table: Table, rows: list[list[str]]) -> Statement:
    """Interactive Brokers begins each line with its section, and then Header, Data or Total."""
    headers = [at for at, row in enumerate(rows) if row[1] == "Header"]
    positions, balances = [], {}
    for at, stop in zip(headers, [*headers[1:], len(rows)], strict=True):
        header, body = rows[at], rows[at + 1 : stop]
        if _lists_positions(header):
            is_data = np.array([row[:2] == [header[0], "Data"] for row in body], dtype=bool)
            positions.append(table.under(header, at + 1, stop).take(is_data))
        for row, cells in enumerate(body, at + 1):
            names = list(map(plain, cells[:4]))
            if names[2:4] == ["endingcash", "basecurrencysummary"] and "Total" in header:
                balances["report"] = _cell(table, row, header.index("Total"))
            elif names[:3] == ["netassetvalue", "data", "cash"] and "Current Total" in header:
                balances["summary"] = _cell(table, row, header.index("Current Total"))
    return Statement(positions, list(balances.values())[:1])
