"""Share counts and order prices when closes are rewritten, change their unit, or come late."""

import json

import pandas as pd
import pytest

from tests.support.accounts import DAY, brief, hold, orders, positions
from tests.support.commands import rebalancer
from tests.support.portfolios import track, write_prices

NEXT = "2023-02-01"


def run(day):
    rebalancer("run", "--as-of", day)


@pytest.mark.parametrize("ratio", [4, 1.5, 0.1])
def test_shares_follow_a_split_in_adjusted_closes_rounded_to_cents_and_need_no_order(at_100, ratio):
    at_100.loc[NEXT, ["A", "B"]] = 100.0
    write_prices(at_100.loc[:DAY].round(2))
    hold({"A": 100, "B": 100, "CASH": 0})
    run(DAY)
    write_prices(at_100.assign(A=at_100["A"] / ratio).round(2))
    run(NEXT)
    held = positions(NEXT)
    assert (held["A"]["shares"], held["B"]["shares"]) == (pytest.approx(100 * ratio), 100)
    assert held["A"]["weight"] == pytest.approx(0.5, abs=1e-4)
    assert orders(NEXT)["orders"] == []
    rebalancer("replay", "core")


def test_an_order_names_the_split_that_its_size_rests_on(at_100):
    write_prices(at_100.loc[:DAY])
    hold({"A": 100, "CASH": 0})
    run(DAY)
    write_prices(at_100.assign(A=at_100["A"] / 4))
    run(NEXT)
    assert "split 4 for 1" in orders(NEXT)["orders"][0]["note"]


@pytest.mark.parametrize(("imported_on", "shares"), [(DAY, 100), (NEXT, 400)])
def test_a_listed_split_counts_once_even_on_the_day_of_the_import(at_100, imported_on, shares):
    bars = at_100[["A", "B"]].stack().rename("adj close").rename_axis(["date", "ticker"]).reset_index()
    is_a = bars["ticker"] == "A"
    bars["close"] = bars["adj close"].mask(is_a & (bars["date"] >= NEXT), bars["adj close"] / 4)
    bars["split"] = (is_a & (bars["date"] == NEXT)) * 4.0
    bars.to_parquet("prices.parquet")
    hold({"A": shares, "CASH": 0}, imported_on)
    run("2023-02-02")
    assert positions("2023-02-02")["A"]["shares"] == 400


@pytest.mark.parametrize("factor", [2.2, 100])
def test_closes_rewritten_by_no_likely_split_stop_the_orders(at_100, factor):
    write_prices(at_100.loc[:DAY])
    hold({"A": 100, "CASH": 0})
    run(DAY)
    write_prices(at_100.assign(A=at_100["A"] / factor))
    run(NEXT)
    assert "Import today's" in rebalancer("orders", "core", "--as-of", NEXT, status=1).err


def test_a_corrected_price_of_the_imports_day_is_not_taken_for_a_split(at_100):
    write_prices(at_100.assign(A=at_100["A"].mask(at_100.index == DAY, 50.0)))
    hold({"A": 100, "CASH": 0})
    write_prices(at_100)
    run(DAY)
    assert "Import today's" in rebalancer("orders", "core", "--as-of", DAY, status=1).err


def test_a_close_that_changed_its_unit_sizes_no_order_and_values_no_position(at_100):
    at_100.loc["2023-01-10":, "B"] /= 100
    write_prices(at_100)
    assert "unit" in hold({"B": 10, "CASH": 0}, status=2).err
    hold({"CASH": 1000})
    run(DAY)
    assert brief(orders()) == [("buy", "A", 5)]
    assert "unit" in orders()["not_traded"]["B"]


def test_orders_use_the_close_that_the_vendor_has_put_right(at_100):
    wrong = at_100.copy()
    wrong.loc["2023-01-27":, "B"] /= 100
    write_prices(wrong)
    hold({"CASH": 1000})
    write_prices(at_100)
    run(DAY)
    assert sorted(brief(orders())) == [("buy", "A", 5), ("buy", "B", 5)]


def test_an_import_is_valued_again_when_its_days_price_arrives(at_100):
    at_100.loc[: pd.Timestamp(DAY) - pd.Timedelta(days=1), "A"] *= 0.9
    write_prices(at_100.assign(A=at_100["A"].drop(pd.Timestamp(DAY))))
    hold({"A": 10, "B": 10, "CASH": 0})
    write_prices(at_100)
    run(DAY)
    assert json.loads(track().loc[DAY, "weights"]) == pytest.approx({"A": 0.5, "B": 0.5})
    assert positions(DAY)["A"]["shares"] == 10
