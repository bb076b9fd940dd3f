"""A merger or a spin-off may hand out shares that trade in another currency."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.accounts import brief, orders
from tests.support.actions import (
    BEFORE,
    BOUGHT,
    DAY,
    KEYS,
    LATER,
    SOURCE,
    buy_a_thousand_each,
    counts,
    refusal,
    with_actions,
)
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, query, run_on, track

DAYS = made_up_prices().index
POUND = pd.Series(2 * np.cumprod(1 + np.random.default_rng(4).normal(0, 0.004, len(DAYS))), DAYS)


@pytest.fixture
def dollars(home):
    return made_up_prices()


def listed(dollars, in_pounds, action):
    closes = dollars.assign(**{in_pounds: dollars[in_pounds] / POUND})
    with_actions(closes, action)
    POUND.rename("GBPUSD").to_csv("fx.csv", index_label="date")
    rows = (f"{name},{'GBP' if name == in_pounds else 'USD'},XNYS" for name in closes)
    Path("instruments.csv").write_text("\n".join(["ticker,currency,calendar", *rows]))
    keys = "\n".join(f"{key} = {value!r}" for key, value in (KEYS | {"base_currency": "USD"}).items())
    configure(keys, source=SOURCE + '\ninstruments = "instruments.csv"\nfx = "fx.csv"')


def growth(dollars, of_a):
    """Of the shares that were imported, where one of A has become `of_a` in dollars."""
    return (of_a + dollars.loc[LATER, list("BCD")].sum()) / dollars.loc[BOUGHT, list("ABCD")].sum()


@pytest.mark.parametrize("in_pounds", ["A", "B"])
def test_a_foreign_buyer_takes_over_the_weight_and_the_target(dollars, in_pounds):
    dollars.loc[DAY:, "A"] = np.nan
    listed(dollars, in_pounds, f"A,{DAY},merger,1.3,,B,")
    buy_a_thousand_each()
    assert run_on(LATER)["doubts"] == []
    assert track()["value"].iloc[-1] == pytest.approx(growth(dollars, 1.3 * dollars.loc[LATER, "B"]))
    worth = dollars.loc[LATER, list("BCD")] @ [2300, 1000, 1000]
    [(side, count)] = [(side, count) for side, ticker, count in brief(orders(LATER)) if ticker == "B"]
    assert 2300 + (count if side == "buy" else -count) == pytest.approx(
        worth / 2 / dollars.loc[LATER, "B"], abs=1
    )


def test_the_terms_of_a_foreign_buyer_are_checked(dollars):
    dollars.loc[DAY:, "A"] = np.nan
    listed(dollars, "A", f"A,{DAY},merger,13,,B,")
    buy_a_thousand_each()
    run_on(LATER)
    assert "times the last close" in refusal(LATER)


def test_a_coming_merger_sets_its_cash_against_its_shares_in_one_currency(dollars):
    listed(dollars.loc[:BEFORE], "A", f"A,{DAY},merger,0.6,10,B,")
    buy_a_thousand_each()
    run_on(BEFORE)
    shares = 0.6 * dollars.loc[BEFORE, "B"]
    [share] = query("SELECT merged_share FROM ticker_change")["merged_share"]
    assert share == pytest.approx(shares / (shares + 10 * POUND[BEFORE]))


@pytest.mark.parametrize("adjusted", ["", "yes"])
def test_a_foreign_spin_off_counts_once(dollars, adjusted):
    dollars["H"] *= 0.5 * dollars.loc[DAY, "A"] / dollars.loc[DAY, "H"]
    dollars.loc[DAY:, "A"] *= 0.75
    action = f"A,{DAY},spin-off,0.5,,H,{adjusted}"
    listed(dollars.loc[:BEFORE], "A", action)
    buy_a_thousand_each()
    quoted = dollars.copy()
    quoted.loc[:BEFORE, "A"] *= 0.75 if adjusted else 1
    listed(quoted, "A", action)
    assert run_on(LATER)["doubts"] == []
    held = dict.fromkeys("ABCD", 1000) | {"H": 500}
    assert counts(LATER) == held
    value = rebalancer("holdings", "core", "--as-of", LATER, "--json").json["value"]
    assert value == pytest.approx(dollars.loc[LATER, [*held]] @ [*held.values()])
    assert track()["value"].iloc[-1] == pytest.approx(
        growth(dollars, dollars.loc[LATER, ["A", "H"]] @ [1, 0.5])
    )
