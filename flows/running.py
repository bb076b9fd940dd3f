"""What the flows of the job share: its steps as tasks, and showing how they ended."""

import logging
from collections.abc import Sequence

from prefect import get_run_logger
from prefect.utilities.annotations import quote

from flows.ending import ROUTINE, report_line
from portfolio.service.running.job import Job, ReadyRun, RunRequest
from portfolio.service.running.outcomes import SUCCESSES, RunReport
from portfolio.service.workspace import Workspace
from tasks import steps
from tasks.artifacts import show_decision


def fetch_prices(job: Job, requests: Sequence[RunRequest]) -> list[ReadyRun | RunReport]:
    return steps.fetch_prices(job, quote(requests)).unquote()


def run_in_turn(job: Job, runs: Sequence[ReadyRun]) -> list[RunReport]:
    # quote() keeps Prefect from searching the whole configuration for futures.
    return job.run_in_turn(runs, lambda job, run: steps.run_portfolio(job, run.request.name, quote(run)))


def show(workspace: Workspace, reports: Sequence[RunReport]) -> None:
    for report in reports:
        get_run_logger().log(_level(report), "%s", report_line(report))
        if report.decision is not None and report.outcome in SUCCESSES:
            # The decision is already stored, so failing to show it must not fail the run.
            show_decision(quote(workspace), report.portfolio, report.decision.id, return_state=True)


def _level(report: RunReport) -> int:
    if report.outcome in ROUTINE:
        return logging.INFO
    return logging.WARNING if report.outcome in SUCCESSES else logging.ERROR
