"""The last word on solved weights. It reads the settings afresh and shares no code with the solvers."""

import math
from collections.abc import Iterator

import numpy as np

from portfolio.allocation.settings import AllocationSettings
from portfolio.allocation.universe import Universe
from portfolio.errors import SolverError
from portfolio.units import Vector

TOLERANCE = 1e-8

Measure = tuple[str, float, float, float]
"""A name, its value, and the least and the most that it may be."""


def check_weights(
    settings: AllocationSettings,
    universe: Universe,
    weights: Vector,
    *,
    invested: float = 1.0,
    turnover_waived: bool = False,
) -> None:
    """Raise SolverError unless `weights` obey every setting. A risk target leaves `invested` below 1."""
    if weights.shape != (len(universe.tickers),):
        raise SolverError("The solver did not return one weight for each ticker.")
    measures = [
        *_positions(settings, universe, weights),
        *_exposures(settings, universe, weights, invested),
        *_totals(settings, universe, weights, turnover_waived),
    ]
    breaches = [
        f"{name} is {value:.10g}, outside [{low:g}, {high:g}]"
        for name, value, low, high in measures
        if not low - TOLERANCE <= value <= high + TOLERANCE
    ]
    if breaches:
        raise SolverError(f"The solved weights fail the check and were discarded: {'; '.join(breaches)}.")


def _positions(settings: AllocationSettings, universe: Universe, weights: Vector) -> Iterator[Measure]:
    traded = weights
    if universe.locked is not None and np.count_nonzero(universe.locked):
        yield "the trade in a locked position", np.abs(weights - universe.held)[universe.locked].max(), 0, 0
        traded = np.where(universe.locked, 0.0, weights)
    cap = settings.max_weight or (1.0 if settings.mandate == "long_short" else math.inf)
    yield "the largest weight", traded.max(), -math.inf, cap
    yield "the smallest weight", traded.min(), 0 if settings.mandate == "long_only" else -cap, math.inf
    if settings.bounds or settings.no_short:
        no_short = set(settings.no_short)
        for index, ticker in enumerate(universe.tickers):
            if universe.locked is not None and universe.locked[index]:
                continue
            if ticker in settings.bounds:
                yield f"the weight of {ticker}", weights[index], *settings.bounds[ticker]
            if ticker in no_short:
                yield f"the weight of {ticker}", weights[index], 0, math.inf


def _exposures(
    settings: AllocationSettings, universe: Universe, weights: Vector, invested: float
) -> Iterator[Measure]:
    low, high = settings.net_range
    if settings.risk_target is not None:
        low, high = low * invested, high * invested
    yield "net exposure", weights.sum() + universe.outside_net, low, high
    yield "gross exposure", np.abs(weights).sum() + universe.outside_gross, 0, settings.gross_cap
    if beta_range := settings.beta_range:
        yield "beta", math.nan if universe.betas is None else float(universe.betas @ weights), *beta_range
    if settings.group_bounds and universe.groups is not None:
        totals: dict[str | None, float] = {}
        for label, weight in zip(universe.groups, weights.tolist(), strict=True):
            totals[label] = totals.get(label, 0.0) + weight
        for group, interval in settings.group_bounds.items():
            yield f"the weight of group {group}", totals.get(group, 0.0), *interval


def _totals(
    settings: AllocationSettings, universe: Universe, weights: Vector, turnover_waived: bool
) -> Iterator[Measure]:
    yield "the number of positions", int(np.count_nonzero(weights)), 1, settings.max_holdings or math.inf
    if settings.max_turnover is not None and not (universe.first_purchase or turnover_waived):
        turnover = np.abs(weights - universe.held).sum() / 2 + universe.forced_turnover
        yield "turnover", turnover, 0, settings.max_turnover
    if settings.risk_target is not None:
        yield "forecast risk", universe.risk(weights), 0, settings.risk_target
