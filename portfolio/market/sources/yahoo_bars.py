"""One request to Yahoo for one symbol, and its bars as quotes."""

import logging
import re
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yfinance
from yfinance.data import YfData
from yfinance.exceptions import YFPricesMissingError, YFTzMissingError

from portfolio.files.currencies import whole_unit
from portfolio.files.quotes import Quotes

# yfinance puts a symbol into the URL as it is.
_SYMBOL = re.compile(r"[A-Za-z0-9^][A-Za-z0-9.^=&_-]{0,39}")
# Yahoo's words for a symbol that does not exist, and for a range in which a symbol has no bars.
_NO_SUCH_SYMBOL, _NO_BARS_IN_RANGE = "No data found", "Data doesn't exist for startDate"
_COLUMNS = ["Close", "Adj Close", "Volume", "Dividends", "Stock Splits"]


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
    # yfinance memoises its look-up of the time zone, errors too, so that a retry would send nothing.
    YfData.cache_get.cache_clear()
    ticker = yfinance.Ticker(symbol)
    bars = _request_bars(ticker, since, timeout_seconds)
    currency, units = whole_unit(ticker.history_metadata.get("currency") or "")
    quotes = _to_quotes(symbol, bars, units, {symbol: currency} if currency else {})
    return quotes.map(lambda frame: frame.loc[since and pd.Timestamp(since) : pd.Timestamp(until)])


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


def _to_quotes(symbol: str, bars: pd.DataFrame, units: float, currencies: dict[str, str]) -> Quotes:
    days = pd.DatetimeIndex(bars.index).tz_localize(None).normalize().rename(None)
    close, adjusted, volume, dividends, splits = bars[_COLUMNS].to_numpy(float).T
    later_splits = _product_of_later(np.where(splits > 0, splits, 1.0))
    fields = (
        _with_all_dividends(close, adjusted, dividends) / units,
        close * later_splits / units,
        np.where(np.isnan(close), np.nan, volume / later_splits),
        np.where(splits > 0, splits, np.nan),
    )
    adjusted, close, volume, splits = (pd.DataFrame({symbol: values}, index=days) for values in fields)
    return Quotes(adjusted, close, volume, splits, currencies)


def _with_all_dividends(close: np.ndarray, adjusted: np.ndarray, dividends: np.ndarray) -> np.ndarray:
    """Yahoo's adjusted close, with every reported dividend that it leaves out put in by Yahoo's own formula.

    Each close before an ex-date is multiplied by 1 - dividend / the last close before it.
    """
    priced = np.flatnonzero(close > 0)
    if not np.all(np.isfinite(adjusted[priced]) & (adjusted[priced] > 0)):
        adjusted = close
    log_adjustment = np.log(adjusted[priced] / close[priced])
    steps = np.ones(len(close))
    for day in np.flatnonzero(dividends > 0):
        position = int(np.searchsorted(priced, day))
        if not 0 < position < len(priced):
            continue
        paid = dividends[day] / close[priced[position - 1]]
        # Yahoo sometimes adjusts a day or two off the ex-date.
        nearby = log_adjustment[max(position - 3, 0) : position + 3]
        if paid < 1 and np.ptp(nearby) < paid / 10:
            steps[day] = 1 - paid
    return adjusted * _product_of_later(steps)


def _product_of_later(factors: np.ndarray) -> np.ndarray:
    return np.cumprod(factors[::-1])[::-1] / factors
