"""Writing reports."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from portfolio.errors import InputError
from portfolio.reports.pages import (
    account_page,
    comparison_page,
    frontier_page,
    portfolio_page,
    signals_page,
)
from portfolio.research.backtest import Backtest
from portfolio.research.comparison import Ranking
from portfolio.research.export import write_text
from portfolio.research.frontier import Frontier
from portfolio.research.record import PortfolioRecord, backtest_record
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
    write_text(path, _page(result, name, simulated))


def _page(result: object, name: str, simulated: bool) -> str:
    if isinstance(result, Backtest):
        return portfolio_page(backtest_record(result, simulated), name)
    if isinstance(result, Ranking):
        return comparison_page(result, name, simulated)
    if isinstance(result, Frontier):
        return frontier_page(result, name, simulated)
    if isinstance(result, SignalReport):
        return signals_page(result, name, simulated)
    if isinstance(result, PortfolioRecord):
        return portfolio_page(replace(result, simulated=simulated or result.simulated), name)
    # Research alone has no need of the database's modules.
    from portfolio.service.api import Live

    if not isinstance(result, Live):
        raise InputError(
            "report takes what backtest, compare, frontier, signal_report or live returns, "
            f"not a {type(result).__name__}."
        )
    name = result.name if name == "Portfolio" else name
    if result.is_account:
        return account_page(result, name, simulated or result.workspace.config.prices.feed.source.simulated)
    return _page(result.record(), name, simulated)
