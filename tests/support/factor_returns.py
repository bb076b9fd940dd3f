"""Made-up daily returns whose true covariance is known."""

import numpy as np


def factor_market(days, assets, seed=0):
    """Returns of a market with three sectors, and their true covariance."""
    rng = np.random.default_rng(seed)
    sectors = np.eye(3)[np.arange(assets) % 3]
    loadings = np.column_stack([0.01 * rng.uniform(0.6, 1.4, assets), 0.006 * sectors])
    own = rng.uniform(0.008, 0.018, assets)
    returns = rng.standard_normal((days, 4)) @ loadings.T + own * rng.standard_normal((days, assets))
    return returns + 3e-4, loadings @ loadings.T + np.diag(own**2)


def factor_returns(days, assets, seed=0):
    return factor_market(days, assets, seed)[0]


def correlations(covariance):
    volatilities = np.sqrt(np.diag(covariance))
    return covariance / np.outer(volatilities, volatilities)


def minimum_variance(covariance):
    weights = np.linalg.solve(covariance, np.ones(len(covariance)))
    return weights / weights.sum()
