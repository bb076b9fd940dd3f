"""A Python function's prices and keywords, as a screened market and a strategy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from portfolio.decision.arguments.currencies import listings_of, rates_of
from portfolio.decision.arguments.days import Day, parse_day
from portfolio.decision.arguments.prices import actions_of, quotes_of
from portfolio.decision.references import check_references, read_references, tables_among
from portfolio.errors import InputError
from portfolio.files import quotes_from_frame
from portfolio.files.corporate_action import ActionKind, combined
from portfolio.files.quotes import Quotes
from portfolio.keywords import Keywords
from portfolio.market.assembly import Terms, screen_market
from portfolio.market.calendars import trading_calendar
from portfolio.market.data import MarketData
from portfolio.market.renames import related_tickers
from portfolio.market.sources import SourceChoice
from portfolio.market.sources.user_source import UserSource
from portfolio.settings.configuration import PortfolioConfig
from portfolio.settings.strategy import Strategy
from portfolio.user_code import UserCode
from portfolio.validation import suggest, wrong_type

# Adjusted closes, or a source of the user's own: its function, its name, or a table of `name` and options.
Prices: TypeAlias = pd.DataFrame | Quotes | Callable[..., Any] | str | Mapping[str, Any]
# What `prepare` takes in place of the configuration's [prices].
MARKET_KEYWORDS = {
    "market": "The index that betas are measured against: a Series of its prices, or its column's name.",
    "volume": "A DataFrame of the shares traded, dates by tickers.",
    "actions": "Corporate actions, as a DataFrame or a file's path. See docs/corporate-actions.md.",
    "instruments": "Each ticker's currency, calendar and kind, as a DataFrame or a file's path.",
    "currencies": "Each ticker's currency, as a mapping such as `{'SAP': 'EUR'}`.",
    "fx": "Exchange rates, dates by pairs such as `EURUSD`, as a DataFrame or a file's path.",
}
portfolio_keywords = Keywords(
    {name: FieldInfo(default=None, description=text) for name, text in MARKET_KEYWORDS.items()}
    | dict(sorted(PortfolioConfig.model_fields.items()))
)


def prepare(
    prices: Prices,
    last_day: Day | None = None,
    also: Sequence[str] = (),
    /,
    *,
    market: pd.Series | str | None = None,
    volume: pd.DataFrame | None = None,
    tickers: Iterable[str] | str | Path | None = None,
    actions: pd.DataFrame | str | Path | None = None,
    instruments: pd.DataFrame | str | Path | None = None,
    currencies: Mapping[str, str] | None = None,
    fx: pd.DataFrame | str | Path | None = None,
    **settings: Any,
) -> tuple[MarketData, Strategy]:
    """Screen the prices, and validate the settings.

    `market` is an index's prices, or the name of their column. Whatever the configuration gives as a file
    takes a path or the table itself. Without `calendar`, prices of one exchange keep their own dates.
    The other keys of live operation are checked, and have no effect.
    A source is asked for nothing after `last_day`. Where weights name the tickers, `also` adds to them.
    """
    tables = tables_among(settings)
    keys = {key: value for key, value in settings.items() if key not in tables}
    strategy = PortfolioConfig.parse({**keys, "tickers": _as_list(tickers)}, code_folders=[Path.cwd()])
    listed = strategy.without_idle_keys(tables).listed_tickers()
    references = read_references(strategy, tables)
    benchmark = references.get("benchmark")
    beside = [*strategy.bill_fund, *(benchmark.members() if benchmark else ())]
    source, stated = _source_code(prices), actions_of(actions)
    # Given weights name their own tickers.
    weights = references.get("weights") if listed is None and strategy.policy.method.is_given else None
    if source is not None:
        listed = list(dict.fromkeys([*weights.to_buy(list), *also])) if weights else listed
        wanted = listed and [
            *listed,
            *sorted(related_tickers([*listed, *beside], stated).difference(listed)),
        ]
        prices = _fetch(source, strategy, wanted, market, last_day)
    quotes = quotes_of(prices, volume)
    # A frame remembers its file's currencies, which no longer hold if the user has converted it.
    told = {} if currencies is None else listings_of(None, currencies)
    known = {ticker: code for ticker, code in quotes.currencies.items() if ticker not in told}
    quotes = replace(quotes, actions=combined(quotes.actions, stated), currencies=known)
    if weights is not None:
        priced = related_tickers(quotes.adjusted.columns, quotes.actions)
        weights.check_names(priced.union(each.ticker for each in quotes.actions))
        named = [*weights.to_buy(lambda: priced), *(name for name in also if name in priced)]
        listed = list(dict.fromkeys(named)) or None
    index = None
    if isinstance(market, str):
        require_known("market", [market], tuple(quotes.adjusted.columns))
        listed = listed or quotes.adjusted.columns.drop(market).tolist()
        if not listed:
            raise InputError(f"market: the prices hold only {market}, which leaves nothing to invest in.")
        index = replace(quotes.map(itemgetter([market])), actions=())
    if listed is not None:
        quotes = _related_to(listed, beside, quotes)
    terms = Terms(
        universe=listed,
        calendar=strategy.calendar if "calendar" in strategy.model_fields_set else None,
        base_currency=strategy.base_currency,
        rates=rates_of(fx, strategy.base_currency),
        listings=listings_of(instruments, currencies),
        stated_actions=stated,
    )
    data = screen_market(quotes, index or _market_quotes(market), references, terms)
    data = replace(data, source_code=source)
    check_references(strategy, data)
    return data, strategy


def _related_to(listed: list[str], beside: list[str], quotes: Quotes) -> Quotes:
    """The listed tickers, then those needed `beside` them, and what any of them was, becomes or hands out."""
    columns = tuple(quotes.adjusted.columns)
    renames = [each for each in quotes.actions if each.kind == ActionKind.RENAME]
    renamed = related_tickers(columns, renames) if renames else ()
    require_known("tickers", set(listed).difference(renamed), columns)
    others = related_tickers([*listed, *beside], quotes.actions).difference(listed).intersection(columns)
    wanted = [*listed, *sorted(others)]
    return quotes if tuple(wanted) == columns else quotes.map(lambda frame: frame.reindex(columns=wanted))


def _as_list(tickers: object) -> object:
    """Tickers as the configuration lists them. A file is left as it is, and so is anything to be refused."""
    if isinstance(tickers, str | bytes | Mapping | BaseModel) or not isinstance(tickers, Iterable):
        return tickers
    if getattr(tickers, "ndim", 1) != 1:
        raise wrong_type("tickers", "a list of tickers, or a file's path", tickers)
    names = list(dict.fromkeys(map(str, tickers)))
    # The order of a set changes from one process to the next.
    return sorted(names) if isinstance(tickers, set | frozenset) else names


def _source_code(prices: object) -> UserCode | None:
    name = prices.get("name") if isinstance(prices, Mapping) else prices
    if callable(name) or (isinstance(name, str) and SourceChoice.names_code(name)):
        return SourceChoice.parse(prices, code_folders=[Path.cwd()]).user_code
    return None


def _fetch(
    source: UserCode,
    strategy: PortfolioConfig,
    tickers: list[str] | None,
    market: object,
    last_day: Day | None,
) -> Quotes:
    if tickers is None:
        raise InputError(f"{source} needs `tickers`: a list, or a file's path.")
    until = trading_calendar(strategy.calendar).last_closed_session(datetime.now(UTC))
    if last_day is not None:
        until = min(until, parse_day(last_day, "The last day").date())
    wanted = dict.fromkeys([*tickers, *[market] * isinstance(market, str)])
    quotes = UserSource(code=source).fetch(wanted, until).quotes  # type: ignore[arg-type]
    if quotes.adjusted.empty:
        raise source.fault(f"gave no prices of those tickers up to {until}")
    return quotes


def _market_quotes(market: object) -> Quotes | None:
    if market is None:
        return None
    if isinstance(market, pd.Series):
        market = market.to_frame("market" if market.name is None else str(market.name))
    if not isinstance(market, pd.DataFrame) or market.shape[1] != 1:
        raise InputError("market: pass one series of the index's prices, indexed by date.")
    try:
        return quotes_from_frame(market)
    except InputError as error:
        raise InputError(f"market: {str(error).removeprefix('prices').lstrip(': ')}") from None


def require_known(key: str, names: Iterable[str], tickers: tuple[str, ...]) -> None:
    for name in sorted(set(names).difference(tickers)):
        raise InputError(f"{key}: there are no prices for '{name}'. {suggest(name, tickers)}")
