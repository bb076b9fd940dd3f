"""Real servers on loopback. A test that needs an absent one skips, except in CI, where it fails."""

import os
import select
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest

from deployments.prefect_server import is_up

POSTGRES_PASSWORD = "pa55-w0rd-never-shown"


def require_program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if found is None:
        give_up = pytest.fail if os.environ.get("REBALANCER_TESTS_NEED_SERVERS") else pytest.skip
        give_up(f"{name} is not installed")
    return found


def chromium():
    """The build without a window's tabs and bars, which are most of the work of opening a page."""
    return require_program("chromium-headless-shell")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=180):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"gave up waiting for {what}"
        # Each look takes processor time from what is awaited, so a long wait looks less often.
        time.sleep(min(0.05 + waited / 20, 0.5))
    return result


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    return require_program(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))


class Postgres:
    """A cluster of its own, which asks for a password."""

    def __init__(self):
        self._initdb, self._pg_ctl = postgres_program("initdb"), postgres_program("pg_ctl")
        # Postgres refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self.port = free_port()
        self._numbers = count()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="rebalancer-postgres-"))
        (self._folder / "password").write_text(POSTGRES_PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        options = ["--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync"]
        self._run(self._initdb, "--username=rebalancer", *options, "data")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync=off"
        # Otherwise it would visit each of the tests' hundreds of databases every minute.
        options += " -c autovacuum=off -c full_page_writes=off"
        self._run(self._pg_ctl, "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """As a crash would: no checkpoint, and no goodbye to clients."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._run(self._pg_ctl, "stop", "-w", "-D", "data", "-m", "immediate")

    def url(self, database):
        return f"postgresql://rebalancer:{POSTGRES_PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template0"):
        name = f"test{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def _run(self, *command):
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)


@contextmanager
def background(command, log_path, environment=None):
    """Runs a server until the block ends or the tests die."""
    tethered = [sys.executable, "-P", "-m", "deployments.tether", *map(str, command)]
    with (
        Path(log_path).open("ab") as log,
        subprocess.Popen(tethered, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log) as process,
    ):
        yield process


@contextmanager
def prefect_server(folder):
    port = free_port()
    api_url = f"http://127.0.0.1:{port}/api"
    command = [sys.executable, "-m", "prefect", "--no-prompt", "server", "start", "--no-ui", "--port", port]
    with background(command, folder / "log", os.environ | {"PREFECT_HOME": str(folder)}):
        wait_for(lambda: is_up(api_url), "the Prefect server")
        yield api_url


@contextmanager
def pgbouncer(postgres):
    """In transaction mode, and handing its connections out in turn. Yields its port."""
    program, port = require_program("pgbouncer", "/usr/sbin"), free_port()
    with tempfile.TemporaryDirectory(prefix="rebalancer-pgbouncer-") as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "users").write_text(f'"rebalancer" "{POSTGRES_PASSWORD}"\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder / 'users'}\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        as_user = ["--user", "postgres"] if os.geteuid() == 0 else []
        with background([program, *as_user, folder / "ini"], log := folder / "log"):
            wait_for(lambda: "process up" in log.read_text(), "PgBouncer", 30)
            yield port


@contextmanager
def relay(port, tls=None, rewrite=lambda sent: sent):
    """A proxy before a loopback port, which may add TLS or rewrite what clients send. Yields its own port."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                tls.wrap_socket(self.request, server_side=True) if tls else self.request as client,
                socket.create_connection(("127.0.0.1", port)) as server,
            ):
                while True:
                    source = select.select([client, server], [], [])[0][0]
                    if not (data := source.recv(1 << 20)):
                        return
                    if source is client:
                        server.sendall(rewrite(data))
                    else:
                        client.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()
