"""Reaches a risk target by investing only part of the portfolio."""

from collections.abc import Callable

from portfolio.allocation.cash.least_risk import cut_risk, within_turnover
from portfolio.allocation.cash.search import CashSearch
from portfolio.allocation.limits import Limits
from portfolio.allocation.result import Allocation
from portfolio.allocation.universe import Universe


def hold_cash(
    target: float,
    universe: Universe,
    limits: Limits,
    full: Allocation,
    allocate_within: Callable[[Limits], Allocation],
    least_variance_within: Callable[[Limits], Allocation],
) -> Allocation:
    """Scales `full` down to the target, or cuts risk as far as the hard limits allow."""
    full_risk = universe.risk(full.weights)
    search = CashSearch(target, universe, limits, allocate_within, full)
    held_back = search.run()
    best = search.best
    overtrades = best.allocation.exceeds_turnover_cap if best else full_risk > target
    if overtrades and (spared := within_turnover(search, least_variance_within)):
        return spared
    if best is None and full_risk > target:
        return cut_risk(search, least_variance_within, may_blend=limits.is_convex)
    if best is None or best.allocation is full:
        return full
    reason = "to meet" if held_back else "because max_turnover slows the return from cash to"
    note = (
        f"Positions are scaled to {best.invested:.1%} {reason} the risk target of {target:.1%}; "
        f"fully invested, the forecast risk is {full_risk:.1%}."
    )
    return best.allocation.noting(note)
