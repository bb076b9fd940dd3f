"""Decisions that rest on unconfirmed evidence are held, and one command settles them."""

import shlex

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from tests.support.accounts import hold
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, query, run_on, track, write_prices

FIRST, SECOND, THIRD, EVENT = "2023-05-31", "2023-06-30", "2023-07-31", "2023-06-15"
WHY = ("--reason", "checked")


def settle(doubt):
    rebalancer(*shlex.split(doubt["command"])[1:])


def status():
    return rebalancer("status", "--json").json[0]


@pytest.fixture
def clean(prices):
    return portfolio.backtest(prices, start=FIRST, end="2023-08-10", estimator="ledoit_wolf", window=100)


def assert_as_on_clean_prices(report, clean, names=None):
    weights = pd.Series(report["decision"]["weights"]).rename(names or {})
    assert report["outcome"] == "published"
    assert weights.to_dict() == pytest.approx(clean.weights.loc[report["as_of"]].to_dict(), abs=1e-8)
    assert track()["value"].iloc[-1] == pytest.approx((1 + clean.returns.loc[: report["as_of"]]).prod())


@pytest.mark.parametrize(("ratio", "words"), [(2, "2"), (3, "3"), (1.5, "3:2"), (0.1, "1:10")])
def test_an_unlisted_split_is_held_and_the_command_that_it_names_mends_everything(
    backend, prices, clean, ratio, words
):
    prices.loc[:"2023-06-14", "A"] *= ratio
    write_prices(prices)
    run_on(FIRST)
    held = run_on(SECOND, status=1)
    [doubt] = held["doubts"]
    assert (held["outcome"], doubt["ticker"], doubt["day"]) == ("held", "A", EVENT)
    assert f"prices split A {EVENT} {words} " in held["message"]
    assert run_on(SECOND, status=1)["decision"]["id"] == held["decision"]["id"]
    assert doubt["command"] in " ".join(rebalancer("status").out.split())
    assert set(query("SELECT as_of FROM current_target_weights")["as_of"].astype(str)) == {FIRST}

    settle(doubt)
    assert "ruling" in rebalancer("approve", "core", "--as-of", SECOND, *WHY, status=1).err
    wrong, mended = track()["value"].iloc[-1], run_on(SECOND)
    assert_as_on_clean_prices(mended, clean)
    restated = mended["restatement"]
    assert (restated["value_before"], restated["value_after"]) == (wrong, track()["value"].iloc[-1])
    assert status()["doubts"] == []
    rebalancer("replay", "core", "--all")


def test_a_doubt_shows_on_the_day_it_arises_stops_orders_and_outlasts_a_rejection(prices):
    prices.loc[EVENT:, "A"] /= 2
    write_prices(prices)
    run_on(FIRST)
    hold({"A": 100, "B": 100, "CASH": 0}, "2023-06-02")
    report = run_on("2023-06-20")
    assert (report["outcome"], len(report["doubts"])) == ("unchanged", 1)
    assert "prices split A" in " ".join(
        rebalancer("orders", "core", "--as-of", "2023-06-20", status=1).err.split()
    )
    run_on(SECOND, status=1)
    rebalancer("reject", "core", *WHY)
    assert [doubt["ticker"] for doubt in status()["doubts"]] == ["A"]
    assert run_on(THIRD, status=1)["outcome"] == "held"


def test_an_approval_settles_the_doubt_for_good(prices):
    prices.loc[EVENT:, "A"] *= 0.58
    write_prices(prices)
    run_on(FIRST)
    run_on(SECOND, status=1)
    rebalancer("approve", "core", "--as-of", SECOND, *WHY)
    assert status()["doubts"] == []
    configure("max_weight = 0.3")
    assert run_on(THIRD)["outcome"] == "published"


def test_a_cancelled_ruling_brings_the_doubt_back(prices):
    prices.loc[EVENT:, "A"] /= 2
    write_prices(prices)
    run_on(FIRST)
    rebalancer("prices", "split", "A", EVENT, "2-for-1", *WHY)
    assert run_on("2023-06-20")["doubts"] == []
    rebalancer("prices", "cancel", "A", EVENT, *WHY)
    report = run_on("2023-06-20")
    assert len(report["doubts"]) == 1
    assert report["restatement"]["first_day"] == EVENT
    rebalancer("prices", "cancel", "A", EVENT, *WHY, status=2)


def test_a_false_move_that_only_keeps_a_ticker_from_being_bought_holds_the_first_decision(prices, clean):
    prices.loc[:"2023-03-14", "A"] *= 2
    write_prices(prices)
    held = run_on(FIRST, status=1)
    assert held["decision"]["weights"]["A"] < clean.weights.loc[FIRST, "A"] - 0.05
    settle(held["doubts"][0])
    assert run_on(FIRST)["decision"]["weights"] == pytest.approx(clean.weights.loc[FIRST].to_dict(), abs=1e-8)


def test_a_crash_on_heavy_volume_needs_no_ruling(prices):
    volume = prices * 0 + 1e6
    prices.loc[EVENT:, "A"] /= 2
    volume.loc[EVENT, "A"] = 2e7
    write_prices(prices)
    volume.to_parquet("volume.parquet")
    configure(source='source = "files"\npath = "prices.parquet"\nvolume = "volume.parquet"')
    run_on(FIRST)
    assert run_on(SECOND)["outcome"] == "published"


@pytest.mark.parametrize(
    ("surges", "causes"), [([3, 3], []), ([1, 1], ["swap"] * 2), ([9, 0.1], ["swap"] * 2)]
)
def test_prices_that_cross_on_heavy_trading_in_both_are_no_swap(prices, surges, causes):
    prices["B"] *= 1.15 * prices.loc[EVENT, "A"] / prices.loc[EVENT, "B"]
    prices.loc[EVENT:, ["A", "B"]] = prices.loc[EVENT:, ["B", "A"]].to_numpy()
    volume = prices * 0 + 1e6
    volume.loc[EVENT, ["A", "B"]] *= surges
    doubts = portfolio.optimize(prices, as_of=SECOND, volume=volume, objective="equal_weight").doubts
    assert [doubt.cause for doubt in doubts] == causes


def test_two_columns_that_swap_from_one_day_on_are_named_together(prices):
    prices["B"] *= 1.3 * prices.loc[EVENT, "A"] / prices.loc[EVENT, "B"]
    prices.loc[EVENT:, ["A", "B"]] = prices.loc[EVENT:, ["B", "A"]].to_numpy()
    write_prices(prices)
    run_on(FIRST)
    doubts = run_on(SECOND, status=1)["doubts"]
    assert [(doubt["cause"], doubt["ticker"]) for doubt in doubts] == [("swap", "A"), ("swap", "B")]


@pytest.mark.parametrize("last_run", [FIRST, "2023-06-29"])
def test_a_column_that_changes_its_name_is_held_and_then_one_instrument(prices, clean, last_run):
    write_prices(prices.loc[:last_run])
    run_on(FIRST)
    run_on(last_run)
    write_prices(prices.rename(columns={"A": "A2"}))
    [doubt] = run_on(SECOND, status=1)["doubts"]
    assert shlex.split(doubt["command"])[2:6:3] == ["rename", "A2"]
    settle(doubt)
    assert_as_on_clean_prices(run_on(SECOND), clean, {"A2": "A"})
    assert_as_on_clean_prices(run_on(THIRD), clean, {"A2": "A"})
    rebalancer("replay", "core", "--all")


def test_one_history_under_two_tickers_is_held(prices):
    write_prices(prices.assign(A2=prices["A"]))
    [doubt] = run_on(FIRST, status=1)["doubts"]
    settle(doubt)
    assert len(run_on(FIRST)["decision"]["weights"]) == 8


@pytest.mark.parametrize(("price", "kind", "paid"), [(0.0, "write-off", 0), (np.nan, "merger", 1)])
@pytest.mark.parametrize("since", [EVENT, "2023-06-22"])
def test_a_holding_whose_prices_end_is_held_until_it_is_known_what_it_paid(prices, price, kind, paid, since):
    configure("cost_bps = 0")
    ended = prices.copy()
    ended.loc[since:, "A"] = price
    write_prices(ended)
    weights = pd.Series(run_on(FIRST)["decision"]["weights"])
    [doubt] = run_on(SECOND, status=1)["doubts"]
    assert shlex.split(doubt["command"])[2:5] == [kind, "A", since]
    settle(doubt)
    assert "A" not in run_on(SECOND)["decision"]["weights"]
    closes = prices.loc[SECOND].copy()
    closes["A"] = paid * prices.loc[:since, "A"].iloc[-2]
    assert track()["value"].iloc[-1] == pytest.approx(weights @ (closes / prices.loc["2023-06-01"]))


@pytest.mark.parametrize("since", ["2023-06-27", "2023-06-08"])
def test_a_feed_that_sticks_is_held_until_it_moves_again(prices, clean, since):
    stuck = prices.copy()
    stuck.loc[since:, "A"] = prices.loc[since, "A"]
    write_prices(stuck)
    run_on(FIRST)
    [doubt] = run_on(SECOND, status=1)["doubts"]
    assert (doubt["cause"], doubt["ticker"]) == ("stuck", "A")
    write_prices(prices)
    assert_as_on_clean_prices(run_on(SECOND), clean)


def test_a_decision_far_outside_its_own_past_is_held_unless_the_settings_changed(prices):
    def membership(*rows):
        pd.DataFrame(rows, columns=["ticker", "start", "end"]).to_csv("members.csv", index=False)

    configure('objective = "equal_weight"\nmembership = "members.csv"')
    membership(*((ticker, "2020-01-01", "") for ticker in "ABCD"))
    for day in ("2023-01-31", "2023-02-28", "2023-03-31", "2023-04-28"):
        run_on(day)
    membership(*((ticker, "2020-01-01", "") for ticker in "CDEF"))
    [doubt] = run_on(FIRST, status=1)["doubts"]
    assert (doubt["cause"], doubt["command"]) == ("turnover", None)
    configure('objective = "equal_weight"\nmembership = "members.csv"\ncost_bps = 6')
    assert run_on(FIRST)["outcome"] == "published"


@pytest.mark.parametrize(("wild", "outcome"), [(["A"], "held"), (list("ABCDEFGH"), "published")])
def test_a_leap_in_forecast_risk_is_held_unless_the_whole_market_shares_it(prices, wild, outcome):
    configure('objective = "equal_weight"\ntickers = ["A", "B", "C"]')
    returns = prices.pct_change().fillna(0) / 3
    returns.loc["2023-06-01":, wild] += np.resize([0.07, -0.065], len(returns.loc["2023-06-01":]))[:, None]
    write_prices(100 * (1 + returns).cumprod())
    run_on(FIRST)
    report = run_on(SECOND, status=None)
    assert report["decision"]["forecast_risk"] > 0.1
    assert report["outcome"] == outcome
    assert {doubt["cause"] for doubt in report["doubts"]} <= {"risk"}


def test_what_was_booked_does_not_depend_on_tickers_that_join_later(home):
    prices = made_up_prices()
    prices.loc[EVENT:, ["A", "G", "H"]] /= 2
    write_prices(prices)
    keys = 'objective = "equal_weight"\ncost_bps = 0\n'
    configure(f"{keys}tickers = {list('ABCDEF')}")
    run_on(FIRST)
    run_on(EVENT)
    booked = track()["daily_return"]
    configure(f"{keys}tickers = {list('ABCDEFGH')}")
    assert run_on("2023-06-16")["restatement"] is None
    assert track()["daily_return"].iloc[:-1].equals(booked)
    growth = prices.loc["2023-06-16"] / prices.loc["2023-06-01"]
    assert track()["value"].iloc[-1] == pytest.approx(growth.iloc[:6].mean())
    run_on(SECOND, status=1)
    rebalancer("replay", "core", "--all")


def test_a_retry_of_a_rejected_request_says_that_it_was_rejected(prices):
    configure("require_approval = true")
    request = RunRequest("core", pd.Timestamp(FIRST).date(), ManualRequest(Signature("desk", "why"), "one"))
    assert Job(Workspace.open()).run([request])[0].outcome == "proposed"
    rebalancer("reject", "core", *WHY)
    [report] = Job(Workspace.open()).run([request])
    assert (report.outcome, report.message) == ("refused", "Decision 1 was rejected.")


def test_the_metrics_show_a_doubt_a_held_fetch_and_a_restatement_until_each_is_settled(prices):
    def metric(name):
        lines = rebalancer("metrics").out.splitlines()
        return next(
            (float(line.split()[1]) for line in lines if line.startswith(f"rebalancer_{name}{{")), None
        )

    prices.loc[EVENT:, "A"] /= 2
    write_prices(prices)
    run_on(FIRST)
    assert [metric(name) for name in ("doubts", "fetch_held", "restatement")] == [0, 0, None]
    [doubt], before = run_on(SECOND, status=1)["doubts"], metric("value")
    assert metric("doubts") == 1
    settle(doubt)
    run_on(SECOND)
    assert (metric("doubts"), metric("restatement")) == (0, pytest.approx(metric("value") / before - 1))
    write_prices(prices.shift().bfill())
    run_on(SECOND, status=1)
    assert metric("fetch_held") == 1


def test_a_move_of_a_few_percent_in_a_bill_fund_is_held(prices):
    prices["A"] = 90 + np.cumsum(np.resize([0.01, 0, 0.02, -0.01], len(prices)))
    prices.loc[EVENT:, "A"] *= 0.95
    write_prices(prices)
    run_on(FIRST)
    assert [(each["ticker"], each["day"]) for each in run_on(SECOND, status=1)["doubts"]] == [("A", EVENT)]


def test_approving_a_short_silence_does_not_settle_a_long_one(prices):
    prices.loc["2023-06-29":, "A"] = np.nan
    write_prices(prices)
    run_on(FIRST)
    assert [each["cause"] for each in run_on(SECOND, status=1)["doubts"]] == ["silent"]
    rebalancer("approve", "core", "--as-of", SECOND, *WHY)
    assert [each["cause"] for each in run_on(THIRD, status=1)["doubts"]] == ["ended"]
