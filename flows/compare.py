"""The comparison of estimators, on this machine's cores or on a Dask cluster."""

import os
import socket
from collections.abc import Callable
from contextvars import ContextVar
from datetime import date
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.utilities.annotations import quote

from portfolio.errors import BlockedError, InputError
from portfolio.research.comparison import Outcome, Plan, Ranking
from portfolio.service.comparing import CompareJob
from portfolio.settings.configuration import load_config
from tasks.compare import backtest_batch, backtest_here, plan_candidates, show_ranking, store_ranking

_DASK_WAIT_SECONDS = 20
# A flow's parameters must be JSON, so a caller in the same process sets its progress bar here.
progress_listener: ContextVar[Callable[[float], None] | None] = ContextVar("progress_listener", default=None)


@flow(name="compare", persist_result=False)
def compare(
    portfolio: str,
    config: str | None = None,
    estimators: list[str | dict[str, Any]] | None = None,
    windows: list[int] | None = None,
    mandates: list[str] | None = None,
    start: date | None = None,
    end: date | None = None,
    workers: int | None = None,
    dask_address: str | None = None,
) -> Ranking:
    """Backtest estimators, windows and mandates side by side, and store their ranking.

    Args:
        portfolio: The portfolio whose tickers and other settings are used.
        config: The configuration file.
        estimators: In place of those in the portfolio's `compare` table.
        windows: Likewise, in trading days.
        mandates: Likewise.
        start: The day of the first decision. Leave it empty to start when the longest window is full.
        end: The last day. Leave it empty for the last close.
        workers: Local processes. Leave it empty for every core.
        dask_address: A Dask scheduler, such as tcp://host:8786, to use in their place.
    """
    lists = {"estimators": estimators, "windows": windows, "mandates": mandates}
    job = CompareJob(load_config(Path(config) if config else None), portfolio, lists, start, end)
    plan = plan_candidates(job)
    if address := dask_address or os.environ.get("REBALANCER_DASK_ADDRESS"):
        ranking = Ranking.of(plan, _on_dask(plan, address))
    else:
        # quote() keeps Prefect from searching years of prices for futures.
        ranking = backtest_here(quote(plan), workers, _report_progress, return_state=False)
    store_ranking(job, quote(ranking), return_state=False)
    show_ranking(portfolio, quote(ranking), job.config.prices.source == "simulated", return_state=True)
    return ranking


def _on_dask(plan: Plan, address: str) -> list[Outcome]:
    _require_scheduler(address)
    from prefect_dask import DaskTaskRunner

    outcomes: list[Outcome] = []
    with DaskTaskRunner(address=address, client_kwargs={"timeout": _DASK_WAIT_SECONDS}) as runner:
        try:
            runner.client.wait_for_workers(1, timeout=_DASK_WAIT_SECONDS)
        except TimeoutError:
            raise BlockedError(f"The Dask scheduler at {address} has no worker.") from None
        (evidence,) = runner.client.scatter([plan.evidence], hash=False)
        futures = [
            runner.submit(backtest_batch, {"evidence": evidence, "batch": each}) for each in plan.batches
        ]
        for done, future in enumerate(futures, 1):
            outcomes += future.result()
            _report_progress(done / len(futures))
    return outcomes


def _require_scheduler(address: str) -> None:
    """Dask's own client takes long to give up, and then leaves a traceback behind."""
    if find_spec("prefect_dask") is None:
        raise InputError("A Dask cluster needs the extra: install portfolio-rebalancer[dask].")
    from distributed.comm import get_address_host_port

    try:
        socket.create_connection(get_address_host_port(address), _DASK_WAIT_SECONDS).close()
    except (ValueError, OverflowError):
        raise InputError(f"{address!r} is no Dask address. Write it as tcp://HOST:PORT.") from None
    except OSError as error:
        raise BlockedError(f"No Dask scheduler answers at {address}: {error.strerror or error}.") from None


def _report_progress(share: float) -> None:
    get_run_logger().info("%.0f%% of the candidates are done.", 100 * share)
    if listener := progress_listener.get():
        listener(share)
