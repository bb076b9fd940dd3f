"""Gregnanin, Zhang, De Smedt, Gnecco and Parton (2024): network and signature portfolios.

The folder holds sp500_close.parquet, sp500_rawclose.parquet and sp500_volume.parquet. The most liquid stocks
of the trailing year are rebalanced every 20 days, with no costs and no execution lag.
"""

import math
from collections.abc import Iterable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

import portfolio
from benchmarks.study import gapless, print_table, read_panel, run_study
from portfolio.covariance import Estimator, asset_graph
from portfolio.decision.arguments.market import prepare
from portfolio.files.quotes import Quotes
from portfolio.market.data import MarketData
from portfolio.research.backtest import Backtest
from portfolio.research.graph_measures import measure_graph
from portfolio.research.walk import Walk, walk_together
from portfolio.settings.strategy import Strategy

FIRST_DAY, LAST_DAY, HOLD_OUT_END = "2010-07-10", "2023-07-10", "2024-01-31"
COMMON = {"schedule": 20, "execution_lag": 0, "cost_bps": 0}
MANDATES = {
    "long_only": {},
    "long_short, gross 2": {"mandate": "long_short"},
    "long_short, no cap": {"mandate": "long_short", "max_gross": math.inf},
}
OBJECTIVES = {"min_variance": {}, "mean_variance": {"risk_aversion": 1}, "max_sharpe": {}}
THETAS = (1.645, 1.96, 2.33, 2.576, 3.291)
SHORT_WINDOW = 63
GRAPHS = ("network", "signature")
# GOOG and GOOGL are one series until 2014, so `sample` is singular. A trace of shrinkage splits them evenly.
ESTIMATORS = {
    "sample": {"name": "blend", "parts": {"sample": 1, "ledoit_wolf": 1e-4}},
    **{name: name for name in GRAPHS},
}


@cache
def read_market(folder: Path) -> MarketData:
    close = read_panel(folder, "sp500_close")
    tickers = gapless(close, FIRST_DAY, LAST_DAY).columns
    frames = (close, read_panel(folder, "sp500_rawclose"), read_panel(folder, "sp500_volume"))
    return prepare(Quotes(*(frame.loc[FIRST_DAY:HOLD_OUT_END, tickers] for frame in frames)))[0]


def run(folder: Path, variants: dict[Any, dict[str, Any]], hold_out: bool = False) -> pd.Series:
    """Each variant's risk (%) / Sharpe ratio / cumulative log-return (%)."""
    screened = read_market(folder)
    days = screened.history.days
    last = days.get_loc(LAST_DAY)
    strategies = [Strategy.parse(COMMON | settings) for settings in variants.values()]
    rows = (last, len(days) - 1) if hold_out else (strategies[0].window, last)
    walks = [Walk(screened, strategy, *rows) for strategy in strategies]
    walk_together(walks)
    return pd.Series(map(_cell, walks), index=pd.MultiIndex.from_tuples(variants))


def _cell(walk: Walk) -> str:
    if walk.failure is not None:
        return str(walk.failure).partition(".")[0]
    summary = Backtest(walk).summary
    waits = f" ({summary['waits']} waits)" if summary["waits"] else ""
    risk, growth = 100 * summary["realized_risk"], 100 * summary["cumulative_log_return"]
    return f"{risk:.1f} / {summary['sharpe_ratio']:.2f} / {growth:.0f}{waits}"


def portfolios(folder: Path, window: int, sizes: Iterable[int], hold_out: bool = False) -> None:
    variants = {}
    for mandate, stocks in product(MANDATES, sizes):
        shared = {"window": window, "most_liquid": stocks, **MANDATES[mandate]}
        for objective, name in product(OBJECTIVES, ESTIMATORS):
            chosen = {"objective": objective, "estimator": ESTIMATORS[name], **OBJECTIVES[objective]}
            variants[mandate, stocks, objective, name] = shared | chosen
        if mandate == "long_only":
            variants[mandate, stocks, "min_variance", "equal_weight"] = shared | {"objective": "equal_weight"}
    table = run(folder, variants, hold_out).unstack(fill_value="")[[*ESTIMATORS, "equal_weight"]]
    title = (
        f"{'Hold-out, ' * hold_out}{window}-day window: risk (%) / Sharpe ratio / cumulative log-return (%)"
    )
    print_table(title, table.rename_axis(["mandate", "stocks", "objective"]))


def sweep(folder: Path) -> None:
    shared = {"window": SHORT_WINDOW, "most_liquid": 40, "objective": "max_sharpe"}
    variants = {
        (mandate, name, theta): {**shared, **MANDATES[mandate], "estimator": {"name": name, "theta": theta}}
        for mandate, name, theta in product(MANDATES, GRAPHS, THETAS)
    }
    table = run(folder, variants).unstack().rename_axis(["mandate", "estimator"])
    print_table(f"max_sharpe on 40 stocks and {SHORT_WINDOW} days, by theta", table)


def communities(folder: Path) -> None:
    """The whole sample, filtered at the paper's thresholds, which are those of a 63-day window."""
    prices = gapless(read_panel(folder, "sp500_close"), FIRST_DAY, LAST_DAY)
    returns = prices.pct_change().to_numpy()[1:]
    rows = {}
    for name, theta in product(GRAPHS, (1.96, 2.33, 3.291)):
        same_threshold = theta * math.sqrt((len(returns) - 3) / (SHORT_WINDOW - 3))
        adjacency = asset_graph(returns, Estimator.parse({"name": name, "theta": same_threshold}))
        threshold = math.tanh(theta / math.sqrt(SHORT_WINDOW - 3))
        rows[name, threshold] = measure_graph(adjacency, list(prices.columns))[0]
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["graph", "threshold"])
    print_table(f"{returns.shape[1]} stocks by {len(returns)} returns", table, 3)
    last_quarter = portfolio.network(prices, window=SHORT_WINDOW)
    print_table(f"The {SHORT_WINDOW} days to {LAST_DAY}, theta = 1.96", last_quarter.summary, 3)


if __name__ == "__main__":
    run_study(
        __doc__,
        {
            "long_window": partial(portfolios, window=500, sizes=(20, 80)),
            "short_window": partial(portfolios, window=SHORT_WINDOW, sizes=(10, 20, 40, 80)),
            "sweep": sweep,
            "hold_out": partial(portfolios, window=SHORT_WINDOW, sizes=(10, 20, 40, 80), hold_out=True),
            "communities": communities,
        },
    )
