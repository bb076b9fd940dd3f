"""How often `compare` calls the present setting clearly beaten: when all candidates are equal, and when not.

    python -m benchmarks.false_alarms [--trials 400] [--prices FILE]

Simulated candidates share a market, and have fat tails and GARCH volatility. With `--prices`, they are also
real portfolios of random tickers, which are dealt out afresh to the candidates each quarter.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from portfolio.research.criteria import CRITERIA
from portfolio.research.significance import gaps_between
from portfolio.research.summary import performance
from portfolio.units import TRADING_DAYS, Matrix

Maker = Callable[[np.random.Generator], Matrix]
_QUARTER = 63


def simulated(random: np.random.Generator, days: int, candidates: int) -> Matrix:
    shocks = random.standard_t(5, (days, candidates + 2)) * 0.6**0.5
    variance, series = np.ones(candidates + 2), np.empty_like(shocks)
    for day in range(days):
        series[day] = shocks[day] * np.sqrt(variance)
        variance = 0.02 + 0.08 * series[day] ** 2 + 0.9 * variance
    return 0.0003 + 0.007 * series[:, :1] + 0.003 * series[:, 1:]


def dealt(random: np.random.Generator, days: int, candidates: int, returns: Matrix) -> Matrix:
    start = random.integers(len(returns) - days)
    picks = random.integers(returns.shape[1], size=(candidates + 1, 20))
    books = returns[start : start + days, picks].mean(axis=2)
    quarters = np.split(books, range(_QUARTER, days, _QUARTER))
    return np.concatenate([each[:, random.permutation(candidates + 1)] for each in quarters])


def handicapped(random: np.random.Generator, make: Maker) -> Matrix:
    """The present setting swings a fifth more, and earns 5 points a year less."""
    returns = make(random)
    mean = returns[:, 0].mean()
    returns[:, 0] = mean - 0.05 / TRADING_DAYS + 1.2 * (returns[:, 0] - mean)
    return returns


def alarm_rates(make: Maker, trials: int) -> dict[str, float]:
    """The first candidate is the present setting, and one more series stands for the market."""
    alarms = dict.fromkeys(CRITERIA, 0.0)
    for seed in range(trials):
        drawn = make(np.random.default_rng(seed))
        returns, market = drawn[:, :-1], drawn[:, -1]
        formulas = [performance(each, market.copy, 0.0, TRADING_DAYS) for each in returns.T]
        for name, criterion in CRITERIA.items():
            series = returns - market[:, None] if criterion.over == "market" else returns
            gaps = gaps_between(
                np.array([each[name]() for each in formulas]), series, criterion, TRADING_DAYS
            )
            alarms[name] += np.nan if np.isnan(gaps.low[0]) else gaps.low[0] > 0
    return {name: count / trials for name, count in alarms.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--prices", help="A wide Parquet file of adjusted closes.")
    arguments = parser.parse_args()
    sizes = [(126, 2), (500, 2), (2500, 2), (2500, 10)]
    cases: dict[str, Maker] = {
        f"simulated, {d} days, {c}": partial(simulated, days=d, candidates=c) for d, c in sizes
    }
    cases["worse, 2500 days, 10"] = partial(handicapped, make=cases["simulated, 2500 days, 10"])
    if arguments.prices:
        returns = pd.read_parquet(arguments.prices).dropna(axis=1).pct_change().iloc[1:].to_numpy()
        cases |= {
            f"real, {d} days, {c}": partial(dealt, days=d, candidates=c, returns=returns) for d, c in sizes
        }
    print("| Case |", " | ".join(CRITERIA), "|")
    for name, make in cases.items():
        rates = alarm_rates(make, arguments.trials).values()
        print(f"| {name} |", " | ".join(f"{rate:.1%}" for rate in rates), "|", flush=True)


if __name__ == "__main__":
    main()
