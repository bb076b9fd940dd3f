"""Tracking a benchmark through Python, on made-up and on real prices."""

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from tests.support.factor_market import factor_market
from tests.support.reference_data import shared_panel

PRICES, TABLES, _ = factor_market(days=400, assets=30)
FUND = {"objective": "min_tracking_error", "benchmark": TABLES["market_caps"]}


def test_without_limits_the_fund_is_the_benchmark():
    result = portfolio.backtest(PRICES, **FUND, start=PRICES.index[300], cost_bps=0, execution_lag=0)

    for name in ("tracking_error", "forecast_tracking_error", "active_share"):
        assert result.summary[name] == pytest.approx(0, abs=1e-7)


def test_a_sample_keeps_the_names_that_it_holds():
    first = portfolio.optimize(PRICES, **FUND, max_holdings=10, as_of=PRICES.index[-2])
    second = portfolio.optimize(PRICES, **FUND, max_holdings=10, current=first.weights)

    np.testing.assert_array_equal(second.weights != 0, first.weights != 0)


def test_a_comparison_ranks_by_tracking_error_against_the_benchmark(tmp_path):
    keys = {**FUND, "start": PRICES.index[300], "estimator": "ledoit_wolf", "measure": "tracking_error"}
    objectives = ["equal_weight", {"name": "min_tracking_error", "max_holdings": 20}]

    ranking = portfolio.compare(PRICES, objectives=objectives, **keys, workers=1)

    assert ranking.table["objective"].iloc[-1] == "equal_weight"
    assert ranking.table["active_share"].is_monotonic_increasing
    portfolio.report(ranking, tmp_path / "ranking.html")
    assert "Information ratio" in (tmp_path / "ranking.html").read_text()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"benchmark": None}, "min_tracking_error needs `benchmark`"),
        ({"max_tracking_error": 3}, "Write 3% as 0.03"),
        ({"risk_aversion": 3}, "Set weigh_costs = true"),
        ({"objective": "mean_variance", "mandate": "market_neutral", "max_active_weight": 0.1}, "sum to 0"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, **FUND | keys)


def test_75_names_track_the_sp500_closely_and_as_forecast():
    prices = shared_panel("sp500_close").loc["2011":]
    # An index that is bought in equal parts and held, whose return needs nothing from the library.
    worth = (prices / prices.iloc[0]).dropna(axis=1)
    keys = {"benchmark": worth.iloc[:1], "objective": "min_tracking_error", "max_holdings": 75}

    result = portfolio.backtest(prices[worth.columns], start="2015-01-02", schedule="quarterly", **keys)

    realised = (result.returns - worth.sum(axis=1).pct_change()).dropna().iloc[1:].std() * 252**0.5
    assert result.summary["tracking_error"] == pytest.approx(realised, rel=0.01)
    assert realised < 0.025
    assert 0.8 < realised / result.summary["forecast_tracking_error"] < 1.2


def test_cutting_risk_within_the_turnover_cap_keeps_to_the_cap_on_tracking_error():
    prices = portfolio.simulate_prices(assets=26, end="2022-12-30").iloc[-200:].dropna(axis=1)
    sizes = pd.Series(np.linspace(2, 1, prices.shape[1]), prices.columns)
    keys = {"risk_target": 0.1, "max_turnover": 0.05, "max_tracking_error": 0.04, "window": 120}
    result = portfolio.backtest(prices, objective="risk_parity", benchmark=sizes / sizes.sum(), **keys)
    assert result.waits.empty
    assert result.periods["forecast_tracking_error"].max() <= 0.04 + 1e-8
