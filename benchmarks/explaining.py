"""What explaining a decision takes beside making it: `python -m benchmarks.explaining`.

Prices are made up. Set OPENBLAS_NUM_THREADS=1: times are processor time.
"""

import time

import pandas as pd

from benchmarks.projects import made_up_prices
from benchmarks.study import print_table
from portfolio.decision import decide
from portfolio.decision.arguments.market import prepare
from portfolio.decision.explaining import MOST_SECONDS, Earlier, reasons_for
from portfolio.decision.fitting import Fitter

_MONTH = 21


def timings(assets: int) -> dict[str, dict[str, float]]:
    prices = made_up_prices(assets, 5)
    sectors = pd.Series([f"sector {index % 11}" for index in range(assets)], prices.columns)
    cases = {
        "default": {},
        "max_weight": {"max_weight": 2.5 / assets},
        "neutral, max_turnover": {"mandate": "market_neutral", "max_weight": 0.02, "max_turnover": 0.1},
        "max_holdings": {"max_holdings": 30},
        "min_cvar": {"objective": "min_cvar", "max_weight": 0.05, "window": 500},
        "11 group bounds": {"groups": sectors, "group_bounds": dict.fromkeys(sectors, (0.085, 0.095))},
    }
    rows = {}
    for name, keys in cases.items():
        market, strategy = prepare(prices, **keys)
        day, fitter = len(prices) - 1, Fitter(market)
        first = decide(market, day - _MONTH, strategy, market.history.as_vector({}))
        start = time.process_time()
        decision = decide(market, day, strategy, first.targets, fitter=fitter)
        decided = time.process_time()
        reasons = reasons_for(decision, Earlier.of(first), fitter, MOST_SECONDS)
        times = {"deciding": 1e3 * (decided - start), "explaining": 1e3 * (time.process_time() - decided)}
        rows[f"{assets} tickers, {name}"] = times | {"binding limits": len(reasons.limits)}
    return rows


if __name__ == "__main__":
    print_table("Milliseconds", pd.DataFrame(timings(50) | timings(500)).T, digits=0)
