"""Communities, centralities and assortativity of a weighted graph."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from portfolio.covariance import clustering_coefficients
from portfolio.research.communities import find_communities, mixing, modularity
from portfolio.units import Matrix, Vector

_ROUNDING = 1e-12


def measure_graph(
    adjacency: Matrix, tickers: Sequence[str], groups: Mapping[str, str] | None = None
) -> tuple[dict[str, float], pd.DataFrame]:
    """The measures of a weighted graph as a whole, and of each node."""
    size, linked = len(tickers), (adjacency != 0).astype(float)
    degrees, strength = linked.sum(axis=1), adjacency.sum(axis=1)
    communities, clustering = find_communities(adjacency), clustering_coefficients(adjacency)
    nodes = {
        "community": communities + 1,
        "degree_centrality": degrees / (size - 1),
        "eigenvector_centrality": _eigenvector_centrality(adjacency),
        "strength": strength,
        "clustering": clustering,
    }
    edges = int(degrees.sum()) // 2
    summary = {
        "assets": size,
        "edges": edges,
        "density": 2 * edges / (size * (size - 1)),
        "communities": int(np.count_nonzero(np.bincount(communities) > 1)),
        "isolated": int(np.count_nonzero(degrees == 0)),
        "modularity": modularity(mixing(adjacency, communities)) if edges else np.nan,
        "mean_clustering": clustering.mean(),
        "assortativity": _assortativity(linked, strength),
        "strength_clustering": _correlation(strength, clustering),
    }
    if groups is not None:
        summary["group_assortativity"] = _group_assortativity(linked, [groups.get(name) for name in tickers])
    return summary, pd.DataFrame(nodes, pd.Index(tickers, name="ticker"))


def _eigenvector_centrality(adjacency: Matrix) -> Vector:
    """It is defined only for a connected graph, so nodes outside the largest component get zero."""
    _, components = connected_components(adjacency != 0, directed=False)
    largest, scores = components == np.bincount(components).argmax(), np.zeros(len(adjacency))
    if (size := np.count_nonzero(largest)) > 1:
        _, vector = eigsh(adjacency[np.ix_(largest, largest)], k=1, which="LA", v0=np.ones(size))
        scores[largest] = np.abs(vector[:, 0])
    return scores


def _assortativity(linked: Matrix, strength: Vector) -> float:
    """The correlation of the strengths at the two ends of the edges."""
    degrees = linked.sum(axis=1)
    if not _varies(strength[degrees > 0]):
        return np.nan
    centred = strength - np.average(strength, weights=degrees)
    return float(centred @ linked @ centred / (degrees @ centred**2))


def _group_assortativity(linked: Matrix, groups: Sequence[str | None]) -> float:
    """Newman's coefficient: the groups' modularity, as a share of the most that it could be."""
    mixed = mixing(linked, pd.factorize(pd.Series(groups), use_na_sentinel=False)[0])
    ends = mixed.sum(axis=1)
    if np.count_nonzero(ends) < 2:
        return np.nan
    return modularity(mixed) / modularity(np.diag(ends))


def _correlation(first: Vector, second: Vector) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if _varies(first) and _varies(second) else np.nan


def _varies(values: Vector) -> bool:
    return len(values) > 0 and float(np.ptp(values)) > _ROUNDING
