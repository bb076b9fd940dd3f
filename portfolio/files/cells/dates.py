"""Dates as people write them. A column is read in one order of day and month throughout."""

import contextlib
import re
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from portfolio.files.cells.table import Table, distinct_texts, is_text
from portfolio.units import Matrix, Vector

Stamps = NDArray[np.datetime64]

DAY_SECONDS = 86_400
FIRST_YEAR, LAST_YEAR = 1800, 2200
EARLIEST, LATEST = np.datetime64(str(FIRST_YEAR)), np.datetime64(str(LAST_YEAR + 1))
NOT_A_DATE = 'is not a date. Correct it, or set date_format, such as date_format = "%d/%m/%Y".'
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = range(3)


_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_TIME = re.compile(
    r"(?i)[T\s,:]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([AP]M)?\s*"
    r"(?:(Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?|[A-Z]{2,5})$"
)
_WEEKDAY = re.compile(r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b")
_FIELDS = re.compile(
    r"(?i)[\s,']*(\d{1,4}|[a-z]{3,9})([-/.,\s年년]*)(\d{1,2}|[a-z]{3,9})([-/.,'\s月월]*)(\d{1,4})[.,\s日일()]*"
)
_UNIX_DAY = date(1970, 1, 1).toordinal()
_SPREADSHEET_DAY = date(1899, 12, 30).toordinal() - _UNIX_DAY


class Readings(NamedTuple):
    """Seconds since 1970 on the clock as written, in each order of the fields; None if that is no date."""

    day_first: int | None
    month_first: int | None
    year_first: int | None
    utc_offset_seconds: int | None = None


_NO_DATE = Readings(None, None, None)


@lru_cache(maxsize=1 << 17)
def readings(text: str) -> Readings:
    if len(text) > 60:
        return _NO_DATE
    clock = _TIME.search(text)
    seconds, offset = _read_clock(clock) if clock else (0, None)
    text = _WEEKDAY.sub("", text[: clock.start()] if clock else text)
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _read_count(float(text), seconds)
    days = _read_fields(text)
    day_first, month_first, year_first = (
        None if day is None else day * DAY_SECONDS + seconds for day in days
    )
    return Readings(day_first, month_first, year_first, offset)


def is_date(text: str, *, counts: bool = False) -> bool:
    """`counts` admits bare numbers: 20240131, spreadsheet serials and Unix times."""
    if len(text) < 5 or (not counts and text.replace(".", "", 1).isdigit()):
        return False
    return readings(text)[:3] != _NO_DATE[:3]


def _read_clock(clock: re.Match[str]) -> tuple[int, int | None]:
    hour, minute, second, half, utc, sign, offset_hours, offset_minutes = clock.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    seconds = min(hours * 3600 + int(minute) * 60 + int(second or 0), DAY_SECONDS - 1)
    if sign:
        return seconds, int(f"{sign}1") * (int(offset_hours) * 3600 + int(offset_minutes or 0) * 60)
    return seconds, 0 if utc else None


def _read_count(count: float, seconds: int) -> Readings:
    if 10_000 <= count < 80_000:
        stamp = round((count + _SPREADSHEET_DAY) * DAY_SECONDS)
        return Readings(stamp, stamp, stamp)
    if 1e7 <= count < 1e8 and count.is_integer():
        digits = str(int(count))
        day = _day(digits[:4], digits[4:6], digits[6:])
        return _NO_DATE if day is None else Readings(*[day * DAY_SECONDS + seconds] * 3)
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= count / per_second < 5e9:
            stamp = int(count / per_second)
            return Readings(stamp, stamp, stamp, 0)
    return _NO_DATE


def _read_fields(text: str) -> tuple[int | None, ...]:
    match = _FIELDS.fullmatch(text)
    if not match:
        return (None,) * 3
    first, gap, second, next_gap, third = match.groups()
    if (not gap and (first + second).isdigit()) or (not next_gap and second.isdigit()):
        return (None,) * 3
    if first.isalpha():
        return (_day(third, first, second),) * 3
    if len(first) == 4:
        return (_day(first, second, third),) * 3
    if second.isalpha():
        return (_day(third, second, first),) * 3
    return _day(third, second, first), _day(third, first, second), _day(first, second, third)


def _day(year: str, month: str, day: str) -> int | None:
    if month.isalpha():
        month = next((str(n) for n, name in enumerate(_MONTHS, 1) if name.startswith(month.lower())), "0")
    if len(year) not in (2, 4) or not day.isdigit() or len(day) > 2:
        return None
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if 2000 + full_year <= date.today().year + 1 else 1900
    try:
        stamp = date(full_year, int(month), int(day))
    except ValueError:
        return None
    # Open-ended spells are often written as ending in 9999.
    return (
        stamp.toordinal() - _UNIX_DAY if FIRST_YEAR <= full_year <= LAST_YEAR or full_year == 9999 else None
    )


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
