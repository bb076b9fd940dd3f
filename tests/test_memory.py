"""The largest universe that a file may hold, in a process that is allowed 4 GB."""

import os
import resource
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from portfolio.market.calendars import trading_calendar
from tests.support.commands import COMMAND
from tests.support.portfolios import configure

PLAIN = "There is not enough memory for another 3.20 GB, to hold 20,000 by 20,000 numbers."


@pytest.fixture(scope="module")
def wide_prices(tmp_path_factory):
    days = trading_calendar("XNYS").sessions(pd.Timestamp("2023-01-03"), pd.Timestamp("2023-06-30"))
    returns = np.random.default_rng(0).normal(0, 0.01, (len(days), 20_000))
    tickers = [f"T{number}" for number in range(20_000)]
    file = tmp_path_factory.mktemp("wide") / "prices.parquet"
    pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), days.rename("date"), tickers).to_parquet(file)
    return file


@pytest.fixture(autouse=True)
def _wide_market(home, wide_prices):
    shutil.copy(wide_prices, "prices.parquet")
    configure()


def within_4_gb(*command, **environment):
    return subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4_000_000_000,) * 2),
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def test_a_command_says_so_plainly():
    done = within_4_gb(*COMMAND, "optimize", "prices.parquet", "--window", "100")
    assert (done.returncode, PLAIN in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_flow_says_so_in_its_state(prefect_api):
    script = "from flows.manual import manual_rebalance as flow\n"
    script += "print(flow('core', dry_run=True, as_of='2023-06-30', return_state=True).message)"
    done = within_4_gb(sys.executable, "-c", script, PREFECT_API_URL=prefect_api)
    assert done.stdout.startswith(PLAIN), done.stderr
    assert "Traceback" not in done.stderr


def test_the_job_says_so_in_its_report():
    done = within_4_gb(*COMMAND, "run", "--as-of", "2023-06-30")
    assert (done.returncode, PLAIN in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_python_raises_the_products_own_error():
    script = "import portfolio as p\np.optimize(p.read_prices('prices.parquet'), window=100)"
    assert f"OutOfMemoryError: {PLAIN}" in within_4_gb(sys.executable, "-c", script).stderr
