"""Every command and Python function, on made-up prices: `python -m benchmarks.interfaces [PART...]`.

Commands run as real processes, so the times include Python's start. Needs Postgres and GNU time.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import portfolio
from benchmarks import operating
from benchmarks.projects import made_up_prices, project, timed
from benchmarks.study import print_table
from tests.support.servers import Postgres, prefect_server

COMMANDS = [
    "--help",
    "optimize prices.parquet",
    "run --as-of 2026-05-29",
    "run --as-of 2026-06-01",
    "run --as-of 2026-06-30",
    "rebalance p0 --dry-run --as-of 2026-06-30",
    "rebalance p0 --as-of 2026-06-30",
    "status",
    "weights p0",
    "history p0",
    "metrics",
    "explain p0",
    "replay p0",
    "prices list",
    "holdings p0 --cash 1e8 --as-of 2026-06-30",
    "orders p0 --as-of 2026-06-30",
    "freeze p0 --reason timing",
    "report p0",
    "backtest p0 --start 2025-06-30",
    "compare p0 --estimator adaptive --estimator ledoit_wolf --start 2025-06-30",
    "network p0",
]


def every_command(postgres: Postgres) -> None:
    commands, functions = {}, {}
    for assets in (20, 2000):
        prices = made_up_prices(assets, 6)
        for name, server in (("SQLite", None), ("Postgres", postgres)):
            with project(prices, server) as environment:
                commands[f"{assets}, {name}"] = {command: timed(command, environment) for command in COMMANDS}
        with project(prices, None):
            calls: dict[str, Callable[[], object]] = {
                "read_prices": partial(portfolio.read_prices, "prices.parquet"),
                "estimate_covariance": partial(
                    portfolio.estimate_covariance, prices.pct_change().iloc[-1000:]
                ),
                "optimize": partial(portfolio.optimize, prices),
                "backtest, 12 months": partial(portfolio.backtest, prices, start="2025-06-30"),
            }
            functions[str(assets)] = {name: _second_call(call) for name, call in calls.items()}
    print_table("Commands, by assets and database", pd.DataFrame(commands))
    print_table("Python, by assets", pd.DataFrame(functions))


def job_targets(postgres: Postgres) -> None:
    prices, columns = made_up_prices(500, 20), {}
    with tempfile.TemporaryDirectory() as folder, prefect_server(Path(folder)) as api_url:
        for name, server in (("SQLite", None), ("Postgres", postgres)):
            with project(prices, server) as environment:
                through_prefect = environment | {"PREFECT_API_URL": api_url}
                columns[name] = {
                    "First load, 20 years": timed("prices fetch --as-of 2026-06-29", environment),
                    "First decision, through Prefect": timed("run --as-of 2026-05-29", through_prefect),
                    "Month-end job, through Prefect": timed("run --as-of 2026-06-30", through_prefect),
                    "status": timed("status", environment),
                }
    print_table("500 assets", pd.DataFrame(columns))


def growth(postgres: Postgres) -> None:
    rows = {}
    for portfolios, years in ((1, 5), (10, 5), (1, 50)):
        prices = made_up_prices(200, years)
        with project(prices, postgres, portfolios) as environment:
            timed(f"run --as-of {prices.index[252].date()}", environment)
            rows[f"{portfolios} portfolios, {years} years"] = {
                "Tracking all history": timed("run --as-of 2026-05-29", environment),
                "The day after": timed("run --as-of 2026-06-01", environment),
                "Month-end job": timed("run --as-of 2026-06-30", environment),
                "status": timed("status", environment),
            }
    print_table("200 assets on Postgres", pd.DataFrame(rows).T)


def one_large_decision(_postgres: Postgres) -> None:
    with project(made_up_prices(5000, 5), None) as environment:
        mandates = ("long_only", "long_short", "beta_neutral", "market_neutral")
        rows = {name: timed(f"optimize prices.parquet --mandate {name}", environment) for name in mandates}
        rows["long_only, as the job's first run"] = timed("run --as-of 2026-06-30", environment)
    print_table("One decision on 5,000 assets", pd.Series(rows).to_frame("Default settings"))


def _second_call(call: Callable[[], object]) -> str:
    call()
    start = time.perf_counter()
    call()
    return f"{(time.perf_counter() - start) * 1e3:,.0f} ms"


PARTS = {
    "commands": every_command,
    "job": job_targets,
    "growth": growth,
    "large": one_large_decision,
    "operating": operating.on_sqlite,
    "operating-postgres": operating.on_postgres,
}

if __name__ == "__main__":
    os.environ.update(PREFECT_SERVER_ANALYTICS_ENABLED="false", DO_NOT_TRACK="1")
    with Postgres() as cluster:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](cluster)
