"""The days that a Python function was given, checked."""

from datetime import date
from typing import TypeAlias

import pandas as pd

from portfolio.errors import InputError

Day: TypeAlias = str | date | pd.Timestamp


def parse_day(value: Day, name: str) -> pd.Timestamp:
    # By way of text, since pandas would take a number such as 2024 for nanoseconds after 1970.
    try:
        return pd.Timestamp(date.fromisoformat(str(value)[:10])).as_unit("ns")
    except ValueError:
        raise InputError(f"{name}: {value!r:.60} is not a date. Write it as YYYY-MM-DD.") from None


def row_as_of(days: pd.DatetimeIndex, as_of: Day | None) -> int:
    """The last row on or before `as_of`, by default the last of all."""
    wanted = days[-1] if as_of is None else parse_day(as_of, "as_of")
    # A long weekend after the last row is harmless; a later date means that prices are missing.
    if not days[0] <= wanted <= days[-1] + pd.Timedelta(days=4):
        span = f"{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"
        raise InputError(f"as_of: {wanted:%Y-%m-%d} is outside the prices, which run from {span}.")
    return int(days.searchsorted(wanted, side="right")) - 1


def parse_span(start: Day | None, end: Day | None) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
    first = None if start is None else parse_day(start, "start")
    return first, None if end is None else parse_day(end, "end")
