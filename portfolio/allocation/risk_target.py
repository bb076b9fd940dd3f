"""Reaches a risk target by investing only part of the portfolio."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from portfolio.allocation.limits import Limits
from portfolio.allocation.result import Allocation
from portfolio.allocation.roots import find_root
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError
from portfolio.units import Vector

_LEAST_INVESTED = 1e-4


def hold_cash(
    target: float,
    universe: Universe,
    limits: Limits,
    full: Allocation,
    allocate_within: Callable[[Limits, Vector], Allocation],
) -> Allocation:
    """Scales `full` down. Locks, floors and turnover do not scale, so with them it is solved again."""
    full_risk = universe.risk(full.weights)
    if full_risk <= target:
        return full
    within_target: list[Allocation] = []
    failures: list[str] = []

    def attempt(invested: float) -> Allocation:
        start = full.weights
        with suppress(InfeasibleError):
            return allocate_within(_shrink(limits, universe, invested, cap_scale=1.0), start)
        return allocate_within(_shrink(limits, universe, invested, cap_scale=1 / invested), start)

    def gap(invested: float) -> float:
        if invested >= 1:
            return full_risk / target - 1
        if invested < _LEAST_INVESTED:
            return 0.0
        try:
            allocation = attempt(invested)
        except InfeasibleError as conflict:
            failures.append(str(conflict))
            # Too little is invested to meet the floors; stop once that edge is pinned down.
            return 0.0 if len(failures) > 12 else -0.1
        excess = universe.risk(allocation.weights) / target - 1
        if excess <= 1e-9:
            within_target.append(allocation)
        return excess

    find_root(gap, 1.0)
    if not within_target:
        cause = f" With more cash: {failures[0]}" if failures else " Locked positions carry too much risk."
        raise InfeasibleError(f"Holding cash cannot bring risk down to the risk_target of {target:g}.{cause}")
    best = max(within_target, key=lambda allocation: allocation.limits.invested)
    note = (
        f"Positions are scaled to {best.limits.invested:.1%} to meet the risk target of {target:.1%}; "
        f"fully invested, the forecast risk is {full_risk:.1%}."
    )
    return replace(best, notes=(*best.notes, note))


def _shrink(limits: Limits, universe: Universe, invested: float, cap_scale: float) -> Limits:
    """The limits as shares of the invested part. Floors keep their size in the whole portfolio."""

    def rescale(low: Any, high: Any) -> dict[str, Any]:
        floor, ceiling = np.maximum(low, 0) / invested, np.minimum(high, 0) / invested
        return {
            "low": np.where(low > 0, floor, np.minimum(low * cap_scale, ceiling))[()],
            "high": np.where(high < 0, ceiling, np.maximum(high * cap_scale, floor))[()],
        }

    net, *others = limits.bands
    crowded_out = universe.outside_net * (1 / invested - 1)
    return replace(
        limits,
        boxes=tuple(box._replace(**rescale(box.low, box.high)) for box in limits.boxes),
        bands=(
            net._replace(low=net.low - crowded_out, high=net.high - crowded_out),
            *(band._replace(**rescale(band.low, band.high)) for band in others),
        ),
        current=limits.current / invested,
        max_gross=(limits.max_gross + universe.outside_gross) * cap_scale - universe.outside_gross / invested,
        max_traded=limits.max_traded / invested,
        invested=invested,
    )
