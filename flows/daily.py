"""The daily job."""

from datetime import date
from pathlib import Path

from prefect import flow
from prefect.states import State

from flows.running import final_state, run_portfolio
from portfolio.service.job import daily_jobs
from portfolio.service.workspace import Workspace


@flow(name="daily-job", persist_result=False)
def daily_job(
    config: str | None = None,
    portfolio: str | None = None,
    calendar: str | None = None,
    as_of: date | None = None,
) -> State:
    """Fetch prices, bring track records up to date, and rebalance what is due.

    Args:
        config: The configuration file.
        portfolio: Only this portfolio.
        calendar: Only the portfolios on this exchange's calendar.
        as_of: The day to run for. Leave it empty for the last close.
    """
    workspace = Workspace.open(Path(config) if config else None)
    return final_state([run_portfolio(job) for job in daily_jobs(workspace, portfolio, calendar, as_of)])
