"""`serve`: the scheduler, the Prefect server, the exporter and the console, started and stopped together."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from deployments.own_server import LOGIN_VARIABLE, OwnServer, own_server, python_child
from deployments.prefect_server import CERTIFICATE_VARIABLE, address_file, configured_server, prefect_folder
from deployments.stopping import stop_on_signals
from monitoring.exporter import serving_metrics
from portfolio.errors import BlockedError, InputError
from portfolio.home import home_folder
from portfolio.service.registration import register_all
from portfolio.service.workspace import Workspace
from portfolio.settings.toml_file import CONFIG_VARIABLE
from portfolio.store.address import URL_VARIABLE, database_url

# Prefect imports each flow from the working folder first, where a user may have a flows.py.
_NEUTRAL_FOLDER = Path(__file__).parent / "examples"
_LOOPBACK = ("127.0.0.1", "localhost")
_FILE_VARIABLES = (
    CERTIFICATE_VARIABLE,
    "SSL_CERT_FILE",
    "PGSSLROOTCERT",
    "PGSSLCERT",
    "PGSSLKEY",
    "PGPASSFILE",
)


def serve(
    workspace: Workspace,
    *,
    host: str,
    port: int,
    metrics_port: int | None,
    cron: str | None,
    console: AbstractContextManager[object],
    announce: Callable[[str], None],
) -> None:
    """Block until a signal arrives or a child dies."""
    _check_cron(cron)
    stop = stop_on_signals()
    register_all(workspace.database, workspace.config, workspace.config_path)
    with ExitStack() as stack:
        children = {}
        if metrics_port is not None:
            _require_free(host, metrics_port, "--metrics-port")
            stack.enter_context(serving_metrics(workspace.database, host, metrics_port))
            announce(f"Metrics:    http://{host}:{metrics_port}/metrics")
        server = configured_server()
        if server is None:
            own = stack.enter_context(_own_server(host, port, stop))
            server, children["The Prefect server"] = own.server, own.process
            announce(f"Prefect UI: http://{host}:{port}")
        stack.enter_context(console)
        scheduler = ["-m", "deployments.scheduler", str(workspace.config_path), cron or ""]
        environment = {**os.environ, **server.environment, **_absolute_settings(workspace)}
        children["The scheduler"] = stack.enter_context(python_child(scheduler, environment, _NEUTRAL_FOLDER))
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
    with own_server(prefect_folder(), host, port) as own:
        own.wait_until_up(stop)
        address_file().write_text(own.server.api_url)
        try:
            yield own
        finally:
            address_file().unlink(missing_ok=True)


def _absolute_settings(workspace: Workspace) -> dict[str, str]:
    """The scheduler runs in another folder, where relative paths would mean other files."""
    settings = {"REBALANCER_HOME": str(home_folder()), CONFIG_VARIABLE: str(workspace.config_path)}
    if (url := database_url()).get_backend_name() == "sqlite":
        settings[URL_VARIABLE] = url.render_as_string()
    for name in _FILE_VARIABLES:
        if (file := Path(os.environ.get(name, ""))).is_file():
            settings[name] = str(file.absolute())
    if search_path := os.environ.get("PYTHONPATH"):
        settings["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, search_path.split(os.pathsep)))
    return settings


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
