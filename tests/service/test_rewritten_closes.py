"""Actions keep their terms when a vendor rewrites its earlier closes for a split or a spin-off."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from tests.support.accounts import hold, orders, positions
from tests.support.actions import (
    BEFORE,
    BOUGHT,
    DAY,
    FIRST,
    KEYS,
    LATER,
    SOURCE,
    WHY,
    buy_a_thousand_each,
    counts,
    merge,
    refusal,
    spin_off,
    with_actions,
)
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, run_on, track

SPLIT_DAY = "2023-06-21"


@pytest.fixture
def closes(home):
    return made_up_prices()


def growth(closes, paid, day):
    """Of equal weights, where a share of A has become `paid`."""
    of_a = sum(ratio * closes.loc[day, name] for name, ratio in paid.items()) / closes.loc[BOUGHT, "A"]
    return (of_a + (closes.loc[day] / closes.loc[BOUGHT])[list("BCD")].sum()) / 4


@pytest.mark.parametrize("imported_between", [False, True])
@pytest.mark.parametrize(
    ("action", "into", "splits", "on"),
    [
        (merge, "B", "B", SPLIT_DAY),
        (merge, "B", "B", DAY),
        (merge, "H", "H", SPLIT_DAY),
        (merge, "H", "H", DAY),
        (spin_off, "H", "H", SPLIT_DAY),
        (spin_off, "H", "A", SPLIT_DAY),
    ],
)
def test_terms_hold_when_a_later_split_rewrites_the_closes(
    closes, action, into, splits, on, imported_between
):
    row, paid = action(closes, into)
    shares = {name: 1000 * ((name in "BCD") + paid.get(name, 0)) for name in {*"BCD", *paid}}
    with_actions(closes.loc[: BEFORE if on == DAY else DAY], row)
    buy_a_thousand_each()
    if imported_between and on != DAY:
        run_on(DAY)
        hold(shares | {"CASH": 0}, DAY)
    with_actions(closes.assign(**{splits: closes[splits] / 2}), row, f"{splits},{on},split,2,,,")
    assert run_on(LATER)["doubts"] == []

    value = sum(count * closes.loc[LATER, name] for name, count in shares.items())
    assert counts(LATER) == pytest.approx(shares | {splits: 2 * shares[splits]})
    assert rebalancer("holdings", "core", "--as-of", LATER, "--json").json["value"] == pytest.approx(value)
    for end in (DAY, LATER):
        prices = portfolio.read_prices("prices.parquet")
        result = portfolio.backtest(prices, start=FIRST, end=end, actions="actions.csv", **KEYS)
        assert (1 + result.returns).prod() == pytest.approx(growth(closes, paid, end))


@pytest.mark.parametrize("known_ahead", [False, True])
@pytest.mark.parametrize(("action", "splits"), [(merge, "H"), (spin_off, "H"), (spin_off, "A")])
def test_a_split_restates_the_earlier_action_whose_closes_it_rewrote(closes, action, splits, known_ahead):
    row, paid = action(closes, "H")
    rewritten, split = closes.assign(**{splits: closes[splits] / 2}), f"{splits},{SPLIT_DAY},split,2,,,"
    with_actions(rewritten, row, *[split] * known_ahead)
    run_on(FIRST)
    run_on(DAY if known_ahead else LATER)
    with_actions(rewritten, row, split)
    assert run_on(LATER)["doubts"] == []
    assert track()["value"].iloc[-1] == pytest.approx(growth(closes, paid, LATER))


def test_a_split_that_rewrote_the_closes_counts_before_the_merger_that_follows(closes):
    with_actions(closes.loc[:BOUGHT])
    buy_a_thousand_each()
    closes["A"] = closes["A"].mask(closes.index >= DAY) / 2
    with_actions(closes, "A,2023-06-08,split,2,,,", f"A,{DAY},merger,0.7,,B,")
    assert run_on(LATER)["doubts"] == []
    assert counts(LATER) == {"B": 2400, "C": 1000, "D": 1000}


@pytest.mark.parametrize("seed", range(12))
def test_an_account_is_worth_what_was_traded_whichever_days_the_job_missed(closes, seed):
    random = np.random.default_rng(seed)
    if seed % 2:
        factor = float(random.choice([1.05, 1.1, 1.25, 2, 0.1]))
        closes.loc[DAY:, "A"] /= factor
        row, shares = f"A,{DAY},split,{factor},,,yes", {"A": 1000 * factor}
    else:
        factor = float(random.choice([1.08, 1.25, 1.5]))
        closes.loc[DAY:, "A"] /= factor
        closes["H"] *= 4 * (factor - 1) * closes.loc[DAY, "A"] / closes.loc[DAY, "H"]
        row, shares = f"A,{DAY},spin-off,0.25,,H,yes", {"A": 1000, "H": 250}
    shares |= dict.fromkeys("BCD", 1000)
    last_run = random.choice([BOUGHT, "2023-06-08", BEFORE])
    with_actions(closes.loc[:last_run], *[row] * int(random.integers(2)))
    buy_a_thousand_each()
    run_on(last_run)
    with_actions(closes.assign(A=closes["A"].mask(closes.index < DAY, closes["A"] / factor)), row)
    assert run_on(LATER)["doubts"] == []

    value = sum(count * closes.loc[LATER, name] for name, count in shares.items())
    assert counts(LATER) == pytest.approx(shares)
    assert rebalancer("holdings", "core", "--as-of", LATER, "--json").json["value"] == pytest.approx(value)
    hold(shares | {"CASH": 0}, LATER)


def test_a_mistaken_split_that_no_close_shows_changes_no_count(closes):
    with_actions(closes, f"A,{DAY},split,2,,,")
    buy_a_thousand_each()
    run_on(LATER)
    assert counts(LATER) == dict.fromkeys("ABCD", 1000)


def test_a_fill_from_before_the_split_is_booked_at_the_price_of_its_day(closes):
    with_actions(closes.loc[:BOUGHT])
    buy_a_thousand_each()
    with_actions(closes.assign(A=closes["A"] / 4), f"A,{DAY},split,4,,,")
    run_on(LATER)
    Path("fills.csv").write_text(
        f"date,type,ticker,shares,price\n{BEFORE},buy,A,30,{closes.loc[BEFORE, 'A']:.2f}\n"
    )
    rebalancer("fills", "core", "fills.csv", "--as-of", LATER)
    assert counts(LATER)["A"] == 4120


def test_holdings_of_the_eve_that_were_valued_at_rewritten_closes_give_no_orders(closes):
    with_actions(closes.assign(A=closes["A"] / 4), f"A,{DAY},split,4,,,")
    configure('objective = "equal_weight"\n[accounts.client]\nportfolio = "core"', source=SOURCE)
    run_on(FIRST)
    run_on(DAY)
    Path("client.csv").write_text("ticker,shares\nA,400\nCASH,0\n")
    rebalancer("holdings", "client", "client.csv", "--as-of", BEFORE)
    assert "Import today's holdings" in rebalancer("orders", "client", "--as-of", DAY, status=1).err
    Path("client.csv").write_text("ticker,shares\nA,1600\nCASH,0\n")
    rebalancer("holdings", "client", "client.csv", "--as-of", DAY)
    rebalancer("orders", "client", "--as-of", DAY)


@pytest.mark.parametrize("in_shares", [0.2, 0.6])
@pytest.mark.parametrize("found_on", [LATER, "2023-10-02"])
def test_a_buyers_unrecorded_split_gives_no_orders_even_after_an_import(closes, in_shares, found_on):
    ratio = round(in_shares * closes.loc[BEFORE, "A"] / closes.loc[DAY, "B"], 2)
    cash = round((1 - in_shares) * closes.loc[BEFORE, "A"], 2)
    closes.loc[DAY:, "A"] = np.nan
    row, never = f"A,{DAY},merger,{ratio},{cash},B,", 'schedule = "never"'
    with_actions(closes.loc[:DAY], row, keys=never)
    buy_a_thousand_each()
    assert run_on(DAY)["doubts"] == []
    hold({"B": round(1000 * (1 + ratio)), "C": 1000, "D": 1000, "CASH": 1000 * cash}, DAY)
    rewritten = closes.assign(B=closes["B"] / 2)
    with_actions(rewritten, row, keys=never)
    run_on(found_on)
    assert "any later split of B is recorded" in refusal(found_on)
    with_actions(rewritten, row, f"B,{found_on},split,2,,,", keys=never)
    assert run_on(found_on)["doubts"] == []
    assert positions(found_on)["B"]["target"] == pytest.approx((1 + in_shares) / 4, abs=0.002)
    orders(found_on)


def split_and_rewritten(closes, ratio):
    """As the vendor has them once A has split on DAY."""
    return closes.assign(A=closes["A"] / ratio)


@pytest.mark.parametrize("run_first", [False, True])
@pytest.mark.parametrize("ratio", [2, 0.1])
def test_a_statement_from_before_a_split_counts_the_shares_of_its_day(closes, ratio, run_first):
    with_actions(closes.loc[:BEFORE])
    run_on(FIRST)
    run_on(BEFORE)
    with_actions(split_and_rewritten(closes, ratio))
    if run_first:
        run_on(LATER)
    hold(dict.fromkeys("ABCD", 1000) | {"CASH": 0}, BEFORE)
    run_on(LATER)
    assert counts(LATER)["A"] == 1000 * ratio


def test_a_statement_that_may_be_of_either_side_of_a_split_is_refused_until_that_is_recorded(closes):
    with_actions(closes.loc[:BOUGHT])
    run_on(BOUGHT)
    with_actions(split_and_rewritten(closes, 2))
    run_on(LATER)
    held = dict.fromkeys("BCD", 1000) | {"A": 2000, "CASH": 0}
    assert "were rewritten" in " ".join(hold(held, SPLIT_DAY, status=2).err.split())
    with_actions(split_and_rewritten(closes, 2), f"A,{DAY},split,2,,,")
    hold(held, SPLIT_DAY)
    assert counts(LATER)["A"] == 2000


def write_bars(**columns):
    bars = pd.DataFrame({name: frame.stack() for name, frame in columns.items()})
    bars.rename_axis(["date", "ticker"]).reset_index().to_parquet("prices.parquet")


def test_closes_that_are_rewritten_for_a_dividend_in_shares_stop_orders(closes):
    volume = closes * 0 + 1e6
    with_actions(closes)
    write_bars(close=closes.loc[:BEFORE], volume=volume.loc[:BEFORE])
    buy_a_thousand_each()
    write_bars(close=split_and_rewritten(closes, 1.1), volume=volume.assign(A=1.1e6))
    run_on(LATER)
    assert "A changed in price by no return or known split" in refusal(LATER)
    rebalancer("prices", "split", "A", DAY, "11:10", "--adjusted", *WHY)
    run_on(LATER)
    assert counts(LATER)["A"] == 1100
    assert orders(LATER)["orders"]


def test_a_large_dividend_near_a_simple_ratio_is_no_split(closes):
    traded = closes.copy()
    traded.loc[DAY:, "A"] /= 1.49
    with_actions(closes)
    write_bars(close=traded, adj_close=closes)
    buy_a_thousand_each()
    run_on(LATER)
    assert "A changed in price by no return or known split" in refusal(LATER)
    paid = round(0.49 * traded.loc[DAY, "A"], 2)
    rebalancer("prices", "spin-off", "A", DAY, "--cash", paid, *WHY)
    assert run_on(LATER)["doubts"] == []
    assert counts(LATER)["A"] == 1000
    hold(dict.fromkeys("ABCD", 1000) | {"CASH": 1000 * paid}, LATER)
