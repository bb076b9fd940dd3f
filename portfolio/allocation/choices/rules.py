"""Limits that are not convex, each as the either-or choices that would settle it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from portfolio.allocation.limits import SLACK, Curve, GrossSize, LargeCap, Limits
from portfolio.units import Indices, Mask, Vector


class Choices(NamedTuple):
    """Those made so far: each weight's range, the issuers that are large or small, and the positions kept."""

    lower: Vector
    upper: Vector
    large: Mask
    small: Mask
    kept: Mask

    def at_most(self, assets: Indices, sizes: Vector | float) -> "Choices":
        return self.between(assets, -sizes, sizes)

    def between(self, assets: Indices, low: Vector | float, high: Vector | float) -> "Choices":
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[assets], upper[assets] = np.maximum(lower[assets], low), np.minimum(upper[assets], high)
        return self._replace(lower=lower, upper=upper)

    @property
    def compulsory(self) -> Mask:
        return (self.lower > 0) | (self.upper < 0)


class Rule(Protocol):
    def is_met(self, weights: Vector) -> bool: ...

    def either_or(self, made: Choices, weights: Vector) -> list[Choices]:
        """Together they leave out `weights`, and no portfolio that meets the rule."""

    def likely(self, made: Choices, weights: Vector) -> Choices:
        """Many choices at once, each as `weights` lean."""

    def like(self, made: Choices, weights: Vector) -> Choices:
        """Every choice as in `weights`, which meet the rule."""


@dataclass(frozen=True)
class ClosedOrSizeable:
    least: float
    free: Mask

    def is_met(self, weights: Vector) -> bool:
        return not len(self._too_small(weights))

    def either_or(self, made: Choices, weights: Vector) -> list[Choices]:
        asset = self._too_small(weights)[-1:]
        ranges = (
            (-np.inf, 0.0, self.least, np.inf)
            if weights[asset[0]] > 0
            else (0.0, np.inf, -np.inf, -self.least)
        )
        return [made.between(asset, *ranges[:2]), made.between(asset, *ranges[2:])]

    def likely(self, made: Choices, weights: Vector) -> Choices:
        small = self._too_small(weights)
        clear = small[: (len(small) + 1) // 2]
        sizes = np.abs(weights[clear])
        # Where all are small, as equal weights may be, closing them all at once would leave nothing.
        rises = (sizes > self.least / 2) | made.compulsory[clear]
        room = int((np.abs(weights[small]).sum()) / self.least + 0.5)
        rises &= (np.cumsum(rises) <= room) | made.compulsory[clear]
        return self._raised(made, clear[rises], weights).at_most(clear[~rises], 0.0)

    def like(self, made: Choices, weights: Vector) -> Choices:
        held, closed = (np.flatnonzero(self.free & which) for which in (weights != 0, weights == 0))
        return self._raised(made, held, weights).at_most(closed, 0.0)

    def _raised(self, made: Choices, assets: Indices, weights: Vector) -> Choices:
        long = weights[assets] > 0
        return made.between(assets, np.where(long, self.least, -np.inf), np.where(long, np.inf, -self.least))

    def _too_small(self, weights: Vector) -> Indices:
        """From the clearest choice to the least clear."""
        sizes = np.abs(weights)
        small = np.flatnonzero(self.free & (sizes > 0) & (sizes < self.least - SLACK))
        return _in_order(small, -np.abs(sizes[small] - self.least / 2))


@dataclass(frozen=True)
class SmallOrLarge:
    """Its choices are about issuers, each known by its first asset."""

    cap: LargeCap
    invested: float

    def is_met(self, weights: Vector) -> bool:
        return bool(self._sizes(weights)[self.large(weights)].sum() <= self.cap.most + SLACK)

    def either_or(self, made: Choices, weights: Vector) -> list[Choices]:
        undecided = self._undecided(made, weights)
        middle = (self.cap.threshold + self.cap.largest) / 2
        one = _in_order(undecided, np.abs(self._sizes(weights)[undecided] - middle))[:1]
        return [self._small(made, one), made._replace(large=_with(made.large, one))] if len(one) else []

    def likely(self, made: Choices, weights: Vector) -> Choices:
        sizes, undecided = self._sizes(weights), self._undecided(made, weights)
        by_size = _in_order(undecided, -sizes[undecided])
        totals = sizes[made.large].sum() + sizes[by_size].cumsum()
        # One more than fits is kept: the large ones can shrink to make room for it.
        spare = by_size[int(totals.searchsorted(self.cap.most)) + 1 :]
        return self._small(made, spare if len(spare) else by_size[-1:])

    def like(self, made: Choices, weights: Vector) -> Choices:
        large = self.large(weights)
        return self._small(made, np.flatnonzero(~large))._replace(large=large)

    def curves(self, made: Choices) -> list[Curve]:
        cap = self.cap
        shared = np.flatnonzero(made.small & (np.bincount(cap.issuers, minlength=len(made.small)) > 1))
        small = (Curve(cap.name, GrossSize(cap.issuers == issuer), cap.threshold) for issuer in shared)
        return [Curve(cap.name, _LeastLargeTotal(cap, made.large), cap.most), *small]

    def large(self, weights: Vector) -> Mask:
        return self._sizes(weights) > self.cap.threshold + SLACK

    def _sizes(self, weights: Vector) -> Vector:
        return _by_issuer(self.cap, weights) * self.invested

    def _undecided(self, made: Choices, weights: Vector) -> Indices:
        return np.flatnonzero(~made.large & ~made.small & self.large(weights))

    def _small(self, made: Choices, issuers: Indices) -> Choices:
        small = _with(made.small, issuers)
        assets = np.flatnonzero(small[self.cap.issuers])
        return made.at_most(assets, self.cap.threshold / self.invested)._replace(small=small)


def _by_issuer(cap: LargeCap, weights: Vector) -> Vector:
    return np.bincount(cap.issuers, np.abs(weights), len(weights)).astype(float, copy=False)


class _LeastLargeTotal(NamedTuple):
    """The tightest convex bound: an undecided issuer counts from nothing at the threshold to whole."""

    cap: LargeCap
    large: Mask

    def at(self, weights: Vector) -> tuple[float, Vector]:
        sizes, cap = _by_issuer(self.cap, weights), self.cap
        rates = np.where(
            self.large, 1.0, (sizes > cap.threshold) * cap.largest / (cap.largest - cap.threshold)
        )
        return float(rates @ (sizes - cap.threshold * ~self.large)), rates[cap.issuers] * np.sign(weights)


@dataclass(frozen=True)
class ClosedOrKept:
    most: int

    def is_met(self, weights: Vector) -> bool:
        return bool(np.count_nonzero(weights) <= self.most)

    def either_or(self, made: Choices, weights: Vector) -> list[Choices]:
        asset, kept = self._undecided(made, weights)[-1:], made.kept | made.compulsory
        if (room := self.most - np.count_nonzero(kept)) <= 0:
            return [made.at_most(np.flatnonzero(~kept), 0.0)] if room == 0 else []
        return [made.at_most(asset, 0.0), made._replace(kept=_with(made.kept, asset))]

    def likely(self, made: Choices, weights: Vector) -> Choices:
        excess = np.count_nonzero(weights) - self.most
        smallest = self._undecided(made, weights)[: (excess + 1) // 2]
        # Otherwise each position that is closed would call up another.
        return made.at_most(np.concatenate([smallest, np.flatnonzero(weights == 0)]), 0.0)

    def like(self, made: Choices, weights: Vector) -> Choices:
        return made.at_most(np.flatnonzero(weights == 0), 0.0)

    def _undecided(self, made: Choices, weights: Vector) -> Indices:
        undecided = np.flatnonzero((weights != 0) & ~made.kept & ~made.compulsory)
        return _in_order(undecided, np.abs(weights[undecided]))


class Rules:
    """Those of some limits, in the order in which they are settled."""

    def __init__(self, limits: Limits) -> None:
        nobody = np.zeros(len(limits.current), bool)
        locked = nobody if limits.locked is None else limits.locked
        size, cap, count = limits.least_size, limits.large_cap, limits.max_holdings
        self._large = cap and SmallOrLarge(cap, limits.invested)
        rules = (
            count and ClosedOrKept(count),
            self._large,
            size and ClosedOrSizeable(size.least / limits.invested, ~locked),
        )
        self.all: list[Rule] = [rule for rule in rules if rule]
        keys = (count and "max_holdings", cap and "ucits", size and "min_position")
        self.name = " and ".join(key for key in keys if key)
        large = self._large.large(limits.current * locked) if self._large else nobody
        self.none_made = Choices(limits.lower, limits.upper, large, nobody, nobody)
        self._convex = replace(limits, least_size=None, large_cap=None, max_holdings=None)

    def broken_by(self, weights: Vector) -> Rule | None:
        return next((rule for rule in self.all if not rule.is_met(weights)), None)

    def convex_limits(self, made: Choices) -> Limits:
        """They admit every portfolio that meets the rules after these choices."""
        limits = self._convex.within(made.lower, made.upper)
        return replace(limits, curves=(*limits.curves, *self._large.curves(made))) if self._large else limits


def _with(mask: Mask, assets: Indices) -> Mask:
    marked = mask.copy()
    marked[assets] = True
    return marked


def _in_order(assets: Indices, scores: Vector) -> Indices:
    """Rounding must not break a tie, or the job and a backtest could choose differently."""
    return assets[np.argsort(scores.round(9), kind="stable")]
