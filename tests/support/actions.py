"""A portfolio `core` of A to D that is bought on BOUGHT, and meets corporate actions on DAY."""

from pathlib import Path

import numpy as np

from tests.support.accounts import hold, positions
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, run_on, write_prices

FIRST, BOUGHT, BEFORE, DAY, LATER, SECOND = (
    f"2023-{day}" for day in ("05-31", "06-01", "06-14", "06-15", "06-23", "06-30")
)
SOURCE = 'source = "files"\npath = "prices.parquet"\nactions = "actions.csv"'
KEYS = {"objective": "equal_weight", "cost_bps": 0, "tickers": list("ABCD")}
WHY = ("--reason", "announced")


def with_actions(prices, *rows, keys=""):
    write_prices(prices)
    Path("actions.csv").write_text("\n".join(["ticker,date,action,ratio,cash,into,adjusted", *rows]))
    configure("\n".join([*(f"{key} = {value!r}" for key, value in KEYS.items()), keys]), source=SOURCE)


def refusal(day):
    return " ".join(rebalancer("orders", "core", "--as-of", day, status=1).err.split())


def buy_a_thousand_each():
    run_on(FIRST)
    hold(dict.fromkeys("ABCD", 1000) | {"CASH": 0}, BOUGHT)


def counts(day):
    return {ticker: row["shares"] for ticker, row in positions(day).items() if row["shares"]}


def merge(closes, buyer):
    closes.loc[DAY:, "A"] = np.nan
    return f"A,{DAY},merger,1.3,,{buyer},", {buyer: 1.3}


def spin_off(closes, child):
    closes.loc[DAY:, "A"] *= 1 - 0.25 * closes.loc[DAY, child] / closes.loc[DAY, "A"]
    return f"A,{DAY},spin-off,0.25,,{child},", {"A": 1, child: 0.25}
