"""Child processes that cannot outlive their parent, and a Prefect server as one of them."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from deployments.prefect_server import API_VARIABLE, PrefectServer, is_up
from portfolio.errors import BlockedError

LOGIN_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"
_START_SECONDS = 180
_ALWAYS = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    # A user's own flows.py or tasks.py in the working folder must not shadow ours.
    "PYTHONSAFEPATH": "1",
}


@contextmanager
def python_child(
    arguments: list[str], environment: Mapping[str, str] = os.environ, folder: Path | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Leaving the block closes the child's standard input, which its tether takes as the word to stop."""
    with subprocess.Popen(
        [sys.executable, "-m", "deployments.tether", sys.executable, *arguments],
        env={**environment, **_ALWAYS},
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as child:
        yield child


@dataclass(frozen=True)
class OwnServer:
    process: subprocess.Popen[bytes]
    server: PrefectServer

    def wait_until_up(self, stop: threading.Event | None = None) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not is_up(self.server.api_url) and not (stop or threading.Event()).wait(0.2):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise BlockedError("The Prefect server did not start; its own message is above.")


def headless_server(folder: Path) -> AbstractContextManager[OwnServer]:
    """One for a single command's flows, on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return own_server(folder, "127.0.0.1", port, headless=True)


@contextmanager
def own_server(folder: Path, host: str, port: int, *, headless: bool = False) -> Iterator[OwnServer]:
    """Start a server that keeps its state in `folder`. A headless one has no UI and schedules nothing."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    origin = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
    client = {API_VARIABLE: f"{origin}/api", "PREFECT_HOME": str(folder)}
    if LOGIN_VARIABLE in os.environ:
        client["PREFECT_API_AUTH_STRING"] = os.environ[LOGIN_VARIABLE]
    defaults = {
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Prefect's default lets any web page that the operator visits call its API.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
    }
    command = ["-m", "prefect", "--no-prompt", "server", "start", "--host", host, "--port", str(port)]
    own_state = {}
    if headless:
        command += ["--no-ui", "--no-services"]
        own_state["PREFECT_SERVER_DATABASE_CONNECTION_URL"] = f"sqlite+aiosqlite:///{folder / 'prefect.db'}"
    with python_child(command, {**defaults, **os.environ, **client, **own_state}) as process:
        yield OwnServer(process, PrefectServer(client))
