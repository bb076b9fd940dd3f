"""A daily job's portfolios, shared out over the workers of a Prefect work pool."""

import time
from collections.abc import Sequence
from typing import Any

from prefect import flow, get_client
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelling, State

from flows.configuration import open_workspace
from flows.ending import failing_plainly, final_state, subject
from flows.running import run_in_turn
from portfolio.errors import InputError
from portfolio.service.running.job import Job, ReadyRun
from portfolio.service.running.outcomes import RunReport
from portfolio.service.running.spreading import SentRun, divide, require_same_database, stored_reports

# Ends before the day's second attempt begins.
_PATIENCE_SECONDS = 2 * 3600
_POLL_SECONDS = 1


@flow(name="daily-share", flow_run_name=subject, persist_result=False)
@failing_plainly
def daily_share(runs: list[SentRun], fingerprint: str, config: str | None = None) -> State:
    """Some portfolios of a daily job, which has already stored their prices. Only that job starts this."""
    workspace = open_workspace(config)
    require_same_database(workspace.database, fingerprint)
    return final_state(run_in_turn(Job(workspace), [run.ready_in(workspace.config) for run in runs]))


def run_on_work_pool(
    job: Job, runs: Sequence[ReadyRun], *, deployment: str, config: str | None, count: int
) -> list[RunReport]:
    shares = divide(job, runs, count, on_this_machine=False)
    started: list[Any] = []
    for share in shares:
        sent = [SentRun.of(run).model_dump(mode="json") for run in share.runs]
        parameters = {"runs": sent, "fingerprint": share.fingerprint, "config": config}
        try:
            started.append(run_deployment(deployment, parameters=parameters, timeout=0))
        except (ObjectNotFound, ValueError):
            raise InputError(
                f"Prefect has no deployment {deployment!r}. Name it as FLOW/DEPLOYMENT."
            ) from None
    deadline = time.monotonic() + _PATIENCE_SECONDS
    return [
        report
        for share, flow_run in zip(shares, started, strict=True)
        for report in stored_reports(job, share.runs, _ending(flow_run.id, deadline))
    ]


def _ending(flow_run_id: Any, deadline: float) -> str:
    """Wait for a flow run, and say how it ended."""
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            state = client.read_flow_run(flow_run_id).state
            if state is not None and state.is_final():
                return f"{state.name}. {state.message or ''}"
            time.sleep(_POLL_SECONDS)
        client.set_flow_run_state(flow_run_id, Cancelling())
    return (
        f"it was cancelled after {_PATIENCE_SECONDS / 3600:g} hours. Check that the pool has a free worker."
    )
