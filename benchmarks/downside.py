"""CVaR, CDaR and semivariance: their speed beside the peers, and the honesty of their risk forecast.

python -m benchmarks.downside DATA_FOLDER [--part speed] [--part forecast]

`speed` needs the `peers` dependency group. Our time is a whole backtest's processor time, with screening,
accounting, forecast and checks, over its rebalances. A peer's is one solve, on a sample of the same dates.
"""

import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks.projects import made_up_prices
from benchmarks.study import gapless, print_table, read_panel, run_study
from portfolio.allocation import Universe
from portfolio.allocation.methods.downside import Downside
from portfolio.research.backtest import Backtest
from portfolio.units import Vector

WINDOW = 1000
OBJECTIVES = ("min_cvar", "min_cdar", "min_semivariance")
# The assets, and on how many dates each peer is timed.
SIZES = {20: 6, 80: 6, 450: 3, 2000: 1}
Peer = Callable[[pd.DataFrame, float], Vector]


def skfolio(measure: str, solver: str, returns: pd.DataFrame, cap: float) -> Vector:
    from skfolio import RiskMeasure
    from skfolio.optimization import MeanRisk

    return MeanRisk(risk_measure=RiskMeasure[measure], max_weights=cap, solver=solver).fit(returns).weights_


def pyportfolioopt(kind: str, solver: str, returns: pd.DataFrame, cap: float) -> Vector:
    import pypfopt

    scenarios = returns - returns.mean() if kind == "Semivariance" else returns
    model = getattr(pypfopt, f"Efficient{kind}")(None, scenarios, weight_bounds=(0, cap), solver=solver)
    return np.array(list(getattr(model, f"min_{kind.lower()}")().values()))


# Each at the quickest of HiGHS, Clarabel, OSQP, PIQP and SCS. Riskfolio-Lib is slower than these.
PEERS: dict[str, dict[str, Peer]] = {
    "min_cvar": {
        "skfolio, HiGHS": partial(skfolio, "CVAR", "HIGHS"),
        "PyPortfolioOpt, HiGHS": partial(pyportfolioopt, "CVaR", "HIGHS"),
    },
    "min_cdar": {
        "skfolio, HiGHS": partial(skfolio, "CDAR", "HIGHS"),
    },
    "min_semivariance": {
        "skfolio, OSQP": partial(skfolio, "SEMI_VARIANCE", "OSQP"),
        "PyPortfolioOpt, PIQP": partial(pyportfolioopt, "Semivariance", "PIQP"),
        "PyPortfolioOpt, SCS": partial(pyportfolioopt, "Semivariance", "SCS"),
    },
}


def time_ours(prices: pd.DataFrame, **settings: Any) -> tuple[float, Backtest]:
    start = time.process_time()
    result = portfolio.backtest(prices, window=WINDOW, **settings)
    _ = result.weights, result.returns, result.summary["realized_risk"]
    return (time.process_time() - start) / len(result.decisions), result


def time_peer(peer: Peer, ours: Backtest, cap: float, dates: int) -> tuple[float, float]:
    """Mean seconds, and the most by which our risk exceeds the peer's, as a share of it."""
    from pypfopt.exceptions import OptimizationError

    method = ours.strategy.policy.method
    assert isinstance(method, Downside)
    whole = [
        each
        for each in ours.decisions
        if each.eligibility.free.all() and not np.isnan(each.window_returns).any()
    ]
    seconds, excesses = [], []
    for decision in whole[:: len(whole) // dates][:dates]:
        returns = pd.DataFrame(decision.window_returns).rename(columns=str)
        start = time.process_time()
        try:
            weights = peer(returns, cap)
        except OptimizationError:
            return math.inf, math.nan
        seconds.append(time.process_time() - start)
        risk = partial(method.risk, Universe(tickers=list(returns), returns=returns.to_numpy()))
        excesses.append(risk(decision.targets) / risk(weights) - 1)
    return float(np.mean(seconds)), max(excesses)


def speed(folder: Path) -> None:
    warnings.simplefilter("ignore")
    real, rows = gapless(read_panel(folder, "sp500_close"), "2013", "2024"), []
    for assets, dates in SIZES.items():
        prices = real.iloc[:, :assets] if assets <= real.shape[1] else made_up_prices(assets, 6)
        cap = max(0.05, 2 / assets)
        for objective, peers in PEERS.items():
            seconds, result = min(
                (time_ours(prices, objective=objective, max_weight=cap) for _ in range(2)),
                key=lambda each: each[0],
            )
            for peer in peers.values():
                peer(prices.iloc[:100, :20].pct_change().iloc[1:], 1.0)
            (theirs, excess), name = min(
                (time_peer(peer, result, cap, dates), name) for name, peer in peers.items()
            )
            rows.append(
                {
                    "Objective": objective,
                    "Assets": assets,
                    "Rebalancer, ms": seconds * 1e3,
                    "Fastest peer": name,
                    "Its time, ms": theirs * 1e3,
                    "Ratio": theirs / seconds,
                    "Our risk over its": f"{excess:+.0e}",
                }
            )
    print_table("A rebalance", pd.DataFrame(rows).set_index(["Objective", "Assets"]).sort_index(), digits=1)


def forecast(folder: Path) -> None:
    shares = read_panel(folder, "sp500_close")
    cases: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "S&P 500, 5% cap": (shares.loc["2006":], {"max_weight": 0.05}),
        "30 shares": (shares.iloc[:, 3::17], {}),
        "100 shares, 500 days": (shares.iloc[:, 1::5], {"window": 500}),
        "100 shares, 130/30": (shares.loc["2008":].iloc[:, ::5], {"mandate": "long_short", "max_gross": 1.6}),
        "Funds, 20% cap": (read_panel(folder, "etf_close"), {"max_weight": 0.2}),
        "Paris": (read_panel(folder, "cac40_close").loc["2000":], {}),
        "India, 10% cap": (read_panel(folder, "india_close"), {"max_weight": 0.1}),
    }
    table = {
        name: {
            objective: _honesty(portfolio.backtest(prices, objective=objective, **keys))
            for objective in OBJECTIVES
        }
        for name, (prices, keys) in cases.items()
    }
    print_table("Mean realised over mean forecast risk, monthly", pd.DataFrame(table).T.rename_axis("Prices"))


def _honesty(result: Backtest) -> float:
    periods = result.periods.dropna(subset="realized_risk")
    return float(periods["realized_risk"].mean() / periods["forecast_risk"].mean())


if __name__ == "__main__":
    run_study(__doc__, {"speed": speed, "forecast": forecast})
