"""Moving weights that some rule gave to the nearest that the limits allow."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Problem
from portfolio.covariance import FactorRisk
from portfolio.units import Vector

_LEAST_SIZE = 1e-6


def distance_from(ideal: Vector, limits: Limits, sizes: Vector) -> Problem:
    """½ Σ (w - ideal)² / size, less a constant. It spreads a shortfall in proportion to the sizes."""
    return Problem(FactorRisk.uncorrelated(1 / sizes), limits, linear=-ideal / sizes)


def nearest_allowed(limits: Limits, ideal: Vector, record: Record) -> Vector:
    """Each weight moves in proportion to its own size."""
    ideal = np.where(ideal < 0, -1.0, 1.0) * np.maximum(np.abs(ideal), 1e-9)
    return solve(distance_from(ideal, limits, np.abs(ideal)), ideal, record)


def nearest_in_proportion(limits: Limits, ideal: Vector, sizes: Vector, record: Record) -> Vector:
    return solve(distance_from(ideal, limits, np.maximum(sizes, _LEAST_SIZE)), ideal, record)


def summing_to(total: float, limits: Limits) -> Limits:
    """These limits with their net exposure fixed as near to `total` as they allow."""
    net, *others = limits.bands
    total = min(max(total, net.low), net.high)
    return replace(limits, bands=(net._replace(low=total, high=total), *others))


def keeping_the_sum(total: float, limits: Limits, nearest: Callable[[Limits], Vector]) -> Vector:
    """Cash changes only if nothing else meets the limits."""
    if limits.net.low == limits.net.high:
        return nearest(limits)
    try:
        return nearest(summing_to(total, limits))
    except NoFeasibleWeightsError:
        return nearest(limits)
