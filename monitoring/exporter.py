"""The exporter. It reads the database at each scrape and keeps no state, so a dead job shows as overdue."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, generate_latest, start_http_server
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from monitoring.metrics import portfolio_metrics
from monitoring.snapshot import Snapshot, read_snapshots
from portfolio.errors import InputError, StorageError
from portfolio.store.address import describe
from portfolio.store.database import Database

logger = logging.getLogger(__name__)

# Well inside Prometheus's ten seconds, so that a database that hangs is not taken for a dead exporter.
PATIENCE_SECONDS = 4.0
_MOST_READS_AT_ONCE = 4


class DatabaseCollector(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._free_reads = threading.BoundedSemaphore(_MOST_READS_AT_ONCE)

    def collect(self) -> Iterator[Metric]:
        try:
            snapshots = self._read_in_time()
        except StorageError as error:
            logger.warning("%s", error)
            snapshots = None
        yield GaugeMetricFamily(
            "rebalancer_database_up", "1 if the database answered this scrape.", snapshots is not None
        )
        if snapshots is not None:
            yield GaugeMetricFamily("rebalancer_portfolios", "Active portfolios.", len(snapshots))
            yield from portfolio_metrics(snapshots)

    def _read_in_time(self) -> list[Snapshot]:
        """A driver's wait cannot be interrupted, so it is left to a thread that does not hold up an exit."""
        name = describe(self._database.url)
        if not self._database.exists:
            raise StorageError(f"Cannot use {name}: it does not exist yet. The first run creates it.")
        deadline = time.monotonic() + PATIENCE_SECONDS
        answer: Future[list[Snapshot]] = Future()
        if self._free_reads.acquire(timeout=PATIENCE_SECONDS):
            threading.Thread(target=self._read_into, args=(answer,), daemon=True).start()
        try:
            return answer.result(deadline - time.monotonic())
        except TimeoutError:
            raise StorageError(f"Cannot use {name}: no answer in {PATIENCE_SECONDS:g} seconds.") from None

    def _read_into(self, answer: Future[list[Snapshot]]) -> None:
        try:
            with self._database.read() as session:
                snapshots = read_snapshots(session)
            answer.set_result(snapshots)
        except Exception as error:
            answer.set_exception(error)
        finally:
            self._free_reads.release()


def render_metrics(database: Database) -> str:
    """One scrape, in Prometheus's text format."""
    return generate_latest(_registry(database)).decode()


@contextmanager
def serving_metrics(database: Database, host: str, port: int) -> Iterator[None]:
    """Serve scrapes from a background thread until the block ends."""
    try:
        server, thread = start_http_server(port, host, _registry(database))
    except OSError as error:
        raise InputError(
            f"Cannot serve metrics on {host}:{port}: {error.strerror}. Choose another address."
        ) from None
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
        thread.join()


def _registry(database: Database) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(DatabaseCollector(database))
    return registry
