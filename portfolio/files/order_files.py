"""Orders as files that a person or a broker's program takes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.currencies import whole_unit
from portfolio.files.listing import InstrumentKind
from portfolio.files.securities import without_venue
from portfolio.files.writing import write_csv
from portfolio.validation import suggest
from portfolio.wording import first_few


@dataclass(frozen=True)
class _Column:
    """The first of `sources` that is filled, as `spelling` writes it; or else `otherwise`.

    Without `otherwise`, an order that has none of them is refused.
    """

    sources: tuple[str, ...] = ()
    spelling: Callable[[str], str] | None = None
    otherwise: str | None = ""


def _in_full(number: str) -> str:
    """Never as 1e-06 or 100.0."""
    return np.format_float_positional(round(float(number), 10), trim="-")


def _ibkr_symbol(ticker: str) -> str:
    """AIR for AIR.PA, BRK B for BRK-B, and 700 for 0700.HK."""
    symbol = without_venue(ticker)
    if ticker.endswith(".HK"):
        return symbol.lstrip("0")
    return symbol.replace("-", " ").replace(".", " ") if symbol == ticker else symbol.replace("-", ".")


def _ibkr_type(kind: str) -> str:
    if kind in (InstrumentKind.CRYPTO, InstrumentKind.FUND):
        raise InputError(
            f"The basket is written for shares and exchange-traded funds, but one order is for a {kind}. "
            "Write the plain order file instead."
        )
    return "STK"


def _ibkr_account(number: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{1,3}\d+[A-Za-z]?", number):
        raise InputError(
            "The basket needs each account's number at Interactive Brokers, such as U1234567, and "
            f"{number!r:.40} is none. Give the account that `number`."
        )
    return number.upper()


ORDER_LAYOUTS: Mapping[str, Mapping[str, _Column]] = {
    "rebalancer": {
        "ticker": _Column(("ticker",)),
        "side": _Column(("side",)),
        "shares": _Column(("shares",), _in_full),
        **{name: _Column((name,)) for name in ("price", "value", "fee", "share_of_volume", "note")},
        **{name: _Column((name,)) for name in ("currency", "account", "isin", "action", "order_id")},
    },
    "ibkr": {
        "Action": _Column(("side",), str.upper, None),
        "Quantity": _Column(("shares",), _in_full, None),
        "Symbol": _Column(("ticker",), _ibkr_symbol, None),
        "SecType": _Column(("kind",), _ibkr_type, "STK"),
        "Exchange": _Column(otherwise="SMART"),
        "Currency": _Column(("currency",), lambda unit: whole_unit(unit)[0], None),
        "TimeInForce": _Column(otherwise="DAY"),
        "OrderType": _Column(otherwise="MKT"),
        "Account": _Column(("broker_account", "account"), _ibkr_account),
        "OrderRef": _Column(("order_id",)),
    },
}


def write_orders(orders: pd.DataFrame, target: Path | str | IO[str], layout: str = "rebalancer") -> None:
    """`orders` has a row for each order, and columns as the layouts' sources name them."""
    if layout not in ORDER_LAYOUTS:
        raise InputError(f"{layout!r} is not a layout of orders. {suggest(layout, ORDER_LAYOUTS)}")
    orders = orders.reset_index(drop=orders.index.name is None)
    columns = {name: _cells(orders, layout, column) for name, column in ORDER_LAYOUTS[layout].items()}
    write_csv(pd.DataFrame(columns), target)


def _cells(orders: pd.DataFrame, layout: str, column: _Column) -> pd.Series:
    cells = pd.Series(None, orders.index, dtype=object)
    for source in filter(orders.__contains__, column.sources):
        cells = cells.where(cells.notna(), orders[source].where(orders[source] != ""))
    if column.otherwise is None and cells.isna().any():
        tickers = first_few(list(orders["ticker"][cells.isna()].unique()), 5)
        raise InputError(
            f"The layout {layout} needs the {column.sources[0]} of {tickers}. Give it among the instruments."
        )
    if column.spelling:
        cells = cells.map({cell: column.spelling(str(cell)) for cell in cells.dropna().unique()})
    return cells.astype(object).where(cells.notna(), column.otherwise)
