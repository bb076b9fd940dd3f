"""Whatever is entered, in whatever order, the journal holds what a broker with plain sums holds."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import BlockedError
from portfolio.service.accounts.account_reports import list_accounts
from portfolio.service.accounts.entries import enter_flow, import_fills, reverse_entry
from portfolio.service.accounts.holdings import import_all_holdings
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.workspace import Workspace
from portfolio.signature import sign
from tests.support.broker import (
    Broker,
    configure_model,
    following,
    journal_sums,
    without_zeros,
    write_market,
    write_rows,
)
from tests.support.portfolios import query

BY, NAMES = sign("at random", "tester"), ("ann", "bob")
HISTORY = "account,date,type,ticker,shares,price,fee,amount,id"


class Adviser:
    """The broker's rows reach the journal late, out of order, and often twice."""

    def __init__(self, seed):
        closes = write_market().loc["2023-05-25":"2023-10-16"]
        configure_model(following(*NAMES))
        self.random, self.workspace = np.random.default_rng(seed), Workspace.open()
        self.broker, self.days = Broker(closes), list(closes.index)
        self.rows, self.unsent, self.paid_in = [], [], dict.fromkeys(NAMES, Decimal(0))
        self.day = self.days.pop(0)
        for name in NAMES:
            self.enter(name, Decimal(1_000_000))

    def amount(self, most, digits=2):
        return Decimal(int(self.random.integers(1, most * 10**digits))) / 10**digits

    def enter(self, name, amount, kind="flow", *, is_real=True):
        if is_real:
            self.broker.held[name]["CASH"] += amount
            self.paid_in[name] += amount * (kind == "flow")
        return enter_flow(self.workspace, name, str(amount), BY, kind=kind, as_of=self.day.date()).entries[0]

    def wait(self, _name):
        for _ in range(min(self.random.integers(1, 15), len(self.days))):
            self.day = self.days.pop(0)
            self.broker.open_day(self.day)
        Job(self.workspace).run([RunRequest("model", self.day.date())])

    def flow(self, name):
        self.enter(name, self.amount(9000) * int(self.random.choice([1, -1])))

    def fee(self, name):
        self.enter(name, -self.amount(50), "fee")

    def mistake(self, name):
        wrong = self.enter(name, self.amount(9000, 9), is_real=False)
        reverse_entry(self.workspace, name, wrong, BY)
        with pytest.raises(BlockedError, match="already"):
            reverse_entry(self.workspace, name, wrong, BY)

    def trade(self, name):
        ticker = str(self.random.choice(["STOCKS", "BONDS", "OTHER"]))
        shares, fee = self.amount(300, 4) * int(self.random.choice([1, 1, -1])), self.amount(5)
        price = self.broker.price(self.day, ticker) + self.amount(1, 4)
        self.broker.trade(name, ticker, shares, price, fee)
        self.note(name, "buy" if shares > 0 else "sell", ticker, abs(shares), price, fee, "")

    def wire(self, name):
        amount = self.amount(9000)
        self.broker.held[name]["CASH"] += amount
        self.paid_in[name] += amount
        self.note(name, "deposit", "", "", "", "", amount)

    def note(self, name, *cells):
        self.rows.append((name, self.day.date(), *cells, f"row {len(self.rows)}"))
        self.unsent.append(self.rows[-1])

    def send(self, _name=None, share=0.6):
        if rows := [row for row in self.rows if self.random.random() < share]:
            file = write_rows("history.csv", HISTORY, rows)
            import_fills(self.workspace, None, file, BY, as_of=self.day.date())
            self.unsent = [row for row in self.unsent if row not in rows]

    def confirm(self, _name):
        """What is accepted in place of rows that are yet to come must not count again when they do."""
        file = self.broker.statements()
        done = import_all_holdings(self.workspace, BY, file, as_of=self.day.date(), accept=bool(self.unsent))
        assert self.unsent or not any(each.differences for each in done)
        self.check()
        self.wait(None)

    def check(self):
        assert journal_sums(query) == without_zeros(self.broker.held)


@pytest.mark.parametrize("seed", range(4))
def test_no_money_and_no_share_is_made_or_lost(home, seed):
    adviser = Adviser(seed)
    steps = ["wait", "wait", "flow", "fee", "mistake", "trade", "trade", "trade", "wire", "send", "confirm"]
    while adviser.days:
        getattr(adviser, adviser.random.choice(steps))(str(adviser.random.choice(NAMES)))
        if not adviser.unsent:
            adviser.check()
    adviser.send(share=1)
    adviser.check()
    for summary in list_accounts(adviser.workspace, None, adviser.day.date()):
        value = adviser.broker.value(summary.account, pd.Timestamp(adviser.day))
        assert summary.value == pytest.approx(float(value), abs=1e-6)
        assert summary.net_flows == pytest.approx(float(adviser.paid_in[summary.account]), abs=1e-6)
