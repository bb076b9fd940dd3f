"""What a jump's size, the split records, the volume and the days before it say about its cause.

A `ratio` is a price over the one before it, and a `factor` is the part of a ratio that is no return.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

from portfolio.market.screen.worksheet import is_price
from portfolio.units import Vector

# How far apart in time two legs of a spike, or a jump and its split record, may lie.
MEMORY_DAYS = 10
BASELINE_DAYS = 20
# Just short of a 3-for-2 split.
LARGE_JUMP_FACTOR = 1.47
COMMON_SPLITS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
SPLIT_TOLERANCE = 0.06

_UNIT_FACTORS = (100, 1000)
_FEWEST_BASELINE_DAYS = 5
_SPIKE_IN_MEAN_MOVES = 14
_TURMOIL_IN_MEDIAN_MOVES = 7
# Volume above this multiple of the usual means news.
_HEAVY_VOLUME = 3


def log_size(ratio: float) -> float:
    """The same for a halving as for a doubling."""
    return abs(math.log(ratio))


def is_large_jump(ratio: float) -> bool:
    return log_size(ratio) >= math.log(LARGE_JUMP_FACTOR)


def _matching_factor(ratio: float, candidates: tuple[float, ...], tolerance: float) -> float | None:
    """The candidate or its inverse that lies nearest to `ratio`, if it is within the tolerance."""
    move = log_size(ratio)
    miss, nearest = min((abs(abs(math.log(candidate)) - move), candidate) for candidate in candidates)
    if miss > tolerance:
        return None
    return nearest if (nearest > 1) == (ratio > 1) else 1 / nearest


@dataclass(frozen=True, eq=False)
class Clues:
    """One ticker's series. Each method reads nothing after the latest day it is given."""

    prices: Vector
    volume: Vector | None
    splits: Vector | None

    def recorded_split(self, day: int, ratio: float, record_day: int) -> float | None:
        """The factor, if the split on `record_day` was left unadjusted on `day`, or adjusted twice."""
        if self.splits is None or not 0 < self.splits[record_day] < math.inf:
            return None
        split = (float(self.splits[record_day]),)
        if record_day == day:
            return _matching_factor(ratio, split, min(0.2, log_size(ratio) / 3))
        # A real fall can come close to a split, so a record on another day must fit better.
        plausible = is_large_jump(ratio) and not self._heavily_traded(day, ratio)
        return _matching_factor(ratio, split, 0.08) if plausible else None

    def earlier_split(self, day: int, ratio: float) -> float | None:
        """The factor, if a split recorded on `day` or shortly before explains the jump."""
        record_days = () if self.splits is None else range(day, max(day - MEMORY_DAYS, 0) - 1, -1)
        return next(filter(None, (self.recorded_split(day, ratio, record) for record in record_days)), None)

    def split_by_volume(self, day: int, ratio: float, until: int) -> float | None:
        """The factor, if price and volume moved by one common split ratio in opposite directions.

        A split leaves the value traded as it was. A crash multiplies it.
        """
        factor = None if self.volume is None else _matching_factor(ratio, COMMON_SPLITS, SPLIT_TOLERANCE)
        if factor is None:
            return None
        relative_value = self._relative_volume(day, until) * factor
        # Volume is noisy, yet has to lie nearer to a split's than to no change at all.
        limit = min(2.0, math.exp(log_size(factor) / 2))
        lowest, highest = (1 / limit, 1.75) if factor < 1 else (0.25, limit)
        return factor if lowest <= relative_value <= highest else None

    def unit_change(self, day: int, ratio: float) -> float | None:
        """The factor, if the jump is that between pence and pounds, and drew no rush of trading."""
        rush = self._relative_volume(day, day) > 2 * _HEAVY_VOLUME
        return None if rush else _matching_factor(ratio, _UNIT_FACTORS, 0.2)

    def stands_out(self, day: int, ratio: float) -> bool:
        """Whether a move dwarfs the mean move of the days before, and came on ordinary volume."""
        moves = self._moves_before(day, BASELINE_DAYS)
        if not moves or self._relative_volume(day, day) > _HEAVY_VOLUME:
            return False
        return log_size(ratio) > _SPIKE_IN_MEAN_MOVES * fmean(moves)

    def amid_turmoil(self, day: int, ratio: float) -> bool:
        """Whether wide swings before a move, or heavy trading on it, make it real even if it reverses."""
        moves = self._moves_before(day, MEMORY_DAYS)
        swinging = bool(moves) and log_size(ratio) < _TURMOIL_IN_MEDIAN_MOVES * median(moves)
        return swinging or self._heavily_traded(day, ratio)

    def is_rebound(self, day: int) -> bool:
        """Whether a rise only regains the level of the weeks before."""
        prices = _positive(self.prices[max(day - BASELINE_DAYS, 0) : day])
        return bool(prices) and bool(self.prices[day] <= median(prices))

    def _heavily_traded(self, day: int, ratio: float) -> bool:
        """Far more volume than usual, even allowing for the extra shares of a split of this size."""
        return self._relative_volume(day, day) > _HEAVY_VOLUME * max(1, 1 / ratio)

    def _moves_before(self, day: int, days: int) -> list[float]:
        prices = _positive(self.prices[max(day - days, 0) : day])
        enough = len(prices) >= _FEWEST_BASELINE_DAYS
        return [log_size(later / earlier) for earlier, later in pairwise(prices)] if enough else []

    def _relative_volume(self, first: int, last: int) -> float:
        """Median volume from `first` to `last` over that of the days before; NaN where unknown."""
        if self.volume is None:
            return math.nan
        before = _positive(self.volume[max(first - BASELINE_DAYS, 0) : first])
        after = _positive(self.volume[first : last + 1])
        return median(after) / median(before) if after and len(before) >= _FEWEST_BASELINE_DAYS else math.nan


def _positive(values: Vector) -> list[float]:
    return values[is_price(values)].tolist()
