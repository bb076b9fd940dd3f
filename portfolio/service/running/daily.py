"""Which portfolios a daily run covers, and where they are worked on."""

from contextlib import suppress
from datetime import date
from functools import partial

from sqlmodel import select

from portfolio.errors import InputError, StorageError
from portfolio.market.calendars import exchange_code
from portfolio.service.registration import register, retire_removed
from portfolio.service.running.dask import run_on_dask
from portfolio.service.running.job import Job, RunRequest, Spread
from portfolio.service.running.outcomes import RunReport
from portfolio.service.running.spreading import run_in_processes
from portfolio.service.workspace import Workspace
from portfolio.settings.configuration import Config
from portfolio.store.portfolios import portfolio_lock
from portfolio.store.tables import PortfolioState
from portfolio.wording import either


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
        with suppress(StorageError, InputError):
            retire_removed(workspace.database, config, workspace.config_path)
        return [RunRequest(name, as_of)]
    names = [name for name, each in config.portfolios.items() if _is_on(each.calendar, calendar)]
    # Whatever stops this, such as a database that is down, each run reports by itself.
    with suppress(StorageError, InputError):
        retire_removed(workspace.database, config, workspace.config_path)
        _register_unknown(workspace, config.portfolios.keys() - names)
    if not names:
        used = sorted({each.calendar for each in config.portfolios.values()})
        raise InputError(
            f"No portfolio in {workspace.config_path} is on the calendar {calendar}, so nothing was run. "
            f"Give the deployment the calendar {either(used)}, or restart the scheduler."
        )
    return [RunRequest(name, as_of) for name in names]


def _is_on(own: str, wanted: str | None) -> bool:
    return wanted is None or own == wanted or exchange_code(own) == exchange_code(wanted)


def _register_unknown(workspace: Workspace, names: set[str]) -> None:
    """So that a portfolio on an exchange that no deployment covers is reported as overdue."""
    if not names:
        return
    with workspace.database.read() as session:
        known = set(session.exec(select(PortfolioState.name).where(PortfolioState.active)))
    for name in sorted(names - known):
        with workspace.database.write(portfolio_lock(name)) as session:
            register(session, workspace.config, workspace.config_path, name)


def chosen_spread(config: Config, workers: int | None, dask_address: str | None) -> Spread | None:
    """What is asked for, or else what the configuration says. None means this process."""
    if workers is not None and workers < 1:
        raise InputError(f"workers: give a whole number of at least 1, not {workers!r}.")
    if workers is None and not dask_address:
        workers, dask_address = config.workers, config.dask_address
    if dask_address:
        return partial(run_on_dask, address=dask_address)
    return partial(run_in_processes, workers=workers) if workers and workers > 1 else None
