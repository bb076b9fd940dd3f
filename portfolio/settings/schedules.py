"""The periods of a schedule, and which trading day of each is chosen."""

import re
from typing import Any, NamedTuple

import numpy as np

from portfolio.describing import TEXT, any_of, written_as
from portfolio.units import Indices

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ORDINALS = ("first", "second", "third", "fourth")
_WEEKDAY = re.compile(rf"(?:({'|'.join(_ORDINALS)}|last) )?({'|'.join(_WEEKDAYS)})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIRST_SATURDAY = np.datetime64("1970-01-03")


class Period(NamedTuple):
    """The counts are of trading days, but for `most_calendar_days`. A week ends on Friday."""

    usual_days: int
    fewest_days: int
    most_calendar_days: int
    months: int = 0

    @property
    def has_days(self) -> bool:
        """Whether there is a day to choose."""
        return 1 < self.most_calendar_days <= 366

    def start(self, days: Any) -> Any:
        """The date on which each day's period begins."""
        if self.months:
            months = days.astype("datetime64[M]")
            return (months - months.astype(np.int64) % self.months).astype("datetime64[D]")
        return days - (days - _FIRST_SATURDAY).astype(np.int64) % self.most_calendar_days


NEVER = "never"
PERIODS = {
    "daily": Period(1, 1, 1),
    "weekly": Period(5, 3, 7),
    "monthly": Period(21, 10, 31, months=1),
    "quarterly": Period(63, 40, 92, months=3),
    "yearly": Period(252, 200, 366, months=12),
    # Forecasts and comparisons look a year ahead.
    NEVER: Period(252, 2**31, 2**31),
}


def valid_day(value: Any) -> int | str:
    text = " ".join(str(value).lower().split())
    if text.isdecimal() and int(text) >= 1:
        return int(text)
    if text not in ("first", "last") and not _WEEKDAY.fullmatch(text):
        raise ValueError(
            f'{value!r} is not valid. Give "first", "last", a trading day counted from 1, or a weekday '
            'such as "monday" or "third friday"'
        )
    return text


@written_as(lambda number: any_of(number, TEXT))
def valid_month(value: Any) -> Any:
    name = value.lower() if isinstance(value, str) else ""
    return _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else value


def chosen_rows(dates: Any, period: Period, day: int | str, month: int | None, *, every_day: bool) -> Indices:
    """One row a period. `dates` end with the session after the last row; `every_day` includes weekends.

    A day that is no trading day gives way to the next one, or to the period's last if there is no next.
    """
    days: Any = dates.astype("datetime64[D]")
    within = period if month is None else PERIODS["monthly"]
    starts = within.start(days)
    is_last = starts[1:] != starts[:-1]
    days, starts, is_first = days[:-1], starts[:-1], np.concatenate(([True], is_last[:-1]))
    if day == "last":
        reached = is_last
    elif isinstance(day, str) and day != "first":
        reached = is_last | (days >= _date_of(day, starts, within))
    else:
        rows = np.arange(len(days))
        counts = rows + 1 - np.maximum.accumulate(rows * is_first)
        # The prices may begin within a period.
        counts[starts == starts[0]] += np.busday_count(
            starts[0], days[0], "1111111" if every_day else "1111100"
        )
        reached = is_last | (counts >= (1 if day == "first" else int(day)))
    chosen = reached & (is_first | ~np.roll(reached, 1))
    if month is not None:
        chosen &= days.astype("datetime64[M]").astype(np.int64) % period.months == month - 1
    return np.flatnonzero(chosen)


def _date_of(weekday: str, starts: Any, period: Period) -> Any:
    *ordinal, name = weekday.split()
    only_that_day = [each == name for each in _WEEKDAYS]
    if ordinal == ["last"]:
        ends = (starts.astype("datetime64[M]") + period.months).astype("datetime64[D]") - 1
        return np.busday_offset(ends, 0, "backward", only_that_day)
    return np.busday_offset(starts, _ORDINALS.index(ordinal[0]) if ordinal else 0, "forward", only_that_day)
