"""A daily backtest with factors and impact on 450 S&P 500 stocks, beside cvxportfolio.

    python -m benchmarks.impact_backtest DATA_FOLDER

Needs the `peers` dependency group. Our time is a whole `portfolio.backtest`, which reads the tables, screens
the prices, forecasts returns and risk, and checks the weights. cvxportfolio runs its optimiser and simulator,
and is handed each day's expected returns, betas, volatilities and volumes at no charge. The rows differ in
who fits the factor model. The one that cvxportfolio fits is another, so those weights are not compared.
Each time is the best of three alternating rounds.
"""

import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import cvxportfolio as cvx
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import portfolio
from benchmarks.neutral_book import MIXED, market, signals
from benchmarks.study import gapless, print_table, run_study
from portfolio.covariance import FactorRisk
from portfolio.decision import Fitter
from portfolio.research.backtest import Backtest

ASSETS, CAPITAL, AVERSION, HOLDING_DAYS, SPREAD, CAP = 450, 2e8, 5.0, 21, 5e-4, 0.02
FIRST_PRICE, START, END = "2019-01-02", "2023-01-03", "2023-12-29"
PEER_DAYS, ROUNDS = 60, 3


class CostAtFixedCapital(cvx.TransactionCost):
    """cvxportfolio would let the fund's size follow its value."""

    def values_in_time(self, current_portfolio_value: float, **others: Any) -> Any:
        return super().values_in_time(current_portfolio_value=CAPITAL, **others)


class PayingInProportion(cvx.MarketSimulator):
    """cvxportfolio would take costs from cash alone, which leaves the weights a little off their targets."""

    def simulate(self, **day: Any) -> Any:
        holdings, *trades, costs, seconds = super().simulate(**day)
        paid = sum(costs.values())
        holdings.iloc[-1] += paid
        return holdings * (1 - paid / day["h"].sum()), *trades, costs, seconds


def daily_models(ours: Backtest) -> dict[pd.Timestamp, FactorRisk]:
    fitter = Fitter(ours.walk.market)
    fits = (
        fitter.fit(each.day, each.window, each.eligibility.free, each.strategy) for each in ours.decisions
    )
    return {day: fit.to_optimise() for day, fit in zip(ours.weights.index, fits, strict=True)}


def as_tables(models: dict[pd.Timestamp, FactorRisk], tickers: pd.Index) -> dict[str, Any]:
    """As a vendor would give them."""
    names = [f"F{number}" for number in range(max(model.loadings.shape[1] for model in models.values()))]
    exposures = {
        day: pd.DataFrame(100 * model.loadings, tickers, names[: model.loadings.shape[1]])
        for day, model in models.items()
    }
    return {
        "exposures": pd.concat(exposures, names=["date", "ticker"]).fillna(0.0),
        "factor_covariance": pd.DataFrame(1e-4 * np.eye(len(names)), names, names),
        "specific_risk": pd.DataFrame(
            [model.specific**0.5 for model in models.values()], list(models), tickers
        ),
        "units": "daily",
    }


def run_peer(
    ours: Backtest, risk: Any, prices: pd.DataFrame, traded: pd.DataFrame, sectors: pd.Series
) -> tuple[float, pd.DataFrame]:
    """Its time a day, and its weights. A row of its tables is what is known before that row's return."""
    decisions, days, tickers = ours.decisions[:PEER_DAYS], ours.weights.index[:PEER_DAYS], prices.columns

    def by_day(rows: list[Any]) -> pd.DataFrame:
        return pd.DataFrame(np.array(rows), days, tickers)

    returns = prices.pct_change()
    rates = {
        "a": SPREAD,
        "b": 1.0,
        "volume_hat": traded.rolling(21).mean(),
        "sigma": returns.rolling(63).std(),
    }
    objective = (
        cvx.ReturnsForecast(by_day([each.expected_returns / 252 for each in decisions]))
        - AVERSION * risk
        - (1 / HOLDING_DAYS) * CostAtFixedCapital(**rates)
    )
    limits = [
        cvx.FixedFactorLoading(pd.get_dummies(sectors[tickers], dtype=float), 0.0),
        cvx.FixedFactorLoading(by_day([each.betas for each in decisions]), 0.0),
        cvx.MaxWeights(CAP),
        cvx.MinWeights(-CAP),
        cvx.LeverageLimit(2),
    ]
    # In basis points and at this tolerance, its answer is as exact as ours needs it to be.
    exact = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), 1e-8)
    policy = cvx.SinglePeriodOptimization(
        1e4 * objective, limits, include_cash_return=False, solver="CLARABEL", ignore_dpp=True, **exact
    )
    # Its simulator charges by the volumes of the day, so it is given the averages.
    simulator = PayingInProportion(
        returns=returns.shift(-1).iloc[63:-1].assign(USDOLLAR=0.0),
        volumes=rates["volume_hat"].iloc[63:-1],
        costs=[CostAtFixedCapital(SPREAD, 1.0, sigma=rates["sigma"])],
    )
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        result = simulator.backtest(
            policy, days[0], prices.index[prices.index.get_loc(days[-1]) + 1], CAPITAL
        )
    return (time.process_time() - started) / len(days), result.w_plus.loc[days, tickers]


def compare(folder: Path) -> None:
    prices, tables = market(folder)
    prices = gapless(prices, FIRST_PRICE, END)
    # We would pause a ticker after a move the size of a split, and cvxportfolio would not.
    prices = prices.loc[:, prices.pct_change().loc[START:].abs().max() < 0.28].iloc[:, :ASSETS]
    volume, sectors = (
        tables["volume"].loc[prices.index, prices.columns],
        pd.read_csv(tables["groups"], index_col=0)["sector"],
    )
    keys = {
        "mandate": "market_neutral",
        "estimator": "factor",
        "groups": sectors,
        "group_neutral": True,
        "expected_returns": "signal",
        "signal_kind": "score",
        "signals": signals(prices)[MIXED],
        "risk_aversion": AVERSION,
        "max_weight": CAP,
        "volume": volume,
        "capital": CAPITAL,
        "impact": 1.0,
        "holding_period": HOLDING_DAYS,
        "schedule": "daily",
        "execution_lag": 0,
        "start": START,
    }

    def run_ours(**more: Any) -> tuple[float, Backtest]:
        started = time.process_time()
        result = portfolio.backtest(prices, **keys, **more)
        return (time.process_time() - started) / len(result.decisions), result

    run_ours(end="2023-01-20")  # Neither side pays for its imports.
    _, ours = run_ours()
    model = as_tables(daily_models(ours), prices.columns)
    loadings = model["exposures"].stack().unstack("ticker")[prices.columns] / 100
    peer = partial(run_peer, ours, prices=prices, traded=prices * volume, sectors=sectors)
    rounds = []
    for _ in range(ROUNDS):
        handed, ours_handed = run_ours(factor_model=model)
        peer_handed, weights = peer(cvx.FactorModelCovariance(F=loadings, d=model["specific_risk"] ** 2))
        rounds.append(
            (handed, peer_handed, run_ours()[0], peer(cvx.FactorModelCovariance(num_factors=15))[0])
        )
    handed, peer_handed, fitting, peer_fitting = np.min(rounds, axis=0)
    rows = {
        "Both are handed it": (handed, peer_handed, ours_handed),
        "We fit it each day, and cvxportfolio is handed it": (fitting, peer_handed, ours),
        "Each fits its own": (fitting, peer_fitting, None),
    }
    table = [
        [
            1e3 * own,
            1e3 * theirs,
            theirs / own,
            f"{(result.weights - weights).abs().max(axis=None):.0e}" if result else "",
        ]
        for own, theirs, result in rows.values()
    ]
    columns = ["Rebalancer, ms", "cvxportfolio, ms", "Ratio", "Gap"]
    print_table(
        "A day of the backtest",
        pd.DataFrame(table, pd.Index(list(rows), name="The factor model"), columns),
        1,
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        run_study(__doc__, {"daily": compare})
