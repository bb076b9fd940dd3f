"""The ways in which one piece of text can be read as a date."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

DAY_SECONDS = 86_400
FIRST_YEAR, LAST_YEAR = 1800, 2200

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
