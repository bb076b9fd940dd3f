"""A column of dates, read in one order of day and month throughout."""

import contextlib
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from portfolio.files.date_spellings import DAY_SECONDS, FIRST_YEAR, LAST_YEAR, Readings, readings
from portfolio.files.table import Table, distinct_texts, is_text
from portfolio.units import Matrix, Vector

Stamps = NDArray[np.datetime64]

EARLIEST, LATEST = np.datetime64(str(FIRST_YEAR)), np.datetime64(str(LAST_YEAR + 1))
NOT_A_DATE = 'is not a date. Correct it, or set date_format, such as date_format = "%d/%m/%Y".'
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = range(3)


def readings_in_format(text: str, date_format: str) -> Readings:
    try:
        moment = datetime.strptime(text, date_format)
    except Exception:  # A faulty format raises re.error as well as ValueError.
        return Readings(None, None, None)
    stamp = int((moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds())
    offset = moment.utcoffset()
    return Readings(stamp, stamp, stamp, None if offset is None else int(offset.total_seconds()))


def read_stamps(table: Table, *columns: int) -> Stamps:
    """Local times to the second, NaT where a cell is no date. Several columns come one after another."""
    cells = table.columns[columns[0]]
    if len(columns) == 1 and (stamps := _read_plain(table, cells)) is not None:
        return stamps
    if len(columns) > 1:
        cells = pa.chunked_array([table.text(column) for column in columns], pa.string())
    texts, codes = distinct_texts(cells)
    date_format = table.file_format.date_format if is_text(cells) or pa.types.is_integer(cells.type) else None
    read = [readings_in_format(text, date_format) if date_format else readings(text) for text in texts]
    options = np.array(read, dtype=float).reshape(-1, 4)

    def refusal(text: int, problem: str) -> Exception:
        which, row = divmod(int(np.argmax(codes == text)), len(table.lines))
        return table.cell_error(row, columns[which], problem)

    orders = _possible_orders(options[:, :3], texts, table.file_format.day_first)
    seconds = options[:, orders[0]]
    if (differs := np.abs(seconds - options[:, orders[-1]]) > 0).any():
        differing = int(differs.argmax())
        fix = 'date_format, such as "%y/%m/%d"' if _YEAR_FIRST in orders else "day_first = true or false"
        both = pd.to_datetime(options[differing, [orders[0], orders[-1]]], unit="s")
        days = " or ".join(both.strftime("%d %B %Y"))
        raise refusal(differing, f"could be {days}. Set {fix}.")
    if (misfit := np.isnan(seconds) & ~np.isnan(options[:, :3]).all(axis=1)).any():
        problem = "has day and month in another order than the other dates, or than day_first. Correct it."
        raise refusal(int(misfit.argmax()), problem)
    if (swapped := _swapped_by_spreadsheet(options[:, :3], seconds)) is not None:
        raise refusal(
            swapped, "seems to have had day and month swapped by a spreadsheet. Export the file again."
        )
    if zone := table.file_format.timezone:
        seconds = _in_zone(seconds, options[:, 3], zone)
    elif (early := _on_the_eve(seconds, options[:, 3])) is not None:
        problem = 'is a Sunday in UTC and may be Monday at the exchange. Set timezone, such as "Asia/Tokyo".'
        raise refusal(early, problem)
    return seconds.astype("datetime64[s]")[codes]


def _read_plain(table: Table, cells: pa.ChunkedArray) -> Stamps | None:
    """The quick way, for ISO dates and times without a zone."""
    typed = pa.types.is_date(cells.type) or (pa.types.is_timestamp(cells.type) and cells.type.tz is None)
    if typed or (is_text(cells) and not table.file_format.date_format):
        with contextlib.suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so a few cells are tried first.
            cells[:8].cast(pa.timestamp("s"), safe=False)
            return cells.cast(pa.timestamp("s"), safe=False).to_numpy()
    return None


def _possible_orders(options: Matrix, texts: list[str], day_first: bool | None) -> list[int]:
    """The orders of the fields that read most dates, without any that repeats another."""
    if day_first is not None:
        return [_DAY_FIRST if day_first else _MONTH_FIRST]
    counts = (~np.isnan(options)).sum(axis=0)
    orders: list[int] = []
    for order in np.flatnonzero(counts == counts.max()).tolist():
        if not any(np.array_equal(options[:, order], options[:, kept], equal_nan=True) for kept in orders):
            orders.append(order)
    if len(orders) > 1 and _YEAR_FIRST in orders:
        # Days taken for two-digit years scatter a series over decades.
        spans = np.fmax.reduce(options) - np.fmin.reduce(options)
        if 4 * spans[_YEAR_FIRST] < spans[orders[:-1]].min():
            return [_YEAR_FIRST]
        if spans[_YEAR_FIRST] > spans[orders[:-1]].min():
            orders.pop()
    # Nobody writes the month first with dots.
    if orders == [_DAY_FIRST, _MONTH_FIRST] and not any("/" in text or "-" in text for text in texts):
        return orders[:1] if any("." in text for text in texts) else orders
    return orders


def _swapped_by_spreadsheet(options: Matrix, seconds: Vector) -> int | None:
    """A spreadsheet in another locale converts days up to the 12th, swapped, and leaves the rest as text."""
    converted = options[:, _DAY_FIRST] == options[:, _YEAR_FIRST]
    as_written = ~converted & ~np.isnan(seconds)
    if not converted.any() or not as_written.any():
        return None
    late = pd.DatetimeIndex(seconds.astype("datetime64[s]")).day > 12
    steps = np.diff(seconds[converted | as_written])
    disordered = (steps > 0).any() and (steps < 0).any()
    return (
        int(converted.argmax())
        if disordered and late[as_written].all() and not late[converted].any()
        else None
    )


def _in_zone(seconds: Vector, offsets: Vector, zone: str) -> Vector:
    utc = pd.to_datetime(seconds - offsets, unit="s", utc=True)
    local = (utc.tz_convert(zone).tz_localize(None) - pd.Timestamp(0)).total_seconds()
    return np.where(np.isnan(offsets), seconds, local)


def _on_the_eve(seconds: Vector, offsets: Vector) -> int | None:
    """Midnight east of Greenwich is the day before in UTC, so that weeks run from Sunday to Thursday."""
    late = (offsets == 0) & (seconds % DAY_SECONDS >= 11 * 3600)
    weekday = (seconds // DAY_SECONDS + 3) % 7
    sundays = late & (weekday == 6)
    return int(sundays.argmax()) if sundays.any() and not (late & np.isin(weekday, (4, 5))).any() else None
