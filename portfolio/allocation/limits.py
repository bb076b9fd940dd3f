"""The one description of a date's constraints, which every solver reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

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
    invested: float = 1.0

    lower: Vector = field(init=False)
    upper: Vector = field(init=False)
    rows: Matrix = field(init=False)
    row_low: Vector = field(init=False)
    row_high: Vector = field(init=False)

    def __post_init__(self) -> None:
        self.lower, self.upper = np.empty((2, len(self.current)))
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

    def binding(self, weights: Vector) -> tuple[str, ...]:
        """The limits that `weights` meet exactly, in words. Equalities always do, and are left out."""
        locked = np.zeros(len(weights), bool) if self.locked is None else self.locked
        reached = {
            box.name: ~locked & (np.minimum(abs(weights - box.low), abs(weights - box.high)) <= SLACK)
            for box in self.boxes
        } | {"locked positions": locked}
        found = [f"{name}: {self.name_some(assets)}" for name, assets in reached.items() if assets.any()]
        for band, exposure in zip(self.bands, self.rows @ weights, strict=True):
            ends = {"lower": band.low, "upper": band.high} if band.low < band.high else {}
            found += [f"{band.name}: {end} end" for end, at in ends.items() if abs(exposure - at) <= SLACK]
        if np.abs(weights).sum() >= self.max_gross - SLACK:
            found.append("max_gross")
        if np.abs(weights - self.current).sum() >= self.max_traded - SLACK:
            found.append("max_turnover")
        if self.invested < 1:
            found.append("risk_target")
        return tuple(found)

    def name_some(self, assets: Mask, most: int = 8) -> str:
        return first_few([self.tickers[index] for index in np.flatnonzero(assets).tolist()], most)
