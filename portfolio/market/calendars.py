"""Trading days and closing times of exchanges."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated
from urllib.parse import quote
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from pydantic import AfterValidator

from portfolio.errors import InputError
from portfolio.files.suffixes import ALWAYS_OPEN
from portfolio.home import home_folder
from portfolio.units import TRADING_DAYS
from portfolio.validation import suggest

# Holiday rules are expanded from 1970 whatever the bounds, so a later start would save no time.
FIRST_DAY = pd.Timestamp("1970-01-01")
YEARS_AHEAD = 2
NOTICE_DAYS = 60


@dataclass(frozen=True, eq=False)
class TradingCalendar:
    """`days` are naive dates, `closes` their closing times in UTC, and `regular_close` is local."""

    name: str
    timezone: str
    regular_close: time
    days: pd.DatetimeIndex
    closes: pd.DatetimeIndex
    known_until: date

    def sessions(self, start: date, end: date) -> pd.DatetimeIndex:
        """Trading days from `start` to `end` inclusive; there are none before the calendar begins."""
        return self.days[self.days.searchsorted(pd.Timestamp(start)) : self._position(end) + 1]

    def session_on_or_before(self, day: date) -> date:
        return self.offset(day, 0)

    def offset(self, day: date, sessions: int) -> date:
        """The trading day that many sessions after the one on or before `day`; negative goes back."""
        return self.days[self._within_bounds(self._position(day) + sessions)].date()

    def close_time(self, day: date) -> datetime:
        """When the session on or before `day` closes, early closes included."""
        return self.closes[self._within_bounds(self._position(day))].to_pydatetime()

    def last_closed_session(self, now: datetime) -> date:
        now = now.astimezone(UTC)
        self._position(now.date())
        return self.days[self._within_bounds(self.closes.searchsorted(now, side="right") - 1)].date()

    def ending_notice(self, day: date) -> str | None:
        """Some exchanges announce their holidays a year at a time, and no run is possible beyond them."""
        if (self.known_until - day).days > NOTICE_DAYS:
            return None
        return (
            f"The {self.name} calendar ends on {self.known_until}, and a decision needs some days beyond its "
            "own. Upgrade exchange-calendars well before then."
        )

    def _position(self, day: date) -> int:
        if pd.Timestamp(day).date() > self.known_until:
            raise self._out_of_bounds()
        return int(self.days.searchsorted(pd.Timestamp(day), side="right")) - 1

    def _within_bounds(self, position: int) -> int:
        if not 0 <= position < len(self.days):
            raise self._out_of_bounds()
        return position

    def _out_of_bounds(self) -> InputError:
        return InputError(
            f"The {self.name} calendar covers {self.days[0].date()} to {self.known_until}. "
            "Choose a date in that range, or upgrade exchange-calendars for later holidays."
        )


def trading_calendar(name: str) -> TradingCalendar:
    """The calendar of an exchange, by its ISO 10383 code (XNYS) or a common alias (NYSE)."""
    # The year is part of the cache's key, so that a server that runs for years never outlives the bounds.
    return _kept_or_built(name, date.today().year + YEARS_AHEAD)


def year_days(calendar: str | None) -> int:
    """How many of its days make a year."""
    return 365 if calendar == ALWAYS_OPEN else TRADING_DAYS


def exchange_code(name: str) -> str:
    """The same for all the names of one calendar: XNYS for NYSE."""
    import exchange_calendars

    return exchange_calendars.resolve_alias(_known_name(name))


@cache
def _kept_or_built(name: str, last_year: int) -> TradingCalendar:
    """Expanding the holiday rules takes half a second, so the state folder keeps the result."""
    key = f"{name} {last_year} {version('exchange-calendars')}"
    file = home_folder() / "cache" / "calendars" / f"{quote(key, safe='')}.npz"
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile):
        return _read(name, file)
    calendar = _build(name, last_year)
    if home_folder().is_dir():
        with suppress(OSError):
            _write(calendar, file)
    return calendar


def _write(calendar: TradingCalendar, file: Path) -> None:
    """Closes are kept in local time, so that a change to a zone's rules still reaches them."""
    file.parent.mkdir(parents=True, exist_ok=True)
    local = calendar.closes.tz_convert(calendar.timezone)
    facts = [calendar.timezone, calendar.regular_close.isoformat(), calendar.known_until.isoformat()]
    with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        np.savez(draft, facts=facts, days=calendar.days.to_numpy(), closes=local.tz_localize(None).to_numpy())
    Path(draft.name).replace(file)


def _read(name: str, file: Path) -> TradingCalendar:
    with np.load(file) as kept:
        zone, close, known_until = kept["facts"].tolist()
        days, closes = pd.DatetimeIndex(kept["days"]), pd.DatetimeIndex(kept["closes"]).tz_localize(zone)
    return TradingCalendar(
        name, zone, time.fromisoformat(close), days, closes.tz_convert("UTC"), date.fromisoformat(known_until)
    )


def _build(name: str, last_year: int) -> TradingCalendar:
    from exchange_calendars.calendar_utils import global_calendar_dispatcher

    # The public way to a calendar's class is to build it, which doubles the cost.
    exchange_type = global_calendar_dispatcher._calendar_factories[exchange_code(name)]
    year_end = pd.Timestamp(last_year, 12, 31)
    start = max(FIRST_DAY, exchange_type.bound_min() or FIRST_DAY)
    end = min(year_end, exchange_type.bound_max() or year_end)
    exchange = exchange_type(start=start, end=end)
    return TradingCalendar(
        name=name,
        timezone=str(exchange.tz),
        regular_close=exchange.close_times[-1][1],
        days=pd.DatetimeIndex(exchange.sessions, freq=None),
        closes=pd.DatetimeIndex(exchange.closes),
        known_until=end.date(),
    )


def _known_name(name: str) -> str:
    import exchange_calendars

    names = exchange_calendars.get_calendar_names()
    if name not in names:
        raise InputError(f"{name!r} is not a trading calendar. {suggest(name, names)}")
    return name


CalendarName = Annotated[str, AfterValidator(_known_name)]
