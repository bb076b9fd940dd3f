"""Which exchanges a portfolio waits for, and when the last of them has closed."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from portfolio.errors import InputError
from portfolio.files.listing import Listing
from portfolio.market.calendars import ALWAYS_OPEN, TradingCalendar, trading_calendar
from portfolio.market.instruments import calendar_and_kind
from portfolio.market.sources.yahoo import Yahoo
from portfolio.settings.configuration import Config


def calendars_awaited(config: Config, name: str) -> list[TradingCalendar]:
    """The portfolio's own first. The others are known by the instruments file, or by their tickers."""
    settings, feed = config.portfolio(name), config.prices.feed
    names: dict[str | None, None] = {settings.calendar: None}
    # A file that cannot be read stops the run itself, with its own message.
    with suppress(InputError):
        listings, from_yahoo = feed.listings(), isinstance(feed.source, Yahoo)
        for ticker in settings.listed_tickers() or listings or feed.tickers():
            calendar, _ = calendar_and_kind(ticker, listings.get(ticker, Listing()))
            # Yahoo gives no suffix to the tickers of New York.
            names[calendar or ("XNYS" if from_yahoo and ticker.isalpha() else None)] = None
        # Yahoo's day of exchange rates ends at about midnight.
        if settings.base_currency is not None and isinstance(feed.fx, Yahoo):
            names[ALWAYS_OPEN] = None
    return [trading_calendar(each) for each in names if each]


def last_close(calendars: list[TradingCalendar], day: date) -> datetime:
    """When the last of them closes on that day. The schedule ignores early closes, and so does this."""
    return max(_regular_close(each, day) for each in calendars if _trades_on(each, day))


def last_closed_day(calendars: list[TradingCalendar], now: datetime) -> date:
    """The first calendar's last session by whose end all the others have closed too."""
    own, *others = calendars
    day = own.last_closed_session(now)
    while any(_trades_on(each, day) and each.close_time(day) > now for each in others):
        day = own.session_on_or_before(day - timedelta(days=1))
    return day


def _trades_on(calendar: TradingCalendar, day: date) -> bool:
    return day <= calendar.known_until and len(calendar.sessions(day, day)) > 0


def _regular_close(calendar: TradingCalendar, day: date) -> datetime:
    regular = datetime.combine(day, calendar.regular_close, ZoneInfo(calendar.timezone))
    return max(calendar.close_time(day), regular.astimezone(UTC))
