"""Correlations filtered through a dendrogram: each pair gets the similarity at which it first joins."""

import numpy as np

from portfolio.covariance.model import Estimate
from portfolio.covariance.window import Window, rescaled
from portfolio.units import Matrix

# A dendrogram keeps only N - 1 levels, but its shape is fitted too.
_SHRINKAGE = 0.9


def upgma(window: Window) -> Estimate:
    """Clusters are as similar as their members are on average."""
    return _estimate(window, _linkage_filter(window.correlation, "average"))


def wpgma(window: Window) -> Estimate:
    """A merged cluster's similarity is the plain mean of its two halves', whatever their sizes."""
    return _estimate(window, _linkage_filter(window.correlation, "weighted"))


def hausdorff(window: Window) -> Estimate:
    """Clusters are as similar as the member that is worst matched in the other cluster."""
    return _estimate(window, _hausdorff_filter(window.correlation))


def _linkage_filter(correlation: Matrix, method: str) -> Matrix:
    """The correlations filtered by one of scipy's linkage methods, and floored at zero."""
    from scipy.cluster.hierarchy import cophenet, linkage
    from scipy.spatial.distance import squareform

    if len(correlation) == 1:
        return np.ones((1, 1))
    distances = np.maximum(1 - squareform(correlation, checks=False), 0.0)
    return 1 - squareform(np.minimum(cophenet(linkage(distances, method)), 1.0))


def _hausdorff_filter(correlation: Matrix) -> Matrix:
    """A merge costs O(N): it updates each asset's best match in a cluster, and each cluster's neighbour."""
    size = len(correlation)
    best_match = correlation.copy()  # [cluster, asset]
    similarity = correlation.copy()
    np.fill_diagonal(similarity, -np.inf)
    neighbour, closeness = similarity.argmax(axis=1), similarity.max(axis=1)
    cluster_of, level, filtered = np.arange(size), np.ones(size), np.eye(size)
    # [A, B]: the least, over the members of B, of their best match in A.
    worst_match = correlation.copy()
    for _ in range(size - 1):
        kept = int(closeness.argmax())
        gone = int(neighbour[kept])
        # A merge is never more similar than the merges below it, which removes reversals.
        level[kept] = min(closeness[kept], level[kept], level[gone])
        left, right = np.flatnonzero(cluster_of == kept), np.flatnonzero(cluster_of == gone)
        filtered[left[:, None], right] = filtered[right[:, None], left] = max(level[kept], 0.0)
        cluster_of[right] = kept

        np.maximum(best_match[kept], best_match[gone], out=best_match[kept])
        np.minimum(worst_match[:, kept], worst_match[:, gone], out=worst_match[:, kept])
        worst_match[kept] = np.inf
        np.minimum.at(worst_match[kept], cluster_of, best_match[kept])
        merged = np.minimum(worst_match[kept], worst_match[:, kept])
        closeness[gone] = -np.inf
        merged[np.isneginf(closeness)] = merged[kept] = -np.inf
        similarity[kept] = similarity[:, kept] = merged
        similarity[:, gone] = -np.inf

        stale = ((neighbour == kept) | (neighbour == gone) | (merged > closeness)) & np.isfinite(closeness)
        rows = similarity[stale]
        neighbour[stale], closeness[stale] = rows.argmax(axis=1), rows.max(axis=1)
    return filtered


def _estimate(window: Window, correlation: Matrix) -> Estimate:
    return Estimate(rescaled(correlation, window.volatilities), shrinkage=_SHRINKAGE)
