"""What the daily and the manual flow share: one portfolio's steps, and the state that the flow ends in."""

import logging

from prefect import get_run_logger
from prefect.states import Completed, Failed, State

from portfolio.service.job import Job
from portfolio.service.outcomes import SUCCESSES, Report
from tasks.artifacts import show_decision
from tasks.steps import fetch_prices, rebalance, update_track_record


def run_portfolio(job: Job) -> Report:
    report = job.run(_steps)
    level = logging.INFO if report.outcome in SUCCESSES else logging.ERROR
    get_run_logger().log(level, "%s: %s. %s", report.portfolio, report.outcome, report.message)
    if report.decision is not None:
        # The decision is already stored, so failing to show it must not stop the other portfolios.
        show_decision(report.decision, return_state=True)
    return report


def final_state(reports: list[Report]) -> State:
    """Either state carries the reports as its data."""
    summary = "; ".join(f"{report.portfolio}: {report.outcome}" for report in reports)
    succeeded = all(report.outcome in SUCCESSES for report in reports)
    return (Completed if succeeded else Failed)(message=summary, data=reports)


def _steps(job: Job) -> Report:
    fetch_prices(job)
    update_track_record(job)
    return rebalance(job)
