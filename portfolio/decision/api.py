"""A decision from Python: pandas in and out, with a portfolio's TOML keys as keywords."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from portfolio.decision.decide import decide
from portfolio.decision.doubts import Reviewer
from portfolio.decision.given_currencies import listings_of, rates_of
from portfolio.decision.given_prices import actions_of, quotes_of
from portfolio.decision.references import check_references, read_references, tables_among
from portfolio.decision.result import Decision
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
from portfolio.memory import explaining_memory
from portfolio.settings.configuration import PortfolioConfig
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector
from portfolio.user_code import UserCode
from portfolio.validation import suggest, wrong_type

Day: TypeAlias = str | date | pd.Timestamp
# Adjusted closes, or a source of the user's own: its function, its name, or a table of `name` and options.
Prices: TypeAlias = pd.DataFrame | Quotes | Callable[..., Any] | str | Mapping[str, Any]
_MOST_LEVERAGE = 10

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


@portfolio_keywords
@explaining_memory()
def optimize(
    prices: Prices,
    *,
    as_of: Day | None = None,
    current: Mapping[str, float] | pd.Series | None = None,
    **settings: Any,
) -> Decision:
    """Choose target weights for one day, as the job would.

    The prices are screened, risk is estimated, and the weights are solved for and then checked. Nothing is
    stored. Where the job would hold the decision for a person, it has `doubts` and a warning is logged.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    as_of: The day to work on, by default the last. No later price is seen.
    current: The weights held, as fractions by ticker. Without it, the portfolio is bought from cash.
    """
    decision = reviewed_decision(prices, as_of, current, **settings)
    for doubt in decision.doubts:
        logging.getLogger(__name__).warning("In doubt: %s", doubt.detail)
    return decision


def reviewed_decision(
    prices: Prices, as_of: Day | None, current: Mapping[str, float] | pd.Series | None, /, **settings: Any
) -> Decision:
    """What `optimize` gives, for a caller that shows the doubts itself."""
    data, strategy = prepare(prices, as_of, **settings)
    day = row_as_of(data.history.days, as_of)
    decision = decide(data, day, strategy, held_vector(data, strategy, current))
    # Nothing says since when `current` has been held, so the usual time between rebalances stands for it.
    Reviewer(data, day - strategy.holding_days).review(decision)
    return decision


def held_vector(market: MarketData, strategy: Strategy, current: object, key: str = "current") -> Vector:
    """`current`, the weights held by ticker or None, over the market's columns. Errors name it as `key`."""
    history = market.history
    held = {} if current is None else history.names.amounts(_weights_held(key, current, strategy).to_dict())
    _require_known(key, held, history.tickers)
    return history.as_vector(held)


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
        _require_known("market", [market], tuple(quotes.adjusted.columns))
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


def parse_day(value: Day, name: str) -> pd.Timestamp:
    # By way of text, since pandas would take a number such as 2024 for nanoseconds after 1970.
    try:
        return pd.Timestamp(date.fromisoformat(str(value)[:10])).as_unit("ns")
    except ValueError:
        raise InputError(f"{name}: {value!r:.60} is not a date. Write it as YYYY-MM-DD.") from None


def row_as_of(days: pd.DatetimeIndex, as_of: Day | None) -> int:
    """The last row on or before `as_of`, by default the last of all."""
    wanted = days[-1] if as_of is None else parse_day(as_of, "as_of")
    # A long weekend after the last row is harmless; a later date means that prices are missing.
    if not days[0] <= wanted <= days[-1] + pd.Timedelta(days=4):
        span = f"{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"
        raise InputError(f"as_of: {wanted:%Y-%m-%d} is outside the prices, which run from {span}.")
    return int(days.searchsorted(wanted, side="right")) - 1


def parse_span(start: Day | None, end: Day | None) -> tuple[pd.Timestamp | None, pd.Timestamp | None]:
    first = None if start is None else parse_day(start, "start")
    return first, None if end is None else parse_day(end, "end")


def _related_to(listed: list[str], beside: list[str], quotes: Quotes) -> Quotes:
    """The listed tickers, then those needed `beside` them, and what any of them was, becomes or hands out."""
    columns = tuple(quotes.adjusted.columns)
    renames = [each for each in quotes.actions if each.kind == ActionKind.RENAME]
    renamed = related_tickers(columns, renames) if renames else ()
    _require_known("tickers", set(listed).difference(renamed), columns)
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


def _weights_held(key: str, current: object, strategy: Strategy) -> pd.Series:
    if not isinstance(current, Mapping | pd.Series):
        raise InputError(f"{key}: pass weights by ticker, such as {{'AAPL': 0.05}} or a decision's .weights.")
    held = pd.Series([_as_weight(each) for _, each in current.items()], list(map(str, current.keys())), float)
    if not np.isfinite(held).all() or held.index.has_duplicates:
        raise InputError(f"{key}: give each ticker once, and every weight as a finite number.")
    if abs(held.sum()) > _MOST_LEVERAGE or held.abs().sum() > _MOST_LEVERAGE * strategy.policy.gross_cap:
        raise InputError(
            f"{key}: the positions add up to {held.abs().sum():,.0%} of the portfolio. Give fractions, "
            "such as 0.05 for 5%, not percentages or shares."
        )
    return held


def _as_weight(value: Any) -> float:
    try:
        return float(value) if np.ndim(value) == 0 and np.isrealobj(value) else np.nan
    except (TypeError, ValueError, OverflowError):
        return np.nan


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


def _require_known(key: str, names: Iterable[str], tickers: tuple[str, ...]) -> None:
    for name in sorted(set(names).difference(tickers)):
        raise InputError(f"{key}: there are no prices for '{name}'. {suggest(name, tickers)}")
