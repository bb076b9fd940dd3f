"""Telling returns from prices."""

import numpy as np

from portfolio.errors import InputError
from portfolio.units import Matrix


def refuse_returns(prices: Matrix, source: str) -> None:
    """Prices stay near the day before's. Returns do not, and lie about 0, or about 1 if they are gross."""
    sample = prices[:, :: max(prices.shape[1] // 16, 1)]
    if _are_net_returns(sample) or _are_gross_returns(sample[-120:]):
        raise InputError(
            f"{source} holds returns, not prices: its values jump about "
            f"{0 if _are_net_returns(sample) else 1} from day to day. Give prices, such as "
            "100 * (1 + returns).cumprod(), or set price_column to the column that has them."
        )


def _are_net_returns(sample: Matrix) -> bool:
    negatives = np.count_nonzero(sample < 0)
    if not negatives or negatives < 0.15 * np.count_nonzero(np.abs(sample) > 0):
        return False
    sizes = np.abs(sample[np.abs(sample) > 0])
    if sizes.max() < 1 and len(sizes) < 20:
        return True
    steps = np.abs(np.diff(sample, axis=0))
    steps = steps[steps > 0]
    return bool(len(sizes) >= 20 and len(steps) and np.median(steps) > 0.6 * np.median(sizes))


def _are_gross_returns(sample: Matrix) -> bool:
    if len(sample) < 30 or (np.abs(sample[-1] - 1) > 0.5).any():
        return False
    distances, steps = np.abs(sample[1:] - 1), np.abs(np.diff(sample, axis=0))
    known = ~np.isnan(steps)
    if not known.any():
        return False
    # A money-market fund or a pegged coin also hovers about 1, but far more closely.
    return bool(0.002 < distances[known].mean() < min(steps[known].mean(), 0.2))
