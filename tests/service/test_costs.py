"""The job charges what a backtest does, and keeps it when the user's files change."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from tests.support.commands import rebalancer
from tests.support.liquidity import made_up_volumes
from tests.support.portfolios import TICKERS, configure, made_up_prices, query, run_on, track, write_prices

SOURCE = 'source = "files"\npath = "prices.parquet"\nvolume = "volume.parquet"'
BOOK = {
    "mandate": "market_neutral",
    "objective": "max_return",
    "risk_target": 0.06,
    "schedule": "weekly",
    "expected_returns": "signal",
    "signal_kind": "score",
    "information_coefficient": 0.2,
    "capital": 2e7,
    "impact": 1.0,
}
KEYS = BOOK | {
    "max_trade_volume_share": 0.1,
    **{key: f"{key}.csv" for key in ("signals", "cost_bps", "borrow_bps", "shortable")},
}


def write(key, rows):
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="date"), TICKERS)
    table.to_csv(f"{key}.csv")


@pytest.fixture
def book(prices):
    made_up_volumes(prices).to_parquet("volume.parquet")
    steps = np.random.default_rng(0).normal(size=prices.shape)
    scores = pd.DataFrame(steps, prices.index).ewm(halflife=30).mean() - [0.5, *[0] * 7]
    write("signals", dict(zip(prices.index, scores.to_numpy(), strict=True)))
    write("cost_bps", {"2022-01-03": np.linspace(9, 2, 8), "2023-05-03": np.linspace(12, 1, 8)})
    write("borrow_bps", {"2022-01-03": np.full(8, 40), "2023-04-12": np.linspace(50, 400, 8)})
    write("shortable", {"2022-01-03": np.ones(8), "2023-05-10": [0, *[1] * 7]})
    configure("\n".join(f"{key} = {value!r}" for key, value in KEYS.items()), source=SOURCE)
    return prices


def test_three_months_run_live_equal_the_backtest_and_replay(book):
    workspace = Workspace.open()
    for day in book.loc["2023-03-31":"2023-06-30"].index:
        [report] = run_daily(workspace, "core", day.date())
        assert report.outcome in ("published", "unchanged")
    span = {"start": "2023-03-31", "end": "2023-06-30", "volume": pd.read_parquet("volume.parquet")}
    result = portfolio.backtest(book, estimator="ledoit_wolf", window=100, **span, **KEYS)
    assert "trades_spread" in result.fallbacks
    history = rebalancer("history", "core", "--json").json
    for stored, decision in zip(history, result.decisions, strict=True):
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-7)
        assert stored["expected_cost"] == pytest.approx(decision.expected_cost, abs=1e-9)
    assert track()["daily_return"].to_numpy() == pytest.approx(result.returns.to_numpy(), abs=1e-9)
    assert track()["cost"].to_numpy() == pytest.approx(result.daily["cost"].to_numpy(), abs=1e-9)
    for file in Path().glob("*.csv"):
        file.unlink()
    assert not any(each["differences"] for each in rebalancer("replay", "core", "--all", "--json").json)
    assert "Expected cost" in rebalancer("explain", "core").out
    assert (
        not query("SELECT CAST(trades AS TEXT) AS t FROM decision_reasons")["t"].str.contains("revised").any()
    )


def test_a_sector_neutral_factor_book_on_two_signals_runs_live_as_in_the_backtest(home):
    prices = write_prices(made_up_prices([f"T{number}" for number in range(30)]))
    (volume := made_up_volumes(prices)).to_parquet("volume.parquet")
    sectors = pd.Series(["Banks", "Energy", "Health"] * 10, prices.columns.rename("ticker"), name="sector")
    sectors.to_csv("sectors.csv")
    (prices.shift(21) / prices.shift(252)).to_csv("momentum.csv")
    (prices.shift(5) / prices).to_csv("reversal.csv")
    signals = {name: f"{name}.csv" for name in ("momentum", "reversal")}
    keys = BOOK | {"max_gross": 6, "borrow_bps": 30}
    keys |= {"estimator": "factor", "groups": "sectors.csv", "group_neutral": True}
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += [f'signals.{name} = "{path}"' for name, path in signals.items()]
    Path("rebalancer.toml").write_text("\n".join(["[prices]", SOURCE, "[portfolios.core]", *lines]))
    result = portfolio.backtest(prices, start="2023-09-29", volume=volume, signals=signals, **keys)
    workspace = Workspace.open()
    for day in result.weights.index:
        assert run_daily(workspace, "core", day.date())[0].outcome == "published"
    history = rebalancer("history", "core", "--json").json
    for stored, decision in zip(history, result.decisions, strict=True):
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-7)
        assert stored["forecast_risk"] == pytest.approx(0.06)
        assert decision.weights.groupby(sectors).sum().abs().max() < 1e-8
    assert track()["daily_return"].to_numpy() == pytest.approx(result.returns.to_numpy(), abs=1e-9)


def test_booked_days_keep_their_costs_when_the_files_change(backend, book):
    for day in ("2023-03-31", "2023-04-06", "2023-04-14", "2023-04-19"):
        run_on(day)
    before = track()["cost"]
    write("cost_bps", {"2022-01-03": np.full(8, 90)})
    write("borrow_bps", {"2022-01-03": np.full(8, 5000)})
    # A corrected price makes the job book every day again.
    book.loc["2023-04-03", "H"] *= 1.002
    write_prices(book)
    run_on("2023-04-20")
    after = track()
    assert after["cost"].iloc[:-1].to_numpy() == pytest.approx(before.to_numpy(), rel=0.02)
    assert not after["cost"].iloc[:-1].equals(before)
    shorts = (after["gross"] - after["net"]).iloc[-2] / 2
    assert after["cost"].iloc[-1] == pytest.approx(shorts * 0.5 / 252)


def test_explain_says_when_impact_was_not_weighed(book):
    configure("capital = 2e7\nimpact = 1", source=SOURCE)
    run_on("2023-03-31")
    assert "charged but not weighed" in " ".join(rebalancer("explain", "core").out.split())


def test_the_capacity_command_shows_each_size(book):
    arguments = ("capacity", "core", "--capital", "10e6,1_000_000_000", "--start", "2023-11-01")
    rows = rebalancer(*arguments, "--json").json["capacity"]
    assert [row["capital"] for row in rows] == [1e7, 1e9]
    assert rows[1]["gross_exposure"] < rows[0]["gross_exposure"]
    assert "1,000,000,000" in rebalancer(*arguments).out
