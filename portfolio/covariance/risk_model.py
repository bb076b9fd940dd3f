"""A daily covariance as the solvers use it, so that a factor model need never be N by N."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from portfolio.covariance.riskless import widened
from portfolio.covariance.window import add_to_diagonal, gram
from portfolio.units import Indices, Mask, Matrix, Vector

# Among many assets, a product is quicker by the rows of those held if they are under one in this many.
_MANY_ASSETS, _SPARSE = 200, 5


class RiskModel(ABC):
    @property
    def is_dense(self) -> bool:
        """Whether Σ is written out, so that a product with it costs N² and a block only its own size."""
        return False

    @abstractmethod
    def times(self, weights: Vector) -> Vector:
        """Σw."""

    @abstractmethod
    def block(self, indices: Indices) -> Matrix:
        """Σ's rows and columns at `indices`, which may repeat, as an array that the caller may overwrite."""

    @abstractmethod
    def diagonal(self) -> Vector: ...

    def variance(self, weights: Vector) -> float:
        return float(weights @ self.times(weights))

    def rows(self, indices: Indices) -> Matrix:
        """Σ's whole rows at `indices`, as an array that the caller may overwrite."""
        everyone = np.arange(len(self.diagonal()))
        rows = [self.times((everyone == index).astype(float)) for index in indices.tolist()]
        return np.array(rows).reshape(len(indices), len(everyone))

    def plus(self, other: "RiskModel", factor: float) -> "RiskModel":
        """Σ + factor · other."""
        return SummedRisk(self, other, factor)

    def widened(self, risky: Mask) -> "RiskModel":
        """With riskless assets where `risky` is false."""
        return DenseRisk(widened(self.dense(), risky))

    def among(self, indices: Indices) -> "RiskModel":
        """Of these assets alone."""
        return DenseRisk(self.block(indices))

    def dense(self) -> Matrix:
        """All of Σ. Do not write to it."""
        return self.block(np.arange(len(self.diagonal())))


@dataclass(frozen=True, eq=False)
class DenseRisk(RiskModel):
    matrix: Matrix

    @property
    def is_dense(self) -> bool:
        return True

    def times(self, weights: Vector) -> Vector:
        if len(weights) > _MANY_ASSETS and _SPARSE * len(held := weights.nonzero()[0]) < len(weights):
            return weights[held] @ self.rows(held)
        return self.matrix @ weights

    def block(self, indices: Indices) -> Matrix:
        return self.matrix.take(indices, axis=0).take(indices, axis=1)

    def diagonal(self) -> Vector:
        return self.matrix.diagonal()

    def rows(self, indices: Indices) -> Matrix:
        return self.matrix.take(indices, axis=0)

    def dense(self) -> Matrix:
        return self.matrix


@dataclass(frozen=True, eq=False)
class FactorRisk(RiskModel):
    """LL' + diag(specific), where `loadings` L is assets by uncorrelated factors of unit variance."""

    loadings: Matrix
    specific: Vector

    @classmethod
    def uncorrelated(cls, variances: Vector) -> "FactorRisk":
        return cls(np.empty((len(variances), 0)), variances)

    def times(self, weights: Vector) -> Vector:
        return self.loadings @ (weights @ self.loadings) + self.specific * weights

    def block(self, indices: Indices) -> Matrix:
        block = gram(self.loadings.take(indices, axis=0).T)
        _add_own_variances(block, indices, self.specific[indices])
        return block

    def diagonal(self) -> Vector:
        return np.vecdot(self.loadings, self.loadings) + self.specific

    def rows(self, indices: Indices) -> Matrix:
        rows = self.loadings.take(indices, axis=0) @ self.loadings.T
        rows[np.arange(len(indices)), indices] += self.specific[indices]
        return rows

    def plus(self, other: RiskModel, factor: float) -> RiskModel:
        if not isinstance(other, FactorRisk):
            return super().plus(other, factor)
        if np.array_equal(self.loadings, other.loadings):
            loadings = self.loadings * (1 + factor) ** 0.5
        else:
            loadings = np.hstack([self.loadings, other.loadings * factor**0.5])
        return FactorRisk(loadings, self.specific + factor * other.specific)

    def widened(self, risky: Mask) -> RiskModel:
        loadings, specific = np.zeros((len(risky), self.loadings.shape[1])), np.zeros(len(risky))
        loadings[risky], specific[risky] = self.loadings, self.specific
        return FactorRisk(loadings, specific)

    def among(self, indices: Indices) -> RiskModel:
        return FactorRisk(self.loadings[indices], self.specific[indices])


@dataclass(frozen=True, eq=False)
class RidgedRisk(RiskModel):
    """`base` with `ridge` added to every variance."""

    base: RiskModel
    ridge: float

    @property
    def is_dense(self) -> bool:
        return self.base.is_dense

    def times(self, weights: Vector) -> Vector:
        return self.base.times(weights) + self.ridge * weights

    def block(self, indices: Indices) -> Matrix:
        block = self.base.block(indices)
        _add_own_variances(block, indices, self.ridge)
        return block

    def diagonal(self) -> Vector:
        return self.base.diagonal() + self.ridge


@dataclass(frozen=True, eq=False)
class ReducedRisk(RiskModel):
    """`base` less UU', where `explained` U has a row for each asset and few columns."""

    base: RiskModel
    explained: Matrix

    @property
    def is_dense(self) -> bool:
        return self.base.is_dense

    def times(self, weights: Vector) -> Vector:
        return self.base.times(weights) - self.explained @ (weights @ self.explained)

    def block(self, indices: Indices) -> Matrix:
        rows = self.explained.take(indices, axis=0)
        return self.base.block(indices) - rows @ rows.T

    def diagonal(self) -> Vector:
        return self.base.diagonal() - np.vecdot(self.explained, self.explained)


@dataclass(frozen=True, eq=False)
class SummedRisk(RiskModel):
    """`base` plus `factor` times `other`."""

    base: RiskModel
    other: RiskModel
    factor: float

    @property
    def is_dense(self) -> bool:
        return self.base.is_dense or self.other.is_dense

    def times(self, weights: Vector) -> Vector:
        return self.base.times(weights) + self.factor * self.other.times(weights)

    def block(self, indices: Indices) -> Matrix:
        return self.base.block(indices) + self.factor * self.other.block(indices)

    def diagonal(self) -> Vector:
        return self.base.diagonal() + self.factor * self.other.diagonal()

    def rows(self, indices: Indices) -> Matrix:
        return self.base.rows(indices) + self.factor * self.other.rows(indices)


def as_risk_model(covariance: Matrix | RiskModel) -> RiskModel:
    return covariance if isinstance(covariance, RiskModel) else DenseRisk(covariance)


def _add_own_variances(block: Matrix, indices: Indices, variances: Vector | float) -> None:
    if len(set(indices.tolist())) == len(indices):
        add_to_diagonal(block, variances)
    else:
        block += np.equal.outer(indices, indices) * variances
