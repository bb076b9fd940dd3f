"""A thousand accounts of 100 positions beside one: `python -m benchmarks.many_accounts`.

Each account is imported at the end of May, off its targets. The commands run a month later, as real
processes. Times are processor times of the command, with Python's start. Needs Postgres and GNU time.
The last two tables are of accounts that were opened a year earlier, and traded every position each month.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.projects import made_up_prices, project, usage_of
from benchmarks.study import print_table
from tests.support.servers import Postgres

POSITIONS, MANY = 100, 1000
OPENED, TODAY = "2026-05-29", "2026-06-30"
CONFIGURATION = """accounts_file = "accounts.csv"
[prices]
source = "files"
path = "prices.parquet"
[portfolios.model]
objective = "equal_weight"
"""
STEPS = {
    "First run": f"run --as-of {OPENED}",
    "Import": f"holdings --all positions.csv --as-of {OPENED}",
    "Daily job": f"run --as-of {TODAY}",
    "Value": f"accounts --as-of {TODAY}",
    "Orders": f"orders --all --output orders.csv --as-of {TODAY}",
}


def write_accounts(closes: pd.Series, count: int) -> None:
    generator = np.random.default_rng(0)
    names = pd.Index([f"client{number}" for number in range(count)], name="account")
    values = np.exp(generator.normal(13.5, 0.7, (count, 1)))
    money = values * generator.dirichlet(np.full(POSITIONS, 20.0), count)
    held = pd.DataFrame(np.ceil(money / closes.to_numpy()), names, closes.index)
    held["CASH"] = (values * 0.01).round(2)
    held.rename_axis(columns="ticker").stack().rename("shares").to_csv("positions.csv")
    pd.DataFrame({"portfolio": "model"}, names).to_csv("accounts.csv")
    Path("rebalancer.toml").write_text(CONFIGURATION)


def write_fills(closes: pd.DataFrame) -> None:
    accounts = pd.read_csv("accounts.csv")[["account"]]
    trades = closes.rename_axis(index="date", columns="ticker").stack().rename("price").reset_index()
    fills = accounts.merge(trades.round({"price": 2}), how="cross")
    fills.assign(shares=np.where(fills["date"].dt.month % 2, 1, -1)).to_csv("fills.csv", index=False)


def measured(prices: pd.DataFrame, postgres: Postgres | None, count: int, is_aged: bool) -> pd.Series:
    steps, month_ends = STEPS, prices.loc[:OPENED].groupby(pd.Grouper(freq="ME")).tail(1).iloc[-13:]
    opened = month_ends.index[0 if is_aged else -1]
    with project(prices, postgres) as environment:
        write_accounts(prices.loc[opened], count)
        if is_aged:
            write_fills(month_ends.iloc[1:])
            steps = {name: step.replace(OPENED, str(opened.date())) for name, step in STEPS.items()}
            steps = dict([*steps.items()][:2]) | {"Fills": f"fills --all fills.csv --as-of {OPENED}"} | steps
        seconds = pd.Series({name: usage_of(step, environment).processor for name, step in steps.items()})
        assert pd.read_csv("orders.csv")["account"].nunique() == count
    seconds["Value and orders"] = seconds[["Value", "Orders"]].sum()
    return seconds.drop("First run")


def main() -> None:
    prices = made_up_prices(POSITIONS, 6)
    with Postgres() as postgres:
        for is_aged, (name, server) in product((False, True), {"SQLite": None, "Postgres": postgres}.items()):
            table = pd.DataFrame({count: measured(prices, server, count, is_aged) for count in (1, MANY)})
            print_table(name + ", a year old" * is_aged, table.assign(ratio=table[MANY] / table[1]))


if __name__ == "__main__":
    main()
