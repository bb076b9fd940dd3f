"""Hierarchical risk parity: cluster the assets, and at each fork give the calmer branch more."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from portfolio.allocation.feature import Need
from portfolio.allocation.methods.method import Task
from portfolio.allocation.methods.parity import Parity, weight_to_spread
from portfolio.allocation.methods.riskless import set_riskless_aside
from portfolio.allocation.nearest import nearest_allowed
from portfolio.covariance import RiskModel
from portfolio.units import Indices, Vector

Linkage = Literal["ward", "single", "complete", "average"]
# Its weights w, Σw and w'Σw.
_Cluster = tuple[Vector, Vector, float]
# Correlations that agree this far are tied. The digits beyond depend on the order in which sums were taken.
_CORRELATION_DIGITS = 11
# A long chain of clusters leaves weights so small that they would spoil the solver's scale.
_LEAST_SIZE = 1e-6
# So many rows of the covariance are read at a time. The whole may be too large to copy.
_ROWS_AT_ONCE = 128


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
        shares = tree_weights(risk.among(risky) if riskless.any() else risk, tickers, self.linkage)
        ideal = np.where(riskless, limits.lower, 0.0)
        ideal[risky] = shares * max(total - ideal.sum(), 0.0)
        if limits.admits(ideal):
            return ideal
        task.record.limits_broke("the hierarchy's weights")
        return nearest_allowed(limits, np.maximum(ideal + riskless, _LEAST_SIZE), task.record)


def tree_weights(risk: RiskModel, tickers: Sequence[str], linkage: Linkage) -> Vector:
    """Weights that sum to 1. Two clusters join in inverse proportion to the variances of their portfolios."""
    size = len(tickers)
    if size == 1:
        return np.ones(1)
    # The alphabet settles ties.
    order = np.array(sorted(range(size), key=tickers.__getitem__))
    nodes = _depth_first(_merges(_correlations(risk, order), linkage))
    singles = _single_assets(risk, order[[node for node in nodes if node < size]])
    waiting: list[_Cluster] = []
    blas = scipy.linalg.blas
    for node in nodes:
        if node < size:
            waiting.append(next(singles))
            continue
        (right, right_slopes, other), (left, left_slopes, one) = waiting.pop(), waiting.pop()
        share = other / (one + other) if one + other > 0 else 0.5
        rest, between = 1 - share, blas.ddot(left, right_slopes)
        # BLAS works on the rows in place, at a fraction of the cost of a call to numpy.
        weights = blas.daxpy(right, blas.dscal(share, left), size, rest)
        slopes = blas.daxpy(right_slopes, blas.dscal(share, left_slopes), size, rest)
        variance = abs(share * share * one + rest * rest * other + 2 * share * rest * between)
        waiting.append((weights, slopes, variance))
    return waiting[0][0]


def _single_assets(risk: RiskModel, assets: Indices) -> Iterator[_Cluster]:
    for first in range(0, len(assets), _ROWS_AT_ONCE):
        some = assets[first : first + _ROWS_AT_ONCE]
        weights, slopes = np.zeros((len(some), len(assets))), risk.rows(some)
        own = np.arange(len(some)), some
        weights[own] = 1.0
        yield from zip(weights, slopes, slopes[own].tolist(), strict=True)


def _correlations(risk: RiskModel, order: Indices) -> Vector:
    """Of each asset in `order` with each later one."""
    size, scales = len(order), 1 / np.sqrt(risk.diagonal()[order])
    pairs, filled = np.empty(size * (size - 1) // 2), 0
    is_later = ~np.tri(_ROWS_AT_ONCE, size, dtype=bool)
    for first in range(0, size, _ROWS_AT_ONCE):
        some = slice(first, first + _ROWS_AT_ONCE)
        block = risk.rows(order[some]).take(order[first:], axis=1)
        block *= np.einsum("i,j->ij", scales[some], scales[first:])
        later = block[is_later[: len(block), : size - first]]
        pairs[filled : filled + len(later)] = later
        filled += len(later)
    return pairs


def _depth_first(merges: list[list[int]]) -> list[int]:
    """Each cluster after its two parts, the later-formed part first, so that few wait at any time."""
    size, nodes = len(merges) + 1, []
    unseen = [2 * size - 2]
    while unseen:
        nodes.append(node := unseen.pop())
        if node >= size:
            unseen += merges[node - size][::-1]
    return nodes[::-1]


def _merges(correlations: Vector, linkage: Linkage) -> list[list[int]]:
    """The pairs of clusters in the order in which they join, by the distance √(1 - correlation)."""
    from scipy.cluster import hierarchy

    distances = np.subtract(1, correlations, out=correlations)
    distances.round(_CORRELATION_DIGITS, out=distances)
    np.sqrt(np.abs(distances, out=distances), out=distances)
    merges: list[list[int]] = hierarchy.linkage(distances, linkage)[:, :2].astype(int).tolist()
    return merges
