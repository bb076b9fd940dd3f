"""Giuzio and Paterlini's Figure 8: regularisation paths on a simulated market whose covariance is known.

The paper gives no parameters for its three factors. These are of the usual size for daily US stock returns.
"""

import math

import numpy as np
import pandas as pd

from benchmarks.study import print_table
from portfolio.allocation import AllocationSettings, Universe, penalty_path
from portfolio.covariance import Estimator, estimate
from portfolio.units import Matrix, annual_risk

ASSETS, DAYS, MARKETS = 100, 500, 20
FACTOR_VOLATILITIES = (0.011, 0.0055, 0.005)
LOADING_MEANS, LOADING_SPREADS = (1.0, 0.3, 0.2), (0.3, 0.45, 0.5)
OWN_VOLATILITIES = (0.008, 0.025)
STRENGTHS = np.geomspace(1e-5, 1, 50)
POSITION_BANDS = (0, 5, 10, 20, 30, 40, 60, 80, 100)


def simulate(seed: int) -> tuple[Matrix, Matrix]:
    """Daily returns, and their true covariance."""
    random = np.random.default_rng(seed)
    exposures = random.normal(LOADING_MEANS, LOADING_SPREADS, (ASSETS, 3)) * FACTOR_VOLATILITIES
    own = random.uniform(*OWN_VOLATILITIES, ASSETS)
    returns = random.standard_normal((DAYS, 3)) @ exposures.T + own * random.standard_normal((DAYS, ASSETS))
    return returns, exposures @ exposures.T + np.diag(own**2)


def path_risks(seed: int, penalty: str) -> pd.DataFrame:
    """One row a strength. Empirical risk is under the estimate and actual risk under the truth.

    The oracle solves the same problem with the true covariance.
    """
    returns, truth = simulate(seed)
    estimated = estimate(returns, Estimator.parse("ledoit_wolf")).matrix
    settings = AllocationSettings.parse({"mandate": "long_short", "max_gross": math.inf, "penalty": penalty})
    tickers = list(map(str, range(ASSETS)))
    fitted, oracle = (
        penalty_path(settings, Universe(tickers=tickers, matrix=matrix), list(STRENGTHS))
        for matrix in (estimated, truth)
    )
    return pd.DataFrame(
        {
            "penalty": penalty,
            "strength": STRENGTHS,
            "positions": np.count_nonzero(fitted, axis=1),
            "empirical %": [100 * annual_risk(weights @ estimated @ weights) for weights in fitted],
            "actual %": [100 * annual_risk(weights @ truth @ weights) for weights in fitted],
            "oracle %": [100 * annual_risk(weights @ truth @ weights) for weights in oracle],
            "short %": 100 * np.maximum(-fitted, 0).sum(axis=1),
            "largest %": 100 * np.abs(fitted).max(axis=1),
        }
    )


def report() -> None:
    paths = pd.concat(path_risks(seed, penalty) for penalty in ("l1", "lq") for seed in range(MARKETS))
    bands = pd.cut(paths["positions"], POSITION_BANDS).rename("band")
    by_size = paths.drop(columns="strength").groupby(["penalty", bands], observed=True).mean()
    print_table(f"Means over {MARKETS} simulated markets, by number of positions", by_size)
    shown = paths[paths["strength"].isin(STRENGTHS[::7])]
    by_strength = (
        shown.groupby(["penalty", "strength"]).mean().rename(index="{:.1e}".format, level="strength")
    )
    print_table("The regularisation path", by_strength)
