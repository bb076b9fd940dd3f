import numpy as np
import pytest
from sklearn.covariance import LedoitWolf

from portfolio.covariance import Estimator, RollingProducts, estimate
from tests.support.factor_returns import factor_returns


@pytest.mark.parametrize("step", [1, 21, 90])
def test_a_rolling_estimate_equals_a_fresh_one_after_many_steps(step):
    returns, rolling = factor_returns(200 + 30 * step, 161), RollingProducts()
    for start in range(0, 30 * step + 1, step):
        window = returns[start : start + 200]
        matrix = estimate(window, Estimator.parse("ledoit_wolf"), rolling=rolling).matrix
    np.testing.assert_allclose(matrix, LedoitWolf().fit(window).covariance_, rtol=0, atol=1e-17)
    np.testing.assert_allclose(matrix, matrix.T, rtol=0, atol=1e-18)


def revised(returns):
    returns[100, 3] += 0.1


def with_a_gap(returns):
    returns[50:53, 5] = np.nan


def with_other_tickers(returns):
    returns[:] = returns[:, ::-1].copy()


@pytest.mark.parametrize("change", [revised, with_a_gap, with_other_tickers])
def test_changed_history_gives_what_a_fresh_estimate_gives(change):
    returns, rolling, sample = factor_returns(210, 160), RollingProducts(), Estimator.parse("sample")
    estimate(returns[:200], sample, rolling=rolling)
    later = returns[10:].copy()
    change(later)
    matrix = estimate(later, sample, rolling=rolling).matrix
    np.testing.assert_allclose(matrix, estimate(later, sample).matrix, rtol=0, atol=1e-17)


def test_a_huge_return_leaves_no_rounding_error_behind():
    returns, rolling, sample = factor_returns(210, 160), RollingProducts(), Estimator.parse("sample")
    returns[2, 0] = 1e6
    estimate(returns[:200], sample, rolling=rolling)
    matrix = estimate(returns[10:], sample, rolling=rolling).matrix
    np.testing.assert_allclose(matrix, np.cov(returns[10:].T), rtol=0, atol=1e-17)
