"""A benchmark and views in the job."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, configure, run_on, track

# H is in the benchmark, and may not be held.
HELD = f'tickers = {TICKERS[:-1]}\nbenchmark = "index.csv"\n'


def write_index(day="2022-02-28"):
    index = pd.DataFrame({"date": day, "ticker": TICKERS, "weight": [30, 20, 10, 10, 10, 10, 5, 5]})
    index.to_csv("index.csv", index=False)
    return index


def test_a_decision_on_views_equals_pythons_shows_its_returns_and_replays(backend, prices):
    index = write_index()
    Path("views.csv").write_text(
        "date,assets,versus,expected_return\n2023-06-01,A,B + H,4%\n2023-09-15,C,,9%\n2023-12-01,D,,1%\n"
    )
    keys = {"objective": "mean_variance", "expected_returns": "black_litterman", "views": "views.csv"}
    configure(HELD + "".join(f'{key} = "{value}"\n' for key, value in keys.items()))
    run_on("2023-09-29")
    keys |= {"estimator": "ledoit_wolf", "window": 100, "tickers": TICKERS[:-1], "benchmark": index}
    decision = portfolio.optimize(prices, as_of="2023-09-29", **keys)
    assert "Views, as yearly returns" in rebalancer("explain", "core").out
    for name in ("index.csv", "views.csv", "prices.parquet", "rebalancer.toml"):
        Path(name).unlink()

    explained = rebalancer("explain", "core", "--json").json
    assert explained["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-9)
    assert explained["expected_returns"] == pytest.approx(decision.expected_returns.to_dict())
    assert [view["subject"] for view in explained["views"]] == ["A versus B + H", "C"]
    assert explained["forecast_tracking_error"] == pytest.approx(decision.forecast_tracking_error)
    rebalancer("replay", "core")


FUND = {
    "objective": "min_tracking_error",
    "max_holdings": 5,
    "max_active_weight": 0.15,
    "max_tracking_error": 0.08,
    "schedule": "quarterly",
}


def test_an_index_fund_runs_as_its_backtest_and_is_measured_everywhere(backend, prices):
    index = write_index()
    configure(HELD + "".join(f"{key} = {json.dumps(value)}\n" for key, value in FUND.items()))
    days = ["2022-09-30", "2022-11-15", "2022-12-30", "2023-03-31", "2023-06-30", "2023-09-29", "2023-11-30"]
    for day in days:
        run_on(day)
    keys = FUND | {"estimator": "ledoit_wolf", "window": 100, "tickers": TICKERS[:-1], "benchmark": index}
    result = portfolio.backtest(prices, start=days[0], end=days[-1], **keys)
    worth = prices / prices.loc["2022-02-28"] * index.set_index("ticker")["weight"]
    active = result.returns - worth.sum(axis=1).pct_change()[result.returns.index]
    active.iloc[0] = result.returns.iloc[0]
    last = result.decisions[-1]

    np.testing.assert_allclose(track().eval("daily_return - benchmark_return"), active, atol=1e-12)
    assert result.summary["tracking_error"] == pytest.approx(active.std() * 252**0.5)
    assert result.summary["information_ratio"] == pytest.approx(active.mean() / active.std() * 252**0.5)
    held = pd.Series(result.walk.ledger.weights, result.weights.columns)
    apart = held - worth.loc[days[-1]] / worth.loc[days[-1]].sum()
    ratio = active[-252:].mean() / active[-252:].std() * 252**0.5
    assert rebalancer("status", "core", "--json").json[0]["benchmark"] == {
        "forecast_tracking_error": pytest.approx(last.forecast_tracking_error),
        "tracking_error": {str(n): pytest.approx(active[-n:].std() * 252**0.5) for n in (21, 63, 252)},
        "information_ratio": pytest.approx(ratio),
        "active_share": pytest.approx(apart.abs().sum() / 2),
    }
    assert f"{ratio:.2f}" in rebalancer("status").out.partition("against the benchmark")[2]
    scrape = rebalancer("metrics").out

    def metric(name, labels=""):
        return float(re.search(rf"^rebalancer_{name}{{[^}}]*{labels}[^}}]*}} (\S+)", scrape, re.MULTILINE)[1])

    assert metric("tracking_error", 'window="63"') == pytest.approx(active[-63:].std() * 252**0.5)
    assert metric("expected_tracking_error", 'window="21"') == pytest.approx(last.forecast_tracking_error)
    assert metric("information_ratio") == pytest.approx(ratio)
    assert metric("active_share") == pytest.approx(apart.abs().sum() / 2)
    assert metric("limit_excess", "active_weight") == pytest.approx(max(apart[:-1].abs().max() - 0.15, 0))
    assert metric("limit_excess", "tracking_error") == 0
    rebalancer("replay", "core")
    rebalancer("report", "core", "--output", "core.html")
    assert "Against the benchmark" in Path("core.html").read_text()
    assert "Mean active share" in rebalancer("backtest", "core").out
    ranked = rebalancer("compare", "core", "--measure", "information_ratio", "--estimator", "sample").out
    assert "Against the benchmark" in ranked


def test_the_drift_monitor_sees_prices_carry_fixed_weights_past_the_limits(home, prices):
    Path("groups.csv").write_text("ticker,group\nA,x\nB,y\n")
    limits = (
        "max_active_weight = 0.02\nactive_group_bounds = { x = [-0.03, 0.03] }\nmax_tracking_error = 0.05"
    )
    given = 'objective = "fixed"\nweights = { A = 0.7, B = 0.3 }\nbenchmark = { A = 0.6, B = 0.4 }\n'
    configure(f'{given}tickers = ["A", "B"]\ngroups = "groups.csv"\nschedule = "never"\n{limits}')
    run_on("2022-09-30")
    explained = rebalancer("explain", "core", "--json").json
    assert explained["weights"] == pytest.approx({"A": 0.62, "B": 0.38})
    assert "max_active_weight 0.02: A, B" in explained["binding"]
    prices.loc["2022-11":, "A"] *= np.linspace(1, 3, len(prices.loc["2022-11":]))
    prices.to_parquet("prices.parquet")

    run_on("2023-12-28")

    worth = prices.loc["2023-12-28", ["A", "B"]] / prices.loc["2022-10-03", ["A", "B"]] * [0.62, 0.38]
    gap = worth["A"] / worth.sum() - 0.6
    excess = dict(re.findall(r'limit_excess{limit="(\w+)".*} (\S+)', rebalancer("metrics").out))
    assert float(excess["active_weight"]) == pytest.approx(gap - 0.02)
    assert float(excess["active_group"]) == pytest.approx(gap - 0.03)
    realised = prices.pct_change().eval("A - B")[-100:].std() * 252**0.5
    assert float(excess["tracking_error"]) + 0.05 == pytest.approx(gap * realised, rel=0.2)
