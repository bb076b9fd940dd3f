"""`portfolio.backtest` beside the peers, for each rebalance: `python -m benchmarks.peer_speed DATA_FOLDER`.

Needs the `peers` dependency group. Our time is a whole backtest's, with screening, accounting, forecast and
checks, divided by its rebalances. A peer's is one estimation and solve, on a sample of the same dates.
"""

import logging
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

import portfolio
from benchmarks import peer_solvers as peers
from benchmarks.study import print_table
from portfolio.covariance import DEFAULT_ESTIMATOR, DEFAULT_WINDOW
from portfolio.research.backtest import Backtest
from portfolio.units import Vector

WINDOW = 500
PEER_DATES = 6
ROUNDS = 3
Peer = Callable[[pd.DataFrame, Vector], Vector]


@dataclass(frozen=True)
class Problem:
    name: str
    assets: int
    settings: dict[str, Any]
    peers: dict[str, Peer]
    peer_dates: int = PEER_DATES
    rounds: int = ROUNDS


UNCAPPED_PEERS: dict[str, Peer] = {"fast-minimum-variance": peers.fast_minimum_variance}
CAPPED_PEERS = {
    "PyPortfolioOpt": peers.pyportfolioopt_capped,
    "skfolio": peers.skfolio_capped,
    "Riskfolio-Lib": peers.riskfolio_capped,
    "cvxportfolio": peers.cvxportfolio_capped,
}
PROBLEMS = [
    Problem("Long only", 450, {}, UNCAPPED_PEERS),
    Problem("Long only", 80, {}, UNCAPPED_PEERS),
    Problem("Long only, 5% cap", 450, {"max_weight": peers.CAP}, CAPPED_PEERS),
    Problem("Long only, 5% cap", 80, {"max_weight": peers.CAP}, CAPPED_PEERS),
    Problem(
        "130/30, turnover penalty",
        450,
        {"mandate": "long_short", "max_gross": peers.GROSS, "turnover_penalty": peers.TURNOVER_PENALTY},
        {"cvxpy with PIQP": peers.cvxpy_130_30},
    ),
    Problem(
        "Risk parity",
        450,
        {"objective": "risk_parity"},
        {"skfolio": peers.skfolio_parity, "Riskfolio-Lib": peers.riskfolio_parity},
    ),
]


def time_ours(prices: pd.DataFrame, settings: dict[str, Any]) -> tuple[float, Backtest]:
    start = time.process_time()
    result = portfolio.backtest(
        prices, **{"estimator": "ledoit_wolf", "window": WINDOW, "schedule": 21} | settings
    )
    _ = result.weights, result.returns, result.summary["realized_risk"]
    return (time.process_time() - start) / len(result.decisions), result


def time_peer(peer: Peer, ours: Backtest, dates: int) -> tuple[float, float]:
    """Mean seconds, and the largest difference from our weights, on dates when every return is usable."""
    whole = [
        decision
        for decision in ours.decisions[1:]
        if decision.eligibility.free.all() and not np.isnan(decision.window_returns).any()
    ]
    seconds, differences = [], []
    for decision in whole[:: max(len(whole) // dates, 1)][:dates]:
        history = decision.market.history
        days = history.days[decision.day + 1 - decision.window : decision.day + 1]
        returns = pd.DataFrame(decision.window_returns, days, list(history.tickers))
        start = time.process_time()
        weights = peer(returns, decision.current)
        seconds.append(time.process_time() - start)
        differences.append(np.abs(weights - decision.targets).max())
    return float(np.mean(seconds)), float(max(differences))


def measure(problem: Problem, prices: pd.DataFrame) -> list[dict[str, str]]:
    """Rounds alternate between us and the peers, and each keeps its best."""
    ours, theirs = [], {name: list[tuple[float, float]]() for name in problem.peers}
    for _ in range(problem.rounds):
        seconds, result = time_ours(prices.iloc[:, : problem.assets], problem.settings)
        ours.append(seconds)
        for name, peer in problem.peers.items():
            theirs[name].append(time_peer(peer, result, problem.peer_dates))
    return [
        {
            "Problem": f"{problem.name}, {problem.assets} assets",
            "Rebalancer": f"{min(ours) * 1e3:.2f} ms",
            "Peer": name,
            "Its time": f"{min(rounds)[0] * 1e3:,.1f} ms",
            "Ratio": f"{min(rounds)[0] / min(ours):.1f}x",
            "Largest weight difference": f"{min(rounds)[1]:.0e}",
        }
        for name, rounds in theirs.items()
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    prices = pd.read_parquet(Path(sys.argv[1]) / "sp500_close.parquet").loc["2013":].dropna(axis=1)
    threads = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    rows = [row for problem in PROBLEMS for row in measure(problem, prices)]
    print_table(f"{len(prices)} days; BLAS threads: {threads}", pd.DataFrame(rows).set_index("Problem"))
    default = {"estimator": DEFAULT_ESTIMATOR, "window": DEFAULT_WINDOW}
    for assets in (450, 80):
        seconds = min(time_ours(prices.iloc[:, :assets], default)[0] for _ in range(ROUNDS))
        print(f"The default model and window, long only, {assets} assets: {seconds * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
