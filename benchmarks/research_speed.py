"""Each research function, estimator, objective and limit: `python -m benchmarks.research_speed DATA_FOLDER`.

20 and 480 assets are S&P 500 stocks, and 2,000 are simulated. A time is that of one whole call, in seconds of
processor time, after imports. Run with OPENBLAS_NUM_THREADS=1.
"""

import logging
import signal
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import portfolio
from benchmarks.study import gapless, print_table, read_panel, run_study
from portfolio.covariance.registry import ESTIMATORS
from portfolio.errors import InfeasibleError, InputError
from portfolio.market.simulated import simulate_market

SIZES = (20, 480, 2000)
FIRST_DAY, A_YEAR_BEFORE, LAST_DAY = "2017-06-30", "2021-10-29", "2022-10-31"
# Each of these limits is met by a search, so one search runs inside the other.
PAIRS = (
    "min_position, risk_target",
    "min_position, max_tracking_error",
    "ucits, risk_target",
    "ucits, max_tracking_error",
    "max_turnover, risk_target",
    "long_short, max_cvar",
)
# Among 2,000 assets, one objective stands for each way of solving.
LARGE_OBJECTIVES = ("min_variance", "max_return", "hrp", "min_cvar", "min_tracking_error")
MOST_SECONDS = 10
Calls = Mapping[str, Callable[[], object]]


class Market(NamedTuple):
    prices: pd.DataFrame
    volume: pd.DataFrame

    @property
    def size(self) -> int:
        return self.prices.shape[1]

    @property
    def index_weights(self) -> pd.Series:
        value = (self.prices * self.volume).mean() ** 0.7
        return value / value.sum()

    @property
    def sectors(self) -> pd.Series:
        return pd.Series([f"Sector {number % 5}" for number in range(self.size)], self.prices.columns)


@cache
def market_of(folder: Path, size: int) -> Market:
    if size <= 500:
        prices = gapless(read_panel(folder, "sp500_close"), FIRST_DAY, LAST_DAY)
        volume = pd.read_parquet(folder / "sp500_volume.parquet")
    else:
        quotes = simulate_market(assets=size + size // 10, seed=23, until=pd.Timestamp(LAST_DAY).date())
        assert quotes.volume is not None
        prices, volume = gapless(quotes.adjusted, FIRST_DAY, LAST_DAY), quotes.volume
    prices = prices.loc[:, volume.reindex_like(prices).notna().any()].sample(
        size, axis="columns", random_state=size
    )
    return Market(prices, volume.reindex_like(prices))


def objectives(market: Market) -> dict[str, dict[str, Any]]:
    plain = ["min_variance", "mean_variance", "max_sharpe", "max_diversification", "risk_parity", "hrp"]
    plain += ["equal_weight", "min_cvar", "min_cdar", "min_semivariance"]
    return {name: {"objective": name} for name in plain} | {
        "max_return": {"objective": "max_return", "risk_target": 0.25},
        "min_tracking_error": {"objective": "min_tracking_error", "benchmark": market.index_weights},
        "fixed": {"objective": "fixed", "weights": market.index_weights},
    }


def limits(market: Market) -> dict[str, dict[str, Any]]:
    few = market.size < 100
    return {
        "none": {},
        "long_short": {"mandate": "long_short"},
        "beta_neutral": {"mandate": "beta_neutral"},
        "market_neutral": {"mandate": "market_neutral"},
        "max_weight": {"max_weight": 3 / market.size},
        "group_bounds": {
            "groups": market.sectors,
            "group_bounds": dict.fromkeys(market.sectors, (0.19, 0.21)),
        },
        "max_turnover": {"max_turnover": 0.1, "current": market.index_weights},
        "impact": {"impact": 1, "capital": 1e9, "volume": market.volume, "current": market.index_weights},
        "risk_target": {"risk_target": 0.1},
        "max_cvar": {"max_cvar": 0.03},
        "max_tracking_error": {"benchmark": market.index_weights, "max_tracking_error": 0.04},
        "max_holdings": {"max_holdings": 5 if few else 20},
        "min_position": {"min_position": 0.04 if few else 0.02},
        "ucits": {"ucits": True},
    }


def function_calls(market: Market, folder: Path) -> Calls:
    prices, weights = market.prices, market.index_weights
    year: dict[str, Any] = {"start": A_YEAR_BEFORE}
    known: dict[str, Any] = {"groups": market.sectors, "benchmark": weights}
    large: dict[str, Any] = {"volume": market.volume, "capital": 1e9}
    scores: dict[str, Any] = {
        "signals": prices.pct_change(126).dropna(),
        "signal_kind": "score",
        "expected_returns": "signal",
    }
    prices.to_csv(folder / "prices.csv")
    prices.to_parquet(folder / "prices.parquet")
    decision = portfolio.optimize(prices, current=weights, max_weight=3 / market.size, **known)
    backtest = portfolio.backtest(prices, start=A_YEAR_BEFORE, **known)
    return {
        "simulate_prices": partial(portfolio.simulate_prices, assets=market.size),
        "read_prices, Parquet": partial(portfolio.read_prices, folder / "prices.parquet"),
        "read_prices, CSV": partial(portfolio.read_prices, folder / "prices.csv"),
        "estimate_covariance": partial(portfolio.estimate_covariance, prices.pct_change().iloc[-1000:]),
        "optimize": partial(portfolio.optimize, prices),
        "explain": partial(portfolio.explain, decision),
        "risk": partial(portfolio.risk, prices, weights, groups=market.sectors, **large),
        "frontier": partial(portfolio.frontier, prices),
        "network": partial(portfolio.network, prices),
        "signal_report": partial(portfolio.signal_report, prices, objective="mean_variance", **scores),
        "backtest, 12 months": partial(portfolio.backtest, prices, **year),
        "its attribution_report": backtest.attribution_report,
        "its to_dict": backtest.to_dict,
        "its report": partial(portfolio.report, backtest, folder / "report.html"),
        "compare, two estimators": partial(
            portfolio.compare, prices, estimators=["adaptive", "ledoit_wolf"], workers=1, **year
        ),
        "capacity": partial(portfolio.capacity, prices, impact=1, **large, **year),
    }


def estimator_calls(market: Market) -> Calls:
    return {name: partial(portfolio.optimize, market.prices, estimator=name) for name in ESTIMATORS}


def decision_calls(market: Market, objective: str, names: Sequence[str]) -> Calls:
    own, known = objectives(market)[objective], limits(market)
    keys = {
        name: {key: value for each in name.split(", ") for key, value in known[each].items()}
        for name in names
    }
    return {name: partial(portfolio.optimize, market.prices, **own | keys[name]) for name in names}


class OutOfTime(BaseException):
    """No handler in the library catches it."""


def give_up(*_: object) -> None:
    raise OutOfTime


def seconds(call: Callable[[], object]) -> str:
    start = time.process_time()
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        call()
    except (InputError, InfeasibleError):
        return "refused"
    except OutOfTime:
        return f"over {MOST_SECONDS}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return f"{time.process_time() - start:.2f}"


def print_times(title: str, columns: Mapping[str, Calls]) -> None:
    times = {column: {row: seconds(call) for row, call in calls.items()} for column, calls in columns.items()}
    print_table(title, pd.DataFrame(times).rename_axis("Seconds"))


def by_size(title: str, calls: Callable[[Market], Calls], folder: Path) -> None:
    for call in calls(market_of(folder, SIZES[0])).values():
        seconds(call)  # Imports are done on first use.
    print_times(title, {f"{size} assets": calls(market_of(folder, size)) for size in SIZES})


def functions(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        by_size(
            "Functions", lambda market: function_calls(market, Path(tempfile.mkdtemp(dir=scratch))), folder
        )


def estimators(folder: Path) -> None:
    by_size("`optimize`, by estimator", estimator_calls, folder)


def decisions(size: int, folder: Path) -> None:
    small, market = market_of(folder, SIZES[0]), market_of(folder, size)
    for objective in objectives(small):
        seconds(decision_calls(small, objective, ["risk_target"])["risk_target"])
    names, chosen = [*limits(market), *PAIRS], list(objectives(market))
    if size == SIZES[-1]:
        names, chosen = list(limits(market)), list(LARGE_OBJECTIVES)
    columns = {objective: decision_calls(market, objective, names) for objective in chosen}
    print_times(f"`optimize` on {size} assets, by limit and objective", columns)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {f"decisions-{size}": partial(decisions, size) for size in SIZES}
    run_study(__doc__, {"functions": functions, "estimators": estimators, **parts})
