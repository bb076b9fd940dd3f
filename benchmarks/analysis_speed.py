"""The processor time of `attribution` and `risk`, for 500 stocks with ten years of live record.

python -m benchmarks.analysis_speed
"""

import os
import tempfile
from datetime import date
from pathlib import Path

import pandas as pd

import portfolio
from benchmarks.study import best_seconds
from portfolio.market.simulated import INDEX_TICKER, simulate_market
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.workspace import Workspace

CONFIGURATION = """
[prices]
source = "files"
path = "prices.parquet"

[portfolios.core]
objective = "equal_weight"
schedule = "quarterly"
groups = "sectors.csv"
benchmark = "weights.csv"
"""


def main() -> None:
    prices = simulate_market(assets=521, until=date(2024, 3, 28)).adjusted.drop(columns=INDEX_TICKER)
    prices = prices.dropna(axis="columns")
    prices.to_parquet("prices.parquet")
    sectors = pd.Series([f"sector {at % 11}" for at in range(prices.shape[1])], prices.columns, name="sector")
    sectors.to_csv("sectors.csv", index_label="ticker")
    prices.iloc[-1].rename("weight").to_csv("weights.csv", index_label="ticker")
    Path("rebalancer.toml").write_text(CONFIGURATION)
    recent = prices.loc["2014-03":]
    for day in recent.groupby(recent.index.to_period("Q")).tail(1).index:
        Job(Workspace.open()).run([RunRequest("core", day.date())])
    live = portfolio.live("core")
    for name, ask in {
        "attribution, ten years, every breakdown": live.attribution_report,
        "attribution, ten years, by ticker": live.attribution,
        "attribution, one quarter, every breakdown": lambda: live.attribution_report("2024-01-01"),
        "risk": live.risk,
    }.items():
        print(f"{name}: {best_seconds(ask, rounds=3):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["REBALANCER_HOME"] = folder
        os.environ.pop("REBALANCER_DATABASE_URL", None)
        os.chdir(folder)
        main()
