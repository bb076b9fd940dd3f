"""The penalties that are not convex, as functions of a position's size |w|."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from portfolio.units import Vector


class Shape(Protocol):
    """A concave, rising function with its first two derivatives."""

    def value(self, size: Vector) -> Vector: ...

    def slope(self, size: Vector) -> Vector: ...

    def curvature(self, size: Vector) -> Vector: ...


@dataclass(frozen=True)
class Power:
    """|w|^q. Its slope at zero is infinite, so a closed position stays closed."""

    q: float

    def value(self, size: Vector) -> Vector:
        return size**self.q

    def slope(self, size: Vector) -> Vector:
        with np.errstate(divide="ignore"):
            return self.q * size ** (self.q - 1)

    def curvature(self, size: Vector) -> Vector:
        return self.q * (self.q - 1) * size ** (self.q - 2)


@dataclass(frozen=True)
class Logarithm:
    """log(|w| + φ) - log φ."""

    phi: float

    def value(self, size: Vector) -> Vector:
        return np.log1p(size / self.phi)

    def slope(self, size: Vector) -> Vector:
        return 1 / (size + self.phi)

    def curvature(self, size: Vector) -> Vector:
        return -1 / (size + self.phi) ** 2
