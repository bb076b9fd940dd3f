"""Twenty accounts follow a 60/40 model for a year, beside a broker who keeps books of his own."""

from collections import defaultdict
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

from tests.support.broker import (
    Broker,
    configure_model,
    journal_sums,
    on,
    without_zeros,
    write_market,
    write_rows,
)
from tests.support.portfolios import query, track

NAMES = [f"client{number:02}" for number in range(20)]
FILLS = "account,date,ticker,shares,price,fee,id"


def filled(broker, day, name, order, random):
    shares = Decimal(str(order["shares"])) * (1 if order["side"] == "buy" else -1)
    if shares > 1 and random.random() < 0.3:
        shares //= 2
    price = broker.price(day, order["ticker"]) + Decimal(int(random.integers(-9, 10))) / 100
    broker.trade(name, order["ticker"], shares, price, Decimal(1))
    return name, day.date(), order["ticker"], shares, price, 1, order["order_id"]


def test_they_agree_with_the_broker_to_the_cent(home):
    closes = write_market().loc["2022-12-30":]
    keys = [(name, "model", number % 3 / 100, number % 4 == 0, 1) for number, name in enumerate(NAMES)]
    write_rows("accounts.csv", "account,portfolio,cash_reserve,fractional_shares,fee", keys)
    configure_model(top='accounts_file = "accounts.csv"\n', model='schedule = "quarterly"')
    broker, random = Broker(closes), np.random.default_rng(16)
    month_ends = set(closes.groupby(closes.index.to_period("M")).tail(1).index[:-1])
    values, flows, waiting, orders = defaultdict(dict), defaultdict(dict), defaultdict(dict), []

    def pay_in(day, name, amount):
        broker.held[name]["CASH"] += amount
        flows[name][day] = flows[name].get(day, 0) + amount

    for day in closes.index:
        date = day.date()
        broker.open_day(day)
        if orders:
            rows = [filled(broker, day, name, order, random) for name, order in orders]
            # In every third month only the statement tells of the fills.
            if day.month % 3:
                on(date, "fills", "--all", write_rows("fills.csv", FILLS, rows))
            imports = on(date, "holdings", "--all", broker.statements())
            found = {each["explanation"] for account in imports for each in account["differences"]}
            assert found == (set() if day.month % 3 else {"filled", "partly filled", "a small difference"})
            orders = []
        if day in month_ends:
            on(date, "run")
            amounts = {name: Decimal(int(random.integers(10**4, 10**5))) / 100 for name in NAMES}
            if day == closes.index[0]:
                amounts = {name: amount * 100 for name, amount in amounts.items()}
            for name, amount in amounts.items():
                pay_in(day, name, amount)
            rows = [(name, date, "deposit", amount) for name, amount in amounts.items()]
            on(date, "fills", "--all", write_rows("cash.csv", "account,date,type,amount", rows))
            if day.month == 7:
                pay_in(day, "client03", -amounts["client03"] - 5000)
                on(date, "flow", "client03", -amounts["client03"] - 5000)
            made = on(date, "orders", "--all")["accounts"]
            assert len(made) == 20
            assert min(each["cash_after"] for each in made) >= 0
            orders = [(each["account"], order) for each in made for order in each["orders"]]
        for name in NAMES:
            values[name][day] = float(broker.value(name, day))
        # The part of the withdrawal that no sale has raised yet is still invested.
        if pd.Timestamp("2023-07-31") <= day <= pd.Timestamp("2023-08-14"):
            waiting["client03"][day] = float(max(-broker.held["client03"]["CASH"], 0))

    last = closes.index[-1]
    on(last.date(), "run")
    assert journal_sums(query) == without_zeros(broker.held)
    assert {"split", "dividend", "withdrawal"} <= set(query("SELECT kind FROM account_journal")["kind"])
    summaries = on(last.date(), "accounts")
    assert [each["account"] for each in summaries] == NAMES
    for summary in summaries:
        worth = pd.Series(values[summary["account"]])
        paid = pd.Series(flows[summary["account"]]).astype(float)
        invested = worth + pd.Series(waiting[summary["account"]]).reindex(worth.index, fill_value=0)
        growth = (1 + (worth.diff() - paid.reindex(worth.index, fill_value=0)) / invested.shift()).prod()
        ages = (last - paid.index).days.to_numpy() / (last - paid.index[0]).days
        rate = brentq(
            lambda r, paid=paid, ages=ages, worth=worth: paid @ (1 + r) ** ages - worth[last], -0.9, 9
        )
        assert summary["value"] == pytest.approx(worth[last], abs=1e-6)
        assert summary["net_flows"] == pytest.approx(paid.sum(), abs=1e-6)
        assert summary["time_weighted_return"] == pytest.approx(growth - 1, abs=1e-10)
        assert summary["money_weighted_return"] == pytest.approx(rate, abs=1e-10)
        assert summary["shortfall"] == pytest.approx(track("model")["value"].iloc[-1] - growth, abs=1e-10)
