"""A weekly market-neutral book of 200 million at a 6% risk target, on S&P 500 stocks from 2015.

    python -m benchmarks.neutral_book DATA_FOLDER

It is neutral to sectors and beta, and pays 5 basis points, impact of 1, and 30 basis points a year to borrow.
"""

import json
import tempfile
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import print_table, read_panel, run_study
from portfolio.market.history import Status
from portfolio.research.backtest import Backtest
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from tests.support.commands import rebalancer
from tests.support.portfolios import track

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
MIXED, BLENDED = "Momentum plus reversal", "The two as named signals"
LIVE_PRICES, LIVE_START, LIVE_END = "2019-06-03", "2023-09-29", "2023-12-29"


@cache
def market(folder: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    prices, closes, shares = (
        read_panel(folder, f"sp500_{name}").loc[FIRST_PRICE:] for name in ("close", "rawclose", "volume")
    )
    # These prices are adjusted for dividends, so the volumes are restated to give the true traded value.
    return prices, {"volume": shares * closes / prices, "groups": folder / "sp500_sectors.csv"}


def signals(prices: pd.DataFrame) -> dict[str, Any]:
    """Momentum is last year's return without its last month, and reversal is minus last week's."""

    def ranked(values: pd.DataFrame) -> pd.DataFrame:
        return values.rank(axis=1, pct=True)

    momentum, reversal = ranked(prices.shift(21) / prices.shift(252)), ranked(prices.shift(5) / prices)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=prices.shape), prices.index, prices.columns)
    alone = {"Momentum": momentum, "Reversal": reversal}
    return {MIXED: momentum + reversal, BLENDED: alone, **alone, "Random": noise}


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
        "Days assumed": float(
            np.median([each.expected_costs.holding_days or 0 for each in result.decisions])
        ),
        "Days held": 252 * result.daily["gross_exposure"].mean() / summary["annual_turnover"],
        "Short of target": 100 * short / len(result.decisions),
        "Waits": summary["waits"],
    }


@cache
def book(folder: Path, signal: str, **keys: Any) -> Backtest:
    prices, tables = market(folder)
    return portfolio.backtest(prices, signals=signals(prices)[signal], **tables, **BOOK | keys)


def by_signal(folder: Path) -> None:
    rows = {name: figures(book(folder, name)) for name in (MIXED, BLENDED, "Momentum", "Reversal", "Random")}
    print_table("Percent, by signal", pd.DataFrame(rows).T.rename_axis("Signal"), 1)


def ignoring_costs(folder: Path) -> None:
    result = book(folder, MIXED, weigh_costs=False)
    print_table("Percent, with costs charged but not weighed", pd.DataFrame([figures(result)], [MIXED]), 1)


def ledger(folder: Path) -> None:
    """An account of shares that pays by the manual's formula. It is told only which prices were good."""
    result, (prices, tables) = book(folder, MIXED), market(folder)
    history = result.walk.market.history
    good = pd.DataFrame(history.status == Status.GOOD, prices.index, prices.columns)
    volumes = (prices * tables["volume"]).fillna(0).where(good).rolling(21, min_periods=1).mean()
    sigmas = prices.pct_change().rolling(63, min_periods=2).std()
    rates = (sigmas * np.sqrt(BOOK["capital"] / volumes.where(volumes > 0))).fillna(0).to_numpy()
    closes, first = prices.ffill().fillna(1).to_numpy(), result.rows.start
    due = {each.day + 1: each for each in result.decisions}
    shares, cash, fee, before, days = np.zeros(len(history.tickers)), 1.0, 0.0, 1.0, []
    for day, close in enumerate(closes[first:], first):
        cash, cost = cash - fee, fee / before
        value = cash + shares @ close
        if decision := due.get(day):
            trading = good.iloc[day].to_numpy() & ~decision.kept_mask
            sizes = np.abs(decision.targets - shares * close / value) * trading
            paid = 5e-4 * sizes.sum() + rates[decision.day] @ sizes**1.5
            value, cost = value * (1 - paid), cost + paid
            shares = np.where(trading, decision.targets * value / close, shares)
            cash = value - shares @ close
        days.append((cost, value / before - 1))
        fee, before = np.maximum(-shares, 0) @ close * 30e-4 / 252, value
    separate = pd.DataFrame(days, result.returns.index, ["cost", "return"])
    for name, values in separate.items():
        gaps = (values - result.daily[name]).abs()
        print(
            f"{name}: {result.daily[name].sum():.6f} in all, and {values.sum():.6f} by the separate ledger. "
            f"{(gaps > 1e-12).sum()} of {len(gaps)} days differ by over 1e-12, by {gaps.max():.0e} at most."
        )


def live(folder: Path) -> None:
    """Three months through the job, day by day, with the two signals in files of their own."""
    prices, tables = market(folder)
    prices, volume = (each.loc[LIVE_PRICES:LIVE_END] for each in (prices, tables["volume"]))
    keys = {key: value for key, value in BOOK.items() if key != "start"}
    keys["groups"] = str(tables["groups"].resolve())
    files = {name: f"{name}.parquet" for name in ("Momentum", "Reversal")}
    lines = ['[prices]\nsource = "files"\npath = "prices.parquet"\nvolume = "volume.parquet"']
    for table, entries in (("portfolios.core", keys), ("portfolios.core.signals", files)):
        lines += [f"[{table}]", *(f"{key} = {json.dumps(value)}" for key, value in entries.items())]
    with tempfile.TemporaryDirectory() as home, chdir(home):
        Path("rebalancer.toml").write_text("\n".join(lines))
        prices.to_parquet("prices.parquet")
        volume.to_parquet("volume.parquet")
        for name, file in files.items():
            signals(prices)[name].loc[LIVE_START[:4] :].to_parquet(file)
        result = portfolio.backtest(prices, volume=volume, signals=files, start=LIVE_START, **keys)
        with patch.dict("os.environ", REBALANCER_HOME=home, REBALANCER_DATABASE_URL=""):
            workspace = Workspace.open()
            runs = [run_daily(workspace, "core", day.date())[0] for day in prices.loc[LIVE_START:].index]
            stored, days = rebalancer("history", "core", "--json").json, track()
    weights = pd.DataFrame([each["weights"] for each in stored], result.weights.index, prices.columns)
    gaps = {
        "weight": weights.fillna(0) - result.weights,
        "daily return": days["daily_return"].to_numpy() - result.returns,
        "daily cost": days["cost"].to_numpy() - result.daily["cost"],
    }
    print(pd.Series([str(run.outcome) for run in runs]).value_counts().to_dict())
    for name, gap in gaps.items():
        print(f"The largest gap in a {name}: {np.abs(gap.to_numpy()).max():.0e}")


def capacity(folder: Path) -> None:
    prices, tables = market(folder)
    keys = {**tables, **BOOK, "signals": signals(prices)[MIXED], "max_trade_volume_share": 0.05}
    table = portfolio.capacity(prices, capitals=[2e7, 2e8, 2e9], **keys).table
    table = table.drop(columns="sharpe_ratio")
    print_table("Percent, with trades capped at 5% of volume", 100 * table.rename(index="{:,.0f}".format), 1)


if __name__ == "__main__":
    parts = {"signals": by_signal, "ignoring": ignoring_costs, "ledger": ledger, "live": live}
    run_study(__doc__, {**parts, "capacity": capacity})
