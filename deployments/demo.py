"""The demo: two years of the real job on a simulated market, kept apart from any real state."""

import os
from collections.abc import Callable
from datetime import date
from importlib.resources import files

import pandas as pd

from deployments.launching import run_daily_flow
from deployments.own_server import headless_server
from portfolio.home import home_folder
from portfolio.service.job import daily_jobs
from portfolio.service.outcomes import SUCCESSES, Report
from portfolio.service.workspace import Workspace
from portfolio.store.portfolios import all_portfolios

_MONTHS = 25


def demo_workspace() -> Workspace:
    """The demo's configuration is written once, so that a user's edits to it last."""
    path = home_folder() / "demo" / "rebalancer.toml"
    if not path.exists():
        home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((files("deployments") / "examples" / "demo.toml").read_bytes())
    return Workspace.open(path)


def run_past_months(workspace: Workspace, on_progress: Callable[[float], None]) -> list[Report]:
    """Run the job at each month's end that it has not yet seen, and return any failures."""
    with workspace.database.read() as session:
        seen = max((state.tracked_on or date.min for state in all_portfolios(session)), default=date.min)
    today = workspace.desk(next(iter(workspace.config.portfolios))).as_of
    month_ends = pd.date_range(
        end=pd.Timestamp(today) - pd.Timedelta(days=1), periods=_MONTHS, freq="ME"
    ).date
    days = month_ends[month_ends > seen]
    for done, day in enumerate(days):
        on_progress(done / len(days))
        reports = [job.run() for job in daily_jobs(workspace, as_of=day)]
        if failures := [report for report in reports if report.outcome not in SUCCESSES]:
            return failures
    return []


def run_demo(workspace: Workspace, on_progress: Callable[[float], None]) -> list[Report]:
    """The last close runs as a flow, on a server of the demo's own that starts while the past is run."""
    with headless_server(workspace.config_path.parent / "prefect") as server:
        if failures := run_past_months(workspace, on_progress):
            return failures
        server.wait_until_up()
        os.environ.update(server.client_environment)
        return run_daily_flow(workspace, None, None)
