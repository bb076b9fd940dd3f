"""When the next run and prices are due. Each run stores it, so that the exporter needs no calendar."""

from contextlib import suppress
from datetime import date

from portfolio.errors import InputError
from portfolio.market.calendars import TradingCalendar
from portfolio.service.closes import last_close
from portfolio.store.tables import PortfolioState


def note_deadlines(state: PortfolioState, calendars: list[TradingCalendar], ran_for: date) -> None:
    """The portfolio's own calendar comes first."""
    own = calendars[0]
    # Past the calendar's last day the run has failed for that reason, and must still be recorded.
    with suppress(InputError):
        following = last_close(calendars, own.offset(ran_for, 1))
        state.next_run_close = max(following, state.next_run_close or following)
        if state.priced_on is not None:
            state.priced_close = own.close_time(state.priced_on)
            state.next_price_close = last_close(calendars, own.offset(state.priced_on, 1))
