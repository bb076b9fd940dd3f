"""Rounding to whole shares, beside PyPortfolioOpt's integer programme. Needs `pip install pyportfolioopt`.

Each case invests cash in random weights of made-up shares, whose risk is a market, five styles and their own.
PyPortfolioOpt's measure is the money by which each position misses its target, plus the money left over,
for longs and shorts each. Times are processor times.
"""

import time
import warnings

import numpy as np
import pandas as pd
from pypfopt import DiscreteAllocation

from portfolio.accounting.orders import Model, OrderSettings, Positions, plan_orders

DRAWS = 10
CASES = [(100, 2e4), (100, 2e5), (100, 2e7), (10, 5e3)]
ROUNDINGS = ("tracking_error", "money")


def made_up(seed: int, count: int, has_shorts: bool) -> tuple[Model, np.ndarray]:
    generator = np.random.default_rng(seed)
    loadings = np.c_[generator.normal(0.16, 0.05, count), generator.normal(0, 0.06, (count, 5))]
    covariance = loadings @ loadings.T + np.diag(generator.uniform(0.15, 0.4, count) ** 2)
    shorts = count * 3 // 10 * has_shorts
    targets = generator.dirichlet(np.full(count - shorts, 3.0))
    if shorts:
        targets = np.r_[targets, -0.3 * generator.dirichlet(np.full(shorts, 3.0))]
    model = Model([f"S{at}" for at in range(count)], targets, np.ones(count, dtype=bool), covariance)
    return model, np.exp(generator.normal(4.7, 0.8, count)).round(2)


def shares_by(method: str, model: Model, prices: np.ndarray, value: float) -> np.ndarray:
    if method in ROUNDINGS:
        held = Positions(np.zeros(len(prices)), prices, value)
        return plan_orders(held, model, OrderSettings.parse({"rounding": method})).trades
    weights = dict(zip(model.tickers, model.targets, strict=True))
    shares, _ = DiscreteAllocation(weights, pd.Series(prices, model.tickers), value).lp_portfolio(
        solver="HIGHS"
    )
    return np.array([shares.get(ticker, 0) for ticker in model.tickers])


def measured(method: str, model: Model, prices: np.ndarray, value: float) -> dict[str, float]:
    start = time.process_time()
    shares = shares_by(method, model, prices, value)
    seconds = time.process_time() - start
    gaps = model.targets - shares * prices / value
    return {
        "ms": seconds * 1e3,
        "tracking_bp": np.sqrt(gaps @ model.risk @ gaps) * 1e4,
        "its_measure_bp": (np.abs(gaps).sum() + gaps @ np.sign(model.targets)) * 1e4,
    }


def main() -> None:
    warnings.simplefilter("ignore")
    methods = ("pypfopt", *ROUNDINGS)
    for method in methods:
        shares_by(method, *made_up(0, 5, False), 1e4)
    for has_shorts in (False, True):
        for count, value in CASES:
            draws = [made_up(seed, count, has_shorts) for seed in range(DRAWS)]
            results = {name: pd.DataFrame(measured(name, *draw, value) for draw in draws) for name in methods}
            table = pd.DataFrame({name: result.median() for name, result in results.items()}).T
            for measure in ("tracking_bp", "its_measure_bp"):
                limit = results["pypfopt"][measure] * (1 + 1e-6)
                table[f"worse_{measure[:-3]}"] = [(results[name][measure] > limit).sum() for name in methods]
            side = "100/30 long-short" if has_shorts else "long only"
            print(f"\n{count} names, {value:,.0f}, {side}: medians of {DRAWS}, and draws worse than pypfopt")
            print(table.to_string(float_format="{:.4g}".format), flush=True)


if __name__ == "__main__":
    main()
