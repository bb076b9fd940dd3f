"""A broker's account for the portfolio `core`."""

from pathlib import Path

from tests.support.commands import rebalancer

DAY = "2023-01-31"
HALVES = 'objective = "equal_weight"\ntickers = ["A", "B"]\n'


def hold(rows, day=DAY, status=0):
    Path("positions.csv").write_text(
        "Symbol,Quantity\n" + "".join(f"{name},{count}\n" for name, count in rows.items())
    )
    return rebalancer("holdings", "core", "positions.csv", "--as-of", day, "--json", status=status)


def positions(day=DAY):
    rows = rebalancer("holdings", "core", "--as-of", day, "--json").json["positions"]
    return {row["ticker"]: row for row in rows}


def orders(day=DAY):
    return rebalancer("orders", "core", "--as-of", day, "--json").json


def brief(result):
    return [(order["side"], order["ticker"], order["shares"]) for order in result["orders"]]
