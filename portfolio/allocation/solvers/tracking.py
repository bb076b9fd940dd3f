"""Meets a cap on tracking error by putting a price on it: the least price at which the forecast is within.

Tangents would close in on so round a limit far too slowly. The answer is the exact optimum among the
portfolios whose active variance is no greater than its own.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from portfolio.allocation.limits import Limits
from portfolio.allocation.roots import Lead, find_root, follow
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Optimum, Problem
from portfolio.units import Vector

_NEAR_CAP = 1e-9
_MOST_REFINEMENTS = 20


def least_tracking_problem(limits: Limits) -> Problem:
    """Half the active variance, less a constant, within all the limits but the cap on it."""
    cap = limits.tracking
    assert cap is not None
    return Problem(cap.risk, replace(limits, tracking=None), -cap.covariances / limits.invested)


def within_tracking(
    problem: Problem,
    optimum: Optimum,
    start: Vector | None,
    *,
    closest: Optimum | None = None,
    other_loss: Callable[[Vector], float] = lambda _: 0.0,
    near: float = _NEAR_CAP,
) -> Vector:
    """`optimum` gets a problem without the cap, and the latest weights.

    closest: it solves for the least tracking error alone, if `optimum` adds `other_loss` to a problem.
    near: how far below the cap the search may stop, as a share of it.
    """
    limits, tracking = problem.limits, least_tracking_problem(problem.limits)
    unpriced = replace(problem, limits=tracking.limits)
    closest, latest = closest or optimum, start
    within: dict[float, Vector] = {}
    # Each kind of problem has its own scale of prices.
    key = (within_tracking, near)

    def gap(tolerance: float) -> float:
        nonlocal latest
        latest = optimum(unpriced.plus(tracking, 1 / tolerance), latest)
        if (passed := limits.tracking_excess(latest)) <= _NEAR_CAP:
            within[tolerance] = latest
        return 0.0 if -near <= passed <= _NEAR_CAP else passed

    try:
        if lead := follow(lambda point: gap(math.exp(point)), limits.leads.get(key)):
            limits.leads[key] = lead
            return within[math.exp(lead.point)]
        free = optimum(unpriced, start)
        if (excess := limits.tracking_excess(free)) <= _NEAR_CAP:
            limits.leads.pop(key, None)
            return free
        latest = tightest = closest(tracking, free)
    except NoFeasibleWeightsError as conflict:
        raise NoFeasibleWeightsError(_least_traded(limits, closest, conflict.least_traded)) from None
    if limits.tracking_excess(tightest) > _NEAR_CAP:
        raise NoFeasibleWeightsError(_least_traded(limits, closest, limits.max_traded))
    within[0.0] = tightest
    given_up = problem.value(tightest) + other_loss(tightest) - problem.value(free) - other_loss(free)
    gained = tracking.value(free) - tracking.value(tightest)
    if given_up > 0 and gained > 0:
        # Exact if both terms were round, no other limit bound, and the benchmark could be held.
        root = find_root(gap, gained / given_up / excess, _MOST_REFINEMENTS if near <= _NEAR_CAP else 5)
        if root:
            limits.leads[key] = Lead(math.log(root))
    return within[max(within)]


def _least_traded(limits: Limits, closest: Optimum, too_little: float) -> float:
    """The least Σ|w - current| at which the cap can be met. `too_little` meets the other limits."""
    from scipy.optimize import brentq

    if too_little == math.inf:
        return math.inf

    def nearest(traded: float) -> Vector:
        return closest(least_tracking_problem(replace(limits, max_traded=traded)), limits.current)

    enough: list[float] = []

    def gap(traded: float) -> float:
        if (excess := limits.tracking_excess(nearest(traded))) <= 0:
            enough.append(traded)
        return 0.0 if -_NEAR_CAP <= excess <= 0 else excess

    unhindered = nearest(math.inf)
    if limits.tracking_excess(unhindered) > 0:
        return math.inf
    most = limits.traded(unhindered)
    if gap(too_little) > 0 > gap(most):
        brentq(gap, too_little, most, xtol=1e-10, maxiter=2 * _MOST_REFINEMENTS, disp=False)
    return min(enough, default=most)
