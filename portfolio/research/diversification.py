"""How widely one date's weights spread capital, risk and extreme risk."""

import numpy as np

from portfolio.research.measures import effective_positions
from portfolio.units import Vector


def positions_for_share(weights: Vector, share: float = 0.9) -> int:
    """N90: the fewest positions that make up `share` of gross exposure."""
    running = np.cumsum(np.sort(np.abs(weights))[::-1])
    # Nine of ten equal weights are 90%, whatever the rounding.
    return int(np.searchsorted(running, share * running[-1] * (1 - 1e-12))) + 1 if running[-1] else 0


def short_ratio(weights: Vector) -> float:
    """w₋ / w₊: short exposure over long."""
    long = weights[weights > 0].sum()
    return float(np.abs(weights[weights < 0]).sum() / long) if long else np.nan


def evenness(parts: Vector) -> float:
    """1 / (n·Σsᵢ²) of the parts' shares of their total: 1 if all are equal, 1/n if one is everything.

    It is D_r of contributions to variance, and D_er of those to expected shortfall.
    """
    squares = float(parts @ parts)
    return float(parts.sum()) ** 2 / (len(parts) * squares) if squares else np.nan


def weight_measures(weights: Vector) -> dict[str, float]:
    """The measures that need only the weights, given for every eligible asset, zeros too."""
    positions = int(np.count_nonzero(weights))
    return {
        "positions": positions,
        "effective_positions": effective_positions(weights),
        "n90": positions_for_share(weights),
        "gross_exposure": float(np.abs(weights).sum()),
        "short_ratio": short_ratio(weights),
        "d_l0": positions / len(weights),
        "d_w": effective_positions(weights) / len(weights),
    }
