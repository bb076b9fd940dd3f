"""Each estimator against a slow, literal calculation or another library."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import LedoitWolf

from portfolio.covariance import Estimator, estimate
from tests.support.factor_returns import correlations, factor_market, factor_returns, minimum_variance

SHAPES = pytest.mark.parametrize(("days", "assets"), [(120, 12), (15, 24)])


def fitted(setting, returns, market=None):
    return estimate(returns, Estimator.parse(setting), market).matrix


def assert_same(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=1e-14)


def with_sample_variances(correlation, returns):
    return correlation * np.outer(returns.std(axis=0, ddof=1), returns.std(axis=0, ddof=1))


@SHAPES
def test_sample_ewma_and_ledoit_wolf_equal_other_libraries(days, assets):
    returns = factor_returns(days, assets)
    assert_same(fitted("sample", returns), np.cov(returns.T))
    assert_same(fitted("ledoit_wolf", returns), LedoitWolf().fit(returns).covariance_)
    weighted = pd.DataFrame(returns).ewm(halflife=25).cov().loc[days - 1]
    assert_same(fitted({"name": "ewma", "half_life": 25}, returns), weighted)


def test_single_index_is_the_regression_model():
    returns = factor_returns(100, 6)
    market = returns[:, :3].mean(axis=1)
    betas, intercepts = np.polyfit(market, returns, 1)
    residuals = returns - intercepts - np.outer(market, betas)
    expected = market.var(ddof=1) * np.outer(betas, betas) + np.diag(residuals.var(axis=0, ddof=1))
    assert_same(fitted("single_index", returns, market), expected)


@SHAPES
def test_random_matrix_filters_replace_the_eigenvalues_below_the_edge(days, assets):
    returns = factor_returns(days, assets)
    values, vectors = np.linalg.eigh(np.corrcoef(returns.T))
    noise = values < (1 - values.max() / assets) * (1 + assets / days + 2 * (assets / days) ** 0.5)
    zeroed = vectors @ np.diag(np.where(noise, 0, values)) @ vectors.T
    np.fill_diagonal(zeroed, 1)
    averaged = vectors @ np.diag(np.where(noise, values[noise].mean(), values)) @ vectors.T
    assert_same(fitted("rmt_zero", returns), with_sample_variances(zeroed, returns))
    assert_same(fitted("rmt_mean", returns), with_sample_variances(correlations(averaged), returns))


def naive_filter(correlation, name):
    """Merge the most similar pair of clusters, recomputing every similarity from its definition."""
    clusters = [({asset: 1.0}, 1.0) for asset in range(len(correlation))]
    filtered = np.eye(len(correlation))

    def similarity(pair):
        (left, _), (right, _) = pair
        block = correlation[np.ix_(list(left), list(right))]
        return {
            "upgma": block.mean(),
            "wpgma": list(left.values()) @ block @ list(right.values()),
            "hausdorff": min(block.max(axis=1).min(), block.max(axis=0).min()),
        }[name]

    while len(clusters) > 1:
        pair = max(combinations(clusters, 2), key=similarity)
        (left, left_level), (right, right_level) = pair
        level = min(similarity(pair), left_level, right_level)
        for one, other in product(left, right):
            filtered[one, other] = filtered[other, one] = max(level, 0)
        merged = {asset: share / 2 for asset, share in (left | right).items()}
        clusters = [cluster for cluster in clusters if cluster not in pair] + [(merged, level)]
    return filtered


@pytest.mark.parametrize("name", ["upgma", "wpgma", "hausdorff"])
@pytest.mark.parametrize("seed", range(8))
def test_hierarchical_filters_equal_naive_clustering(name, seed):
    returns = factor_returns(12 + 5 * seed, 18, seed)
    expected = naive_filter(np.corrcoef(returns.T), name)
    assert_same(fitted(name, returns), with_sample_variances(expected, returns))


def schaefer_strimmer(data, *, with_diagonal):
    days, assets = data.shape
    centred, sample, diagonal = data - data.mean(axis=0), np.cov(data.T), np.eye(assets, dtype=bool)
    noise = np.einsum("ti,tj->tij", centred, centred).var(axis=0) * days**2 / (days - 1) ** 3
    target = np.where(diagonal, sample[diagonal].mean(), sample[~diagonal].mean())
    counted = ~diagonal | with_diagonal
    intensity = min(noise[counted].sum() / ((sample - target)[counted] ** 2).sum(), 1)
    return intensity * target + (1 - intensity) * sample


@SHAPES
def test_schaefer_strimmer_intensities(days, assets):
    returns = factor_returns(days, assets) * np.linspace(0.5, 2, assets)
    assert_same(fitted("shrink_common_covariance", returns), schaefer_strimmer(returns, with_diagonal=True))
    shrunk = schaefer_strimmer(returns / returns.std(axis=0, ddof=1), with_diagonal=False)
    assert_same(fitted("shrink_constant_correlation", returns), with_sample_variances(shrunk, returns))


@SHAPES
def test_single_index_intensity_is_ledoit_and_wolfs(days, assets):
    returns = factor_returns(days, assets)
    market = returns.mean(axis=1)
    x, m = returns - returns.mean(axis=0), market - market.mean()
    sample, with_market, variance = x.T @ x / days, m @ x / days, m @ m / days
    target = np.outer(with_market, with_market) / variance
    np.fill_diagonal(target, np.diag(sample))
    pi_less_rho = 0.0
    for i, j in product(range(assets), repeat=2):
        if i != j:
            both = x[:, i] * x[:, j]
            slope = variance * (with_market[j] * x[:, i] + with_market[i] * x[:, j])
            slope -= with_market[i] * with_market[j] * m
            rho = np.mean(slope / variance**2 * m * both) - target[i, j] * sample[i, j]
            pi_less_rho += np.mean((both - sample[i, j]) ** 2) - rho
    intensity = np.clip(pi_less_rho / ((target - sample) ** 2).sum() / days, 0, 1)
    expected = (intensity * target + (1 - intensity) * sample) * days / (days - 1)
    assert_same(fitted("shrink_single_index", returns, market), expected)


@pytest.mark.parametrize(("days", "assets"), [(300, 150), (100, 150)])
def test_qis_comes_near_the_best_eigenvalues_for_the_sample_eigenvectors(days, assets):
    returns, truth = factor_market(days, assets)
    sample, shrunk = np.cov(returns.T), fitted("qis", returns)
    vectors = np.linalg.eigh(sample)[1]
    oracle = vectors @ np.diag(np.diag(vectors.T @ truth @ vectors)) @ vectors.T
    assert np.trace(shrunk) == pytest.approx(np.trace(sample))
    np.testing.assert_allclose(shrunk @ sample, sample @ shrunk, atol=1e-15)
    found, best = minimum_variance(shrunk), minimum_variance(oracle)
    assert found @ truth @ found < 1.05 * (best @ truth @ best)


@pytest.mark.parametrize("repeated_days", [0, 3])
def test_qis_is_the_same_from_the_products_of_days_as_from_those_of_assets(repeated_days, monkeypatch):
    returns = factor_returns(20, 50)
    returns[:repeated_days] = returns[-1]
    by_days = fitted("qis", returns)
    monkeypatch.setattr("portfolio.covariance.spectral._WIDE", np.inf)
    assert_same(by_days, fitted("qis", returns))


def test_a_blend_is_the_weighted_mean_and_keeps_a_real_covariance():
    returns = factor_returns(100, 6)
    model = estimate(returns, Estimator.parse({"name": "blend", "parts": {"upgma": 3, "network": 1}}))
    assert_same(model.matrix, 0.75 * fitted("upgma", returns) + 0.25 * fitted("network", returns))
    assert_same(model.covariance, 0.75 * fitted("upgma", returns) + 0.25 * np.cov(returns.T))
