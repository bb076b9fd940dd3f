"""A command as a process of its own, which is set up to start quickly."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.commands import rebalancer, rebalancer_process
from tests.support.portfolios import configure, made_up_prices, write_prices

NOT_FOR_A_SMALL_RUN = {
    *("alembic", "apprise", "cvxpy", "exchange_calendars", "httpx", "jinja2", "joblib", "matplotlib"),
    *("prefect", "psycopg", "yfinance", "sqlalchemy.dialects.postgresql"),
    *("scipy.optimize", "scipy.sparse", "scipy.special", "scipy.stats", "numpy.f2py.f2py2e", "unittest"),
    *("portfolio.accounting.journal", "portfolio.files.holdings", "portfolio.files.fills"),
    *("portfolio.reports.charts", "portfolio.research.backtest", "rebalancer.web"),
}


def printed_by(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def outcome_and_imports(day):
    script = """
import atexit, sys
from rebalancer.__main__ import launch
atexit.register(lambda: print(*sys.modules))
launch()
"""
    *report, modules = printed_by(script, "run", "--as-of", day, "--json").splitlines()
    return json.loads("".join(report))[0]["outcome"], set(modules.split())


def test_a_small_run_imports_only_what_it_needs(home):
    write_prices(made_up_prices())
    configure()
    rebalancer_process("run", "--as-of", "2023-01-31")
    outcome, modules = outcome_and_imports("2023-02-27")
    assert (outcome, modules & {"scipy.linalg", *NOT_FOR_A_SMALL_RUN}) == ("unchanged", set())
    outcome, modules = outcome_and_imports("2023-02-28")
    assert (outcome, modules & NOT_FOR_A_SMALL_RUN) == ("published", set())


def test_the_limit_on_threads_reaches_linear_algebra_that_is_not_yet_loaded(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    script = """
from threadpoolctl import threadpool_info
from portfolio.decision.threads import threads_for
with threads_for(20):
    import scipy.linalg
    print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})
"""
    assert printed_by(script).strip() == "{1}"


@pytest.mark.skipif(os.cpu_count() == 1, reason="OpenBLAS starts no more threads than there are cores.")
def test_a_large_problem_keeps_one_pool_of_threads(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    script = """
from threadpoolctl import threadpool_info
from portfolio.decision.threads import threads_for
def threaded():
    return sum(pool["num_threads"] > 1 for pool in threadpool_info() if pool["user_api"] == "blas")
import scipy.linalg
before = threaded()
with threads_for(2000):
    print(threaded())
print(threaded() == before)
"""
    assert printed_by(script).split() == ["1", "True"]


def test_what_is_put_off_still_works_and_garbage_is_still_collected(home):
    script = """
import weakref
from rebalancer.startup import prepare_to_start_quickly

class Loop:
    def __init__(self):
        self.itself = self

prepare_to_start_quickly()
import scipy.stats
from numpy.testing import assert_allclose
from sqlalchemy.dialects.postgresql.psycopg2 import dialect
assert_allclose(scipy.stats.norm.cdf(0), 0.5)
alive = weakref.WeakSet()
for _ in range(200_000):
    alive.add(Loop())
print(dialect.driver, len(alive) < 100_000)
"""
    assert printed_by(script).split() == ["psycopg2", "True"]


def test_what_a_plug_in_leaves_to_the_end_is_done(home):
    write_prices(made_up_prices())
    Path("mine.py").write_text("""
import atexit, pathlib
log = open("log.txt", "w")
atexit.register(pathlib.Path("ended").touch)

def covariance(returns):
    log.write("called")
    return returns.cov()
""")
    rebalancer_process("optimize", "prices.parquet", "--estimator", "mine:covariance")
    assert Path("ended").exists()
    assert Path("log.txt").read_text().startswith("called")


def test_a_run_leaves_all_its_data_in_the_one_sqlite_file(home):
    write_prices(made_up_prices())
    configure()
    rebalancer_process("run", "--as-of", "2023-01-31")
    with closing(sqlite3.connect(shutil.copy(home / "rebalancer.db", "copy.db"))) as copy:
        assert copy.execute("SELECT status FROM decision").fetchall() == [("published",)]


def test_a_command_is_the_same_whether_or_not_it_comes_first(home):
    configure()
    write_prices(made_up_prices())
    assert (
        rebalancer("grant-reader", "--help").out
        == rebalancer("--config", "rebalancer.toml", "grant-reader", "--help").out
    )
    assert "Did you mean 'status'" in rebalancer("statu", status=2).err
