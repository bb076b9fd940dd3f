"""Bills, money funds, coins and prices that are not daily, from Python."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from tests.support.commands import rebalancer
from tests.support.global_market import DAYS, global_market, sessions
from tests.support.portfolios import configure, made_up_prices, run_on, track, write_prices
from tests.support.reference_data import shared_panel

KEYS = {"estimator": "ledoit_wolf", "window": 100}


@pytest.mark.parametrize("keys", [{}, {"calendar": "24/7"}])
def test_a_year_of_seven_day_weeks_has_365_days(keys):
    coin = global_market()[0][["COIN"]]
    result = portfolio.backtest(coin, cost_bps=0, risk_free_rate=0.02, **KEYS, **keys)
    returns = coin["COIN"].pct_change().loc[result.returns.index]
    risk, years = returns.std() * 365**0.5, len(returns) / 365
    assert result.summary["realized_risk"] == pytest.approx(risk)
    assert result.summary["annual_return"] == pytest.approx((1 + returns).prod() ** (1 / years) - 1)
    assert result.summary["sharpe_ratio"] == pytest.approx((365 * returns.mean() - 0.02) / risk)
    assert result.summary["forecast_risk"] == pytest.approx(risk, rel=0.1)


@pytest.mark.parametrize("fill", [False, True])
def test_a_column_priced_at_weekends_gives_the_same_in_python_and_in_the_job(home, fill):
    shares = made_up_prices()
    prices = shares.reindex(DAYS).assign(COIN=global_market()[0]["COIN"])
    prices = write_prices(prices.ffill() if fill else prices)
    configure()
    decision, job = portfolio.optimize(prices, **KEYS), run_on("2023-12-29")["decision"]
    assert decision.weights.to_dict() == pytest.approx(job["weights"], abs=1e-8)
    assert decision.forecast_risk == pytest.approx(job["forecast_risk"])
    assert decision.forecast_risk == pytest.approx(
        portfolio.optimize(prices.loc[shares.index], **KEYS).forecast_risk
    )


def test_spacing_is_judged_on_the_days_that_are_used(home):
    daily = made_up_prices()
    prices = pd.concat([daily.loc[:"2023-06-30"], daily.loc["2023-07-07"::5]])
    with pytest.raises(InputError, match=r"From 2023-06-30 to .* a week or more apart"):
        portfolio.optimize(prices, **KEYS)
    with pytest.raises(InputError, match="a week or more apart"):
        portfolio.backtest(prices, **KEYS)
    earlier = portfolio.optimize(prices, as_of="2023-06-30", **KEYS)
    assert earlier.forecast_risk == portfolio.optimize(daily, as_of="2023-06-30", **KEYS).forecast_risk
    write_prices(prices)
    configure()
    assert "a week or more apart" in rebalancer("run", "--as-of", prices.index[-1].date(), status=2).err


def with_a_bill(still_days=0):
    prices = made_up_prices()
    steps = np.resize([0.01, 0.0, 0.02, -0.01], len(prices))
    steps[len(steps) - still_days :] = 0
    return prices.assign(BILL=90 + steps.cumsum())


def test_a_bill_fund_may_stand_still_but_a_share_may_not():
    prices = with_a_bill(18)
    prices.iloc[-18:, 0] = prices.iloc[-19, 0]
    decision = portfolio.optimize(prices, bounds={"BILL": [0.5, 1]}, **KEYS)
    assert list(decision.excluded) == ["A"]
    assert decision.weights["BILL"] >= 0.5


def test_a_kind_tells_a_bill_from_a_dead_feed_and_a_floor_is_never_dropped_unheld():
    prices, keys = with_a_bill(70), {"bounds": {"BILL": [0.001, 1]}, "current": {"BILL": 0.002, "A": 0.998}}
    assert [doubt.cause for doubt in portfolio.optimize(prices, **keys, **KEYS).doubts] == ["floor"]
    kinds = pd.DataFrame({"ticker": ["BILL"], "kind": ["bill"]})
    assert portfolio.optimize(prices, instruments=kinds, **keys, **KEYS).weights["BILL"] > 0.5


def test_bills_are_no_excess_return():
    prices, keys = with_a_bill(), {"objective": "max_sharpe", "expected_returns": "historical", **KEYS}
    with pytest.raises(InputError, match=r"risk_free_rate.*BILL"):
        portfolio.optimize(prices, **keys)
    rate = 252 * prices["BILL"].pct_change().iloc[-100:].mean()
    without = portfolio.optimize(prices.drop(columns="BILL"), risk_free_rate=rate, **keys)
    decision = portfolio.optimize(prices, risk_free_rate={"ticker": "BILL"}, **keys)
    assert decision.weights.to_dict() == pytest.approx(without.weights.to_dict(), abs=1e-7)


@pytest.mark.parametrize(
    ("rate", "words"),
    [
        (pd.Series(5.0, made_up_prices().index), "Write 5% as 0.05"),
        (pd.Series(0.05, made_up_prices().index[:20]), "no recent value"),
        ({"ticker": "A"}, "moves too much"),
        ({"ticker": "Z"}, "no prices for 'Z'"),
        ("5%", "a fraction such as 0.05"),
    ],
)
def test_a_rate_that_cannot_be_meant_is_refused(rate, words):
    with pytest.raises(portfolio.errors.RebalancerError, match=words):
        portfolio.optimize(made_up_prices(), objective="max_sharpe", risk_free_rate=rate, **KEYS)


@pytest.mark.parametrize(
    ("rates", "currency", "is_refused"),
    [
        ([-0.5], None, True),
        ([0.3], "USD", True),
        ([0.15, 0.11, 0.05, 0.08, 0.16], None, True),
        ([0.02, 0.05, 0.03], "USD", True),
        ([-0.0075], "CHF", False),
        ([0.3], "TRY", False),
        ([0.47, 0.5, 0.53, 0.5], None, False),
        ([0.015, 0.021, 0.012], None, False),
    ],
)
def test_yields_in_percent_are_told_from_high_rates(rates, currency, is_refused):
    prices = made_up_prices()
    keys = {"risk_free_rate": pd.Series(np.resize(rates, len(prices)), prices.index), **KEYS}
    keys["currencies"] = currency and dict.fromkeys(prices, currency)
    with pytest.raises(InputError, match="Write 5% as") if is_refused else nullcontext():
        assert portfolio.optimize(prices, **keys).weights.sum() == pytest.approx(1)


def test_real_bills_and_bitcoin():
    funds = shared_panel("etf_close")[["SPY", "TLT", "GLD", "BIL"]]
    decision = portfolio.optimize(funds, as_of="2012-08-31", bounds={"BIL": [0.5, 1]})
    assert (decision.weights["BIL"] > 0.9, decision.forecast_risk < 0.01, decision.doubts) == (True, True, [])
    summary = portfolio.backtest(shared_panel("btc_close"), calendar="24/7", start="2019-01-01").summary
    assert (summary["realized_risk"], summary["annual_return"]) == pytest.approx((0.67, 0.74), abs=0.015)


@pytest.mark.parametrize("growth", [0.0, 1e-4])
@pytest.mark.parametrize("objective", ["min_variance", "risk_parity", "equal_weight", "mean_variance"])
def test_a_money_fund_is_cash_that_earns_its_return(home, growth, objective):
    prices = write_prices(made_up_prices().assign(MONEY=lambda frame: (1 + growth) ** np.arange(len(frame))))
    configure(f'objective = "{objective}"\ncost_bps = 0\nbounds = {{ MONEY = [0.3, 0.6] }}')
    weights = pd.Series(run_on("2023-05-31")["decision"]["weights"])
    assert run_on("2023-06-30")["outcome"] == "published"
    assert 0.3 - 1e-9 <= weights["MONEY"] <= 0.6 + 1e-9
    assert track()["value"].iloc[-1] == pytest.approx(
        weights @ (prices.loc["2023-06-30"] / prices.loc["2023-06-01"])
    )


def test_the_forecast_allows_for_exchanges_that_close_hours_apart():
    """Mumbai learns most of New York's day only on the next. Over a month the two move as one."""
    days = sessions("XNYS").intersection(sessions("XBOM"))
    news, own = np.random.default_rng(3).normal(0, 0.01, (2, len(days)))
    returns = {"NY": news, "MU.NS": 0.2 * news + 0.8 * np.roll(news, 1) + 0.1 * own}
    prices, keys = (
        100 * (1 + pd.DataFrame(returns, days)).cumprod(),
        {"objective": "equal_weight", "window": 400},
    )
    decision = portfolio.optimize(prices, currencies=dict.fromkeys(prices, "USD"), **keys)
    unaware = portfolio.optimize(prices.rename(columns={"MU.NS": "MU"}), **keys)
    assert decision.predicted_risk == pytest.approx(0.01 * 252**0.5, rel=0.12)
    assert unaware.predicted_risk < 0.8 * decision.predicted_risk


def test_neighbouring_exchanges_keep_their_own_days():
    prices = global_market()[0][["PA1", "PA2"]].dropna().set_axis(["AI.PA", "ASML.AS"], axis=1)
    assert portfolio.backtest(prices, **KEYS).returns.index.equals(prices.index[101:])
