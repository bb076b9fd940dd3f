"""Made-up prices, a folder to run commands in, and what one command takes. Needs GNU time."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from portfolio.market.calendars import trading_calendar
from portfolio.market.simulated import simulate_market
from tests.support.servers import Postgres

LAST_DAY = pd.Timestamp("2026-06-30")


def made_up_prices(assets: int, years: int, until: pd.Timestamp = LAST_DAY) -> pd.DataFrame:
    """The simulated market's returns, repeated where more years are wanted than it has."""
    days = trading_calendar("XNYS").sessions(until - pd.DateOffset(years=years), until)
    market = simulate_market(assets=assets + assets // 10 + 1, seed=11, until=LAST_DAY.date()).adjusted
    returns = market.dropna(axis=1).iloc[:, :assets].pct_change().iloc[1:]
    repeated = pd.concat([returns] * (len(days) // len(returns) + 1)).iloc[-len(days) :]
    return 100 * (1 + repeated.set_axis(days.rename("date"))).cumprod()


@contextmanager
def project(prices: pd.DataFrame, postgres: Postgres | None, portfolios: int = 1) -> Iterator[dict[str, str]]:
    """A fresh folder and database with default settings; yields the environment for commands."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prices.to_parquet("prices.parquet")
        tables = "".join(f"[portfolios.p{number}]\nmax_weight = 0.1\n" for number in range(portfolios))
        Path("rebalancer.toml").write_text(f'[prices]\nsource = "files"\npath = "prices.parquet"\n{tables}')
        database = "" if postgres is None else postgres.new_database()
        yield {"REBALANCER_HOME": folder, "PREFECT_HOME": folder, "REBALANCER_DATABASE_URL": database}


class Usage(NamedTuple):
    """Seconds by the clock and of the processor, and the peak of memory."""

    clock: float
    processor: float
    gigabytes: float


def usage_of(command: str, environment: dict[str, str], module: str = "rebalancer") -> Usage:
    launcher = ["time", "-f", "%e %U %S %M", "-o", "usage", sys.executable, "-P", "-m", module]
    done = subprocess.run(
        [*launcher, *shlex.split(command)], env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"`{command}` failed: {done.stderr or done.stdout}")
    clock, user, system, kilobytes = map(float, Path("usage").read_text().split())
    return Usage(clock, user + system, kilobytes / 1e6)


def timed(command: str, environment: dict[str, str]) -> str:
    """Wall time and peak memory of one command."""
    usage = usage_of(command, environment)
    return f"{usage.clock:.1f} s, {usage.gigabytes:.1f} GB"
