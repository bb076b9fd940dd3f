"""A benchmark's weights between its dates, against an account that holds its shares."""

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.decision.arguments.market import prepare
from portfolio.errors import DataError, InputError
from tests.support.portfolios import TICKERS, made_up_prices, returns_by_shares

QUICK = {"estimator": "ledoit_wolf", "window": 100}
STATED = {"2022-06-30": {"A": 0.5, "B": 0.3, "C": 0.2}, "2022-12-30": {"B": 0.1, "C": 0.5, "D": 0.4}}


def table(stated=STATED):
    return pd.DataFrame(stated).T.set_axis(pd.to_datetime(list(stated)))


def weights_on(prices, day, benchmark, **keys):
    return portfolio.optimize(prices, as_of=day, benchmark=benchmark, **QUICK, **keys).benchmark_weights


def test_its_returns_are_those_of_holding_its_shares():
    prices = made_up_prices()
    returns = pd.Series(prepare(prices, benchmark=table())[0].benchmark.returns, prices.index)
    held = returns_by_shares(prices, {pd.Timestamp(day): each for day, each in STATED.items()})
    assert returns[:"2022-06-30"].isna().all()
    assert returns["2022-07-01":].to_numpy() == pytest.approx(held.iloc[1:].to_numpy())


def test_weights_without_a_date_are_restored_every_day():
    prices = made_up_prices()
    returns = prepare(prices, benchmark={"A": 60, "B": 40})[0].benchmark.returns
    assert returns[1:] == pytest.approx((prices.pct_change()[["A", "B"]] @ [0.6, 0.4]).iloc[1:].to_numpy())


def test_weights_of_a_saturday_are_unknown_on_its_friday_and_drift_from_that_close():
    prices, stated = made_up_prices(), table({"2022-06-30": {"A": 1.0}, "2022-12-31": {"B": 1.0, "C": 1.0}})
    assert weights_on(prices, "2022-12-30", stated).to_dict() == {"A": 1}
    growth = (prices.loc["2023-03-01"] / prices.loc["2022-12-30"])[["B", "C"]]
    assert weights_on(prices, "2023-03-01", stated).to_dict() == pytest.approx(dict(growth / growth.sum()))


def test_a_merged_member_becomes_its_buyer_and_a_silent_one_leaves():
    prices = made_up_prices()
    prices.loc["2022-09-01":, "A"] = prices.loc["2022-10-03":, "B"] = np.nan
    ratio = prices.at["2022-08-31", "A"] / prices.at["2022-08-31", "D"]
    merger = {"date": "2022-09-01", "ticker": "A", "action": "merger", "into": "D", "ratio": ratio}
    found = weights_on(prices, "2022-11-30", table(), actions=pd.DataFrame([merger]))
    shares = pd.Series(STATED["2022-06-30"]) / prices.loc["2022-06-30"]
    values = pd.Series({"C": shares["C"], "D": shares["A"] * ratio}) * prices.loc["2022-11-30", ["C", "D"]]
    assert found.to_dict() == pytest.approx(dict(values / values.sum()))


def test_a_member_keeps_its_weight_through_a_rename():
    prices = made_up_prices()
    renamed = prices.assign(A=prices["A"][:"2022-08-31"], Z=prices["A"]["2022-09-01":])
    rename = pd.DataFrame([{"date": "2022-09-01", "ticker": "A", "action": "rename", "into": "Z"}])
    found = weights_on(renamed, "2022-11-30", table(), actions=rename).rename({"Z": "A"})
    assert found.to_dict() == pytest.approx(weights_on(prices, "2022-11-30", table()).to_dict(), abs=0.01)


def test_a_member_without_prices_is_refused_by_name_unless_allowed_for():
    prices, stated = made_up_prices(), dict.fromkeys([*TICKERS, "XYZ", "UVW"], 0.1)
    with pytest.raises(DataError, match=r"20\.00% of it has no prices .*: XYZ, UVW"):
        weights_on(prices, None, stated)
    found = weights_on(prices, None, stated, benchmark_max_unpriced=0.25)
    assert found.to_dict() == pytest.approx(dict.fromkeys(TICKERS, 1 / 8))


def test_a_new_listing_is_named_and_much_of_one_is_refused():
    prices = made_up_prices()
    prices.iloc[:-10, 0] = np.nan
    decision = portfolio.optimize(prices, benchmark={"A": 0.02, "B": 0.98}, **QUICK)
    assert any(note.startswith("2.00% of the benchmark has too few returns") for note in decision.notes)
    with pytest.raises(DataError, match="too few returns to measure its risk: A"):
        weights_on(prices, None, {"A": 0.5, "B": 0.5})


@pytest.mark.parametrize(
    ("stated", "error", "message"),
    [
        ({"A": 1.2, "B": -0.2}, InputError, "B has -0.2"),
        ({"a": 0.5, "B": 0.5}, InputError, "Spell them alike"),
        (table({"2024-06-28": {"A": 1.0}}), DataError, "the first date is 2024-06-28"),
        (table({"2015-06-30": {"A": 1.0}}), DataError, "cannot be drifted"),
    ],
)
def test_a_benchmark_that_cannot_be_right_is_refused(stated, error, message):
    with pytest.raises(error, match=message):
        weights_on(made_up_prices(), None, stated)


@pytest.mark.parametrize("scale", [1, 1e9])
def test_a_date_that_was_cut_short_is_doubted_once_and_a_change_of_members_is_not(scale):
    keys = {"objective": "min_tracking_error", "start": "2022-07-01", **QUICK}
    cut = table(STATED | {"2022-12-30": {"A": 0.5}}) * scale
    doubts = portfolio.backtest(made_up_prices(), benchmark=cut, **keys).doubts
    (detail,) = doubts.loc[doubts["cause"] == "benchmark", "detail"]
    assert "On 2022-12-30 the benchmark loses 50% of its weight" in detail
    assert "B, C" in detail
    replaced = table(STATED | {"2022-12-30": {"B": 0.3, "C": 0.2, "D": 0.5}}) * scale
    assert "benchmark" not in set(
        portfolio.backtest(made_up_prices(), benchmark=replaced, **keys).doubts["cause"]
    )


def test_a_large_member_that_cannot_be_held_is_doubted_when_it_goes_and_then_only_named():
    even = dict.fromkeys(TICKERS, 0.125)
    keys = {"benchmark": even, "tickers": TICKERS[1:], "max_active_weight": 0.05, **QUICK}
    sold = portfolio.optimize(made_up_prices(), current=even, **keys)
    assert [(doubt.cause, doubt.ticker) for doubt in sold.doubts] == [("floor", "A")]
    assert portfolio.optimize(made_up_prices(), **keys).doubts
    later = portfolio.optimize(made_up_prices(), current=sold.weights, **keys)
    assert not later.doubts
    assert "cannot be held: A (12.50%)" in " ".join(later.notes)
