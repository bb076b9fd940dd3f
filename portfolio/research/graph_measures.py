"""Communities, centralities and assortativity of a weighted graph."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
import pandas as pd

from portfolio.covariance import clustering_coefficients
from portfolio.units import Matrix, Vector

_SEED = 0
_ROUNDING = 1e-12


def measure_graph(
    adjacency: Matrix, tickers: Sequence[str], groups: Mapping[str, str] | None = None
) -> tuple[dict[str, float], pd.DataFrame]:
    """The measures of a weighted graph as a whole, and of each node."""
    graph = nx.from_numpy_array(adjacency)
    communities = find_communities(graph)
    number_of = {node: number for number, members in enumerate(communities, 1) for node in members}
    nodes = pd.DataFrame(
        {
            "community": pd.Series(number_of).sort_index(),
            "degree_centrality": nx.degree_centrality(graph),
            "eigenvector_centrality": _eigenvector_centrality(graph),
            "strength": adjacency.sum(axis=1),
            "clustering": clustering_coefficients(adjacency),
        },
        index=range(len(tickers)),
    )
    edges = graph.number_of_edges()
    summary = {
        "assets": len(tickers),
        "edges": edges,
        "density": nx.density(graph),
        "communities": sum(len(members) > 1 for members in communities),
        "isolated": nx.number_of_isolates(graph),
        "modularity": nx.community.modularity(graph, communities) if edges else np.nan,
        "mean_clustering": nodes["clustering"].mean(),
        **_assortativity(adjacency, nodes["clustering"].to_numpy()),
    }
    if groups is not None:
        summary["group_assortativity"] = _group_assortativity(graph, [groups.get(name) for name in tickers])
    return summary, nodes.set_axis(pd.Index(tickers, name="ticker"))


def find_communities(graph: nx.Graph) -> list[set[int]]:
    """Louvain's communities, largest first, the same on every run."""
    found = nx.community.louvain_communities(graph, seed=_SEED)
    return sorted(found, key=lambda members: (-len(members), min(members)))


def _eigenvector_centrality(graph: nx.Graph) -> dict[int, float]:
    """It is defined only for a connected graph, so nodes outside the largest component get zero."""
    largest = max(nx.connected_components(graph), key=len)
    if len(largest) > 2:
        connected = graph if len(largest) == len(graph) else graph.subgraph(largest)
        scores = nx.eigenvector_centrality_numpy(connected, weight="weight", max_iter=1000)
    else:
        scores = dict.fromkeys(largest, 0.5**0.5 * (len(largest) - 1))
    return dict.fromkeys(graph, 0.0) | scores


def _assortativity(adjacency: Matrix, clustering: Vector) -> dict[str, float]:
    """networkx sums a node's strength anew for each of its edges, which takes minutes on 500 assets."""
    strength = adjacency.sum(axis=1)
    return {
        "assortativity": _correlation(*strength[np.array(np.nonzero(adjacency))]),
        "strength_clustering": _correlation(strength, clustering),
    }


def _group_assortativity(graph: nx.Graph, groups: Sequence[str | None]) -> float:
    nx.set_node_attributes(graph, dict(enumerate(groups)), "group")
    if len({groups[node] for node, degree in graph.degree if degree}) < 2:
        return np.nan
    return nx.attribute_assortativity_coefficient(graph, "group")


def _correlation(first: Vector, second: Vector) -> float:
    varies = len(first) and min(np.ptp(first), np.ptp(second)) > _ROUNDING
    return float(np.corrcoef(first, second)[0, 1]) if varies else np.nan
