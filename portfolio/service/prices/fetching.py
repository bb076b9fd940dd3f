"""Bringing the stored prices up to date. No transaction is open while a vendor is asked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date

from portfolio.errors import Advice, DataError, Remedy
from portfolio.market.eligibility import Outages, WaitingForPricesError
from portfolio.market.sources import Feed, Fetched
from portfolio.market.sources.source import BEGINNING
from portfolio.service.prices.markets import PriceSelection
from portfolio.signature import Signature
from portfolio.store.bars import BarReader
from portfolio.store.controls import log_action
from portfolio.store.database import Database
from portfolio.store.prices import PRICES_LOCK, Saved, instruments, save_quotes


class HeldFetchError(WaitingForPricesError):
    """A fetch was not believed. `portfolio` is the one that it was for, if that is known."""

    def __init__(self, objection: str, portfolio: str = "") -> None:
        super().__init__(f"{objection} That is not stored.", advice=Advice(Remedy.ACCEPT_FETCH, portfolio))


@dataclass(frozen=True)
class Download:
    price_set: str
    since: Mapping[str, date]
    until: date
    fetched: Fetched
    rates: "Download | None" = None

    @property
    def outages(self) -> Outages:
        return Outages(self.fetched.failed, self.fetched.unknown)

    def require_answers(self) -> None:
        if failed := self.fetched.failed | (self.rates.fetched.failed if self.rates else {}):
            ticker, cause = next(iter(failed.items()))
            raise DataError(f"{len(failed)} tickers could not be fetched; for example {ticker}: {cause}.")

    def store(self, database: Database, bars: BarReader) -> int:
        """How many bars were new or changed. A fetch that is not believed is an error."""
        count, objection = self.save(database, bars)
        if objection is not None:
            raise HeldFetchError(objection)
        return count

    def save(self, database: Database, bars: BarReader, accepted_by: Signature | None = None) -> Saved:
        quotes, accept = self.fetched.quotes, accepted_by is not None
        with database.write(PRICES_LOCK) as session:
            saved = save_quotes(
                session, bars, self.price_set, quotes, self.since, until=self.until, accept=accept
            )
            if accepted_by is not None and saved.objection is not None:
                log_action(session, "accept fetch", None, saved.objection, accepted_by)
        rates = Saved(0) if self.rates is None else self.rates.save(database, bars, accepted_by)
        return Saved(saved.bars + rates.bars, saved.objection or rates.objection)


def download(database: Database, feed: Feed, selection: PriceSelection, *, afresh: bool = False) -> Download:
    since = dict.fromkeys(selection.tickers_and_market, selection.first_day)
    prices = _download(database, feed, selection.price_set, since, selection.as_of, afresh=afresh)
    if since := dict.fromkeys(
        _pairs_needed(database, selection, prices.fetched.quotes.currencies), selection.rates_from
    ):
        return replace(
            prices,
            rates=_download(database, feed.rates, selection.price_set, since, selection.as_of, afresh=afresh),
        )
    return prices


def _pairs_needed(database: Database, selection: PriceSelection, fetched: Mapping[str, str]) -> list[str]:
    """Only the prices tell which currencies there are."""
    if selection.base_currency is None:
        return []
    with database.read() as session:
        stored = {ticker: row.currency for ticker, row in instruments(session, selection.price_set).items()}
    return selection.pairs_needed({**stored, **fetched})


class SharedFetch:
    """Asks for each ticker once, from the earliest day that any of the `selections` needs.

    Each selection's tickers come in a request of their own, so that one that fails spoils no other.
    """

    def __init__(
        self, database: Database, feed: Feed, bars: BarReader, selections: Iterable[PriceSelection]
    ) -> None:
        self._database, self._feed, self._bars = database, feed, bars
        # By the last day wanted: one exchange may have closed while another still trades.
        self._to_fetch: dict[date, dict[str, date]] = {}
        for selection in selections:
            since = self._to_fetch.setdefault(selection.as_of, {})
            for ticker in selection.tickers_and_market:
                since[ticker] = min(selection.first_day, since.get(ticker, date.max))
        self._unknown: dict[str, str] = {}
        self._rates_fetched: dict[tuple[str, date], date] = {}

    def fetch(self, selection: PriceSelection) -> Outages:
        tickers, to_fetch, failed = selection.tickers_and_market, self._to_fetch[selection.as_of], {}
        objection = None
        if since := {ticker: to_fetch[ticker] for ticker in tickers if ticker in to_fetch}:
            downloaded = _download(self._database, self._feed, selection.price_set, since, selection.as_of)
            objection = downloaded.save(self._database, self._bars).objection
            self._unknown |= downloaded.fetched.unknown
            failed = downloaded.fetched.failed
            # A ticker that got no answer, or was not believed, is asked for again by the next portfolio.
            for ticker in () if objection else since.keys() - failed.keys():
                del to_fetch[ticker]
        return Outages(
            failed,
            {ticker: self._unknown[ticker] for ticker in tickers if ticker in self._unknown},
            objection or self._fetch_rates(selection),
        )

    def _fetch_rates(self, selection: PriceSelection) -> str | None:
        """Any objection to them."""
        first, last = selection.rates_from, selection.as_of
        pairs = _pairs_needed(self._database, selection, {})
        since = {pair: first for pair in pairs if first < self._rates_fetched.get((pair, last), date.max)}
        if not since:
            return None
        downloaded = _download(self._database, self._feed.rates, selection.price_set, since, last)
        objection = downloaded.save(self._database, self._bars).objection
        if failed := downloaded.fetched.failed | downloaded.fetched.unknown:
            pair, cause = next(iter(failed.items()))
            raise WaitingForPricesError(f"The exchange rate {pair} could not be fetched: {cause}.")
        self._rates_fetched |= {(pair, last): first for pair in since if objection is None}
        return objection


def _download(
    database: Database,
    feed: Feed,
    price_set: str,
    since: dict[str, date],
    until: date,
    *,
    afresh: bool = False,
) -> Download:
    """A source with an overlap is asked only for what is missing, unless `afresh`."""
    overlap = feed.source.overlap
    if overlap is not None and not afresh:
        with database.read() as session:
            known = instruments(session, price_set)
        since = dict(since)
        for ticker in since.keys() & known.keys():
            stored = known[ticker]
            if stored.last_day is not None and since[ticker] >= stored.fetched_from:
                since[ticker] = max(stored.last_day - overlap, stored.fetched_from)
        since = {ticker: day for ticker, day in since.items() if day <= until}
        # Earlier history must meet what is stored, since the days between would never be asked for.
        until = max([until, *(known[ticker].first_day or until for ticker in since.keys() & known.keys())])
    wanted = {ticker: None if day == BEGINNING else day for ticker, day in since.items()}
    return Download(price_set, since, until, feed.fetch(wanted, until))
