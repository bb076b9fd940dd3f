"""Bringing the stored prices up to date. No transaction is open while a vendor is asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from portfolio.errors import DataError
from portfolio.market.eligibility import Outages
from portfolio.market.sources import Fetched, PriceSettings, fetch_quotes
from portfolio.service.scope import Scope
from portfolio.store.database import Database
from portfolio.store.prices import BEGINNING, PRICES_LOCK, instruments, save_quotes
from portfolio.store.tables import Instrument

# Long enough to catch a dividend or a correction that Yahoo posts late.
YAHOO_OVERLAP = timedelta(days=30)


@dataclass(frozen=True)
class Download:
    price_set: str
    since: Mapping[str, date]
    fetched: Fetched

    @property
    def outages(self) -> Outages:
        return Outages(self.fetched.failed, self.fetched.unknown)

    def require_answers(self) -> None:
        if failed := self.fetched.failed:
            ticker, cause = next(iter(failed.items()))
            raise DataError(f"{len(failed)} tickers could not be fetched; for example {ticker}: {cause}.")

    def store(self, database: Database) -> int:
        with database.write(PRICES_LOCK) as session:
            return save_quotes(session, self.price_set, self.fetched.quotes, self.since)


def download(database: Database, prices: PriceSettings, scope: Scope, *, afresh: bool = False) -> Download:
    """Ask Yahoo only for what is missing, unless `afresh`. Files are compared over the whole scope."""
    with database.read() as session:
        known = instruments(session, scope.price_set)
    since = dict.fromkeys(scope.tickers_and_market, scope.first_day)
    until = scope.as_of
    if prices.source == "yahoo" and not afresh:
        since = {ticker: _first_day_to_ask(known.get(ticker), scope) for ticker in since}
        since = {ticker: day for ticker, day in since.items() if day <= scope.as_of}
        # Earlier history must meet what is stored, since the days between would never be asked for.
        until = max([until, *(known[ticker].first_day or until for ticker in since.keys() & known.keys())])
    wanted = {ticker: None if day == BEGINNING else day for ticker, day in since.items()}
    return Download(scope.price_set, since, fetch_quotes(prices, wanted, until))


def _first_day_to_ask(instrument: Instrument | None, scope: Scope) -> date:
    if instrument is None or instrument.last_day is None or scope.first_day < instrument.fetched_from:
        return scope.first_day
    return max(instrument.last_day - YAHOO_OVERLAP, instrument.fetched_from)
