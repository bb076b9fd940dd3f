"""Turns settings into the limits of one date."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from portfolio.allocation.limits import Band, Box, Limits
from portfolio.allocation.settings import AllocationSettings
from portfolio.allocation.universe import Universe
from portfolio.errors import InputError
from portfolio.validation import suggest


def build_limits(settings: AllocationSettings, universe: Universe) -> Limits:
    max_traded = math.inf
    if settings.max_turnover is not None and not universe.first_purchase:
        max_traded = 2 * (settings.max_turnover - universe.forced_turnover)
    return Limits(
        tickers=universe.tickers,
        boxes=tuple(_boxes(settings, universe.tickers)),
        bands=tuple(_bands(settings, universe)),
        current=universe.held,
        locked=universe.locked if universe.locked is not None and np.count_nonzero(universe.locked) else None,
        max_gross=settings.gross_cap - universe.outside_gross,
        max_traded=max_traded,
    )


def idle_limit_notes(settings: AllocationSettings, universe: Universe) -> list[str]:
    """Limits that name nothing in the universe, which a slip of the keyboard would otherwise hide."""
    notes = [
        f"bounds asks for a position in {ticker}, which is not eligible on this date."
        for ticker, (low, high) in settings.bounds.items()
        if not low <= 0 <= high and ticker not in universe.tickers
    ]
    if settings.group_bounds and universe.groups is not None:
        groups = {group for group in universe.groups if group is not None}
        notes += [
            f"group_bounds names {group}, which has no eligible ticker. {suggest(group, groups)}"
            for group in settings.group_bounds
            if group not in groups
        ]
    return notes


def _boxes(settings: AllocationSettings, tickers: Sequence[str]) -> Iterator[Box]:
    if settings.mandate == "long_only":
        yield Box("long_only (no weight below 0)", 0.0, math.inf)
    elif settings.mandate == "long_short":
        yield Box("long_short (weights within ±100%)", -1.0, 1.0)
    if settings.max_weight is not None:
        yield Box(f"max_weight {settings.max_weight:g}", -settings.max_weight, settings.max_weight)
    if settings.bounds:
        yield _ticker_box("bounds", settings.bounds, tickers)
    if settings.no_short:
        yield _ticker_box("no_short", dict.fromkeys(settings.no_short, (0.0, math.inf)), tickers)


def _ticker_box(name: str, intervals: Mapping[str, tuple[float, float]], tickers: Sequence[str]) -> Box:
    low, high = np.array([intervals.get(ticker, (-math.inf, math.inf)) for ticker in tickers]).T
    return Box(name, low, high)


def _bands(settings: AllocationSettings, universe: Universe) -> Iterator[Band]:
    low, high = settings.net_range
    name = "net_band" if settings.net_band else f"weights that sum to {low:g}"
    yield Band(name, np.ones(len(universe.tickers)), low - universe.outside_net, high - universe.outside_net)
    if beta_range := settings.beta_range:
        assert universe.betas is not None, "these settings need betas"
        yield Band("beta_band" if settings.beta_band else "a beta of 0", universe.betas, *beta_range)
    if settings.group_bounds:
        if universe.groups is None:
            raise InputError("group_bounds needs each ticker's group. Set groups to a file that lists them.")
        labels = np.array(universe.groups, dtype=object)
        for group, interval in settings.group_bounds.items():
            yield Band(f"group_bounds for {group}", (labels == group).astype(float), *interval)
