"""How near `min_position` and `ucits` come to the optimum: `python -m benchmarks.either_or DATA_FOLDER`.

Needs the `peers` dependency group. SCIP proves the optimum of each small case, on random shares and dates.
"""

import math
import time
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import gapless, print_table, read_panel, run_study
from portfolio.covariance.window import Window
from portfolio.decision import Decision

CASES, WINDOW = 12, 250
RULES: dict[str, dict[str, Any]] = {
    "min_position 5%": {"min_position": 0.05},
    "ucits": {"ucits": True},
    "ucits, min_position 3%": {"ucits": True, "min_position": 0.03},
}


def risk_and_rules(
    decision: Decision, objective: str, weights: Any, keys: dict[str, Any]
) -> tuple[Any, list[Any]]:
    returns, size = 100 * Window.of(decision.window_returns).returns, len(decision.columns)
    if objective == "min_cvar":
        risk = cp.sum_largest(-returns @ weights, 10) / 10
    else:
        risk = cp.sum_squares(np.linalg.cholesky(np.cov(returns.T)).T @ weights)
    held, large, counted = cp.Variable(size, boolean=True), cp.Variable(size, boolean=True), cp.Variable(size)
    rules = [cp.sum(weights) == 1, weights >= keys.get("min_position", 0) * held, weights <= held]
    if keys.get("ucits"):
        rules += [weights <= 0.05 + 0.05 * large, counted >= weights - 0.05 * (1 - large)]
        rules += [counted >= 0.05 * large, cp.sum(counted) <= 0.4]
    return risk, rules


def nearness(folder: Path) -> None:
    prices, rows = gapless(read_panel(folder, "sp500_close"), "2013", "2024"), {}
    for objective, own in (("min_variance", {"estimator": "sample"}), ("min_cvar", {"confidence": 0.96})):
        for name, keys in RULES.items():
            rng, results = np.random.default_rng(0), []
            for _ in range(CASES):
                end, columns = rng.integers(WINDOW + 1, len(prices)), rng.permutation(prices.shape[1])
                some = prices.iloc[end - WINDOW - 1 : end, columns[: rng.integers(20, 41)]]
                start = time.process_time()
                decision = portfolio.optimize(some, objective=objective, **own, **keys)
                ours = time.process_time() - start
                weights = cp.Variable(len(decision.columns), bounds=[0, 1])
                risk, rules = risk_and_rules(decision, objective, weights, keys)
                start = time.process_time()
                least = cp.Problem(cp.Minimize(risk), rules).solve(solver=cp.SCIP)
                theirs, weights.value = time.process_time() - start, decision.allocation.weights
                results.append((risk.value / least - 1, ours, theirs))
            excess, our_times, their_times = np.transpose(results)
            rows[objective, name] = {
                "Optimal to 0.001%": f"{np.count_nonzero(excess < 2e-5)} of {CASES}",
                "Worst excess": f"{excess.max():z.2%}",
                "`optimize`, ms": f"{our_times.mean() * 1e3:,.0f}",
                "SCIP, ms": f"{their_times.mean() * 1e3:,.0f}",
            }
    print_table("20 to 40 shares", pd.DataFrame(rows).T.rename_axis(["Objective", "Limits"]))


def large(folder: Path) -> None:
    prices, rows = gapless(read_panel(folder, "sp500_close"), "2017", "2024"), {}
    for objective in ("min_variance", "min_cvar"):
        for name, keys in {"neither": {}, **RULES}.items():
            start = time.process_time()
            result = portfolio.backtest(prices, objective=objective, window=1000, **keys)
            seconds = (time.process_time() - start) / len(result.decisions)
            notes = " ".join(note for each in result.decisions for note in each.allocation.notes)
            gaps = [float(part.partition("%")[0]) for part in notes.split("is at most ")[1:]]
            gaps += [math.inf] * notes.count("Better ones may exist")
            rows[objective, name] = {
                "Proven optimal": f"{len(result.decisions) - len(gaps)} of {len(result.decisions)}",
                "Widest bound": f"{max(gaps, default=0):.2f}%",
                "A rebalance, ms": f"{seconds * 1e3:,.0f}",
            }
    print_table(f"{prices.shape[1]} shares", pd.DataFrame(rows).T.rename_axis(["Objective", "Limits"]))


if __name__ == "__main__":
    run_study(__doc__, {"nearness": nearness, "large": large})
