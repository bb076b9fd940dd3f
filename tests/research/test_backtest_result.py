import json
import pickle

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from tests.support.reference_data import shared_panel
from tests.support.research_prices import made_up_prices, with_outage

PRICES = made_up_prices()
SETTINGS = {"estimator": "sample", "window": 100, "schedule": 20}


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def test_a_periods_measures_follow_from_its_weights_and_window():
    result = portfolio.backtest(PRICES, **SETTINGS, mandate="long_short", execution_lag=2)
    day, next_day = result.weights.index[3:5]
    weights, window = result.weights.loc[day], PRICES.pct_change().loc[:day].tail(100)
    variance_parts = weights * (window.cov() @ weights)
    losses = weights * window.loc[(window @ weights).nsmallest(5).index].mean()
    held = result.returns.loc[day + pd.offsets.BDay(3) : next_day + pd.offsets.BDay(2)]

    period = result.periods.loc[day]
    assert period["trigger"] == "calendar"
    assert period["predicted_risk"] == pytest.approx(np.sqrt(252 * variance_parts.sum()))
    assert period["realized_risk"] == pytest.approx(held.std() * np.sqrt(252))
    assert period["d_r"] == pytest.approx(1 / (6 * ((variance_parts / variance_parts.sum()) ** 2).sum()))
    assert period["d_er"] == pytest.approx(1 / (6 * ((losses / losses.sum()) ** 2).sum()))
    assert np.isnan(result.periods["turnover"].iloc[0])
    assert result.summary["turnover"] == pytest.approx(result.periods["turnover"].iloc[1:].mean())


def test_measures_against_the_market_use_the_index_given():
    result = portfolio.backtest(PRICES.iloc[:, 1:], market=PRICES["S0"], **SETTINGS)
    market = PRICES["S0"].pct_change().loc[result.returns.index]
    market.iloc[0] = 0.0  # The portfolio was bought only at that close.
    assert result.summary["beta"] == pytest.approx(result.returns.cov(market) / market.var())
    assert result.summary["tracking_error"] == pytest.approx((result.returns - market).std() * np.sqrt(252))


def test_the_summary_computes_only_what_is_read_yet_copies_whole():
    result = portfolio.backtest(PRICES, **SETTINGS)
    assert result.summary["realized_risk"] == pytest.approx(result.returns.std() * np.sqrt(252))
    assert "periods" not in vars(result)
    as_json = json.loads(json.dumps(result.summary))
    assert {"d_er", "n90", "expected_shortfall", "relative_reliability", "active_return"} <= as_json.keys()
    assert as_json == dict(result.summary) == pickle.loads(pickle.dumps(result.summary))
    assert pd.Series(result.summary).to_dict() == as_json


def test_a_rebalance_that_had_to_wait_is_never_silent(caplog):
    result = portfolio.backtest(with_outage(PRICES, [140, 141]), **SETTINGS)
    assert list(result.waits["date"]) == list(PRICES.index[[140, 141]])
    assert PRICES.index[142] in result.weights.index
    assert "failed on 2 days" in caplog.text
    assert "lack a good price" in result.to_dict()["warnings"][0]
    assert "waits=2" in repr(result)


def test_late_listings_and_delistings_are_reported():
    prices = PRICES.copy()
    prices.iloc[:150, 1] = prices.iloc[250:, 0] = np.nan
    result = portfolio.backtest(prices, **SETTINGS, objective="equal_weight")
    assert result.exclusions[["ticker", "reason", "decisions"]].to_numpy().tolist() == [
        ["S0", "no price history", 2],
        ["S0", "no recent price", 6],
        ["S1", "no price history", 3],
        ["S1", "too little history", 4],
    ]
    (exit_,) = result.exits.itertuples()
    assert (exit_.ticker, exit_.date) == ("S0", prices.index[260])
    assert exit_.weight == pytest.approx(1 / 6, abs=0.02)


def test_fallbacks_are_counted_and_their_notes_kept():
    falling = PRICES.mul(0.99 ** np.arange(len(PRICES)), axis=0)
    result = portfolio.backtest(falling, **SETTINGS, objective="max_sharpe")
    assert list(result.fallbacks.values()) == [len(result.weights)] == [result.summary["fallbacks"]]
    assert result.notes["decisions"].tolist() == [len(result.weights)]
    assert "fallback" in result.warnings[0]


def test_exports_hold_the_result_without_nan_or_formulas(tmp_path):
    result = portfolio.backtest(PRICES.rename(columns={"S0": "=1+1"}), **SETTINGS)
    result.to_json(tmp_path / "result.json")
    result.to_csv(tmp_path / "new" / "tables")

    stored = json.loads((tmp_path / "result.json").read_text(), parse_constant=refuse_constant)
    assert stored["periods"][0]["turnover"] is None
    assert stored["weights"][0]["as_of"] == stored["start"] == f"{PRICES.index[100]:%Y-%m-%d}"
    assert sum(stored["weights"][0]["weights"].values()) == pytest.approx(1)
    weights = pd.read_csv(tmp_path / "new" / "tables" / "weights.csv", index_col="date")
    assert weights.columns[0] == "'=1+1"
    np.testing.assert_allclose(weights, result.weights)


def test_an_unwritable_export_names_the_path(tmp_path):
    result = portfolio.backtest(PRICES, **SETTINGS)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file as a folder"):
        result.to_csv(tmp_path / "file")
    with pytest.raises(InputError, match="Cannot write"):
        result.to_json(tmp_path / "absent" / "result.json")


def test_twelve_years_of_dirty_prices_finish_and_say_what_was_left_out():
    prices = shared_panel("sp500_2008members_close")
    result = portfolio.backtest(prices, estimator="ledoit_wolf", window=125, schedule="quarterly")
    ended = prices.columns[prices.tail(70).isna().all()]
    assert len(result.returns) > 12 * 250
    assert len(ended) > 30
    assert set(ended) <= set(result.exclusions["ticker"])
    assert result.returns.abs().max() < 0.15
