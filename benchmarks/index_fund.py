"""Index funds and tracking-error limits on S&P 500 stocks from 2015, rebalanced monthly.

    python -m benchmarks.index_fund DATA_FOLDER

The benchmark is sp500_cap_weights. Trades cost 5 basis points.
"""

import time
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

import portfolio
from benchmarks.study import print_table, read_panel, run_study
from portfolio.covariance import DEFAULT_ESTIMATOR

FIRST_PRICE, START = "2010-06-01", "2015-01-02"
NAMES = 75
ESTIMATORS = (DEFAULT_ESTIMATOR, "factor")
FUND = {"objective": "min_tracking_error", "max_holdings": NAMES}


@cache
def market(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The prices, and the index's weights by date and ticker."""
    index = pd.read_parquet(folder / "sp500_cap_weights.parquet")
    weights = index.pivot(index="date", columns="ticker", values="weight").fillna(0.0)
    return read_panel(folder, "sp500_close").loc[FIRST_PRICE:], weights.loc[FIRST_PRICE:]


def figures(prices: pd.DataFrame, **keys: Any) -> dict[str, float]:
    started = time.process_time()
    result = portfolio.backtest(prices, start=START, schedule="monthly", **keys)
    seconds, summary = time.process_time() - started, result.summary
    daily, forecasts = result.daily, result.periods["forecast_tracking_error"]
    active = daily["return"] - daily["benchmark_return"]
    realised = active.rolling(63).std().dropna() * 252**0.5
    # A decision trades at the next close, and earns from the day after.
    expected = (forecasts.reindex(prices.index).ffill().shift(2) ** 2).rolling(63).mean() ** 0.5
    alerts = realised > (1.5 * expected[realised.index]).clip(
        0.0025, 1.33 * keys.get("max_tracking_error", 1)
    )
    return {
        "Realised": 100 * summary["tracking_error"],
        "Forecast": 100 * summary["forecast_tracking_error"],
        "Ratio": summary["tracking_error"] / summary["forecast_tracking_error"],
        "By month": active.resample("ME").std().mean() * 252**0.5 / summary["forecast_tracking_error"],
        "Turnover a year": 100 * summary["annual_turnover"],
        "Days in alert": 100 * alerts.mean(),
        "Waits": summary["waits"],
        "Seconds": seconds,
    }


def on_the_index(folder: Path, **keys: Any) -> dict[str, float]:
    prices, index = market(folder)
    return figures(prices, benchmark=index, groups=folder / "sp500_sectors.csv", **keys)


def sampling(folder: Path) -> None:
    index = market(folder)[1]
    largest = index.where(index.rank(axis=1, ascending=False, method="first") <= NAMES, 0.0)
    largest = largest.div(largest.sum(axis=1), axis=0)
    rows = {f"The {NAMES} largest, reweighted": on_the_index(folder, objective="fixed", weights=largest)}
    for estimator in ESTIMATORS:
        rows[f"{NAMES} names, {estimator}"] = on_the_index(folder, estimator=estimator, **FUND)
    print_table("Tracking error in percent", pd.DataFrame(rows).T.rename_axis("Fund"))


def limited(folder: Path) -> None:
    prices = market(folder)[0]
    momentum = (prices.shift(21) / prices.shift(252)).rank(axis=1, pct=True)
    signal = {"objective": "mean_variance", "expected_returns": "signal", "signal_kind": "score"}
    strategies = {
        "Momentum within 2%": {**signal, "signals": momentum, "risk_aversion": 1, "max_tracking_error": 0.02},
        "Minimum variance within 3%": {"objective": "min_variance", "max_tracking_error": 0.03},
        "Equal weights within 2%": {"objective": "equal_weight", "max_tracking_error": 0.02},
    }
    rows = {
        f"{name}, {estimator}": on_the_index(folder, estimator=estimator, **keys)
        for name, keys in strategies.items()
        for estimator in ESTIMATORS
    }
    print_table("Tracking error in percent", pd.DataFrame(rows).T.rename_axis("Strategy"))


def funds(folder: Path) -> None:
    panels = [read_panel(folder, name) for name in ("etf_close", "etf_special_close")]
    prices = panels[0].combine_first(panels[1]).loc["2011-01-01":]
    cases = {
        "70/30 in the same funds": {"objective": "fixed", "weights": {"SPY": 0.7, "AGG": 0.3}},
        "60/40 with VOO for SPY": {"objective": "fixed", "weights": {"VOO": 0.6, "AGG": 0.4}},
        "Tracked with other funds": {
            "objective": "min_tracking_error",
            "tickers": ["QQQ", "IWM", "EFA", "IWD", "XLV", "XLE", "XLP", "IEF", "LQD", "SHY"],
        },
        "Minimum variance within 2%": {
            "objective": "min_variance",
            "max_tracking_error": 0.02,
            "tickers": ["SPY", "QQQ", "IWM", "EFA", "AGG", "TLT", "GLD", "SHY"],
        },
    }
    rows = {name: figures(prices, benchmark={"SPY": 0.6, "AGG": 0.4}, **keys) for name, keys in cases.items()}
    print_table("Against 60% SPY and 40% AGG, in percent", pd.DataFrame(rows).T.rename_axis("Portfolio"))


if __name__ == "__main__":
    run_study(__doc__, {"sampling": sampling, "limited": limited, "funds": funds})
