"""The daily job."""

from datetime import date
from functools import partial

from prefect import flow
from prefect.states import State

from flows.caller import caller
from flows.configuration import open_workspace
from flows.ending import failing_plainly, final_state, subject
from flows.running import fetch_prices, run_in_turn, show
from flows.share import run_on_work_pool
from portfolio.service.running.daily import chosen_spread, daily_requests
from portfolio.service.running.job import Job, Spread


@flow(name="daily-job", flow_run_name=subject, persist_result=False)
@failing_plainly
def daily_job(
    config: str | None = None,
    portfolio: str | None = None,
    calendar: str | None = None,
    as_of: date | None = None,
    workers: int | None = None,
    share_deployment: str | None = None,
) -> State:
    """Fetch prices, bring track records up to date, and rebalance what is due.

    Args:
        config: The configuration file.
        portfolio: Only this portfolio.
        calendar: Only the portfolios on this exchange's calendar.
        as_of: The day to run for. Leave it empty for the last close.
        workers: How many processes share the portfolios. Leave it empty for the configuration's number.
        share_deployment: A deployment, such as daily-share/share, to run `workers` shares on a work pool.
    """
    workspace = open_workspace(config)
    spread: Spread | None = chosen_spread(workspace.config, workers, caller().dask_address)
    if share_deployment:
        count = workspace.config.workers if workers is None else workers
        spread = partial(run_on_work_pool, deployment=share_deployment, config=config, count=count)
    requests = daily_requests(workspace, portfolio, calendar, as_of)
    reports = Job(workspace).run(requests, fetch_prices, spread or run_in_turn)
    show(workspace, reports)
    return final_state(reports)
