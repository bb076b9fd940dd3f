"""Whether the differences between track records are more than noise."""

import math
from dataclasses import dataclass

import numpy as np

from portfolio.research.criteria import Criterion
from portfolio.research.measures import realized_risk
from portfolio.research.resampling import Resamples
from portfolio.units import Mask, Matrix, Vector

CONFIDENCE = 0.95
# With fewer, the intervals cannot be trusted.
FEWEST_DAYS = 126
# Two candidates whose measures differ by less than this hold the same portfolio.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Gaps:
    """By how much the candidate of each row is worse than that of each column, and how sure that is.

    errors: the standard errors. margins: half the width of the intervals. Both are NaN with too few days.
    """

    differences: Matrix
    errors: Matrix
    margins: Matrix
    degrees_of_freedom: int

    @property
    def leader(self) -> int:
        return int(self.differences[:, 0].argmin())

    @property
    def gap(self) -> Vector:
        """Behind the leader."""
        return self.differences[:, self.leader]

    @property
    def low(self) -> Vector:
        return self.gap - self.margins[:, self.leader]

    @property
    def high(self) -> Vector:
        return self.gap + self.margins[:, self.leader]

    def better_than(self, candidate: int) -> Mask:
        """Those that clearly beat it."""
        return self.differences[candidate] > self.margins[candidate]

    def p_value(self, first: int, second: int) -> float:
        """Two-sided, of this pair alone."""
        ratio = self.differences[first, second] / self.errors[first, second]
        return _two_sided(ratio, self.degrees_of_freedom)


def paired_p_value(first: Vector, second: Vector) -> float:
    """Two-sided paired t-test that the mean difference is zero."""
    if len(first) < 2:
        return math.nan
    differences = first - second
    if np.abs(differences).max() < _ROUNDING:
        return 1.0
    error = differences.std(ddof=1) / math.sqrt(len(differences))
    # Differences that are all alike are certain.
    return _two_sided(differences.mean() / error, len(differences) - 1) if error else 0.0


def _two_sided(statistic: float, degrees_of_freedom: int) -> float:
    """The p-value under Student's t. scipy.stats has the test, but takes half a second to import."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(statistic)))


def block_risks(returns: Vector, days: int) -> Vector:
    """Realised risk in each whole block of `days`: the pairs of the t-tests."""
    blocks = returns[: len(returns) // days * days].reshape(-1, days)
    return np.array([realized_risk(block) for block in blocks])


def gaps_between(values: Vector, returns: Matrix, criterion: Criterion, year_days: int) -> Gaps:
    """`values` are the criterion's of `returns`, days by candidates, which a block bootstrap resamples.

    The leader was picked for looking best, so an interval for that one pair would flatter it. These hold
    for all pairs at once (the largest standardised error sets their width), and so for whichever pair leads.
    """
    differences = criterion.sign * np.subtract.outer(values, values) + 0.0
    if len(returns) < FEWEST_DAYS:
        return Gaps(differences, differences * np.nan, differences * np.nan, 1)
    resamples = Resamples(len(returns))
    noise = criterion.resampled(resamples, returns, year_days)
    noise -= noise.mean(axis=0)
    errors, largest = np.full_like(differences, _ROUNDING), np.zeros(len(noise))
    for column in range(1, len(values)):
        pairs = noise[:, :column] - noise[:, [column]]
        errors[column, :column] = errors[:column, column] = np.maximum(pairs.std(axis=0), _ROUNDING)
        largest = np.maximum(largest, (np.abs(pairs) / errors[column, :column]).max(axis=1))
    margins = _critical_value(largest, resamples.blocks - 1) * errors
    np.fill_diagonal(margins, 0.0)
    return Gaps(differences, errors, margins, resamples.blocks - 1)


def _critical_value(largest: Vector, degrees_of_freedom: int) -> float:
    """The bootstrap's quantile, widened from normal to Student's t because its blocks are few."""
    from scipy.special import ndtr, stdtrit

    normal = max(float(np.quantile(largest, CONFIDENCE)), 1.0)
    return float(stdtrit(degrees_of_freedom, ndtr(normal)))
