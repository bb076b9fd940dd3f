"""Each day's returns regressed on the previous day's exposures, and kept from one window to the next."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from portfolio.covariance.factors.characteristics import Characteristics
from portfolio.covariance.factors.styles import YEAR, Scores, scores_on
from portfolio.units import Mask, Matrix, Vector

MARKET = "market"
MOST_DAYS = 500
# Days that are worked on at once: few enough to stay in the processor's cache.
_BLOCK_DAYS = 50
# A factor's return is drawn towards 0 as if this many more tickers had shown none. That makes the groups'
# returns sum to 0 beside the market, and keeps a small group or universe from explaining itself.
_GROUP_PRIOR, _STYLE_PRIOR = 2.0, 10.0
# No ticker counts for more than this many typical ones.
_MOST_WEIGHT = 4.0


class Regressions(NamedTuple):
    """Of the window's last days. Factors are the market, the groups and the scores, in that order.

    residuals: days by tickers, the part of each return that the factors leave; 0 for a gap.
    exposures: tickers by factors, on the last day.
    leverages: by ticker, the share of its own return that a regression on `exposures` would explain.
    """

    names: tuple[str, ...]
    factor_returns: Matrix
    residuals: Matrix
    exposures: Matrix
    leverages: Vector


@dataclass(frozen=True)
class _Remembered:
    data: Characteristics
    regressions: Regressions


class RollingRegressions:
    """Remembers the last window of one market, whose volumes, groups and exposures must not change.

    A day is reused only if the returns behind it are the same bit for bit, so it changes results by
    rounding alone.
    """

    def __init__(self) -> None:
        self._last: _Remembered | None = None

    def of(self, data: Characteristics) -> Regressions:
        days = len(data.returns)
        first = first_regressed_row(days)
        design = _Design(data)
        factor_returns, residuals = self._reusable(data, first)
        start = first + sum(map(len, residuals))
        # The scores of row t explain row t + 1, and those of the last row are the model's exposures.
        for begin in range(start - 1, days, _BLOCK_DAYS):
            scores = scores_on(data, slice(begin, min(begin + _BLOCK_DAYS, days)))
            following = data.returns[begin + 1 : begin + 1 + _BLOCK_DAYS]
            if len(following):
                found, common = design.regress(scores, following)
                factor_returns.append(found)
                residuals.append(np.where(np.isnan(following), 0.0, following - common))
        names = (MARKET, *data.groups, *scores.names)
        regressions = Regressions(
            names, np.concatenate(factor_returns), np.concatenate(residuals), *design.on_last_day(scores)
        )
        self._last = _Remembered(data, regressions)
        return regressions

    def _reusable(self, data: Characteristics, first: int) -> tuple[list[Matrix], list[Matrix]]:
        """The results from row `first` on, as far as they are known."""
        if self._last is None or not np.array_equal(self._last.data.in_universe, data.in_universe):
            return [], []
        old, known = self._last.data, self._last.regressions
        shift = data.first_row - old.first_row
        skipped = first + shift - (len(old.returns) - len(known.residuals))
        # Near a window's start the styles look back less far, which depends on where it starts.
        if skipped < 0 or (shift != 0 and min(first, first + shift) < YEAR):
            return [], []
        begin, end = max(first - YEAR, 0), min(len(data.returns), len(old.returns) - shift)
        if end <= first:
            return [], []
        then, now = old.returns[begin + shift : end + shift], data.returns[begin:end]
        # Two windows of one history usually share their memory.
        if then.__array_interface__ == now.__array_interface__:
            then, now = then[:0], now[:0]
        changed = np.flatnonzero((then.view(np.int64) != now.view(np.int64)).any(axis=1))
        days = slice(skipped, skipped + max((begin + changed[0] if changed.size else end) - first, 0))
        return [known.factor_returns[days]], [known.residuals[days]]


def held_exposures(data: Characteristics, weights: Matrix) -> tuple[tuple[str, ...], Matrix, Matrix]:
    """The factors, and for each of the last days the exposures of that day's `weights` and the returns.

    The scores are those of the close before, so the window's first day has none.
    """
    design, days, exposures, returns = _Design(data), len(data.returns), [], []
    for begin in range(days - len(weights), days, _BLOCK_DAYS):
        rows = np.arange(begin, min(begin + _BLOCK_DAYS, days))
        scores = scores_on(data, slice(max(begin - 1, 0), max(rows[-1], 1)))
        if begin == 0:
            values = np.concatenate([np.zeros_like(scores.values[:1]), scores.values])[: len(rows)]
            unknown = np.full_like(scores.own_variances[:1], np.nan)
            scores = Scores(scores.names, values, np.concatenate([unknown, scores.own_variances]))
        held = weights[rows - days]
        exposures.append(np.hstack([held @ design.members.T, (scores.values @ held[..., None])[..., 0]]))
        returns.append(design.regress(scores, data.returns[rows])[0])
    return (MARKET, *data.groups, *scores.names), np.concatenate(exposures), np.concatenate(returns)


def first_regressed_row(days: int) -> int:
    """The window's first year only sets the styles, or its first half if it is under two years long."""
    return max(days - MOST_DAYS, min(YEAR, days // 2), 1)


class _Design:
    """Weighted least squares, in which the groups' columns are the same on every day."""

    def __init__(self, data: Characteristics) -> None:
        self._in_universe = data.in_universe
        self.members = np.zeros((1 + len(data.groups), len(data.in_universe)))
        self.members[0] = 1
        for row, columns in zip(self.members[1:], data.groups.values(), strict=True):
            row[columns] = 1
        self._pairs = np.nonzero(np.triu(self.members @ self.members.T))
        self._in_both = self.members[self._pairs[0]] * self.members[self._pairs[1]]

    def regress(self, scores: Scores, returns: Matrix) -> tuple[Matrix, Matrix]:
        """The factors' returns, and what they explain. Row t of `returns` follows row t of `scores`."""
        values, known = scores.values[: len(returns)], ~np.isnan(returns)
        weights = self._weights(scores.own_variances[: len(returns)], known)
        weighted = weights * np.where(known, returns, 0.0)
        targets = np.hstack([weighted @ self.members.T, (values @ weighted[..., None])[..., 0]])
        found = np.linalg.solve(self._normal_matrices(values, weights), targets[..., None])[..., 0]
        fixed = len(self.members)
        return found, found[:, :fixed] @ self.members + (found[:, None, fixed:] @ values)[:, 0]

    def on_last_day(self, scores: Scores) -> tuple[Matrix, Vector]:
        exposures = np.vstack([self.members, scores.values[-1]]).T
        weights = self._weights(scores.own_variances[-1:], self._in_universe)
        inverse = np.linalg.inv(self._normal_matrices(scores.values[-1:], weights)[0])
        return exposures, weights[0] * np.vecdot(exposures @ inverse, exposures)

    def _weights(self, variances: Matrix, known: Mask) -> Matrix:
        """Inverse variances, with a mean of 1. A ticker too new to have one counts only if all are."""
        present = known & self._in_universe
        counted = present & ~np.isnan(variances)
        logs = np.log(np.where(counted, variances, 1.0))
        counts = counted.sum(axis=1, keepdims=True)
        typical = logs.sum(axis=1, keepdims=True) / np.maximum(counts, 1)
        weights = np.minimum(np.exp(typical - logs), _MOST_WEIGHT) * np.where(counts, counted, present)
        return weights * (np.maximum(counts, 1) / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9))

    def _normal_matrices(self, values: np.ndarray, weights: Matrix) -> np.ndarray:
        (days, styles, tickers), fixed = values.shape, len(self.members)
        weighted = values * weights[:, None]
        matrices = np.zeros((days, fixed + styles, fixed + styles))
        rows, columns = self._pairs
        matrices[:, rows, columns] = matrices[:, columns, rows] = weights @ self._in_both.T
        across = (weighted.reshape(-1, tickers) @ self.members.T).reshape(days, styles, fixed)
        matrices[:, fixed:, :fixed], matrices[:, :fixed, fixed:] = across, across.mT
        matrices[:, fixed:, fixed:] = weighted @ values.mT
        return matrices + np.diag([1e-9, *[_GROUP_PRIOR] * (fixed - 1), *[_STYLE_PRIOR] * styles])
