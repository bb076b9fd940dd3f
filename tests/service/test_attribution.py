"""Attribution of live portfolios and accounts, from Python and through the command."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.files.quotes import Quotes
from tests.service import test_corporate_actions as actions
from tests.service.test_yahoo import YAHOO
from tests.support import global_market
from tests.support.attribution import assert_whole
from tests.support.broker import DIVIDEND, configure_model, following, on, statement, write_market, write_rows
from tests.support.commands import rebalancer
from tests.support.html_page import Page
from tests.support.portfolios import configure, run_on, track, write_prices
from tests.support.yahoo import YahooStandIn

FILLS = "date,ticker,shares,price,fee"


def recorded(start=None, end=None):
    return (1 + track()["daily_return"][start:end]).prod() - 1


def test_a_live_portfolio_has_the_attribution_of_its_backtest(backend, prices):
    configure('mandate = "long_short"\nborrow_bps = 200\nrisk_free_rate = 0.03\nbenchmark = { A = 1, C = 3 }')
    rebalancer("attribution", "core", status=2)
    for day in ("2023-01-31", "2023-02-28", "2023-03-31", "2023-04-14"):
        run_on(day)
    keys = {"mandate": "long_short", "borrow_bps": 200, "risk_free_rate": 0.03, "benchmark": {"A": 1, "C": 3}}
    tested = portfolio.backtest(
        prices, start="2023-01-31", end="2023-04-14", estimator="ledoit_wolf", window=100, **keys
    )
    live = portfolio.live("core")
    for start in (None, "2023-03-10"):
        assert_whole(live.attribution_report(start), recorded(start))
        for by in ("ticker", "side", "factor"):
            pd.testing.assert_series_equal(
                live.attribution(by, start), tested.attribution(by, start), atol=1e-9
            )
        pd.testing.assert_frame_equal(
            live.active_attribution(start=start), tested.active_attribution(start=start)
        )
    printed = rebalancer("attribution", "core", "--by", "side", "--end", "2023-03-01", "--json").json
    assert printed["total_return"] == pytest.approx(recorded(end="2023-03-01"))
    assert [part["name"] for part in printed["apart"]] == ["costs", "borrowing", "cash"]
    assert f"{recorded():+.2%}" in rebalancer("attribution", "core", "--top", "2").out
    assert "Selection" in rebalancer("attribution", "core", "--backtest").out


def test_prices_revised_since_the_last_run_leave_it_whole(prices):
    configure(other="")
    for day in ("2023-01-31", "2023-02-15"):
        run_on(day)
    prices.loc["2023-02-15"] *= 1.01
    write_prices(prices)
    run_on("2023-02-15", name="other")
    assert_whole(portfolio.live("core").attribution_report(), recorded())


@pytest.mark.parametrize("kind", actions.KINDS)
def test_a_model_and_its_account_follow_each_action(home, kind):
    prices, _, _ = actions.prepare(kind)
    run_on(actions.FIRST)
    shares = (25_000 / prices.loc[actions.BOUGHT, list("ABCD")]).round()
    on(actions.BOUGHT, "holdings", "core", statement(**shares, CASH=500))
    run_on(actions.LATER)
    assert_whole(portfolio.live("core").attribution_report(), recorded())
    found, held = (
        portfolio.live("core", account=True).attribution_report(),
        on(actions.LATER, "holdings", "core"),
    )
    assert_whole(found, held["time_weighted_return"])
    # Whatever became of A, the other tickers made what their prices did, and cash made nothing.
    first, last = prices.loc[actions.BOUGHT], prices.loc[actions.LATER]
    opening = (shares * first).sum() + 500
    assert found.contributions()["C"] == pytest.approx(shares["C"] * (last["C"] - first["C"]) / opening)
    assert found.contributions()[["costs", "cash"]].tolist() == [0, 0]


def test_an_accounts_parts_are_its_money(home):
    configure_model(following("ann"))
    closes, (first, bought, last) = write_market(), ("2023-06-01", "2023-07-03", "2023-09-29")
    on(first, "holdings", "ann", statement(STOCKS=100, BONDS=200, CASH=20_000))
    paid = closes.loc[bought, "STOCKS"] + 0.5
    on(bought, "fills", "ann", write_rows("fills.csv", FILLS, [(bought, "STOCKS", 30, f"{paid:.2f}", 7)]))
    on(bought, "flow", "ann", 40, "--kind", "interest")
    on(bought, "flow", "ann", -25, "--kind", "fee")
    on(last, "run")
    opening, moved = (
        100 * closes.loc[first, "STOCKS"] + 200 * closes.loc[first, "BONDS"] + 20_000,
        closes.loc[last],
    )
    money = {
        "STOCKS": 330 * moved["STOCKS"]
        - 100 * closes.loc[first, "STOCKS"]
        - 30 * closes.loc[bought, "STOCKS"],
        "BONDS": 200 * (moved["BONDS"] - closes.loc[first, "BONDS"] + float(DIVIDEND)),
        "costs": -30 * 0.5 - 7,
        "borrowing": 0,
        "cash": 40,
        "fees": -25,
    }
    assert (portfolio.live("ann").attribution() * opening).to_dict() == pytest.approx(money, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_an_account_stays_whole_through_flows_fills_and_imports_in_any_currency(home, seed):
    random, (prices, rates) = np.random.default_rng(seed), global_market.global_market()
    global_market.write_market(prices, rates)
    keys = 'base_currency = "EUR"\nobjective = "equal_weight"\nbenchmark = { NY1 = 1, PA2 = 1 }'
    configure(keys, source=global_market.SOURCE)
    with Path("rebalancer.toml").open("a") as configuration:
        configuration.write(
            following("ann", keys=f'currency = "{["EUR", "USD"][seed % 2]}"').replace("model", "core")
        )
    days = [f"{day:%Y-%m-%d}" for day in prices.dropna()["2023-02":].index[::9][:7]]
    on(days[0], "run")
    on(days[0], "holdings", "ann", statement(NY1=300, PA1=200, MU1=900, CASH=50_000))
    for day in days[1:]:
        ticker = random.choice(["NY1", "PA2", "MU2"])
        fill = (day, ticker, random.choice([-40, 15, 60]), round(prices.loc[day, ticker] * 1.002, 2), 3)
        on(day, "flow", "ann", random.choice([-900, 7000]), "--currency", random.choice(["EUR", "USD"]))
        on(day, "fills", "ann", write_rows("fills.csv", FILLS, [fill]))
    later = "2023-06-01"
    on(later, "holdings", "ann", statement(NY2=500, PA1=200, CASH=61_000), "--accept", "--reason", "moved")
    on("2023-06-30", "run")
    found = portfolio.live("ann").attribution_report()
    assert_whole(found, on("2023-06-30", "holdings", "ann")["time_weighted_return"])
    assert found.active is not None
    assert found.contributions()["costs"] < 0


def test_reports_show_the_figures_of_python_and_the_commands(home):
    configure_model(following("ann"))
    write_market()
    on("2023-05-31", "run")
    on("2023-06-01", "holdings", "ann", statement(STOCKS=100, BONDS=200, CASH=20_000))
    on("2023-06-30", "run")
    for name in ("model", "ann"):
        rebalancer("report", name)
        text, live = Page(Path(f"{name}-live.html")).text, portfolio.live(name)
        assert f"{live.attribution()['STOCKS']:+.2%}" in text
        assert f"{live.risk().tail[1].value_at_risk:.2%}" in text


def test_days_that_were_tracked_on_another_source_show_their_difference(prices):
    for day in ("2023-01-31", "2023-02-15"):
        run_on(day)
    prices.loc["2023-02-08":, "A"] *= 1.02
    configure(f"tickers = {list(prices)}", source=YAHOO)
    with YahooStandIn() as yahoo:
        yahoo.serve_quotes(Quotes(prices))
        run_on("2023-02-21")
    found = portfolio.live("core").attribution_report()
    assert found.contributions().sum() == pytest.approx(recorded(), abs=1e-10)
    assert found.contributions()["other"] < 0
    assert "change of source" in found.notes[0]
