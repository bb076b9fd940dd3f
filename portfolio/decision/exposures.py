"""What exposures mean for one day's decision: who is eligible, and what the weights are exposed to."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from portfolio.allocation.constraints.factors import ExposureBounds
from portfolio.covariance.factors.regression import MARKET
from portfolio.covariance.factors.source import exposure_names, given_exposures, group_members, style_scores
from portfolio.covariance.factors.styles import MONTH
from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.market.eligibility import Eligibility, Standing
from portfolio.market.view import MarketView
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector
from portfolio.wording import first_few


def check_exposure_names(strategy: Strategy, market: MarketData) -> None:
    for bounds in _bounds(strategy):
        bounds.require_among(exposure_names(market))


def require_exposures(eligibility: Eligibility, market: MarketData, day: int, strategy: Strategy) -> None:
    """A ticker without a number would escape a limit on it, and one outside a vendor's model has no risk."""
    own, vendor = market.references.get("exposures"), market.references.get("factor_model")
    if own is None and vendor is None:
        return
    tickers, today, lacking = market.history.tickers, market.history.days[day], {}
    bounded = {name for bounds in _bounds(strategy) for name in bounds.exposure_bounds}
    if own is not None:
        for name in sorted(bounded.intersection(own.by_name)):
            lacking[f"exposure to {name}"] = np.isnan(own.by_name[name].on(today, tickers))
    if vendor is not None and (strategy.estimator.uses_factors or bounded.intersection(vendor.names)):
        lacking["exposures or specific risk in factor_model"] = ~vendor.on(today, tickers).covered
    for what, without in lacking.items():
        without &= eligibility.free
        if 2 * np.count_nonzero(without) > np.count_nonzero(eligibility.free):
            names = first_few(compress(tickers, without), 12)
            raise DataError(f"Most tickers have no {what} on {today:%Y-%m-%d}: {names}. Add them.")
        eligibility.demote(without, Standing.NO_EXPOSURE)


def exposure_notes(market: MarketData, day: int, strategy: Strategy) -> Iterator[str]:
    days = market.history.days
    is_fitted = strategy.estimator.uses_factors and market.references.get("factor_model") is None
    for table in filter(None, map(market.references.get, ("exposures", "market_caps"))):
        yield from table.notes(days[day])
        for each in table.by_name.values():
            if is_fitted and each.row_on(days[max(day - MONTH, 0)]) < 0:
                yield (
                    f"{each.key} has under {MONTH} days of history, too few to measure the risk of its "
                    "factor. Give its past values too."
                )


def uses_exposures(strategy: Strategy) -> bool:
    return strategy.estimator.uses_factors or any(_bounds(strategy))


def exposures_of(view: MarketView, weights: Vector) -> dict[str, float]:
    """Σ weight · characteristic, in the units of `exposure_bounds`. A vendor's factors replace ours."""
    by_name = given_exposures(view)
    if view.known("factor_model") is None:
        everyone = np.zeros(len(view.all_tickers))
        everyone[view.columns] = weights
        totals = {MARKET: weights.sum()} | {
            group: everyone[columns].sum() for group, columns in group_members(view).items()
        }
        by_name = {**style_scores(view), **by_name}
    else:
        totals = {}
    totals |= {name: np.nan_to_num(values) @ weights for name, values in by_name.items()}
    return {name: float(total) for name, total in totals.items()}


def _bounds(strategy: Strategy) -> Iterator[ExposureBounds]:
    return (each for each in strategy.policy.constraints if isinstance(each, ExposureBounds))
