"""Vendors' own files, against pandas told exactly how each is laid out."""

import pandas as pd
import pytest

from portfolio.files import read_groups, read_membership, read_prices
from tests.support.reference_data import shared_path

COMMA = {"decimal": ",", "thousands": "."}


@pytest.mark.parametrize(
    ("name", "column", "date_format", "options"),
    [
        ("ariva_semicolon_decimal_comma_BMW", "Schlusskurs", "%Y-%m-%d", {"sep": ";", **COMMA}),
        ("investing_com_br_PETR4", "Último", "%d.%m.%Y", {"decimal": ","}),
        ("investing_com_fr_VIE", "Dernier", "%d/%m/%Y", COMMA),
        ("investing_com_en_SP500", "Price", "%m/%d/%Y", {"thousands": ","}),
        (
            "nasdaq_com_HistoricalQuotes_AAPL",
            " Close/Last",
            "%m/%d/%Y",
            {"converters": {1: lambda x: float(x[2:])}},
        ),
        ("stooq_aapl_us_d", "Close", "%Y-%m-%d", {}),
        ("yahoo_download_AAPL_split2020", "Adj Close", "%Y-%m-%d", {}),
        ("yahoo_download_null_RELIANCE", "Adj Close", "%Y-%m-%d", {}),
        ("yahoo_legacy_newest_first_AAPL", "Adj Close", "%Y-%m-%d", {}),
    ],
)
def test_exports_of_one_ticker(name, column, date_format, options):
    path = shared_path(f"exports/{name}.csv")
    expected = pd.read_csv(path, index_col=0, **options)[column]
    expected.index = pd.to_datetime(expected.index, format=date_format)
    for keys in ({}, {"price_column": column.strip()}):
        prices = read_prices(path, **keys)[name].dropna()
        assert prices.to_dict() == pytest.approx(expected.dropna().to_dict())


def test_exports_of_several_tickers():
    long, wide, levels = (
        shared_path(f"exports/{name}.csv")
        for name in ("long_tidy_faang", "wide_pypfopt", "yfinance_multiheader_3tickers")
    )
    for path, expected in (
        (long, pd.read_csv(long, parse_dates=["date"]).pivot(index="date", columns="ticker", values="close")),
        (wide, pd.read_csv(wide, index_col=0, parse_dates=True)),
        (levels, pd.read_csv(levels, header=[0, 1], index_col=0, parse_dates=True)["Close"]),
    ):
        assert read_prices(path).stack().to_dict() == pytest.approx(expected.stack().to_dict())


@pytest.mark.parametrize(("name", "titles"), [("bloomberg_simple_SPX", 2), ("bloomberg_title_rows_SPX", 7)])
def test_workbooks(name, titles):
    path = shared_path(f"exports/{name}.xlsx")
    expected = pd.read_excel(path, header=None, skiprows=titles, index_col=0, engine="openpyxl")[1]
    assert read_prices(path)["SPX Index"].to_dict() == expected.to_dict()


def test_a_folder_with_time_zones_keeps_each_exchange_s_days():
    folder = shared_path("exports/yfinance_bad_data")
    prices = read_prices(folder)
    for path in folder.iterdir():
        # The dividend that Yahoo left out is put in, as in the copy that yfinance's authors mended.
        right = path.with_stem(f"{path.stem}-fixed") if path.stem.endswith("missing-div-adjust") else path
        expected = pd.read_csv(right, index_col=0)["Adj Close"].dropna()
        expected.index = pd.to_datetime(expected.index.str[:10])
        assert prices[path.stem].dropna().to_dict() == pytest.approx(expected.to_dict())


def test_sectors_and_membership():
    sectors, spells = shared_path("data/sp500_sectors.csv"), shared_path("data/sp500_membership.csv")
    assert read_groups(sectors).columns[0][1] == pd.read_csv(sectors, index_col=0)["sector"].to_dict()
    expected = pd.read_csv(spells, parse_dates=[1, 2], keep_default_na=False)
    assert read_membership(spells).to_numpy().tolist() == expected.to_numpy().tolist()
