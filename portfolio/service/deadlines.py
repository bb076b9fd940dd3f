"""When the next run and prices are due. Each run stores it, so that the exporter needs no calendar."""

from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from portfolio.errors import InputError
from portfolio.market.calendars import TradingCalendar
from portfolio.store.tables import PortfolioState


def note_deadlines(state: PortfolioState, calendar: TradingCalendar, ran_for: date) -> None:
    # Past the calendar's last day the run has failed for that reason, and must still be recorded.
    with suppress(InputError):
        following = _next_close(calendar, ran_for)
        state.next_run_close = max(following, state.next_run_close or following)
        if state.priced_on is not None:
            state.priced_close = calendar.close_time(state.priced_on)
            state.next_price_close = _next_close(calendar, state.priced_on)


def _next_close(calendar: TradingCalendar, day: date) -> datetime:
    """The schedule ignores an early close, so the regular one counts on such a day."""
    session = calendar.offset(day, 1)
    regular = datetime.combine(session, calendar.regular_close, ZoneInfo(calendar.timezone))
    return max(calendar.close_time(session), regular.astimezone(UTC))
