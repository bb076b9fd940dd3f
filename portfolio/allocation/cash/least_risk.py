"""What to hold when cash alone cannot meet the risk target: failing would leave the old, riskier weights."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from portfolio.allocation.cash.scaling import share_invested, shrink_limits, with_free_cash
from portfolio.allocation.cash.search import CashSearch
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.result import RISK_TARGET_MISSED, TURNOVER_CAP_EXCEEDED, Allocation
from portfolio.allocation.solvers.linear import cheapest
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.errors import InfeasibleError
from portfolio.units import Vector

MIN_VARIANCE_FOR_RISK_TARGET = "min_variance_for_risk_target"
_MOST_DESCENTS = 5
_NUDGE = 1e-6
_BEYOND_SLOPES = 2.0


def cut_risk(
    search: CashSearch, least_variance: Callable[[Limits], Allocation], *, may_blend: bool
) -> Allocation:
    """Moves from the safest portfolio tried towards the least variance that the hard limits allow."""
    universe, limits, target = search.universe, search.limits, search.target
    tried = min(search.trials, key=lambda trial: trial.excess).allocation
    try:
        safest = least_variance(with_free_cash(limits, universe))
    except InfeasibleError:
        # The limits admit `tried`, so this says that all cash is safest. Scaling opens no position.
        safest, may_blend = (
            Allocation(np.zeros(len(universe.tickers)), (), (), None, limits),
            limits.least_size is None,
        )
    # The forecast is not the variance, and may rank the two the other way.
    if universe.risk(tried.weights) <= universe.risk(safest.weights):
        allocation = tried
    else:
        weights = (
            _nearest_within_target(search, safest.weights, tried.weights) if may_blend else safest.weights
        )
        allocation = _with_weights(search, safest, weights)
    risk = universe.risk(allocation.weights)
    cause = f"Scaling down within the limits cannot meet the risk target of {target:.1%}"
    if risk > target * (1 + SLACK):
        allocation = allocation.falling_back(
            RISK_TARGET_MISSED,
            f"{cause}. Risk was cut as far as the other limits and locked positions allow, to {risk:.1%}.",
        )
    else:
        allocation = allocation.falling_back(
            MIN_VARIANCE_FOR_RISK_TARGET, f"{cause}, so the weights moved towards minimum variance."
        )
    if limits.traded(allocation.weights) > limits.max_traded + SLACK:
        allocation = allocation.falling_back(TURNOVER_CAP_EXCEEDED, "Cutting risk overrode max_turnover.")
    return allocation


def within_turnover(search: CashSearch, least_variance: Callable[[Limits], Allocation]) -> Allocation | None:
    """Weights that meet both the target and the turnover cap, where the objective's own sales cannot."""
    universe, limits, target = search.universe, search.limits, search.target
    if limits.max_traded == np.inf:
        return None
    free = replace(with_free_cash(limits, universe), max_traded=limits.max_traded)
    try:
        safest = least_variance(free)
    except (InfeasibleError, NoFeasibleWeightsError):
        return None
    if safest.exceeds_turnover_cap:
        return None
    weights = _down_the_forecast(search, free, safest.weights) if limits.is_convex else safest.weights
    if universe.risk(weights) > target * (1 + SLACK):
        return None
    capped = [trial for trial in search.trials if not trial.allocation.exceeds_turnover_cap]
    if capped and limits.is_convex:
        preferred = min(capped, key=lambda trial: trial.excess).allocation.weights
        weights = _nearest_within_target(search, weights, preferred)
    return _with_weights(search, safest, weights).falling_back(
        MIN_VARIANCE_FOR_RISK_TARGET,
        f"Scaling down cannot meet the risk target of {target:.1%} within max_turnover, so the trades are "
        "those that cut risk most.",
    )


def _down_the_forecast(search: CashSearch, limits: Limits, weights: Vector) -> Vector:
    """Frank-Wolfe steps until the target is met: the least variance is not quite the least forecast."""
    risk = search.universe.risk
    # The forecast jumps where a position opens, so it has a slope only in those that are there.
    idle = (weights == 0) & (limits.current == 0)
    limits = limits.closing(idle)
    for _ in range(_MOST_DESCENTS):
        if (now := risk(weights)) <= search.target:
            break
        slopes, probe = np.zeros(len(weights)), np.where(weights == 0, _NUDGE * limits.current, weights)
        at_probe = risk(probe)
        for asset in np.flatnonzero(~idle):
            nudged = probe.copy()
            nudged[asset] += (step := np.copysign(_NUDGE, probe[asset]))
            slopes[asset] = (risk(nudged) - at_probe) / step
        if (corner := cheapest(limits, slopes)) is None:
            break
        # A convex forecast could not fall by more than its slopes promise. This one is nearly so.
        if now - _BEYOND_SLOPES * slopes @ (weights - corner) > search.target:
            break
        steps = (weights + share * (corner - weights) for share in (1, 0.5, 0.25, 0.1))
        # The corner is a linear programme's, which knows no cap on tracking error.
        best = min(
            (step for step in steps if limits.tracking_excess(step) <= SLACK), key=risk, default=weights
        )
        if not best.any() or risk(best) >= now:
            break
        weights = best
    return weights


def _nearest_within_target(search: CashSearch, safe: Vector, risky: Vector) -> Vector:
    """Both meet the limits, so every blend does. Shorter steps allow for forecasts that are not convex."""
    risk, limits = search.universe.risk, search.limits
    share = (search.target - risk(safe)) / (risk(risky) - risk(safe))
    blends = (safe + max(share, 0.0) * step * (risky - safe) for step in (1, 0.9, 0.8, 0.6, 0.4, 0.2))
    within = (blend for blend in blends if risk(blend) <= search.target * (1 + SLACK))
    return next((blend for blend in within if limits.tracking_excess(blend) <= SLACK), safe)


def _with_weights(search: CashSearch, allocation: Allocation, weights: Vector) -> Allocation:
    invested = share_invested(search.limits, search.universe, float(weights.sum()))
    limits = shrink_limits(search.limits, search.universe, invested, 1 / invested)
    return replace(allocation, weights=weights, limits=limits)
