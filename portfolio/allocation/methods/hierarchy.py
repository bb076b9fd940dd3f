"""Hierarchical risk parity: cluster the assets, and at each fork give the calmer branch more."""

from typing import ClassVar, Literal

import numpy as np
from scipy.linalg.blas import daxpy, ddot, dscal

from portfolio.allocation.feature import Need
from portfolio.allocation.methods.method import Task, nearest_allowed
from portfolio.allocation.methods.parity import Parity, weight_to_spread
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.units import Matrix, Vector

Linkage = Literal["ward", "single", "complete", "average"]
# Correlations that agree this far are tied. The digits beyond depend on the order in which sums were taken.
_CORRELATION_DIGITS = 11


class HierarchicalRiskParity(Parity):
    takes_singular: ClassVar[bool] = True

    linkage: Linkage = "ward"

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.COVARIANCE})

    def weights(self, task: Task) -> Vector:
        total = weight_to_spread(task)
        task, riskless, settled = set_riskless_aside(task, "hrp")
        if settled is not None:
            return settled
        universe, limits = task.universe, task.limits
        # Ties go by ticker, so the order of the columns decides nothing.
        risky = np.array(sorted(np.flatnonzero(~riskless).tolist(), key=universe.tickers.__getitem__))
        ideal = np.where(riskless, limits.lower, 0.0)
        shares = tree_weights(universe.risk_model.block(risky), self.linkage)
        ideal[risky] = shares * max(total - ideal.sum(), 0.0)
        if limits.admits(ideal):
            return ideal
        task.record.limits_broke("the hierarchy's weights")
        return nearest_allowed(limits, ideal + riskless, task.record)


def tree_weights(covariance: Matrix, linkage: Linkage) -> Vector:
    """Weights that sum to 1. Two clusters join in inverse proportion to the variances of their portfolios.

    `covariance` is overwritten.
    """
    size = len(covariance)
    if size == 1:
        return np.ones(1)
    merges = _merges(covariance, linkage)
    # By cluster, the assets first: its portfolio w, then Σw and w'Σw. BLAS works on the rows in place.
    portfolios, marginals = list(np.eye(size)), list(covariance)
    variances = covariance.diagonal().tolist()
    for left, right in merges:
        one, other = variances[left], variances[right]
        share = other / (one + other) if one + other > 0 else 0.5
        rest, between = 1 - share, ddot(portfolios[left], marginals[right])
        variances.append(max(share * share * one + rest * rest * other + 2 * share * rest * between, 0.0))
        portfolios.append(daxpy(portfolios[right], dscal(share, portfolios[left]), size, rest))
        marginals.append(daxpy(marginals[right], dscal(share, marginals[left]), size, rest))
    return portfolios[-1].copy()


def _merges(covariance: Matrix, linkage: Linkage) -> list[list[int]]:
    """The pairs of clusters in the order in which they join, by the distance √(1 - correlation)."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    scales = covariance.diagonal() ** -0.5
    correlation = covariance * scales
    correlation *= scales[:, None]
    distances = squareform(correlation, checks=False)
    np.subtract(1, distances, out=distances).round(_CORRELATION_DIGITS, out=distances)
    np.sqrt(np.abs(distances, out=distances), out=distances)
    merges: list[list[int]] = hierarchy.linkage(distances, linkage)[:, :2].astype(int).tolist()
    return merges
