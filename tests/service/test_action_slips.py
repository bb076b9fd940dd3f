"""Actions that meet reused tickers or a person's slip give right orders, or none."""

import numpy as np
import pytest

from tests.support.accounts import brief, hold, orders
from tests.support.actions import (
    BEFORE,
    BOUGHT,
    DAY,
    FIRST,
    LATER,
    SECOND,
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
from tests.support.portfolios import configure, made_up_prices, run_on, write_prices


@pytest.fixture
def closes(home):
    return made_up_prices()


@pytest.mark.parametrize("reused_until", [DAY, SECOND])
def test_settings_keep_to_a_renamed_company_when_another_takes_its_ticker(closes, reused_until):
    closes["NEW"] = closes.loc[DAY:, "A"]
    closes.loc[DAY:, "A"] = closes.loc[DAY:reused_until, "G"]
    with_actions(closes, f"A,{DAY},rename,,,NEW,")
    keys = 'objective = "fixed"\nweights = { A = 0.6, B = 0.4 }\nbounds = { A = [0, 0.55] }\n'
    configure(keys + 'orders.do_not_sell = ["A"]', source=SOURCE)
    run_on(FIRST)
    assert run_on(SECOND)["decision"]["weights"] == pytest.approx({"NEW": 0.55, "B": 0.45})
    hold({"NEW": 1000, "B": 10, "CASH": 0}, SECOND)
    assert orders(SECOND)["not_traded"] == {"NEW": "listed in do_not_sell"}
    rebalancer("replay", "core", "--all")


@pytest.mark.parametrize("terms", ["split,1-for-10,,", "merger,1.4,,B", "rename,,,NEW", "spin-off,,30,"])
def test_a_ticker_gets_no_order_on_the_eve_of_its_action(closes, terms):
    with_actions(closes.loc[:BEFORE], f"A,{DAY},{terms},")
    run_on(FIRST)
    run_on(BEFORE)
    hold({"CASH": 1e6}, "2023-06-13")
    assert {ticker for _, ticker, _ in brief(orders("2023-06-13"))} == set("ABCD")
    hold({"CASH": 1e6}, BEFORE)
    on_the_eve = orders(BEFORE)
    assert {ticker for _, ticker, _ in brief(on_the_eve)} == set("BCD")
    assert f"ask again on {DAY}" in on_the_eve["not_traded"]["A"]


def test_a_spin_off_without_a_fall_gives_no_orders_until_it_is_called_adjusted(closes):
    with_actions(closes, f"A,{DAY},spin-off,0.25,,H,")
    buy_a_thousand_each()
    run_on(LATER)
    assert "its price did not fall" in refusal(LATER)
    with_actions(closes, f"A,{DAY},spin-off,0.25,,H,yes")
    assert run_on(LATER)["doubts"] == []
    assert ("sell", "H", 250) in brief(orders(LATER))


def test_a_merger_gives_no_orders_while_its_share_still_trades(closes):
    with_actions(closes.loc[:DAY], f"A,{DAY},merger,1.4,,B,")
    buy_a_thousand_each()
    run_on(DAY)
    assert "went on trading" in refusal(DAY)
    write_prices(closes.assign(A=closes.loc[:DAY, "A"]))
    assert run_on("2023-06-16")["doubts"] == []


@pytest.mark.parametrize("ratio", [1.1, 1.7])
def test_a_mergers_ratio_that_is_a_fifth_off_gives_no_orders(closes, ratio):
    merge(closes, "B")
    with_actions(closes, f"A,{DAY},merger,{ratio},,B,")
    buy_a_thousand_each()
    run_on(LATER)
    assert f"{ratio * closes.loc[DAY, 'B'] / closes.loc[BEFORE, 'A']:.2f} times the last close" in refusal(
        LATER
    )


def test_an_accepted_import_does_not_sell_what_an_unrecorded_merger_paid(closes):
    merge(closes, "B")
    with_actions(closes)
    buy_a_thousand_each()
    run_on(DAY)
    assert "or merger" in " ".join(
        hold({"B": 2300, "C": 1000, "D": 1000, "CASH": 0}, DAY, status=1).err.split()
    )
    rebalancer("holdings", "core", "positions.csv", "--as-of", DAY, "--accept", *WHY)
    assert "If A was merged or renamed, record that" in refusal(DAY)
    rebalancer("prices", "merger", "A", DAY, "--into", "B", "--ratio", 1.3, *WHY)
    run_on(DAY)
    worth = closes.loc[DAY, list("BCD")] @ [2300, 1000, 1000]
    [(side, count)] = [(side, count) for side, ticker, count in brief(orders(DAY)) if ticker == "B"]
    assert 2300 + (count if side == "buy" else -count) == pytest.approx(
        worth / 2 / closes.loc[DAY, "B"], abs=1
    )


@pytest.mark.parametrize(("keys", "sold"), [("", 250), ("orders.fractional_shares = true", 250.75)])
def test_the_part_of_a_share_that_an_action_leaves_is_sold_only_where_fractions_trade(closes, keys, sold):
    with_actions(closes, spin_off(closes, "H")[0], keys=keys)
    run_on(FIRST)
    hold({"A": 1003, "CASH": 0}, BOUGHT)
    run_on(LATER)
    assert ("sell", "H", sold) in brief(orders(LATER))


def test_a_buyer_from_outside_the_universe_is_kept_and_not_added_to(closes):
    with_actions(closes, merge(closes, "H")[0])
    run_on(FIRST)
    hold({"A": 100, "CASH": 1e6}, BOUGHT)
    run_on(LATER)
    made = orders(LATER)
    assert {ticker for _, ticker, _ in brief(made)} == set("BCD")
    assert "outside the universe" in made["not_traded"]["H"]


def test_a_fixed_weight_whose_ticker_has_ended_asks_for_other_weights(closes):
    with_actions(closes, merge(closes, "B")[0])
    configure('objective = "fixed"\nweights = { A = 0.5, B = 0.5 }', source=SOURCE)
    run_on(FIRST)
    assert "To invest it, change `weights`" in run_on(SECOND, status=1)["message"]


def test_a_second_import_does_not_hide_an_unrecorded_merger(closes):
    merge(closes, "B")
    with_actions(closes)
    buy_a_thousand_each()
    run_on(DAY)
    after = {"B": 2300, "C": 1000, "D": 1000, "CASH": 0}
    hold(after, DAY, status=1)
    rebalancer("holdings", "core", "positions.csv", "--as-of", DAY, "--accept", *WHY)
    for day in ("2023-06-16", "2023-06-20"):
        run_on(day)
        hold(after, day)
        assert "If A was merged or renamed, record that" in refusal(day)


def test_accepting_the_fall_on_the_day_of_a_split_keeps_the_split(closes):
    closes.loc[DAY:, "A"] *= 10 * 0.66
    with_actions(closes)
    buy_a_thousand_each()
    rebalancer("prices", "split", "A", DAY, "1:10", *WHY)
    run_on(LATER)
    assert f"prices accept A {DAY}" in refusal(LATER)
    assert "still stands" in " ".join(rebalancer("prices", "accept", "A", DAY, *WHY).out.split())
    assert run_on(LATER)["doubts"] == []
    assert counts(LATER)["A"] == 100


@pytest.mark.parametrize("order", [1, -1])
def test_a_split_and_a_rename_may_share_a_day(closes, order):
    closes["NEW"] = 10 * closes.loc[DAY:, "A"]
    closes.loc[DAY:, "A"] = np.nan
    with_actions(closes)
    buy_a_thousand_each()
    for kind, term in [("split", "1:10"), ("rename", "NEW")][::order]:
        rebalancer("prices", kind, "A", DAY, term, *WHY)
    assert run_on(LATER)["doubts"] == []
    assert counts(LATER) == {"NEW": 100, "B": 1000, "C": 1000, "D": 1000}


@pytest.mark.parametrize(
    ("typed", "right"), [("split,8,,", "split,7,,"), ("spin-off,0.25,,H", "spin-off,0.5,,H")]
)
def test_a_ratio_that_leaves_part_of_the_jump_gives_no_orders(closes, typed, right):
    closes["H"] *= 0.5 * closes.loc[DAY, "A"] / closes.loc[DAY, "H"]
    closes.loc[DAY:, "A"] *= 1 / 7 if "split" in typed else 0.75
    with_actions(closes, f"A,{DAY},{typed},")
    buy_a_thousand_each()
    run_on(LATER)
    assert "Check those terms" in refusal(LATER)
    with_actions(closes, f"A,{DAY},{right},")
    assert run_on(LATER)["doubts"] == []


def test_a_merger_far_above_the_last_close_can_be_accepted(closes):
    merge(closes, "B")
    with_actions(closes, f"A,{DAY},merger,1.9,,B,")
    buy_a_thousand_each()
    run_on(LATER)
    assert f"prices accept A {DAY}" in refusal(LATER)
    rebalancer("prices", "accept", "A", DAY, *WHY)
    assert run_on(LATER)["doubts"] == []
    assert counts(LATER)["B"] == 2900
    orders(LATER)


def test_a_rebalance_without_the_lost_ticker_frees_the_orders(closes):
    merge(closes, "B")
    with_actions(closes)
    buy_a_thousand_each()
    run_on(DAY)
    hold({"B": 2300, "C": 1000, "D": 1000, "CASH": 0}, DAY, status=1)
    rebalancer("holdings", "core", "positions.csv", "--as-of", DAY, "--accept", *WHY)
    assert "rebalance without it" in refusal(DAY)
    configure('objective = "equal_weight"\ntickers = ["B", "C", "D"]', source=SOURCE)
    assert run_on(SECOND, status=1)["decision"]["weights"] == pytest.approx(dict.fromkeys("BCD", 1 / 3))
    rebalancer("approve", "core", "--as-of", SECOND, *WHY)
    hold({"B": 2300, "C": 1000, "D": 1000, "CASH": 0}, SECOND)
    assert {(side, ticker) for side, ticker, _ in brief(orders(SECOND))} == {
        ("sell", "B"),
        ("buy", "C"),
        ("buy", "D"),
    }
