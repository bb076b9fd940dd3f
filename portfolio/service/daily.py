"""Which portfolios a daily run covers, and where they are worked on."""

from contextlib import suppress
from datetime import date
from functools import partial

from portfolio.errors import InputError, StorageError
from portfolio.service.dask import run_on_dask
from portfolio.service.job import Job, RunRequest, Spread
from portfolio.service.outcomes import RunReport
from portfolio.service.registration import retire_removed
from portfolio.service.spreading import run_in_processes
from portfolio.service.workspace import Workspace
from portfolio.settings.configuration import Config


def run_daily(
    workspace: Workspace,
    name: str | None = None,
    as_of: date | None = None,
    workers: int | None = None,
    dask_address: str | None = None,
) -> list[RunReport]:
    spread = chosen_spread(workspace.config, workers, dask_address)
    return Job(workspace).run(daily_requests(workspace, name, as_of=as_of), spread=spread)


def daily_requests(
    workspace: Workspace, name: str | None = None, calendar: str | None = None, as_of: date | None = None
) -> list[RunRequest]:
    """For the named portfolio, or else for each one on `calendar`, or else for all."""
    config = workspace.config
    if name is not None:
        return [RunRequest(name, as_of)]
    # With the database down each run reports that by itself.
    with suppress(StorageError):
        retire_removed(workspace.database, config, workspace.config_path)
    return [
        RunRequest(name, as_of)
        for name, each in config.portfolios.items()
        if calendar in (None, each.calendar)
    ]


def chosen_spread(config: Config, workers: int | None, dask_address: str | None) -> Spread | None:
    """What is asked for, or else what the configuration says. None means this process."""
    if workers is not None and workers < 1:
        raise InputError(f"workers: give a whole number of at least 1, not {workers!r}.")
    if workers is None and not dask_address:
        workers, dask_address = config.workers, config.dask_address
    if dask_address:
        return partial(run_on_dask, address=dask_address)
    return partial(run_in_processes, workers=workers) if workers and workers > 1 else None
