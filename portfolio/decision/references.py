"""A strategy's own tables, from files or from Python, and whether its keys fit them."""

from collections.abc import Mapping
from itertools import compress
from os import PathLike
from typing import Any

from portfolio.allocation.bands import Corridor
from portfolio.allocation.feature import Need
from portfolio.decision.exposures import check_exposure_names
from portfolio.decision.given_weights import target_weights
from portfolio.errors import InputError
from portfolio.files import FileSetting
from portfolio.market.data import MarketData
from portfolio.market.references import KINDS, References
from portfolio.market.references.trading_terms import TradingTerms
from portfolio.settings.idle import Condition, refuse_idle
from portfolio.settings.strategy import Strategy
from portfolio.validation import wrong_type


def tables_among(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that give a table itself, where the configuration would give its path."""
    tables = {}
    for key, kind in KINDS.items():
        value = settings.get(key)
        if value is None or isinstance(value, str | PathLike | FileSetting):
            continue
        if isinstance(value, Mapping) and "path" in value:
            continue
        if isinstance(value, kind.table_types):
            tables[key] = value
        elif kind.layout:
            raise wrong_type(key, f"a path or {kind.layout}", value)
    return tables


def read_references(strategy: Strategy, tables: Mapping[str, Any] | None = None) -> References:
    read = {key: read_reference(key, (tables or {}).get(key, getattr(strategy, key))) for key in KINDS}
    return References({key: table for key, table in read.items() if table is not None})


def read_reference(key: str, given: Any) -> Any:
    """The table of the class that `KINDS` names, or None."""
    return KINDS[key].read(key, given)


def check_references(strategy: Strategy, market: MarketData) -> None:
    """Refuse a name that is in no file: a typing slip would silently lift a limit or drop a ticker."""
    references, tickers, policy = (
        market.references,
        market.history.tickers,
        strategy.following(market.history.names).policy,
    )
    if policy.expected_returns.needs_signals and references.signals is None:
        raise InputError(
            f"expected_returns = '{strategy.expected_returns}' needs `signals`, a file of dated forecasts."
        )
    if Need.BENCHMARK in policy.needs and market.benchmark is None:
        key = next(policy.keys_needing(Need.BENCHMARK))
        raise InputError(f"{key} needs `benchmark`: weights by ticker, or a file of them.")
    if strategy.objective.user_code is not None:
        # Only its code can tell, and reading the configuration imports none.
        remedy = f'Put @portfolio.needs("expected_returns") above {strategy.objective.name}'
        refuse_idle(strategy, [Condition("expected_returns", Need.EXPECTED_RETURNS in policy.needs, remedy)])
    for table in references.tables.values():
        table.check_names(tickers)
        # A file may cover the whole market, but a table that was typed in is meant for these tickers.
        if isinstance(table, TradingTerms) and isinstance(getattr(strategy, table.key), Mapping):
            table.require_priced(tickers)
    if policy.method.is_given or references.get("weights"):
        universe = list(compress(tickers, market.universe))
        most_net = policy.net_range[1] if dict(strategy)["net_band"] else 1.0
        target_weights(market).check_sizes(universe, most_net, long_only=strategy.terms.long_only)
    if strategy.bands is not None:
        Corridor(strategy.bands, market)
    if references.signals is not None and policy.expected_returns.needs_signals:
        references.signals.require_same_spelling(tickers)
    for code in sorted(
        strategy.model_dump(include={"currency_bounds"})["currency_bounds"].keys() - set(market.currencies)
    ):
        raise InputError(f"currency_bounds: no ticker is known to be priced in {code}.")
    for feature in (policy.method, *policy.constraints):
        feature.check_names(market.directory)
    check_exposure_names(strategy, market)
