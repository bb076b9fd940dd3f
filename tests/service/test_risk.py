"""The risk of live portfolios and accounts, through the command."""

from pathlib import Path

import pytest

import portfolio
from portfolio.files.quotes import Quotes
from tests.research.test_risk import _since_2019, growth
from tests.service.test_yahoo import YAHOO
from tests.support import global_market
from tests.support.broker import following, on, statement
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, run_on, track, write_prices
from tests.support.yahoo import YahooStandIn


def weights_of(risk):
    return {part["name"]: part["weight"] for part in risk["by"]["ticker"]}


def test_it_is_of_the_targets_until_they_are_bought_and_then_of_the_drifted_positions(backend, prices):
    configure("shocks = { slump = { A = -0.2 } }")
    assert "run" in rebalancer("risk", "core", status=2).err
    decision = run_on("2023-05-31")["decision"]
    first = rebalancer("risk", "core", "--json").json
    assert (first["of"], first["forecast_risk"]) == ("targets", pytest.approx(decision["forecast_risk"]))
    run_on("2023-06-15")
    later = rebalancer("risk", "core", "--shock", "B=-10%", "--shock", "market=-0.05", "--json").json
    values = {
        name: w * prices.loc["2023-06-15", name] / prices.loc["2023-06-01", name]
        for name, w in weights_of(first).items()
    }
    assert weights_of(later) == pytest.approx(
        {name: value / sum(values.values()) for name, value in values.items()}
    )
    assert [each["moves"] for each in later["shocks"]] == [{"A": -0.2}, {"B": -0.1, "market": -0.05}]
    assert portfolio.live("core").risk().forecast_risk == later["forecast_risk"]
    assert weights_of(rebalancer("risk", "core", "--targets", "--json").json) == weights_of(first)
    assert f"{later['forecast_risk']:.2%}" in rebalancer("risk", "core").out
    assert "not a move" in rebalancer("risk", "core", "--shock", "A=much", status=2).err


def test_a_replay_reads_earlier_prices_than_the_job_stores(home):
    prices = write_prices(_since_2019()[0])
    configure('objective = "fixed"\nweights = { S3 = 0.5, S20 = 0.5 }')
    run_on("2023-12-29")
    replay = rebalancer("risk", "core", "--json").json["replays"][1]
    assert replay["total_return"] == pytest.approx(growth(prices)[["S3", "S20"]].mean())
    assert rebalancer("risk", "core", "--stored", "--json").json["replays"][1]["own_prices"] == 0


def test_an_accounts_risk_is_in_its_own_currency_and_counts_foreign_cash(home):
    (prices, rates), day = global_market.global_market(), "2023-12-20"
    global_market.write_market(prices, rates)
    configure('base_currency = "EUR"\nobjective = "equal_weight"', source=global_market.SOURCE)
    with Path("rebalancer.toml").open("a") as configuration:
        configuration.write(following("ann", "bob", keys='currency = "USD"').replace("model", "core"))
    on(day, "run")
    on(day, "holdings", "ann", statement(NY1=300, CASH=0))
    risk = on(day, "risk", "ann", "--shock", "EUR=-10%")
    assert (risk["currency"], risk["value"]) == ("USD", pytest.approx(300 * prices.loc[day, "NY1"]))
    assert risk["shocks"][0]["direct_return"] == 0
    on(day, "flow", "bob", 1000, "--currency", "EUR")
    risk = on(day, "risk", "bob", "--shock", "EUR=-10%")
    assert risk["shocks"][0]["total_return"] == pytest.approx(-0.1)
    assert weights_of(risk) == {"EUR cash": pytest.approx(1)}
    assert risk["forecast_risk"] == pytest.approx(rates["EURUSD"].pct_change().std() * 252**0.5, rel=0.15)


def test_yahoo_is_asked_once_for_the_crises_and_its_failure_is_said(home):
    prices = _since_2019()[0][["S3", "S20"]]
    configure('objective = "equal_weight"\ntickers = ["S3", "S20"]', source=YAHOO)
    with YahooStandIn() as yahoo:
        yahoo.serve_quotes(Quotes(prices))
        run_on("2023-11-30")
        run_on("2023-12-15")
        before = track()
        yahoo.fail("S3", 500)
        assert "only the stored prices" in " ".join(rebalancer("risk", "core", "--json").json["notes"])
        yahoo.recover()
        first = rebalancer("risk", "core", "--targets", "--json").json
        assert first["replays"][1]["total_return"] == pytest.approx(growth(prices).mean(), abs=1e-6)
        yahoo.fail("S3", 500)
        assert rebalancer("risk", "core", "--targets", "--json").json == first
        yahoo.recover()
        run_on("2023-12-18")
    assert track()["daily_return"].iloc[:-1].to_numpy() == pytest.approx(before["daily_return"], abs=1e-12)


def test_simulated_prices_are_never_passed_off_as_a_crisis(home):
    configure(source='source = "simulated"')
    run_on("2023-12-15")
    replays = rebalancer("risk", "core", "--json").json["replays"]
    assert {each["basis"] for each in replays} == {"published"}
    # The simulated market does have prices for 2020 and 2022, so the note must not say that they are missing.
    assert {each["note"].partition(".")[0] for each in replays} == {
        "Simulated prices hold no crisis to replay"
    }
