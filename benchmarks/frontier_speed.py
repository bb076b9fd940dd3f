"""`portfolio.frontier` beside the peers': `python -m benchmarks.frontier_speed DATA_FOLDER`.

Needs the `peers` dependency group. Times are the processor's, from prices to 20 points, at their best.
"""

import logging
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import best_seconds

POINTS, WINDOW = 20, 1000


def ours(prices: pd.DataFrame, cap: float, objective: str) -> Any:
    keys = {"estimator": "ledoit_wolf", "window": WINDOW, "max_weight": cap, "objective": objective}
    return portfolio.frontier(prices, points=POINTS, **keys)


def with_skfolio(prices: pd.DataFrame, cap: float, objective: str, solver: str) -> Any:
    from skfolio import RiskMeasure
    from skfolio.moments import LedoitWolf
    from skfolio.optimization import MeanRisk
    from skfolio.prior import EmpiricalPrior

    return MeanRisk(
        risk_measure=RiskMeasure.CVAR if objective == "min_cvar" else RiskMeasure.VARIANCE,
        prior_estimator=EmpiricalPrior(covariance_estimator=LedoitWolf()),
        efficient_frontier_size=POINTS,
        max_weights=cap,
        solver=solver,
    ).fit(prices.pct_change().iloc[1:])


def with_pyportfolioopt(prices: pd.DataFrame, cap: float, levels: Any, solver: str | None) -> Any:
    """It has no such function, so one problem is solved again for each level, as its own chart does."""
    from pypfopt import EfficientFrontier, risk_models
    from pypfopt.exceptions import OptimizationError

    covariance = risk_models.CovarianceShrinkage(prices).ledoit_wolf()
    problem = EfficientFrontier(252 * prices.pct_change().mean(), covariance, (0, cap), solver=solver)
    for level in levels:
        # Its default solver can give up on the last point.
        with suppress(OptimizationError):
            problem.efficient_return(float(level) - 1e-6)
    return problem


def milliseconds(run: Callable[[], Any]) -> float:
    return 1000 * best_seconds(run, rounds=3, within=5)


def main(folder: Path) -> None:
    closes = pd.read_parquet(folder / "sp500_close.parquet").iloc[-WINDOW - 1 :].dropna(axis=1)
    rows = []
    for objective in ("min_variance", "min_cvar"):
        for assets, cap in ((20, 0.2), (80, 0.05), (450, 0.05)):
            prices, is_linear = closes.iloc[:, :assets], objective == "min_cvar"
            levels = ours(prices, cap, objective).table["expected_return"]
            own = milliseconds(partial(ours, prices, cap, objective))
            skfolio = milliseconds(
                partial(with_skfolio, prices, cap, objective, "HIGHS" if is_linear else "CLARABEL")
            )
            other = min(
                np.inf
                if is_linear
                else milliseconds(partial(with_pyportfolioopt, prices, cap, levels, solver))
                for solver in (None, "CLARABEL")
            )
            figures = {"Rebalancer": own, "skfolio": skfolio, "PyPortfolioOpt": other}
            rows.append(
                {"objective": objective, "assets": assets, **figures, "ratio": min(skfolio, other) / own}
            )
    print(pd.DataFrame(rows).replace(np.inf, np.nan).round(1).to_string(index=False))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
