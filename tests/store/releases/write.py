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
tickers = ["A", "B", "C", "D", "E"]
estimator = "ledoit_wolf"
window = 15
max_weight = 0.5
schedule = "weekly"

[portfolios.neutral]
tickers = ["A", "B", "C", "D"]
mandate = "market_neutral"
estimator = "ledoit_wolf"
window = 15
schedule = "daily"
require_approval = true
borrow_bps = "borrow.csv"

[portfolios.funds]
objective = "fixed"
weights = { A = 0.6, F = 0.4 }
schedule = "never"
bands = { absolute = 0.05 }

[accounts.savings]
portfolio = "funds"
fee = 1

[notifications.desk]
address_variable = "DESK_ADDRESS"
portfolios = ["funds"]
"""
IMPORTS = {
    "positions.csv": "Symbol,Quantity\nA,30\nD,20\nCASH,500\n",
    "fills.csv": "date,type,ticker,shares,price,fee\n2023-02-06,buy,A,50,{A},1\n2023-02-06,buy,F,30,{F},1\n",
}
BY = "--reason example --by operator"
# Enough entries for the account to get a checkpoint.
DEPOSITS = "\n".join(f"flow savings {amount} --as-of 2023-02-07 {BY}" for amount in range(101, 121))
# The prices run one day further, to the end of a week, so that `core` and `neutral` are due on it.
COMMANDS = f"""\
run --as-of 2023-02-03
approve neutral --as-of 2023-02-03 {BY}
prices correct B 2023-02-02 {{corrected}} {BY}
rebalance core --as-of 2023-02-03 {BY}
flow savings 20000 --as-of 2023-02-03 {BY}
orders savings --as-of 2023-02-03
fills savings fills.csv --as-of 2023-02-06 {BY}
{DEPOSITS}
reverse savings 5 {BY}
holdings core positions.csv --as-of 2023-02-07 {BY}
freeze core --ticker D {BY}
prices rename F 2023-02-13 G {BY}
run --as-of 2023-02-09
compare core --estimator sample --estimator ledoit_wolf --end 2023-02-09 --workers 1 --store
users add reader --role viewer {BY}
"""
STAND_IN_FOLDER = "/srv/rebalancer"


def write_release(release):
    prices = made_up_prices(list("ABCDEF")).loc["2023-01-03":"2023-02-10"].round(2)
    inputs = {
        "rebalancer.toml": CONFIGURATION,
        "prices.csv": with_a_bankruptcy(prices, "E", "2023-01-31").to_csv(index=False),
        "borrow.csv": "date,ticker,borrow_bps\n2023-01-03,default,30\n2023-02-07,B,450\n",
    }
    imports = {name: text.format(**prices.loc["2023-02-06"]) for name, text in IMPORTS.items()}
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
                # Without an address, the receiver's message stays in the outbox.
                os.environ.pop("DESK_ADDRESS", None)
                for name, text in (inputs | imports).items():
                    Path(name).write_text(text)
                for command in commands.splitlines():
                    rebalancer(*command.split())
                dump = dump_postgres(url) if url else dump_sqlite()
                files[f"{backend}.sql"] = dump.replace(str(Path.cwd()), STAND_IN_FOLDER)
    release.mkdir()
    for name, text in files.items():
        (release / name).write_text(text)


def with_a_bankruptcy(prices, ticker, last_day):
    """In CRSP's layout, so that the source brings a corporate action and a note."""
    rows = prices.rename_axis(index="date", columns="ticker").stack().rename("adj_close").reset_index()
    rows = rows[(rows.ticker != ticker) | (rows.date <= last_day)]
    return rows.assign(DLSTCD=((rows.ticker == ticker) & (rows.date == last_day)).map({True: "574"}))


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
