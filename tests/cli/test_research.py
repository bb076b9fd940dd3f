import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import portfolio
from portfolio.store.comparisons import latest_comparison
from portfolio.store.database import open_database
from tests.support.commands import rebalancer
from tests.support.html_page import Page
from tests.support.portfolios import comparison_rows
from tests.support.research_prices import configure, made_up_prices, with_outage

SETTINGS = {"estimator": "sample", "window": 100, "schedule": 20}


@pytest.fixture
def prices(home):
    return configure(home.parent, made_up_prices(days=300, assets=12))


def test_backtest_prints_what_python_computes_and_stores_nothing(prices, home):
    start, end = (f"{day:%Y-%m-%d}" for day in prices.index[[120, 280]])
    printed = rebalancer(
        "backtest", "core", "--start", start, "--end", end, "--set", "max_weight=0.2", "--json"
    )
    expected = portfolio.backtest(prices, **SETTINGS, start=start, end=end, max_weight=0.2)
    assert (printed.json["start"], printed.json["end"], printed.json["simulated"]) == (start, end, False)
    assert printed.json["summary"] == pytest.approx(dict(expected.summary))
    assert not home.exists()


def test_backtest_leads_with_its_waits_and_writes_tables(home):
    configure(home.parent, with_outage(made_up_prices(days=300), [140]))
    printed = rebalancer("backtest", "--csv", "tables").out
    assert printed.startswith("Warning: A due rebalance failed on 1 day")
    assert "Realised risk" in printed
    assert "lack a good price" in pd.read_csv("tables/waits.csv")["cause"][0]


def test_compare_takes_its_lists_from_the_file_unless_options_replace_them(home):
    table = '[portfolios.core.compare]\nestimators = ["qis", "upgma"]\nwindows = [50, 100]'
    configure(home.parent, made_up_prices(days=300), table)
    ranking = rebalancer(
        "compare", "--estimator", "sample,qis", "--estimator", '{name="network", theta=3}', "--json"
    )
    assert {(row["estimator"], row["window"]) for row in ranking.json["ranking"]} == {
        (estimator, window) for estimator in ("sample", "qis", "network(theta=3)") for window in (50, 100)
    }


def test_compare_prints_its_verdict_and_failures_and_can_store_them(prices, backend):
    printed = rebalancer("compare", "--estimator", "sample,qis", "--window", "10,100", "--store").out
    with open_database().read() as session:
        stored = latest_comparison(session, "core")
        rows = comparison_rows(session, stored.id)
    assert stored.verdict in printed
    assert "sample on 100 days *" in printed
    assert "singular" in printed
    assert [row.rank for row in rows] == [1, 2, 3, None]
    assert (rows[-1].estimator, rows[-1].window_days, "singular" in rows[-1].failure) == ("sample", 10, True)
    alone = portfolio.backtest(prices, **SETTINGS | {"estimator": rows[0].estimator})
    assert rows[0].realized_risk == pytest.approx(alone.summary["realized_risk"])


def test_network_lists_communities_and_exports_centralities(prices):
    assert "Communities by correlation" in rebalancer("network", "--window", "60", "--csv", "graph").out
    expected = portfolio.network(prices, window=60).nodes
    pd.testing.assert_frame_equal(pd.read_csv("graph/nodes.csv"), expected, check_dtype=False)


def test_a_live_report_shows_the_figures_of_the_same_backtest(prices):
    for row in (100, 120, 140, 150):
        rebalancer("run", "--as-of", f"{prices.index[row]:%Y-%m-%d}")
    rebalancer("freeze", "core", "--reason", "<i>audit</i>")
    page = Page(Path(rebalancer("report", "--json").json["path"]))
    summary = portfolio.backtest(prices.iloc[:151], **SETTINGS).summary
    assert "Live portfolio" in page.text
    assert f"{summary['realized_risk']:.2%} Realised risk" in page.text
    assert f"{summary['turnover']:.1%}" in page.text.partition("Mean turnover a rebalance ")[2].split()[:1]
    assert f"Active return a year {summary['active_return']:.2%}" in page.text
    assert "<i>audit</i>" in page.text
    assert len(page.charts) == 7


def test_a_simulated_portfolio_is_labelled_and_can_be_reported_on_its_first_day(home):
    Path("rebalancer.toml").write_text(
        '[prices]\nsource = "simulated"\nassets = 5\n[portfolios.core]\nwindow = 60'
    )
    rebalancer("run", "--as-of", "2020-03-02")
    rebalancer("report", "-o", "live.html")
    rebalancer("report", "--of", "backtest", "--start", "2020-01-02", "--end", "2020-06-30")
    assert "track record starts once" in Page(Path("live.html")).text
    for name in ("live.html", "core-backtest.html"):
        assert "Simulated prices" in Page(Path(name)).text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("backtest cor", "Did you mean 'core'"),
        ("backtest --start 2030-01-01", "nothing to test"),
        ("backtest --set windw=5", "Did you mean 'window'"),
        ("backtest --report absent/report.html", "no folder absent"),
        ("compare --window long", "windows"),
        ("compare --mandate long", "Did you mean"),
        ("compare --store --set cost_bps=1", "does not go with --set"),
        ("network --as-of 2001-01-01", "outside the prices"),
        ("report", "rebalancer run"),
        ("report --start 2021-06-01", "--of backtest"),
    ],
)
def test_mistakes_are_named(prices, arguments, message):
    assert message in rebalancer(*arguments.split(), status=2).err


def test_several_portfolios_need_a_name(home):
    configure(home.parent, made_up_prices(days=20), "[portfolios.other]")
    assert "one of core, other" in rebalancer("compare", status=2).err


def test_a_comparison_that_is_not_stored_never_imports_prefect(prices):
    command = [sys.executable, "-X", "importtime", "-m", "rebalancer", "compare", "--estimator", "qis"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " joblib" in imported
    assert " prefect\n" not in imported
