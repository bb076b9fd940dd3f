"""Whatever operators and the vendor do, in any order, the record is that of an account kept in shares."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import BlockedError
from portfolio.service.accounts.holdings import import_holdings
from portfolio.service.analysis.attribution import attribution_of
from portfolio.service.deciding import approval, freezing
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.workspace import Workspace
from portfolio.signature import sign
from tests.support.attribution import assert_whole
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, track, write_prices

BY = sign("at random", "tester")
TICKERS = list("ABCDE")


class Operations:
    """Acts on the product, and notes what an onlooker sees: trades, imports and freezes."""

    def __init__(self, seed, lag):
        self.random, self.lag = np.random.default_rng(seed), lag
        self.true = made_up_prices(TICKERS).loc["2022-10-03":]
        self.prices, self.row = self.true.copy(), 90
        self.events, self.frozen, self.needs_approval = [], set(), False
        self.open()
        self.run()

    @property
    def day(self):
        return self.prices.index[self.row].date()

    def open(self):
        keys = f"schedule = 4\nexecution_lag = {self.lag}\ncost_bps = 0\nmax_weight = 0.4\n"
        configure(keys + f"require_approval = {str(self.needs_approval).lower()}")
        self.workspace = Workspace.open()

    def run(self, manual=None):
        write_prices(self.prices)
        [report] = Job(self.workspace).run([RunRequest("core", self.day, manual)])
        assert report.outcome not in ("failed", "refused"), report.message
        if report.outcome == "published":
            self.published(report.decision)
        self.note_freezes()

    def published(self, decision):
        assert "" not in self.frozen
        self.events = [event for event in self.events if event["row"] <= self.row]
        self.events.append({"row": self.row + self.lag, **dict(decision)})

    def note_freezes(self):
        for event in self.events:
            if event["row"] <= self.row:
                event.setdefault("frozen", set(TICKERS) if "" in self.frozen else set(self.frozen))

    def advance(self):
        self.row += self.random.integers(1, 4)
        self.run()

    def rebalance(self):
        self.run(ManualRequest(BY))

    def revise(self):
        row, column = self.row - self.random.integers(12), self.random.integers(len(TICKERS))
        self.prices.iloc[row, column] = self.true.iloc[row, column] * self.random.uniform(0.95, 1.05)

    def lose_a_price(self):
        self.prices.iloc[self.row + self.random.integers(1, 3), 0] = np.nan

    def deliver_late_prices(self):
        self.prices = self.prices.fillna(self.true)

    def toggle_a_freeze(self):
        ticker = str(self.random.choice(["", "B", "B"]))
        (freezing.unfreeze if ticker in self.frozen else freezing.freeze)(
            self.workspace.database, "core", ticker, BY
        )
        self.frozen ^= {ticker}

    def toggle_approval(self):
        self.needs_approval = not self.needs_approval
        self.open()

    def approve(self):
        try:
            self.published(approval.approve(self.workspace, "core", BY, as_of=self.day))
        except BlockedError:
            return
        self.note_freezes()

    def import_holdings(self):
        shares = dict(zip(TICKERS[1:], self.random.uniform(1, 9, 4).tolist(), strict=True))
        self.run()
        pd.Series(shares, name="shares").to_csv("positions.csv", index_label="ticker")
        import_holdings(
            self.workspace, "core", BY, file=Path("positions.csv"), cash=50, as_of=self.day, accept=True
        )
        worth = pd.Series(shares).reindex(TICKERS, fill_value=0) * self.prices.iloc[self.row].fillna(0)
        self.events.append({"row": self.row, "imported": worth / (worth.sum() + 50)})


def values_by_shares(prices, events):
    shares, cash, values = pd.Series(0.0, TICKERS), 1.0, []
    for row in range(min(event["row"] for event in events), len(prices)):
        close = prices.ffill().iloc[row]
        value = cash + shares @ close
        for event in (event for event in events if event["row"] == row):
            if "imported" in event:
                shares = event["imported"] * value / close
            else:
                orders = pd.Series(event["weights"]).reindex(TICKERS, fill_value=0) * value / close - shares
                orders[[*event["kept"], *event["frozen"], *prices.columns[prices.iloc[row].isna()]]] = 0
                sales, purchases = orders.clip(upper=0), orders.clip(lower=0)
                affordable = (cash - sales @ close) / max(purchases @ close, 1e-300)
                shares = shares + sales + purchases * np.clip(affordable, 0, 1)
            cash = value - shares @ close
        values.append(value)
    return values


@pytest.mark.parametrize(("seed", "lag"), [(seed, seed % 3) for seed in range(3)])
def test_the_track_record_follows_the_shares_and_every_decision_replays(home, seed, lag):
    operations = Operations(seed, lag)
    steps = [operations.advance] * 3 + [operations.rebalance, operations.revise, operations.approve] * 2
    steps += [
        operations.lose_a_price,
        operations.deliver_late_prices,
        operations.toggle_a_freeze,
        operations.toggle_approval,
    ]
    for step in operations.random.permutation(np.array([*steps, operations.import_holdings] * 2)):
        step()
    operations.row += 2
    operations.run()
    expected = values_by_shares(operations.prices.iloc[: operations.row + 1], operations.events)
    assert track()["value"].to_numpy() == pytest.approx(expected, rel=1e-9)
    assert_whole(attribution_of(operations.workspace, "core"), expected[-1] - 1)
    rebalancer("replay", "core", "--all")
