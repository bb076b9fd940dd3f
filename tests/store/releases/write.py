"""Write this release's fixture: `python -m tests.store.releases.write`. A released one is never rewritten."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from tests.support.commands import rebalancer
from tests.support.portfolios import made_up_prices
from tests.support.servers import Postgres, postgres_program

CONFIGURATION = """\
[prices]
source = "files"
path = "prices.csv"

[portfolios.core]
estimator = "ledoit_wolf"
window = 15
max_weight = 0.5
schedule = "weekly"

[portfolios.neutral]
mandate = "market_neutral"
estimator = "ledoit_wolf"
window = 15
schedule = "daily"
require_approval = true
"""
BY = "--reason example --by operator"
# The prices run one day further, to the end of a week, so that both portfolios are due on it.
COMMANDS = f"""\
run --as-of 2023-02-03
approve neutral --as-of 2023-02-03 {BY}
rebalance core --as-of 2023-02-03 {BY}
holdings core positions.csv --as-of 2023-02-07 {BY}
prices correct B 2023-02-02 {{corrected}} {BY}
freeze core --ticker D {BY}
run --as-of 2023-02-09
compare core --estimator sample --estimator ledoit_wolf --end 2023-02-09 --workers 1 --store
"""
STAND_IN_FOLDER = "/srv/rebalancer"


def write_release(release):
    prices = made_up_prices(list("ABCD")).loc["2023-01-03":"2023-02-10"].round(2)
    inputs = {"rebalancer.toml": CONFIGURATION, "prices.csv": prices.to_csv()}
    commands = COMMANDS.format(corrected=round(prices.loc["2023-02-02", "B"] + 1, 2))
    files = dict(inputs)
    with Postgres() as postgres:
        for backend, url in {"sqlite": "", "postgres": postgres.new_database()}.items():
            with (
                tempfile.TemporaryDirectory() as folder,
                chdir(folder),
                patch.dict(
                    os.environ, REBALANCER_HOME=folder, REBALANCER_DATABASE_URL=url, LOGNAME="operator"
                ),
            ):
                for name, text in (
                    inputs | {"positions.csv": "Symbol,Quantity\nA,30\nD,20\nCASH,500\n"}
                ).items():
                    Path(name).write_text(text)
                for command in commands.splitlines():
                    rebalancer(*command.split())
                dump = dump_postgres(url) if url else dump_sqlite()
                files[f"{backend}.sql"] = dump.replace(str(Path.cwd()), STAND_IN_FOLDER)
    release.mkdir()
    for name, text in files.items():
        (release / name).write_text(text)


def dump_sqlite():
    with closing(sqlite3.connect("rebalancer.db")) as connection:
        return "".join(f"{line}\n" for line in connection.iterdump())


def dump_postgres(url):
    """Plain statements only, without comments or psql's own commands, so that any client can run them."""
    command = [postgres_program("pg_dump"), "--no-owner", "--no-privileges", "--rows-per-insert=500", url]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return "".join(f"{line}\n" for line in lines if line and not line.startswith(("--", "\\")))


if __name__ == "__main__":
    folder = Path(__file__).parent / version("portfolio-rebalancer")
    if folder.exists():
        sys.exit(f"{folder} exists. Raise the version first.")
    write_release(folder)
