"""A weekly market-neutral book of 200 million at a 6% risk target, on S&P 500 stocks from 2015.

    python -m benchmarks.neutral_book DATA_FOLDER

It is neutral to sectors and beta, and pays 5 basis points, impact of 1, and 30 basis points a year to borrow.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import print_table, read_panel, run_study
from portfolio.research.backtest import Backtest

FIRST_PRICE, START = "2010-06-01", "2015-01-02"
BOOK = {
    "mandate": "market_neutral",
    "objective": "max_return",
    "risk_target": 0.06,
    "max_gross": 6,
    "estimator": "factor",
    "group_neutral": True,
    "expected_returns": "signal",
    "signal_kind": "score",
    "schedule": "weekly",
    "capital": 2e8,
    "impact": 1.0,
    "borrow_bps": 30,
    "start": START,
}
MIXED = "Momentum plus reversal"


@cache
def market(folder: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    prices, closes, shares = (
        read_panel(folder, f"sp500_{name}").loc[FIRST_PRICE:] for name in ("close", "rawclose", "volume")
    )
    # These prices are adjusted for dividends, so the volumes are restated to give the true traded value.
    return prices, {"volume": shares * closes / prices, "groups": folder / "sp500_sectors.csv"}


def signals(prices: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Momentum is last year's return without its last month, and reversal is minus last week's."""

    def ranked(values: pd.DataFrame) -> pd.DataFrame:
        return values.rank(axis=1, pct=True)

    momentum, reversal = ranked(prices.shift(21) / prices.shift(252)), ranked(prices.shift(5) / prices)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=prices.shape), prices.index, prices.columns)
    return {MIXED: momentum + reversal, "Momentum": momentum, "Reversal": reversal, "Random": noise}


def figures(result: Backtest) -> dict[str, float]:
    summary = result.summary
    names = {
        "Realised risk": "realized_risk",
        "Forecast": "forecast_risk",
        "Net return": "annual_return",
        "Costs": "annual_cost",
        "Turnover a week": "turnover",
    }
    short = result.fallbacks.get("risk_target_not_reached", 0)
    return {
        **{name: 100 * summary[key] for name, key in names.items()},
        "Gross": 100 * result.daily["gross_exposure"].mean(),
        "Days held": float(np.median([each.expected_costs.holding_days or 0 for each in result.decisions])),
        "Short of target": 100 * short / len(result.decisions),
        "Waits": summary["waits"],
    }


def by_signal(folder: Path) -> None:
    prices, tables = market(folder)
    rows = {
        name: figures(portfolio.backtest(prices, signals=scores, **tables, **BOOK))
        for name, scores in signals(prices).items()
    }
    print_table("Percent, by signal", pd.DataFrame(rows).T.rename_axis("Signal"), 1)


def ignoring_costs(folder: Path) -> None:
    prices, tables = market(folder)
    result = portfolio.backtest(prices, signals=signals(prices)[MIXED], weigh_costs=False, **tables, **BOOK)
    print_table("Percent, with costs charged but not weighed", pd.DataFrame([figures(result)], [MIXED]), 1)


def capacity(folder: Path) -> None:
    prices, tables = market(folder)
    keys = {**tables, **BOOK, "signals": signals(prices)[MIXED], "max_trade_volume_share": 0.05}
    table = portfolio.capacity(prices, capitals=[2e7, 2e8, 2e9], **keys).table
    print_table("Percent, with trades capped at 5% of volume", 100 * table.rename(index="{:,.0f}".format), 1)


if __name__ == "__main__":
    run_study(__doc__, {"signals": by_signal, "ignoring": ignoring_costs, "capacity": capacity})
