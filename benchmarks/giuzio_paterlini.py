"""Giuzio and Paterlini (2016): sparse against diversified portfolios, through 2008 and after.

The folder holds sp500_close.parquet. Ledoit-Wolf on 500 days is refitted every 5, with short selling, no
costs and no execution lag.
"""

import math
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks import three_factor
from benchmarks.study import gapless, print_table, read_panel, run_study
from portfolio.allocation import AllocationSettings, Universe, penalty_path
from portfolio.covariance import Estimator, estimate
from portfolio.research.measures import realized_risk

PERIODS = {"crisis": ("2005-01-01", "2010-03-10"), "after": ("2010-03-11", "2015-12-31")}
COMMON = {"estimator": "ledoit_wolf", "window": 500, "schedule": 5, "execution_lag": 0, "cost_bps": 0}
SHORT_SELLING = {"mandate": "long_short", "max_gross": math.inf}
STRATEGIES: dict[str, dict[str, Any]] = {
    "equal_weight": {"objective": "equal_weight"},
    "risk_parity": {"objective": "risk_parity"},
    "min_variance": SHORT_SELLING,
    **{name: {**SHORT_SELLING, "penalty": name} for name in ("l2", "l1", "log", "lq")},
}
STRENGTHS = [1e-4 * 2.0**doublings for doublings in range(10)]
PERCENTAGES = ("realized_risk", "predicted_risk", "annual_return", "value_at_risk", "expected_shortfall")
OTHERS = ("sharpe_ratio", "turnover", "positions", "d_l0", "d_w", "d_r", "d_er", "short_ratio", "waits")


def backtests(period: str, folder: Path) -> None:
    prices = gapless(read_panel(folder, "sp500_close"), *PERIODS[period])
    rows = {}
    for name, settings in STRATEGIES.items():
        started = time.process_time()
        summary = portfolio.backtest(prices, **COMMON, **settings).summary
        seconds = time.process_time() - started
        rows[name] = {
            **{f"{key} %": 100 * summary[key] for key in PERCENTAGES},
            **{key: summary[key] for key in OTHERS},
            "seconds": seconds,
        }
    span = f"{prices.index[0]:%Y-%m-%d} to {prices.index[-1]:%Y-%m-%d}"
    title = f"{prices.shape[1]} stocks, prices from {span}, {summary['decisions']} decisions"
    print_table(title, pd.DataFrame.from_dict(rows, orient="index").rename_axis("strategy"))


def daily_paths(folder: Path) -> None:
    """The study at the paper's size: a fit on every day, solved at ten strengths of lq and held for a day."""
    settings = AllocationSettings.parse(SHORT_SELLING | {"penalty": "lq"})
    estimator, window = Estimator.parse(COMMON["estimator"]), COMMON["window"]
    for first, last in PERIODS.values():
        prices = gapless(read_panel(folder, "sp500_close"), first, last)
        returns, tickers = prices.pct_change().to_numpy()[1:], list(prices.columns)
        earned, positions = [], []
        for day in range(window, len(returns)):
            matrix = estimate(returns[day - window : day], estimator).matrix
            path = penalty_path(settings, Universe(tickers=tickers, matrix=matrix), STRENGTHS)
            earned.append(path @ returns[day])
            positions.append(np.count_nonzero(path, axis=1))
        columns = {
            "realized_risk %": [100 * realized_risk(each) for each in np.transpose(earned)],
            "positions": np.mean(positions, axis=0),
        }
        table = pd.DataFrame(columns, index=pd.Index([f"{each:.1e}" for each in STRENGTHS], name="strength"))
        print_table(f"lq on {len(tickers)} stocks, {len(earned)} daily fits up to {last}", table)


if __name__ == "__main__":
    run_study(
        __doc__,
        {
            **{period: partial(backtests, period) for period in PERIODS},
            "daily": daily_paths,
            "simulation": lambda _: three_factor.report(),
        },
    )
