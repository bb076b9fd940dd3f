"""The default risk model against its peers, and the forecast against the risk that followed.

    python -m benchmarks.risk_model DATA_FOLDER [--part NAME]

Needs the `peers` dependency group. Every run offers 1,000 days, rebalances every 21 and has no lag or cost.
"""

import math
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from skfolio.datasets import load_factors_dataset, load_sp500_dataset
from skfolio.moments import EWCovariance, RegimeAdjustedEWCovariance

from benchmarks.estimator_speed import sector_returns
from benchmarks.study import print_table, read_panel, run_study
from portfolio.covariance import DEFAULT_ESTIMATOR, ESTIMATORS, estimate_covariance
from portfolio.covariance.model import Estimate
from portfolio.covariance.registry import Entry
from portfolio.covariance.window import Window
from portfolio.decision.arguments.market import prepare
from portfolio.research.backtest import Backtest
from portfolio.research.criteria import RISK
from portfolio.research.significance import gaps_between
from portfolio.research.walk import Walk, walk_together
from portfolio.settings.strategy import Strategy
from portfolio.units import TRADING_DAYS

HISTORY_DAYS = 1000
COMMON = {"window": HISTORY_DAYS, "schedule": 21, "execution_lag": 0, "cost_bps": 0}
MINIMUM_VARIANCE: dict[str, dict[str, Any]] = {
    "long only": {},
    "short selling": {"mandate": "long_short", "max_gross": math.inf},
}
MANDATES = MINIMUM_VARIANCE | {
    "long_short": {"mandate": "long_short"},
    "beta_neutral": {"mandate": "beta_neutral", "max_gross": 8},
    "market_neutral": {"mandate": "market_neutral"},
    "max_sharpe": {"objective": "max_sharpe"},
    "risk_parity": {"objective": "risk_parity"},
    "equal_weight": {"objective": "equal_weight"},
}
RIVALS = {
    "Ledoit-Wolf": {"estimator": "ledoit_wolf", "window": 500},
    "EW": {"estimator": "skfolio_ew"},
    "Regime": {"estimator": "skfolio_regime"},
}
# The day of the month moves a result by more than most models differ, so runs start on each of these days.
DELAYS = (0, 5, 10, 15)
MODELS = {
    DEFAULT_ESTIMATOR: DEFAULT_ESTIMATOR,
    "adaptive": "adaptive",
    "ewma": "ewma",
    "ewma, 120": {"name": "ewma", "half_life": 120},
}
_UNSEEN_FUNDS = ["TQQQ", "UPRO", "TMF", "SSO", "SVXY", "NUGT", "UCO", "MINT", "USFR", "TFLO", "BNDX"]
OWN_ESTIMATORS = list(ESTIMATORS)


def skfolio_ew(window: Window) -> Estimate:
    return Estimate(EWCovariance(half_life=60).fit(window.returns).covariance_, shrinkage=0.0)


def skfolio_regime(window: Window) -> Estimate:
    peer = RegimeAdjustedEWCovariance(half_life=40, corr_half_life=250)
    return Estimate(peer.fit(window.returns).covariance_, shrinkage=0.0)


def complete(prices: pd.DataFrame) -> pd.DataFrame:
    return prices.ffill(limit=3).dropna(axis="columns")


def without_spikes(prices: pd.DataFrame) -> pd.DataFrame:
    """With hindsight, drop each price that is off its week's median by a factor of 1.5."""
    ratio = prices / prices.rolling(5, center=True, min_periods=1).median()
    return prices.where((ratio < 3 / 2) & (ratio > 2 / 3))


def main_test(folder: Path, first_column: int = 0) -> pd.DataFrame:
    return complete(read_panel(folder, "sp500_close").loc["2003":]).iloc[:, first_column::2]


def other_markets(folder: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Unless dropped, gaps and bad prices are left to the product."""
    yield "nyse90", read_panel(folder, "nyse90_close")
    yield "cac40", read_panel(folder, "cac40_close").loc["2000":]
    yield "india", read_panel(folder, "india_close")
    yield "india without spikes", without_spikes(read_panel(folder, "india_close")).iloc[:, ::2]
    yield "sp500 to 2006", complete(read_panel(folder, "sp500_close").loc[:"2006"]).iloc[:, ::3]
    yield "2008 members", read_panel(folder, "sp500_2008members_close").iloc[:, ::5]
    for size in (10, 20, 40):
        yield "drawn from the main test", main_test(folder).sample(size, axis="columns", random_state=size)
    yield "US shares to 2002", load_sp500_dataset().loc[:"2002"]
    yield "factor ETFs", load_factors_dataset()


def share_markets(folder: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "tuning", main_test(folder, 1)
    yield "main test", main_test(folder)
    yield from other_markets(folder)


def unseen_markets(folder: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Nothing was chosen or changed after a look at these."""
    shares = read_panel(folder, "sp500_close")
    yield (
        "listed after 2003",
        complete(shares.drop(columns=complete(shares.loc["2003":]).columns).loc["2013":]),
    )
    yield "other 2008 members", read_panel(folder, "sp500_2008members_close").iloc[:, 2::5]
    yield "other Indian shares", without_spikes(read_panel(folder, "india_close")).iloc[:, 1::2]
    special = read_panel(folder, "etf_special_close")
    yield "leveraged and cash-like funds", special.loc["2014-03":, _UNSEEN_FUNDS]


def fund_markets(folder: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    funds, special = read_panel(folder, "etf_close"), read_panel(folder, "etf_special_close")
    without_bills = funds.drop(columns=["BIL", "SHV"])
    yield "funds", without_bills
    yield "riskier funds", without_bills.drop(columns=["SHY", "IEI", "MBB", "UUP", "FXE", "FXY"])
    yield "funds, held from 2022", without_bills.loc["2018":]
    yield "funds with bills", funds
    others = ["VTSAX", "VBTLX", "VFIAX", "AQMNX", "SGENX", "EMB", "MUB", "BND", "VTI", "VXUS", "IVV", "VOO"]
    yield "other funds", special.loc["2011-02":, [*others, "IAU"]]


def backtests(
    prices: pd.DataFrame, runs: Mapping[Any, dict[str, Any]], delay: int = 0
) -> dict[Any, Backtest]:
    """What `portfolio.backtest` gives for each run, with every matrix estimated once."""
    screened, _ = prepare(prices)
    rows = (HISTORY_DAYS + delay, len(screened.history.days) - 1)
    walks = {key: Walk(screened, Strategy.parse(COMMON | settings), *rows) for key, settings in runs.items()}
    walk_together(list(walks.values()))
    return {key: Backtest(walk) for key, walk in walks.items()}


def risk_and_turnover(result: Backtest) -> str:
    return f"{result.summary['realized_risk']:.2%} / {result.summary['turnover']:.2f}"


def against_rivals(market: str, prices: pd.DataFrame) -> Iterator[dict[str, str]]:
    ESTIMATORS.update(skfolio_ew=Entry(skfolio_ew), skfolio_regime=Entry(skfolio_regime))
    models = {DEFAULT_ESTIMATOR: {"estimator": DEFAULT_ESTIMATOR}} | RIVALS
    runs = {
        (mandate, name): rules | models[name]
        for mandate, rules in MINIMUM_VARIANCE.items()
        for name in models
    }
    results = backtests(prices, runs)
    for mandate in MINIMUM_VARIANCE:
        best = min(RIVALS, key=lambda name: results[mandate, name].summary["realized_risk"])
        pair = pd.concat(
            [results[mandate, name].returns for name in (DEFAULT_ESTIMATOR, best)], axis=1
        ).dropna()
        gaps = gaps_between(pair.std().to_numpy() * TRADING_DAYS**0.5, pair.to_numpy(), RISK, TRADING_DAYS)
        lead, margin = 100 * (gaps.gap[1] - gaps.gap[0]), 100 * (gaps.high - gaps.gap).max()
        yield {
            "Market": f"{market} ({prices.shape[1]})",
            "Mandate": mandate,
            **{name: risk_and_turnover(results[mandate, name]) for name in models},
            "Lead": f"{lead:+.2f} ± {margin:.2f}",
        }


def print_rivals(markets: Iterable[tuple[str, pd.DataFrame]]) -> None:
    rows = [row for market, prices in markets for row in against_rivals(market, prices)]
    print_table("Risk / turnover, and the lead over the best rival", pd.DataFrame(rows).set_index("Market"))


def over_days_of_month(
    market: str, prices: pd.DataFrame, models: Mapping[str, Any]
) -> Iterator[dict[str, str]]:
    """Mean risk / mean turnover, and the first model's risk against the second's."""
    runs = {
        (mandate, name): rules | {"estimator": estimator}
        for mandate, rules in MINIMUM_VARIANCE.items()
        for name, estimator in models.items()
    }
    figures: dict[Any, list[list[float]]] = {key: [] for key in runs}
    for delay in DELAYS:
        for key, result in backtests(prices, runs, delay).items():
            figures[key].append([result.summary["realized_risk"], result.summary["turnover"]])
    for mandate in MINIMUM_VARIANCE:
        means = {name: np.mean(figures[mandate, name], axis=0) for name in models}
        first, second, *_ = (risk for risk, _ in means.values())
        yield {
            "Market": f"{market} ({prices.shape[1]})",
            "Mandate": mandate,
            **{name: f"{100 * risk:#.4g}% / {turnover:.3f}" for name, (risk, turnover) in means.items()},
            "Change": f"{first / second - 1:+.1%}",
        }


def print_means(markets: Iterable[tuple[str, pd.DataFrame]], models: Mapping[str, Any]) -> None:
    rows = [row for market, prices in markets for row in over_days_of_month(market, prices, models)]
    print_table("Risk / turnover, over four days of the month", pd.DataFrame(rows).set_index("Market"))


def windows(folder: Path) -> None:
    prices, rows = main_test(folder), {}
    for window in (60, 250, 500):
        runs = {
            f"{name}, {mandate}": rules | {"estimator": name, "window": window}
            for mandate, rules in MINIMUM_VARIANCE.items()
            for name in (DEFAULT_ESTIMATOR, "ledoit_wolf")
        }
        rows[window] = {key: risk_and_turnover(run) for key, run in backtests(prices, runs).items()}
    print_table("The main test on shorter windows", pd.DataFrame(rows).T.rename_axis("Window"))


def duplicates(folder: Path) -> None:
    funds, special = read_panel(folder, "etf_close"), read_panel(folder, "etf_special_close")
    pair = funds[["SPY"]].join(special["VOO"]).loc["2015-06":"2024-03"]
    shares = read_panel(folder, "sp500_close").loc["2015-06":].dropna(axis="columns").iloc[:, :450]
    companies = {
        "none": funds[[]],
        "a bitcoin fund": special[["GBTC"]],
        "leveraged funds and copies": special[["GBTC", "TQQQ", "SQQQ", "UPRO", "SH", "IVV", "VTI"]],
        "37 funds": funds.drop(columns="SPY"),
        "450 shares": shares,
    }
    rows = {}
    for company, prices in companies.items():
        returns = pair.join(prices).pct_change(fill_method=None).iloc[1:]
        for estimator in (DEFAULT_ESTIMATOR, "adaptive"):
            rows[company, estimator] = tracking_error_ratios(returns, estimator)
    title = "SPY against VOO: the modelled tracking error over the true one"
    print_table(title, pd.DataFrame(rows).T.rename_axis(["Beside", "Estimator"]))


def tracking_error_ratios(returns: pd.DataFrame, estimator: str) -> dict[str, float]:
    """Once a month, against the window's own figure and against the month that followed."""
    figures, hedge, spread = [], np.array([1.0, -1.0]), returns["SPY"] - returns["VOO"]
    for end in range(HISTORY_DAYS, len(returns) - 21, 21):
        window = slice(end - HISTORY_DAYS, end)
        block = estimate_covariance(returns.iloc[window], estimator).to_numpy()[:2, :2]
        figures.append([hedge @ block @ hedge, spread.iloc[window].var(), spread.iloc[end : end + 21].var()])
    modelled, past, realised = np.transpose(figures)
    ratios = np.sqrt(modelled / past)
    return {
        "What followed": math.sqrt(modelled.mean() / realised.mean()),
        "The window, median": float(np.median(ratios)),
        "Least": ratios.min(),
        "Most": ratios.max(),
        "Months within 1.5": np.mean(np.abs(np.log(ratios)) < math.log(1.5)),
    }


def speed(folder: Path) -> None:
    """Processor time for each rebalance of a backtest: the best of five alternating rounds."""
    shares = read_panel(folder, "sp500_close").loc["2016":].dropna(axis="columns").iloc[:, :450]
    made_up = pd.DataFrame(
        np.cumprod(1 + sector_returns(*shares.shape), axis=0), shares.index, shares.columns
    )
    models = [(DEFAULT_ESTIMATOR, 1000), ("adaptive", 1000), ("ledoit_wolf", 1000), ("ledoit_wolf", 500)]
    rows = {}
    for name, prices in {"S&P 500": shares, "made up, no gaps": made_up}.items():
        market, _ = prepare(prices)
        for schedule in (21, 1):
            seconds: dict[tuple[str, int], float] = dict.fromkeys(models, math.inf)
            for estimator, window in models * 5:
                keys = {"estimator": estimator, "window": window, "schedule": schedule, "max_weight": 0.05}
                walk = Walk(market, Strategy.parse(keys), HISTORY_DAYS, HISTORY_DAYS + 48 * schedule)
                started = time.process_time()
                walk_together([walk])
                taken = (time.process_time() - started) / len(walk.decisions)
                seconds[estimator, window] = min(seconds[estimator, window], taken)
            rows[name, schedule] = {
                f"{estimator}, {window}": f"{taken * 1e3:.1f} ms ({seconds[models[0]] / taken:.1f})"
                for (estimator, window), taken in seconds.items()
            }
    title = "One rebalance of 450 assets (the default's time as a multiple)"
    print_table(title, pd.DataFrame(rows).T.rename_axis(["Prices", "Every"]))


def calibration(prices: pd.DataFrame, estimator: str) -> dict[str, str]:
    """Mean realised over mean forecast risk / the standard deviation of returns over their forecast."""
    runs = {name: rules | {"estimator": estimator} for name, rules in MANDATES.items()}
    if "BIL" in prices:
        # It is refused beside a bill fund at the rate of 0 that all these runs share.
        del runs["max_sharpe"]
    cells = dict.fromkeys(MANDATES, "")
    for name, result in backtests(prices, runs).items():
        periods = result.periods.dropna(subset="realized_risk")
        ratio = periods["realized_risk"].mean() / periods["forecast_risk"].mean()
        in_force = result.periods["forecast_risk"].reindex(prices.index).ffill().shift()
        cells[name] = f"{ratio:.2f} / {(result.returns / in_force).std() * math.sqrt(252):.2f}"
    return cells


def forecast_by_estimator(folder: Path) -> None:
    prices = main_test(folder)
    rows = {estimator: calibration(prices, estimator) for estimator in OWN_ESTIMATORS}
    print_table("Forecasts in the main test", pd.DataFrame(rows).T.rename_axis("Estimator"))


def forecast_by_market(folder: Path) -> None:
    rows = {
        f"{market} ({prices.shape[1]})": calibration(prices, DEFAULT_ESTIMATOR)
        for market, prices in chain(share_markets(folder), fund_markets(folder))
        if prices.shape[1] >= 20  # fewer names cannot always be made beta neutral
    }
    print_table(f"Forecasts of {DEFAULT_ESTIMATOR}", pd.DataFrame(rows).T.rename_axis("Market"))


PARTS = {
    "shares": lambda folder: print_means(
        share_markets(folder), {name: name for name in (DEFAULT_ESTIMATOR, "adaptive")}
    ),
    "funds": lambda folder: print_means(fund_markets(folder), MODELS),
    "unseen": lambda folder: print_means(unseen_markets(folder), MODELS),
    "duplicates": duplicates,
    "peers": lambda folder: print_rivals(share_markets(folder)),
    "speed": speed,
    "windows": windows,
    "forecast": forecast_by_estimator,
    "forecast-markets": forecast_by_market,
}

if __name__ == "__main__":
    run_study(__doc__, PARTS)
