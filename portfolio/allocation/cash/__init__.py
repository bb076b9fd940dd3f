"""Reaches a risk target by investing only part of the portfolio."""

from collections.abc import Callable
from dataclasses import replace

from portfolio.allocation.limits import Limits
from portfolio.allocation.result import Allocation
from portfolio.allocation.risk_target.least_risk import RISK_TARGET_MISSED, cut_risk
from portfolio.allocation.risk_target.search import Search
from portfolio.allocation.settings import AllocationSettings
from portfolio.allocation.universe import Universe

__all__ = ["RISK_TARGET_MISSED", "hold_cash"]


def hold_cash(
    settings: AllocationSettings,
    universe: Universe,
    limits: Limits,
    full: Allocation,
    allocate_within: Callable[[AllocationSettings, Limits], Allocation],
) -> Allocation:
    """Scales `full` down to the target, or cuts risk as far as the hard limits allow."""
    assert settings.risk_target is not None
    target, full_risk = settings.risk_target, universe.risk(full.weights)
    search = Search(target, universe, limits, lambda within: allocate_within(settings, within), full)
    held_back = search.run()
    if (best := search.best) is None and full_risk > target:
        penalty = settings.penalty if settings.max_holdings else None
        cautious = settings.model_copy(
            update={"objective": "min_variance", "turnover_penalty": 0.0, "penalty": penalty}
        )
        return cut_risk(
            search, lambda within: allocate_within(cautious, within), may_blend=not settings.max_holdings
        )
    if best is None or best.allocation is full:
        return full
    reason = "to meet" if held_back else "because max_turnover slows the return from cash to"
    note = (
        f"Positions are scaled to {best.invested:.1%} {reason} the risk target of {target:.1%}; "
        f"fully invested, the forecast risk is {full_risk:.1%}."
    )
    return replace(best.allocation, notes=(*best.allocation.notes, note))
