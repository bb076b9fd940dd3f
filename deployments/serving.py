"""`serve`: the scheduler, the Prefect server and the exporter, started and stopped together."""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from deployments.own_server import LOGIN_VARIABLE, OwnServer, own_server, python_child
from deployments.prefect_server import address_file, configured_server, prefect_folder
from monitoring.exporter import serving_metrics
from portfolio.errors import BlockedError, InputError
from portfolio.service.registry import register_all
from portfolio.service.workspace import Workspace

_LOOPBACK = ("127.0.0.1", "localhost")


def serve(
    workspace: Workspace,
    *,
    host: str,
    port: int,
    metrics_port: int | None,
    cron: str | None,
    announce: Callable[[str], None],
) -> None:
    """Block until a signal arrives or a child dies."""
    _check_cron(cron)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    register_all(workspace.database, workspace.config, workspace.config_path)
    with ExitStack() as stack:
        children = {}
        if metrics_port is not None:
            _require_free(host, metrics_port, "--metrics-port")
            stack.enter_context(serving_metrics(workspace.database, host, metrics_port))
            announce(f"Metrics:    http://{host}:{metrics_port}/metrics")
        if configured_server() is None:
            server = stack.enter_context(_own_server(host, port, stop))
            os.environ.update(server.client_environment)
            children["The Prefect server"] = server.process
            announce(f"Prefect UI: http://{host}:{port}")
        scheduler = ["-m", "deployments.scheduler", str(workspace.config_path), cron or ""]
        children["The scheduler"] = stack.enter_context(python_child(scheduler))
        announce("The scheduler is starting, and first runs whatever is due. Press Ctrl+C to stop.")
        while not stop.wait(0.5):
            for name, child in children.items():
                if child.poll() is not None:
                    raise BlockedError(f"{name} stopped by itself; its own message is above.")


@contextmanager
def _own_server(host: str, port: int, stop: threading.Event) -> Iterator[OwnServer]:
    if host not in _LOOPBACK and not os.environ.get(LOGIN_VARIABLE):
        raise InputError(
            f"On {host}, anyone could rebalance through Prefect. Set {LOGIN_VARIABLE}=USER:PASSWORD."
        )
    _require_free(host, port, "--port")
    with own_server(prefect_folder(), host, port) as server:
        server.wait_until_up(stop)
        address_file().write_text(server.api_url)
        try:
            yield server
        finally:
            address_file().unlink(missing_ok=True)


def _require_free(host: str, port: int, option: str) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}. "
            f"If `serve` is already running, stop it; otherwise choose another {option} or --host."
        ) from None


def _check_cron(cron: str | None) -> None:
    if cron is not None:
        from prefect.schedules import Cron

        try:
            Cron(cron)
        except ValueError:
            raise InputError(f"--cron: {cron!r} is not a cron expression, such as '30 18 * * 1-5'.") from None
