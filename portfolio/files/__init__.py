"""Users' files: prices, rates, instruments, holdings, lists and signals, from CSV, Excel and Parquet.

`cells` loads a table, `layouts` finds its rows and columns, `bars` applies what stands beside the prices,
and a module for each kind of file reads it. Those of accounts (`holdings`, `fills` and `order_files`) are
left out below, since most commands have no use for them.
"""

from portfolio.files.actions import actions_from_frame, read_actions
from portfolio.files.file_format import FileFormat, FileSetting
from portfolio.files.groups import read_groups
from portfolio.files.instruments import instruments_from_frame, read_instruments
from portfolio.files.lists import read_membership, read_tickers
from portfolio.files.prices import quotes_from_frame, read_prices, read_quotes, read_volume
from portfolio.files.rates import rates_from_frame, read_rates
from portfolio.files.writing import write_csv

__all__ = [
    "FileFormat",
    "FileSetting",
    "actions_from_frame",
    "instruments_from_frame",
    "quotes_from_frame",
    "rates_from_frame",
    "read_actions",
    "read_groups",
    "read_instruments",
    "read_membership",
    "read_prices",
    "read_quotes",
    "read_rates",
    "read_tickers",
    "read_volume",
    "write_csv",
]
