"""From quotes as they come to a screened market, on one calendar and in one currency."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from itertools import compress

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.corporate_action import CorporateAction
from portfolio.files.currencies import whole_unit
from portfolio.files.listing import Listing
from portfolio.files.quotes import Quotes
from portfolio.market.calendars import ALWAYS_OPEN, trading_calendar, year_days
from portfolio.market.conversion import RateSource, conversion_of, in_base_currency
from portfolio.market.data import MarketData
from portfolio.market.history import History
from portfolio.market.instruments import Instrument, currency_of_the_books, instruments_of, with_listings
from portfolio.market.references import References
from portfolio.market.screen import Verdict, screen
from portfolio.market.sessions import closing_hours, exchanges_of, on_days, own_days
from portfolio.market.spellings import refuse_misspelt_actions
from portfolio.units import Vector

DEFAULT_CALENDAR = "XNYS"


@dataclass(frozen=True, kw_only=True)
class Terms:
    """All that a market is made with, beside its prices.

    calendar: its sessions are the rows, up to `last_day`. Without one, an exchange's prices keep theirs.
    listings: what the user states. late: the tickers whose prices are known to come a day late.
    cash_currencies: those of an account's cash, which need rates too.
    stated_actions: the user's own among the quotes' actions, whose tickers may be misspelt.
    """

    universe: Collection[str] | None = None
    calendar: str | None = None
    last_day: date | None = None
    base_currency: str | None = None
    rates: RateSource = field(default_factory=RateSource)
    listings: Mapping[str, Listing] = field(default_factory=dict)
    late: Collection[str] = ()
    cash_currencies: Collection[str] = ()
    stated_actions: Sequence[CorporateAction] = ()
    verdicts: Sequence[Verdict] = ()
    odd_days: Mapping[date, bool] | None = None


def screen_market(
    quotes: Quotes, index: Quotes | None, references: References, terms: Terms | None = None
) -> MarketData:
    terms = terms or Terms()
    refuse_misspelt_actions(terms.stated_actions, quotes)
    quotes = with_listings(quotes, terms.listings)
    instruments = instruments_of(quotes, terms.late)
    calendar, days, next_day = _calendar_and_days(quotes, instruments, terms)
    exchanges = None if calendar is None else exchanges_of(quotes, instruments, calendar)
    if calendar is None and len({each.calendar for each in instruments}) > 1:
        exchanges = [str(each.calendar) for each in instruments]
    history = _screened(quotes, instruments, days, calendar, exchanges, terms)
    if history.names.renames:
        asked_for = history.tickers if terms.universe is None else terms.universe
        history = replace(history, names=history.names.beside(asked_for))
        by_ticker = dict(zip(quotes.adjusted.columns, exchanges or (), strict=False))
        instruments = instruments_of(history.quotes, terms.late)
        exchanges = exchanges and [
            by_ticker.get(each.ticker) or each.calendar or calendar or "" for each in instruments
        ]
    priced = history.quotes.adjusted.notna().any().to_numpy()
    base = currency_of_the_books(
        [each for each, has in zip(instruments, priced, strict=True) if has],
        terms.base_currency,
        converts=terms.rates.pairs != (),
    )
    currencies = [each.currency for each in instruments]

    index_history, index_currency = None, None
    if index is not None:
        index = with_listings(index, terms.listings)
        own = instruments_of(index)
        own_exchanges = None if calendar is None else exchanges_of(index, own, calendar)
        index_history = _screened(index, own, days, calendar, own_exchanges, replace(terms, odd_days=None))
        index_currency = _index_currency(own[0], currencies, terms)
    wanted = set(filter(None, [*compress(currencies, priced), index_currency, *terms.cash_currencies]))
    # Without a base currency nothing is converted, and an import of foreign cash is refused.
    conversion = conversion_of(wanted if terms.base_currency else (), base, terms.rates, days, terms.verdicts)
    tickers = history.quotes.adjusted.columns
    return MarketData(
        history=in_base_currency(history, currencies, conversion),
        instruments=instruments,
        universe=tickers.notna()
        if terms.universe is None
        else tickers.isin(history.names.listed(terms.universe)),
        next_day=next_day,
        index=index_history and in_base_currency(index_history, [index_currency], conversion),
        references=references,
        conversion=conversion,
        year_days=year_days(calendar),
        closing_hours=None if exchanges is None else closing_hours(exchanges),
    )


def _calendar_and_days(
    quotes: Quotes, instruments: Sequence[Instrument], terms: Terms
) -> tuple[str | None, pd.DatetimeIndex, pd.Timestamp]:
    """The calendar, if there is one; the market's days; and the day after them."""
    calendar, prices = terms.calendar, quotes.adjusted
    if calendar is None:
        named = {each.calendar for each in instruments}
        # Neighbours such as Paris and Amsterdam keep their own days. Any other mix takes the job's default.
        if (len(named) > 1 and named & {None, DEFAULT_CALENDAR, ALWAYS_OPEN}) or len(
            {each.currency for each in instruments} - {None}
        ) > 1:
            calendar = DEFAULT_CALENDAR
        else:
            days, every_day = own_days(prices)
            following = days[-1] + (pd.Timedelta(days=1) if every_day else pd.offsets.BDay())
            return ALWAYS_OPEN if every_day else None, days, following
    sessions, first = trading_calendar(calendar), prices.first_valid_index()
    last = terms.last_day or prices.index[-1].date()
    days = sessions.sessions(last if first is None else first.date(), last).rename("date")
    if days.empty:
        raise InputError(f"None of the prices is of a trading day of {calendar}. Choose another calendar.")
    return calendar, days, pd.Timestamp(sessions.offset(last, 1))


def _screened(
    quotes: Quotes,
    instruments: Sequence[Instrument],
    days: pd.DatetimeIndex,
    calendar: str | None,
    exchanges: Sequence[str] | None,
    terms: Terms,
) -> History:
    others = (
        [None if name == calendar else name for name in exchanges] if exchanges else [None] * len(instruments)
    )
    placed, closed = on_days(quotes, days, others, [each.late for each in instruments])
    return screen(placed, terms.verdicts, terms.odd_days, closed, cache(partial(_cross_rates, terms, days)))


def _cross_rates(terms: Terms, days: pd.DatetimeIndex, *currencies: str) -> Vector | None:
    if terms.base_currency is None:
        return None
    codes = [whole_unit(code)[0] for code in currencies]
    prices = conversion_of(codes, terms.base_currency, terms.rates, days, terms.verdicts).prices
    first, second = (prices.get(code, np.ones(len(days))) for code in codes)
    return first / second


def _index_currency(index: Instrument, currencies: Sequence[str | None], terms: Terms) -> str | None:
    """Without a base currency nothing is converted. It is assumed only where nothing hints at another."""
    base = terms.base_currency
    if (
        base is None
        or index.currency is not None
        or not (terms.rates.pairs or set(currencies) - {None, base})
    ):
        return base and (index.currency or base)
    raise InputError(
        f"The currency of the index {index.ticker} is not known. Give it in the `instruments` file, or from "
        "Python in `currencies`."
    )
