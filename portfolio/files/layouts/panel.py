"""The values of dated tables, of any shape, as matrices of days by tickers."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from portfolio.errors import InputError
from portfolio.files.cells.dates import Stamps
from portfolio.files.cells.numbers import Numbers, is_absent, read_numbers
from portfolio.files.cells.ratios import read_ratios
from portfolio.files.cells.table import Table, any_match, as_text, distinct_texts, is_text, try_cast
from portfolio.files.currencies import currency_in_name, whole_unit
from portfolio.files.layouts.roles import PRICES, RETURNS, VOLUMES, Subject, is_total, looks_like_ticker, rank
from portfolio.files.layouts.row_tickers import listings_of_rows
from portfolio.files.layouts.shapes import Layout
from portfolio.limits import check_shape
from portfolio.units import Indices, Mask, Matrix, Vector

logger = logging.getLogger(__name__)

# Kenneth French's marks for no value, and CRSP's, which could be real as percentages.
MISSING_RETURNS = (-99.99, -999.0)
_CRSP_MISSING = (-44, -55, -66, -77, -88, -99)
_DAY_SECONDS = 86_400
_PAYMENTS = ("dividends", "yahoo_dividends", "unadded_dividends", "capital_gains")
_ONLY_A_TOTAL = re.compile(r"(?i)(grand |portfolio |sub-?)?total|sum|average|avg|mean")


@dataclass(frozen=True)
class Panel:
    """For each role, a matrix of ascending days by tickers.

    identities: for each ticker, a code such as "PERMNO 14593", or "". A ticker stands once for each code.
    """

    source: str
    days: Stamps
    tickers: list[str]
    identities: list[str]
    values: dict[str, Matrix]
    currencies: dict[str, str]

    def frame(self, role: str) -> pd.DataFrame:
        dates = pd.DatetimeIndex(self.days.astype("datetime64[ns]"), name="date")
        return pd.DataFrame(self.values[role], dates, self.tickers, copy=False)


def panel_of(table: Table, stamps: Stamps, layout: Layout, subject: Subject) -> Panel:
    """The values of a table whose rows have the times `stamps`."""
    tickers, identities, codes = listings_of_rows(table, layout)
    day_of_row, days = pd.factorize(stamps.astype("datetime64[D]").view(np.int64), sort=True)
    shape = (len(days), len(tickers))
    check_shape(shape, table.source)
    values, currencies = _read_values(table, layout, subject, tickers, codes)
    clock = stamps.view(np.int64) - days[day_of_row] * _DAY_SECONDS
    if subject in (PRICES, RETURNS) and clock.any():
        values["clock"] = np.where(np.isnan(next(iter(values.values()))), np.nan, clock[:, None])
    # A long table has a place for each day and ticker, and any other a place for each day.
    places_a_day = len(tickers) // len(layout.series)
    places, size = day_of_row * places_a_day + codes, len(days) * places_a_day
    taken = np.zeros(size, dtype=bool)
    taken[places] = True
    if taken.sum() < len(places):
        _refuse_conflicts(table, layout, stamps, places, next(iter(values.values())))
        places, values = _one_bar_a_day(stamps, places, values)
    values = {role: _in_places(rows, places, size).reshape(shape) for role, rows in values.items()}
    return Panel(table.source, days.astype("datetime64[D]"), tickers, identities, values, currencies)


def _read_values(
    table: Table, layout: Layout, subject: Subject, tickers: list[str], codes: Indices
) -> tuple[dict[str, Matrix], dict[str, str]]:
    """For each role, a matrix of rows by series, with money in whole units; and each ticker's currency."""
    series = list(layout.series.values())
    values: dict[str, Matrix] = {}
    currencies: dict[str, str] = {}
    units: dict[int, pa.ChunkedArray | None] = {}
    for role in (*subject.roles, *subject.companions):
        columns = {at: roles[role] for at, roles in enumerate(series) if role in roles}
        if not columns or role == "currency":
            continue
        matrix = values[role] = np.full((len(codes), len(series)), np.nan, order="F")
        for at, numbers in zip(columns, _read_role(table, [*columns.values()], role, subject), strict=True):
            matrix[:, at] = numbers.values
            if role in (*PRICES.roles, *_PAYMENTS):
                # Dividends that name no currency are in that of the price.
                implied = units.get(at) if role in _PAYMENTS else None
                units[at] = _written_currencies(table, series[at], role, numbers) or implied
                if units[at]:
                    found = _to_whole_units(table, matrix[:, at], units[at], tickers, codes + at)
                    currencies |= {} if role in _PAYMENTS else found
    return values, currencies


def _read_role(table: Table, columns: list[int], role: str, subject: Subject) -> list[Numbers]:
    if role == "splits":
        return [Numbers(_read_splits(table, column)) for column in columns]
    if role in ("returns", "given_returns", "delisting_return"):
        unit = table.file_format.returns if role == "given_returns" else None
        return [Numbers(returns) for returns in _read_returns(table, columns, unit)]
    if role == "delisting_code":
        return [Numbers(_read_delisting_codes(table, column)) for column in columns]
    numbers = read_numbers(table, columns, scales=VOLUMES.scales if role == "volume" else subject.scales)
    if role in ("price_steps", "share_steps"):
        # CRSP writes 0 for no change, and -1 for the payment that ends a share.
        return [Numbers(np.where((n.values > -1) & (n.values != 0), 1 + n.values, np.nan)) for n in numbers]
    return numbers


def _read_returns(table: Table, columns: list[int], unit: str | None) -> list[Vector]:
    """Fractions if `unit` is known, and otherwise as written. CRSP gives a letter where it has no return."""
    cells = list(table.columns)
    for column in columns:
        if is_text(cells[column]) and try_cast(cells[column], pa.float64()) is None:
            cells[column] = pc.replace_substring_regex(cells[column], r"^\s*\.?[A-Z]\s*$", "")
    missing = MISSING_RETURNS if unit == "percent" else (*MISSING_RETURNS, *_CRSP_MISSING)
    read = []
    for column, numbers in zip(
        columns, read_numbers(replace(table, columns=cells), columns, scales="%"), strict=True
    ):
        returns = np.where(np.isin(numbers.values, missing), np.nan, numbers.values)
        if unit == "percent":
            has_sign = (
                is_text(cells[column]) and pc.match_substring(cells[column], "%").fill_null(False).to_numpy()
            )
            returns = np.where(has_sign, returns, returns / 100)
        read.append(returns - 1 if unit == "gross" else returns)
    return read


def _read_delisting_codes(table: Table, column: int) -> Vector:
    """A flag in place of a code says only that the share ended, as in a merger."""
    if rank(table.header[column], "delisting_code") == 0:
        return read_numbers(table, [column])[0].values
    return np.where(pc.equal(as_text(table.columns[column]), "Y").to_numpy(), 200.0, np.nan)


def _read_splits(table: Table, column: int) -> Vector:
    """Factors, or ratios such as 4:1 and 4/1; vendors write 0 or 1 on other days."""
    cells = table.columns[column]
    if is_text(cells) and try_cast(cells, pa.float64()) is None and any_match(cells, r"\d\s*([:/f]|-[^\d])"):
        factors = read_ratios(table, column)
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
    table: Table, prices: Vector, written: pa.ChunkedArray, tickers: list[str], owners: Indices
) -> dict[str, str]:
    """Turn pence into pounds in place, and give each ticker's currency."""
    spellings, which = distinct_texts(written)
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


def disagree(one: Matrix, other: Matrix) -> Mask:
    """Where both have a value, and not the same but for rounding."""
    return np.abs(one - other) > 1e-6 * np.abs(one)


def _first_conflict(one: Matrix, other: Matrix) -> tuple[int, int] | None:
    conflicts = disagree(one, other)
    return divmod(int(conflicts.argmax()), one.shape[1]) if conflicts.any() else None


def _refuse_conflicts(table: Table, layout: Layout, stamps: Stamps, places: Indices, values: Matrix) -> None:
    first = pd.DataFrame(values).groupby([places, stamps]).transform("first").to_numpy()
    if conflict := _first_conflict(first, values):
        row, column = conflict
        tickers, _, codes = listings_of_rows(table, layout)
        is_long = layout.ticker_column is not None
        hint = "" if is_long else ", or set ticker_column if the rows are of different tickers"
        raise table.error(
            f"{tickers[codes[row] + column]} has {values[conflict]:.10g} on {stamps[row].item():%F}, but an "
            f"earlier row has {first[conflict]:.10g} for the same time. Remove one{hint}.",
            row,
        )


def _one_bar_a_day(
    stamps: Stamps, places: Indices, values: dict[str, Matrix]
) -> tuple[Indices, dict[str, Matrix]]:
    """The day's last value. Volumes add up where more than two bars show them to be parts of the day."""
    merged = {}
    for role, matrix in values.items():
        if role == "dividends" and matrix.shape[1] == 1:
            # CRSP repeats a day's row for each of its payments.
            payments = pd.DataFrame({"place": places, "paid": matrix[:, 0]}).drop_duplicates()
            merged[role] = payments.groupby("place").sum().to_numpy(copy=True)
            continue
        days = pd.DataFrame(matrix).groupby([places, stamps]).last().groupby(level=0)
        last = days.last()
        daily = last.mask(days.count() > 2, days.sum()) if role == "volume" else last
        merged[role] = daily.to_numpy(copy=True)  # A view would be read-only.
    return np.unique(places), merged


def _in_places(rows: Matrix, places: Indices, size: int) -> Matrix:
    if len(places) == size and (places[1:] > places[:-1]).all():
        return rows
    spread = np.full((size, rows.shape[1]), np.nan)
    spread[places] = rows
    return spread


def merge(panels: Sequence[Panel], source: str) -> Panel:
    """All days and tickers. Panels may overlap where they agree."""
    if len(panels) == 1:
        return panels[0]
    numbers = pd.unique(np.concatenate([panel.days for panel in panels]).view(np.int64))
    days = np.sort(numbers).astype("datetime64[D]")
    listings = list(dict.fromkeys(listing for panel in panels for listing in _listings(panel)))
    tickers, identities = map(list, zip(*listings, strict=True))
    check_shape((len(days), len(tickers)), source)
    position = {listing: column for column, listing in enumerate(listings)}
    roles = list(dict.fromkeys(role for panel in panels for role in panel.values))
    values = {role: np.full((len(days), len(tickers)), np.nan, order="F") for role in roles}
    currencies: dict[str, str] = {}
    for panel in panels:
        cells = np.searchsorted(days, panel.days)[:, None], [position[each] for each in _listings(panel)]
        if conflict := _first_conflict(values[roles[0]][cells], panel.values[roles[0]]):
            row, column = conflict
            ticker = panel.tickers[column]
            other = next(other.source for other in panels if ticker in other.tickers)
            raise InputError(
                f"{other} and {panel.source} give different values for {ticker} on {panel.days[row]}. "
                "Remove one, or set price_column if each file is a ticker of its own."
            )
        for role, matrix in panel.values.items():
            values[role][cells] = np.where(np.isnan(matrix), values[role][cells], matrix)
        currencies |= panel.currencies
    return Panel(source, days, tickers, identities, values, currencies)


def _listings(panel: Panel) -> Iterable[tuple[str, str]]:
    return zip(panel.tickers, panel.identities, strict=True)


def may_be_total(name: str) -> bool:
    return is_total(name) or bool(_ONLY_A_TOTAL.fullmatch(name))


def without_totals(panel: Panel, table: Table, role: str, *, is_wide: bool) -> Panel:
    """The numbers decide, since TOTAL and SUM are tickers too."""
    values = panel.values[role]
    named = [at for at, name in enumerate(panel.tickers) if may_be_total(name)]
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
        identities=[code for at, code in enumerate(panel.identities) if at not in totals],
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
