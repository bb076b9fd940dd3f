"""What to hold when the cap on each trade puts a limit out of one rebalance's reach."""

import math
from dataclasses import replace

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.allocation.result import LIMITS_DEFERRED, Allocation, Record
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.covariance import FactorRisk


def step_towards(goal: Allocation, limits: Limits) -> Allocation:
    """As near to `goal` as the trades reach. No exposure ends further outside its range than it must."""
    forced = limits.clip(limits.current)
    bands = []
    for band in limits.bands:
        ends = (band.low, band.high, float(band.loadings @ forced), float(band.loadings @ goal.weights))
        bands.append(band._replace(low=min(ends), high=max(ends)))
    eased = Limits(
        limits.tickers,
        limits.boxes,
        tuple(bands),
        limits.current,
        limits.locked,
        max_gross=max(limits.max_gross, float(np.abs(forced).sum())),
        max_traded=max(limits.max_traded, limits.traded(forced)),
    )
    record = Record()
    weights = solve(
        Problem(FactorRisk.uncorrelated(np.ones(len(forced))), eased, -goal.weights), forced, record
    )
    left = math.fsum(np.abs(goal.weights - weights))
    record.fall_back(
        LIMITS_DEFERRED,
        "No portfolio that meets every limit is within reach of max_trade_volume_share. This one is a step "
        f"towards the best, and leaves trades of {left:.1%} of the portfolio to later rebalances.",
    )
    return replace(
        goal, weights=weights, notes=tuple(record.notes), fallbacks=tuple(record.fallbacks), limits=eased
    )
