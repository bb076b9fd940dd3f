"""Attribution against sums of money worked out by hand, and its promise that the parts make the whole."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from tests.service.test_corporate_actions import BEFORE, DAY, KINDS
from tests.support.attribution import assert_whole
from tests.support.factor_market import factor_market, vendor_model
from tests.support.global_market import LISTINGS, global_market, in_euros
from tests.support.portfolios import made_up_prices

SECTORS = pd.Series(list("xxxyyyzz"), list("ABCDEFGH"), name="sector")
HELD = {"objective": "fixed", "schedule": "never", "execution_lag": 0}
START = "2023-01-03"


def test_each_part_is_the_money_that_it_made():
    prices, weights = made_up_prices(), {"A": 0.7, "B": 0.4, "D": -0.3}
    keys = {"mandate": "long_short", "cost_bps": 20, "borrow_bps": 300, "risk_free_rate": 0.04}
    result = portfolio.backtest(prices, start=START, weights=weights, groups=SECTORS, **keys, **HELD)

    closes, cost = prices.loc[START:], 1.4 * 0.002
    shares = pd.Series(weights) * (1 - cost) / closes.iloc[0][list(weights)]
    cash, interest, fees = 0.2 * (1 - cost), 0.0, 0.0
    for close in closes["D"].iloc[:-1]:
        earned, fee = cash * 0.04 / 252, -shares["D"] * close * 0.03 / 252
        cash, interest, fees = cash + earned - fee, interest + earned, fees + fee
    gains = (shares * (closes.iloc[-1] - closes.iloc[0])).dropna()
    apart = {"costs": -cost, "borrowing": -fees, "cash": interest}
    longs = gains["A"] + gains["B"]
    for by, expected in (
        ("ticker", gains.to_dict()),
        ("group", {"x": longs, "y": gains["D"]}),
        ("side", {"long": longs, "short": gains["D"]}),
    ):
        assert result.attribution(by=by).to_dict() == pytest.approx(expected | apart, abs=1e-12)


def test_any_dates_count_from_the_close_before_the_first():
    prices = made_up_prices()
    result = portfolio.backtest(prices, start=START, weights={"A": 0.5, "B": 0.5}, **HELD)
    values = (prices / prices.loc[START])[["A", "B"]]
    gains = (values.loc["2023-06-30"] - values.loc["2023-03-31"]) / values.loc["2023-03-31"].sum()
    found = result.attribution(start="2023-04-01", end="2023-07-02")
    assert found[["A", "B"]].to_numpy() == pytest.approx(gains, abs=1e-12)
    first_days = result.attribution_report(end="2023-01-04").by["ticker"]
    assert [part.mean_weight for part in first_days] == [0.5, 0.5]
    for dates, words in (
        (("2024-05-01", None), "runs from 2023-01-03"),
        (("2023-05-01", "2023-04-01"), "after"),
    ):
        with pytest.raises(InputError, match=words):
            result.attribution("ticker", *dates)
    for by, words in (("tiker", "Did you mean 'ticker'"), ("group", "Set `groups`"), (None, "pass a name")):
        with pytest.raises(InputError, match=words):
            result.attribution(by)
    with pytest.raises(InputError, match="Set `benchmark`"):
        result.active_attribution()


def test_a_currency_is_split_into_its_prices_and_its_rate():
    prices, rates = global_market()
    world = {"instruments": LISTINGS.reset_index(), "fx": rates, "base_currency": "EUR"}
    result = portfolio.backtest(prices, start=START, weights={"NY1": 1.0}, cost_bps=0, **world, **HELD)
    days = result.returns.index.insert(0, pd.Timestamp(START))
    close, euros = prices["NY1"][days], in_euros(rates)["USD"][days]
    shares = 1 / (close.iloc[0] * euros.iloc[0])
    found = result.attribution(by="currency")
    assert found["USD"] == pytest.approx(shares * (close.diff() * euros.shift()).sum(), abs=1e-12)
    assert found["USD rate"] == pytest.approx(shares * (close * euros.diff()).sum(), abs=1e-12)


def test_allocation_and_selection_are_brinson_and_fachlers():
    prices, own = made_up_prices(), pd.Series({"A": 0.5, "D": 0.2, "G": 0.2})
    index = pd.Series({"A": 0.1, "B": 0.3, "D": 0.3, "E": 0.3})
    keys = {"weights": own, "benchmark": index, "groups": SECTORS, "cost_bps": 0}
    result = portfolio.backtest(prices, start=START, **keys, **HELD)
    r = prices.pct_change().loc["2023-01-04"]
    x, y, whole = (0.1 * r.A + 0.3 * r.B) / 0.4, (r.D + r.E) / 2, (index * r).sum()
    expected = {
        "x": [0.1 * (x - whole), 0.5 * (r.A - x)],
        "y": [-0.4 * (y - whole), 0.2 * (r.D - y)],
        "z": [0.2 * (r.G - whole), 0],
        "cash": [-0.1 * whole, 0],
    }
    found = result.active_attribution(end="2023-01-04").loc[list(expected), ["allocation", "selection"]]
    assert found.to_numpy() == pytest.approx(np.array(list(expected.values())), abs=1e-14)

    benchmark = (1 + prices.pct_change().loc["2023-01-04":, index.index] @ index).prod()
    active = (1 + result.returns).prod() - benchmark
    assert result.active_attribution()["total"].sum() == pytest.approx(active, abs=1e-12)


def test_a_factor_gets_the_return_that_was_planted_in_it():
    random, days = np.random.default_rng(2), made_up_prices().index
    tickers, quality = [f"S{number}" for number in range(200)], np.tile([1.0, -1.0], 100)
    premium = random.normal(0.002, 0.002, len(days)) * (days > START)
    returns = random.normal(0, 0.01, (len(days), 1)) + np.outer(premium, quality)
    returns += random.normal(0, 0.004, returns.shape)
    prices = pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), days, tickers)
    keys = {
        "weights": pd.Series(quality / 200, tickers),
        "exposures": pd.DataFrame({"quality": quality}, tickers),
    }
    result = portfolio.backtest(
        prices, start=START, end="2023-02-15", mandate="long_short", estimator="factor", **keys, **HELD
    )
    planted = np.prod(1 + pd.Series(premium, days)["2023-01-04":"2023-02-15"]) - 1
    found = result.attribution(by="factor")
    assert found["quality"] == pytest.approx(planted, rel=0.15)
    assert abs(found["market"]) + abs(found["specific"]) < 0.2 * planted


def test_a_vendors_factors_get_what_a_regression_on_its_exposures_gives():
    prices = factor_market(300, 12)[0]
    model, day = vendor_model(prices), prices.index[281]
    keys = {
        "weights": {"T01": 1.0},
        "estimator": "factor",
        "factor_model": model,
        "cost_bps": 0,
        "tickers": list(prices),
    }
    found = portfolio.backtest(prices, start=prices.index[280], **keys, **HELD).attribution(
        "factor", day, day
    )
    exposures, risk = (model[name].loc[prices.index[273]] for name in ("exposures", "specific_risk"))
    weighted = exposures.T / risk**2
    returns = np.linalg.solve(weighted @ exposures, weighted @ prices.pct_change().loc[day])
    expected = exposures.loc["T01"] * returns
    assert found.reindex(expected.index, fill_value=0).to_numpy() == pytest.approx(expected)


def test_a_group_called_cash_and_a_grouping_called_side_keep_their_own_lines():
    groups = pd.DataFrame({"class": ["cash"] * 4 + ["shares"] * 4, "side": list("lrlrlrlr")}, SECTORS.index)
    result = portfolio.backtest(made_up_prices(), objective="equal_weight", groups=groups)
    assert {"class:cash", "cash"} <= set(result.attribution(by="group").index)
    assert {"l", "r"} <= set(result.attribution(by="group:side").index)
    assert "long" in result.attribution(by="side")


def test_a_loss_of_more_than_everything_is_said_to_be_so():
    prices = made_up_prices()
    prices.loc["2023-03-01":, "A"] *= 1.08 ** np.arange(len(prices["2023-03-01":]))
    keys = {"weights": {"A": -0.3, "B": 0.9}, "mandate": "long_short"}
    found = portfolio.backtest(prices, start=START, **keys, **HELD).attribution_report()
    assert found.total_return == -1
    assert found.contributions().sum() == pytest.approx(-1, abs=1e-10)
    assert "more than everything" in found.notes[0]


def random_keys(random, tickers):
    weights = pd.DataFrame(random.dirichlet(np.ones(len(tickers)), 1) * 0.9, [pd.Timestamp(START)], tickers)
    strategies = [
        {"objective": "fixed", "weights": weights},
        {"objective": "equal_weight", "tickers": tickers},
        {
            "mandate": "long_short",
            "borrow_bps": 250,
            "estimator": "ledoit_wolf",
            "window": 100,
            "tickers": tickers,
        },
    ]
    return strategies[random.integers(3)] | {
        "schedule": int(random.integers(3, 30)),
        "execution_lag": int(random.integers(3)),
        "cost_bps": random.uniform(0, 50),
        "risk_free_rate": random.choice([0.0, 0.05]),
        "benchmark": pd.DataFrame([random.uniform(size=3)], [pd.Timestamp("2022-06-01")], tickers[:3]),
    }


def assert_whole_on_any_dates(result, random):
    first, last = sorted(random.choice(result.returns.index, 2))
    for span in ((None, None), (first, last)):
        assert_whole(result.attribution_report(*span), (1 + result.returns[slice(*span)]).prod() - 1)


@pytest.mark.parametrize("seed", range(2 * len(KINDS)))
def test_the_parts_make_the_whole_through_corporate_actions(home, seed):
    random, prices = np.random.default_rng(seed), made_up_prices()
    Path("actions.csv").write_text(
        f"ticker,date,action,ratio,cash,into\nA,{DAY},{KINDS[seed // 2](prices)[0]}\n"
    )
    prices.iloc[random.integers(300, 500, 6), 2] = np.nan
    keys = random_keys(random, list("ABCDE"))
    result = portfolio.backtest(prices, start=START, actions="actions.csv", groups=SECTORS, **keys)
    assert result.returns.index[0] < pd.Timestamp(BEFORE)
    assert_whole_on_any_dates(result, random)


@pytest.mark.parametrize("seed", range(6))
def test_the_parts_make_the_whole_across_currencies_and_holidays(seed):
    random, (prices, rates) = np.random.default_rng(seed), global_market()
    keys = random_keys(random, list(LISTINGS.index.drop("BILL")))
    keys |= {"risk_free_rate": {"ticker": "BILL"}, "instruments": LISTINGS.reset_index(), "fx": rates}
    assert_whole_on_any_dates(portfolio.backtest(prices, start=START, base_currency="EUR", **keys), random)
