"""Which instrument each row of a table is of: its ticker, its identity and its exchange series."""

import re

import numpy as np
import pandas as pd

from portfolio.files.cells.dates import Stamps
from portfolio.files.cells.numbers import is_absent
from portfolio.files.cells.table import Table, distinct_texts
from portfolio.files.layouts.roles import find_column, plain
from portfolio.files.layouts.shapes import Layout
from portfolio.units import Indices, Mask

# India's exchange lists a company's bonds and block deals under its ticker too. These are its series of
# shares and fund units; a share under surveillance moves from EQ to one of the next two for a while.
_SHARE_SERIES = ("EQ", "BE", "BZ", "SM", "ST", "SZ", "RR", "IV")
_SCHEME = re.compile("permno|gvkey|figi|isin|cusip|sedol")
# Spreadsheets drop the zeros in front of these codes.
_DIGITS = {"GVKEY": 6, "IID": 2, "CUSIP": 8, "SEDOL": 7}


def listings_of_rows(table: Table, layout: Layout) -> tuple[list[str], list[str], Indices]:
    """Pairs of ticker and identity, and which pair each row's first series is of. Others follow in order."""
    if layout.ticker_column is None:
        tickers, codes = list(layout.series), np.zeros(len(table.lines), dtype=np.intp)
    else:
        tickers, codes = distinct_texts(table.columns[layout.ticker_column])
    identities = [""] * len(tickers)
    for column in layout.identity_columns:
        texts, which = distinct_texts(table.columns[column])
        scheme = _scheme(table.header[column])
        written = [_code(text, scheme) for text in texts]
        codes, pairs = pd.factorize(codes * len(texts) + which)
        old, new = np.divmod(pairs, len(texts))
        tickers = [tickers[at] for at in old]
        identities = [_extended(identities[at], scheme, written[to]) for at, to in zip(old, new, strict=True)]
    if layout.identity_columns:
        # Several spellings may have become one code.
        position: dict[tuple[str, str], int] = {}
        same = [position.setdefault(pair, len(position)) for pair in zip(tickers, identities, strict=True)]
        tickers, identities = map(list, zip(*position, strict=True))
        codes = np.array(same)[codes]
    if layout.ticker_column is not None and "" in tickers:
        nameless = np.array([not any(pair) for pair in zip(tickers, identities, strict=True)])
        problem = "is no ticker. Fill it in, or set ticker_column."
        table.refuse_cells(nameless[codes], layout.ticker_column, problem)
    return tickers, identities, codes


def _scheme(name: str) -> str:
    known = _SCHEME.search(plain(name))
    return (known[0] if known else plain(name)).upper()


def _code(text: str, scheme: str) -> str:
    # A code that passed for a number may have gained thousands separators or decimals.
    code = text.upper()
    if re.fullmatch(r"\d{1,3}([.,'\s]\d{3})+", code):
        code = re.sub(r"\D", "", code)
    code = re.sub(r"[.,]0+$", "", code)
    # A spreadsheet rounds a long code to 3.78E+07, which several may share.
    if is_absent(code) or not code.strip("0") or "E+" in code:
        return ""
    return code.zfill(_DIGITS.get(scheme, 0))


def _extended(identity: str, scheme: str, code: str) -> str:
    if scheme == "IID":
        return f"{identity}-{code}" if identity and code else identity
    return code and f"{scheme} {code}"


def rows_of_shares(table: Table, stamps: Stamps, layout: Layout) -> Mask | None:
    """Where a column of series tells shares from other paper: the one row for each ticker and day."""
    column = find_column(table, "series") if len(layout.series) == 1 and not layout.is_wide else None
    if column is None or column == layout.ticker_column:
        return None
    names, which = distinct_texts(table.columns[column])
    series = [name.upper() for name in names]
    if "EQ" not in series:
        return None
    ranks = pd.Series([_SHARE_SERIES.index(name) if name in _SHARE_SERIES else np.nan for name in series])
    ranks = ranks.take(which).reset_index(drop=True)
    keys = [stamps.astype("datetime64[D]").view(np.int64)]
    if layout.ticker_column is not None:
        keys.append(distinct_texts(table.columns[layout.ticker_column])[1])
    # Elsewhere EQ may be an asset class, beside others that are wanted too.
    is_exchange_file = {"prevclose", "prvsclsgpric", "tottrdqty"} & set(map(plain, table.header))
    if not is_exchange_file and ranks.groupby(keys).size().max() == 1:
        return None
    return (ranks == ranks.groupby(keys).transform("min")).to_numpy()
