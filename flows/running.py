"""What the flows of the job share: its steps as tasks, and the state that a flow ends in."""

import logging
from collections.abc import Sequence

from prefect import get_run_logger
from prefect.states import Completed, Failed, State
from prefect.utilities.annotations import quote

from portfolio.errors import RebalancerError
from portfolio.service.job import Job, ReadyRun, RunRequest
from portfolio.service.outcomes import SUCCESSES, RunReport
from tasks import steps
from tasks.artifacts import show_decision


class UnfinishedRunError(RebalancerError):
    """Prefect wants an exception in a failed state. This one carries every portfolio's report."""

    def __init__(self, summary: str, reports: Sequence[RunReport] = ()) -> None:
        super().__init__(summary)
        self.reports = list(reports)


def fetch_prices(job: Job, requests: Sequence[RunRequest]) -> list[ReadyRun | RunReport]:
    return steps.fetch_prices(job, quote(requests)).unquote()


def run_in_turn(job: Job, runs: Sequence[ReadyRun]) -> list[RunReport]:
    # quote() keeps Prefect from searching the whole configuration for futures.
    return job.run_in_turn(runs, lambda job, run: steps.run_portfolio(job, run.request.name, quote(run)))


def show(reports: Sequence[RunReport]) -> None:
    for report in reports:
        level = logging.INFO if report.outcome in SUCCESSES else logging.ERROR
        get_run_logger().log(level, "%s: %s. %s", report.portfolio, report.outcome, report.message)
        if report.decision is not None:
            # The decision is already stored, so failing to show it must not fail the run.
            show_decision(quote(report.decision), return_state=True)


def final_state(reports: list[RunReport]) -> State:
    summary = "; ".join(f"{report.portfolio}: {report.outcome}" for report in reports)
    if all(report.outcome in SUCCESSES for report in reports):
        return Completed(message=summary, data=reports)
    return Failed(message=summary, data=UnfinishedRunError(summary, reports))
