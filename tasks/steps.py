"""The job's steps as tasks. Each is one transaction, so a retry repeats nothing."""

from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run
from prefect.states import State

from portfolio.errors import StorageError
from portfolio.service.job import Job
from portfolio.service.outcomes import Report


def _may_pass(_task: Any, _run: Any, state: State) -> bool:
    """A database comes back; a wrong setting does not. Vendors' requests have retries of their own."""
    return isinstance(state.data, StorageError)


def _run_name() -> str:
    return f"{task_run.parameters['job'].name}: {task_run.task_name.replace('_', ' ')}"


step = task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=[3, 12],
    retry_condition_fn=_may_pass,
    task_run_name=_run_name,
)


@step
def fetch_prices(job: Job) -> None:
    job.fetch_prices()


@step
def update_track_record(job: Job) -> None:
    job.update_track_record()


@step
def rebalance(job: Job) -> Report:
    return job.rebalance()


@step
def preview(job: Job) -> dict[str, Any]:
    return job.preview()
