"""The market's structure: the graphs behind the estimators `network` and `signature`, measured."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from portfolio.covariance import Estimator, asset_graph, clustering_coefficients
from portfolio.decision import Evidence
from portfolio.decision.selection import select
from portfolio.errors import InputError
from portfolio.evaluation.export import Exportable
from portfolio.strategy import Strategy
from portfolio.units import Matrix, Vector

# networkx holds every edge as Python objects, and these graphs are often complete.
MAX_NODES = 2000
_SEED = 0
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class MarketNetwork(Exportable):
    """`summary` has a row for each similarity; `nodes` has one for each similarity and ticker."""

    as_of: date
    window: int
    summary: pd.DataFrame
    nodes: pd.DataFrame

    def facts(self) -> dict[str, Any]:
        return {"as_of": self.as_of, "window": self.window}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"summary": self.summary, "nodes": self.nodes}

    def __repr__(self) -> str:
        return f"The {self.window} days to {self.as_of}\n{self.summary.T}"


def market_network(
    evidence: Evidence,
    strategy: Strategy,
    day: int,
    theta: float | None = None,
    level: int | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> MarketNetwork:
    """The graphs of the tickers that a decision on row `day` could buy, over its window.

    An option left out is that of the strategy's estimator, if it has one, or else the default.
    """
    history, window = evidence.history, strategy.window_on(day)
    given = {"theta": theta, "level": level}
    estimators = {
        "correlation": _estimator("network", strategy, given),
        "signature": _estimator("signature", strategy, given),
    }
    columns = np.flatnonzero(select(evidence, day, strategy, np.zeros(len(history.tickers))).free)
    if not 2 <= len(columns) <= MAX_NODES:
        raise InputError(
            f"A network takes 2 to {MAX_NODES:,} eligible tickers, and there are {len(columns):,}. "
            "Change `tickers`, or set most_liquid."
        )
    tickers = [history.tickers[column] for column in columns]
    returns = history.window(day, window).take(columns, axis=1)
    summaries, nodes = {}, {}
    for similarity, estimator in estimators.items():
        adjacency = asset_graph(returns, estimator)
        summaries[similarity], nodes[similarity] = measure_graph(
            adjacency, tickers, evidence.references.groups
        )
        if on_progress is not None:
            on_progress(len(nodes) / len(estimators))
    return MarketNetwork(
        history.days[day].date(),
        window,
        pd.DataFrame.from_dict(summaries, orient="index").rename_axis("similarity"),
        pd.concat(nodes, names=["similarity"]).reset_index(),
    )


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


def _estimator(name: str, strategy: Strategy, given: Mapping[str, float | None]) -> Estimator:
    chosen = strategy.estimator.options | {key: value for key, value in given.items() if value is not None}
    defaults = Estimator.parse(name).options
    return Estimator.parse({"name": name} | {key: chosen.get(key, value) for key, value in defaults.items()})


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
