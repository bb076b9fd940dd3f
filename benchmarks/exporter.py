"""How long a scrape takes with 50 portfolios of 500 tickers and ten years of history.

python -m benchmarks.exporter

One real run is copied into each portfolio's past, with two runs a day. The databases are temporary;
Postgres is left out where it is not installed.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import pandas as pd
import pytest
from sqlalchemy import URL, insert, make_url, text
from sqlmodel import select

from benchmarks.study import print_table
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from portfolio.store.address import URL_VARIABLE
from portfolio.store.database import Database
from portfolio.store.tables import DecisionRecord, PortfolioState, Run, TrackDay
from tests.support.commands import COMMAND
from tests.support.monitoring import answers
from tests.support.servers import Postgres, background, free_port, wait_for

PORTFOLIOS, DAYS, SCRAPES = 50, 2520, 40
CONFIG = """
sqlite = "model.db"
prices = { source = "simulated", assets = 500 }
portfolios.model = { estimator = "ledoit_wolf", objective = "equal_weight", window = 100, execution_lag = 0 }
"""


def model_rows(folder: Path) -> dict[Any, dict[str, Any]]:
    (folder / "rebalancer.toml").write_text(CONFIG)
    workspace = Workspace.open(folder / "rebalancer.toml")
    run_daily(workspace, "model")
    with workspace.database.read() as session:
        tables = (PortfolioState, DecisionRecord, TrackDay, Run)
        return {table: session.exec(select(table)).one().model_dump(exclude={"id"}) for table in tables}


def fill(database: Database, model: dict[Any, dict[str, Any]], days_between_decisions: int) -> None:
    """Day by day across the portfolios, so that rows lie on disk as they would after ten years."""
    names = [f"portfolio{number}" for number in range(PORTFOLIOS)]
    days = pd.bdate_range(end=model[TrackDay]["day"], periods=DAYS).date
    risks = {"risk_21": 0.1, "risk_63": 0.1, "risk_252": 0.1, "weights": None}
    in_effect: dict[str, int] = {}
    with database.write() as session:

        def copy(table: Any, changes: list[dict[str, Any]]) -> None:
            session.connection().execute(insert(table), [model[table] | change for change in changes])

        copy(PortfolioState, [{"name": name} for name in names])
        for number, day in enumerate(days):
            due = number % days_between_decisions == 0
            if due:
                in_effect = {name: number * PORTFOLIOS + place + 1 for place, name in enumerate(names)}
                decided = {"as_of": day, "first_purchase": number == 0}
                copy(DecisionRecord, [{"portfolio": name, "id": in_effect[name]} | decided for name in names])
            copy(
                TrackDay,
                [{"portfolio": name, "day": day, "decision_id": in_effect[name]} | risks for name in names],
            )
            for outcome in ("published" if due else "unchanged", "unchanged"):
                copy(Run, [{"portfolio": name, "as_of": day, "outcome": outcome} for name in names])
        if database.url.get_backend_name() == "postgresql":
            session.connection().execute(text("ANALYZE"))


def scrape_milliseconds(database: Database) -> dict[str, float]:
    """From a newly started `rebalancer exporter`, over HTTP."""
    port, times = free_port(), []
    environment = os.environ | {URL_VARIABLE: database.url.render_as_string(hide_password=False)}
    # An empty configuration, or a rebalancer.toml in this folder could name another database.
    command = [*COMMAND, "exporter", "--port", port, "--config", os.devnull]
    with background(command, os.devnull, environment), httpx.Client() as client:
        wait_for(lambda: answers(f"http://127.0.0.1:{port}/favicon.ico"), "the exporter")
        for _ in range(SCRAPES):
            start = time.perf_counter()
            answer = client.get(f"http://127.0.0.1:{port}/metrics").text
            times.append(1000 * (time.perf_counter() - start))
            assert answer.count("rebalancer_forecast_error{") == 3 * PORTFOLIOS, (times, answer[:300])
    return {"First": times[0], "Best": min(times), "Median": float(np.median(times)), "Worst": max(times)}


@contextmanager
def empty_database(kind: str) -> Iterator[Database]:
    if kind == "SQLite":
        with tempfile.TemporaryDirectory() as folder:
            yield Database(URL.create("sqlite", database=f"{folder}/scraped.db"))
    else:
        with Postgres() as server:
            yield Database(make_url(server.new_database()).set(drivername="postgresql+psycopg"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = model_rows(Path(folder))
    rows = {}
    for kind in ("SQLite", "Postgres"):
        for schedule, spacing in (("monthly", 21), ("daily", 1)):
            with suppress(pytest.skip.Exception), empty_database(kind) as database:
                fill(database, model, spacing)
                rows[f"{kind}, {schedule}"] = scrape_milliseconds(database)
    print_table("Milliseconds a scrape", pd.DataFrame.from_dict(rows, "index").rename_axis("Decisions"), 0)


if __name__ == "__main__":
    main()
