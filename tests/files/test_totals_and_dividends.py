"""Columns beside the prices that change what the prices mean."""

import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat, quotes_from_frame, read_prices, read_quotes


def table(header, *rows):
    return "\n".join([header, *(f"2024-01-{day},{row}" for day, row in enumerate(rows, 15))])


@pytest.mark.parametrize(
    ("names", "first", "second"),
    [
        ("Total", "30", "33"),
        ("TOTAL", "30", "33"),
        ("Avg", "15", "16.5"),
        ("Sum,Average", "30,15", "33,16.5"),
    ],
)
def test_a_column_that_sums_or_averages_the_others_is_left_out(write, caplog, names, first, second):
    prices = read_prices(write(table(f"Date,A,B,{names}", f"10,20,{first}", f"11,22,{second}")))
    assert prices.to_dict("list") == {"A": [10, 11], "B": [20, 22]}
    assert "is left out" in caplog.text


def test_a_frame_loses_its_total_too():
    prices = pd.DataFrame({"A": [10.0, 11], "SUM": [20.0, 23]}, pd.bdate_range("2024-01-15", periods=2))
    assert list(quotes_from_frame(prices.assign(Total=prices.sum(axis=1))).adjusted) == ["A", "SUM"]


@pytest.mark.parametrize("name", ["TOTAL", "SUM", "Total SA", "Vanguard Total Bond"])
def test_a_security_named_like_a_total_is_kept(write, name):
    assert list(read_prices(write(table(f"Date,A,B,{name}", "10,20,50", "11,22,49")))) == ["A", "B", name]


def test_a_total_that_is_no_plain_sum_needs_a_setting(write):
    path = write(table("Date,A,B,Total", "10,20,50", "11,22,55"))
    with pytest.raises(InputError, match=r"'Total' may be a total.*layout"):
        read_prices(path)
    assert list(read_prices(path, layout="wide")) == ["A", "B", "Total"]


def returns(prices):
    return prices.iloc[:, 0].pct_change().tolist()[1:]


@pytest.mark.parametrize(
    "header", ["date,close,divCash", "Date,Close,Ex-Dividend", "Date,Unadjusted Close,Dividend"]
)
def test_dividends_are_added_to_a_close_that_is_known_to_be_as_traded(write, header):
    quotes = read_quotes(write(table(header, "100,0", "98,3", "98,")))
    assert returns(quotes.adjusted) == pytest.approx([0.01, 0])
    assert quotes.close["ACME"].tolist() == [100, 98, 98]


@pytest.mark.parametrize("header", ["Date,Close,Dividends", "Date,Close (GBX),Dividend"])
def test_any_other_close_beside_dividends_needs_a_setting(write, header):
    path = write(table(header, "100,0", "98,3"))
    with pytest.raises(InputError, match="add_dividends"):
        read_prices(path)
    assert returns(read_prices(path, add_dividends=True)) == pytest.approx([0.01])
    assert returns(read_prices(path, add_dividends=False)) == pytest.approx([-0.02])


@pytest.mark.parametrize(
    "text",
    [
        table("Date,Close,Dividends,Stock Splits", "100,0,0", "98,3,0"),
        table("date,close,adjClose,divCash,splitFactor", "103,100,0,1", "98,98,3,1"),
        table("Date,Close,Dividends", "100,0.0", "98,0.0"),
    ],
)
def test_dividends_are_never_counted_twice(write, text):
    assert returns(read_prices(write(text))) == pytest.approx([-0.02])


def test_dividends_and_splits_combine_in_a_long_table_over_several_files(write):
    header = "date,ticker,close,dividend,split\n"
    write(header + "2024-01-15,A,100,0,1\n2024-01-15,B,5,0,1", "days/1.csv")
    path = write(header + "2024-01-16,A,98,3,1\n2024-01-17,A,49,0,1\n2024-01-18,A,24,0.5,2", "days/2.csv")
    prices = read_quotes(path, FileFormat(add_dividends=True)).adjusted
    assert returns(prices) == pytest.approx([-0.5, 0])
    write(header + "2024-01-16,A,98,3,1", "days/2.csv")
    prices = read_quotes(path.parent, FileFormat(add_dividends=True)).adjusted
    assert returns(prices) == pytest.approx([0.01])
