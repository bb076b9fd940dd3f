"""Writing reports."""

from pathlib import Path
from typing import TYPE_CHECKING

from portfolio.errors import InputError
from portfolio.reports.pages import (
    account_page,
    backtest_page,
    comparison_page,
    frontier_page,
    portfolio_page,
    signals_page,
)
from portfolio.research.backtest import Backtest
from portfolio.research.comparison import Ranking
from portfolio.research.export import write_text
from portfolio.research.frontier import Frontier
from portfolio.research.record import PortfolioRecord
from portfolio.research.signal_report import SignalReport
from portfolio.validation import as_path, wrong_type

if TYPE_CHECKING:
    from portfolio.service.api import Live


def report(
    result: "Backtest | Ranking | Frontier | SignalReport | PortfolioRecord | Live",
    path: Path | str,
    *,
    name: str = "Portfolio",
    simulated: bool = False,
) -> None:
    """Write a result as one HTML file, with its charts, that needs no other file and no network.

    result: What `backtest`, `compare`, `frontier`, `signal_report` or `live` returns.
    path: The file to write. One that exists is replaced.
    name: The report's title.
    simulated: Marks the report as made from simulated prices.
    """
    path = as_path("path", path)
    if not isinstance(name, str):
        raise wrong_type("name", "text", name)
    if not isinstance(simulated, bool):
        raise wrong_type("simulated", "True or False", simulated)
    if isinstance(result, Backtest):
        write_text(path, backtest_page(result, name, simulated))
    elif isinstance(result, Ranking):
        write_text(path, comparison_page(result, name, simulated))
    elif isinstance(result, Frontier):
        write_text(path, frontier_page(result, name, simulated))
    elif isinstance(result, SignalReport):
        write_text(path, signals_page(result, name, simulated))
    elif isinstance(result, PortfolioRecord):
        write_text(path, portfolio_page(result, name))
    else:
        write_text(path, _live_page(result, name))


def _live_page(result: object, name: str) -> str:
    # Research alone has no need of the database's modules.
    from portfolio.service.api import Live

    if not isinstance(result, Live):
        raise InputError(
            "report takes what backtest, compare, frontier, signal_report or live returns, "
            f"not a {type(result).__name__}."
        )
    name = result.name if name == "Portfolio" else name
    if result.is_account:
        return account_page(result, name, result.workspace.config.prices.feed.source.simulated)
    return portfolio_page(result.record(), name)
