"""The factor model in the job: the numbers of a backtest, and a replay from the database alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.market.calendars import trading_calendar
from tests.support.commands import rebalancer
from tests.support.factor_market import factor_market, vendor_model
from tests.support.portfolios import run_on

DAYS = (
    trading_calendar("XNYS").sessions(pd.Timestamp("2020-01-02"), pd.Timestamp("2023-12-29")).rename("date")
)
SOURCE = '[prices]\nsource = "files"\npath = "prices.parquet"\n'


def explained_and_replayed_without_files():
    assert "Factor exposures" in rebalancer("explain", "core").out
    for file in (*Path().glob("*.csv"), *Path().glob("*.parquet"), Path("rebalancer.toml")):
        file.unlink()
    rebalancer("replay", "core", "--all")
    return rebalancer("explain", "core", "--json").json


def test_the_job_on_a_part_of_the_history_decides_as_the_backtest_does(home):
    prices, keys, _ = factor_market(len(DAYS), 15)
    prices, volume, value = (
        each.set_axis(DAYS) for each in (prices, keys["volume"], keys["exposures"]["value"])
    )
    prices.iloc[:600, 0] = prices.iloc[900:, 1] = value["T02"] = np.nan
    prices.to_parquet("prices.parquet")
    volume.to_parquet("volume.parquet")
    value.stack().rename("value").to_csv("exposures.csv")
    (prices * 1e7).iloc[::21].to_csv("caps.csv")
    pd.Series(keys["groups"], name="sector").rename_axis("ticker").to_csv("groups.csv")
    files = {
        "groups": "groups.csv",
        "exposures": "exposures.csv",
        "market_caps": "caps.csv",
        "estimator": "factor",
    }
    Path("rebalancer.toml").write_text(
        f'{SOURCE}volume = "volume.parquet"\n[portfolios.core]\nwindow = 520\ngroup_neutral = true\n'
        "exposure_bounds = { value = [0.1, 0.2], size = [0, 0] }\n"
        + "".join(f'{key} = "{file}"\n' for key, file in files.items())
    )
    limits = {"group_neutral": True, "exposure_bounds": {"value": [0.1, 0.2], "size": [0, 0]}}
    walk = portfolio.backtest(prices, volume=volume, start="2023-10-31", window=520, **files, **limits).walk

    for decision in walk.decisions[:2]:
        stored = run_on(str(decision.as_of))["decision"]
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-8)
        assert stored["forecast_risk"] == pytest.approx(decision.forecast_risk)
    assert "no value for an exposure" in stored["excluded"]["T02"]
    assert explained_and_replayed_without_files()["exposures"] == pytest.approx(
        decision.exposures.to_dict(), abs=1e-8
    )


def test_a_vendors_model_is_stored_with_the_decision(home):
    prices = factor_market(len(DAYS), 12)[0].set_axis(DAYS)
    prices.to_parquet("prices.parquet")
    model, names = vendor_model(prices), ("exposures", "factor_covariance", "specific_risk")
    for name in names:
        model[name].to_csv(f"{name}.csv")
    Path("rebalancer.toml").write_text(
        f'{SOURCE}[portfolios.core]\nestimator = "factor"\nexposure_bounds = {{ Oil = [0, 0.1] }}\n'
        '[portfolios.core.factor_model]\nunits = "yearly_percent"\n'
        + "".join(f'{name} = "{name}.csv"\n' for name in names)
    )
    keys = {"estimator": "factor", "factor_model": model, "exposure_bounds": {"Oil": [0, 0.1]}}
    expected = portfolio.optimize(prices, as_of="2023-11-30", **keys).weights

    assert run_on("2023-11-30")["decision"]["weights"] == pytest.approx(expected.to_dict(), abs=1e-8)
    assert explained_and_replayed_without_files()["exposures"]["Oil"] == pytest.approx(0.1)


def test_of_many_factors_the_styles_and_the_largest_are_listed(home):
    prices = factor_market(300, 60)[0]
    prices.to_parquet("prices.parquet")
    industries = pd.Series([f"Industry{number // 2}" for number in range(60)], prices.columns, name="sector")
    industries.to_csv("groups.csv")
    command = ("optimize", "prices.parquet", "--set", "estimator=factor", "--set", "groups=groups.csv")
    exposures, shown = rebalancer(*command, "--json").json["exposures"], rebalancer(*command).out
    assert len(exposures) == 35
    assert "And 10 smaller ones" in shown
    assert "momentum" in shown
    assert max(industries, key=exposures.get) in shown


def test_market_caps_are_converted_at_each_days_rate(home):
    prices = factor_market(len(DAYS), 12)[0].set_axis(DAYS)
    random = np.random.default_rng(5)
    yen = pd.Series(130 * np.exp(random.normal(0, 0.005, len(DAYS)).cumsum()), DAYS, name="USDJPY")
    caps = prices * random.uniform(1e7, 1e8, 12)
    foreign = prices.columns[:4]
    for name, dollars in (("prices", prices), ("caps", caps)):
        dollars.assign(**{each: dollars[each] * yen for each in foreign}).to_csv(f"{name}.csv")
    yen.to_csv("fx.csv")
    Path("instruments.csv").write_text(
        "ticker,currency,calendar\n"
        + "".join(f"{each},{'JPY' if each in foreign else 'USD'},XNYS\n" for each in prices)
    )
    Path("rebalancer.toml").write_text(
        '[prices]\nsource = "files"\npath = "prices.csv"\nfx = "fx.csv"\ninstruments = "instruments.csv"\n'
        '[portfolios.core]\nbase_currency = "USD"\nestimator = "factor"\nmarket_caps = "caps.csv"\n'
        "exposure_bounds = { size = [0.3, 0.4] }\n"
    )
    keys = {"estimator": "factor", "market_caps": caps, "exposure_bounds": {"size": [0.3, 0.4]}}
    in_dollars = portfolio.optimize(prices, as_of="2023-11-30", **keys).weights

    assert run_on("2023-11-30")["decision"]["weights"] == pytest.approx(in_dollars.to_dict(), abs=1e-5)
    explained_and_replayed_without_files()
