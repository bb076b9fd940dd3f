"""The last word on solved weights. It asks each constraint for its measure, and nothing of the solvers."""

import logging
from collections.abc import Collection

import numpy as np

from portfolio.allocation.measure import Measure
from portfolio.allocation.policy import Policy
from portfolio.allocation.result import ALL_CASH, LIMITS_DEFERRED
from portfolio.allocation.universe import Universe
from portfolio.errors import DataError, InputError, PluginError, SolverError
from portfolio.units import Vector

TOLERANCE = 1e-8


def check_weights(
    policy: Policy,
    universe: Universe,
    weights: Vector,
    *,
    invested: float = 1.0,
    fallbacks: Collection[str] = (),
) -> list[Measure]:
    """Every measure of `weights`; SolverError unless they obey all constraints that no fallback waived.

    A risk target leaves `invested` below 1.
    """
    may_be_empty = policy.method.is_given or ALL_CASH in fallbacks
    if weights.shape != (len(universe.tickers),) or not (np.count_nonzero(weights) or may_be_empty):
        raise SolverError("The solver did not return one weight for each ticker, with some above zero.")
    measures, breaches = [], []
    for constraint in policy.constraints:
        for measure in constraint.measure(universe, weights):
            measures.append(measure)
            required = measure.with_cash(invested, invested)
            if required.excess() <= TOLERANCE or constraint.waived_by in fallbacks:
                continue
            if not _is_on_its_way(required, policy, universe, weights, LIMITS_DEFERRED in fallbacks):
                breaches.append(required.in_words(universe.tickers))
    if breaches:
        raise policy.method.rejection("; ".join(breaches))
    return measures


def _is_on_its_way(
    breach: Measure, policy: Policy, universe: Universe, weights: Vector, deferred: bool
) -> bool:
    """A ticker may stay outside its range only while it moves there as fast as its volume allows."""
    if policy.trade_cap is None or np.isnan(breach.excess()):
        return False
    if not isinstance(breach.value, np.ndarray):
        return deferred
    trades, outside = weights - universe.held, breach.outside(TOLERANCE)
    at_full_speed = (
        np.abs(np.abs(trades) - policy.trade_cap.largest_trades(universe.day_volumes)) <= TOLERANCE
    )
    inwards = np.where(breach.value > breach.high, trades <= 0, trades >= 0)
    return bool((at_full_speed & (inwards | deferred))[outside].all())


def limit_excess(policy: Policy, universe: Universe, weights: Vector) -> dict[str, float]:
    """How far prices have carried positions beyond each kind of limit that applies; 0 within it."""
    excess: dict[str, float] = {}
    held = weights != 0
    # A risk target may hold any share of the portfolio in cash.
    least_invested = 1.0 if policy.risk_target is None else 0.0
    for constraint in policy.constraints:
        if constraint.watched_as is None or not all(map(universe.has, constraint.needs)):
            continue
        try:
            measures = list(constraint.on(universe).measure(universe, weights))
        except (DataError, InputError, PluginError) as error:
            # It may stumble on a holding that the next decision would sell, and must not prevent that.
            logging.getLogger(__name__).warning("Its drift is not measured today: %s", error)
            continue
        for measure in measures:
            among = None if constraint.watches_unheld else held
            amount = measure.with_cash(least_invested, 1.0)._replace(among=among).excess()
            excess[constraint.watched_as] = max(excess.get(constraint.watched_as, 0.0), amount)
    return excess
