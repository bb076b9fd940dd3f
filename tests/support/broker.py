"""A 60/40 model on prices as traded, and a broker who keeps its accounts with plain decimal sums."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support.commands import rebalancer
from tests.support.portfolios import made_up_prices

SPLIT_DAY, DIVIDEND_DAY, DIVIDEND = "2023-06-15", "2023-09-14", Decimal("0.4375")
MODEL = """
[prices]
source = "files"
path = "prices.csv"
add_dividends = true
{prices}

[portfolios.model]
objective = "fixed"
weights = {{ STOCKS = 0.6, BONDS = 0.4 }}
window = 100
{model}
"""


def write_market(*, lists_split=True):
    """STOCKS split 3 for 1, and BONDS pay a dividend. OTHER is outside the model."""
    closes = made_up_prices(["BONDS", "OTHER", "STOCKS"], seed=3)
    closes.loc[SPLIT_DAY:, "STOCKS"] /= 3
    closes.loc[DIVIDEND_DAY:, "BONDS"] -= float(DIVIDEND)
    closes = closes.round(2)
    bars = closes.stack().rename("close").rename_axis(["date", "ticker"]).reset_index()
    is_split = (bars["ticker"] == "STOCKS") & (bars["date"] == SPLIT_DAY) & lists_split
    bars["split"] = np.where(is_split, 3.0, 1.0)
    bars["dividend"] = ((bars["ticker"] == "BONDS") & (bars["date"] == DIVIDEND_DAY)) * float(DIVIDEND)
    bars.to_csv("prices.csv", index=False)
    return closes


def configure_model(accounts="", *, model="", prices="", top=""):
    Path("rebalancer.toml").write_text(top + MODEL.format(model=model, prices=prices) + accounts)


def following(*names, keys=""):
    return "".join(f'\n[accounts.{name}]\nportfolio = "model"\n{keys}\n' for name in names)


def on(day, *arguments, status=0):
    result = rebalancer(*arguments, "--as-of", day, "--json", status=status)
    return result.json if result.out else " ".join(result.err.split())


def write_rows(name, header, rows):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return name


def statement(**amounts):
    return write_rows("positions.csv", "ticker,shares", amounts.items())


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Broker:
    """It shares no code with the journal."""

    def __init__(self, closes):
        self.closes = closes
        self.held = defaultdict(lambda: defaultdict(Decimal))

    def price(self, day, ticker):
        return Decimal(str(self.closes.loc[day, ticker]))

    def open_day(self, day):
        for held in self.held.values():
            if day == pd.Timestamp(SPLIT_DAY):
                held["STOCKS"] *= 3
            if day == pd.Timestamp(DIVIDEND_DAY):
                held["CASH"] += cents(held["BONDS"] * DIVIDEND)

    def trade(self, account, ticker, shares, price, fee=Decimal(0)):
        self.held[account][ticker] += shares
        self.held[account]["CASH"] -= cents(shares * price) + fee

    def value(self, account, day):
        held = self.held[account]
        return sum(count * (1 if name == "CASH" else self.price(day, name)) for name, count in held.items())

    def statements(self):
        rows = [
            (account, name, count)
            for account, held in self.held.items()
            for name, count in held.items()
            if count or name == "CASH"
        ]
        return write_rows("positions.csv", "account,ticker,shares", rows)


def journal_sums(query):
    """By account and ticker, from the stored entries alone."""
    sums = defaultdict(lambda: defaultdict(Decimal))
    for account, ticker, amount in query("SELECT account, ticker, amount FROM account_journal").to_numpy():
        sums[account]["CASH" if pd.isna(ticker) else ticker] += Decimal(amount)
    return without_zeros(sums)


def without_zeros(balances):
    kept = {account: {name: n for name, n in held.items() if n} for account, held in balances.items()}
    return {account: held for account, held in kept.items() if held}
