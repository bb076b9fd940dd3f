from datetime import date

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from portfolio.market.screen import screen
from portfolio.market.simulated import FUNDS, simulate_market, simulate_tickers

UNTIL = date(2026, 12, 31)


@pytest.fixture(scope="module")
def market():
    return simulate_market(assets=40, seed=0, until=UNTIL)


@pytest.mark.parametrize("until", [date(2012, 1, 3), date(2019, 5, 17), date(2025, 1, 6)])
def test_more_days_or_assets_change_nothing_that_was_there(market, until):
    smaller = simulate_market(assets=9, seed=0, until=until)
    for name in ("adjusted", "close", "volume", "splits"):
        frame = getattr(smaller, name)
        pd.testing.assert_frame_equal(frame, getattr(market, name).reindex_like(frame), check_exact=True)


def test_another_seed_is_another_market(market):
    other = simulate_market(assets=1, seed=1, until=UNTIL)
    assert abs(other.adjusted["SIMIDX"].pct_change().corr(market.adjusted["SIMIDX"].pct_change())) < 0.1


def test_splits_explain_the_whole_difference_between_close_and_adjusted(market):
    assert market.splits.count().sum() > 10
    pd.testing.assert_frame_equal(market.close * market.splits.fillna(1).cumprod(), market.adjusted)


def test_it_has_a_long_history_a_late_listing_sectors_and_regimes(market):
    returns = market.adjusted.pct_change()
    assert len(returns) > 2520 + 1000
    assert market.adjusted["SIM007"].first_valid_index().year == 2024
    sectors = pd.Series({ticker: int(ticker[3:]) % 8 for ticker in returns if ticker != "SIMIDX"})
    correlation = returns[sectors.index].corr().to_numpy()
    same = sectors.to_numpy()[:, None] == sectors.to_numpy()
    assert correlation[same & ~np.eye(40, dtype=bool)].mean() > correlation[~same].mean() + 0.05 > 0.2
    risk = returns["SIMIDX"].rolling(42).std()
    assert risk.max() > 1.8 * risk.median()


@pytest.mark.parametrize("seed", range(5))
def test_it_passes_the_screen_without_findings(seed):
    assert not screen(simulate_market(assets=100, seed=seed, until=UNTIL)).findings


@pytest.mark.parametrize("options", [{"until": date(2000, 1, 3)}, {"until": UNTIL, "assets": 10**7}])
def test_an_impossible_market_is_refused(options):
    with pytest.raises(InputError):
        simulate_market(**options)


def test_python_gets_the_stocks_that_the_job_sees(market):
    prices = portfolio.simulate_prices(assets=40, end=UNTIL)
    pd.testing.assert_frame_equal(prices, market.adjusted.drop(columns="SIMIDX"))
    with pytest.raises(InputError, match="assets"):
        portfolio.simulate_prices(assets=0)


def test_the_fund_of_shares_follows_the_index_and_the_others_do_not():
    funds = simulate_tickers(["SIMIDX", *FUNDS], seed=0, until=UNTIL, calendar="XNYS").adjusted.pct_change()
    assert funds.corr().loc["SIMIDX", "SIMSHARES"] > 0.98
    assert funds.corr().loc["SIMIDX", ["SIMBONDS", "SIMGOLD"]].abs().max() < 0.2
    assert funds["SIMBONDS"].std() < funds["SIMSHARES"].std() / 2
