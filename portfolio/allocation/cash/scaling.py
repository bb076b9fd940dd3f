"""The limits of a portfolio that is only partly invested."""

from dataclasses import replace
from typing import Any

import numpy as np

from portfolio.allocation.limits import Band, Box, Limits, Reach
from portfolio.allocation.universe import Universe

LEAST_INVESTED = 1e-3


def with_free_cash(limits: Limits, universe: Universe) -> Limits:
    """These limits with any share held in cash, and no cap on turnover."""
    net, *others = limits.bands
    low, high = (
        LEAST_INVESTED * (end + universe.outside_net) - universe.outside_net for end in (net.low, net.high)
    )
    free_net = net._replace(low=min(low, net.low), high=max(high, net.high))
    return replace(limits, bands=(free_net, *others), max_traded=float("inf"))


def share_invested(limits: Limits, universe: Universe, net_weight: float) -> float:
    """`net_weight` as a share of the least net exposure that the limits ask for; 1 if they ask for none."""
    net = limits.net
    wanted = min(max(0.0, net.low + universe.outside_net), net.high + universe.outside_net)
    return min(max((net_weight + universe.outside_net) / wanted, LEAST_INVESTED), 1.0) if wanted else 1.0


def shrink_limits(limits: Limits, universe: Universe, invested: float, cap_scale: float) -> Limits:
    """The limits as shares of the invested part. Floors keep their size in the whole portfolio."""

    def rescale(low: Any, high: Any) -> dict[str, Any]:
        floor, ceiling = np.maximum(low, 0) / invested, np.minimum(high, 0) / invested
        return {
            "low": np.where(low > 0, floor, np.minimum(low * cap_scale, ceiling))[()],
            "high": np.where(high < 0, ceiling, np.maximum(high * cap_scale, floor))[()],
        }

    def rescale_box(box: Box) -> Box:
        if isinstance(box, Reach):
            return Reach(box.name, box.low / invested, box.high / invested)
        return box._replace(**rescale(box.low, box.high))

    net, *others = limits.bands
    crowded_out = universe.outside_net * (1 / invested - 1)
    return replace(
        limits,
        boxes=tuple(map(rescale_box, limits.boxes)),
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
