"""The asset graph, thinned to a tree so that it can be read."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from portfolio.covariance import Estimator, asset_graph
from portfolio.reports.drawing import GREY, PALE, PALETTE, chart, is_narrow, short
from portfolio.research.communities import find_communities

MOST_NODES, _MOST_ON_A_PHONE = 45, 16


@chart(4.8)
def graph_chart(axes: Axes, returns: pd.DataFrame, weights: pd.Series) -> None:
    """The largest positions, then unheld tickers, joined by their strongest correlations."""
    weights = weights.reindex(returns.columns, fill_value=0.0)
    weights = weights[weights.abs().nlargest(_MOST_ON_A_PHONE if is_narrow(axes) else MOST_NODES).index]
    unfiltered = Estimator.parse({"name": "network", "theta": 0})
    graph = nx.from_numpy_array(asset_graph(returns[weights.index].to_numpy(), unfiltered))
    tree = nx.maximum_spanning_tree(graph)
    layout = nx.kamada_kawai_layout(tree, weight=None)
    places = np.array([layout[node] for node in range(len(weights))])
    communities = find_communities(nx.to_numpy_array(tree))
    colours = [PALETTE[number] if number < len(PALETTE) else GREY for number in communities]

    areas = 22 + 480 * weights.abs().to_numpy() / weights.abs().max()
    axes.add_collection(LineCollection([places[list(edge)] for edge in tree.edges], colors=PALE, zorder=1))
    for ticker, weight, place, area, colour in zip(
        weights.index, weights, places, areas, colours, strict=True
    ):
        fill, marker = colour if weight else "white", "v" if weight < 0 else "o"
        axes.scatter(place[0], place[1], s=area, marker=marker, facecolors=fill, edgecolors=colour, zorder=2)
        above = (0, np.sqrt(area) / 2 + 2)
        axes.annotate(
            short(ticker),
            place,
            xytext=above,
            textcoords="offset points",
            ha="center",
            size=8.5 if is_narrow(axes) else 7.5,
        )
    axes.margins(0.12 if is_narrow(axes) else 0.05, 0.08)
    axes.set_axis_off()
