"""How good are the figures of `risk`, on real prices?

exceeded: each portfolio is backtested, and on every third day the value at risk of its positions is set
    against what they went on to lose. Each figure uses only the prices up to its day.
replays: a fifth of the tickers at a time lose their earlier prices, and what stands in for them in each
    crisis is set against what they really returned.

    python -m benchmarks.value_at_risk FOLDER
"""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import print_table, read_panel, run_study
from portfolio.accounting.contributions import of_ledger
from portfolio.research.backtest import Backtest
from portfolio.research.risk import Positions
from portfolio.research.risk.tail import HORIZON_DAYS, tail_losses

_STEP, _STOCKS, _FOLDS = 3, 100, 5


def portfolios(folder: Path) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    stocks = read_panel(folder, "sp500_close").dropna(axis="columns").sample(_STOCKS, axis=1, random_state=0)
    funds = read_panel(folder, "etf_close")
    momentum = (stocks.shift(21) / stocks.shift(252)).iloc[252:]
    signal = {"signals": momentum, "objective": "mean_variance", "expected_returns": "signal"}
    yield "Long only, least variance", stocks, {}
    yield "Long only, equal weights", stocks, {"objective": "equal_weight"}
    yield "Market neutral, momentum", stocks, {"mandate": "market_neutral", "signal_kind": "score", **signal}
    yield (
        "Funds, 60/40",
        funds,
        {"objective": "fixed", "weights": {"SPY": 0.6, "AGG": 0.4}, "start": "2008-06-02"},
    )
    yield (
        "Funds, risk parity",
        funds.drop(columns=["BIL", "SHV"]),
        {"objective": "risk_parity", "start": "2008-06-02"},
    )
    yield "Paris, least variance", read_panel(folder, "cac40_close").loc["2000":], {}


def forecasts_and_losses(result: Backtest) -> pd.DataFrame:
    walk, rows, found = result.walk, result.rows, []
    opening = of_ledger(walk.ledger, walk.market, rows, rows.start).weights
    for day in range(rows.start, rows.stop - max(HORIZON_DAYS), _STEP):
        weights = opening[day + 1 - rows.start]
        for each in tail_losses(Positions(walk.market, day, result.strategy, weights)):
            growth = np.prod(1 + walk.market.history.booked[day + 1 : day + 1 + each.days], axis=0)
            found.append(
                vars(each) | {"loss": weights @ (1 - growth), "year": walk.market.history.days[day].year}
            )
    return pd.DataFrame(found)


def exceeded(folder: Path) -> None:
    logging.disable(logging.WARNING)
    tests = {
        name: forecasts_and_losses(portfolio.backtest(prices, **keys))
        for name, prices, keys in portfolios(folder)
    }
    together = pd.concat(tests)
    tests |= {"All": together, "All, in 2008 and 2020": together[together["year"].isin([2008, 2020])]}
    shares, sizes = {}, {}
    for name, table in tests.items():
        levels = {
            f"{days}d, {level:.0%}": rows for (days, level), rows in table.groupby(["days", "confidence"])
        }
        beyond = {level: rows[rows["loss"] > rows["value_at_risk"]] for level, rows in levels.items()}
        shares[name] = {
            "Years": f"{table['year'].min()} to {table['year'].max()}",
            "Days": str(len(table) // len(levels)),
        }
        shares[name] |= {level: 100 * len(beyond[level]) / len(rows) for level, rows in levels.items()}
        sizes[name] = {
            level: (rows["loss"] / rows["expected_shortfall"]).mean() for level, rows in beyond.items()
        }
    print_table("Percent of periods beyond the value at risk", pd.DataFrame(shares).T, 1)
    print_table("Their mean loss, in expected shortfalls", pd.DataFrame(sizes).T)


def replays(folder: Path) -> None:
    index, errors = read_panel(folder, "sp500_index")["SPY"], {}
    for name, panel in (("Stocks", "sp500_close"), ("Funds", "etf_close")):
        prices = read_panel(folder, panel).loc["2007-06":"2024-03-08"].dropna(axis="columns")
        late = prices.index >= "2022-11"
        for fold in range(_FOLDS):
            hidden = prices.columns[fold::_FOLDS]
            weights = dict.fromkeys(hidden, 1 / len(hidden))
            cases = {
                "factors": (prices.where(late[:, None] | ~prices.columns.isin(hidden)), index),
                "published": (prices[late], index["2022-11":]),
            }
            true = portfolio.risk(prices, weights).replays
            for case, (known, market) in cases.items():
                for real, guess in zip(
                    true, portfolio.risk(known, weights, market=market).replays, strict=True
                ):
                    each = (pd.Series(guess.by_ticker) - pd.Series(real.by_ticker)) * 100 * len(hidden)
                    errors[name, case, fold, real.name] = {
                        "ticker": each.abs().mean(),
                        "portfolio": abs(each.mean()),
                    }
    table = pd.DataFrame(errors).T.groupby(level=[0, 1, 3], sort=False).mean()
    print_table("Mean error, in points of return", table.rename_axis(["Tickers", "By", "Crisis"]), 1)


if __name__ == "__main__":
    run_study(__doc__, {"exceeded": exceeded, "replays": replays})
