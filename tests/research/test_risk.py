"""The risk of some weights, against figures worked out by hand or planted in the prices."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import portfolio
from portfolio.errors import DataError, InputError
from portfolio.market.calendars import trading_calendar
from tests.support.factor_market import factor_market, vendor_model
from tests.support.global_market import LISTINGS, global_market
from tests.support.portfolios import made_up_prices

SECTORS = pd.Series(list("xxxyyyzz"), list("ABCDEFGH"), name="sector")
WEIGHTS = pd.Series({"A": 0.5, "B": 0.3, "D": 0.4, "H": -0.2})
CRASH = slice("2020-02-19", "2020-03-23")


@cache
def _since_2019():
    """Thirty stocks with betas from 0.5 to 1.5, and their index, which crashes in March 2020."""
    days = trading_calendar("XNYS").sessions(pd.Timestamp("2019-09-03"), pd.Timestamp("2023-12-29"))
    random = np.random.default_rng(5)
    market = pd.Series(random.normal(0, 0.01, len(days)), days)
    market[CRASH] = -0.02
    returns = np.outer(market, np.linspace(0.5, 1.5, 30)) + random.normal(0, 0.004, (len(days), 30))
    prices = pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), days, [f"S{number}" for number in range(30)])
    return prices, 100 * (1 + market).cumprod()


def growth(prices):
    return prices[CRASH].iloc[-1] / prices[CRASH].iloc[0] - 1


def march_2020(prices, weights, **keys):
    return portfolio.risk(prices, weights, **keys).replays[1]


def test_shares_are_the_covariances_and_every_breakdown_sums_to_the_forecast():
    prices = made_up_prices()
    risk = portfolio.risk(prices, WEIGHTS, estimator="sample", groups=SECTORS)
    parts = WEIGHTS * (prices[WEIGHTS.index].pct_change().cov() @ WEIGHTS)
    shares = risk.contributions() / risk.forecast_risk
    assert shares.to_dict() == pytest.approx((parts / parts.sum()).to_dict())
    assert risk.contributions("group")["x"] == pytest.approx(risk.contributions()[["A", "B"]].sum())
    assert risk.contributions("factor").sum() == pytest.approx(risk.forecast_risk)
    assert risk.forecast_risk == pytest.approx(np.sqrt(252 * parts.sum()), rel=0.15)


@pytest.mark.parametrize(
    "keys", [{}, {"mandate": "long_short"}, {"objective": "fixed", "weights": {"A": 0.6, "C": 0.4}}]
)
def test_a_decisions_targets_have_its_own_forecast(keys):
    decision = portfolio.optimize(made_up_prices(), **keys)
    assert portfolio.risk(decision).forecast_risk == pytest.approx(decision.forecast_risk)


def test_value_at_risk_is_near_the_true_quantile_of_fat_tailed_returns():
    random, days = np.random.default_rng(3), pd.bdate_range("2010-01-01", periods=3000)
    prices = pd.DataFrame({"A": 100 * np.cumprod(1 + 0.006 * random.standard_t(5, len(days)))}, days)
    found = [portfolio.risk(prices, {"A": 1}, as_of=day).tail[:2] for day in days[1000::200]]
    for level, confidence in enumerate((0.95, 0.99)):
        true = stats.t(5, scale=0.006)
        quantile = true.ppf(confidence)
        assert np.mean([each[level].value_at_risk for each in found]) == pytest.approx(quantile, rel=0.15)
        shortfall = true.expect(lb=quantile, conditional=True)
        assert np.mean([each[level].expected_shortfall for each in found]) == pytest.approx(
            shortfall, rel=0.15
        )


def test_a_replay_holds_todays_weights_through_the_prices_of_the_time():
    prices, weights = _since_2019()[0], pd.Series({"S3": 0.8, "S20": -0.3})
    replay = march_2020(prices, weights)
    assert (replay.basis, replay.own_prices) == ("prices", 1)
    assert replay.by_ticker == pytest.approx((weights * growth(prices)).dropna().to_dict())
    assert replay.total_return == pytest.approx((weights * growth(prices)).sum())


@pytest.mark.parametrize("ticker", ["S1", "S28"])
def test_a_name_that_did_not_exist_loses_about_what_it_would_have(ticker):
    prices = _since_2019()[0].copy()
    true = growth(prices)[ticker]
    prices.loc[:"2021-06", ticker] = np.nan
    replay = march_2020(prices, {ticker: 1})
    assert (replay.basis, replay.own_prices) == ("factors", 0)
    assert replay.total_return == pytest.approx(true, abs=0.05)


def test_with_only_the_index_of_the_time_or_nothing_it_moves_by_its_beta():
    (prices, index), weights = _since_2019(), {"S29": 1}
    true = growth(prices)["S29"]
    replay = march_2020(
        prices.mask(np.broadcast_to((prices.index < "2021")[:, None], prices.shape)), weights, market=index
    )
    assert (replay.basis, replay.total_return) == ("index", pytest.approx(true, abs=0.03))
    replay = march_2020(prices["2021":], weights, market=index["2021":])
    assert (replay.basis, replay.total_return) == ("published", pytest.approx(0.66**1.5 - 1, abs=0.02))
    assert "A rough figure" in replay.note


def test_a_new_fund_follows_its_older_twin_among_few_tickers():
    prices = _since_2019()[0][["S0", "S29"]].assign(TWIN=lambda old: old["S29"]["2021":] * 2)
    replay = march_2020(prices, {"TWIN": 1})
    assert (replay.basis, replay.total_return) == ("factors", pytest.approx(growth(prices)["S29"], abs=0.02))


@pytest.mark.parametrize(("tickers", "power"), [(30, 0.3), (2, 1)], ids=["bonds", "two funds"])
def test_what_is_no_market_of_shares_gets_no_figure_without_prices_of_the_time(tickers, power):
    replay = march_2020(_since_2019()[0]["2021":].iloc[:, :tickers] ** power, {"S1": 1})
    assert (replay.basis, replay.total_return) == ("none", None)
    assert "Add prices of that time" in replay.note


def test_a_shock_moves_what_it_names_and_the_rest_by_regression():
    prices = made_up_prices()
    returns = prices.pct_change().dropna()
    shocks = {"one": {"A": -0.3}, "nested": {"A": 0.1, "x": -0.2}, "all": {"market": -0.1}}
    one, nested, whole = portfolio.risk(prices, WEIGHTS, groups=SECTORS, shocks=shocks).shocks
    assert one.direct_return == pytest.approx(-0.15)
    assert one.total_return == pytest.approx(
        -0.3 * np.polyfit(returns["A"], returns[WEIGHTS.index] @ WEIGHTS, 1)[0]
    )
    assert (nested.by_ticker["A"], nested.by_ticker["B"]) == pytest.approx((0.05, -0.06))
    beta = np.polyfit(returns.mean(axis=1), returns[WEIGHTS.index] @ WEIGHTS, 1)[0]
    assert (whole.direct_return, whole.total_return) == (None, pytest.approx(-0.1 * beta))


def test_bonds_are_no_part_of_the_market_that_falls():
    prices = made_up_prices()[["A", "H"]].assign(A=lambda both: both["A"] ** 0.2)
    risk = portfolio.risk(prices, {"H": 0.6})
    assert (risk.market, risk.shocks[0].total_return) == ("H", pytest.approx(-0.06))


def test_a_vendors_factors_are_those_of_the_breakdown_and_of_shocks():
    prices = factor_market(300, 12)[0]
    model, weights = vendor_model(prices), pd.Series(1 / 12, prices.columns)
    risk = portfolio.risk(
        prices, weights, estimator="factor", factor_model=model, shocks={"s": {"World": -0.1}}
    )
    day = model["specific_risk"].index[-1]
    exposures = weights @ model["exposures"].loc[day]
    variances = exposures * (model["factor_covariance"].loc[day] @ exposures)
    variances["specific"] = weights**2 @ model["specific_risk"].loc[day] ** 2
    assert {part.name: part.share for part in risk.by["factor"]} == pytest.approx(
        dict(variances / variances.sum())
    )
    assert set(risk.shocks[0].by_ticker) == set(prices)


def test_a_currency_compounds_with_the_price():
    prices, rates = global_market()
    world = {"instruments": LISTINGS.reset_index(), "fx": rates, "base_currency": "EUR"}
    risk = portfolio.risk(
        prices, {"NY1": 0.5, "NY2": 0.2, "PA1": 0.3}, shocks={"s": {"USD": -0.1, "NY1": -0.2}}, **world
    )
    assert risk.shocks[0].direct_return == pytest.approx(0.5 * (0.9 * 0.8 - 1) - 0.02)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"shocks": {"s": {"A": -20}}}, "Write -20% as -0.2"),
        ({"shocks": {"s": {"Enrgy": -0.2}}}, "shocks.s: 'Enrgy' is not in the universe"),
        ({"shocks": {"s": {}}}, "at least one move"),
        ({"shocks": {"A": -0.2}}, "table"),
        ({"capital": -5}, "capital"),
        ({"weights": {"A": 60, "B": 40}}, "weights: the positions add up"),
        ({"weights": None}, "pass them by ticker"),
    ],
)
def test_a_mistake_is_named(keys, words):
    with pytest.raises(InputError, match=words):
        portfolio.risk(made_up_prices(), **{"weights": WEIGHTS} | keys)


def test_days_to_sell_are_the_position_over_a_share_of_the_volume():
    prices = made_up_prices()
    volume = (2e6 / prices).assign(B=0.0)
    risk = portfolio.risk(
        prices, {"A": 0.5, "B": 0.3, "H": -0.2}, volume=volume, capital=1e7, sale_volume_share=0.25
    )
    assert [(each.ticker, each.days) for each in risk.liquidity.positions] == [
        ("B", None),
        ("A", pytest.approx(10)),
        ("H", pytest.approx(4)),
    ]
    assert risk.liquidity.sold_within == pytest.approx({1: 0.1, 5: 0.45, 21: 0.7})
    assert "volumes beside the prices and `capital`" in portfolio.risk(prices, WEIGHTS).notes[-1]


def test_a_new_listing_is_taken_to_be_like_the_rest_only_while_it_is_small():
    prices = made_up_prices()
    prices.iloc[:-5, 1] = np.nan
    risk = portfolio.risk(prices, {"A": 0.9, "B": 0.1}, shocks={"s": {"B": -0.5}})
    assert risk.forecast_risk == pytest.approx(portfolio.risk(prices, {"A": 1}).forecast_risk)
    assert risk.contributions()["B"] == pytest.approx(0.1 * risk.forecast_risk)
    assert risk.shocks[0].total_return == pytest.approx(-0.05)
    with pytest.raises(DataError, match="returns of B"):
        portfolio.risk(prices, {"A": 0.5, "B": 0.5})


def test_cash_alone_can_lose_nothing():
    risk = portfolio.risk(made_up_prices(), {})
    assert [risk.forecast_risk, risk.tail[0].value_at_risk, risk.replays[0].total_return] == [0, 0, 0]
