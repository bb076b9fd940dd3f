"""A risk model as each asset's own variance, plus the part that couples the assets."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import scipy

from portfolio.covariance.risk_model import FactorRisk, RidgedRisk, RiskModel
from portfolio.covariance.window import add_to_diagonal
from portfolio.units import Matrix, Vector

Reduced = tuple[Matrix, Callable[[Vector], Vector]]


class Coupling(Protocol):
    """R, where Σ = R + diag(own)."""

    own: Vector

    def times(self, weights: Vector) -> Vector: ...

    def reduced(self, give: Vector, rows: Matrix) -> Reduced:
        """With M = R + diag(1 / give): rows·M⁻¹·rows', and the function of c that gives M⁻¹·rows'·c."""


def coupling_of(risk: RiskModel, unit: float) -> Coupling:
    """Of Σ / unit."""
    if isinstance(risk, RidgedRisk):
        coupling = coupling_of(risk.base, unit)
        coupling.own = coupling.own + risk.ridge / unit
        return coupling
    return _Factors(risk, unit) if isinstance(risk, FactorRisk) else _Dense(risk, unit)


class _Factors:
    def __init__(self, risk: FactorRisk, unit: float) -> None:
        self.own, self._loadings = risk.specific / unit, np.multiply(risk.loadings, unit**-0.5, order="C")

    def times(self, weights: Vector) -> Vector:
        return self._loadings @ (weights @ self._loadings)

    def reduced(self, give: Vector, rows: Matrix) -> Reduced:
        """By Woodbury's identity, so that the work grows with the assets and not with their square."""
        free, factors = give.nonzero()[0], self._loadings.shape[1]
        scales = np.sqrt(give[free])
        scaled = np.concatenate([self._loadings.take(free, axis=0), rows.take(free, axis=1).T], axis=1)
        scaled *= scales[:, None]
        products = scaled.T @ scaled
        hedges = cross = products[:factors, factors:]
        if factors:
            inner = products[:factors, :factors].copy()
            add_to_diagonal(inner, 1.0)
            hedges = scipy.linalg.lapack.dposv(inner.T, cross, lower=True, overwrite_a=True)[1]

        def moves(mix: Vector) -> Vector:
            change = np.zeros(len(give))
            change[free] = scales * (scaled @ np.concatenate([-(hedges @ mix), mix]))
            return change

        return products[factors:, factors:] - cross.T @ hedges, moves


class _Dense:
    def __init__(self, risk: RiskModel, unit: float) -> None:
        self.own, self._risk, self._unit = np.zeros(len(risk.diagonal())), risk, unit

    def times(self, weights: Vector) -> Vector:
        return self._risk.times(weights) / self._unit

    def reduced(self, give: Vector, rows: Matrix) -> Reduced:
        free = give.nonzero()[0]
        if not len(free):
            return np.zeros((len(rows), len(rows))), lambda _: np.zeros(len(give))
        block = self._risk.block(free)
        add_to_diagonal(block, self._unit / give[free])
        factor, failed = scipy.linalg.lapack.dpotrf(block.T, lower=True, overwrite_a=True, clean=False)
        if failed:
            raise np.linalg.LinAlgError
        whitened = scipy.linalg.lapack.dtrtrs(factor, rows.take(free, axis=1).T, lower=True)[0]

        def moves(mix: Vector) -> Vector:
            change = np.zeros(len(give))
            change[free] = scipy.linalg.lapack.dtrtrs(
                factor, whitened @ (mix * self._unit), lower=True, trans=1
            )[0]
            return change

        return whitened.T @ whitened * self._unit, moves
