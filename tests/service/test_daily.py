import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from tests.support.accounts import hold
from tests.support.commands import rebalancer
from tests.support.portfolios import (
    all_rows,
    configure,
    query,
    returns_by_shares,
    run_on,
    track,
    write_prices,
)


def run(day, *names, status=0):
    return {
        report["portfolio"]: report
        for report in rebalancer("run", *names, "--as-of", day, "--json", status=status).json
    }


def trades(name="core"):
    history = rebalancer("history", name, "--json").json
    return {pd.Timestamp(each["effective_on"]): each["weights"] for each in history}


def test_the_track_record_is_that_of_an_account_that_follows_the_published_targets(backend, prices):
    configure(neutral='mandate = "market_neutral"')
    for day in ("2023-01-31", "2023-02-15", "2023-02-28", "2023-03-31", "2023-06-15"):
        run(day)
    for name in ("core", "neutral"):
        assert list(trades(name)) == list(
            pd.to_datetime(["2023-02-01", "2023-03-01", "2023-04-03", "2023-06-16"])
        )
        expected = returns_by_shares(prices.loc[:"2023-06-15"], trades(name), cost_bps=5)
        stored, growth = track(name), (1 + expected).cumprod()
        assert list(stored.index) == list(expected.index)
        assert stored["daily_return"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)
        assert stored["value"].to_numpy() == pytest.approx(growth.to_numpy())
        assert stored["drawdown"].to_numpy() == pytest.approx(1 - growth / growth.cummax().clip(lower=1))
        assert stored["risk_63"].iloc[-1] == pytest.approx(expected.iloc[-63:].std() * 252**0.5)
    view = query("SELECT * FROM current_target_weights WHERE portfolio = 'core'")
    assert (
        view.set_index("ticker")["weight"].to_dict()
        == rebalancer("weights", "core", "--json").json["weights"]
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"schedule": "monthly", "drift_trigger": 0.012, "max_turnover": 0.1, "max_weight": 0.3},
        {
            "schedule": 9,
            "execution_lag": 0,
            "mandate": "market_neutral",
            "borrow_bps": 80,
            "risk_free_rate": 0.03,
        },
        {"schedule": "quarterly", "execution_lag": 2, "risk_trigger": 0.16, "cooldown_days": 8},
    ],
)
def test_a_backtest_equals_the_job_run_day_by_day(prices, keys):
    prices.loc["2023-04-18", "B"] /= 100
    prices.loc["2023-04-28", "C"] = np.nan
    prices.loc["2023-05-02":, "D"] *= 0.45
    prices.loc["2023-05-09":, "A"] = np.nan
    write_prices(prices)
    configure("\n".join(f"{key} = {value!r}" for key, value in keys.items()))
    workspace = Workspace.open()
    held = []
    for day in prices.loc["2023-03-24":"2023-06-02"].index:
        [report] = run_daily(workspace, "core", day.date())
        assert report.outcome in ("published", "unchanged", "held")
        if report.outcome == "held":
            held.append((day.date(), report.decision.doubts))
            rebalancer("approve", "core", "--as-of", day.date(), "--reason", "checked")

    result = portfolio.backtest(
        prices, start="2023-03-24", end="2023-06-02", estimator="ledoit_wolf", window=100, **keys
    )
    history = rebalancer("history", "core", "--json").json
    assert len(history) >= 3
    assert held == [(each.as_of, each.doubts) for each in result.decisions if each.doubts]
    assert held
    assert [each["as_of"] for each in history] == [str(each.as_of) for each in result.decisions]
    for stored, decision in zip(history, result.decisions, strict=True):
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-8)
        assert stored["forecast_risk"] == pytest.approx(decision.forecast_risk)
        assert stored["excluded"] == decision.excluded
    assert track()["daily_return"].to_numpy() == pytest.approx(result.returns.to_numpy(), abs=1e-9)


def test_a_repeated_run_and_a_dry_run_change_nothing(backend, prices):
    run("2023-01-31")
    run("2023-02-28")
    before = all_rows(without=["run"])
    assert run("2023-02-28")["core"]["outcome"] == "unchanged"
    for day in ("2022-09-30", "2023-02-10", "2023-08-31"):
        preview = rebalancer("rebalance", "core", "--dry-run", "--as-of", day, "--json").json
        alone = portfolio.optimize(prices, as_of=day, estimator="ledoit_wolf", window=100)
        assert preview["weights"] == pytest.approx(alone.weights.to_dict(), abs=1e-9)
    assert all_rows(without=["run"]) == before


def test_a_run_dated_before_the_latest_decision_is_refused(prices):
    run("2023-02-28")
    assert "before the latest decision" in run("2023-01-31", status=1)["core"]["message"]
    rebalancer("rebalance", "core", "--as-of", "2023-01-31", status=1)
    assert len(trades()) == 1


def test_a_day_that_has_not_closed_is_bad_input(prices):
    tomorrow = pd.Timestamp.now().normalize() + pd.Timedelta(days=10)
    report = run(tomorrow.date(), status=2)["core"]
    assert (report["outcome"], "has not closed yet" in report["message"]) == ("refused", True)


def test_after_an_outage_over_a_month_end_there_is_one_rebalance_dated_then(prices):
    run("2023-01-31")
    assert run("2023-04-12")["core"]["decision"]["as_of"] == "2023-04-12"
    assert run("2023-04-13")["core"]["outcome"] == "unchanged"
    assert list(track().index) == list(prices.loc["2023-02-01":"2023-04-13"].index)


def test_a_manual_rebalance_supersedes_one_that_has_not_taken_effect(backend, prices):
    run("2023-01-31")
    configure('objective = "equal_weight"')
    rebalancer("rebalance", "core", "--as-of", "2023-01-31", "--reason", "[bold]new'; --", "--by", "desk")
    run("2023-02-01")
    first, second = rebalancer("history", "core", "--json").json
    assert (first["status"], second["status"]) == ("superseded", "published")
    assert (second["trigger"], second["reason"], second["actor"]) == ("manual", "[bold]new'; --", "desk")
    assert "[bold]new'; --" in rebalancer("history", "core").out
    assert track()["turnover"].tolist() == pytest.approx([0.5])


def test_one_portfolios_failure_does_not_stop_the_others(prices):
    configure("max_weight = 0.1", lost='tickers = "absent.csv"', sound="")
    reports = run("2023-01-31", status=1)
    assert [report["outcome"] for report in reports.values()] == ["failed", "failed", "published"]
    assert "80%" in rebalancer("status").out


def test_a_ticker_that_leaves_the_universe_is_sold_and_the_past_stays(prices):
    records = []
    for day, tickers in (
        ("2023-01-31", "ABC"),
        ("2023-02-28", "BC"),
        ("2023-03-31", "BCD"),
        ("2023-04-14", "BCD"),
    ):
        configure(f'objective = "equal_weight"\ntickers = {list(tickers)}')
        run(day)
        records.append(track()["value"])
    second = rebalancer("history", "core", "--json").json[1]
    growth = prices.loc["2023-02-28", list("ABC")] / prices.loc["2023-02-01", list("ABC")]
    assert second["excluded"] == {"A": "not in the universe"}
    assert second["turnover"] == pytest.approx(growth["A"] / growth.sum())
    pd.testing.assert_series_equal(records[3].loc[:"2023-02-28"], records[1], check_exact=True)
    expected = returns_by_shares(prices.loc[:"2023-04-14"], trades(), cost_bps=5)
    assert track()["daily_return"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)


def test_files_that_end_early_add_no_days_and_leave_the_targets(prices):
    write_prices(prices.loc[:"2023-02-10"])
    run("2023-01-31")
    assert run("2023-03-15", status=1)["core"]["outcome"] == "waiting"
    assert track().index[-1] == pd.Timestamp("2023-02-10")
    write_prices(prices)
    assert run("2023-03-16")["core"]["outcome"] == "published"


def test_a_price_that_comes_late_is_booked_on_its_own_day(prices):
    configure('objective = "equal_weight"')
    run("2023-01-31")
    write_prices(prices.assign(A=prices["A"].loc[:"2023-02-07"]))
    run("2023-02-09")
    write_prices(prices)
    run("2023-02-10")
    expected = returns_by_shares(prices.loc[:"2023-02-10"], trades(), cost_bps=5)
    assert track()["daily_return"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)


def test_a_solver_that_returns_bad_weights_publishes_nothing(prices, monkeypatch):
    run("2023-01-31")
    monkeypatch.setattr("portfolio.allocation.methods.variance.solve", lambda *_: np.full(8, 0.15))
    assert run("2023-02-28", status=1)["core"]["outcome"] == "failed"
    assert rebalancer("weights", "core", "--json").json["as_of"] == "2023-01-31"


def test_simulated_and_real_prices_never_share_a_track_record(prices):
    run("2023-01-31")
    configure(source='source = "simulated"\nassets = 5', other="")
    reports = run("2023-02-28", status=1)
    assert "never mixes" in reports["core"]["message"]
    assert reports["other"]["decision"]["simulated"]
    assert "simulated" in rebalancer("weights", "other").out


def test_a_portfolio_taken_out_of_the_file_is_retired_and_keeps_its_history(prices):
    configure(old="")
    run("2023-01-31")
    configure()
    run("2023-02-01")
    Path("rebalancer.toml").unlink()
    assert {each["portfolio"]: each["active"] for each in rebalancer("status", "--json").json} == {
        "core": True,
        "old": False,
    }
    assert len(trades("old")) == 1


@pytest.mark.parametrize("priced", [[], ["A"]])
def test_a_trade_due_on_a_day_without_prices_is_made_at_the_next_close(prices, priced):
    configure('objective = "equal_weight"')
    prices.loc["2023-02-01", prices.columns.difference(priced)] = np.nan
    write_prices(prices)
    for day in ("2023-01-31", "2023-02-01", "2023-02-02", "2023-02-10"):
        run(day, status=None)
    equal = {pd.Timestamp("2023-02-02"): dict.fromkeys(prices, 1 / 8)}
    expected = returns_by_shares(prices.loc[:"2023-02-10"], equal, cost_bps=5).to_numpy()
    assert track()["daily_return"].to_numpy() == pytest.approx(expected, abs=1e-12)
    result = portfolio.backtest(prices, start="2023-01-31", end="2023-02-10", objective="equal_weight")
    assert result.returns.to_numpy() == pytest.approx(expected, abs=1e-12)


def test_a_change_of_calendar_counts_no_move_twice(prices):
    configure('objective = "equal_weight"\nschedule = "quarterly"\ncost_bps = 0')
    run("2023-03-31")
    run("2023-05-01")  # a holiday in London
    configure('objective = "equal_weight"\nschedule = "quarterly"\ncalendar = "XLON"')
    run("2023-05-12")
    growth = prices.loc["2023-05-12"] / prices.loc["2023-04-03"]
    assert track()["value"].iloc[-1] == pytest.approx(growth.mean())


def test_a_run_for_a_given_day_fails_when_the_database_does_and_is_not_refused(prices, home):
    home.mkdir()
    (home / "rebalancer.db").write_text("notes " * 100)
    assert run("2023-01-31", status=1)["core"]["outcome"] == "failed"


def test_a_run_says_when_its_calendar_is_about_to_end(prices, monkeypatch):
    monkeypatch.setattr("portfolio.market.calendars.NOTICE_DAYS", 10_000)
    assert "The XNYS calendar ends on" in run("2023-01-31")["core"]["message"]


def test_an_unreadable_file_of_limits_stops_decisions_but_no_entries(prices, caplog):
    exposures = "ticker,quality\n" + "".join(f"{ticker},{at}\n" for at, ticker in enumerate("ABCDEFGH"))
    Path("exposures.csv").write_text(exposures)
    configure('exposures = "exposures.csv"\nexposure_bounds = { quality = [-0.1, 0.1] }')
    run_on("2023-01-31")
    day = "2023-02-01"
    hold({"H": 100, "CASH": 0}, day)
    [excess] = query("SELECT limit_excess FROM portfolio")["limit_excess"]
    assert json.loads(excess)["exposure"] > 1

    Path("exposures.csv").write_text("nonsense")
    booked = rebalancer("flow", "core", 500, "--as-of", day, "--json").json
    assert [float(amount) for amount in booked["cash"].values()] == [500]
    hold({"H": 100, "CASH": 500}, day)
    assert query("SELECT limit_excess FROM portfolio")["limit_excess"].tolist() == [excess]
    assert "exposures.csv" in caplog.text
    failed = rebalancer("run", "--as-of", "2023-02-28", status=2)
    assert "exposures.csv" in failed.out + failed.err


def test_an_unreadable_signal_file_stops_decisions_but_no_entries(prices):
    Path("signals.csv").write_text("date,A,B,C,D,E,F,G,H\n2023-01-03,0.1,0.2,0,0.1,0.3,0.2,0,0.4\n")
    configure('objective = "mean_variance"\nexpected_returns = "signal"\nsignals = "signals.csv"')
    run_on("2023-01-31")
    Path("signals.csv").write_text("nonsense")
    day = ("--as-of", "2023-02-01")
    rebalancer("holdings", "core", "--cash", 1000, *day)
    booked = rebalancer("flow", "core", 500, *day, "--json").json
    assert [float(amount) for amount in booked["cash"].values()] == [1500]
    rebalancer("reverse", "core", booked["entries"][0], "--reason", "a slip")
    failed = rebalancer("run", "--as-of", "2023-02-28", status=2)
    assert "signals.csv" in failed.out + failed.err
