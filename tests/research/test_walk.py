import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import portfolio
from tests.support.portfolios import made_up_prices, returns_by_shares

QUICK = {"estimator": "ledoit_wolf", "window": 100}


@pytest.mark.parametrize(("lag", "mandate"), [(0, "long_only"), (1, "market_neutral"), (3, "long_short")])
def test_returns_are_those_of_an_account_that_trades_the_targets_after_the_lag(lag, mandate):
    prices = made_up_prices()
    result = portfolio.backtest(prices, execution_lag=lag, mandate=mandate, cost_bps=10, **QUICK)
    decided = prices.index.get_indexer(result.weights.index)
    # A decision takes effect unless the prices end, or the next decision comes, before then.
    in_time = decided + lag <= np.append(decided[1:], len(prices) - 1)
    trades = dict(
        zip(prices.index[decided[in_time] + lag], result.weights[in_time].to_dict("records"), strict=True)
    )
    expected = returns_by_shares(prices, trades, cost_bps=10)
    assert list(result.returns.index) == list(expected.index)
    assert result.returns.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)
    assert result.summary["realized_risk"] == pytest.approx(expected.std() * 252**0.5)


@pytest.mark.parametrize(("schedule", "period"), [("weekly", "W"), ("monthly", "M"), ("quarterly", "Q")])
def test_decisions_fall_on_the_last_trading_day_of_each_period(schedule, period):
    prices = made_up_prices()
    days = prices.index[101:].to_series()
    result = portfolio.backtest(prices, schedule=schedule, **QUICK)
    assert list(result.weights.index[1:]) == days.groupby(days.dt.to_period(period)).max().tolist()


@settings(max_examples=10)
@given(st.integers(150, 480), st.integers(0, 10**6), st.sampled_from(["ledoit_wolf", "adaptive"]))
def test_changing_the_future_changes_no_past_decision(cut, seed, estimator):
    generator = np.random.default_rng(seed)
    prices = made_up_prices().mask(generator.random((501, 8)) < 0.005)
    prices.iloc[cut - 1, 2] *= 2.5
    other = prices.copy()
    other.iloc[cut:] *= generator.lognormal(0, 0.3, other.iloc[cut:].shape)
    other.iloc[cut:, 0] = np.nan
    keys = {"estimator": estimator, "window": 100, "schedule": 1 + cut % 7, "turnover_penalty": 0.001}
    first, second = (
        portfolio.backtest(each, start=prices.index[cut - 30], **keys) for each in (prices, other)
    )
    last_shared = prices.index[cut - 1]
    pd.testing.assert_frame_equal(
        first.weights.loc[:last_shared], second.weights.loc[:last_shared], atol=1e-10
    )
    pd.testing.assert_series_equal(
        first.returns.loc[:last_shared], second.returns.loc[:last_shared], atol=1e-12
    )


@pytest.mark.parametrize("keys", [{}, {"expanding": True}, {"penalty": {"name": "lq", "strength": 0.01}}])
def test_a_decision_in_a_backtest_is_the_one_made_afresh_on_its_day(keys):
    prices = made_up_prices()
    last = portfolio.backtest(prices, **QUICK, **keys).decisions[-2]
    alone = portfolio.optimize(prices.loc[: str(last.as_of)], **QUICK, **keys)
    assert last.window == (len(prices.loc[: str(last.as_of)]) - 1 if keys.get("expanding") else 100)
    assert last.weights.to_numpy() == pytest.approx(alone.weights.to_numpy(), abs=1e-9)
    assert last.forecast_risk == pytest.approx(alone.forecast_risk)


def test_a_late_listing_joins_and_a_delisting_leaves_at_its_last_price():
    prices = made_up_prices()
    prices.loc[:"2022-12-30", "B"] = np.nan
    prices.loc["2023-08-10":, "A"] = np.nan
    result = portfolio.backtest(prices, objective="equal_weight", execution_lag=0, cost_bps=0, **QUICK)
    assert result.weights["B"].ne(0).idxmax() == pd.Timestamp("2023-04-28")
    assert {str(each.as_of): list(each.exits) for each in result.decisions if each.exits} == {
        "2023-08-31": ["A"]
    }
    expected = returns_by_shares(prices.ffill().bfill(), dict(result.weights.iterrows()))
    assert result.returns.to_numpy() == pytest.approx(expected.iloc[1:].to_numpy(), abs=1e-12)


def test_a_rebalance_that_waits_for_prices_is_made_the_next_day():
    prices = made_up_prices()
    prices.loc["2023-03-31", list("ABCD")] = np.nan
    assert list(portfolio.backtest(prices, **QUICK).weights.loc["2023-03":"2023-04-10"].index.day) == [3]


def test_drift_triggers_a_rebalance_after_the_cool_down():
    prices = made_up_prices()
    keys = {"objective": "equal_weight", "schedule": 1000, "execution_lag": 0, **QUICK}
    decided = portfolio.backtest(prices, drift_trigger=0.02, cooldown_days=15, **keys).weights.index
    expected = [100]
    for row in range(101, len(prices)):
        growth = prices.iloc[row] / prices.iloc[expected[-1]]
        if row - expected[-1] >= 15 and (growth / growth.sum() - 1 / 8).abs().sum() / 2 > 0.02:
            expected.append(row)
    assert len(expected) > 5
    assert list(decided) == list(prices.index[expected])


def test_realised_risk_triggers_a_rebalance():
    prices = made_up_prices()
    prices.loc["2023-05-10":] *= 0.85
    result = portfolio.backtest(prices, schedule=1000, risk_trigger=0.4, cooldown_days=10, **QUICK)
    assert [str(day.date()) for day in result.weights.index[1:]] == ["2023-05-10", "2023-05-24", "2023-06-08"]


def test_carrying_estimates_forward_changes_no_answer_on_a_wide_panel_with_gaps():
    prices = made_up_prices([f"T{number}" for number in range(170)])
    prices.iloc[[250, 300, 301], [3, 40]] = np.nan
    for decision in portfolio.backtest(prices, schedule=7, end="2023-06-30", **QUICK).decisions[::5]:
        alone = portfolio.optimize(prices, as_of=decision.as_of, **QUICK)
        assert decision.targets == pytest.approx(alone.targets, abs=1e-9)


def test_a_start_before_the_prices_waits_for_the_least_history():
    prices = made_up_prices()
    result = portfolio.backtest(prices, start="2001-01-01", **QUICK)
    assert (result.weights.index[0], len(result.waits)) == (prices.index[60], 0)
