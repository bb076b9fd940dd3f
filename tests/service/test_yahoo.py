import pandas as pd
import pytest

from portfolio.files.quotes import Quotes
from tests.support.accounts import hold
from tests.support.commands import rebalancer
from tests.support.portfolios import (
    TICKERS,
    configure,
    made_up_prices,
    query,
    returns_by_shares,
    track,
    write_prices,
)
from tests.support.yahoo import YahooStandIn

YAHOO = "retries = 1\nbackoff_seconds = 0.01\ntimeout_seconds = 2"


@pytest.fixture
def yahoo(home):
    configure(f'tickers = {TICKERS}\nobjective = "equal_weight"', source=YAHOO)
    with YahooStandIn() as stand_in:
        stand_in.serve_quotes(Quotes(made_up_prices()))
        yield stand_in


def run(day, status=0):
    return rebalancer("run", "--as-of", day, "--json", status=status).json[0]


def test_a_split_between_two_fetches_books_no_false_return_and_old_decisions_replay(backend, yahoo):
    prices = made_up_prices()
    as_traded = prices["A"].mask(prices.index >= "2023-02-15", prices["A"] / 4)
    yahoo.serve_series("A", as_traded, splits={"2023-02-15": 4}, today="2023-01-31")
    first = run("2023-01-31")["decision"]
    yahoo.serve_series("A", as_traded, splits={"2023-02-15": 4}, today="2023-02-28")
    run("2023-02-27")
    assert str(yahoo.first_days["A"]) >= "2022-12-20"
    expected = returns_by_shares(prices.loc[:"2023-02-27"], {pd.Timestamp("2023-02-01"): first["weights"]}, 5)
    assert track()["daily_return"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-9)
    assert query("SELECT count(*) n FROM bar GROUP BY instrument_id, day")["n"].max() == 1
    rebalancer("replay", "core")


@pytest.mark.parametrize(("fault", "cause"), [(429, "429"), (500, "error page"), (404, "Yahoo")])
def test_when_most_tickers_fail_there_is_no_rebalance_and_no_delisting(yahoo, fault, cause):
    run("2023-01-31")
    run("2023-02-13")
    for ticker in TICKERS[:6]:
        yahoo.fail(ticker, fault)
    report = run("2023-02-28", status=1)
    assert report["outcome"] == "waiting"
    assert cause in report["message"]
    yahoo.recover()
    assert run("2023-03-01")["decision"]["weights"] == pytest.approx(dict.fromkeys(TICKERS, 1 / 8))


def test_one_ticker_that_fails_for_weeks_is_kept_and_not_sold(yahoo):
    run("2023-01-31")
    run("2023-02-01")
    yahoo.fail("A", 500)
    decision = run("2023-03-31")["decision"]
    assert decision["weights"]["A"] > 0.1
    assert "error page" in decision["kept"]["A"]
    assert not decision["exits"]


@pytest.mark.parametrize("outage", ["unreachable", "hang"])
def test_with_yahoo_down_the_run_fails_says_why_and_leaves_the_targets(yahoo, outage):
    configure(f"tickers = {TICKERS}", source=YAHOO)
    run("2023-01-31")
    configure(f"tickers = {TICKERS}", source="retries = 0\ntimeout_seconds = 0.2")
    yahoo.fail("*", "hang") if outage == "hang" else yahoo.become_unreachable()
    assert "Yahoo" in run("2023-02-28", status=1)["message"]
    assert rebalancer("weights", "core", "--json").json["as_of"] == "2023-01-31"
    yahoo.recover()
    configure(f"tickers = {TICKERS}", source=YAHOO)
    assert run("2023-02-28")["outcome"] == "published"


def test_an_unknown_symbol_is_excluded_with_its_reason(yahoo):
    configure(f"tickers = {[*TICKERS, 'NOPE']}", source=YAHOO)
    assert "no price history" in run("2023-01-31")["decision"]["excluded"]["NOPE"]


def test_tickers_in_different_currencies_are_refused(yahoo):
    yahoo.serve_series("A", made_up_prices()["A"], currency="EUR")
    assert "EUR: A" in run("2023-01-31", status=2)["message"]


def test_a_backtest_fetches_the_history_that_the_job_did_not_need(yahoo):
    run("2023-12-29")
    assert query("SELECT min(day) d FROM bar")["d"][0] > "2022-06"
    rebalancer("backtest", "core", "--end", "2023-12-29")
    assert query("SELECT min(day) d FROM bar")["d"][0] == "2022-01-03"


def test_a_holding_in_another_currency_is_not_valued_as_if_it_were_in_ours(yahoo):
    yahoo.serve_series("ABROAD", made_up_prices()["A"], currency="JPY")
    assert "JPY: ABROAD" in hold({"A": 10, "ABROAD": 10, "CASH": 0}, status=2).err


def test_a_portfolio_started_on_an_earlier_day_leaves_no_hole_in_shared_prices(yahoo):
    run("2023-12-29")
    configure(f"tickers = {TICKERS}", source=YAHOO, earlier=f"tickers = {TICKERS}")
    for day in ("2022-06-30", "2022-09-30"):
        rebalancer("run", "earlier", "--as-of", day)
    assert len(query("SELECT DISTINCT day FROM bar")) == len(made_up_prices())


def test_after_a_change_of_source_its_revisions_leave_the_earlier_track_record_alone(yahoo):
    prices = write_prices(made_up_prices())
    for day, tickers in (("2023-01-31", TICKERS), ("2023-02-28", TICKERS[1:]), ("2023-03-06", TICKERS[1:])):
        configure(f'tickers = {tickers}\nobjective = "equal_weight"')
        run(day)
    before = track()["value"]
    configure(f'tickers = {TICKERS[1:]}\nobjective = "equal_weight"', source=YAHOO)
    run("2023-03-07")
    prices.loc["2023-02-15", "B"] *= 1.01
    yahoo.serve_series("B", prices["B"])
    run("2023-03-08")
    assert track().loc[:"2023-03-06", "value"].tolist() == before.tolist()
