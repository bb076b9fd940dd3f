"""One portfolio over several currencies and calendars."""

from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import DataError, InputError
from portfolio.service.closes import calendars_awaited, last_close, last_closed_day
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from tests.support.broker import on, statement, write_rows
from tests.support.commands import rebalancer
from tests.support.global_market import (
    LISTINGS,
    SOURCE,
    account_values,
    global_market,
    in_euros,
    sessions,
    write_market,
)
from tests.support.portfolios import configure, query, run_on, track, write_prices
from tests.support.yahoo import YahooStandIn

KEYS = {"base_currency": "EUR", "max_weight": 0.2}
FIRST, SECOND = "2023-05-31", "2023-06-30"


def set_up(source=SOURCE, **keys):
    keys = KEYS | keys
    configure(
        "\n".join(f"{key} = {value!r}".replace(": ", " = ") for key, value in keys.items()), source=source
    )
    return keys | {"estimator": "ledoit_wolf", "window": 100, "instruments": LISTINGS}


@pytest.fixture
def market(home):
    prices, rates = global_market()
    write_market(prices, rates)
    set_up()
    return prices, rates


@pytest.mark.parametrize(
    ("keys", "last"),
    [({"calendar": "XPAR"}, "2023-12-29"), ({"calendar": "24/7", "schedule": "weekly"}, "2023-02-05")],
)
def test_the_job_day_by_day_equals_its_backtest_and_an_account_in_shares_and_replays(market, keys, last):
    (prices, rates), keys = market, set_up(**keys)
    days, workspace = sessions(keys["calendar"]), Workspace.open()
    days = days[(days >= "2022-12-23") & (days <= last)]
    for day in days:
        [report] = run_daily(workspace, "core", day.date())
        assert (report.exit_status, report.doubts, report.restatement) == (0, (), None), report.message
    history = rebalancer("history", "core", "--json").json
    trades = {
        pd.Timestamp(each["effective_on"]): each["weights"]
        for each in history
        if each["status"] == "published"
    }
    expected = account_values(prices, rates, days, trades, cost_bps=5)
    assert track()["value"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-9)
    assert any(prices.loc[day].isna().any() for day in trades if day in prices.index)

    result = portfolio.backtest(prices, fx=rates, start=days[0], end=last, **keys)
    assert result.warnings == []
    assert result.returns.to_numpy() == pytest.approx(track()["daily_return"].to_numpy(), abs=1e-9)
    for stored, decision in zip(history, result.decisions, strict=True):
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-8)
        assert stored["forecast_risk"] == pytest.approx(decision.forecast_risk)
    year = 365 if keys["calendar"] == "24/7" else 252
    assert track()["risk_21"].iloc[-1] == pytest.approx(expected.pct_change().iloc[-21:].std() * year**0.5)
    rebalancer("replay", "core", "--all")
    from_the_command = rebalancer("backtest", "--start", days[0].date(), "--end", last, "--json").json
    assert from_the_command["summary"]["realized_risk"] == pytest.approx(result.summary["realized_risk"])


def test_a_mix_without_rates_is_refused_through_every_interface(market):
    prices, rates = market
    currencies = LISTINGS["currency"].to_dict()
    for keys, words in (
        ({"currencies": currencies}, "different currencies"),
        ({"currencies": currencies, "base_currency": "EUR"}, "no rate from INR, USD"),
        ({"currencies": currencies, "base_currency": "EUR", "fx": rates[["EURUSD"]]}, "no rate from INR to"),
        ({"currencies": {"NY1": "USD"}, "base_currency": "EUR", "fx": rates}, "currency of NY2"),
        ({"base_currency": "EUR", "fx": rates}, "currency of NY1"),
        ({"fx": rates}, "Set base_currency"),
    ):
        with pytest.raises(InputError, match=words):
            portfolio.optimize(prices, **keys)
    with pytest.raises(InputError, match="By their names"):
        portfolio.backtest(prices.rename(columns={"PA1": "AI.PA"}))
    assert (
        "different currencies"
        in rebalancer("optimize", "prices.parquet", "--instruments", "instruments.csv", status=2).err
    )
    set_up(SOURCE.rpartition("\n")[0])
    for command in (["run"], ["rebalance", "core", "--dry-run"], ["holdings", "core", "--cash", "1"]):
        assert "no rate" in rebalancer(*command, "--as-of", FIRST, status=2).err
    assert "no rate" in rebalancer("backtest", status=2).err


@pytest.mark.parametrize("value", [np.nan, 0.0, "repeated"])
def test_a_rate_that_is_missing_or_stuck_is_never_one_and_the_job_waits(market, value):
    prices, rates = market
    spoilt = rates.copy()
    spoilt.loc["2023-06-08":, "EURINR"] = rates.loc["2023-06-07", "EURINR"] if value == "repeated" else value
    write_market(prices, spoilt)
    run_on(FIRST)
    report = run_on(SECOND, status=1)
    assert report["outcome"] == "waiting"
    assert track()["daily_return"].abs().max() < 0.04
    write_market(prices, rates)
    assert run_on(SECOND)["outcome"] == "published"
    rebalancer("replay", "core", "--all")


def test_a_rate_that_turns_upside_down_is_held(market):
    prices, rates = market
    rates.loc["2023-06-15":, "EURUSD"] *= 0.85
    write_market(prices, rates)
    set_up(objective="equal_weight")
    run_on(FIRST)
    [doubt] = run_on(SECOND, status=1)["doubts"]
    rebalancer("prices", "accept", doubt["ticker"], doubt["day"], "--reason", "a devaluation")
    assert run_on(SECOND)["outcome"] == "published"


def test_rates_are_crossed_and_a_new_base_currency_restates_the_whole_record(market):
    _, rates = market
    set_up(objective="equal_weight")
    run_on(FIRST)
    run_on("2023-06-28")
    euros = track()["value"].iloc[-1]
    set_up(objective="equal_weight", base_currency="INR")
    assert run_on("2023-06-28")["restatement"]["days"] > 10
    rupee = rates.loc["2023-06-28", "EURINR"] / rates.loc["2023-06-01", "EURINR"]
    assert track()["value"].iloc[-1] == pytest.approx(euros * rupee)


def test_exposure_by_currency_is_reported_and_bounded(market):
    set_up(currency_bounds={"USD": [0.35, 0.4], "INR": [0, 0.05]}, max_weight=0.3)
    decision = run_on(FIRST)["decision"]
    by_hand = pd.Series(decision["weights"]).groupby(LISTINGS["currency"]).sum()
    assert decision["currency_exposure"] == pytest.approx(by_hand.to_dict())
    assert (by_hand["USD"], by_hand["INR"]) == pytest.approx((0.35, 0.05))
    run_on("2023-06-01")
    assert 'currency="USD",portfolio="core"} 0.3' in rebalancer("metrics").out
    assert "USD 35.0%" in rebalancer("weights", "core").out
    rebalancer("report", "core", "--output", "report.html")
    assert "USD 35.0%" in Path("report.html").read_text()


def test_holdings_keep_cash_by_currency_and_orders_are_in_the_listings_own(backend, market):
    prices, rates = market
    set_up(objective="equal_weight")
    run_on(FIRST)
    Path("positions.csv").write_text(
        "ticker,shares\nNY1,1000\nMU1,5000\nCASH USD,20000\nCASH EUR,100000000\n"
    )
    account = rebalancer("holdings", "core", "positions.csv", "--as-of", FIRST, "--json").json
    euros, closes = in_euros(rates).loc[FIRST], prices.loc[FIRST]
    value = 1e8 + (20_000 + 1000 * closes["NY1"]) * euros["USD"] + 5000 * closes["MU1"] * euros["INR"]
    assert (account["value"], account["cash_by_currency"]) == (pytest.approx(value), {"EUR": 1e8, "USD": 2e4})
    result = rebalancer("orders", "core", "--as-of", FIRST, "--json").json
    cash = pd.Series({"EUR": 1e8, "USD": 2e4, "INR": 0.0})
    for order in result["orders"]:
        ticker, bought = order["ticker"], order["shares"] * (1 if order["side"] == "buy" else -1)
        assert (order["currency"], order["price"]) == (
            LISTINGS.loc[ticker, "currency"],
            pytest.approx(closes[ticker]),
        )
        wanted = value / 8 / euros[order["currency"]] / closes[ticker] - {"NY1": 1000, "MU1": 5000}.get(
            ticker, 0
        )
        assert bought == pytest.approx(wanted, abs=1, rel=0.002)
        cash[order["currency"]] -= bought * closes[ticker]
    assert result["cash_after_by_currency"] == pytest.approx(cash.to_dict())
    assert result["cash_after"] == pytest.approx(cash @ euros)


def test_cash_in_another_currency_than_the_prices_is_refused_without_rates(prices):
    Path("positions.csv").write_text("ticker,shares,price,currency\nA,10,,USD\nCASH,10000,,EUR\n")
    assert (
        "several currencies"
        in rebalancer("holdings", "core", "positions.csv", "--as-of", FIRST, status=2).err
    )


def test_books_without_a_currency_never_add_yen_to_dollars(prices):
    mixed = [(FIRST, "A", 1, prices.loc[FIRST, "A"], "USD"), (FIRST, "B", 1, prices.loc[FIRST, "B"], "JPY")]
    fills = write_rows("fills.csv", "date,ticker,shares,price,currency", mixed)
    on(FIRST, "holdings", "core", "--cash", 1000)
    assert "several currencies: JPY, USD" in on(FIRST, "fills", "core", fills, status=2)
    on(FIRST, "holdings", "core", statement(**{"CASH USD": 1001}))
    assert "several currencies" in on(FIRST, "flow", "core", 100_000, "--currency", "JPY", status=2)
    assert "several currencies" in on(SECOND, "holdings", "core", statement(**{"CASH EUR": 1001}), status=2)
    assert on(FIRST, "flow", "core", 500, "--currency", "USD")["cash"] == {"": "1501"}


def test_the_job_waits_for_the_last_close_that_it_needs(market):
    set_up(calendar="XPAR")
    calendars = calendars_awaited(Workspace.open().config, "core")
    assert last_close(calendars, date(2023, 6, 30)) == datetime(2023, 7, 1, tzinfo=UTC)
    assert last_closed_day(calendars, datetime(2023, 6, 30, 23, tzinfo=UTC)) == date(2023, 6, 29)
    assert last_closed_day(calendars, datetime(2023, 7, 1, 1, tzinfo=UTC)) == date(2023, 6, 30)
    run_on(FIRST)
    assert str(query("SELECT next_run_close FROM portfolio").iloc[0, 0]).startswith("2023-06-02 00:00")


@pytest.mark.parametrize("late", [["A"], list("ABCDEFGH")])
@pytest.mark.parametrize("stated", [True, False])
def test_a_fund_whose_price_comes_a_day_late_is_rebalanced_without_alerts(prices, late, stated):
    Path("instruments.csv").write_text(
        "ticker,kind\n" + "".join(f"{ticker},fund\n" for ticker in late if stated)
    )
    configure(
        'objective = "equal_weight"\ncost_bps = 0',
        source='source = "files"\npath = "prices.parquet"\ninstruments = "instruments.csv"'
        if stated
        else 'source = "files"\npath = "prices.parquet"',
    )
    for number, day in enumerate(prices.loc["2023-05-30":"2023-06-08"].index):
        known = prices.loc[:day].copy()
        known.loc[day, late] = np.nan
        write_prices(known)
        report = run_on(day.date(), status=None)
        if stated or number:
            assert (report["outcome"] in ("published", "unchanged"), report["restatement"]) == (True, None)
            assert query("SELECT unpriced_tickers, priced_on FROM portfolio").iloc[0].tolist() == [
                0,
                str(day.date()),
            ]
    assert rebalancer("weights", "core", "--json").json["weights"] == pytest.approx(
        dict.fromkeys(prices, 1 / 8)
    )
    growth = track()["value"].iloc[-1] / track().loc["2023-06-01", "value"]
    assert growth == pytest.approx((prices.loc["2023-06-07"] / prices.loc["2023-06-01"]).mean())


@pytest.mark.parametrize("rate", ['{ ticker = "BILL" }', '"rates.csv"'])
def test_cash_earns_a_bill_funds_return_or_a_dated_rate(prices, rate):
    yearly = pd.Series(np.linspace(0.01, 0.05, len(prices)), prices.index, name="rate")
    yearly.to_csv("rates.csv")
    prices["BILL"] = 50 * (1 + yearly.shift(fill_value=0) / 252).cumprod()
    write_prices(prices)
    configure(f'tickers = ["A", "B"]\nnet_band = [0.6, 0.6]\ncost_bps = 0\nrisk_free_rate = {rate}')
    weights = pd.Series(run_on(FIRST)["decision"]["weights"])
    run_on(SECOND)
    growth = prices.loc[SECOND] / prices.loc["2023-06-01"]
    assert track()["value"].iloc[-1] == pytest.approx(weights @ growth[["A", "B"]] + 0.4 * growth["BILL"])
    rebalancer("replay", "core", "--all")
    summary = rebalancer("backtest", "--start", FIRST, "--end", SECOND, "--json").json["summary"]
    returns = track()["daily_return"].iloc[1:]
    excess = returns - prices["BILL"].pct_change().loc[returns.index]
    assert summary["sharpe_ratio"] == pytest.approx(excess.mean() / returns.std() * 252**0.5)
    rebalancer("report", "core", "--output", "report.html")
    assert f"{summary['sharpe_ratio']:.2f}" in Path("report.html").read_text()


def test_init_writes_a_configuration_that_works_for_a_file(market):
    prices, _ = market
    Path("rebalancer.toml").unlink()
    prices[["PA1", "PA2"]].dropna().to_csv("paris.csv")
    assert "--as-of 2023-12-29" in rebalancer("init", "--prices", "paris.csv").err
    assert Workspace.open().config.portfolio("core").calendar == "XPAR"
    assert run_on("2023-12-29")["outcome"] == "published"


def test_yahoo_gives_currencies_calendars_and_rates_by_itself(home):
    prices, rates = global_market()
    names = {"NY1": "NYA", "PA1": "AI.PA", "MU1": "TCS.NS", "COIN": "BTC-USD"}
    with YahooStandIn() as yahoo:
        for own, symbol in names.items():
            yahoo.serve_series(symbol, prices[own].dropna())
        yahoo.serve_series("EURUSD=X", rates["EURUSD"])
        yahoo.serve_series("USDINR=X", rates["EURINR"] / rates["EURUSD"])
        set_up(
            'source = "yahoo"',
            tickers=list(names.values()),
            objective="equal_weight",
            max_weight=0.5,
            cost_bps=0,
        )
        run_on(FIRST)
        run_on("2023-07-05")
    history = rebalancer("history", "core", "--json").json
    trades = {pd.Timestamp(each["effective_on"]): dict.fromkeys(names, 0.25) for each in history}
    days = sessions("XNYS")
    expected = account_values(prices, rates, days[days <= "2023-07-05"], trades)
    assert track()["value"].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-5)
    rebalancer("replay", "core", "--all")


def test_imported_cash_keeps_its_currency_when_the_base_changes(market):
    _, rates = market
    rebalancer("holdings", "core", "--cash", "1000000", "--as-of", FIRST)
    set_up(base_currency="USD")
    account = rebalancer("holdings", "core", "--as-of", FIRST, "--json").json
    assert account["value"] == pytest.approx(1e6 * rates.loc[FIRST, "EURUSD"])


def test_cash_of_books_without_a_currency_is_in_that_of_their_tickers(market):
    prices, rates = market
    configure('tickers = ["NY1", "NY2"]')
    Path("positions.csv").write_text("ticker,shares\nNY1,100\nCASH,5000\n")
    rebalancer("holdings", "core", "positions.csv", "--as-of", FIRST)
    set_up()
    run_on(FIRST)
    dollars = 5000 + 100 * prices.loc[FIRST, "NY1"]
    account = rebalancer("holdings", "core", "--as-of", FIRST, "--json").json
    assert account["value"] == pytest.approx(dollars / rates.loc[FIRST, "EURUSD"])


def test_a_coin_is_bought_in_fractions_and_a_target_without_an_order_is_named(market):
    prices, rates = market
    prices["COIN"] *= 1e3
    prices["NY1"] *= 1e6
    write_market(prices, rates)
    set_up(objective="equal_weight")
    rebalancer("holdings", "core", "--cash", "80000", "--as-of", FIRST)
    run_on(FIRST)
    result = rebalancer("orders", "core", "--as-of", FIRST, "--json").json
    [coin] = [order for order in result["orders"] if order["ticker"] == "COIN"]
    assert 0 < coin["shares"] < 1
    assert coin["value"] == pytest.approx(
        10_000 * rates.loc[FIRST, "EURUSD"], abs=prices["COIN"].max() * 1e-6
    )
    assert "too small" in result["not_traded"]["NY1"]


def test_a_cheap_coin_keeps_its_price_in_orders_and_their_fills_reconcile(market):
    prices, rates = market
    prices["COIN"] *= 1.4e-6 / prices.loc[FIRST, "COIN"]
    write_market(prices, rates)
    set_up(objective="equal_weight")
    on(FIRST, "holdings", "core", "--cash", "80000")
    run_on(FIRST)
    made = on(FIRST, "orders", "core")
    held = {order["ticker"]: order["shares"] for order in made["orders"]}
    assert [order["price"] for order in made["orders"] if order["ticker"] == "COIN"] == [1.4e-6]
    assert " 0.0000014 " in rebalancer("orders", "core", "--as-of", FIRST).out
    cash = {f"CASH {code}": round(amount, 2) for code, amount in made["cash_after_by_currency"].items()}
    assert on(FIRST, "holdings", "core", statement(**held, **cash))["value"] == pytest.approx(80_000)


def test_too_large_a_withdrawal_in_another_currency_names_the_true_value(market):
    on(FIRST, "holdings", "core", "--cash", "1000")
    assert "about 1,000.00" in on(FIRST, "flow", "core", -500_000, "--currency", "INR", status=1)


def test_a_money_fund_among_the_tickers_is_a_position_and_not_cash(prices):
    write_prices(prices.assign(VMFXX=1.0))
    configure("bounds = { VMFXX = [1, 1] }")
    Path("positions.csv").write_text("ticker,shares,price\nVMFXX,50000,1\nSPAXX,700,1\n")
    account = rebalancer("holdings", "core", "positions.csv", "--as-of", FIRST, "--json").json
    assert (account["cash"], account["positions"][0]["shares"]) == (700, 50_000)
    run_on(FIRST)
    run_on("2023-06-05")
    rebalancer("report", "core", "--output", "report.html")
    assert "VMFXX" in Path("report.html").read_text()


def test_a_day_is_booked_once_its_rates_have_come(market):
    prices, rates = market
    run_on(FIRST)
    for yesterday, day in (("2023-06-05", "2023-06-06"), ("2023-06-06", "2023-06-07")):
        write_market(prices.loc[:day], rates.loc[:yesterday])
        assert run_on(day)["restatement"] is None
        assert str(track().index[-1].date()) == yesterday


@pytest.mark.parametrize("rows", [slice(-30, None), slice(None, None, -5)])
def test_rates_that_start_late_or_are_weekly_sell_nothing(market, rows):
    prices, rates = market
    with pytest.raises(DataError, match=r"exchange rate of INR, USD \(EUR/INR, EUR/USD\)"):
        portfolio.optimize(
            prices.loc[:"2023-12-29"], fx=rates.loc[:"2023-12-29"].iloc[rows].sort_index(), **set_up()
        )


def test_a_pegged_rate_may_stand_still(market):
    prices, _ = market
    prices = prices[["NY1", "NY2"]].dropna()
    keys = {"estimator": "ledoit_wolf", "window": 100}
    pegged = portfolio.optimize(
        prices,
        currencies={"NY1": "USD", "NY2": "AED"},
        base_currency="USD",
        fx=pd.DataFrame({"USDAED": 3.6725}, prices.index),
        **keys,
    )
    assert pegged.forecast_risk == pytest.approx(portfolio.optimize(prices, **keys).forecast_risk)


def test_an_index_of_unknown_currency_is_refused_beside_rates(market):
    prices, rates = market
    with pytest.raises(InputError, match="currency of the index"):
        portfolio.optimize(
            prices[["NY1", "NY2"]], fx=rates, market=prices["PA1"].rename("CAC"), **set_up(max_weight=1)
        )


def test_terms_are_in_pounds_from_python_as_in_the_job(home):
    prices = global_market()[0][["PA1", "PA2"]].dropna().set_axis(["A", "B"], axis=1) * 100
    last = prices.loc["2023-06-14", "A"]
    prices.loc["2023-06-15":, "A"] = np.nan
    write_prices(prices)
    Path("instruments.csv").write_text("ticker,currency\nA,GBp\nB,GBp\n")
    Path("actions.csv").write_text(f"ticker,date,action,cash\nA,2023-06-15,merger,{1.1 * last / 100}\n")
    source = (
        'source = "files"\npath = "prices.parquet"\ninstruments = "instruments.csv"\nactions = "actions.csv"'
    )
    configure('objective = "equal_weight"\ncalendar = "XPAR"', source=source)
    run_on(FIRST)
    run_on("2023-06-20")
    result = portfolio.backtest(
        prices,
        instruments="instruments.csv",
        actions="actions.csv",
        objective="equal_weight",
        start=FIRST,
        end="2023-06-20",
        estimator="ledoit_wolf",
        window=100,
    )
    assert result.returns.to_numpy() == pytest.approx(track()["daily_return"].to_numpy(), abs=1e-9)
    assert result.returns["2023-06-15"] == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize(("spoilt", "words"), [(np.nan, "no recent value"), ("repeated", "has not changed")])
def test_a_bill_fund_that_stops_stops_the_decision(prices, spoilt, words):
    prices["BILL"] = 50 * 1.0002 ** np.arange(len(prices))
    prices.loc["2023-05-01":, "BILL"] = prices.loc["2023-04-28", "BILL"] if spoilt == "repeated" else spoilt
    write_prices(prices)
    configure('tickers = ["A", "B"]\nrisk_free_rate = { ticker = "BILL" }')
    assert words in str(run_on(SECOND, status=1))


def test_init_drafts_the_instruments_of_a_mix(market):
    prices, _ = market
    Path("rebalancer.toml").unlink()
    Path("instruments.csv").unlink()
    prices[["NY1", "PA1"]].dropna().rename(columns={"PA1": "AI.PA"}).to_csv("mix.csv")
    rebalancer("init", "--prices", "mix.csv")
    assert pd.read_csv("instruments.csv", index_col=0)["currency"].fillna("").to_dict() == {
        "NY1": "",
        "AI.PA": "EUR",
    }


def test_a_dead_rate_stops_nothing_once_its_tickers_have_left_the_index(market):
    prices, rates = market
    rates.loc["2023-06-01":, "EURINR"] = np.nan
    members = LISTINGS.index[LISTINGS["currency"] != "INR"]
    Path("members.csv").write_text("start,ticker\n" + "".join(f"2023-01-03,{each}\n" for each in members))
    decision = portfolio.optimize(prices, fx=rates, membership="members.csv", as_of=SECOND, **set_up())
    assert set(decision.weights.index) == set(members)
