"""The values of dated tables, of any shape, as matrices of days by tickers."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.cells.dates import Stamps
from portfolio.files.cells.numbers import Numbers, is_absent, read_numbers
from portfolio.files.cells.table import Table, any_match, as_text, distinct_texts, is_text
from portfolio.files.currencies import currency_in_name, whole_unit
from portfolio.files.layouts.roles import PRICES, VOLUMES, Subject, is_total, looks_like_ticker
from portfolio.files.layouts.shapes import Layout
from portfolio.limits import check_shape
from portfolio.units import Indices, Mask, Matrix, Vector

logger = logging.getLogger(__name__)


COMMON_TOTALS = ("Total", "TOTAL", "total", "Sum", "sum", "Average", "average", "Mean", "mean")
_ONLY_A_TOTAL = re.compile(r"(?i)(grand |portfolio |sub-?)?total|sum|average|avg|mean")


@dataclass(frozen=True)
class Panel:
    """For each role, a matrix of ascending days by tickers."""

    source: str
    days: Stamps
    tickers: list[str]
    values: dict[str, Matrix]
    currencies: dict[str, str]

    def frame(self, role: str) -> pd.DataFrame:
        dates = pd.DatetimeIndex(self.days.astype("datetime64[ns]"), name="date")
        return pd.DataFrame(self.values[role], dates, self.tickers, copy=False)


def _differ(one: Matrix, other: Matrix) -> Mask:
    """Where both have a value, and not the same but for rounding."""
    return np.abs(one - other) > 1e-6 * np.abs(one)


def _arrange(
    table: Table, stamps: Stamps, tickers: list[str], codes: Indices | None, values: dict[str, Matrix]
) -> tuple[Stamps, dict[str, Matrix]]:
    """Rows into days by tickers. A long table has one column a role, and each row's ticker in `codes`."""
    row_days = stamps.astype("datetime64[D]")
    if codes is None and (row_days[1:] > row_days[:-1]).all():
        return row_days, values
    places, day_numbers = pd.factorize(row_days.view(np.int64), sort=True)
    shape = (len(day_numbers), len(tickers))
    check_shape(shape, table.source)
    if codes is not None:
        places = places * len(tickers) + codes
    size = shape[0] if codes is None else shape[0] * shape[1]
    taken = np.zeros(size, dtype=bool)
    taken[places] = True
    if taken.sum() < len(places):
        _refuse_conflicts(table, stamps, places, tickers, codes, next(iter(values.values())))
        places, values = _one_bar_a_day(stamps, places, values)
    arranged = {}
    for role, matrix in values.items():
        spread = np.full((size, matrix.shape[1]), np.nan)
        spread[places] = matrix
        arranged[role] = spread.reshape(shape)
    return day_numbers.astype("datetime64[D]"), arranged


def _refuse_conflicts(
    table: Table, stamps: Stamps, places: Indices, tickers: list[str], codes: Indices | None, values: Matrix
) -> None:
    first = pd.DataFrame(values).groupby([places, stamps]).transform("first").to_numpy()
    if (conflicts := _differ(first, values)).any():
        row, column = np.argwhere(conflicts)[0]
        ticker = tickers[column if codes is None else codes[row]]
        hint = ", or set ticker_column if the rows are of different tickers" if codes is None else ""
        raise table.error(
            f"{ticker} has {values[row, column]:.10g} on {stamps[row].astype('datetime64[D]')}, but an "
            f"earlier row has {first[row, column]:.10g} for the same time. Remove one{hint}.",
            row,
        )


def _one_bar_a_day(
    stamps: Stamps, places: Indices, values: dict[str, Matrix]
) -> tuple[Indices, dict[str, Matrix]]:
    """The day's last value. Volumes add up where more than two bars show them to be parts of the day."""
    merged = {}
    for role, matrix in values.items():
        days = pd.DataFrame(matrix).groupby([places, stamps]).last().groupby(level=0)
        last = days.last()
        merged[role] = (last.mask(days.count() > 2, days.sum()) if role == "volume" else last).to_numpy()
    return np.unique(places), merged


def merge(panels: Sequence[Panel], source: str) -> Panel:
    """All days and tickers. Panels may overlap where they agree."""
    if len(panels) == 1:
        return panels[0]
    numbers = pd.unique(np.concatenate([panel.days for panel in panels]).view(np.int64))
    days = np.sort(numbers).astype("datetime64[D]")
    tickers = list(dict.fromkeys(ticker for panel in panels for ticker in panel.tickers))
    check_shape((len(days), len(tickers)), source)
    position = {ticker: column for column, ticker in enumerate(tickers)}
    roles = list(dict.fromkeys(role for panel in panels for role in panel.values))
    values = {role: np.full((len(days), len(tickers)), np.nan, order="F") for role in roles}
    currencies: dict[str, str] = {}
    for panel in panels:
        cells = np.searchsorted(days, panel.days)[:, None], [position[ticker] for ticker in panel.tickers]
        if (conflicts := _differ(values[roles[0]][cells], panel.values[roles[0]])).any():
            row, column = np.argwhere(conflicts)[0]
            ticker = panel.tickers[column]
            other = next(other.source for other in panels if ticker in other.tickers)
            raise InputError(
                f"{other} and {panel.source} give different values for {ticker} on {panel.days[row]}. "
                "Remove one, or set price_column if each file is a ticker of its own."
            )
        for role, matrix in panel.values.items():
            values[role][cells] = np.where(np.isnan(matrix), values[role][cells], matrix)
        currencies |= panel.currencies
    return Panel(source, days, tickers, values, currencies)


def panel_of(table: Table, stamps: Stamps, layout: Layout, subject: Subject) -> Panel:
    """The values of a table whose rows have the times `stamps`."""
    tickers, codes = list(layout.series), None
    if layout.ticker_column is not None:
        tickers, codes = _tickers_of_rows(table, layout.ticker_column)
    check_shape((len(pd.unique(stamps.astype("datetime64[D]").view(np.int64))), len(tickers)), table.source)
    series = list(layout.series.values())
    values: dict[str, Matrix] = {}
    currencies: dict[str, str] = {}
    units: dict[int, pa.ChunkedArray | None] = {}
    for role in (*subject.roles, *subject.companions):
        columns = {at: roles[role] for at, roles in enumerate(series) if role in roles}
        if not columns or role == "currency":
            continue
        values[role] = np.full((len(stamps), len(series)), np.nan, order="F")
        for at, numbers in zip(
            columns, _read_role(table, list(columns.values()), role, subject), strict=True
        ):
            values[role][:, at] = numbers.values
            if role in (*PRICES.roles, "dividends"):
                written = _written_currencies(table, series[at], role, numbers)
                # Dividends that name no currency are in that of the price.
                units[at] = units.get(at) if written is None and role == "dividends" else written
                owners = tickers if codes is not None else tickers[at : at + 1]
                found = _to_whole_units(table, values[role][:, at], units[at], owners, codes)
                currencies |= {} if role == "dividends" else found
    days, values = _arrange(table, stamps, tickers, codes, values)
    return Panel(table.source, days, tickers, values, currencies)


def _tickers_of_rows(table: Table, column: int) -> tuple[list[str], Indices]:
    tickers, codes = distinct_texts(table.columns[column])
    if "" in tickers:
        row = int(np.argmax(codes == tickers.index("")))
        raise table.cell_error(row, column, "is no ticker. Fill it in, or set ticker_column.")
    return tickers, codes


def _read_role(table: Table, columns: list[int], role: str, subject: Subject) -> list[Numbers]:
    if role == "splits":
        return [Numbers(_read_splits(table, column)) for column in columns]
    return read_numbers(table, columns, scales=VOLUMES.scales if role == "volume" else subject.scales)


def _read_splits(table: Table, column: int) -> Vector:
    """Factors, or ratios such as 4:1 and 4/1; vendors write 0 or 1 on other days."""
    cells = table.columns[column]
    if is_text(cells) and any_match(cells, r"\d[:/]\d"):
        ratios = pc.replace_substring_regex(as_text(cells), r"^([\d.,]+)$", r"\1:1")
        halves = [pc.replace_substring_regex(ratios, other, "") for other in ("[:/].*", ".*[:/]")]
        new, old = read_numbers(replace(table, columns=halves, header=[table.header[column]] * 2), [0, 1])
        with np.errstate(invalid="ignore", divide="ignore"):
            factors = new.values / old.values
    else:
        factors = read_numbers(table, [column])[0].values
    return np.where((factors > 0) & (factors != 1) & np.isfinite(factors), factors, np.nan)


def _written_currencies(
    table: Table, columns: dict[str, int], role: str, numbers: Numbers
) -> pa.ChunkedArray | None:
    """The currency of each row: from a column of them, from signs beside the prices, or from the header."""
    if "currency" in columns:
        return table.columns[columns["currency"]]
    if numbers.currencies is None and (currency := currency_in_name(table.header[columns[role]])):
        return pa.chunked_array([pa.repeat(currency, len(table.lines))])
    return numbers.currencies


def _to_whole_units(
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


def without_totals(panel: Panel, table: Table, role: str, *, is_wide: bool) -> Panel:
    """The numbers decide, since TOTAL and SUM are tickers too."""
    values = panel.values[role]
    named = [at for at, name in enumerate(panel.tickers) if is_total(name) or _ONLY_A_TOTAL.fullmatch(name)]
    if not named or len(named) == len(panel.tickers):
        return panel
    totals = []
    for at in named:
        name = panel.tickers[at]
        if any(_sums_up(values[:, at], np.delete(values, apart, axis=1)) for apart in ([at], named)):
            logger.warning("%s", table.error(f"{name!r} is left out, as it sums or averages the others."))
            totals.append(at)
        elif (
            is_wide
            and _ONLY_A_TOTAL.fullmatch(name)
            and not (looks_like_ticker(name) or table.file_format.layout)
        ):
            raise table.error(
                f'the column {name!r} may be a total. Remove it, or set layout = "wide" if it is a ticker.'
            )
    tickers = [name for at, name in enumerate(panel.tickers) if at not in totals]
    return replace(
        panel,
        tickers=tickers,
        values={role: np.delete(matrix, totals, axis=1) for role, matrix in panel.values.items()},
        currencies={name: panel.currencies[name] for name in tickers if name in panel.currencies},
    )


def _sums_up(column: Vector, others: Matrix) -> bool:
    """Whether `column` is the sum or the mean of the others but for rounding, on nearly every day."""
    counts = np.count_nonzero(~np.isnan(others), axis=1)
    known = ~np.isnan(column) & (counts > 0)
    sums = np.nansum(others[known], axis=1)
    return bool(known.any()) and any(
        np.isclose(column[known], expected, rtol=5e-4, atol=0.0051).mean() >= 0.9
        for expected in (sums, sums / counts[known])
    )
