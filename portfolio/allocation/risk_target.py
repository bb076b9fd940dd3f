"""Reaches a risk target by investing only part of the portfolio."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from portfolio.allocation.conflicts import explain_conflict
from portfolio.allocation.limits import SLACK, Band, Limits
from portfolio.allocation.result import Allocation
from portfolio.allocation.roots import find_root
from portfolio.allocation.settings import AllocationSettings
from portfolio.allocation.solvers.linear import highest_return
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError

_LEAST_INVESTED = 1e-3
_MOST_REFINEMENTS = 15


def hold_cash(
    settings: AllocationSettings,
    universe: Universe,
    limits: Limits,
    full: Allocation,
    allocate_within: Callable[[Limits], Allocation],
) -> Allocation:
    """Scales `full` down. Locks, floors and turnover do not scale, so each share tried is solved afresh."""
    assert settings.risk_target is not None
    target, full_risk = settings.risk_target, universe.risk(full.weights)
    search = _Search(target, universe, limits, allocate_within, full)
    most = _most_within_turnover(limits, universe) if full.exceeds_turnover_cap else 1.0
    capped = search.gap(most)
    if capped > SLACK:
        find_root(lambda share: search.gap(share) if share < most else capped, most, _MOST_REFINEMENTS)
    best = search.best or (full if full_risk <= target else None)
    if best is None:
        cause = "Locked positions and floors carry too much risk."
        if search.conflict is not None:
            cause = str(explain_conflict(search.conflict, universe.outside_gross, settings.max_holdings))
        raise InfeasibleError(
            f"Holding cash cannot bring risk down to the risk_target of {target:g}. {cause}"
        )
    if best is full:
        return full
    reason = "to meet" if capped > SLACK else "because max_turnover slows the return from cash to"
    note = (
        f"Positions are scaled to {best.limits.invested:.1%} {reason} the risk target of {target:.1%}; "
        f"fully invested, the forecast risk is {full_risk:.1%}."
    )
    return replace(best, notes=(*best.notes, note))


@dataclass
class _Search:
    """Remembers the most invested allocation that is within the target, and the first conflict met."""

    target: float
    universe: Universe
    limits: Limits
    allocate_within: Callable[[Limits], Allocation]
    full: Allocation
    best: Allocation | None = field(default=None, init=False)
    conflict: Limits | None = field(default=None, init=False)
    least: float = field(default=_LEAST_INVESTED, init=False)
    gaps: dict[float, float] = field(default_factory=dict, init=False)

    def gap(self, invested: float) -> float:
        if invested not in self.gaps:
            self.gaps[invested] = self._measure(invested)
        return self.gaps[invested]

    def _measure(self, invested: float) -> float:
        if invested < self.least:
            # Nothing lower can be tried, so the search ends unless the least share is within the target.
            return min(self.gap(self.least), 0.0)
        allocation = self.full if invested == 1 else self._allocate(invested)
        if allocation is None:
            if self.least == _LEAST_INVESTED:
                self.least = _least_for_floors(self.limits, self.universe)
            return self.gap(invested) if invested < self.least else -0.1
        excess = self.universe.risk(allocation.weights) / self.target - 1
        if excess <= SLACK and (self.best is None or invested > self.best.limits.invested):
            self.best = allocation
        return excess

    def _allocate(self, invested: float) -> Allocation | None:
        """Caps shrink with the portfolio, to keep its shape, unless that breaks another limit."""
        allocation = None
        for cap_scale in (1.0, 1 / invested):
            shrunk = _shrink(self.limits, self.universe, invested, cap_scale)
            try:
                allocation = self.allocate_within(shrunk)
            except NoFeasibleWeightsError:
                continue
            if not allocation.exceeds_turnover_cap:
                break
        if allocation is None:
            self.conflict = self.conflict or shrunk
        return allocation


def _most_within_turnover(limits: Limits, universe: Universe) -> float:
    """Cash may be held, so putting it back to work is no reason to break the turnover cap."""
    share = _extreme_share(limits, universe, direction=1)
    return share if _LEAST_INVESTED <= share < 1 - SLACK else 1.0


def _least_for_floors(limits: Limits, universe: Universe) -> float:
    share = _extreme_share(replace(limits, max_traded=math.inf), universe, direction=-1)
    return share if _LEAST_INVESTED <= share <= 1 else _LEAST_INVESTED


def _extreme_share(limits: Limits, universe: Universe, direction: int) -> float:
    """The most or the least of its net exposure that the portfolio can hold, or else what it holds now."""
    net, *others = limits.bands
    wanted = net.low + universe.outside_net
    if wanted <= 0:
        return math.nan
    best = highest_return(replace(limits, bands=(net._replace(low=0.0), *others)), direction * net.loadings)
    reachable = direction * best if math.isfinite(best) else float(limits.current.sum())
    return (reachable + universe.outside_net) / wanted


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
            Band(
                f"{net.name}, scaled to {invested:.0%}",
                net.loadings,
                net.low - crowded_out,
                net.high - crowded_out,
            ),
            *(band._replace(**rescale(band.low, band.high)) for band in others),
        ),
        current=limits.current / invested,
        max_gross=(limits.max_gross + universe.outside_gross) * cap_scale - universe.outside_gross / invested,
        max_traded=limits.max_traded / invested,
        invested=invested,
    )
