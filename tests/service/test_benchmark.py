"""A benchmark and views in the job."""

from pathlib import Path

import pandas as pd
import pytest

import portfolio
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, configure, run_on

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
