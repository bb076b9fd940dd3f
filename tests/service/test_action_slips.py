"""Actions that meet rewritten closes, reused tickers or a person's slip give right orders, or none."""

import numpy as np
import pytest

import portfolio
from tests.support.accounts import brief, hold, orders, positions
from tests.support.actions import BEFORE, BOUGHT, DAY, FIRST, KEYS, LATER, SECOND, SOURCE, WHY, with_actions
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, run_on, track, write_prices

SPLIT_DAY = "2023-06-21"


@pytest.fixture
def closes(home):
    return made_up_prices()


def refusal(day):
    return " ".join(rebalancer("orders", "core", "--as-of", day, status=1).err.split())


def buy_a_thousand_each():
    run_on(FIRST)
    hold(dict.fromkeys("ABCD", 1000) | {"CASH": 0}, BOUGHT)


def counts(day):
    return {ticker: row["shares"] for ticker, row in positions(day).items() if row["shares"]}


def merge(closes, buyer):
    closes.loc[DAY:, "A"] = np.nan
    return f"A,{DAY},merger,1.3,,{buyer},", {buyer: 1.3}


def spin_off(closes, child):
    closes.loc[DAY:, "A"] *= 1 - 0.25 * closes.loc[DAY, child] / closes.loc[DAY, "A"]
    return f"A,{DAY},spin-off,0.25,,{child},", {"A": 1, child: 0.25}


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
