"""One date's weights: describe the limits, optimise, hold cash if asked, and check."""

import math
from dataclasses import replace

import numpy as np

from portfolio.allocation.check import check_weights
from portfolio.allocation.conflicts import explain_conflict, refuse_short_caps
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.mandates import build_limits, idle_limit_notes
from portfolio.allocation.objectives import optimise
from portfolio.allocation.result import TURNOVER_CAP_EXCEEDED, Allocation, Record
from portfolio.allocation.risk_target import RISK_TARGET_MISSED, hold_cash
from portfolio.allocation.settings import AllocationSettings
from portfolio.allocation.solvers.linear import nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError
from portfolio.units import Vector


def allocate(settings: AllocationSettings, universe: Universe, warm: Vector | None = None) -> Allocation:
    """Checked weights, or InfeasibleError or SolverError. `warm`, an earlier solution, only saves time."""
    if not len(universe.tickers):
        raise InfeasibleError("No ticker is eligible, so there is nothing to hold.")
    limits = build_limits(settings, universe)
    refuse_short_caps(limits)
    try:
        allocation = _allocate_within(settings, universe, limits, warm)
    except NoFeasibleWeightsError:
        raise explain_conflict(limits, universe.outside_gross, settings.max_holdings) from None
    if settings.risk_target is not None:
        full = allocation

        def again(varied: AllocationSettings, within: Limits) -> Allocation:
            return _allocate_within(varied, universe, within, full.weights, full.penalty_strength)

        allocation = hold_cash(settings, universe, limits, full, again)
        if RISK_TARGET_MISSED in allocation.fallbacks:
            settings = settings.model_copy(update={"risk_target": math.inf})
    check_weights(
        settings,
        universe,
        allocation.weights,
        invested=allocation.limits.invested,
        turnover_waived=allocation.exceeds_turnover_cap,
    )
    return allocation


def _allocate_within(
    settings: AllocationSettings,
    universe: Universe,
    limits: Limits,
    warm: Vector | None,
    strength: float | None = None,
) -> Allocation:
    record = Record(idle_limit_notes(settings, universe), penalty_strength=strength)
    try:
        weights = optimise(settings, universe, limits, warm, record)
    except NoFeasibleWeightsError as conflict:
        record = Record(idle_limit_notes(settings, universe), penalty_strength=strength)
        limits = _raise_turnover_cap(settings, universe, limits, conflict.least_traded, record)
        weights = optimise(settings, universe, limits, warm, record)
    if not np.count_nonzero(weights):
        raise InfeasibleError(
            "The best portfolio within the limits holds nothing: no position is expected to earn its risk "
            "and penalties. Add tickers, weaken the penalties or change expected_returns."
        )
    if limits.invested < 1:
        weights = np.where(weights == limits.current, universe.held, weights * limits.invested)
    return Allocation(weights, tuple(record.notes), tuple(record.fallbacks), record.penalty_strength, limits)


def _raise_turnover_cap(
    settings: AllocationSettings, universe: Universe, limits: Limits, traded: float, record: Record
) -> Limits:
    """Hard limits win: the cap becomes the least turnover that meets them, if any does."""
    if settings.max_holdings and limits.max_traded < math.inf and traded < math.inf:
        nearest = nearest_feasible(
            replace(limits, max_traded=math.inf), limits.current, settings.max_holdings
        )
        traded = math.inf if nearest is None else float(np.abs(nearest - limits.current).sum())
    if math.inf in (traded, limits.max_traded):
        raise NoFeasibleWeightsError(math.inf)
    if traded > limits.max_traded + SLACK:
        turnover = traded * limits.invested / 2 + universe.forced_turnover
        record.fall_back(
            TURNOVER_CAP_EXCEEDED,
            f"Hard limits overrode max_turnover of {settings.max_turnover:.2%}: "
            f"meeting them takes a turnover of {turnover:.2%}.",
        )
    return replace(limits, max_traded=max(traded, limits.max_traded))
