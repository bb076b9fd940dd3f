"""Dates as people write them. A column is read in one order of day and month throughout."""

import calendar
import math
import re
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from portfolio.files.cells.table import Table, distinct_texts, is_text, try_cast
from portfolio.units import Mask, Matrix, Vector

Stamps = NDArray[np.datetime64]

_DAY_SECONDS = 86_400
_FIRST_YEAR, _LAST_YEAR = 1800, 2200
_EARLIEST, LATEST = np.datetime64(str(_FIRST_YEAR)), np.datetime64(str(_LAST_YEAR + 1))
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
_SPREADSHEET_EPOCH = calendar.timegm((1899, 12, 30, 0, 0, 0))


class _Readings(NamedTuple):
    """Seconds since 1970 on the clock as written, in each order of the fields; NaN if that is no date."""

    day_first: float = math.nan
    month_first: float = math.nan
    year_first: float = math.nan
    utc_offset_seconds: float = math.nan


def is_date(text: str, *, counts: bool = False) -> bool:
    """`counts` admits bare numbers: 20240131, spreadsheet serials and Unix times."""
    if len(text) < 5 or (not counts and text.replace(".", "", 1).isdigit()):
        return False
    return not all(map(math.isnan, _readings(text)[:3]))


def is_date_in_format(text: str, date_format: str) -> bool:
    return not math.isnan(_readings_in_format(text, date_format).day_first)


def read_stamps(table: Table, *columns: int) -> Stamps:
    """Local times to the second, NaT where a cell is no date. Several columns come one after another."""
    cells = table.columns[columns[0]]
    if len(columns) > 1:
        cells = pa.chunked_array([table.text(column) for column in columns], pa.string())
    elif _may_be_iso(table, cells) and (stamps := try_cast(cells, pa.timestamp("s"))) is not None:
        return stamps
    texts, codes = distinct_texts(cells)
    date_format = table.file_format.date_format if is_text(cells) or pa.types.is_integer(cells.type) else None
    read = [_readings_in_format(text, date_format) if date_format else _readings(text) for text in texts]
    matrix = np.array(read, dtype=float).reshape(-1, 4)
    options, offsets = matrix[:, :3], matrix[:, 3]

    def refuse(faulty_texts: Mask, problem: str) -> None:
        for column, faulty in zip(columns, np.split(faulty_texts[codes], len(columns)), strict=True):
            table.refuse_cells(faulty, column, problem)

    orders = _possible_orders(options, texts, table.file_format.day_first)
    seconds = options[:, orders[0]]
    if (differs := np.abs(seconds - options[:, orders[-1]]) > 0).any():
        fix = 'date_format, such as "%y/%m/%d"' if _YEAR_FIRST in orders else "day_first = true or false"
        both = pd.to_datetime(options[differs.argmax(), [orders[0], orders[-1]]], unit="s")
        refuse(differs, f"could be {' or '.join(both.strftime('%d %B %Y'))}. Set {fix}.")
    refuse(
        np.isnan(seconds) & ~np.isnan(options).all(axis=1),
        "has day and month in another order than the other dates, or than day_first. Correct it.",
    )
    refuse(
        _swapped_by_spreadsheet(options, seconds),
        "seems to have had day and month swapped by a spreadsheet. Export the file again.",
    )
    if zone := table.file_format.timezone:
        seconds = _in_zone(seconds, offsets, zone)
    else:
        problem = 'is a Sunday in UTC and may be Monday at the exchange. Set timezone, such as "Asia/Tokyo".'
        refuse(_on_the_eve(seconds, offsets), problem)
    return seconds.astype("datetime64[s]")[codes]


def refuse_non_dates(table: Table, column: int, stamps: Stamps) -> None:
    table.refuse_cells(np.isnat(stamps) | (stamps < _EARLIEST) | (stamps > LATEST), column, NOT_A_DATE)


def read_days(table: Table, column: int) -> list[date]:
    """Of a column in which every cell must be a date."""
    stamps = read_stamps(table, column)
    refuse_non_dates(table, column, stamps)
    return list(stamps.astype("datetime64[D]").tolist())


def _may_be_iso(table: Table, cells: pa.ChunkedArray) -> bool:
    """Whether to try the quick way, which suits typed and ISO times without a zone."""
    typed = pa.types.is_date(cells.type) or (pa.types.is_timestamp(cells.type) and cells.type.tz is None)
    return typed or (is_text(cells) and not table.file_format.date_format)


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


def _swapped_by_spreadsheet(options: Matrix, seconds: Vector) -> Mask:
    """A spreadsheet in another locale converts days up to the 12th, swapped, and leaves the rest as text."""
    converted = options[:, _DAY_FIRST] == options[:, _YEAR_FIRST]
    as_written = ~converted & ~np.isnan(seconds)
    if not converted.any() or not as_written.any():
        return np.zeros_like(converted)
    late = pd.DatetimeIndex(seconds.astype("datetime64[s]")).day > 12
    steps = np.diff(seconds[converted | as_written])
    disordered = (steps > 0).any() and (steps < 0).any()
    return converted & (disordered and late[as_written].all() and not late[converted].any())


def _in_zone(seconds: Vector, offsets: Vector, zone: str) -> Vector:
    utc = pd.to_datetime(seconds - offsets, unit="s", utc=True)
    local = (utc.tz_convert(zone).tz_localize(None) - pd.Timestamp(0)).total_seconds()
    return np.where(np.isnan(offsets), seconds, local)


def _on_the_eve(seconds: Vector, offsets: Vector) -> Mask:
    """Midnight east of Greenwich is the day before in UTC, so that weeks run from Sunday to Thursday."""
    late = (offsets == 0) & (seconds % _DAY_SECONDS >= 11 * 3600)
    weekday = (seconds // _DAY_SECONDS + 3) % 7
    runs_past_thursday = (late & np.isin(weekday, (calendar.FRIDAY, calendar.SATURDAY))).any()
    return late & (weekday == calendar.SUNDAY) & ~runs_past_thursday


def _readings_in_format(text: str, date_format: str) -> _Readings:
    try:
        moment = datetime.strptime(text, date_format)
    except Exception:  # A faulty format raises re.error as well as ValueError.
        return _Readings()
    stamp, offset = calendar.timegm(moment.timetuple()), moment.utcoffset()
    return _Readings(stamp, stamp, stamp, math.nan if offset is None else offset.total_seconds())


@lru_cache(maxsize=1 << 17)
def _readings(text: str) -> _Readings:
    if len(text) > 60:
        return _Readings()
    clock = _TIME.search(text)
    seconds, offset = _read_clock(clock) if clock else (0, math.nan)
    text = _WEEKDAY.sub("", text[: clock.start()] if clock else text)
    if re.fullmatch(r"\d+(\.\d+)?", text):
        stamp, offset = _read_count(float(text), seconds)
        return _Readings(stamp, stamp, stamp, offset)
    day_first, month_first, year_first = _read_fields(text)
    return _Readings(day_first + seconds, month_first + seconds, year_first + seconds, offset)


def _read_clock(clock: re.Match[str]) -> tuple[int, float]:
    """Seconds since midnight, and ahead of UTC."""
    hour, minute, second, half, utc, sign, offset_hours, offset_minutes = clock.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    seconds = min(hours * 3600 + int(minute) * 60 + int(second or 0), _DAY_SECONDS - 1)
    if sign:
        return seconds, int(f"{sign}1") * (int(offset_hours) * 3600 + int(offset_minutes or 0) * 60)
    return seconds, 0 if utc else math.nan


def _read_count(count: float, seconds: int) -> tuple[float, float]:
    """The time and UTC offset of a spreadsheet's serial, of 20240131, or of a Unix time."""
    if 10_000 <= count < 80_000:
        return round(count * _DAY_SECONDS) + _SPREADSHEET_EPOCH, math.nan
    if 1e7 <= count < 1e8 and count.is_integer():
        digits = str(int(count))
        return _midnight(digits[:4], digits[4:6], digits[6:]) + seconds, math.nan
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= count / per_second < 5e9:
            return int(count / per_second), 0
    return math.nan, math.nan


def _read_fields(text: str) -> tuple[float, float, float]:
    match = _FIELDS.fullmatch(text)
    if not match:
        return (math.nan,) * 3
    first, gap, second, next_gap, third = match.groups()
    if (not gap and (first + second).isdigit()) or (not next_gap and second.isdigit()):
        return (math.nan,) * 3
    if first.isalpha():
        return (_midnight(third, first, second),) * 3
    if len(first) == 4:
        return (_midnight(first, second, third),) * 3
    if second.isalpha():
        return (_midnight(third, second, first),) * 3
    return _midnight(third, second, first), _midnight(third, first, second), _midnight(first, second, third)


def _midnight(year: str, month: str, day: str) -> float:
    if month.isalpha():
        month = next((str(n) for n, name in enumerate(_MONTHS, 1) if name.startswith(month.lower())), "0")
    if len(year) not in (2, 4) or len(day) > 2:
        return math.nan
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if 2000 + full_year <= date.today().year + 1 else 1900
    # Open-ended spells are often written as ending in 9999.
    if not (_FIRST_YEAR <= full_year <= _LAST_YEAR or full_year == 9999):
        return math.nan
    try:
        return datetime(full_year, int(month), int(day), tzinfo=UTC).timestamp()
    except ValueError:
        return math.nan
