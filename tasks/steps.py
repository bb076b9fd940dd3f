"""The job's steps as tasks. A retry of any of them repeats nothing."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import State
from prefect.utilities.annotations import quote

from portfolio.errors import StorageError
from portfolio.service.deciding import preview as previewing
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.running.job import Job, ReadyRun, RunRequest
from portfolio.service.running.outcomes import RunReport
from portfolio.service.workspace import Workspace


def _may_pass(_task: Any, _run: Any, state: State) -> bool:
    """A database comes back; a wrong setting does not. Vendors' requests have retries of their own."""
    return isinstance(state.data, StorageError)


def step(run_name: str) -> Any:
    return task(
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=2,
        retry_delay_seconds=[3, 12],
        retry_condition_fn=_may_pass,
        task_run_name=run_name,
    )


@step("fetch prices")
def fetch_prices(job: Job, requests: Sequence[RunRequest]) -> Any:
    return quote(job.fetch_prices(requests))


@step("{name}: track and rebalance")
def run_portfolio(job: Job, name: str, run: ReadyRun) -> RunReport:
    return job.run_portfolio(run)


@step("{name}: preview")
def preview(workspace: Workspace, name: str, as_of: date | None, manual: ManualRequest) -> previewing.Preview:
    return previewing.preview(workspace, name, as_of, manual)
