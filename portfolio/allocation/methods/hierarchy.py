"""Hierarchical risk parity: cluster the assets, and at each fork give the calmer branch more."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.linalg.blas import daxpy, ddot, dscal

from portfolio.allocation.feature import Need
from portfolio.allocation.methods.method import Task
from portfolio.allocation.methods.parity import Parity, weight_to_spread
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.allocation.nearest import nearest_allowed
from portfolio.covariance.window import rescaled
from portfolio.units import Indices, Matrix, Vector

Linkage = Literal["ward", "single", "complete", "average"]
# Correlations that agree this far are tied. The digits beyond depend on the order in which sums were taken.
_CORRELATION_DIGITS = 11
# A long chain of clusters leaves weights so small that they would spoil the solver's scale.
_LEAST_SIZE = 1e-6


class HierarchicalRiskParity(Parity):
    takes_singular: ClassVar[bool] = True

    linkage: Linkage = Field(
        "ward",
        description="For `hrp`, how the distance between two clusters of tickers is measured. See "
        "docs/spreading-risk.md#hierarchical-risk-parity.",
    )

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE})

    def weights(self, task: Task) -> Vector:
        total = weight_to_spread(task)
        task, riskless, settled = set_riskless_aside(task, "hrp")
        if settled is not None:
            return settled
        universe, limits = task.universe, task.limits
        risky = np.flatnonzero(~riskless)
        tickers = [universe.tickers[index] for index in risky.tolist()]
        risk = universe.risk_model
        shares = tree_weights(risk.block(risky) if riskless.any() else risk.dense(), tickers, self.linkage)
        ideal = np.where(riskless, limits.lower, 0.0)
        ideal[risky] = shares * max(total - ideal.sum(), 0.0)
        if limits.admits(ideal):
            return ideal
        task.record.limits_broke("the hierarchy's weights")
        return nearest_allowed(limits, np.maximum(ideal + riskless, _LEAST_SIZE), task.record)


def tree_weights(covariance: Matrix, tickers: Sequence[str], linkage: Linkage) -> Vector:
    """Weights that sum to 1. Two clusters join in inverse proportion to the variances of their portfolios."""
    if len(tickers) == 1:
        return np.ones(1)
    order, pairs = _alphabetical(tuple(tickers))
    volatilities = np.sqrt(covariance.diagonal())
    correlation = rescaled(covariance, 1 / volatilities)
    merges = _merges(correlation.take(pairs), linkage)
    # By cluster, the assets first: x, its weights times their volatilities, then Cx, and its variance x'Cx.
    rows = np.diag(volatilities), np.multiply(correlation, volatilities[:, None], out=correlation)
    risks, marginals = ([matrix[index] for index in order] for matrix in rows)
    variances = covariance.diagonal()[order].tolist()
    size = len(tickers)
    for left, right in merges:
        one, other = variances[left], variances[right]
        share = other / (one + other) if one + other > 0 else 0.5
        rest, between = 1 - share, ddot(risks[left], marginals[right])
        variances.append(abs(share * share * one + rest * rest * other + 2 * share * rest * between))
        # BLAS works on the rows in place, at a fraction of the cost of a call to numpy.
        risks.append(daxpy(risks[right], dscal(share, risks[left]), size, rest))
        marginals.append(daxpy(marginals[right], dscal(share, marginals[left]), size, rest))
    return risks[-1] / volatilities


@lru_cache(maxsize=2)
def _alphabetical(tickers: tuple[str, ...]) -> tuple[list[int], Indices]:
    """The tickers' positions, and each pair's place in a matrix, by ticker. That order settles ties."""
    order = np.array(sorted(range(len(tickers)), key=tickers.__getitem__))
    return order.tolist(), (order[:, None] * len(order) + order)[~np.tri(len(order), dtype=bool)]


def _merges(correlations: Vector, linkage: Linkage) -> list[list[int]]:
    """The pairs of clusters in the order in which they join, by the distance √(1 - correlation)."""
    from scipy.cluster import hierarchy

    distances = np.subtract(1, correlations, out=correlations)
    distances.round(_CORRELATION_DIGITS, out=distances)
    np.sqrt(np.abs(distances, out=distances), out=distances)
    merges: list[list[int]] = hierarchy.linkage(distances, linkage)[:, :2].astype(int).tolist()
    return merges
