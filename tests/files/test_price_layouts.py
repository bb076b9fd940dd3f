"""Made-up prices in the layouts of real vendors."""

# ruff: noqa: E501

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat, read_prices, read_quotes, read_volume
from portfolio.files.signals import read_signal_table

DAYS = pd.to_datetime(["2024-01-30", "2024-01-31"])


def closes(path, **keys):
    prices = read_prices(path, **keys)
    assert list(prices.index) == list(DAYS)
    return prices.to_dict("list")


ONE_TICKER = {
    "yahoo": "Date,Open,High,Low,Close,Adj Close,Volume\n2024-01-30,1,2,1,20,10.5,7\n2024-01-31,1,2,1,22,11.25,8",
    "yahoo page": "Date\tOpen\tHigh\tLow\tClose*\tAdj Close**\tVolume\nJan 31, 2024\t1\t2\t1\t22\t11.25\t1,000,000\n"
    "Jan 30, 2024\t0.24 Dividend\nJan 30, 2024\t1\t2\t1\t20\t10.5\t7",
    "tiingo": "date,close,high,low,volume,adjClose,adjHigh,adjVolume,divCash,splitFactor\n"
    "2024-01-30T00:00:00.000Z,20,1,1,7,10.5,1,9,0.0,1.0\n2024-01-31T00:00:00.000Z,22,1,1,7,11.25,1,9,0.0,1.0",
    "alpha vantage": "date,1. open,4. close,5. adjusted close\n2024-01-31,1,22,11.25\n2024-01-30,1,20,10.5",
    "polygon": "v,vw,o,c,h,l,t,n\n7,1,1,10.5,12,1,1706590800000,3\n7,1,1,11.25,12,1,1706677200000,3",
    "eodhd": "Date,Close,Adjusted_close,Volume\n2024-01-30,20,10.5,7\n2024-01-31,22,11.25,7\n1234",
    "marketwatch": 'Date,Open,Close,Volume\n01/31/2024,"1.00","11.25","1,234"\n01/30/2024,"1.00","10.50","2,345"',
    "wsj": "Date, Open, High, Low, Close\n01/31/24, 1, 2, 1, 11.25\n01/30/24, 1, 2, 1, 10.5",
    "google sheets": "Date,Close\n1/30/2024 16:00:00,10.5\n1/31/2024 16:00:00,11.25",
    "nse": '"Date ","series ","PREV. CLOSE ","ltp ","close ","VOLUME ","VALUE "\n'
    '"31-Jan-2024","EQ","10.5","11.3","11.25","12,34,567","1,00,000.5"\n"30-Jan-2024","EQ","9","9","10.50","7","8"',
    "metatrader": "<DATE>\t<OPEN>\t<CLOSE>\t<TICKVOL>\t<VOL>\n2024.01.30\t1\t10.5\t3\t0\n2024.01.31\t1\t11.25\t3\t0",
    "stooq bulk": "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>\nACME,D,20240130,000000,10.5\nACME,D,20240131,000000,11.25",
    "quantmod": '"Index" "ACME.Open" "ACME.Close" "ACME.Adjusted"\n2024-01-30 1 20 10.5\n2024-01-31 1 22 11.25',
    "refinitiv": "ACME Price History\n\nExchange Date,Close,Net,%Chg\n31-Jan-2024,11.25,1,+7%\n30-Jan-2024,10.5,,",
    "crsp": "PERMNO,date,TICKER,PRC,CFACPR\n101,20240130,ACME,-21,2\n101,20240131,ACME,11.25,1",
    "german": "Datum;Erster;Schlusskurs\n31.01.24;1,0;11,25 €\n30.01.24;1,0;10,50 €",
    "no header": "2024-01-30,10.5\n2024-01-31,11.25",
    "serials": "Date,Price\n45321,10.5\n45322,11.25",
    "row numbers": ",date,close\n0,2024-01-30,10.5\n1,2024-01-31,11.25",
    "titles and totals": "Prices\nExported,2024-02-01\n\nDate,Close\n,USD\n2024-01-30,10.5\n,\n2024-01-31,11.25\n"
    "Total,21.75\nPrices are delayed by 15 minutes, or more, at times.",
}


@pytest.mark.parametrize("text", ONE_TICKER.values(), ids=ONE_TICKER)
def test_one_ticker_a_file(write, text):
    assert closes(write(text)) == {"ACME": [10.5, 11.25]}


SEVERAL = {
    "wide": "date,NA,0700\n2024-01-30,1.5,3\n2024-01-31,2.5,4",
    "wide, no name for dates": ",NA,0700\n2024-01-30,1.5,3\n2024-01-31,2.5,4",
    "wide, dates last": "NA;0700;Date\r\n1,5;3;30/01/2024\r\n2,5;4;31/01/2024\r\n",
    "long": "ticker,date,close\nNA,2024-01-30,1.5\n0700,2024-01-30,3\n0700,2024-01-31,4\nNA,2024-01-31,2.5",
    "long, other names": "Tag,Code,Wert\n2024-01-30,NA,1.5\n2024-01-30,0700,3\n2024-01-31,NA,2.5\n2024-01-31,0700,4",
    "fields over tickers": "Price,Close,Close,Volume,Volume\nTicker,NA,0700,NA,0700\nDate,,,,\n"
    "2024-01-30,1.5,3,7,7\n2024-01-31,2.5,4,7,7",
    "tickers over fields": ",NA,NA,0700,0700\n,Close,Adj Close,Close,Adj Close\nDate,,,,\n"
    "2024-01-30,9,1.5,9,3\n2024-01-31,9,2.5,9,4",
    "merged cells": ",NA,,0700,\nDate,Open,Close,Open,Close\n2024-01-30,9,1.5,9,3\n2024-01-31,9,2.5,9,4",
    "joined names": "Date,Adj Close_NA,Close_NA,Adj Close_0700\n2024-01-30,1.5,9,3\n2024-01-31,2.5,9,4",
    "bloomberg": ",NA,0700\n,Last Price,Last Price\nDates,PX_LAST,PX_LAST\n2024-01-30,1.5,3\n2024-01-31,2.5,4",
    "side by side": "Date,NA,,Date,0700\n2024-01-30,1.5,,2024-01-31,4\n2024-01-31,2.5,,2024-01-30,3",
    "titled, side by side": "NA,,,0700,\nDate,Close,,Date,Close\n2024-01-30,1.5,,2024-01-31,4\n"
    "2024-01-31,2.5,,2024-01-30,3",
}


@pytest.mark.parametrize("text", SEVERAL.values(), ids=SEVERAL)
def test_several_tickers_a_file(write, text):
    assert closes(write(text)) == {"NA": [1.5, 2.5], "0700": [3, 4]}


@pytest.mark.parametrize(
    "tickers",
    ["LOW,OPEN,NAV,PX", "O,H,L,C,V,T", "TRUE,7203,BRK.B,brk-b", "SYM,DAY,CASH,VOL", "LOW,HIGH,AAPL"],
)
def test_tickers_that_look_like_something_else_stay_tickers(write, tickers):
    row = ",10" * len(tickers.split(","))
    assert list(closes(write(f"Date,{tickers}\n2024-01-30{row}\n2024-01-31{row}"))) == tickers.split(",")


@pytest.mark.parametrize("seed", range(20))
def test_a_few_assets_that_start_together_are_not_taken_for_bars(write, seed):
    walks = 100 * np.exp(np.random.default_rng(seed).normal(0, 0.01, (40, 8)).cumsum(axis=0))
    prices = pd.DataFrame(walks, pd.bdate_range("2024-01-01", periods=40)).add_prefix("asset_")
    assert read_prices(write(prices.to_csv())).to_dict() == prices.to_dict()


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
@pytest.mark.parametrize("layout", ["wide", "long", "levels"])
def test_parquet_and_excel_read_like_csv(tmp_path, suffix, layout):
    wide = pd.DataFrame({"NA": [1.234, 2.345], "0700": [3.0, 4.0]}, DAYS.rename("Date"))
    frame = {
        "wide": wide,
        "long": wide.melt(var_name="symbol", value_name="close", ignore_index=False),
        "levels": pd.concat({"Close": wide, "Open": 2 * wide}, axis=1, names=["Price", "Ticker"]),
    }[layout]
    path = tmp_path / f"prices{suffix}"
    frame.to_parquet(path) if suffix == ".parquet" else frame.to_excel(path)
    assert closes(path) == wide.to_dict("list")


def test_a_workbook_with_two_tables_needs_the_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["Made up"]}).to_excel(book, sheet_name="About")
        for sheet, price in (("Old", 1.5), ("New", 2.5)):
            pd.DataFrame({"A": price}, DAYS).to_excel(book, sheet_name=sheet)
    with pytest.raises(InputError, match=r"'Old', 'New'\. Set sheet"):
        read_prices(path)
    assert closes(path, sheet="New") == {"A": [2.5, 2.5]}


def test_a_folder_joins_files_and_refuses_those_that_disagree(write):
    write("Date,Close,Adj Close,Volume\n2024-01-30,2,1,7\n2024-01-31,4,3,8", "all/BRK.B.csv")
    write("Date,Close\n2024-01-31,5", "all/0700.CSV")
    folder = write("Made up.", "all/README.txt").parent
    quotes = read_quotes(folder)
    np.testing.assert_array_equal(quotes.adjusted[["BRK.B", "0700"]], [[1, np.nan], [3, 5]])
    np.testing.assert_array_equal(quotes.close[["BRK.B", "0700"]], [[2, np.nan], [4, 5]])
    write("Symbol: 0700\nDate,Close\n2024-01-31,6", "all/copy.csv")
    with pytest.raises(InputError, match="different values for 0700 on 2024-01-31"):
        read_quotes(folder)


@pytest.mark.parametrize(
    "text",
    [
        "Date,Close,Adj Close,Volume,Stock Splits\n2024-01-30,25,25,400,0\n2024-01-31,26,26,500,4",
        "Date,Close,Volume,Stock Splits\n2024-01-30,25,400,0\n2024-01-31,26,500,4:1",
        "date,close,adjClose,volume,splitFactor\n2024-01-30,100,25,100,1\n2024-01-31,26,26,500,4",
        "date,close,volume,split_coefficient\n2024-01-30,100,100,1\n2024-01-31,26,500,4",
    ],
)
def test_close_and_volume_are_as_traded_whether_or_not_the_vendor_applied_the_split(write, text):
    quotes = read_quotes(write(text))
    frames = (quotes.adjusted, quotes.close, quotes.volume, quotes.splits.fillna(0))
    assert [frame["ACME"].tolist() for frame in frames] == [[25, 26], [100, 26], [100, 500], [0, 4]]


def test_pence_become_pounds(write):
    quotes = read_quotes(write("date,ticker,close,currency\n2024-01-30,A,250,GBp\n2024-01-31,A,2.6,GBP"))
    assert quotes.adjusted["A"].tolist() == [2.5, 2.6]
    assert quotes.currencies == {"A": "GBP"}


@pytest.mark.parametrize(
    ("row", "currencies"),
    [("€1,£2", {"A": "EUR", "B": "GBP"}), ("$1,2 USD", {"B": "USD"}), ("$1,€2", {"A": "$", "B": "EUR"})],
)
def test_signs_give_currencies(write, row, currencies):
    assert read_quotes(write(f"date,A,B\n2024-01-30,{row}")).currencies == currencies


def test_the_later_of_two_bars_on_a_day_counts(write):
    text = "Date,Close,Volume\n2024-01-31 05:00,3,7\n2024-01-31 00:00,2,7\n2024-01-30 00:00,1,5\n2024-01-30 00:00,1,5"
    quotes = read_quotes(write(text))
    assert (quotes.adjusted["ACME"].tolist(), quotes.volume["ACME"].tolist()) == ([1, 3], [5, 7])


def test_zero_and_negative_prices_are_kept(write):
    assert closes(write("date,A,B\n2024-01-30,0,10\n2024-01-31,-3,11")) == {"A": [0, -3], "B": [10, 11]}


def test_volumes_may_be_abbreviated(write):
    assert read_volume(write("date,A,B\n2024-01-30,1.5M,20K")).to_numpy().tolist() == [[1.5e6, 2e4]]


@pytest.mark.parametrize(
    "text", ["date,A,B\n2024-01-30,-5%,0.25", "date,ticker,view\n2024-01-30,A,(0.05)\n2024-01-30,B,25%"]
)
def test_signals_may_be_negative_or_percentages(write, text):
    assert read_signal_table(write(text), FileFormat()).values.iloc[0].to_dict() == {"A": -0.05, "B": 0.25}


@pytest.mark.parametrize("days", [(30, 31), (31, 30), (30, 30, 31)])
def test_the_caller_may_change_the_prices_whatever_the_order_of_rows(write, days):
    prices = read_prices(write("date,A\n" + "".join(f"2024-01-{day},{day}\n" for day in days)))
    prices.iloc[0, 0] = 5
    assert prices["A"].tolist() == [5, 31]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("a.csv", {"sheet": "Prices"}),
        ("a.csv.gz", {"sheet": "Prices"}),
        ("a.parquet", {"sheet": "Prices"}),
        ("a.parquet", {"separator": ";"}),
        ("a.xlsx", {"encoding": "cp1252"}),
        ("a.csv", {"value_column": "A"}),
        ("a.csv", {"volume_column": "A"}),
        ("a.csv", {"add_dividends": True}),
        ("a.csv", {"price_column": "A", "layout": "wide"}),
    ],
)
def test_a_key_that_would_have_no_effect_is_refused(tmp_path, name, keys):
    frame, path = pd.DataFrame({"A": 1.5, "B": 2.5}, DAYS), tmp_path / name
    {".parquet": frame.to_parquet, ".xlsx": frame.to_excel}.get(path.suffix, frame.to_csv)(path)
    with pytest.raises(InputError, match=f"^{next(iter(keys))} would have no effect"):
        read_prices(path, **keys)


def test_in_a_folder_a_key_needs_only_one_file_of_its_type(tmp_path):
    pd.DataFrame({"A": 1.5}, DAYS).to_excel(tmp_path / "a.xlsx", sheet_name="Prices")
    pd.DataFrame({"B": 2.5}, DAYS).to_csv(tmp_path / "b.csv", sep=";")
    assert closes(tmp_path, sheet="Prices", separator=";") == {"A": [1.5, 1.5], "B": [2.5, 2.5]}
