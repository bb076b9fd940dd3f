"""The currency that each price is written in, and pence into pounds."""

import numpy as np
import pandas as pd
import pyarrow as pa

from portfolio.files.currencies import currency_in_name, whole_unit
from portfolio.files.numbers import Numbers, is_absent
from portfolio.files.table import Table, distinct_texts
from portfolio.units import Indices, Vector


def written_currencies(
    table: Table, columns: dict[str, int], role: str, numbers: Numbers
) -> pa.ChunkedArray | None:
    """The currency of each row: from a column of them, from signs beside the prices, or from the header."""
    if "currency" in columns:
        return table.columns[columns["currency"]]
    if numbers.currencies is None and (currency := currency_in_name(table.header[columns[role]])):
        return pa.chunked_array([pa.repeat(currency, len(table.lines))])
    return numbers.currencies


def to_whole_units(
    table: Table, prices: Vector, written: pa.ChunkedArray | None, tickers: list[str], codes: Indices | None
) -> dict[str, str]:
    """Turn pence into pounds in place, and give each ticker's currency."""
    if written is None:
        return {}
    spellings, which = distinct_texts(written)
    owners = np.zeros(len(which), dtype=np.intp) if codes is None else codes
    stated = np.array([not is_absent(spelling) for spelling in spellings])[which]
    if not stated.all():
        # A row that gives no currency has that of the ticker's neighbouring rows.
        carried = pd.Series(np.where(stated, which, np.nan)).groupby(owners).ffill().groupby(owners).bfill()
        which = carried.fillna(pd.Series(which)).to_numpy(dtype=np.intp)
    units = [whole_unit(spelling) for spelling in spellings]
    prices /= np.array([per_unit for _, per_unit in units])[which]
    currencies: dict[str, str] = {}
    for pair in pd.unique((owners * len(units) + which)[stated]):
        ticker, (currency, _) = tickers[pair // len(units)], units[pair % len(units)]
        if currencies.setdefault(ticker, currency) != currency:
            raise table.error(f"{ticker} has prices in {currencies[ticker]} and in {currency}. Keep to one.")
    return currencies
