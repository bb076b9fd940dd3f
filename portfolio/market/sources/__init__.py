"""One way to ask for prices, whether they come from Yahoo, files or the simulated market."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from portfolio.errors import InputError
from portfolio.files import FileFormat, read_quotes, read_volume
from portfolio.files.quotes import Quotes
from portfolio.market.currencies import common_currency
from portfolio.market.fetched import Fetched, join_quotes
from portfolio.market.price_settings import MarketFile, PriceSettings
from portfolio.market.simulated import INDEX_TICKER, simulate_tickers, simulated_tickers

__all__ = ["Fetched", "PriceSettings", "available_tickers", "common_currency", "fetch_quotes"]

Since = Mapping[str, date | None]
Content = TypeVar("Content")


def available_tickers(settings: PriceSettings) -> list[str]:
    """Every ticker of the files or the simulated market, but for the market's own."""
    if settings.source == "yahoo":
        raise InputError(
            "Yahoo cannot list its tickers. Give the portfolio `tickers`: a list, or a file's path."
        )
    if settings.source == "simulated":
        tickers = simulated_tickers(settings.assets)
    else:
        tickers = _price_files(settings).adjusted.columns.tolist()
    return [ticker for ticker in tickers if ticker != settings.market_ticker]


def fetch_quotes(settings: PriceSettings, since: Since, until: date) -> Fetched:
    """Each ticker's bars from its day in `since` (None: all its history) to the finished session `until`."""
    wanted = dict(since)
    parts = []
    if isinstance(settings.market, MarketFile) and settings.market.ticker in wanted:
        first_day = {settings.market.ticker: wanted.pop(settings.market.ticker)}
        parts.append(_select(_market_file(settings.market), first_day, until, str(settings.market.path)))
    if wanted:
        parts.insert(0, _FETCHERS[settings.source](settings, wanted, until))
    return Fetched(
        join_quotes([part.quotes for part in parts]),
        {ticker: cause for part in parts for ticker, cause in part.failed.items()},
        {ticker: cause for part in parts for ticker, cause in part.unknown.items()},
    )


def _from_yahoo(settings: PriceSettings, since: Since, until: date) -> Fetched:
    from portfolio.market.yahoo import fetch_from_yahoo

    return fetch_from_yahoo(settings, since, until)


def _from_files(settings: PriceSettings, since: Since, until: date) -> Fetched:
    return _select(_price_files(settings), since, until, str(settings.path))


def _from_simulation(settings: PriceSettings, since: Since, until: date) -> Fetched:
    stocks = simulated_tickers(settings.assets)
    tickers = _among(since, [*stocks, INDEX_TICKER])
    quotes = simulate_tickers(tickers, seed=settings.seed, until=until, calendar=settings.calendar)
    return _select(
        quotes, since, until, f"the simulated market ({stocks[0]} to {stocks[-1]}, {INDEX_TICKER})"
    )


_FETCHERS = {"yahoo": _from_yahoo, "files": _from_files, "simulated": _from_simulation}


def _select(quotes: Quotes, since: Since, until: date, origin: str) -> Fetched:
    tickers = _among(since, quotes.adjusted.columns.tolist())
    first_days = pd.DatetimeIndex([since[ticker] or date(1700, 1, 1) for ticker in tickers])
    rows = slice(first_days.min() if tickers else None, pd.Timestamp(until))
    too_early = quotes.adjusted.loc[rows].index.to_numpy()[:, None] < first_days.to_numpy()
    selected = quotes.map(lambda frame: frame.loc[rows, tickers].mask(too_early))
    currencies = {ticker: quotes.currencies[ticker] for ticker in _among(tickers, quotes.currencies)}
    unknown = {ticker: f"not in {origin}" for ticker in since if ticker not in selected.adjusted.columns}
    return Fetched(replace(selected, currencies=currencies), unknown=unknown)


def _among(tickers: Collection[str], available: Collection[str]) -> list[str]:
    known = set(available)
    return [ticker for ticker in tickers if ticker in known]


def _price_files(settings: PriceSettings) -> Quotes:
    assert settings.path is not None
    quotes = _read_once(read_quotes, settings.path, settings)
    if settings.volume is None:
        return quotes
    volume = _read_once(read_volume, settings.volume.path, settings.volume)
    if not _among(volume.columns, quotes.adjusted.columns):
        raise InputError(
            f"{settings.volume.path} has none of the tickers of {settings.path}. Name them alike."
        )
    return replace(quotes, volume=volume.reindex_like(quotes.adjusted))


def _market_file(market: MarketFile) -> Quotes:
    quotes = _read_once(read_quotes, market.path, market)
    if len(quotes.adjusted.columns) > 1:
        return quotes
    # An export of one index rarely carries the name that the configuration gives it.
    renamed = quotes.map(lambda frame: frame.set_axis([market.ticker], axis=1))
    return replace(renamed, currencies=dict(zip([market.ticker], quotes.currencies.values(), strict=False)))


def _read_once(read: Callable[[Path, FileFormat], Content], path: Path, file_format: FileFormat) -> Content:
    """Read a file or folder, unless it has the same sizes and modification times as when last read."""
    try:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        version = tuple((file, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files)
    except OSError:
        return read(path, file_format)  # The reader says what is wrong.
    return _read_version(read, path, file_format, version)


@lru_cache(maxsize=3)  # prices, volume and the market
def _read_version(read: Callable[..., Any], path: Path, file_format: FileFormat, _version: object) -> Any:
    return read(path, file_format)
