"""What a day's view of the market says about factors: exposures by name, and the model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from portfolio.covariance.factors.characteristics import Characteristics
from portfolio.covariance.factors.fitted import fitted_factors
from portfolio.covariance.factors.named import NamedFactors
from portfolio.covariance.factors.regression import MARKET, RollingRegressions, held_exposures
from portfolio.covariance.factors.styles import LIQUIDITY, OF_PRICES, SIZE, STYLES, scores_on
from portfolio.covariance.factors.vendor import vendor_factors
from portfolio.covariance.riskless import MIN_RETURNS, riskless_assets
from portfolio.covariance.synchronising import synchronised
from portfolio.market.data import MarketData
from portfolio.market.view import MarketView
from portfolio.units import Matrix, Vector

_STYLES: WeakKeyDictionary[MarketView, Mapping[str, Vector]] = WeakKeyDictionary()


def factors_of(
    view: MarketView, days: int, rolling: RollingRegressions, tickers: Sequence[str]
) -> NamedFactors:
    """The model of some of the view's tickers, from its first `days`."""
    places = np.arange(len(tickers))
    if len(tickers) < len(view.tickers):
        places = np.flatnonzero(np.isin(view.tickers, tickers))
    if (model := view.known("factor_model")) is not None:
        model = model._replace(exposures=model.exposures[places], specific_risk=model.specific_risk[places])
        returns = view.returns if len(places) == len(view.tickers) else view.returns.take(places, axis=1)
        return vendor_factors(model, returns, view.year_days)
    data = _characteristics(view)
    data = replace(data, returns=_synchronised(data.returns, view)[:days], groups=group_members(view))
    return fitted_factors(data, rolling.of(data), view.columns[places])


def factor_record(view: MarketView, weights: Matrix) -> tuple[tuple[str, ...], Matrix, Matrix]:
    """As `held_exposures`, for weights of `all_tickers`. The returns are as booked, and not synchronised."""
    return held_exposures(replace(_characteristics(view), groups=group_members(view)), weights)


def given_exposures(view: MarketView) -> dict[str, Vector]:
    """The vendor's and the user's, as written. NaN where a ticker has none."""
    model = view.known("factor_model")
    by_name = {} if model is None else dict(zip(model.names, model.exposures.T, strict=True))
    return by_name | (view.known("exposures") or {})


def style_scores(view: MarketView) -> Mapping[str, Vector]:
    """Those that the portfolio's data allow. A riskless asset has none."""
    if view not in _STYLES:
        data = replace(_characteristics(view), own={})
        scores = scores_on(data, slice(len(data.returns) - 1, len(data.returns)))
        values = scores.values[0].take(view.columns, axis=1) * ~riskless_assets(view.returns)
        _STYLES[view] = dict(zip(scores.names, values, strict=True))
    return _STYLES[view]


def exposure_names(market: MarketData) -> list[str]:
    """All that `given_exposures` and `style_scores` may have on some day."""
    own, caps, vendor = map(market.references.get, ("exposures", "market_caps", "factor_model"))
    given = [*(own.by_name if own else ()), *(vendor.names if vendor else ())]
    has_caps = caps is not None or any(map(_is_market_cap, own.by_name if own else ()))
    return [*OF_PRICES, *[LIQUIDITY] * (market.history.traded_value is not None), *[SIZE] * has_caps, *given]


def group_members(view: MarketView) -> dict[str, list[int]]:
    """The groups with a ticker in the universe, as columns of `all_tickers`, under names of their own."""
    taken, members = {MARKET, *STYLES, *view.past_of("exposures")}, {}
    for grouping in view.directory.groupings:
        places, groups = grouping.places(view.all_tickers), list(grouping.groups.values())
        for place in np.unique(places[view.in_universe & (places >= 0)]).tolist():
            group, columns = groups[place], (places == place).nonzero()[0].tolist()
            members[str(group) if group.label in taken else group.label] = columns
            taken.add(group.label)
    return members


def _characteristics(view: MarketView) -> Characteristics:
    whole = view.of_all_tickers
    own = whole.past_of("exposures")
    caps = [*whole.past_of("market_caps").values(), *map(own.pop, list(filter(_is_market_cap, own)))]
    own.pop(MARKET, None)
    return Characteristics(
        returns=whole.returns,
        in_universe=view.in_universe & ~riskless_assets(whole.returns),
        first_row=view.first_row,
        traded_value=whole.traded_values,
        market_caps=whole.in_base_currency(caps[0]) if caps else None,
        own=own,
    )


def _is_market_cap(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)(market|mkt|m)[ _]?caps?", name))


def _synchronised(returns: Matrix, view: MarketView) -> Matrix:
    hours = view.of_all_tickers.closing_hours
    if hours is None:
        return returns
    usable = view.in_universe & (np.isfinite(returns).sum(axis=0) >= MIN_RETURNS)
    usable[view.columns] = True
    returns = returns.copy()
    returns[:, usable] = synchronised(returns[:, usable], hours[usable])
    return returns
