"""The one description of a date's constraints, which every solver reads."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from portfolio.units import Mask, Matrix, Vector
from portfolio.wording import first_few

SLACK = 1e-9


class Box(NamedTuple):
    """low ≤ w ≤ high for each asset."""

    name: str
    low: Vector | float
    high: Vector | float


class Band(NamedTuple):
    """low ≤ loadings · w ≤ high."""

    name: str
    loadings: Vector
    low: float
    high: float


class NetBand(Band):
    """The sum of the weights."""


class GrossCap(NamedTuple):
    """Σ|w| ≤ most."""

    most: float


class TradeCap(NamedTuple):
    """Σ|w - current| ≤ most."""

    most: float


class CountCap(NamedTuple):
    """At most this many weights are not zero."""

    most: int


class Lock(NamedTuple):
    """These assets stay at their current weights."""

    assets: Mask


Row = Box | Band | GrossCap | TradeCap | CountCap | Lock


@dataclass(eq=False)
class Limits:
    """Boxes, bands (the first is net exposure), Σ|w| ≤ max_gross and Σ|w - current| ≤ max_traded.

    Weights here are shares of the `invested` part of the portfolio. Locked assets stay at `current`
    whatever the boxes say. Derive other limits with `dataclasses.replace`.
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
        return cls(
            tickers,
            tuple(by_kind[Box]),
            (*by_kind[NetBand], *by_kind[Band]),
            current,
            locked=np.logical_or.reduce(locks) if locks else None,
            max_gross=min([math.inf, *(cap.most for cap in by_kind[GrossCap])]),
            max_traded=min([math.inf, *(cap.most for cap in by_kind[TradeCap])]),
            max_holdings=min((cap.most for cap in by_kind[CountCap]), default=None),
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
        """Of the bands, the boxes and the locks."""
        locks = [] if self.locked is None else [f"locked positions ({self.name_some(self.locked)})"]
        return [band.name for band in self.bands] + [box.name for box in self.boxes] + locks

    def clip(self, weights: Vector) -> Vector:
        return np.minimum(np.maximum(weights, self.lower), self.upper)

    def closing(self, assets: Mask) -> "Limits":
        """These limits with `assets` held at zero."""
        box = Box("closed positions", np.where(assets, 0.0, self.lower), np.where(assets, 0.0, self.upper))
        return replace(self, boxes=(box,))

    def admits(self, weights: Vector) -> bool:
        exposures = self.rows @ weights
        return bool(
            (self.clip(weights) == weights).all()
            and ((self.row_low - SLACK <= exposures) & (exposures <= self.row_high + SLACK)).all()
            and np.abs(weights).sum() <= self.max_gross + SLACK
            and np.abs(weights - self.current).sum() <= self.max_traded + SLACK
        )

    def name_some(self, assets: Mask, most: int = 8) -> str:
        return first_few([self.tickers[index] for index in np.flatnonzero(assets).tolist()], most)
