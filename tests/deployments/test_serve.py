import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.commands import COMMAND
from tests.support.portfolios import configure, query
from tests.support.receivers import json_hook
from tests.support.servers import free_port, wait_for

SIMULATED = 'source = "simulated"\nassets = 8'


@pytest.fixture
def hook(monkeypatch):
    with json_hook() as hook:
        monkeypatch.setenv("DESK", hook.address)
        yield hook


def running(processes):
    return [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def test_serve_runs_on_schedule_takes_manual_runs_exports_metrics_and_leaves_no_child(home, hook):
    configure('[notifications.desk]\naddress_variable = "DESK"', source=SIMULATED)
    Path("flows.py").write_text("raise SystemExit('a module of the user')")
    port, metrics_port, console_port = free_port(), free_port(), free_port()
    options = ["--port", str(port), "--metrics-port", str(metrics_port), "--cron", "* * * * *"]
    options += ["--console-port", str(console_port)]
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", timeout=60)

    def completed(*, scheduled):
        runs = api.post(
            "/flow_runs/filter", json={"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
        ).json()
        return [run for run in runs if run["auto_scheduled"] == scheduled]

    with subprocess.Popen([Path(sys.executable).with_name("rebalancer"), "serve", *options]) as serve:
        try:
            wait_for((home / "prefect" / "api-url").exists, "the Prefect server")
            wait_for(lambda: completed(scheduled=False), "the run at start-up")
            form = api.get("/deployments/name/manual-rebalance/core").json()
            assert {"reason", "dry_run"} <= set(form["parameter_openapi_schema"]["properties"])
            submit = partial(
                api.post,
                f"/deployments/{form['id']}/create_flow_run",
                json={"parameters": {"reason": "from the form"}, "idempotency_key": "once"},
            )
            # Prefect answers 503 while its SQLite database is busy, and expects the client to try again.
            wait_for(lambda: (answer := submit()).status_code != 503 and answer, "Prefect").raise_for_status()
            wait_for(
                lambda: "from the form" in query("SELECT reason FROM decision")["reason"].tolist(),
                "the manual run",
            )
            wait_for(lambda: completed(scheduled=True), "a scheduled run")
            wait_for(lambda: len(hook.posts) == 2, "the notifications of both decisions")
            assert (
                'rebalancer_forecast_risk{portfolio="core"}'
                in httpx.get(f"http://127.0.0.1:{metrics_port}/metrics", timeout=60).text
            )
            assert httpx.get(f"http://127.0.0.1:{console_port}/api/overview", timeout=60).status_code == 401
            family = psutil.Process(serve.pid).children(recursive=True)
            listening = []
            for process in (psutil.Process(serve.pid), *family):
                with suppress(psutil.NoSuchProcess):  # A run or a sender may just have ended.
                    listening += process.net_connections()
            assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}
        finally:
            serve.send_signal(signal.SIGTERM)
    assert serve.returncode == 0
    assert running(family) == []
    assert query("SELECT triggered_by FROM decision ORDER BY id")["triggered_by"].tolist() == [
        "first",
        "manual",
    ]


def test_children_stop_even_when_their_parent_is_killed():
    grandchild = "import subprocess; subprocess.run(['sleep', '600'], start_new_session=True)"
    parent = "from deployments.own_server import python_child\n"
    parent += f"with python_child(['-c', {grandchild!r}]) as child: child.wait()"
    with subprocess.Popen([sys.executable, "-c", parent]) as process:
        family = wait_for(
            lambda: len(found := psutil.Process(process.pid).children(True)) == 3 and found, "the family"
        )
        process.kill()
    wait_for(lambda: not running(family), "the children to stop", seconds=30)


def test_a_port_in_use_is_named(home):
    configure(source=SIMULATED)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ["serve", "--metrics-port", "0", "--port", str(taken.getsockname()[1])]
        result = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (result.returncode, "another --port" in result.stderr) == (2, True)


def test_prefect_is_not_opened_to_the_network_without_a_login(home):
    configure(source=SIMULATED)
    arguments = ["serve", "--metrics-port", "0", "--host", "0.0.0.0"]
    result = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (result.returncode, "PREFECT_SERVER_API_AUTH_STRING" in result.stderr) == (2, True)
