import numpy as np
import pytest

from portfolio.covariance import equal_weighted_market, market_betas
from portfolio.covariance.gaps import fill_gaps
from portfolio.errors import DataError
from tests.support.factor_returns import correlations, factor_market, factor_returns


def test_known_returns_are_untouched_and_the_covariance_stays_unbiased():
    returns, truth = factor_market(20_000, 8)
    gappy = np.where(np.random.default_rng(1).random(returns.shape) < 0.1, np.nan, returns)
    gappy[:12_000, 0] = np.nan
    filled, known = fill_gaps(gappy), ~np.isnan(gappy)
    assert np.array_equal(filled[known], returns[known])
    np.testing.assert_allclose(filled.var(axis=0), np.diag(truth), rtol=0.05)
    np.testing.assert_allclose(np.corrcoef(filled.T), correlations(truth), atol=0.07)


def test_a_late_listing_shares_in_a_crash_that_came_before_it():
    returns = factor_returns(500, 20)
    returns[100] -= 0.2
    returns[:300, 0] = np.nan
    assert fill_gaps(returns)[100, 0] < -0.1


def test_a_second_share_class_stays_tied_to_the_first():
    returns = factor_returns(600, 20)
    returns[:, 1] = returns[:, 0] + np.random.default_rng(1).normal(0, 0.001, 600)
    returns[:450, 1] = np.nan
    assert np.corrcoef(fill_gaps(returns).T)[0, 1] > 0.98


def test_the_equal_weighted_market_averages_the_assets_that_have_a_return():
    returns = np.array([[0.01, 0.03], [np.nan, 0.04], [np.nan, np.nan]])
    np.testing.assert_allclose(equal_weighted_market(returns), [0.02, 0.04, np.nan])


@pytest.mark.parametrize("given_market", [True, False])
def test_betas_are_slopes_over_the_days_that_asset_and_market_share(given_market):
    returns = factor_returns(100, 5)
    returns[:40, 1] = returns[70, 2] = returns[80] = np.nan
    market = equal_weighted_market(returns)
    if given_market:
        market = factor_returns(100, 5)[:, :2].mean(axis=1)
        market[55] = np.nan
    shared = ~np.isnan(returns + market[:, None])
    expected = [np.polyfit(market[days], returns[days, asset], 1)[0] for asset, days in enumerate(shared.T)]
    np.testing.assert_allclose(market_betas(returns, market if given_market else None), expected)


def test_an_asset_that_shares_no_days_with_the_market_has_no_beta():
    returns = factor_returns(100, 3)
    market = returns.mean(axis=1)
    market[50:] = returns[:50, 2] = np.nan
    with pytest.raises(DataError, match="column 2"):
        market_betas(returns, market)


def test_a_market_that_never_moves_is_refused():
    with pytest.raises(DataError, match="varying returns"):
        market_betas(factor_returns(50, 3), np.zeros(50))
