import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import LedoitWolf

from tests.support.accounts import DAY, HALVES, brief, hold, orders
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, track, write_prices


def test_long_short_and_cash_of_100_each_are_weights_of_plus_and_minus_one(at_100):
    positions = hold({"A": 1, "B": -1, "CASH": 100}).json["positions"]
    assert {row["ticker"]: row["weight"] for row in positions} == pytest.approx({"A": 1, "B": -1})


def test_turnover_drift_and_orders_start_from_the_imported_holdings(backend, at_100):
    configure(HALVES + "orders = { fee = 1 }")
    hold({"A": 10, "CASH": 0})
    decision = rebalancer("run", "--as-of", DAY, "--json").json[0]["decision"]
    assert (decision["turnover"], decision["first_purchase"]) == (pytest.approx(0.5), False)
    result = orders()
    assert brief(result) == [("sell", "A", 5), ("buy", "B", 4)]
    assert result["cash_after"] == pytest.approx(98)
    gap = np.array([500, 400]) / 998 - 0.5
    covariance = LedoitWolf().fit(at_100[["A", "B"]].pct_change().loc[:DAY].iloc[-252:]).covariance_
    assert result["tracking_error"] == pytest.approx((252 * gap @ covariance @ gap) ** 0.5)

    hold({"A": 10, "CASH": 0}, "2023-02-01")
    assert track().loc["2023-02-01", "drift"] == pytest.approx(0.5)
    rebalancer("run", "--as-of", "2023-02-02")
    assert track().loc["2023-02-02", "daily_return"] == pytest.approx(at_100["A"].pct_change()["2023-02-02"])


def test_a_held_ticker_outside_the_universe_is_reported(at_100):
    configure(HALVES + "max_unpriced = 0.4")
    positions = hold({"A": 10, "C": 10, "PRIVATE": 7, "CASH": 0}).json["positions"]
    assert {row["ticker"] for row in positions if "outside the universe" in row["note"]} == {"C", "PRIVATE"}
    rebalancer("run", "--as-of", DAY)
    result = orders()
    assert brief(result) == [("sell", "C", 10), ("buy", "B", 10)]
    assert list(result["not_traded"]) == ["PRIVATE"]


def test_orders_from_holdings_that_predate_a_trade_are_refused(at_100):
    hold({"A": 10, "CASH": 0})
    rebalancer("run", "--as-of", DAY)
    rebalancer("run", "--as-of", "2023-02-28")
    assert "Import today's" in rebalancer("orders", "core", "--as-of", "2023-02-28", status=1).err


def test_a_frozen_ticker_gets_no_order_and_a_frozen_portfolio_none_at_all(at_100):
    hold({"A": 10, "CASH": 1000})
    configure('objective = "equal_weight"\ntickers = ["A", "B", "C", "D"]')
    rebalancer("run", "--as-of", DAY)
    rebalancer("freeze", "--ticker", "A", "--reason", "halted")
    assert {ticker for _, ticker, _ in brief(orders())} == {"B", "C", "D"}
    assert orders()["cash_after"] >= 0
    rebalancer("freeze", "core", "--reason", "audit")
    rebalancer("orders", "core", "--as-of", DAY, status=1)


def test_the_csv_gives_each_orders_share_of_volume_and_keeps_formulas_as_text(home):
    prices = write_prices(made_up_prices(["=1+1", "B"]))
    (1e5 / prices).to_parquet("volume.parquet")
    configure(
        'objective = "equal_weight"',
        source='source = "files"\npath = "prices.parquet"\nvolume = "volume.parquet"',
    )
    rebalancer("run", "--as-of", DAY)
    rebalancer("holdings", "core", "--cash", 10_000, "--as-of", DAY)
    rebalancer("orders", "core", "--as-of", DAY, "--output", "orders.csv")
    assert not any(row[0].startswith("=") for row in csv.reader(Path("orders.csv").read_text().splitlines()))
    table = pd.read_csv("orders.csv")
    assert table["shares"].dtype == int
    assert table["share_of_volume"].to_numpy() == pytest.approx(table["value"].to_numpy() / 1e5, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"A": 10}, "no row for cash"),
        ({"a": 10, "CASH": 5}, "calls 'A'"),
        ({"A": -10, "CASH": 5}, "worth over zero"),
    ],
)
def test_holdings_that_would_be_misvalued_are_refused(at_100, rows, message):
    assert message in hold(rows, status=2).err


def test_cash_alone_cannot_erase_imported_positions(at_100):
    hold({"A": 10, "CASH": 0})
    assert "would erase" in rebalancer("holdings", "core", "--cash", 5, "--as-of", DAY, status=2).err


def test_with_no_lag_holdings_imported_just_before_a_trade_are_stale_after_it(at_100):
    configure(HALVES + "execution_lag = 0")
    hold({"A": 10, "CASH": 0})
    rebalancer("run", "--as-of", DAY)
    assert brief(orders()) == [("sell", "A", 5), ("buy", "B", 5)]
    rebalancer("rebalance", "core", "--as-of", "2023-02-01")
    assert "Import today's" in rebalancer("orders", "core", "--as-of", "2023-02-01", status=1).err


def test_a_holding_that_had_no_price_is_not_bought_a_second_time(at_100):
    write_prices(at_100.drop(columns="C"))
    hold({"A": 10, "C": 10, "CASH": 0})
    write_prices(at_100)
    configure('objective = "equal_weight"\ntickers = ["A", "C"]')
    rebalancer("run", "--as-of", DAY)
    assert "Import today's" in rebalancer("orders", "core", "--as-of", DAY, status=1).err


def test_orders_bring_a_market_neutral_account_to_its_targets_at_the_days_closes(prices):
    configure('mandate = "market_neutral"\nexecution_lag = 2')
    held = {"A": 5000.5, "B": -3000, "H": 4000}
    hold(held | {"CASH": 1e6})
    targets = pd.Series(rebalancer("run", "--as-of", DAY, "--json").json[0]["decision"]["weights"])
    rebalancer("run", "--as-of", "2023-02-01")
    closes, shares = prices.loc["2023-02-01"], pd.Series(held).reindex(prices.columns, fill_value=0.0)
    value = shares @ closes + 1e6
    for order in orders("2023-02-01")["orders"]:
        shares[order["ticker"]] += order["shares"] * (1 if order["side"] == "buy" else -1)
        assert ("short" in order["note"]) == (order["side"] == "sell" and shares[order["ticker"]] < 0)
    assert (shares - targets * value / closes).abs().max() <= 0.5


@pytest.mark.parametrize("numbers", [["U1"], ["U1", "U2"]])
def test_a_flex_statement_is_not_imported_as_of_another_close(at_100, numbers):
    configure(f'{HALVES}[accounts.ann]\nportfolio = "core"\nnumber = {numbers}')
    statements = "".join(
        f'<FlexStatement accountId="{number}" fromDate="20230103" toDate="20230127"><CashReport>'
        '<CashReportCurrency currency="USD" endingCash="700"/></CashReport><OpenPositions/></FlexStatement>'
        for number in numbers
    )
    Path("flex.xml").write_text(
        f"<FlexQueryResponse><FlexStatements>{statements}</FlexStatements></FlexQueryResponse>"
    )
    for day in ("2023-01-26", "2023-01-30"):
        refusal = rebalancer("holdings", "ann", "flex.xml", "--as-of", day, status=2).err
        assert "is of 2023-01-27" in " ".join(refusal.split())
    rebalancer("holdings", "ann", "flex.xml", "--as-of", "2023-01-29")
    assert rebalancer("holdings", "ann", "flex.xml", "--json").json["already_imported"]
