"""A portfolio `core` of A to D that is bought on BOUGHT, and meets corporate actions on DAY."""

from pathlib import Path

from tests.support.portfolios import configure, write_prices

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
