"""A whole backtest of fixed weights beside bt's: `python -m benchmarks.fixed_speed DATA_FOLDER`.

Needs bt, of the `peers` dependency group. Both go from a frame of prices to daily returns. Our time is that
of the default settings, with the screen, costs and doubts. bt trades fractions of shares at no cost, through
`Backtest.run`, which is quicker than `bt.run`. The answers are compared with our costs and lag set to 0.
"""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import bt
import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import best_seconds, print_table, read_panel, run_study


def ours(prices: pd.DataFrame, weights: dict[str, float], **keys: Any) -> pd.Series:
    return portfolio.backtest(prices, objective="fixed", weights=weights, **keys).returns


def theirs(prices: pd.DataFrame, weights: dict[str, float], case: str, band: float) -> pd.Series:
    algos, weigh = bt.algos, bt.algos.WeighSpecified(**weights)
    steps = {
        "monthly": [algos.RunMonthly(run_on_end_of_period=True), weigh],
        "bands": [weigh, algos.Or([algos.RunOnce(), algos.RunIfOutOfBounds(band)])],
        "never": [algos.RunOnce(), weigh],
    }[case]
    test = bt.Backtest(bt.Strategy(case, [*steps, algos.Rebalance()]), prices, integer_positions=False)
    test.run()
    return test.strategy.prices.pct_change().iloc[2:]


def made_up(assets: int, days: int = 1000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    returns = random.normal(3e-4, 0.009, (days, 1)) + random.normal(0, 0.012, (days, assets))
    dates = pd.bdate_range("2020-01-01", periods=days)
    return pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), dates, [f"S{each}" for each in range(assets)])


def measure(assets: int, folder: Path) -> None:
    if assets == 2:
        prices, weights, band = read_panel(folder, "etf_close")[["SPY", "AGG"]], {"SPY": 0.6, "AGG": 0.4}, 0.1
    else:
        prices = made_up(assets)
        weights, band = dict.fromkeys(prices, 1 / assets), 0.25
    rows = {}
    # bt has no rest between two triggers.
    banded = {"schedule": "never", "bands": {"relative": band}, "cooldown_days": 1}
    for case, keys in {"monthly": {}, "bands": banded, "never": {"schedule": "never"}}.items():
        same = ours(prices, weights, execution_lag=0, cost_bps=0, **keys)
        returns = theirs(prices, weights, case, band)
        own = best_seconds(partial(ours, prices, weights, **keys), within=2)
        peer = best_seconds(partial(theirs, prices, weights, case, band), within=2)
        gap = f"{np.abs(same.to_numpy() - returns.to_numpy()).max():.0e}"
        rows[case] = {"ours, ms": 1e3 * own, "bt, ms": 1e3 * peer, "times": peer / own, "largest gap": gap}
    print_table(f"{assets} assets, {len(prices)} days", pd.DataFrame(rows).T.rename_axis("case"), 1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_study(__doc__, {str(assets): partial(measure, assets) for assets in (2, 20, 80, 450, 2000)})
