"""Trades that the books learn of only after a corporate action."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.accounts import brief, hold, orders
from tests.support.actions import (
    BOUGHT,
    DAY,
    FIRST,
    LATER,
    buy_a_thousand_each,
    counts,
    merge,
    spin_off,
    with_actions,
)
from tests.support.commands import rebalancer
from tests.support.portfolios import made_up_prices, run_on


@pytest.fixture
def closes(home):
    return made_up_prices()


def write_off(closes, _):
    closes.loc[DAY:, "A"] = np.nan
    return f"A,{DAY},write-off,,,,", {}


def paid_in_cash(closes, _):
    closes.loc[DAY:, "A"] = np.nan
    return f"A,{DAY},merger,,{closes['A'].dropna().iloc[-1]:.2f},,", {}


def after_orders(closes, action, into, filled):
    """The broker's statement of LATER, for a million that was invested on BOUGHT at 0.3% over the close."""
    row, paid = action(closes, into)
    with_actions(closes, row)
    run_on(FIRST)
    hold({"CASH": 1e6}, BOUGHT)
    bought = {ticker: count * (filled if ticker == "A" else 1) for _, ticker, count in brief(orders(BOUGHT))}
    cash = 1e6 - 1.003 * closes.loc[BOUGHT, [*bought]] @ [*bought.values()]
    cash += bought["A"] * float(row.split(",")[4] or 0)
    held = {name: (name != "A") * bought.get(name, 0) + paid.get(name, 0) * bought["A"] for name in "ABCDH"}
    run_on(LATER)
    return {name: round(count, 6) for name, count in held.items() if count}, round(cash, 2)


@pytest.mark.parametrize("filled", [0, 1])
@pytest.mark.parametrize(
    ("action", "into"), [(merge, "B"), (merge, "H"), (spin_off, "H"), (write_off, ""), (paid_in_cash, "")]
)
def test_an_import_explains_orders_that_an_action_overtook(closes, action, into, filled):
    held, cash = after_orders(closes, action, into, filled)
    report = hold(held | {"CASH": cash}, LATER).json
    assert counts(LATER) == pytest.approx(held)
    worth = cash + closes.loc[LATER, [*held]] @ [*held.values()]
    assert report["time_weighted_return"] == pytest.approx(worth / 1e6 - 1)


def test_it_does_not_explain_more_than_was_ordered(closes):
    held, cash = after_orders(closes, spin_off, "H", 1)
    assert "H: expected" in hold(held | {"H": 2 * held["H"], "CASH": cash}, LATER, status=1).err


def sell_a(status=0):
    Path("fills.csv").write_text("date,type,ticker,shares,price\n2023-06-20,sell,A,1000,2\n")
    return rebalancer("fills", "core", "fills.csv", "--as-of", LATER, status=status)


def test_what_written_off_shares_still_fetch_is_a_gain(closes):
    with_actions(closes, write_off(closes, "")[0])
    buy_a_thousand_each()
    run_on(LATER)
    sell_a()
    sell_a()
    report = hold(dict.fromkeys("BCD", 1000) | {"CASH": 2000}, LATER).json
    growth = (closes.loc[LATER, list("BCD")].sum() + 2) / closes.loc[BOUGHT, list("ABCD")].sum()
    assert report["time_weighted_return"] == pytest.approx(growth - 1)


def test_a_sale_after_a_merger_is_refused_with_that_cause(closes):
    with_actions(closes, merge(closes, "B")[0])
    buy_a_thousand_each()
    run_on(LATER)
    assert "has paid for it" in " ".join(sell_a(status=2).err.split())
