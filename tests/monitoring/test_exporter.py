import os
import socket
import subprocess
import sys
import threading
from contextlib import closing

import httpx
import psycopg

from monitoring import exporter
from portfolio.store.database import open_database
from tests.support.commands import COMMAND, LAUNCH, rebalancer
from tests.support.monitoring import Scrape, answers
from tests.support.servers import POSTGRES_PASSWORD, free_port, wait_for


def only_says_down(text):
    return [(each.name, each.value) for each in Scrape(text).samples] == [("rebalancer_database_up", 0)]


def test_the_command_serves_until_stopped_with_no_configuration_and_few_imports(home):
    rebalancer("migrate")
    port = free_port()
    url = f"http://127.0.0.1:{port}/metrics"
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen([*COMMAND, "exporter", "--port", str(port)], stderr=log, env=environment) as process,
    ):
        try:
            wait_for(lambda: answers(url), "the exporter")
            assert Scrape(httpx.get(url).text)("database_up", None) == 1
            assert f"127.0.0.1:{port}" in rebalancer("exporter", "--port", port, status=2).err
        finally:
            process.terminate()
    assert process.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in (home / "log").read_text().splitlines()}
    assert "prometheus_client" in imported
    assert not imported & {"prefect", "pandas", "numpy", "exchange_calendars", "alembic"}


def test_an_absent_database_is_down_and_is_not_created(home, caplog):
    assert only_says_down(rebalancer("metrics").out)
    assert "does not exist yet" in caplog.text
    assert not home.exists()


def test_a_refused_password_is_down_and_never_shown(home, postgres, monkeypatch, caplog):
    monkeypatch.setenv(
        "REBALANCER_DATABASE_URL", postgres.url("postgres").replace(POSTGRES_PASSWORD, "hunter2")
    )

    text = rebalancer("metrics").out

    assert only_says_down(text)
    assert "password authentication failed" in caplog.text
    assert "hunter2" not in caplog.text + text


def test_a_server_that_never_answers_does_not_hold_up_the_command(home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://user:hunter2@127.0.0.1:{silent.getsockname()[1]}/db?connect_timeout=3600"
        script = f"import monitoring.exporter as e; e.PATIENCE_SECONDS = 0.2; {LAUNCH}"
        done = subprocess.run(
            [sys.executable, "-c", script, "metrics"],
            env=os.environ | {"REBALANCER_DATABASE_URL": url},
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert only_says_down(done.stdout)
    assert "no answer" in done.stderr
    assert "hunter2" not in done.stderr


def test_reads_that_hang_do_not_pile_up_and_the_exporter_recovers(home, postgres, monkeypatch):
    url, port = postgres.new_database(), free_port()
    monkeypatch.setenv("REBALANCER_DATABASE_URL", url)
    rebalancer("migrate")

    def scrape():
        return httpx.get(f"http://127.0.0.1:{port}/metrics", timeout=60).text

    with closing(open_database()) as database, exporter.serving_metrics(database, "127.0.0.1", port):
        with psycopg.connect(url) as locker, monkeypatch.context() as impatient:
            impatient.setattr(exporter, "PATIENCE_SECONDS", 0.1)
            locker.execute("LOCK TABLE portfolio")
            assert all(only_says_down(scrape()) for _ in range(8))
            assert sum("_read_into" in thread.name for thread in threading.enumerate()) == 4
        assert Scrape(scrape())("database_up", None) == 1
