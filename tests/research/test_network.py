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
    with pytest.raises(InputError, match="2 to 5,000"):
        portfolio.network(TWO_MARKETS[["S0"]])
    with pytest.raises(InputError, match="theta"):
        portfolio.network(TWO_MARKETS, theta=-1)


@pytest.mark.parametrize("seed", range(30))
def test_communities_and_their_measures_are_those_of_networkx(seed):
    random = np.random.default_rng(seed)
    size = random.integers(4, 70)
    blocks = random.integers(0, 5, size)
    chance = np.where(blocks[:, None] == blocks, 0.7, random.choice([0, 0.05, 0.5]))
    upper = np.triu(random.uniform(size=(size, size)) * (random.uniform(size=(size, size)) < chance), 1)
    upper[0, 1] = upper[2, 3] = 0.5
    tickers = [f"T{node}" for node in range(size)]
    groups = {ticker: f"G{node // 2 % 3}" for node, ticker in enumerate(tickers[:-1])}
    summary, nodes = measure_graph(upper + upper.T, tickers, groups)

    graph = nx.from_numpy_array(upper + upper.T)
    nx.set_node_attributes(graph, dict(enumerate(map(groups.get, tickers))), "group")
    expected = sorted(nx.community.louvain_communities(graph, seed=0), key=lambda c: (-len(c), min(c)))
    found = [set(np.flatnonzero(nodes["community"] == number + 1)) for number in range(len(expected))]
    assert found == expected
    assert summary["modularity"] == pytest.approx(nx.community.modularity(graph, expected))
    assert summary["isolated"] == nx.number_of_isolates(graph)
    assert summary["group_assortativity"] == pytest.approx(
        nx.attribute_assortativity_coefficient(graph, "group")
    )
