"""The one description of a date's constraints, which every solver reads."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from portfolio.covariance import RiskModel
from portfolio.units import Indices, Mask, Matrix, Vector
from portfolio.wording import first_few

SLACK = 1e-9
_ON_CURVE, _STEEPNESS = 5e-10, 4.0
# Tangents close in on a round curve for ever. After this many rounds they are drawn ever further inside it.
_EXACT_ROUNDS, _ROUNDS_TO_DOUBLE, _DEEPEST = 400, 10, 1e-2


class Box(NamedTuple):
    """low ≤ w ≤ high for each asset."""

    name: str
    low: Vector | float
    high: Vector | float


class Reach(Box):
    """How far one rebalance can move each weight. Where another box lies beyond it, that box gives way."""


class Band(NamedTuple):
    """low ≤ loadings · w ≤ high."""

    name: str
    loadings: Vector
    low: float
    high: float


class NetBand(Band):
    """The sum of the weights."""


class Convex(Protocol):
    def at(self, weights: Vector) -> tuple[float, Vector]:
        """The function's value and its slopes."""


class GrossSize(NamedTuple):
    """Σ|w| over some assets."""

    assets: Mask

    def at(self, weights: Vector) -> tuple[float, Vector]:
        slopes = np.sign(weights) * self.assets
        return float(slopes @ weights), slopes


class Curve(NamedTuple):
    """function(w) ≤ most, for the weights in the whole portfolio. The solvers know it by its tangents."""

    name: str
    function: Convex
    most: float


class TrackingCap(NamedTuple):
    """forecast(w) ≤ most. The solvers meet it by weighing w'Σw - 2 covariances · w, the active variance."""

    name: str
    risk: RiskModel
    covariances: Vector
    forecast: Callable[[Vector], float]
    most: float


class GrossCap(NamedTuple):
    """Σ|w| ≤ most."""

    most: float


class TradeCap(NamedTuple):
    """Σ|w - current| ≤ most."""

    most: float


class CountCap(NamedTuple):
    """At most this many weights are not zero."""

    most: int


class LeastSize(NamedTuple):
    """Each weight that is not locked is zero, or at least this far from it."""

    name: str
    least: float


class LargeCap(NamedTuple):
    """The sizes over `threshold` total at most `most`. Other rows keep each within `largest`.

    issuers: for each asset, the first one of its issuer. An issuer's size is the sum of its assets' sizes.
    """

    name: str
    threshold: float
    largest: float
    most: float
    issuers: Indices


class Lock(NamedTuple):
    """These assets stay at their current weights."""

    assets: Mask


Row = Box | Band | Curve | TrackingCap | GrossCap | TradeCap | CountCap | LeastSize | LargeCap | Lock


@dataclass(eq=False)
class Limits:
    """Boxes, bands (the first is net exposure), curves, Σ|w| ≤ max_gross and Σ|w - current| ≤ max_traded.

    Weights here are shares of the `invested` part of the portfolio. Locked assets stay at `current`
    whatever the boxes say. Derive other limits with `dataclasses.replace`. Curves, `tracking`,
    `least_size` and `large_cap` stay in terms of the whole portfolio. Linear programmes ignore `tracking`.

    leads: where each search ended, for the next of its kind to start from. Derived limits share them.
    """

    tickers: Sequence[str]
    boxes: tuple[Box, ...]
    bands: tuple[Band, ...]
    current: Vector
    locked: Mask | None = None
    max_gross: float = math.inf
    max_traded: float = math.inf
    max_holdings: int | None = None
    invested: float = 1.0
    curves: tuple[Curve, ...] = ()
    least_size: LeastSize | None = None
    large_cap: LargeCap | None = None
    tracking: TrackingCap | None = None
    leads: dict[Hashable, Any] = field(default_factory=dict)

    lower: Vector = field(init=False)
    upper: Vector = field(init=False)
    rows: Matrix = field(init=False)
    row_low: Vector = field(init=False)
    row_high: Vector = field(init=False)

    @classmethod
    def of(cls, tickers: Sequence[str], current: Vector, rows: Iterable[Row]) -> Self:
        by_kind: dict[type, list[Any]] = defaultdict(list)
        for row in rows:
            by_kind[type(row)].append(row)
        locks = [lock.assets for lock in by_kind[Lock]]
        boxes = by_kind[Box]
        for reach in by_kind[Reach]:
            eased = (
                Box(name, np.minimum(low, reach.high), np.maximum(high, reach.low))
                for name, low, high in boxes
            )
            boxes = [*eased, reach]
        return cls(
            tickers,
            tuple(boxes),
            (*by_kind[NetBand], *by_kind[Band]),
            current,
            locked=np.logical_or.reduce(locks) if locks else None,
            max_gross=min([math.inf, *(cap.most for cap in by_kind[GrossCap])]),
            max_traded=min([math.inf, *(cap.most for cap in by_kind[TradeCap])]),
            max_holdings=min((cap.most for cap in by_kind[CountCap]), default=None),
            curves=tuple(by_kind[Curve]),
            least_size=next(iter(by_kind[LeastSize]), None),
            large_cap=next(iter(by_kind[LargeCap]), None),
            tracking=next(iter(by_kind[TrackingCap]), None),
        )

    def __post_init__(self) -> None:
        self.lower, self.upper = np.empty(len(self.current)), np.empty(len(self.current))
        self.lower.fill(-np.inf)
        self.upper.fill(np.inf)
        for box in self.boxes:
            np.maximum(self.lower, box.low, out=self.lower)
            np.minimum(self.upper, box.high, out=self.upper)
        if self.locked is not None:
            self.lower[self.locked] = self.upper[self.locked] = self.current[self.locked]
        self.rows = np.array([band.loadings for band in self.bands]).reshape(-1, len(self.current))
        self.row_low = np.array([band.low for band in self.bands])
        self.row_high = np.array([band.high for band in self.bands])

    @property
    def names(self) -> list[str]:
        """Of the bands, the curves, the boxes and the locks."""
        locks = [] if self.locked is None else [f"locked positions ({self.name_some(self.locked)})"]
        rows: list[Band | Curve | Box] = [*self.bands, *self.curves, *self.boxes]
        return [row.name for row in rows] + ([self.tracking.name] if self.tracking else []) + locks

    @property
    def net(self) -> Band:
        """The band on the sum of the weights."""
        return self.bands[0]

    @property
    def compulsory(self) -> Mask:
        """The assets whose range leaves out 0."""
        return (self.lower > 0) | (self.upper < 0)

    @property
    def is_convex(self) -> bool:
        """Whether every blend of two allowed portfolios is allowed. The solvers read only what is convex."""
        return not (self.max_holdings or self.least_size or self.large_cap)

    def traded(self, weights: Vector) -> float:
        """Σ|w - current|, which is twice the one-way turnover."""
        return float(np.abs(weights - self.current).sum())

    def clip(self, weights: Vector) -> Vector:
        return np.minimum(np.maximum(weights, self.lower), self.upper)

    def closing(self, assets: Mask) -> "Limits":
        """These limits with `assets` held at zero."""
        return self.within(np.where(assets, 0.0, self.lower), np.where(assets, 0.0, self.upper))

    def within(self, lower: Vector, upper: Vector) -> "Limits":
        """These limits with one box in place of theirs."""
        return replace(self, boxes=(Box("the range of each position", lower, upper),))

    def admits(self, weights: Vector) -> bool:
        exposures = self.rows @ weights
        return bool(
            (self.clip(weights) == weights).all()
            and ((self.row_low - SLACK <= exposures) & (exposures <= self.row_high + SLACK)).all()
            and np.abs(weights).sum() <= self.max_gross + SLACK
            and self.traded(weights) <= self.max_traded + SLACK
            and not self.tangents(weights)
            and self.tracking_excess(weights) <= SLACK
        )

    def tracking_excess(self, weights: Vector) -> float:
        """The forecast tracking error over its cap, less 1."""
        cap = self.tracking
        return -1.0 if cap is None else cap.forecast(weights * self.invested) / cap.most - 1

    def tangents(self, weights: Vector, rounds: int = 0) -> list[Band]:
        """For each curve that `weights` pass, a band that shuts them out, in a solver's given round."""
        bands = []
        for curve in self.curves:
            value, slopes = curve.function.at(weights * self.invested)
            if value > curve.most + _ON_CURVE:
                depth = _ON_CURVE * 2 ** min((rounds - _EXACT_ROUNDS) / _ROUNDS_TO_DOUBLE, 60)
                most = curve.most * (1 - min(depth, _DEEPEST))
                # In these units, a solver's tolerance on the band is well within that of the curve.
                unit = max(float(np.abs(slopes).max()), SLACK) * self.invested / _STEEPNESS
                loadings = slopes * (self.invested / unit)
                bands.append(
                    Band(curve.name, loadings, -math.inf, float(loadings @ weights) + (most - value) / unit)
                )
        return bands

    def name_some(self, assets: Mask, most: int = 8) -> str:
        return first_few([self.tickers[index] for index in np.flatnonzero(assets).tolist()], most)
