"""One request to Yahoo for one symbol, and its bars as quotes."""

import logging
import re
import threading
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yfinance
from yfinance.cache import get_tz_cache
from yfinance.data import YfData
from yfinance.exceptions import YFPricesMissingError, YFTzMissingError

from portfolio.files.bars.adjusting import applied_splits
from portfolio.files.bars.distributions import Distributions, with_each_counted_once
from portfolio.files.bars.series import positive, product_of_later
from portfolio.files.currencies import whole_unit
from portfolio.files.quotes import Quotes, SourceNote
from portfolio.market.sources.source import select
from portfolio.market.sources.yahoo_listings import listing_of

# yfinance puts a symbol into the URL as it is.
_SYMBOL = re.compile(r"[A-Za-z0-9^][A-Za-z0-9.^=&_-]{0,39}")
# Yahoo's words for a symbol that does not exist, and for a range in which a symbol has no bars.
_NO_SUCH_SYMBOL, _NO_BARS_IN_RANGE = "No data found", "Data doesn't exist for startDate"
_SATURDAY = 5
_COLUMNS = ["Close", "Adj Close", "Volume", "Dividends", "Stock Splits", "Capital Gains"]
_OPENING_CACHE = threading.Lock()


class UnknownSymbolError(Exception):
    """Yahoo answered that there is no such symbol, so asking again is pointless."""


@cache
def configure_yfinance(cache_folder: Path) -> None:
    yfinance.set_tz_cache_location(str(cache_folder))
    yfinance.config.debug.hide_exceptions = False
    # It warns on each failed request; the causes are reported once, with the result.
    logging.getLogger("yfinance").setLevel(logging.ERROR)


def request_quotes(symbol: str, since: date | None, until: date, timeout_seconds: float) -> Quotes:
    """Any exception but UnknownSymbolError means that Yahoo gave no usable answer."""
    if not _SYMBOL.fullmatch(symbol):
        raise UnknownSymbolError("not a Yahoo symbol: it may hold letters, digits and . ^ = & _ -")
    # If two threads open its cache of time zones at once, yfinance does without, at twice the requests.
    with _OPENING_CACHE:
        get_tz_cache().initialise()
    # yfinance memoises its look-up of the time zone, errors too, so that a retry would send nothing.
    YfData.cache_get.cache_clear()
    ticker = yfinance.Ticker(symbol)
    bars = _request_bars(ticker, since, timeout_seconds)
    paid_in = _dividend_currencies(ticker)
    metadata = ticker.history_metadata
    if metadata.get("instrumentType") == "CURRENCY":
        # The latest quote is a row of its own, which on a weekend in London never becomes a bar.
        bars = bars[pd.DatetimeIndex(bars.index).day_of_week < _SATURDAY]
    quotes = _to_quotes(symbol, bars, metadata.get("currency") or "", paid_in)
    quotes = replace(quotes, listings={symbol: listing_of(symbol, metadata)})
    return select(quotes, {symbol: since}, until, "Yahoo").quotes


def _request_bars(ticker: yfinance.Ticker, since: date | None, timeout_seconds: float) -> pd.DataFrame:
    # Always up to today, because splits after the last day wanted have changed the bars before it.
    span = {"period": "max"} if since is None else {"start": since.isoformat()}
    try:
        try:
            return ticker.history(**span, auto_adjust=False, timeout=timeout_seconds)
        except YFTzMissingError:
            # An outage raises this as well. A request that needs no time zone brings Yahoo's reason.
            ticker.history(period="5d", timeout=timeout_seconds)
            raise
    except YFPricesMissingError as error:
        if _NO_SUCH_SYMBOL in str(error):
            raise UnknownSymbolError("Yahoo has no such symbol; it may be misspelt or delisted") from None
        if _NO_BARS_IN_RANGE in str(error) or "symbol" in ticker.history_metadata:
            return pd.DataFrame(columns=_COLUMNS, index=pd.DatetimeIndex([]), dtype=float)
        raise


def _dividend_currencies(ticker: yfinance.Ticker) -> dict[date, str]:
    """`history` drops them, and the public `dividends` would ask Yahoo for the whole history once more."""
    dividends = ticker._price_history._dividends
    if not isinstance(dividends, pd.DataFrame):
        return {}
    named = dividends["currency"].dropna()
    return {day: code for day, code in zip(pd.DatetimeIndex(named.index).date, named, strict=True) if code}


def _to_quotes(symbol: str, bars: pd.DataFrame, written_currency: str, paid_in: dict[date, str]) -> Quotes:
    days = pd.DatetimeIndex(bars.index).tz_localize(None).normalize().rename(None)
    close, adjusted, volume, dividends, splits, gains = bars.reindex(columns=_COLUMNS).to_numpy(float).T
    splits = positive(splits)
    if not np.all((np.isfinite(adjusted) & (adjusted > 0))[close > 0]):
        adjusted = close
    by_row = {row: paid_in[day] for row, day in enumerate(days.date) if day in paid_in} if paid_in else {}
    listed = Distributions(dividends, gains, splits, written_currency, by_row if written_currency else {})
    adjusted, changes = with_each_counted_once(close, adjusted, listed)
    later_splits = product_of_later(applied_splits(close[:, None], splits[:, None], by_custom=True)[:, 0])
    currency, units = whole_unit(written_currency)
    fields = (
        adjusted / units,
        close * later_splits / units,
        np.where(np.isnan(close), np.nan, volume / later_splits),
        splits,
    )
    adjusted, close, volume, splits = (pd.DataFrame({symbol: values}, index=days) for values in fields)
    notes = tuple(SourceNote(symbol, days[row].date(), detail) for row, detail in changes.items())
    return Quotes(adjusted, close, volume, splits, {symbol: currency} if currency else {}, notes=notes)
