"""Starting a stored comparison: as a flow if there is a Prefect server or Dask is wanted, else directly."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deployments.own_server import headless_server
from deployments.prefect_server import PrefectServer, find_server
from portfolio.research.comparison import Ranking
from portfolio.service.analysis.studies import Study


def compare_and_store(
    study: Study,
    lists: Mapping[str, Any],
    span: tuple[date | None, date | None],
    workers: int | None,
    dask_address: str | None,
    on_progress: Callable[[float], None],
) -> Ranking:
    found = find_server()
    if found is None and dask_address is None:
        ranking = study.compare(lists, *span, workers, on_progress)
        study.store_ranking(ranking)
        return ranking
    study.candidates(lists)  # Before a server is started, and in our words and not Prefect's.
    with _temporary_server() if found is None else nullcontext(found) as server:
        from deployments.calling_flows import call_flow
        from flows.caller import Caller, called_by
        from flows.compare import compare

        what = {
            "portfolio": study.name,
            "config": str(study.workspace.config_path),
            "start": span[0],
            "end": span[1],
        }
        given = {key: values for key, values in lists.items() if values}
        with called_by(Caller(on_progress, study.code_folders)):
            return call_flow(server, compare, **what, **given, workers=workers, dask_address=dask_address)


@contextmanager
def _temporary_server() -> Iterator[PrefectServer]:
    """Dask's workers report each task to Prefect. Only those on this machine can reach this server."""
    with TemporaryDirectory() as folder, headless_server(Path(folder)) as own:
        own.wait_until_up()
        yield own.server
