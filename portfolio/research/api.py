"""Research from Python. Other keywords are a portfolio's keys."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from portfolio.decision import Decision
from portfolio.decision.arguments.days import Day, parse_span, row_as_of
from portfolio.decision.arguments.held import held_vector
from portfolio.decision.arguments.market import Prices, portfolio_keywords, prepare
from portfolio.errors import InputError
from portfolio.memory import explaining_memory
from portfolio.research.backtest import Backtest, run_backtest
from portfolio.research.capacity import Capacity, checked_capitals, run_capacity
from portfolio.research.comparison import Ranking, plan_comparison, run_comparison
from portfolio.research.comparison.candidates import tickers_brought
from portfolio.research.frontier import DEFAULT_POINTS, FRONTIER_OBJECTIVES, Frontier, efficient_frontier
from portfolio.research.risk import Positions, Risk, risk_of, risk_settings_and_capital
from portfolio.research.signal_report import SignalReport, report_on_signals, signal_rows
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.configuration import PortfolioConfig
from portfolio.validation import require_callback

if TYPE_CHECKING:
    from portfolio.research.network import MarketNetwork


@portfolio_keywords
@explaining_memory()
def backtest(
    prices: Prices,
    *,
    start: Day | None = None,
    end: Day | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Backtest:
    """Walk through the prices day by day, and do what the job would have done.

    Each decision sees only what was known on its day. Returns are net of trading and borrowing costs.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    start: The day of the first decision. By default, the first day with a full window.
    end: The last day, by default that of the prices.
    on_progress: A function that is called with the share of the work done, from 0 to 1.
    """
    require_callback("on_progress", on_progress)
    market, strategy = prepare(prices, end, **settings)
    result = run_backtest(market, strategy, *parse_span(start, end), on_progress)
    for warning in result.warnings:
        logging.getLogger(__name__).warning(warning)
    return result


@portfolio_keywords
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
    """Backtest every combination of the lists on the same days, and rank the candidates.

    The ranking says whether the leader's lead is more than noise. With no list, it ranks every estimator.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    objectives: Names, or tables of `name` and the keys that hold for that objective alone.
    estimators: Names, or tables of `name` and options.
    windows: Lengths of the window, in trading days.
    mandates: Names. The candidates of each are ranked apart.
    measure: What ranks them, such as "sharpe_ratio" or "max_drawdown". By default, realised risk.
    start: The day of the first decision.
    end: The last day, by default that of the prices.
    workers: How many processes share the backtests.
    on_progress: A function that is called with the share of the work done, from 0 to 1.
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


@portfolio_keywords
@explaining_memory()
def frontier(
    prices: Prices,
    *,
    points: int = DEFAULT_POINTS,
    as_of: Day | None = None,
    current: Mapping[str, float] | pd.Series | None = None,
    **settings: Any,
) -> Frontier:
    """Find the least risk for each expected return, within the portfolio's limits.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    points: How many portfolios to find, from the least risk to the highest return.
    as_of: The day to work on, by default the last. No later price is seen.
    current: The weights held, as fractions by ticker. Without it, the portfolio is bought from cash.
    """
    market, strategy = prepare(prices, as_of, **{"compare": {"objectives": FRONTIER_OBJECTIVES}, **settings})
    day, held = row_as_of(market.history.days, as_of), held_vector(market, strategy, current)
    result = efficient_frontier(market, day, strategy, held, points)
    for warning in result.warnings:
        logging.getLogger(__name__).warning("In doubt: %s", warning)
    return result


@portfolio_keywords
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
    """Backtest at several sizes of the fund, to see where costs and caps by volume eat the return.

    It needs `volume`, and `impact` or a cap by volume.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    capitals: The sizes, in the base currency. By default, from a tenth of `capital` to ten times it.
    start: The day of the first decision. By default, the first day with a full window.
    end: The last day, by default that of the prices.
    on_progress: A function that is called with the share of the work done, from 0 to 1.
    """
    require_callback("on_progress", on_progress)
    sizes = checked_capitals(capitals)
    if sizes:
        settings["capital"] = sizes[0]
    market, strategy = prepare(prices, end, **settings)
    return run_capacity(market, strategy, sizes, parse_span(start, end), on_progress)


@portfolio_keywords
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
    """Find what some weights can lose: their forecast risk, value at risk, past crises and shocks.

    prices: Adjusted closes, dates by tickers. Or pass a decision alone, for the risk of its targets.
    weights: Fractions of the portfolio, by ticker.
    as_of: The day to work on, by default the last. Only the replays of later crises see later prices.
    shocks: Scenarios by name, such as `{"Crash": {"market": -0.2}}`.
    capital: The portfolio's value, for losses in money and, with `volume`, the days to sell.
    """
    if isinstance(prices, Decision):
        if weights is not None or as_of is not None or settings:
            raise InputError("A decision has its own weights, day and settings. Give only shocks or capital.")
        market, strategy = prices.market, prices.strategy
        asked, capital = risk_settings_and_capital(strategy, shocks, capital)
        targets = Positions(market, prices.day, strategy, prices.targets, value=capital)
        return risk_of(targets, asked, market, "targets")
    if weights is None:
        raise InputError("weights: pass them by ticker, such as {'AAPL': 0.6, 'XOM': 0.4}.")
    market, strategy = prepare(prices, as_of, **settings)
    asked, capital = risk_settings_and_capital(strategy, shocks, capital)
    held, day = held_vector(market, strategy, weights, key="weights"), row_as_of(market.history.days, as_of)
    return risk_of(
        Positions(market, day, strategy, held, chosen=False, value=capital), asked, market, "weights"
    )


@portfolio_keywords
@explaining_memory()
def signal_report(
    prices: Prices,
    *,
    horizons: Sequence[int] | None = None,
    start: Day | None = None,
    end: Day | None = None,
    **settings: Any,
) -> SignalReport:
    """Measure how well each of the `signals` foretold the returns that followed.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    horizons: The spans of those returns, in trading days.
    start: The first day whose signals count.
    end: The last day, by default that of the prices.
    """
    reads_signals = {"objective": "mean_variance", "expected_returns": "signal"}
    market, strategy = prepare(
        prices, end, **settings if "objective" in settings else reads_signals | settings
    )
    return report_on_signals(market, strategy, *signal_rows(market, *parse_span(start, end)), horizons)


@portfolio_keywords
@explaining_memory()
def network(
    prices: Prices,
    *,
    as_of: Day | None = None,
    theta: float | None = None,
    level: int | None = None,
    **settings: Any,
) -> "MarketNetwork":
    """Describe the market as a graph, by correlation and by the similarity of path signatures.

    It covers the tickers that a decision could buy, over that decision's window.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    as_of: The day to work on, by default the last. No later price is seen.
    theta: The standard errors that a pair's similarity must reach for the graph to join the pair.
    level: The depth at which each path's signature is cut off.
    """
    from portfolio.research.network import market_network

    market, strategy = prepare(prices, as_of, **settings)
    day = row_as_of(market.history.days, as_of)
    return market_network(market, strategy, day, theta=theta, level=level)
