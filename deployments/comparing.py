"""Starting a stored comparison: as a flow if there is a Prefect server or Dask is wanted, else directly."""

import os
from collections.abc import Callable
from pathlib import Path

from deployments.launching import flow_result, quieten_prefect
from deployments.prefect_server import connect, prefect_folder
from portfolio.evaluation.comparison import Ranking, run_comparison
from portfolio.job.comparing import CompareJob


def run_compare(
    job: CompareJob,
    config_path: Path,
    workers: int | None,
    dask_address: str | None,
    on_progress: Callable[[float], None],
) -> Ranking:
    if not connect():
        if dask_address is None:
            ranking = run_comparison(job.plan(), workers, on_progress)
            job.store(ranking)
            return ranking
        _use_a_temporary_server()
    quieten_prefect()
    from flows.compare import compare, progress_listener

    progress_listener.set(on_progress)
    where = {"workers": workers, "dask_address": dask_address}
    return flow_result(
        compare,
        portfolio=job.name,
        config=str(config_path),
        start=job.start,
        end=job.end,
        **job.lists,
        **where,
    )


def _use_a_temporary_server() -> None:
    prefect_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ.update(
        PREFECT_HOME=str(prefect_folder()),
        PREFECT_SERVER_EPHEMERAL_ENABLED="true",
        PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS="120",
    )
