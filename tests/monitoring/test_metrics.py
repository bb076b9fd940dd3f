import subprocess
import time

import numpy as np
import pandas as pd
import pytest

from tests.support.broker import configure_model, following, on, statement, write_market
from tests.support.commands import rebalancer
from tests.support.monitoring import Scrape
from tests.support.portfolios import configure, made_up_prices, returns_by_shares, write_prices
from tests.support.servers import require_program


def run(day, status=0):
    return rebalancer("run", "--as-of", day, "--json", status=status).json


def test_figures_match_an_account_kept_in_shares(backend):
    prices = write_prices(made_up_prices().loc[:"2023-12-15"])
    configure("max_weight = 0.25\ncost_bps = 0")
    days = ["2022-09-30", "2023-01-31", "2023-08-31", "2023-11-30"]
    decisions = [run(day)[0]["decision"] for day in days]
    run("2023-12-15")
    rebalancer("freeze", "core", "--reason", "an audit")
    trades = {pd.Timestamp(each["effective_on"]): each["weights"] for each in decisions}
    returns = returns_by_shares(prices, trades)
    forecasts = pd.Series([each["forecast_risk"] for each in decisions], list(trades))
    earning = forecasts.reindex(returns.index).ffill().shift()
    values = (1 + returns).cumprod()
    targets = pd.Series(decisions[-1]["weights"])
    drifted = targets * prices.iloc[-1] / prices.loc[max(trades)]
    drifted /= drifted.sum()

    scrape = Scrape()

    for window in (21, 63, 252):
        risk = returns[-window:].std() * 252**0.5
        assert scrape("realized_risk", window=window) == pytest.approx(risk)
        assert scrape("return", window=window) == pytest.approx((1 + returns[-window:]).prod() - 1)
        forecast = np.sqrt((earning[-window:] ** 2).mean())
        assert scrape("forecast_error", window=window) == pytest.approx(risk / forecast - 1)
    expected = {
        "value": values.iloc[-1],
        "drawdown": 1 - values.iloc[-1] / values.max(),
        "drift": (drifted - targets).abs().sum() / 2,
        "net_exposure": 1,
        "gross_exposure": 1,
        "largest_weight": drifted.max(),
        "positions": (targets > 0).sum(),
        "effective_positions": 1 / (targets**2).sum(),
        "forecast_risk": decisions[-1]["forecast_risk"],
        "turnover": decisions[-1]["turnover"],
        "usual_turnover": (decisions[1]["turnover"] + decisions[2]["turnover"]) / 2,
        "frozen": 1,
    }
    assert {name: scrape(name) for name in expected} == pytest.approx(expected)
    assert scrape("limit_excess", limit="position") == pytest.approx(max(drifted.max() - 0.25, 0))
    assert scrape("data_age_seconds") == pytest.approx(
        time.time() - pd.Timestamp("2023-12-15 21:00Z").timestamp(), abs=120
    )
    assert (scrape("runs_total", outcome="published"), scrape("runs_total", outcome="unchanged")) == (4, 1)
    assert all(scrape("step_duration_seconds", step=step) > 0 for step in ("fetch", "track", "rebalance"))


def test_costs_and_usual_turnover_cover_only_their_windows(home):
    prices = write_prices(made_up_prices())
    configure('schedule = "daily"\nexecution_lag = 0\ncost_bps = 10')
    days = prices.loc["2023-03-01":].index[:23]
    turnovers = [run(day.date())[0]["decision"]["turnover"] for day in days]

    scrape = Scrape()

    assert scrape("usual_turnover") == pytest.approx(np.mean(turnovers[-13:-1]))
    assert scrape("costs", window=21) == pytest.approx(2 * sum(turnovers[-21:]) * 10e-4, rel=0.01)
    assert scrape("costs", window=63) is scrape("realized_risk", window=63) is None


def test_what_needs_a_person_shows(home):
    prices = made_up_prices() * np.exp(-0.005 * np.arange(len(made_up_prices())))[:, None]
    prices.loc[:"2023-06-20", "H"] = np.nan
    prices.loc["2023-06-30", "G"] /= 100
    prices.loc["2023-06-30", "F"] = np.nan
    write_prices(prices)
    configure(
        'objective = "max_sharpe"\nmax_unpriced = 0.5',
        held="max_unpriced = 0.5\nguards = { max_position = 0.01 }",
        impossible="max_unpriced = 0.5\nmax_weight = 0.05",
    )
    run("2023-06-30", status=1)
    rebalancer("freeze", "--all", "--ticker", "A", "--reason", "a takeover")

    scrape = Scrape()

    assert (scrape("suspect_tickers"), scrape("unpriced_tickers"), scrape("excluded_tickers")) == (1, 1, 3)
    assert scrape("fallbacks") == scrape("fallback_used", fallback="min_variance_for_max_sharpe") == 1
    assert (scrape("frozen"), scrape("frozen_tickers"), scrape("first_purchase")) == (0, 1, 1)
    assert (scrape("proposal_waiting"), scrape("proposal_waiting", "held")) == (0, 1)
    assert (scrape("proposal_breaches", "held"), scrape("forecast_risk", "held")) == (1, None)
    assert scrape("last_run_outcome", "impossible", outcome="failed") == 1
    assert scrape("last_success_timestamp_seconds", "impossible") is None
    assert scrape("last_success_timestamp_seconds") == pytest.approx(time.time(), abs=300)


def test_a_refused_run_does_not_hide_a_failure_and_a_removed_portfolio_is_silent(home):
    write_prices(made_up_prices())
    configure(old="")
    run("2023-06-30")
    configure("max_weight = 0.05")
    run("2023-07-31", status=2)
    run("2023-05-31", status=1)

    scrape = Scrape()

    assert scrape("runs_total", outcome="refused") == scrape("last_run_outcome", outcome="failed") == 1
    assert scrape("portfolios", None) == 1
    assert '"old"' not in scrape.text


def test_promtool_accepts_the_metrics_and_no_label_names_a_ticker(home):
    configure(source='source = "simulated"\nassets = 30', neutral='mandate = "market_neutral"')
    run("2021-06-30")
    run("2022-09-30")

    text = rebalancer("metrics").out

    lint = subprocess.run(
        [require_program("promtool"), "check", "metrics"], input=text, text=True, capture_output=True
    )
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")
    samples = Scrape(text).samples
    assert "SIM0" not in text
    assert len(samples) < 2 * 75
    described = [each.labels for each in samples if each.name == "rebalancer_portfolio_info"]
    assert [(each["mandate"], each["simulated"]) for each in described] == [
        ("long_only", "true"),
        ("market_neutral", "true"),
    ]


def test_the_risk_target_stands_beside_the_forecast_that_it_holds_down(home):
    write_prices(made_up_prices())
    configure("risk_target = 0.03")
    run("2023-11-30")

    scrape = Scrape()

    assert scrape("risk_target") == 0.03
    assert scrape("forecast_risk") == pytest.approx(0.03, rel=1e-3)


def test_accounts_are_counted_and_none_has_a_series(backend):
    closes = write_market()
    configure_model(following("ann", "bob", "cyd", "unopened"))
    run("2023-01-31")
    balanced = (pd.Series({"STOCKS": 60_000, "BONDS": 40_000}) / closes.loc["2023-01-31"]).dropna().round()
    on("2023-01-31", "holdings", "ann", statement(**balanced, CASH=0))
    on("2023-02-01", "holdings", "bob", statement(CASH=500))
    on("2023-02-02", "holdings", "cyd", statement(CASH=300))
    on("2023-02-03", "holdings", "cyd", statement(CASH=900), status=1)
    run("2023-02-06")

    scrape = Scrape()

    expected = {
        "accounts": 3,
        "accounts_value": (balanced * closes.loc["2023-02-06"]).sum() + 800,
        "accounts_off_targets": 2,
        "accounts_largest_drift": 1,
        "accounts_blocked": 1,
        "accounts_off_targets_timestamp_seconds": pd.Timestamp("2023-02-01").timestamp(),
        "accounts_confirmed_timestamp_seconds": pd.Timestamp("2023-01-31").timestamp(),
    }
    assert {name: scrape(name, "model") for name in expected} == pytest.approx(expected, rel=1e-12)
    assert '"bob"' not in scrape.text
