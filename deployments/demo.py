"""The demo: two years of the real job on a simulated market, kept apart from any real state."""

from collections.abc import Callable
from datetime import date
from importlib.resources import files

import pandas as pd

from deployments.demo_accounts import pay_in_and_trade
from deployments.launching import run_daily
from deployments.own_server import headless_server
from portfolio.home import home_folder
from portfolio.service.deciding.approval import approve
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.reading.status import portfolio_statuses
from portfolio.service.running import daily
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.running.outcomes import SUCCESSES, Outcome, RunReport
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature

_MONTHS, _MONTHS_WITH_ACCOUNTS = 25, 3


def demo_workspace() -> Workspace:
    """The demo's configuration is written once, so that a user's edits to it last."""
    path = home_folder() / "demo" / "rebalancer.toml"
    if not path.exists():
        home_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((files("deployments") / "examples" / "demo.toml").read_bytes())
    return Workspace.open(path)


def run_past_months(workspace: Workspace, on_progress: Callable[[float], None]) -> list[RunReport]:
    """Run the job at each month's end that it has not yet seen, and return any failures."""
    seen = max(
        (each.tracked_on or date.min for each in portfolio_statuses(workspace.database)), default=date.min
    )
    today = workspace.portfolio(next(iter(workspace.config.portfolios))).day
    month_ends = pd.date_range(
        end=pd.Timestamp(today) - pd.Timedelta(days=1), periods=_MONTHS, freq="ME"
    ).date
    days = month_ends[month_ends > seen]
    for done, day in enumerate(days):
        on_progress(done / len(days))
        reports = daily.run_daily(workspace, as_of=day)
        if failures := [report for report in reports if report.outcome not in SUCCESSES]:
            return failures
        for report in reports:
            if report.outcome == Outcome.PROPOSED:
                approve(workspace, report.portfolio, Signature("demo", "Part of the demo's past."), as_of=day)
        if day in month_ends[-_MONTHS_WITH_ACCOUNTS:]:
            pay_in_and_trade(workspace, day)
    return []


def run_demo(workspace: Workspace, on_progress: Callable[[float], None]) -> list[RunReport]:
    """The last close runs as a flow, on a server of the demo's own that starts while the past is run."""
    with headless_server(workspace.config_path.parent / "prefect") as own:
        if failures := run_past_months(workspace, on_progress):
            return failures
        own.wait_until_up()
        reports = run_daily(workspace, server=own.server)
    return [*reports, *_propose(workspace)]


def _propose(workspace: Workspace) -> list[RunReport]:
    """So that there is something to approve on any day of the month."""
    settings, manual = workspace.config.portfolios, ManualRequest(Signature("demo", "Something to review."))
    requests = [
        RunRequest(status.portfolio, manual=manual)
        for status in portfolio_statuses(workspace.database)
        if status.active and settings[status.portfolio].require_approval
        if not (status.proposal or status.freezes)
    ]
    return Job(workspace).run(requests)
