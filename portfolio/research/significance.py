"""Whether differences in realised risk are more than noise."""

import math
import warnings
from dataclasses import dataclass
from functools import reduce

import numpy as np

from portfolio.research.measures import realized_risk
from portfolio.units import TRADING_DAYS, Matrix, Vector

CONFIDENCE = 0.95
FEWEST_DAYS = 126
_RESAMPLES = 2000
_SEED = 0
# Two candidates whose risks differ by less than this hold the same portfolio.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Gaps:
    """Each candidate's realised risk less the leader's, and the interval around it."""

    gap: Vector
    low: Vector
    high: Vector


def paired_p_value(first: Vector, second: Vector) -> float:
    """Two-sided paired t-test that the mean difference is zero."""
    from scipy.stats import ttest_rel

    if len(first) < 2:
        return math.nan
    if np.abs(first - second).max() < _ROUNDING:
        return 1.0
    # Differences that are all alike are certain, and scipy's doubt about their precision does not matter.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return float(ttest_rel(first, second).pvalue)


def block_risks(returns: Vector, days: int) -> Vector:
    """Realised risk in each whole block of `days`: the pairs of the t-tests."""
    blocks = returns[: len(returns) // days * days].reshape(-1, days)
    return np.array([realized_risk(block) for block in blocks])


def gaps_to_leader(returns: Matrix) -> Gaps:
    """Intervals from a block bootstrap of `returns`, days by candidates; NaN with under FEWEST_DAYS.

    The leader was picked for looking best, so an interval for that one pair would flatter it. These hold
    for all pairs at once (the largest standardised error sets their width), and so for whichever pair leads.
    """
    risks = np.array([realized_risk(column) for column in returns.T])
    leader = int(risks.argmin())
    gap = risks - risks[leader]
    if len(returns) < FEWEST_DAYS:
        return Gaps(gap, gap * np.nan, gap * np.nan)
    errors = _resampled_risks(returns) - risks
    largest = np.zeros(_RESAMPLES)
    for column in range(1, len(risks)):
        pairs = errors[:, :column] - errors[:, [column]]
        largest = np.maximum(largest, (np.abs(pairs) / np.maximum(pairs.std(axis=0), _ROUNDING)).max(axis=1))
    spread = np.maximum((errors - errors[:, [leader]]).std(axis=0), _ROUNDING)
    margin = _critical_value(largest, len(returns)) * spread
    margin[leader] = 0.0
    return Gaps(gap, gap - margin, gap + margin)


def _block_days(days: int) -> int:
    return math.isqrt(days)


def _critical_value(largest: Vector, days: int) -> float:
    """The bootstrap's quantile, widened from normal to Student's t because its blocks are few."""
    from scipy.special import ndtr, stdtrit

    normal = max(float(np.quantile(largest, CONFIDENCE)), 1.0)
    return float(stdtrit(days // _block_days(days) - 1, ndtr(normal)))


def _resampled_risks(returns: Matrix) -> Matrix:
    """Circular blocks keep calm and stormy spells together, and every candidate gets the same blocks."""
    days, length = len(returns), _block_days(len(returns))
    centred = returns - returns.mean(axis=0)
    wrapped = np.concatenate([np.zeros((1, returns.shape[1])), centred, centred[: length - 1]])
    running = np.cumsum(np.stack([wrapped, wrapped**2], axis=1), axis=0)
    block_sums = running[length:] - running[:-length]
    starts = np.random.default_rng(_SEED).integers(days, size=(days // length, _RESAMPLES))
    count = len(starts) * length
    sums, squares = np.moveaxis(reduce(np.add, (block_sums[rows] for rows in starts)), 1, 0)
    return np.sqrt(TRADING_DAYS * np.maximum(squares - sums**2 / count, 0) / (count - 1))
