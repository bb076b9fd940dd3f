"""Starting a stored comparison: as a flow if there is a Prefect server or Dask is wanted, else directly."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from deployments.launching import flow_result, quieten_prefect
from deployments.own_server import headless_server
from deployments.prefect_server import connect
from portfolio.research.comparison import Ranking, run_comparison
from portfolio.service.comparing import CompareJob


def run_compare(
    job: CompareJob,
    config_path: Path,
    workers: int | None,
    dask_address: str | None,
    on_progress: Callable[[float], None],
) -> Ranking:
    has_server = connect()
    if not has_server and dask_address is None:
        ranking = run_comparison(job.plan(), workers, on_progress)
        job.store(ranking)
        return ranking
    with nullcontext() if has_server else _temporary_server():
        quieten_prefect()
        from flows.compare import compare, progress_listener

        progress_listener.set(on_progress)
        what = {"portfolio": job.name, "config": str(config_path), "start": job.start, "end": job.end}
        return flow_result(compare, **what, **job.lists, workers=workers, dask_address=dask_address)


@contextmanager
def _temporary_server() -> Iterator[None]:
    """Dask's workers report each task to Prefect. Only those on this machine can reach this server."""
    with TemporaryDirectory() as folder, headless_server(Path(folder)) as server:
        server.wait_until_up()
        os.environ.update(server.client_environment)
        yield
