"""Returns, weights and share counts through each kind of action, against an account kept in shares."""

import shlex
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.market.shares import exact_ratio
from tests.support.accounts import hold, positions
from tests.support.actions import BEFORE, BOUGHT, DAY, FIRST, KEYS, LATER, SECOND, SOURCE, WHY, with_actions
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, query, run_on, track, write_prices


def split(prices):
    prices.loc[DAY:, "A"] /= 3
    return "split,3,,", {"A": 3}, 0


def adjusted_split(prices):
    return "split,3,,", {"A": 1}, 0


def spin_off(prices):
    prices.loc[:BEFORE, "H"] = np.nan
    prices.loc[DAY:, "A"] *= 1 - 0.25 * prices.loc[DAY, "H"] / prices.loc[DAY, "A"]
    return "spin-off,0.25,,H", {"A": 1, "H": 0.25}, 0


def spin_off_for_cash(prices):
    prices.loc[DAY:, "A"] *= 1 - 30 / prices.loc[DAY, "A"]
    return "spin-off,,30,", {"A": 1}, 30


def rename(prices):
    prices["NEW"] = prices.loc[DAY:, "A"]
    prices.loc[DAY:, "A"] = np.nan
    return "rename,,,NEW", {"NEW": 1}, 0


def rename_and_reuse(prices):
    terms = rename(prices)
    prices.loc[DAY:, "A"] = prices.loc[DAY:, "G"] * 7
    return terms


def cash_merger(prices):
    prices.loc[DAY:, "A"] = np.nan
    return "merger,,115,", {}, 115


def mixed_merger(prices):
    prices.loc[DAY:, "A"] = prices.loc[BEFORE, "A"]
    return "merger,0.6,50,H", {"H": 0.6}, 50


def merger_into_a_holding(prices):
    prices.loc[DAY:, "A"] = np.nan
    return "merger,1.4,,B", {"B": 1.4}, 0


def write_off(prices):
    prices.loc[DAY:, "A"] *= 0.03
    return "write-off,,,", {}, 0


KINDS = [
    split,
    adjusted_split,
    spin_off,
    spin_off_for_cash,
    rename,
    rename_and_reuse,
    cash_merger,
    mixed_merger,
    merger_into_a_holding,
    write_off,
]


def prepare(kind):
    """The prices, and each day's value of an account that buys equal weights and then only holds."""
    prices = made_up_prices()
    terms, each_share, cash = kind(prices)
    with_actions(prices, f"A,{DAY},{terms},")
    shares = 0.25 / prices.loc[BOUGHT, list("ABCD")]
    after = shares.drop("A").add(pd.Series(each_share, dtype=float) * shares["A"], fill_value=0)
    values = [
        prices.loc[BOUGHT:BEFORE, shares.index] @ shares,
        prices.loc[DAY:SECOND, after.index] @ after + cash * shares["A"],
    ]
    return prices, pd.concat(values), after * prices.loc[SECOND, after.index] / values[1].iloc[-1]


@pytest.mark.parametrize("kind", KINDS)
def test_the_job_and_backtests_follow_it(home, kind):
    prices, values, weights = prepare(kind)
    for day in (FIRST, BEFORE, DAY, LATER):
        assert run_on(day)["doubts"] == []
    report = run_on(SECOND)
    assert track()["value"].to_numpy() == pytest.approx(values.to_numpy(), rel=1e-12)
    assert (report["outcome"], report["restatement"]) == ("published", None)
    rebalancer("replay", "core", "--all")

    result = portfolio.backtest(prices, start=FIRST, end=SECOND, actions="actions.csv", window=100, **KEYS)
    assert (1 + result.returns).cumprod().to_numpy() == pytest.approx(values.to_numpy()[1:], rel=1e-12)
    held = pd.Series(result.decisions[-1].current, result.weights.columns)
    assert held[held != 0].to_dict() == pytest.approx(weights.to_dict())
    assert result.decisions[-1].weights.to_dict() == pytest.approx(report["decision"]["weights"])
    assert result.warnings == []
    from_the_command = rebalancer("backtest", "--start", FIRST, "--end", SECOND, "--json").json
    assert from_the_command["summary"]["annual_return"] == pytest.approx(result.summary["annual_return"])


@pytest.mark.parametrize("kind", [each for each in KINDS if each is not adjusted_split])
def test_share_counts_and_cash_follow_it(home, kind):
    _, each_share, cash = kind(made_up_prices())
    prepare(kind)
    hold({"A": 1000, "B": 10, "CASH": 5}, BOUGHT)
    run_on(LATER)
    expected = pd.Series({"B": 10}).add(pd.Series(each_share, dtype=float) * 1000, fill_value=0).round(6)
    assert {
        name: row["shares"] for name, row in positions(LATER).items() if row["shares"]
    } == expected.to_dict()
    assert rebalancer("holdings", "core", "--as-of", LATER, "--json").json["cash"] == 5 + 1000 * cash


@pytest.mark.parametrize("kind", [split, spin_off, rename, mixed_merger, write_off])
def test_an_action_that_is_entered_late_restates_the_record_and_one_that_is_removed_does_too(home, kind):
    _, values, _ = prepare(kind)
    whole = Path("actions.csv").read_text()
    Path("actions.csv").write_text(whole.splitlines()[0])
    run_on(FIRST)
    run_on(LATER)
    without = track()["value"]
    Path("actions.csv").write_text(whole)
    assert run_on(LATER)["restatement"]["first_day"] == DAY
    assert track()["value"].to_numpy() == pytest.approx(values.loc[:LATER].to_numpy(), rel=1e-12)
    Path("actions.csv").write_text(whole.splitlines()[0])
    run_on(LATER)
    assert track()["value"].to_numpy() == pytest.approx(without.to_numpy(), rel=1e-12)


def current_targets():
    """The view and the command must agree."""
    in_view = query("SELECT ticker, weight FROM current_target_weights").set_index("ticker")["weight"]
    assert rebalancer("weights", "core", "--json").json["weights"] == in_view.to_dict()
    return in_view.round(9).to_dict()


@pytest.mark.parametrize(
    ("kind", "tickers", "note"),
    [(rename_and_reuse, ["NEW", *"BCD"], "A is now called NEW."), (cash_merger, "BCD", "A has been merged")],
)
def test_current_targets_have_todays_tickers(backend, kind, tickers, note):
    prepare(kind)
    # The first two runs know the action only as announced, and the last sees it in the prices.
    for day in (FIRST, BEFORE, LATER):
        run_on(day)
        assert current_targets() == dict.fromkeys(tickers, 0.25)
    assert note in rebalancer("weights", "core").out
    assert list(rebalancer("weights", "core", "--as-of", FIRST, "--json").json["weights"]) == list("ABCD")


@pytest.mark.parametrize("kind", [mixed_merger, merger_into_a_holding])
def test_a_merged_tickers_target_passes_to_its_buyer(backend, kind):
    _, each_share, cash = kind(made_up_prices())
    [(buyer, ratio)], (prices, *_) = each_share.items(), prepare(kind)

    def expected(day):
        in_shares = ratio * prices.loc[day, buyer] / (ratio * prices.loc[day, buyer] + cash)
        return pd.Series(0.25, list("BCD")).add(pd.Series({buyer: 0.25 * in_shares}), fill_value=0).to_dict()

    # While it is only announced, the buyer's last close values the shares.
    for day, valued_on in ((FIRST, FIRST), (BEFORE, BEFORE), (LATER, DAY)):
        run_on(day)
        assert current_targets() == pytest.approx(expected(valued_on), abs=1e-9)
    assert f"A is now part of {buyer}" in rebalancer("weights", "core").out
    at_risk = rebalancer("risk", "core", "--targets", "--as-of", LATER, "--json").json["by"]["ticker"]
    assert {row["name"]: row["weight"] for row in at_risk} == pytest.approx(expected(DAY))

    shares = {name: round(1e6 * weight / prices.loc[LATER, name]) for name, weight in expected(DAY).items()}
    hold(shares | {"CASH": round(1e6 * (1 - sum(expected(DAY).values())), 2)}, LATER)
    report = rebalancer("holdings", "core", "--as-of", LATER, "--json").json
    assert {row["ticker"]: row["target"] for row in report["positions"]} == pytest.approx(expected(DAY))
    assert report["drift"] < 0.001
    orders = rebalancer("orders", "core", "--as-of", LATER, "--json").json["orders"]
    assert all(order["shares"] <= 1 for order in orders)


@pytest.mark.parametrize("halted", [[], [BEFORE]])
def test_a_mergers_terms_come_before_the_buyers_split_of_that_day(home, halted):
    prices, values, _ = prepare(merger_into_a_holding)
    prices.loc[DAY:, "B"] /= 2
    prices.loc[halted, "B"] = np.nan
    with_actions(prices, f"A,{DAY},merger,1.4,,B,", f"B,{DAY},split,2,,,")
    run_on(FIRST)
    assert run_on(LATER)["doubts"] == []
    since = values.loc[DAY:LATER].to_numpy()
    assert track()["value"].to_numpy()[-len(since) :] == pytest.approx(since, rel=1e-12)


def test_a_merger_before_the_day_of_a_trade_is_bought_as_its_buyer(home):
    prices = made_up_prices()
    prices.loc[BOUGHT:, "A"] = np.nan
    with_actions(prices, f"A,{BOUGHT},merger,1.4,,B,")
    run_on(FIRST)
    run_on(LATER)
    expected = (prices.loc[BOUGHT:LATER, list("BCD")] / prices.loc[BOUGHT, list("BCD")]) @ [0.5, 0.25, 0.25]
    assert track()["value"].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-12)
    result = portfolio.backtest(prices, start=FIRST, end=LATER, actions="actions.csv", window=100, **KEYS)
    assert (1 + result.returns).prod() == pytest.approx(expected.iloc[-1], rel=1e-12)


def test_a_guard_stops_orders_for_two_targets_that_a_merger_has_added_up(home):
    prices, *_ = prepare(merger_into_a_holding)
    with_actions(prices, f"A,{DAY},merger,1.4,,B,", keys="guards.max_position = 0.3")
    run_on(FIRST)
    run_on(LATER)
    hold({"CASH": 1e6}, LATER)
    refusal = rebalancer("orders", "core", "--as-of", LATER, status=1).err
    assert "The largest position is 50.0%, above guards.max_position" in refusal


def test_a_freeze_on_a_merged_ticker_does_not_pass_to_its_buyer(backend):
    prepare(merger_into_a_holding)
    run_on(FIRST)
    rebalancer("freeze", "core", "--ticker", "A", *WHY)
    assert query("SELECT ticker FROM current_target_weights WHERE frozen").empty


def test_a_merger_that_is_ruled_on_after_the_decision_of_its_day_passes_on_the_target(home):
    prices = made_up_prices()
    prices.loc[SECOND:, "A"] = np.nan
    with_actions(prices)
    run_on(FIRST)
    decided = run_on(SECOND)["decision"]["weights"]
    ratio = prices.loc["2023-06-29", "A"] / prices.loc[SECOND, "B"]
    rebalancer("prices", "merger", "A", SECOND, "--into", "B", "--ratio", round(ratio, 4), *WHY)
    assert current_targets()["B"] == pytest.approx(decided["A"] + decided["B"])


def test_orders_wait_for_the_prices_of_a_buyer_from_outside_the_universe(home):
    prices = made_up_prices()
    prices.loc[DAY:, "A"] = np.nan
    with_actions(prices)
    run_on(FIRST)
    run_on(DAY)
    hold({"CASH": 1e6}, DAY)
    ratio = prices.loc[BEFORE, "A"] / prices.loc[DAY, "H"]
    rebalancer("prices", "merger", "A", DAY, "--into", "H", "--ratio", round(ratio, 4), *WHY)
    assert "H has yet to be priced" in rebalancer("orders", "core", "--as-of", DAY, status=1).err
    run_on(DAY)
    orders = rebalancer("orders", "core", "--as-of", DAY, "--json").json["orders"]
    bought = {each["ticker"]: each["shares"] * prices.loc[DAY, each["ticker"]] for each in orders}
    assert bought == pytest.approx(dict.fromkeys("BCD", 250_000), rel=0.01)


@pytest.mark.parametrize("lag", [0, 1])
def test_targets_that_rest_on_a_merger_are_made_again_when_it_is_taken_back(home, lag):
    prices = made_up_prices()
    prices.loc["2023-06-29":SECOND, "A"] = np.nan
    with_actions(prices, keys=f"execution_lag = {lag}")
    run_on(FIRST)
    ratio = prices.loc["2023-06-28", "A"] / prices.loc["2023-06-29", "B"]
    rebalancer("prices", "merger", "A", "2023-06-29", "--into", "B", "--ratio", round(ratio, 4), *WHY)
    assert set(run_on(SECOND)["decision"]["weights"]) == set("BCD")
    rebalancer("prices", "cancel", "A", "2023-06-29", *WHY)
    assert run_on("2023-07-05")["decision"]["weights"] == pytest.approx(dict.fromkeys("ABCD", 0.25))
    assert run_on("2023-07-06")["outcome"] == "unchanged"


@pytest.mark.parametrize("lag", [0, 1, 3])
@pytest.mark.parametrize("imported_on", [None, DAY, SECOND])
def test_a_ruling_that_changes_nothing_held_brings_no_rebalance(home, lag, imported_on):
    prices = made_up_prices()
    with_actions(prices, keys=f"execution_lag = {lag}\nmax_turnover = 0.02")
    run_on(FIRST)
    if imported_on:
        run_on("2023-06-29")
        hold({"A": 3000, "B": 1000, "C": 500, "D": 500, "CASH": 0}, imported_on)
    assert run_on(SECOND)["outcome"] == "published"
    close = round(prices.loc["2023-02-01", "A"] * 1.01, 2)
    rebalancer("prices", "correct", "A", "2023-02-01", close, *WHY)
    for day in ("2023-07-03", "2023-07-10"):
        assert run_on(day)["outcome"] == "unchanged"


def test_current_targets_follow_a_ruling_at_once_but_not_before_its_day(backend, prices):
    configure("\n".join(f"{key} = {value!r}" for key, value in KEYS.items()))
    run_on(FIRST)
    rebalancer("freeze", "core", "--ticker", "A", *WHY)
    rebalancer("prices", "rename", "A", BOUGHT, "NEW", *WHY)
    rebalancer("prices", "write-off", "B", BOUGHT, *WHY)
    rebalancer("prices", "rename", "C", date.today() + timedelta(days=5), "LATER", *WHY)
    assert current_targets() == dict.fromkeys(["NEW", "C", "D"], 0.25)
    assert query("SELECT ticker FROM current_target_weights WHERE frozen")["ticker"].tolist() == ["NEW"]
    rebalancer("prices", "cancel", "B", BOUGHT, *WHY)
    assert current_targets() == dict.fromkeys(["NEW", *"BCD"], 0.25)


def test_limits_groups_and_freezes_follow_a_rename(home):
    prepare(rename)
    Path("groups.csv").write_text("ticker,sector\nA,x\nB,x\nC,y\nD,y\n")
    keys = f'tickers = {list("ABCD")}\ngroups = "groups.csv"\nbounds = {{ A = [0.07, 0.08] }}\n'
    configure(keys + "group_bounds = { x = [0, 0.3] }", source=SOURCE)
    run_on(FIRST)
    weights = run_on(SECOND)["decision"]["weights"]
    assert 0.07 - 1e-9 <= weights["NEW"] <= 0.08 + 1e-9
    assert weights["NEW"] + weights["B"] <= 0.3 + 1e-9
    rebalancer("freeze", "core", "--ticker", "A", *WHY)
    assert list(run_on("2023-07-31")["decision"]["kept"]) == ["NEW"]
    assert query("SELECT ticker FROM current_target_weights WHERE frozen")["ticker"].tolist() == ["NEW"]
    rebalancer("unfreeze", "core", "--ticker", "NEW", *WHY)
    assert rebalancer("status", "--json").json[0]["freezes"] == []
    rebalancer("replay", "core", "--all")


def test_a_vendor_that_restates_its_history_under_a_new_ticker_is_known_by_its_identity(prices):
    def write(frame, names):
        bars = frame.stack().rename("close").rename_axis(["date", "ticker"]).reset_index()
        bars["permno"] = bars["ticker"].map(lambda ticker: 10_000 + ord(ticker))
        bars.replace({"ticker": names}).to_parquet("prices.parquet")

    write(prices.loc[:BEFORE], {})
    run_on(FIRST)
    write(prices, {"A": "A2"})
    report = run_on(SECOND)
    clean = portfolio.backtest(prices, start=FIRST, end=SECOND, estimator="ledoit_wolf", window=100)
    assert report["decision"]["turnover"] == pytest.approx(clean.decisions[-1].turnover)
    assert track()["value"].iloc[-1] == pytest.approx((1 + clean.returns).prod())


@pytest.mark.parametrize(
    ("factor", "shares"), [(1.253, 3000), (0.333333, 1000), (1.3333, 4000), (1.05, 3150)]
)
def test_only_a_real_split_changes_a_share_count_and_exactly(prices, factor, shares):
    bars = prices.stack().rename("adj close").rename_axis(["date", "ticker"]).reset_index()
    is_a = bars["ticker"] == "A"
    bars["close"] = bars["adj close"].mask(is_a & (bars["date"] < DAY), bars["adj close"] * factor)
    bars["split"] = (is_a & (bars["date"] == DAY)) * factor
    bars.to_parquet("prices.parquet")
    hold({"A": 3000, "CASH": 0}, BOUGHT)
    run_on(LATER)
    assert positions(LATER)["A"]["shares"] == shares


@pytest.mark.parametrize("decimals", [3, 4, 6])
def test_every_usual_split_is_recovered_from_its_rounded_factor(decimals):
    usual = [(2, 1), (3, 2), (4, 3), (5, 3), (5, 4), (7, 5), (21, 20), (51, 50), (20, 1)]
    for new, old in [*usual, (2, 3), (3, 4), (4, 5), *((1, old) for old in range(2, 31))]:
        assert exact_ratio(round(new / old, decimals)) == Fraction(new, old)
    assert [exact_ratio(factor) for factor in (1.253, 1.281, 1.046, 1.111111, 1.998, 1.196)] == [None] * 6


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["rename", "A", DAY, "B"], "two instruments"),
        (["split", "A", "2013-06-15", "2"], "first stored price"),
        (["split", "A", DAY, "0"], "above zero"),
        (["write-off", "A", DAY], "went on trading"),
        (["merger", "A", DAY, "--into", "B"], "ratio"),
        (["write-off", "Z", DAY], "No prices of 'Z'"),
    ],
)
def test_a_ruling_that_cannot_be_meant_is_refused(prices, words, cause):
    run_on(LATER)
    assert cause in " ".join(rebalancer("prices", *words, *WHY, status=2).err.split())


def write_bars(prices, names):
    """`names` maps a column to its tickers, each with its first day."""
    bars = prices.stack().dropna().rename("close").rename_axis(["date", "ticker"]).reset_index()
    own = bars["ticker"].copy()
    bars["permno"] = own.map(lambda ticker: 10_000 + ord(ticker))
    for column, spells in names.items():
        for day, ticker in spells.items():
            bars.loc[(own == column) & (bars["date"] >= day), "ticker"] = ticker
    bars.to_parquet("prices.parquet")


@pytest.mark.parametrize("days", [[DAY, "2023-06-20", LATER], []])
@pytest.mark.parametrize("newcomer", [True, False])
def test_a_position_follows_its_identity_when_another_company_takes_its_ticker(prices, days, newcomer):
    configure('objective = "equal_weight"\ncost_bps = 0')
    if newcomer:
        prices.loc[:"2023-06-19", "H"] = np.nan
    names = {"A": {DAY: "A2"}, "H": {"2022-01-01" if newcomer else "2023-06-20": "A"}}
    held = list("ABCDEFG" if newcomer else "ABCDEFGH")
    write_bars(prices.loc[:BOUGHT], names)
    run_on(FIRST)
    shares = {ticker: 1000 / prices.loc[BOUGHT, ticker] for ticker in held}
    hold({**shares, "CASH": 0}, BOUGHT)
    for day in [*days, SECOND, "2023-07-03"]:
        write_bars(prices.loc[:day], names)
        report = run_on(day)
        assert (report["doubts"], report["restatement"]) == ([], None)
        assert track()["value"].iloc[-1] == pytest.approx((prices.loc[day] / prices.loc[BOUGHT])[held].mean())
    counts = {ticker: row["shares"] for ticker, row in positions(SECOND).items()}
    assert (counts["A2"], counts.get("A")) == (pytest.approx(shares["A"]), pytest.approx(shares.get("H")))
    rebalancer("replay", "core", "--all")


def growth_without_a(prices, day):
    return (prices.loc[day] / prices.loc[BOUGHT])[list("BCD")].sum() / 4


@pytest.mark.parametrize("by_ruling", [False, True])
def test_a_spin_off_and_a_reverse_split_on_one_day_both_count(prices, by_ruling):
    spin_off(prices)
    prices.loc[DAY:, "A"] *= 3
    with_actions(prices, *[f"A,{DAY},spin-off,0.25,,H,", f"A,{DAY},split,1-for-3,,,"] * (not by_ruling))
    run_on(FIRST)
    hold(
        {
            **{ticker: 1200 * prices.loc[BOUGHT, "A"] / prices.loc[BOUGHT, ticker] for ticker in "BCD"},
            "A": 1200,
            "CASH": 0,
        },
        BOUGHT,
    )
    if by_ruling:
        rebalancer("prices", "spin-off", "A", DAY, "--into", "H", "--ratio", "1:4", *WHY)
        rebalancer("prices", "split", "A", DAY, "1:3", *WHY)
    assert run_on(LATER)["doubts"] == []
    own = (prices.loc[LATER, "A"] / 3 + prices.loc[LATER, "H"] / 4) / prices.loc[BOUGHT, "A"]
    assert track()["value"].iloc[-1] == pytest.approx(own / 4 + growth_without_a(prices, LATER))
    assert [positions(LATER)[ticker]["shares"] for ticker in "AH"] == pytest.approx([400, 300])


def test_a_spin_off_that_is_dated_a_day_early_counts_when_the_price_falls(prices):
    spin_off(prices)
    with_actions(prices, f"A,{BEFORE},spin-off,0.25,,H,")
    for day in (FIRST, BEFORE, DAY, LATER):
        run_on(day)
    own = (prices.loc[LATER, "A"] + prices.loc[LATER, "H"] / 4) / prices.loc[BOUGHT, "A"]
    assert track()["value"].iloc[-1] == pytest.approx(own / 4 + growth_without_a(prices, LATER))


@pytest.mark.parametrize("adjusted", [True, False])
def test_an_action_too_small_to_see_is_held_until_it_is_said_whether_the_closes_allow_for_it(
    prices, adjusted
):
    true = prices.copy()
    prices.loc[DAY:, "A"] /= 1 if adjusted else 1.03
    with_actions(prices, f"A,{DAY},split,1.03,,,")
    run_on(FIRST)
    [doubt] = run_on(SECOND, status=1)["doubts"]
    assert doubt["command"].endswith(f"split A {DAY} 1.03 --unadjusted --reason TEXT")
    if adjusted:
        with_actions(prices, f"A,{DAY},split,1.03,,,yes")
    else:
        rebalancer(*shlex.split(doubt["command"])[1:])
    run_on(SECOND)
    assert track()["value"].iloc[-1] == pytest.approx(
        (true.loc[SECOND] / true.loc[BOUGHT])[list("ABCD")].mean()
    )


@pytest.mark.parametrize(
    ("terms", "words"), [("merger,,1600,,", "times the last close"), ("merger,1,,HH,", "HH has no price")]
)
def test_terms_that_look_mistyped_hold_the_next_decision(prices, terms, words):
    prices.loc[DAY:, "A"] = np.nan
    with_actions(prices, f"A,{DAY},{terms}")
    run_on(FIRST)
    assert words in run_on(SECOND, status=1)["message"]


def test_an_import_that_still_lists_a_merged_ticker_is_refused_and_not_stored(home):
    prepare(mixed_merger)
    hold({"A": 1000, "CASH": 0}, BOUGHT)
    assert "after the merger of A" in " ".join(hold({"A": 1000, "CASH": 0}, DAY, status=2).err.split())
    assert positions(DAY)["H"]["shares"] == 600


def test_targets_that_a_mistaken_ruling_shaped_are_made_again_and_give_no_orders_meanwhile(prices):
    with_actions(prices.assign(A=prices["A"].mask(prices.index >= DAY)))
    run_on(FIRST)
    rebalancer("prices", "write-off", "A", DAY, *WHY)
    assert "A" not in run_on(SECOND)["decision"]["weights"]
    hold({"CASH": 1e6}, SECOND)
    write_prices(prices)
    rebalancer("prices", "cancel", "A", DAY, *WHY)
    assert "has changed the prices" in " ".join(
        rebalancer("orders", "core", "--as-of", SECOND, status=1).err.split()
    )
    again = run_on(SECOND)["decision"]
    assert (again["trigger"], again["weights"]["A"]) == ("corrected", pytest.approx(0.25))
    assert run_on(SECOND)["outcome"] == "unchanged"


def test_a_ticker_can_be_renamed_and_renamed_back(prices):
    true = prices.copy()
    prices["NEW"] = prices.loc[DAY:"2023-06-22", "A"]
    prices.loc[DAY:"2023-06-22", "A"] = np.nan
    with_actions(prices, f"A,{DAY},rename,,,NEW,", f"NEW,{LATER},rename,,,A,")
    assert set(run_on(FIRST)["decision"]["weights"]) == set("ABCD")
    run_on("2023-06-20")
    assert set(run_on(SECOND)["decision"]["weights"]) == set("ABCD")
    assert track()["value"].iloc[-1] == pytest.approx(
        (true.loc[SECOND] / true.loc[BOUGHT])[list("ABCD")].mean()
    )


@pytest.mark.parametrize("kind", ["write-off", "merger"])
def test_the_end_of_a_share_that_trades_on_is_held_and_gives_no_orders(prices, kind):
    Path("actions.csv").write_text(f"ticker,date,action\nA,2023-06-15,{kind}\n")
    source = 'source = "files"\npath = "prices.parquet"\nactions = "actions.csv"'
    configure('objective = "equal_weight"', source=source)
    run_on("2023-05-31")
    Path("positions.csv").write_text("ticker,shares\nA,100\nB,100\nCASH,0\n")
    rebalancer("holdings", "core", "positions.csv", "--as-of", "2023-06-05")
    [doubt] = run_on("2023-06-30", status=1)["doubts"]
    assert (doubt["ticker"], doubt["day"]) == ("A", "2023-06-15")
    assert "went on trading" in rebalancer("orders", "core", "--as-of", "2023-06-30", status=None).err
