import networkx as nx
import numpy as np
import pytest

from portfolio.covariance import Estimator, asset_graph, clustering_coefficients, estimate
from portfolio.covariance.signatures import signatures_by_iisignature, signatures_by_numpy
from portfolio.errors import InputError
from tests.support.factor_returns import factor_returns


def networkx_clustering(adjacency):
    return np.array(list(nx.clustering(nx.from_numpy_array(adjacency), weight="weight").values()))


@pytest.mark.parametrize("theta", [0, 1.96, 3.5, 50])
def test_the_graph_keeps_significant_correlations_and_clusters_as_networkx_does(theta):
    returns = factor_returns(63, 15) * np.resize([1, 1, -1], 15)
    adjacency = asset_graph(returns, Estimator.parse({"name": "network", "theta": theta}))
    strength = np.abs(np.corrcoef(returns.T)) * (1 - np.eye(15))
    np.testing.assert_allclose(adjacency, np.where(np.arctanh(strength) >= theta / 60**0.5, strength, 0))
    np.testing.assert_allclose(clustering_coefficients(adjacency), networkx_clustering(adjacency))


@pytest.mark.parametrize("name", ["network", "signature"])
def test_the_matrix_is_h_at_the_covariances_trace_and_forecasts_get_a_covariance(name):
    returns, estimator = factor_returns(63, 10), Estimator.parse(name)
    adjacency, covariance = asset_graph(returns, estimator), np.cov(returns.T)
    interconnection = np.outer(networkx_clustering(adjacency), networkx_clustering(adjacency))
    np.fill_diagonal(interconnection, 1)
    delta = np.diag(np.sqrt(np.diag(covariance) / np.trace(covariance)))
    model = estimate(returns, estimator)
    np.testing.assert_allclose(model.matrix, delta @ interconnection @ delta * np.trace(covariance))
    np.testing.assert_allclose(model.covariance, covariance)
    assert f"{nx.density(nx.from_numpy_array(adjacency)):.1%}" in model.notes[0]


def test_signature_similarity_at_level_two_follows_from_net_change_and_squared_steps():
    returns = factor_returns(40, 2)
    logs = np.log1p(returns)
    change, area = logs[-1] - logs[0], (np.diff(logs, axis=0) ** 2).sum(axis=0) / 2
    half_square = change**2 / 2
    terms = np.array([change, change, half_square, half_square + area, half_square - area, half_square])
    adjacency = asset_graph(returns, Estimator.parse({"name": "signature", "level": 2}))
    assert adjacency[0, 1] == pytest.approx(1 / (1 + np.linalg.norm(terms[:, 0] - terms[:, 1])), rel=1e-12)


@pytest.mark.parametrize("level", [1, 2, 5, 7])
def test_the_numpy_signature_equals_iisignatures(level):
    pytest.importorskip("iisignature", reason="the signature extra is not installed")
    series = 10 * factor_returns(50, 4)
    expected = signatures_by_iisignature(series, level)
    np.testing.assert_allclose(signatures_by_numpy(series, level), expected, atol=1e-12)


def test_other_estimators_have_no_graph():
    with pytest.raises(InputError, match="network, signature"):
        asset_graph(factor_returns(40, 3), Estimator.parse("qis"))
