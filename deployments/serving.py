"""`serve`: the scheduler, the Prefect server and the exporter, started and stopped together."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from monitoring.exporter import serving_metrics

from deployments.prefect_server import API_VARIABLE, address_file, configured_server, is_up, prefect_folder
from portfolio.errors import BlockedError, InputError
from portfolio.job.registry import register_all
from portfolio.job.workspace import Workspace

_LOOPBACK = ("127.0.0.1", "localhost")
_SERVER_START_SECONDS = 180
_LOGIN_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"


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
    environment = os.environ | {
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
        # A user's own flows.py or tasks.py in the working folder must not shadow ours.
        "PYTHONSAFEPATH": "1",
    }
    with ExitStack() as stack:
        children = {}
        if metrics_port is not None:
            _require_free(host, metrics_port, "--metrics-port")
            stack.enter_context(serving_metrics(workspace.database, host, metrics_port))
            announce(f"Metrics:    http://{host}:{metrics_port}/metrics")
        if configured_server() is None:
            children["The Prefect server"] = stack.enter_context(_own_server(environment, host, port, stop))
            announce(f"Prefect UI: http://{host}:{port}")
        scheduler = ["-m", "deployments.scheduler", str(workspace.config_path), cron or ""]
        children["The scheduler"] = stack.enter_context(_child(scheduler, environment))
        announce("The scheduler is starting, and first runs whatever is due. Press Ctrl+C to stop.")
        while not stop.wait(0.5):
            for name, child in children.items():
                if child.poll() is not None:
                    raise BlockedError(f"{name} stopped by itself; its own message is above.")


@contextmanager
def _own_server(
    environment: dict[str, str], host: str, port: int, stop: threading.Event
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a server, and point `environment` at it."""
    if host not in _LOOPBACK and not environment.get(_LOGIN_VARIABLE):
        raise InputError(
            f"On {host}, anyone could rebalance through Prefect. Set {_LOGIN_VARIABLE}=USER:PASSWORD."
        )
    _require_free(host, port, "--port")
    api_url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}/api"
    prefect_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    environment |= {
        API_VARIABLE: api_url,
        "PREFECT_HOME": str(prefect_folder()),
        "PREFECT_SERVER_UI_API_URL": "/api",
    }
    environment.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(prefect_folder() / "ui"))
    environment.setdefault("PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT", "false")
    # Prefect's default lets any web page that the operator visits call its API.
    environment.setdefault("PREFECT_SERVER_CORS_ALLOWED_ORIGINS", api_url.removesuffix("/api"))
    if _LOGIN_VARIABLE in environment:
        environment.setdefault("PREFECT_API_AUTH_STRING", environment[_LOGIN_VARIABLE])
    command = ["-m", "prefect", "--no-prompt", "server", "start", "--host", host, "--port", str(port)]
    with _child(command, environment) as server:
        deadline = time.monotonic() + _SERVER_START_SECONDS
        while not is_up(api_url) and not stop.wait(0.25):
            if server.poll() is not None or time.monotonic() > deadline:
                raise BlockedError("The Prefect server did not start; its own message is above.")
        address_file().write_text(api_url)
        try:
            yield server
        finally:
            address_file().unlink(missing_ok=True)


@contextmanager
def _child(python_arguments: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Leaving the block closes the child's standard input, which its tether takes as the word to stop."""
    command = [sys.executable, "-m", "deployments.tether", sys.executable, *python_arguments]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=sys.stderr, start_new_session=True
    ) as child:
        yield child


def _require_free(host: str, port: int, option: str) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another {option}."
        ) from None


def _check_cron(cron: str | None) -> None:
    if cron is not None:
        from prefect.schedules import Cron

        try:
            Cron(cron)
        except ValueError:
            raise InputError(f"--cron: {cron!r} is not a cron expression, such as '30 18 * * 1-5'.") from None
