"""A configured portfolio's whole history, for backtests and comparisons."""

from contextlib import nullcontext
from dataclasses import replace

from portfolio.decision import Evidence
from portfolio.decision.assembly import check_references, read_references
from portfolio.errors import DataError
from portfolio.market.calendars import trading_calendar
from portfolio.market.sources import fetch_quotes
from portfolio.service.fetching import download
from portfolio.service.registry import price_set_of
from portfolio.service.scope import Scope, evidence_from, load_evidence
from portfolio.settings.configuration import Config
from portfolio.store.database import Database, open_database
from portfolio.store.prices import BEGINNING
from portfolio.store.tables import now


def research_evidence(config: Config, name: str) -> Evidence:
    """Up to the last close that has a price. Yahoo's prices are stored on the way; files are only read."""
    settings = config.portfolio(name)
    database = open_database(config.sqlite)
    with database.read() if database.exists else nullcontext() as session:
        scope = _whole_history(config, name, price_set_of(session, config))
    load = _through_the_store if scope.source == "yahoo" else _straight_from_the_source
    evidence = replace(load(database, config, scope), references=read_references(settings))
    check_references(settings, evidence)
    return evidence


def _whole_history(config: Config, name: str, price_set: str) -> Scope:
    calendar = config.portfolio(name).calendar
    return Scope(
        source=config.prices.source,
        price_set=price_set,
        calendar=calendar,
        universe=tuple(config.universe(name)),
        market=config.prices.market_ticker,
        first_day=BEGINNING,
        as_of=trading_calendar(calendar).last_closed_session(now()),
    )


def _through_the_store(database: Database, config: Config, scope: Scope) -> Evidence:
    downloaded = download(database, config.prices, scope)
    downloaded.store(database)
    downloaded.require_answers()
    with database.read() as session:
        return load_evidence(session, scope.at_latest_revision(session))


def _straight_from_the_source(database: Database, config: Config, scope: Scope) -> Evidence:
    quotes = fetch_quotes(config.prices, dict.fromkeys(scope.tickers_and_market), scope.as_of).quotes
    last_priced = quotes.adjusted.reindex(columns=scope.tickers).last_valid_index()
    if last_priced is None:
        raise DataError(f"The source has no prices for any ticker, such as {scope.universe[0]}.")
    as_of = trading_calendar(scope.calendar).session_on_or_before(last_priced.date())
    scope = scope.model_copy(update={"as_of": as_of})
    if not database.exists:
        return evidence_from(None, scope, quotes)
    with database.read() as session:
        return evidence_from(session, scope.at_latest_revision(session), quotes)
