"""Research from Python. Other keywords are a portfolio's keys, and those of `decision.api.prepare`."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from portfolio.decision import Decision
from portfolio.decision.api import Day, Prices, held_vector, parse_span, prepare, row_as_of
from portfolio.errors import InputError
from portfolio.memory import explaining_memory
from portfolio.research.backtest import Backtest, run_backtest
from portfolio.research.capacity import Capacity, checked_capitals, run_capacity
from portfolio.research.comparison import Ranking, plan_comparison, run_comparison
from portfolio.research.comparison.candidates import tickers_brought
from portfolio.research.frontier import DEFAULT_POINTS, FRONTIER_OBJECTIVES, Frontier, efficient_frontier
from portfolio.research.risk import Positions, Risk, asked_of, risk_of
from portfolio.research.signal_report import SignalReport, report_on_signals, signal_rows
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.configuration import PortfolioConfig
from portfolio.validation import require_callback

if TYPE_CHECKING:
    from portfolio.research.network import MarketNetwork


@explaining_memory()
def backtest(
    prices: Prices,
    *,
    start: Day | None = None,
    end: Day | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Backtest:
    """Walk forward from a first decision on `start`, as the job would."""
    require_callback("on_progress", on_progress)
    market, strategy = prepare(prices, end, **settings)
    result = run_backtest(market, strategy, *parse_span(start, end), on_progress)
    for warning in result.warnings:
        logging.getLogger(__name__).warning(warning)
    return result


@explaining_memory()
def compare(
    prices: Prices,
    *,
    objectives: Sequence[Any] = (),
    estimators: Sequence[Any] = (),
    windows: Sequence[int] = (),
    mandates: Sequence[str] = (),
    measure: str | None = None,
    start: Day | None = None,
    end: Day | None = None,
    workers: int | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Ranking:
    """Backtest every combination of the lists on the same days, and rank by `measure`.

    By default that is every estimator, and realised risk.
    """
    require_callback("on_progress", on_progress)
    folders = [Path.cwd()]
    keys = {"objectives": objectives, "estimators": estimators, "windows": windows, "mandates": mandates}
    given = CompareSettings.parse({**keys, "measure": measure}, code_folders=folders)
    # As on the command line, each list that is given replaces that of the portfolio's `compare` table.
    table = PortfolioConfig.parse({"compare": settings.get("compare")}, code_folders=folders).compare
    lists = CompareSettings.parse(dict(table or {}) | {key: values for key, values in given if values})
    settings["compare"] = lists
    market, strategy = prepare(prices, end, tickers_brought(lists), **settings)
    plan = plan_comparison(market, strategy, lists, *parse_span(start, end))
    return run_comparison(plan, workers, on_progress)


@explaining_memory()
def frontier(
    prices: Prices,
    *,
    points: int = DEFAULT_POINTS,
    as_of: Day | None = None,
    current: Mapping[str, float] | pd.Series | None = None,
    **settings: Any,
) -> Frontier:
    """The least risk within the limits at `points` expected returns. The rest is as for `optimize`."""
    market, strategy = prepare(prices, as_of, **{"compare": {"objectives": FRONTIER_OBJECTIVES}, **settings})
    day, held = row_as_of(market.history.days, as_of), held_vector(market, strategy, current)
    result = efficient_frontier(market, day, strategy, held, points)
    for warning in result.warnings:
        logging.getLogger(__name__).warning("In doubt: %s", warning)
    return result


@explaining_memory()
def capacity(
    prices: Prices,
    *,
    capitals: Iterable[float] = (),
    start: Day | None = None,
    end: Day | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Capacity:
    """Backtest at each size of the fund. By default, from a tenth of `capital` to ten times it."""
    require_callback("on_progress", on_progress)
    sizes = checked_capitals(capitals)
    if sizes:
        settings["capital"] = sizes[0]
    market, strategy = prepare(prices, end, **settings)
    return run_capacity(market, strategy, sizes, parse_span(start, end), on_progress)


@explaining_memory()
def risk(
    prices: Prices | Decision,
    weights: Mapping[str, float] | pd.Series | None = None,
    *,
    as_of: Day | None = None,
    shocks: Mapping[str, Any] | None = None,
    capital: float | None = None,
    **settings: Any,
) -> Risk:
    """What any `weights` can lose, as known on `as_of`. Or pass a decision alone, for its targets."""
    if isinstance(prices, Decision):
        if weights is not None or as_of is not None or settings:
            raise InputError("A decision has its own weights, day and settings. Give only shocks or capital.")
        market, strategy = prices.market, prices.strategy
        asked, capital = asked_of(strategy, shocks, capital)
        return risk_of(
            Positions(market, prices.day, strategy, prices.targets, value=capital), asked, market, "targets"
        )
    if weights is None:
        raise InputError("weights: pass them by ticker, such as {'AAPL': 0.6, 'XOM': 0.4}.")
    market, strategy = prepare(prices, as_of, **settings)
    asked, capital = asked_of(strategy, shocks, capital)
    try:
        held = held_vector(market, strategy, weights)
    except InputError as error:
        raise InputError(str(error).replace("current:", "weights:", 1)) from None
    day = row_as_of(market.history.days, as_of)
    return risk_of(
        Positions(market, day, strategy, held, chosen=False, value=capital), asked, market, "weights"
    )


@explaining_memory()
def signal_report(
    prices: Prices,
    *,
    horizons: Sequence[int] | None = None,
    start: Day | None = None,
    end: Day | None = None,
    **settings: Any,
) -> SignalReport:
    """How well each of the `signals` foretold the returns of the next `horizons` days."""
    reads_signals = {"objective": "mean_variance", "expected_returns": "signal"}
    market, strategy = prepare(
        prices, end, **settings if "objective" in settings else reads_signals | settings
    )
    return report_on_signals(market, strategy, *signal_rows(market, *parse_span(start, end)), horizons)


@explaining_memory()
def network(
    prices: Prices,
    *,
    as_of: Day | None = None,
    theta: float | None = None,
    level: int | None = None,
    **settings: Any,
) -> "MarketNetwork":
    """The market's structure under correlation and signature similarity, over the window up to `as_of`."""
    from portfolio.research.network import market_network

    market, strategy = prepare(prices, as_of, **settings)
    day = row_as_of(market.history.days, as_of)
    return market_network(market, strategy, day, theta=theta, level=level)
