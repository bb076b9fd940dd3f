"""Exchange rates, from files of pairs, the ECB's files and frames."""

import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.cells.loading import open_tables, table_of_frame
from portfolio.files.cells.numbers import holds_words
from portfolio.files.cells.table import Table, as_text
from portfolio.files.currencies import ISO_CODES
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.dated_rows import Dated, dated_rows, locate_dated
from portfolio.files.layouts.panel import Panel, merge, panel_of
from portfolio.files.layouts.roles import RATES, find_column, rank
from portfolio.files.layouts.shapes import find_layout
from portfolio.files.pairs import pair_in_file_name, pair_named
from portfolio.files.rate_levels import cannot_be_per_euro, is_upside_down, level_of
from portfolio.wording import in_quotes

logger = logging.getLogger(__name__)

_NAME_PAIRS = "Name the pairs, such as EURUSD for the price of a euro in dollars."
# A pair times its inverse is 1, but for the spread and the hour of the fixing.
_INVERSE_TOLERANCE = 0.03


def read_rates(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """Ascending dates by pairs such as EURUSD, the price of a euro in dollars, from a file or a folder.

    NaN is no rate. Zero and negative values are kept, for the screen. A pair without any rate is left out.
    """
    panels = [
        _read_table(dated, dated.title or pair_in_file_name(name) or name)
        for name, tables in open_tables(path, file_format, locate_dated)
        for dated in tables
    ]
    return _rates(merge(panels, str(path)))


def rates_from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The same from a frame of dates by pairs, or of a row for each date and pair."""
    if frame.empty:
        raise InputError("fx is empty. Give a DataFrame of dates by pairs, such as EURUSD.")
    return _rates(_read_table(locate_dated(table_of_frame(frame, "fx", FileFormat()))[0], "fx"))


def _read_table(dated: Dated, name: str) -> Panel:
    """`name` is the pair where the table gives none."""
    table, stamps = dated_rows(dated)
    table = _with_columns_chosen(table, is_one_pair=pair_named(name) is not None)
    layout = find_layout(table, dated.date_column, stamps, RATES, name)
    panel = panel_of(table, stamps, layout, RATES)
    rates = panel.frame(next(role for role in RATES.roles if role in panel.values))
    pairs = _pairs(table, rates)
    values = rates.iloc[:, list(pairs.values())].to_numpy()
    return Panel(table.source, panel.days, list(pairs), [""] * len(pairs), {"rate": values}, {})


def _with_columns_chosen(table: Table, *, is_one_pair: bool) -> Table:
    """Point the layouts of prices at the columns that only files of rates have."""
    chosen = {}
    if (rate := find_column(table, "rate")) is not None:
        chosen["price_column"] = table.header[rate]
    worded = {column: name for column, name in enumerate(table.header) if holds_words(table, column)}
    pair, base, quote = (find_column(table, role, among=worded) for role in ("pair", "base", "quote"))
    has_tickers = any(rank(name, "ticker") in (0, 1) for name in worded.values())
    if pair is None and base is not None and quote is not None:
        columns = list(table.columns)
        columns[quote] = pc.binary_join_element_wise(as_text(columns[base]), as_text(columns[quote]), "/")
        table, pair = replace(table, columns=columns), quote
    elif pair is None and not (is_one_pair or has_tickers or any(map(pair_named, table.header))):
        pair = quote
    if pair is not None:
        chosen["ticker_column"] = table.header[pair]
    unset = {key: name for key, name in chosen.items() if getattr(table.file_format, key) is None}
    return replace(table, file_format=table.file_format.model_copy(update=unset))


def _pairs(table: Table, rates: pd.DataFrame) -> dict[str, int]:
    """The column of each pair."""
    names = rates.columns.tolist()
    bare = {at: name.upper() for at, name in enumerate(names) if name.upper() in ISO_CODES}
    _require_per_euro(table, {code: rates.iloc[:, at] for at, code in bare.items()})
    pairs: dict[str, int] = {}
    others = []
    for at, name in enumerate(names):
        pair = f"EUR{bare[at]}" if at in bare else pair_named(name)
        if pair is None:
            others.append(name)
        elif pair[:3] != pair[3:] and pairs.setdefault(pair, at) != at:
            raise table.error(f"{in_quotes([names[pairs[pair]], name])} are both {pair}. Keep one.")
    if not pairs:
        raise table.error(f"found no pair of currencies in {in_quotes(names)}. {_NAME_PAIRS}")
    if others:
        logger.warning("%s", table.error(f"left out {in_quotes(others)}, as no pair of currencies."))
    return pairs


def _require_per_euro(table: Table, bare: dict[str, pd.Series]) -> None:
    for currency, rates in bare.items():
        if cannot_be_per_euro(currency, rates):
            raise table.error(
                f"a currency alone means its units for one euro, as in the ECB's files, but {currency} is "
                f"near {level_of(rates):.4g}. {_NAME_PAIRS}"
            )
    # Without a currency that shows the base, rates for a dollar may pass as rates for a euro.
    if bare and not bare.keys() & {"USD", "EUR", "DKK"}:
        logger.warning(
            "%s", table.error(f"read {in_quotes(list(bare))} as units for one euro. {_NAME_PAIRS}")
        )


def _rates(panel: Panel) -> pd.DataFrame:
    rates = panel.frame("rate").dropna(axis=1, how="all")
    if rates.empty:
        raise InputError(f"{panel.source} has dates but no rates. Export it again, or set price_column.")
    for pair in rates.columns.tolist():
        known, inverse = rates[pair].dropna(), pair[3:] + pair[:3]
        if len(known) >= 10 and (known < 0).mean() > 0.25:
            raise InputError(f"{panel.source}: {pair} is often negative, as returns are. Give the rates.")
        if is_upside_down(pair, level := level_of(known)):
            raise InputError(
                f"{panel.source}: {pair} is the price of one {pair[:3]} in {pair[3:]}, which cannot be near "
                f"{level:.4g}. Name the pairs the right way round: this one looks like {inverse}."
            )
        if inverse in rates and abs(level_of(known * rates[inverse]) - 1) > _INVERSE_TOLERANCE:
            raise InputError(
                f"{panel.source}: {pair} and {inverse} are not each other's inverse. Keep one. {_NAME_PAIRS}"
            )
    return rates
