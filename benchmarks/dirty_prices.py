"""Backtests on unrepaired prices of the S&P 500's members of 2008, 2000 to 2012.

The folder holds sp500_2008members_close.parquet and sp500_2008members_index.parquet.
"""

from functools import partial
from pathlib import Path

import pandas as pd

import portfolio
from benchmarks.study import print_table, read_panel, run_study

MEASURES = ["decisions", "waits", "fallbacks", "realized_risk", "forecast_risk", "turnover", "max_drawdown"]


def backtest(folder: Path, max_weight: float | None = None) -> None:
    prices = read_panel(folder, "sp500_2008members_close")
    market = read_panel(folder, "sp500_2008members_index")["SPY"]
    result = portfolio.backtest(prices, market=market, start="2000-08-31", max_weight=max_weight)
    span = f"{result.returns.index[0]:%Y-%m-%d} to {result.returns.index[-1]:%Y-%m-%d}"
    summary = pd.Series({name: result.summary[name] for name in MEASURES}, name="value")
    print_table(f"{prices.shape[1]} tickers, {span}", summary.rename_axis("measure").to_frame(), 3)
    print_table("Tickers excluded at least once", result.exclusions.value_counts("reason").to_frame())
    print_table("What the screen found", result.findings.value_counts(["kind", "outcome"]).to_frame())
    print_table(
        "Positions sold at their last good price", result.exits.astype({"date": str}).set_index("ticker"), 4
    )


if __name__ == "__main__":
    run_study(__doc__, {"defaults": backtest, "capped": partial(backtest, max_weight=0.05)})
