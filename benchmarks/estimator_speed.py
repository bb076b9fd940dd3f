"""Each estimator's time beside an eigendecomposition's: `python -m benchmarks.estimator_speed`.

Returns are made up, over 500 days. Set OPENBLAS_NUM_THREADS=1: times are processor time, the best of five.
"""

import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.study import best_seconds, print_table
from portfolio.covariance import DEFAULT_ESTIMATOR, ESTIMATORS, Estimator, estimate, forecast_risk
from portfolio.units import Matrix


def sector_returns(days: int, assets: int) -> Matrix:
    rng = np.random.default_rng(0)
    market = rng.standard_normal((days, 1)) * rng.uniform(0.5, 1.5, assets)
    sectors = rng.standard_normal((days, 11))[:, rng.integers(11, size=assets)]
    return 0.01 * (market + 0.6 * sectors + 1.3 * rng.standard_normal((days, assets)))


def timings(assets: int) -> dict[str, str]:
    returns = sector_returns(500, assets)
    yardstick = best_seconds(partial(np.linalg.eigh, np.cov(returns.T)))
    seconds = {name: best_seconds(partial(estimate, returns, Estimator.parse(name))) for name in ESTIMATORS}
    seconds = {"eigendecomposition": yardstick} | seconds
    return {name: f"{taken * 1e3:,.1f} ms ({taken / yardstick:.2f})" for name, taken in seconds.items()}


def report_forecast() -> None:
    returns = sector_returns(500, 450)
    model = estimate(returns, Estimator.parse(DEFAULT_ESTIMATOR))
    forecast = partial(forecast_risk, np.full(450, 1 / 450), returns, model, horizon_days=21, fitted=True)
    print(f"One forecast, 450 assets by 500 days: {best_seconds(forecast) * 1e3:.2f} ms")


def report_largest() -> None:
    returns = sector_returns(1000, 5000)
    tracemalloc.start()
    started = time.process_time()
    estimate(returns, Estimator.parse(DEFAULT_ESTIMATOR))
    seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    print(f"{DEFAULT_ESTIMATOR}, 5,000 assets by 1,000 days: {seconds:.1f} s and {peak / 1e9:.1f} GB")


if __name__ == "__main__":
    table = pd.DataFrame({f"{assets:,} assets": timings(assets) for assets in (500, 2000)})
    print_table("Time (multiple of the eigendecomposition)", table.rename_axis("Estimator"))
    report_forecast()
    report_largest()
