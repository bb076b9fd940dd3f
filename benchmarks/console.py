"""How long the console's pages take with 50 portfolios of 500 tickers and ten years of history.

python -m benchmarks.console [SQLite|Postgres]

One portfolio is really run at each month's end, with an account. Its rows are then copied to the other 49.
Times are over HTTP, from a newly started `rebalancer console`. The databases are temporary.
`Processor` is the console's own time for a request, which other programs on the machine do not lengthen.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import pandas as pd
import psutil
import pytest
from sqlalchemy import func, insert, literal, select, text

from benchmarks.exporter import DAYS, PORTFOLIOS, empty_database
from benchmarks.study import print_table
from portfolio.service.access import users
from portfolio.service.accounts.holdings import import_holdings
from portfolio.service.accounts.ordering import prepare_orders
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store.address import URL_VARIABLE
from portfolio.store.database import Database
from portfolio.store.tables import Action, Run, SQLModel
from rebalancer.web import routes  # noqa: F401  It declares the reads.
from rebalancer.web.declarations import READS
from tests.support.commands import COMMAND
from tests.support.monitoring import answers
from tests.support.servers import background, free_port, wait_for

REQUESTS = 12
NAMES = [f"portfolio{number}" for number in range(PORTFOLIOS)]
KEYS = '{ estimator = "ledoit_wolf", objective = "equal_weight", window = 100, execution_lag = 0 }'
BY = Signature("benchmark", "")
# By table: the columns that have the portfolio's name, and those that have a decision's id.
COPIED = {
    "portfolio": (["name"], []),
    "recent_findings": (["portfolio"], []),
    "decision": (["portfolio"], ["id"]),
    "target_weight": ([], ["decision_id"]),
    "track_day": (["portfolio"], ["decision_id"]),
    "account": (["name", "portfolio"], []),
    "journal_entry": (["account"], []),
}


def build(config: Path, database: Database) -> int:
    """Returns the id of the first portfolio's last decision."""
    config.write_text(
        'prices = { source = "simulated", assets = 500 }\n'
        + "".join(f"portfolios.{name} = {KEYS}\n" for name in NAMES)
    )
    workspace = Workspace.open(config)
    today = workspace.portfolio(NAMES[0]).day
    for day in [*pd.date_range(end=today - pd.Timedelta(days=1), periods=121, freq="ME").date, today]:
        [report] = run_daily(workspace, NAMES[0], day)
        assert report.exit_status == 0, report.message
    import_holdings(workspace, NAMES[0], BY, file=None, cash=1e7)
    decisions = prepare_orders(workspace, NAMES[0], by=BY).decision_id
    with database.write() as session:
        connection = session.connection()
        for number, name in enumerate(NAMES[1:], 1):
            for table, (names, ids) in (
                (SQLModel.metadata.tables[key], value) for key, value in COPIED.items()
            ):
                own = table.c[names[0]] == NAMES[0] if names else table.c[ids[0]] <= decisions
                columns: list[Any] = [
                    literal(name)
                    if each.name in names
                    else each + number * decisions
                    if each.name in ids
                    else each
                    for each in table.c
                ]
                connection.execute(insert(table).from_select(list(table.c), select(*columns).where(own)))
        for day in pd.bdate_range(end=today, periods=DAYS, tz="UTC"):
            moment = {"started_at": day, "finished_at": day, "step_seconds": {}, "as_of": day.date()}
            run = moment | {"kind": "scheduled", "outcome": "unchanged", "message": "No rebalance is due."}
            connection.execute(insert(Run), [run | {"portfolio": name} for name in NAMES])
            login = {"kind": "log in", "subject": "", "actor": "someone", "reason": "", "created_at": day}
            connection.execute(insert(Action), [login] * 10)
        if database.url.get_backend_name() == "postgresql":
            connection.execute(select(func.setval("decision_id_seq", PORTFOLIOS * decisions)))
            connection.execute(text("ANALYZE"))
    return decisions


class Timer:
    def __init__(self, client: httpx.Client, server: psutil.Process) -> None:
        self._client, self._server = client, server

    def of_page(self, path: str, requests: int = REQUESTS) -> dict[str, float]:
        """`Ready` is the work before the page first has its content, and not its progress."""
        start, times, status = self._processor(), [], 202
        while status == 202:
            took, status = self._get(path)
            times.append(took)
            time.sleep(0.5 * (status == 202))
        ready = self._processor()
        later = [self._get(path)[0] for _ in range(requests)]
        each = (self._processor() - ready) / requests
        return _by_the_clock(times + later) | {"Processor": each, "Ready": ready - start}

    def of_action(self, name: str, body: dict[str, Any]) -> tuple[dict[str, float], Any]:
        """The processor's time for its effect, that effect's page, and the confirmation; and its result."""
        start, path = self._processor(), f"/actions/{name}"
        shown = self._finished(self._client.post(f"/api{path}", json=body), path)
        times, path = {"Effect": self._processor() - start}, f"{path}/{shown['id']}"
        times["Page"] = self.of_page(path, 1)["Processor"]
        if shown["state"] == "ready":
            start = self._processor()
            shown = self._finished(self._client.post(f"/api{path}/confirm"), f"/actions/{name}")
            times["Confirming"] = self._processor() - start
        return times, shown["result"]

    def _finished(self, answer: httpx.Response, path: str) -> Any:
        while answer.status_code == 202:
            answer = self._client.get(f"/api{path}/{answer.json()['id']}")
        assert answer.status_code == 200, (path, answer.text)
        return answer.json()

    def beside_a_rebalance(self, path: str) -> dict[str, float]:
        sent = self._client.post("/actions/rebalance", data={"portfolio": NAMES[0], "reason": "A benchmark."})
        times = [self._get(path)[0] for _ in range(REQUESTS)]
        while self._client.get(sent.headers["location"]).status_code == 202:
            pass
        return _by_the_clock(times)

    def _get(self, path: str) -> tuple[float, int]:
        start = time.perf_counter()
        answer = self._client.get(path)
        assert answer.status_code in (200, 202), (path, answer.text)
        return 1000 * (time.perf_counter() - start), answer.status_code

    def _processor(self) -> float:
        return 1000 * sum(self._server.cpu_times()[:2])


def _by_the_clock(times: list[float]) -> dict[str, float]:
    return {"First": times[0], "Median": float(np.median(times)), "Worst": max(times)}


@contextmanager
def timed_console(config: Path, database: Database) -> Iterator[Timer]:
    users.add_user(database, "benchmark", "approver", BY)
    headers = {"Authorization": f"Bearer {users.add_token(database, 'benchmark', 'own', 1, BY)}"}
    port = free_port()
    with (
        background([*COMMAND, "console", "--port", port, "--config", config], os.devnull) as tether,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120) as client,
    ):
        wait_for(lambda: answers(f"http://127.0.0.1:{port}/login"), "the console")
        yield Timer(client, psutil.Process(tether.pid).children()[0])


def page_paths(ticker: str) -> list[str]:
    paths = [each.path + f"?ticker={ticker}" * (each.path == "/price") for each in READS]
    return [*paths, "/runs?failed=true", "/runs?portfolio={name}", "/audit?portfolio={name}"]


def time_pages(config: Path, database: Database, decision: int) -> pd.DataFrame:
    paths = page_paths(Workspace.open(config).config.universe(NAMES[0])[0])
    with timed_console(config, database) as timer:
        rows = {path: timer.of_page(path.format(name=NAMES[0], decision=decision)) for path in paths}
        rows["/portfolios/{name}, during a rebalance"] = timer.beside_a_rebalance(f"/portfolios/{NAMES[1]}")
    return pd.DataFrame.from_dict(rows, "index").rename_axis("Page")


def main() -> None:
    for kind in sys.argv[1:] or ("SQLite", "Postgres"):
        with (
            suppress(pytest.skip.Exception),
            empty_database(kind) as database,
            tempfile.TemporaryDirectory() as folder,
        ):
            os.environ[URL_VARIABLE] = database.url.render_as_string(hide_password=False)
            config = Path(folder, "rebalancer.toml")
            print_table(f"Milliseconds on {kind}", time_pages(config, database, build(config, database)), 0)


if __name__ == "__main__":
    main()
