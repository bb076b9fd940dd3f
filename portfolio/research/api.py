"""Comparing, mapping and reporting from Python. Other keywords are those of `portfolio.backtest`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from portfolio.api import Day, parse_span, prepare, row_as_of
from portfolio.errors import InputError
from portfolio.files.quotes import Quotes
from portfolio.research.backtest import Backtest
from portfolio.research.comparison import Ranking, plan_comparison, run_comparison
from portfolio.research.export import write_text
from portfolio.settings.comparison import CompareSettings

if TYPE_CHECKING:
    from portfolio.research.network import MarketNetwork


def compare(
    prices: pd.DataFrame | Quotes,
    *,
    estimators: Sequence[Any] = (),
    windows: Sequence[int] = (),
    mandates: Sequence[str] = (),
    start: Day | None = None,
    end: Day | None = None,
    workers: int | None = None,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Ranking:
    """Backtest every combination of the three lists on the same days. By default, every estimator."""
    lists = CompareSettings.parse({"estimators": estimators, "windows": windows, "mandates": mandates})
    evidence, strategy = prepare(prices, **settings)
    plan = plan_comparison(evidence, strategy, lists, *parse_span(start, end))
    return run_comparison(plan, workers, on_progress)


def network(
    prices: pd.DataFrame | Quotes,
    *,
    as_of: Day | None = None,
    theta: float | None = None,
    level: int | None = None,
    **settings: Any,
) -> "MarketNetwork":
    """The market's structure under correlation and signature similarity, over the window up to `as_of`."""
    from portfolio.research.network import market_network

    evidence, strategy = prepare(prices, **settings)
    day = row_as_of(evidence.history.days, as_of)
    return market_network(evidence, strategy, day, theta=theta, level=level)


def report(
    result: Backtest | Ranking, path: Path | str, *, name: str = "Portfolio", simulated: bool = False
) -> None:
    """Write a backtest or a comparison as one self-contained HTML file."""
    from portfolio.reports.pages import backtest_page, comparison_page

    if isinstance(result, Backtest):
        write_text(Path(path), backtest_page(result, name, simulated))
    elif isinstance(result, Ranking):
        write_text(Path(path), comparison_page(result, name, simulated))
    else:
        raise InputError(f"report takes what backtest or compare returns, not a {type(result).__name__}.")
