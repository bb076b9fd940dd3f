"""`hrp`, `max_diversification` and risk budgets beside the peers, and their forecasts beside realised risk.

Needs the `peers` dependency group. Run with OPENBLAS_NUM_THREADS=1 and POLARS_MAX_THREADS=1.
Times are taken as in `peer_speed`, on windows of 1,000 days. 2,000 assets are made up.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import pandas as pd
import polars as pl
import pyhrp
from skfolio.moments import LedoitWolf
from skfolio.optimization import MaximumDiversification, RiskBudgeting
from skfolio.prior import EmpiricalPrior
from sklearn.covariance import ledoit_wolf

import portfolio
from benchmarks.peer_speed import Problem, measure, time_ours
from benchmarks.study import gapless, print_table, read_panel, run_study
from portfolio.covariance import DEFAULT_ESTIMATOR
from portfolio.units import Vector

WINDOW = 1000
SIZES = (20, 80, 450)
LARGE = 2000


def pyhrp_from_prices(returns: pd.DataFrame, _current: Vector) -> Vector:
    """As its documentation shows."""
    prices = np.vstack([np.ones(returns.shape[1]), np.cumprod(1 + returns.to_numpy(), axis=0)])
    root = pyhrp.hrp(pl.DataFrame(prices, list(returns.columns)))
    return np.array([root.portfolio[ticker] for ticker in returns.columns])


def pyhrp_from_parts(returns: pd.DataFrame, _current: Vector, linkage: str = "ward") -> Vector:
    """Its quickest use: numpy gives it the matrices, so it neither computes returns nor looks for gaps."""
    covariance, tickers = np.cov(returns.to_numpy().T), list(returns.columns)
    volatilities = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(volatilities, volatilities)
    tree = pyhrp.build_tree(pl.DataFrame(correlation, tickers), method=linkage)
    root = pyhrp.risk_parity(tree.root, pl.DataFrame(covariance, tickers))
    return np.array([root.portfolio[ticker] for ticker in tickers])


def skfolio_diversification(returns: pd.DataFrame, _current: Vector) -> Vector:
    return MaximumDiversification(prior_estimator=_prior()).fit(returns).weights_


def cvxpy_diversification(returns: pd.DataFrame, _current: Vector) -> Vector:
    covariance = 1e4 * ledoit_wolf(returns)[0]
    scaled = cp.Variable(len(covariance), nonneg=True)
    variance = cp.quad_form(scaled, cp.psd_wrap(covariance))
    cp.Problem(cp.Minimize(variance), [np.sqrt(covariance.diagonal()) @ scaled == 1]).solve(cp.PIQP)
    return np.asarray(scaled.value / scaled.value.sum())


def skfolio_budgets(returns: pd.DataFrame, _current: Vector) -> Vector:
    return (
        RiskBudgeting(risk_budget=_budgets(returns).to_numpy(), prior_estimator=_prior())
        .fit(returns)
        .weights_
    )


def cvxpy_budgets(returns: pd.DataFrame, _current: Vector) -> Vector:
    scaled = cp.Variable(returns.shape[1])
    variance = cp.quad_form(scaled, cp.psd_wrap(1e4 * ledoit_wolf(returns)[0]))
    barrier = returns.shape[1] * _budgets(returns).to_numpy() @ cp.log(scaled)
    cp.Problem(cp.Minimize(variance / 2 - barrier)).solve(cp.CLARABEL)
    return np.asarray(scaled.value / scaled.value.sum())


def _prior() -> EmpiricalPrior:
    return EmpiricalPrior(covariance_estimator=LedoitWolf())


def _budgets(table: pd.DataFrame) -> pd.Series:
    parts = pd.Series(1.0 + np.arange(table.shape[1]) % 5, table.columns)
    return parts / parts.sum()


def hrp(_prices: pd.DataFrame) -> tuple[dict[str, Any], dict[str, Any]]:
    peers = {"pyhrp": pyhrp_from_prices, "pyhrp, given the matrices": pyhrp_from_parts}
    return {"objective": "hrp", "estimator": "sample"}, peers


def diversification(_prices: pd.DataFrame) -> tuple[dict[str, Any], dict[str, Any]]:
    peers = {"skfolio": skfolio_diversification, "cvxpy with PIQP": cvxpy_diversification}
    return {"objective": "max_diversification"}, peers


def budgets(prices: pd.DataFrame) -> tuple[dict[str, Any], dict[str, Any]]:
    peers = {"skfolio": skfolio_budgets, "cvxpy with Clarabel": cvxpy_budgets}
    return {"objective": "risk_parity", "risk_budgets": _budgets(prices)}, peers


Case = Callable[[pd.DataFrame], tuple[dict[str, Any], dict[str, Any]]]


def _stocks(folder: Path) -> pd.DataFrame:
    return gapless(read_panel(folder, "sp500_close"), "2013", "2025")


def _made_up() -> pd.DataFrame:
    """A market and 20 sectors, with a year of rebalances."""
    rng, days = np.random.default_rng(0), WINDOW + 253
    returns = rng.normal(0, 0.008, (days, 1)) * rng.uniform(0.4, 1.5, LARGE)
    returns += rng.normal(0, 0.005, (days, 20))[:, rng.integers(20, size=LARGE)]
    returns += rng.normal(size=(days, LARGE)) * rng.uniform(0.006, 0.02, LARGE)
    tickers = [f"S{number}" for number in range(LARGE)]
    return pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), pd.bdate_range("2015", periods=days), tickers)


def _timed(case: Case, prices: pd.DataFrame, **effort: int) -> Iterator[dict[str, str]]:
    settings, peers = case(prices)
    settings |= {"window": WINDOW}
    if prices.shape[1] == LARGE:
        peers.pop("skfolio", None)  # It takes minutes.
    rows = measure(Problem(case.__name__, prices.shape[1], settings, peers, **effort), prices)
    by_default, _ = time_ours(prices, settings | {"estimator": DEFAULT_ESTIMATOR})
    return (row | {"With the default estimator": f"{by_default * 1e3:.1f} ms"} for row in rows)


def speed(case: Case, folder: Path) -> None:
    stocks = _stocks(folder)
    rows = [row for size in SIZES for row in _timed(case, stocks.iloc[:, :size], peer_dates=3)]
    print_table(case.__name__, pd.DataFrame(rows).set_index("Problem"))


def large(case: Case, _folder: Path) -> None:
    rows = list(_timed(case, _made_up(), peer_dates=1, rounds=1))
    print_table(case.__name__, pd.DataFrame(rows).set_index("Problem"))


def linkages(folder: Path) -> None:
    rows = []
    for linkage in ("ward", "complete", "average", "single"):
        settings = {"objective": "hrp", "estimator": "sample", "window": WINDOW, "linkage": linkage}
        peers = {"pyhrp": partial(pyhrp_from_parts, linkage=linkage)}
        rows += measure(Problem(linkage, SIZES[-1], settings, peers, rounds=1), _stocks(folder))
    print_table("Linkages", pd.DataFrame(rows).set_index("Problem"))


def forecasts(folder: Path) -> None:
    """Mean realised risk over the mean forecast, with the default estimator and monthly rebalances."""
    stocks, funds = read_panel(folder, "sp500_close"), read_panel(folder, "etf_close")
    markets = {
        "100 US stocks": gapless(stocks, "2000", "2025").iloc[:, ::3].iloc[:, :100],
        "450 US stocks": _stocks(folder).iloc[:, :450],
        "French stocks": read_panel(folder, "cac40_close").loc["2003":],
        "Funds, without bills": funds.drop(columns=["BIL", "SHV"]),
    }
    ratios: dict[str, dict[str, float]] = {}
    for market, prices in markets.items():
        for case in (hrp, diversification, budgets):
            result = portfolio.backtest(prices, **case(prices)[0] | {"estimator": DEFAULT_ESTIMATOR})
            means = result.periods[["forecast_risk", "realized_risk"]].dropna().mean()
            ratios.setdefault(case.__name__, {})[market] = means.iloc[1] / means.iloc[0]
    print_table("Realised over forecast risk", pd.DataFrame(ratios).rename_axis("Market"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    cases = (hrp, diversification, budgets)
    parts = {case.__name__: partial(speed, case) for case in cases}
    parts |= {f"{case.__name__}-large": partial(large, case) for case in cases}
    run_study(__doc__, {**parts, "linkages": linkages, "forecasts": forecasts})
