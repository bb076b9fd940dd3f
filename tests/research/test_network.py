import networkx as nx
import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from portfolio.research.graph_measures import measure_graph
from tests.support.research_prices import made_up_prices

TWO_MARKETS = pd.concat([made_up_prices(assets=5), made_up_prices(assets=4, seed=1).add_prefix("B")], axis=1)


def test_two_unrelated_markets_are_two_communities():
    groups = {ticker: ticker[0] for ticker in TWO_MARKETS}
    result = portfolio.network(TWO_MARKETS, theta=4, groups=groups)
    correlation = result.summary.loc["correlation"]
    nodes = result.nodes[result.nodes["similarity"] == "correlation"]
    assert nodes["community"].tolist() == [1] * 5 + [2] * 4
    assert correlation["density"] == pytest.approx((10 + 6) / 36)
    assert correlation["group_assortativity"] == pytest.approx(1)
    share = nodes["strength"].iloc[:5].sum() / nodes["strength"].sum()
    assert correlation["modularity"] == pytest.approx(1 - share**2 - (1 - share) ** 2)
    assert result.summary.loc["signature", "density"] == 1


def test_measures_agree_with_independent_calculations():
    random = np.random.default_rng(0)
    upper = np.triu(random.uniform(size=(15, 15)) * (random.uniform(size=(15, 15)) < 0.5), 1)
    adjacency = upper + upper.T
    summary, nodes = measure_graph(adjacency, list("abcdefghijklmno"))
    graph = nx.from_numpy_array(adjacency)
    assert summary["assortativity"] == pytest.approx(
        nx.degree_pearson_correlation_coefficient(graph, weight="weight")
    )
    assert summary["mean_clustering"] == pytest.approx(nx.average_clustering(graph, weight="weight"))
    np.testing.assert_allclose(nodes["eigenvector_centrality"], np.abs(np.linalg.eigh(adjacency)[1][:, -1]))
    np.testing.assert_allclose(nodes["degree_centrality"], np.count_nonzero(adjacency, axis=1) / 14)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("assets", [2, 3, 9])
def test_a_graph_without_edges_has_no_modularity(assets):
    prices = TWO_MARKETS.iloc[:, :assets]
    correlation = portfolio.network(prices, theta=50, groups={"S0": "x"}).to_dict()["summary"][0]
    assert (correlation["edges"], correlation["isolated"], correlation["modularity"]) == (0, assets, None)


def test_only_the_window_up_to_the_day_counts():
    earlier = portfolio.network(TWO_MARKETS, as_of=TWO_MARKETS.index[300], window=100)
    pd.testing.assert_frame_equal(
        earlier.nodes, portfolio.network(TWO_MARKETS.iloc[200:301], window=100).nodes
    )


def test_one_ticker_and_a_negative_theta_are_refused():
    with pytest.raises(InputError, match="2 to 2,000"):
        portfolio.network(TWO_MARKETS[["S0"]])
    with pytest.raises(InputError, match="theta"):
        portfolio.network(TWO_MARKETS, theta=-1)
