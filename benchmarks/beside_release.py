"""This checkout beside an earlier release: the same answers, and the time and memory of each.

python -m benchmarks.beside_release DATA_FOLDER [--part answers|small|daily|memory|backtests]

It needs git, Postgres and GNU time. RELEASE_COMMIT names another release than 0.1.0.
"""

import compileall
import json
import math
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.projects import Usage, made_up_prices, project, usage_of
from benchmarks.study import print_table, run_study
from tests.support.servers import Postgres

CHECKOUT = Path(__file__).parents[1]
RELEASE_COMMIT = os.environ.get("RELEASE_COMMIT", "cb8c9e4")
FEWEST_TURNS, SECONDS_A_CASE = 5, 6
TOLERANCE = 1e-9
BACKTEST_TIMER = """
import json, logging, sys, time, pandas as pd, portfolio
logging.disable(logging.WARNING)
prices = pd.read_parquet(sys.argv[1]).loc["2013":].dropna(axis=1)
for assets, keys, whole in map(json.loads, sys.stdin):
    chosen, started = prices.iloc[:, :assets], time.process_time()
    result = portfolio.backtest(chosen, **keys)
    if whole:
        result.to_dict()
    print(time.process_time() - started, flush=True)
"""
QUICK = {"estimator": "ledoit_wolf", "window": 500}
BACKTESTS = {
    "Defaults": {},
    "Ledoit-Wolf, 10% cap": QUICK | {"max_weight": 0.1},
    "130/30, turnover penalty": QUICK | {"mandate": "long_short", "max_gross": 1.6, "turnover_penalty": 0.01},
    "Market neutral": QUICK | {"mandate": "market_neutral"},
    "Maximum Sharpe": QUICK | {"objective": "max_sharpe"},
    "Risk parity": QUICK | {"objective": "risk_parity"},
    "Penalty l2": QUICK | {"penalty": {"name": "l2", "strength": 0.1}},
    "Risk target": QUICK | {"risk_target": 0.08},
    "Equal weights": {"objective": "equal_weight"},
    "Equal weights, every table": {"objective": "equal_weight"},
}


@contextmanager
def both_trees() -> Iterator[dict[str, dict[str, str]]]:
    """The environment in which Python finds each, with its bytecode compiled as an installer would."""
    archive = subprocess.run(
        ["git", "archive", RELEASE_COMMIT], cwd=CHECKOUT, capture_output=True, check=True
    )
    with tempfile.TemporaryDirectory() as release:
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        for tree in (release, CHECKOUT):
            compileall.compile_dir(tree, quiet=2, rx=re.compile(r"/\."))
        yield {"Release": {"PYTHONPATH": release}, "Now": {"PYTHONPATH": str(CHECKOUT)}}


def differences(then: Any, now: Any, where: str) -> Iterator[tuple[str, float]]:
    """Every gap between two answers: infinite for text. What is new, or tells the time, is passed over."""
    if isinstance(then, pd.DataFrame):
        if then.shape != now.shape or not then.index.equals(now.index):
            yield where, math.inf
        else:
            yield from differences(then.to_dict("list"), now.to_dict("list"), where)
    elif isinstance(then, Mapping):
        for key in then.keys() - {"seconds", "created_at", "published_at", "finished_at"}:
            yield from differences(then[key], now.get(key, "absent"), f"{where}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for pair in zip(then, now, strict=True):
            yield from differences(*pair, where)
    elif isinstance(then, float) and isinstance(now, float):
        gap = abs(then - now) / max(abs(then), 1)
        yield where, 0.0 if np.isnan([then, now]).all() else np.nan_to_num(gap, nan=math.inf)
    elif then != now:
        yield f"{where}: {then!r} became {now!r}", math.inf


def answers(folder: Path) -> None:
    recorded = {}
    with both_trees() as trees, tempfile.NamedTemporaryFile() as output:
        for name, environment in trees.items():
            script = [sys.executable, "-P", CHECKOUT / "benchmarks/answers.py", folder, output.name]
            subprocess.run(script, env=os.environ | environment, check=True, capture_output=True)
            recorded[name] = pickle.loads(Path(output.name).read_bytes())
    show_differences(*recorded.values())


def show_differences(then: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    gaps = pd.DataFrame(differences(then, now, ""), columns=["where", "gap"])
    largest = gaps["gap"][np.isfinite(gaps["gap"])].max()
    print(f"{len(then)} backtests: {len(gaps):,} numbers differ by at most {largest:.1e}.")
    # A table of weights is named once, and not for each ticker.
    tables = gaps["where"].str.replace("/weights/.*", "/weights", regex=True)
    for where, gap in gaps[gaps["gap"] > TOLERANCE].groupby(tables)["gap"].max().items():
        print(f"{gap:.1e} at {where}")


def run_on(day: object, environment: dict[str, str]) -> Usage:
    module = "cli" if (Path(environment["PYTHONPATH"]) / "cli").exists() else "rebalancer"
    return usage_of(f"run --as-of {day}", environment, module)


def medians(then: np.ndarray, now: np.ndarray) -> pd.Series:
    """The ratio is taken turn by turn, since a shared machine's speed changes from minute to minute."""
    return pd.DataFrame({"Release": then, "Now": now, "Ratio": then / now}).median()


def daily(assets: int, _folder: Path) -> None:
    """Each run adds one day's prices. The two trees take turns, each on a database of its own."""
    prices, rows = made_up_prices(assets, 6), {}
    month_ends = ("2026-02-27", "2026-03-31", "2026-04-30", "2026-05-29", "2026-06-30")
    with both_trees() as trees, Postgres() as postgres:
        for backend, server in (("SQLite", None), ("Postgres", postgres)):
            with project(prices, None):
                for name, environment in trees.items():
                    url = "" if server is None else server.new_database()
                    environment |= {
                        "REBALANCER_HOME": str(Path(name).absolute()),
                        "REBALANCER_DATABASE_URL": url,
                    }
                times: dict[tuple[str, str], list[Usage]] = {}
                runs = [("First run", "2026-01-30")]
                for day in month_ends:
                    before = prices.loc[:day].index[-3:-1].date
                    runs += [("", before[0]), ("Nothing due", before[1]), ("Month end", day)]
                for kind, day in runs:
                    for name, environment in trees.items():
                        times.setdefault((kind, name), []).append(run_on(day, environment))
                for kind in ("First run", "Nothing due", "Month end"):
                    then, now = (np.array(times[kind, name]).T for name in trees)
                    on_the_processor = medians(then[1], now[1]).add_suffix(", processor")
                    rows[f"{kind}, {backend}"] = pd.concat([medians(then[0], now[0]), on_the_processor])
    print_table(f"Seconds for `run` at {assets:,} assets", pd.DataFrame(rows).T)


def memory(_folder: Path) -> None:
    prices, rows = made_up_prices(500, 6), {}
    with both_trees() as trees:
        for portfolios in (1, 40):
            with project(prices, None, portfolios) as own:
                for name, environment in trees.items():
                    shutil.rmtree("state", ignore_errors=True)
                    environment = own | environment | {"REBALANCER_HOME": "state"}
                    for kind, day in (("First run", "2026-05-29"), ("Month end", "2026-06-30")):
                        seconds, _, gigabytes = run_on(day, environment)
                        row = rows.setdefault(f"{kind}, {name}", {})
                        row |= {f"{portfolios}: seconds": seconds, f"{portfolios}: MB": 1000 * gigabytes}
    table = pd.DataFrame(rows).T
    print_table("1 and 40 portfolios of 500 assets", table.assign(Ratio=table["40: MB"] / table["1: MB"]))


def _answer(timer: Any, case: str) -> float:
    timer.stdin.write(f"{case}\n".encode())
    return float(timer.stdout.readline())


def backtests(folder: Path) -> None:
    """The trees take turns on one core, a backtest at a time, so that both meet the same noise."""
    os.sched_setaffinity(0, {0})
    rows, command = {}, [sys.executable, "-P", "-c", BACKTEST_TIMER, str(folder / "sp500_close.parquet")]
    with both_trees() as trees, ExitStack() as stack:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        timers = {
            name: stack.enter_context(subprocess.Popen(command, env=os.environ | environment, **pipes))
            for name, environment in trees.items()
        }
        for assets, (label, keys) in product((20, 80, 450), BACKTESTS.items()):
            case, turns = json.dumps([assets, keys, "table" in label]), list[list[float]]()
            while len(turns) < FEWEST_TURNS or np.sum(turns) < SECONDS_A_CASE:
                turns.append([_answer(timer, case) for timer in timers.values()])
            rows[f"{label}, {assets}"] = medians(*1e3 * np.array(turns).T)
    print_table("Milliseconds for a backtest", pd.DataFrame(rows).T)


if __name__ == "__main__":
    os.environ.update(PREFECT_SERVER_ANALYTICS_ENABLED="false", DO_NOT_TRACK="1")
    daily_runs = {"small": partial(daily, 20), "daily": partial(daily, 2000)}
    run_study(__doc__, {"answers": answers, **daily_runs, "memory": memory, "backtests": backtests})
