"""What to hold when cash alone cannot meet the risk target: failing would leave the old, riskier weights."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from portfolio.allocation.cash.scaling import share_invested, shrink_limits, with_free_cash
from portfolio.allocation.cash.search import Search
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.result import RISK_TARGET_MISSED, TURNOVER_CAP_EXCEEDED, Allocation, Record
from portfolio.errors import InfeasibleError
from portfolio.units import Vector

MIN_VARIANCE_FOR_RISK_TARGET = "min_variance_for_risk_target"


def cut_risk(
    search: Search, least_variance: Callable[[Limits], Allocation], *, may_blend: bool
) -> Allocation:
    """Moves from the safest portfolio tried towards the least variance that the hard limits allow."""
    universe, limits, target = search.universe, search.limits, search.target
    tried = min(search.trials, key=lambda trial: trial.excess).allocation
    try:
        safest = least_variance(with_free_cash(limits, universe))
    except InfeasibleError:
        # The limits admit `tried`, so this says that all cash is safest. Scaling opens no position.
        safest, may_blend = Allocation(np.zeros(len(universe.tickers)), (), (), None, limits), True
    # The forecast is not the variance, and may rank the two the other way.
    if universe.risk(tried.weights) <= universe.risk(safest.weights):
        allocation = tried
    else:
        weights = (
            _nearest_within_target(search, safest.weights, tried.weights) if may_blend else safest.weights
        )
        allocation = _with_weights(search, safest, weights)
    risk = universe.risk(allocation.weights)
    record = Record(list(allocation.notes), list(allocation.fallbacks))
    cause = f"Scaling down within the limits cannot meet the risk target of {target:.1%}"
    if risk > target * (1 + SLACK):
        record.fall_back(
            RISK_TARGET_MISSED,
            f"{cause}. Risk was cut as far as floors and locked positions allow, to {risk:.1%}.",
        )
    else:
        record.fall_back(
            MIN_VARIANCE_FOR_RISK_TARGET, f"{cause}, so the weights moved towards minimum variance."
        )
    if np.abs(allocation.weights - limits.current).sum() > limits.max_traded + SLACK:
        record.fall_back(TURNOVER_CAP_EXCEEDED, "Cutting risk overrode max_turnover.")
    return replace(allocation, notes=tuple(record.notes), fallbacks=tuple(record.fallbacks))


def _nearest_within_target(search: Search, safe: Vector, risky: Vector) -> Vector:
    """Both meet the limits, so every blend does. Shorter steps allow for a forecast that is not convex."""
    risk = search.universe.risk
    share = (search.target - risk(safe)) / (risk(risky) - risk(safe))
    blends = (safe + max(share, 0.0) * step * (risky - safe) for step in (1, 0.9, 0.8, 0.6, 0.4, 0.2))
    return next((blend for blend in blends if risk(blend) <= search.target * (1 + SLACK)), safe)


def _with_weights(search: Search, allocation: Allocation, weights: Vector) -> Allocation:
    invested = share_invested(search.limits, search.universe, float(weights.sum()))
    limits = shrink_limits(search.limits, search.universe, invested, 1 / invested)
    return replace(allocation, weights=weights, limits=limits)
