from datetime import date

import pandas as pd
import pytest
from sqlalchemy import text

import portfolio
from portfolio import explain
from portfolio.errors import InputError
from portfolio.service.deciding.preview import preview
from portfolio.service.workspace import Workspace
from portfolio.store.database import open_database
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, all_rows, configure, run_on

KEYS = {"estimator": "ledoit_wolf", "window": 100}
SIGNALS = (
    'objective = "mean_variance"\nexpected_returns = "signal"\nsignals = "signals.csv"\nmax_weight = 0.25\n'
)


def dry_run(*arguments, status=0):
    return rebalancer("rebalance", "core", "--dry-run", "--as-of", "2023-02-15", *arguments, status=status)


def test_the_job_stores_the_reasons_that_python_gives_and_solving_again_finds(prices, backend):
    days = pd.DatetimeIndex(["2023-01-31", "2023-02-28"], name="date")
    signals = pd.DataFrame([[0.05] * 8, [0.05] * 7 + [0.9]], days, TICKERS)
    # The file is overwritten, so only the database knows the earlier signals.
    configure(SIGNALS)
    for day in days:
        signals.loc[[day]].to_csv("signals.csv")
        run_on(day.date())
    stored = rebalancer("explain", "core", "--json").json
    keys = KEYS | {"objective": "mean_variance", "expected_returns": "signal", "max_weight": 0.25}
    result = portfolio.backtest(prices, start="2023-01-31", end="2023-03-03", signals=signals, **keys)
    reasons = explain(result).reasons
    assert (stored["largest_trades"][0]["ticker"], stored["largest_trades"][0]["kind"]) == ("H", "signal")
    for trade, expected in zip(stored["largest_trades"], reasons.trades, strict=True):
        assert trade["cause"] == expected.cause
        assert trade["parts"] == pytest.approx(expected.parts, abs=1e-7)
    assert [each["cost"] for each in stored["limits"]] == [each.cost for each in reasons.limits]
    assert reasons.limits[0].cost in rebalancer("explain", "core").out

    with open_database().write() as session:
        session.connection().execute(text("DELETE FROM decision_reasons"))
    assert "--decision 2 --solve" in rebalancer("explain", "core").out
    solved = rebalancer("explain", "core", "--solve", "--json").json
    assert [each["cause"] for each in solved["largest_trades"]] == [each.cause for each in reasons.trades]


def test_a_decision_is_published_even_if_it_cannot_be_explained(prices, monkeypatch):
    monkeypatch.setattr("portfolio.service.deciding.reasoning.reasons_for", lambda *_: 1 / 0)
    monkeypatch.setattr("logging.Logger.exception", lambda *_: None)
    assert run_on("2023-01-31")["outcome"] == "published"
    assert not rebalancer("explain", "core", "--json").json["is_whole"]


def test_a_dry_run_tries_keys_and_shows_its_difference_from_the_present_targets(prices):
    configure("max_weight = 0.3")
    present = pd.Series(run_on("2023-01-31")["decision"]["weights"])
    before = all_rows()
    tried, plain = dry_run("--set", "max_weight=0.15", "--json").json, dry_run("--json").json
    expected = portfolio.optimize(prices, as_of="2023-02-15", max_weight=0.15, **KEYS).weights
    assert tried["weights"] == pytest.approx(expected.to_dict(), abs=1e-9)
    assert tried["changes"] == {"max_weight": [0.3, 0.15]}
    gaps = (expected - present).sort_values(key=abs, ascending=False)
    changes = {each["ticker"]: each["previewed"] - each["present"] for each in tried["difference"]["targets"]}
    assert changes == pytest.approx(gaps[gaps.abs() > 1e-9].to_dict())
    assert tried["difference"]["moved"] == pytest.approx(gaps.abs().sum() / 2)
    # What the key alone does is the part that is put down to it.
    for trade in (each for each in tried["largest_trades"] if each["drifted"] <= 0.15):
        ticker = trade["ticker"]
        assert trade["parts"]["limit"] == pytest.approx(expected[ticker] - plain["weights"][ticker], abs=1e-6)
    shown = dry_run("--set", "max_weight=").out
    assert "Trying max_weight = none in place of 0.3." in shown
    assert "Against the present targets, decision 1 of 2023-01-31" in shown
    assert all_rows() == before


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        ("max_wieght=0.1", "Did you mean 'max_weight'"),
        ("max_wieght=", "Did you mean 'max_weight'"),
        ("max_weight=10", "Write 10% as 0.1"),
        ("risk_aversion=3", "would have no effect"),
        ("require_approval=true", "cannot be tried"),
    ],
)
def test_a_mistaken_key_is_named(prices, pair, words):
    assert words in dry_run("--set", pair, status=2).err


def test_a_real_rebalance_takes_no_other_keys(prices):
    assert "needs --dry-run" in rebalancer("rebalance", "core", "--set", "max_weight=0.2", status=2).err


@pytest.mark.parametrize(
    "changes",
    [
        {"tickers": "prices.parquet"},
        {"groups": ["a.csv", {"path": "b.csv"}]},
        {"cost_bps": "spreads.csv"},
        {"benchmark": {"path": "index.csv"}},
        {"objective": "mean_variance", "expected_returns": "signal", "signals": {"a": {"path": "s.csv"}}},
        {"estimator": "mine:risk"},
        {"objective": "mine:weights"},
        {"constraints": [{"name": "mine:limit"}]},
    ],
)
def test_a_request_from_elsewhere_names_no_file_and_no_code(prices, home, changes):
    (home.parent / "mine.py").write_text("raise SystemExit('imported')")
    with pytest.raises(InputError, match="only the configuration file and the command line"):
        preview(Workspace.open(), "core", date(2023, 2, 15), changes=changes)
