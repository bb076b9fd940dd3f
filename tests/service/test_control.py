import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from portfolio.store.database import open_database
from portfolio.store.tables import DecisionRecord, Freeze
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, query, track, write_prices

WHY = ("--reason", "checked", "--by", "risk desk")


def run(day, status=0):
    return rebalancer("run", "--as-of", day, "--json", status=status).json[0]


def statuses():
    return [each["status"] for each in rebalancer("history", "core", "--all", "--json").json]


@pytest.mark.parametrize("guard", ["max_position = 0.1", "max_gross = 0.9", "max_forecast_risk = 0.01"])
def test_a_breach_holds_the_decision_as_a_proposal(prices, guard):
    configure(f"guards = {{ {guard} }}")
    report = run("2023-01-31", status=1)
    assert report["outcome"] == "held"
    assert f"guards.{guard}" in report["message"]
    assert query("SELECT * FROM current_target_weights").empty
    rebalancer("weights", "core", status=1)


def test_a_weight_on_its_cap_does_not_breach_an_equal_guard(prices):
    configure("max_weight = 0.2\nguards = { max_position = 0.2, max_gross = 1, max_turnover = 0.01 }")
    assert run("2023-01-31")["outcome"] == "published"


def test_repeated_manual_runs_cannot_evade_the_turnover_guard(backend, prices):
    configure('objective = "equal_weight"')
    run("2023-01-31")
    configure("max_turnover = 0.04\nguards = { max_turnover = 0.1, turnover_days = 5 }")
    days = ("2023-02-02", "2023-02-03", "2023-02-06", "2023-02-10")
    assert [rebalancer("rebalance", "core", "--as-of", day, status=None).status for day in days] == [
        0,
        0,
        1,
        0,
    ]


def test_the_lag_of_a_proposal_counts_from_its_approval(backend, prices):
    configure("require_approval = true")
    assert run("2023-01-31")["outcome"] == "proposed"
    assert run("2023-02-01")["outcome"] == "unchanged"
    assert (
        "not 7" in rebalancer("approve", "core", "--as-of", "2023-02-02", "--decision", 7, *WHY, status=1).err
    )
    rebalancer("approve", "core", "--as-of", "2023-02-02", *WHY)
    rebalancer("approve", "core", "--as-of", "2023-02-02", *WHY, status=1)
    run("2023-02-10")
    assert track().index[0] == pd.Timestamp("2023-02-03")
    [action] = rebalancer("actions", "--json").json
    assert (action["kind"], action["actor"], action["reason"]) == ("approve", "risk desk", "checked")
    assert pd.Timestamp.now("UTC") - pd.Timestamp(action["created_at"]) < pd.Timedelta(minutes=10)


def test_a_stale_proposal_expires_and_the_next_run_makes_a_fresh_one(prices):
    run("2022-12-30")
    configure("require_approval = true")
    run("2023-01-31")
    assert "is expired" in rebalancer("approve", "core", "--as-of", "2023-02-06", *WHY, status=1).err
    assert run("2023-02-06")["outcome"] == "proposed"
    assert statuses() == ["published", "expired", "proposed"]


def test_a_run_that_lacks_prices_leaves_a_proposal_waiting(prices):
    configure("require_approval = true")
    run("2023-01-31")
    write_prices(prices.loc[:"2023-01-31"])
    assert run("2023-03-31", status=1)["outcome"] == "waiting"
    assert statuses() == ["proposed"]
    rebalancer("approve", "core", "--as-of", "2023-01-31", *WHY)


def test_a_rejection_leaves_the_old_targets_until_the_next_scheduled_day(prices):
    run("2022-12-30")
    configure("require_approval = true")
    run("2023-01-31")
    rebalancer("reject", "core", *WHY)
    assert run("2023-02-01")["outcome"] == "unchanged"
    assert rebalancer("weights", "core", "--json").json["as_of"] == "2022-12-30"
    assert run("2023-02-28")["outcome"] == "proposed"


@pytest.mark.parametrize("scope", ["core", "--all"])
def test_a_frozen_portfolio_is_tracked_but_not_rebalanced(backend, prices, scope):
    run("2023-01-31")
    run("2023-02-01")
    rebalancer("freeze", scope, *WHY)
    assert run("2023-02-28", status=1)["outcome"] == "frozen"
    assert "risk desk" in rebalancer("rebalance", "core", "--as-of", "2023-02-28", status=1).err
    assert track().index[-1] == pd.Timestamp("2023-02-28")
    assert query("SELECT frozen FROM current_target_weights")["frozen"].all()
    rebalancer("unfreeze", scope, *WHY)
    assert run("2023-03-01")["outcome"] == "published"


def test_a_freeze_blocks_an_approval(prices):
    configure("require_approval = true")
    run("2023-01-31")
    rebalancer("freeze", "--all", *WHY)
    rebalancer("approve", "core", "--as-of", "2023-01-31", *WHY, status=1)
    assert statuses() == ["proposed"]


@pytest.mark.parametrize("frozen_after", ["2023-02-27", "2023-02-28"])
def test_a_frozen_ticker_keeps_its_shares_even_if_frozen_after_the_decision(prices, frozen_after):
    configure('objective = "equal_weight"')
    run("2023-01-31")
    run(frozen_after)
    rebalancer("freeze", "--ticker", "A", *WHY)
    run("2023-02-28")
    run("2023-03-01")
    rebalancer("unfreeze", "--ticker", "A", *WHY)
    run("2023-03-10")
    record = track().loc[["2023-02-01", "2023-03-01"]]
    held = pd.Series([json.loads(weights)["A"] for weights in record["weights"]], record.index)
    shares = held * record["value"] / prices.loc[record.index, "A"]
    assert shares.iloc[1] == pytest.approx(shares.iloc[0])


@pytest.mark.parametrize("arguments", [["cor"], ["--ticker", "AA"], [], ["core", "--all"]])
def test_a_freeze_that_would_miss_its_mark_is_refused(prices, arguments):
    run("2023-01-31")
    rebalancer("freeze", *arguments, *WHY, status=2)
    assert query("SELECT * FROM trading_freeze").empty


def test_a_rejected_manual_proposal_does_not_cancel_the_scheduled_rebalance(prices):
    run("2022-12-30")
    configure("require_approval = true")
    rebalancer("rebalance", "core", "--as-of", "2023-01-31")
    rebalancer("reject", "core", *WHY)
    assert run("2023-01-31")["outcome"] == "proposed"


def test_a_freeze_in_force_at_the_close_counts_although_lifted_before_the_next_run(backend, prices):
    configure('objective = "equal_weight"')
    run("2023-01-31")
    rebalancer("freeze", "--ticker", "A", *WHY)
    with open_database().write() as session:
        morning = datetime(2023, 2, 1, 15, tzinfo=UTC)
        session.get(DecisionRecord, 1).published_at = session.get(Freeze, ("", "A")).created_at = morning
    rebalancer("unfreeze", "--ticker", "A", *WHY)
    run("2023-02-01")
    assert track()["net"].tolist() == pytest.approx([7 / 8])


def test_a_trade_that_a_freeze_stopped_is_due_again_once_it_is_lifted(prices):
    run("2023-01-31")
    rebalancer("freeze", "core", *WHY)
    assert run("2023-02-01", status=1)["outcome"] == "frozen"
    rebalancer("unfreeze", "core", *WHY)
    assert run("2023-02-02")["decision"]["trigger"] == "missed"
    assert run("2023-02-03")["outcome"] == "unchanged"
    assert track()["net"].tolist() == pytest.approx([0, 0, 1])


def test_the_json_of_status_has_missed_runs_and_accounts_in_trouble(prices):
    configure('[accounts.ann]\nportfolio = "core"', other="")
    rebalancer("run", "--as-of", "2023-01-31")
    rebalancer("holdings", "ann", "--cash", 1000, "--as-of", "2023-01-31")
    core, other = (each["matters"] for each in rebalancer("status", "--json").json)
    assert [(each["concern"], each["account"]) for each in core] == [
        ("missed run", None),
        ("off targets", "ann"),
    ]
    assert [each["concern"] for each in other] == ["missed run"]
    text = " ".join(rebalancer("status").out.split())
    assert all(each["text"] in text for each in core)
