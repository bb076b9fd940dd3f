"""Reaching a Dask cluster, and running a job's portfolios on it."""

import socket
import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from portfolio.errors import BlockedError, InputError
from portfolio.service.running.job import Job, ReadyRun
from portfolio.service.running.outcomes import RunReport
from portfolio.service.running.spreading import collect, divide, run_share

WAIT_SECONDS = 20


def require_scheduler(address: str) -> None:
    """Dask's own client takes long to give up, and then leaves a traceback behind."""
    if find_spec("prefect_dask") is None:
        raise InputError("A Dask cluster needs the extra: install portfolio-rebalancer[dask].")
    from distributed.comm import get_address_host_port

    try:
        socket.create_connection(get_address_host_port(address), WAIT_SECONDS).close()
    except (ValueError, OverflowError):
        raise InputError(f"{address!r} is no Dask address. Write it as tcp://HOST:PORT.") from None
    except OSError as error:
        raise BlockedError(f"No Dask scheduler answers at {address}: {error.strerror or error}.") from None


def require_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError:
        raise BlockedError(f"The Dask scheduler at {address} has no worker.") from None


def run_on_dask(job: Job, runs: Sequence[ReadyRun], address: str) -> list[RunReport]:
    """One share for each worker, so that each reads the prices once."""
    require_scheduler(address)
    from distributed import Client

    with Client(address, timeout=WAIT_SECONDS, set_as_default=False) as client:
        require_worker(client, address)
        workers = list(client.nthreads())
        shares = divide(job, runs, len(workers), on_this_machine=False)
        futures = [
            client.submit(run_share, share, workers=[worker], allow_other_workers=True, pure=False)
            for share, worker in zip(shares, workers, strict=False)
        ]
        try:
            # Dask itself would wait for ever for a worker to replace the last one.
            while not all(future.done() for future in futures):
                time.sleep(0.1)
                require_worker(client, address)
        except BlockedError as error:
            client.cancel(futures, msg=str(error))
        return collect(job, shares, futures)
