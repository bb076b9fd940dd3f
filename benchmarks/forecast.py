"""The risk forecast against the risk that followed, for books that signals choose.

    python -m benchmarks.forecast DATA_FOLDER

Every run offers 1,000 days and has no lag or cost. `benchmarks.risk_model` has the classic mandates.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import print_table, read_panel, run_study
from portfolio.covariance import DEFAULT_ESTIMATOR
from portfolio.research.backtest import Backtest

HISTORY_DAYS = 1000
SCHEDULES = {"weekly": 5, "monthly": 21}


def calibration(result: Backtest) -> str:
    """Mean realised over mean forecast risk / the standard deviation of returns over their forecast."""
    forecasts = result.periods["forecast_risk"].reindex(result.walk.market.history.days).ffill().shift()
    forecasts = forecasts.reindex(result.returns.index)
    # By month whatever the schedule, since the standard deviation of five days is too low on average.
    months = np.arange(len(forecasts)) // 21
    realised = result.returns.groupby(months).std().mean() * math.sqrt(252)
    return f"{realised / forecasts.mean():.2f} / {(result.returns / forecasts).std() * math.sqrt(252):.2f}"


def signals_of(prices: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def scores(values: pd.DataFrame) -> pd.DataFrame:
        return values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)

    logs = prices.where(prices > 0).ffill(limit=5).apply(np.log)
    reversal, momentum = scores(-logs.diff(5)), scores(logs.shift(21) - logs.shift(252))
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=prices.shape), prices.index, prices.columns)
    return {"reversal": reversal, "momentum": momentum, "mix": reversal + momentum, "random": noise}


def panels(folder: Path) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """Only the first had a part in setting the constants."""
    shares = read_panel(folder, "sp500_close").loc["2011":].dropna(axis="columns").iloc[:, ::2]
    volume = read_panel(folder, "sp500_volume").reindex_like(shares)
    yield "sp500 from 2015", shares, {"groups": folder / "sp500_sectors.csv", "volume": volume}
    yield "2008 members", read_panel(folder, "sp500_2008members_close").iloc[:, 2::4], {}
    yield "cac40", read_panel(folder, "cac40_close").loc["2006":], {}
    yield "india", read_panel(folder, "india_close").loc["2008":].iloc[:, 1::2], {}


def run(prices: pd.DataFrame, **keys: Any) -> Backtest:
    return portfolio.backtest(prices, start=prices.index[HISTORY_DAYS], execution_lag=0, cost_bps=0, **keys)


def signals(folder: Path) -> None:
    rows = {}
    for name, prices, known in panels(folder):
        for estimator in (DEFAULT_ESTIMATOR, "factor"):
            keys = {"mandate": "market_neutral", "expected_returns": "signal", "signal_kind": "score"}
            for schedule, days in SCHEDULES.items():
                rows[f"{name} ({prices.shape[1]})", estimator, schedule] = {
                    signal: calibration(
                        run(prices, estimator=estimator, signals=scores, schedule=days, **keys, **known)
                    )
                    for signal, scores in signals_of(prices).items()
                }
    table = pd.DataFrame(rows).T.rename_axis(["Market", "Estimator", "Rebalanced"])
    print_table("Market-neutral books on a signal", table)


if __name__ == "__main__":
    run_study(__doc__, {"signals": signals})
