"""Made-up rates in the layouts of real publishers."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat, quotes_from_frame, rates_from_frame, read_rates
from tests.support.reference_data import shared_path

DAYS = pd.DatetimeIndex(["2024-01-15", "2024-01-16"], name="date").as_unit("ns")
RATES = pd.DataFrame({"EURUSD": [1.1, 1.12], "EURJPY": [160.0, np.nan]}, DAYS)
ECB = "Date,USD,JPY,CYP,\n2024-01-16,1.12,N/A,N/A,\n2024-01-15,1.1,160,N/A,\n"


def rows(header, *templates):
    cells = [("15", "USD", 1.1), ("15", "JPY", 160), ("16", "USD", 1.12)]
    return "\n".join([header, *(f"2024-01-{day},{templates[0].format(*rest)}" for day, *rest in cells)])


def steady(days=30, **levels):
    return pd.DataFrame(levels, pd.bdate_range("2024-01-01", periods=days), dtype=float)


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        *(
            (name, "EURUSD")
            for name in ("EURUSD", "eur/usd", "EURUSD=X", "EURUSD Curncy", "EUR_USD", "EUR.USD")
        ),
        *((name, "EURUSD") for name in ("EURUSD BGN Curncy", "C:EURUSD", "USD per EUR", "EUR to USD", "USD")),
        ("CHF=X", "USDCHF"),
    ],
)
def test_spellings_of_a_pair(write, name, pair):
    rates = read_rates(write(f"date,{name}\n2024-01-15,1.1\n2024-01-16,1.12"))
    assert rates.to_dict("list") == {pair: [1.1, 1.12]}


@pytest.mark.parametrize(
    "text",
    [
        ECB,
        "Date;EUR;USD;JPY\n15.01.2024;1;1,1;160\n16.01.2024;1;1,12;",
        rows("date,pair,rate", "EUR/{},{}"),
        rows("date,symbol,close,currency", "EUR{0}=X,{1},{0}"),
        rows("date,currency,rate", "{},{}"),
        rows("date,base,quote,rate", "EUR,{},{}"),
        rows("date,to,from,value", "{},EUR,{}"),
        rows("TIME_PERIOD,CURRENCY,CURRENCY_DENOM,OBS_VALUE", "{},EUR,{}"),
        "Price,Close,Close,Open,Open\nTicker,EURUSD=X,EURJPY=X,EURUSD=X,EURJPY=X\nDate,,,,\n"
        "2024-01-15,1.1,160,1,150\n2024-01-16,1.12,,1,",
    ],
)
def test_layouts(write, text):
    pd.testing.assert_frame_equal(read_rates(write(text)), RATES)


def test_the_ecbs_zip_and_its_file_of_one_day(tmp_path, write):
    with zipfile.ZipFile(tmp_path / "eurofxref-hist.zip", "w") as archive:
        archive.writestr("eurofxref-hist.csv", ECB)
    pd.testing.assert_frame_equal(read_rates(tmp_path / "eurofxref-hist.zip"), RATES)
    one_day = write("Date, USD, JPY, \n15 January 2024, 1.1000, 160.00, \n", "eurofxref.csv")
    pd.testing.assert_frame_equal(read_rates(one_day), RATES[:1])


def test_the_ecbs_real_rates_are_read_in_every_year_and_refused_when_inverted():
    path = shared_path("data/fx_per_eur.parquet")
    published = pd.read_parquet(path)
    np.testing.assert_array_equal(read_rates(path), published)
    for _, year in published.groupby(published.index.year):
        assert rates_from_frame(year)["EURUSD"].tolist() == year["USD"].tolist()
        for wrong in (1 / year, year.div(year["USD"], axis=0)):
            with pytest.raises(InputError, match="Name the pairs"):
                rates_from_frame(wrong)


def test_a_folder_has_a_file_for_each_pair(write):
    write("Date,Open,High,Low,Close,Adj Close,Volume\n2024-01-15,1,2,1,1.1,1.1,0", "fx/EURUSD=X.csv")
    write("date,rate\n2024-01-16,1.12", "fx/eurusd_d.csv")
    write(
        "Date,Price,Open,High,Low,Vol.,Change %\n01/15/2024,160,1,170,1,,0.1%",
        "fx/EUR_JPY Historical Data.csv",
    )
    last = write("date,close,currency\n2024-01-15,145,JPY", "fx/JPY=X.csv")
    pd.testing.assert_frame_equal(
        read_rates(last.parent), RATES.assign(USDJPY=[145, np.nan]), check_like=True
    )


def test_settings_name_other_columns(write):
    path = write(rows("jour,couple,achat,vente", "EUR{},{},9"))
    file_format = FileFormat(ticker_column="couple", price_column="achat")
    pd.testing.assert_frame_equal(read_rates(path, file_format), RATES)


def test_frames_may_be_long_unsorted_or_in_a_zone():
    long = RATES.rename_axis(columns="pair").stack().rename("rate")
    for frame in (RATES[::-1], RATES.tz_localize("Europe/London"), long.to_frame(), long.reset_index()):
        pd.testing.assert_frame_equal(rates_from_frame(frame), RATES)


def test_bad_values_are_left_for_the_screen():
    frame = steady(USD=1.1)
    frame.iloc[3:6, 0] = [0, -1.1, 110]
    assert rates_from_frame(frame)["EURUSD"].tolist() == frame["USD"].tolist()


def test_pegs_and_rates_that_hover_about_one_are_rates():
    hovering = steady(60, EURCHF=1 + 0.004 * (-1) ** np.arange(60), USDBSD=1)
    for frame in (hovering, steady(USDHKD=7.8, EURDKK=7.46, EURUSD=1)):
        np.testing.assert_array_equal(rates_from_frame(frame), frame)
        np.testing.assert_array_equal(quotes_from_frame(frame).adjusted, frame)


@pytest.mark.parametrize(
    "levels",
    [
        {"EUR": 0.92, "JPY": 150},
        {"USD": 1, "JPY": 150},
        {"JPY": 0.007},
        {"USD": 0.91},
        {"GBP": 1.27},
        {"DKK": 6.8},
        {"HKD": 7.8, "JPY": 150},
        {"USDJPY": 0.007},
        {"JPYUSD": 150},
        {"INREUR": 90},
        {"GBPUSD": 0.79},
        {"EURUSD": 1.1, "USDEUR": 1.1},
        {"SPY": 400},
    ],
    ids=str,
)
def test_what_cannot_be_the_rate_that_it_claims_is_refused(levels):
    with pytest.raises(InputError, match="Name the pairs"):
        rates_from_frame(steady(**levels))


def test_what_is_assumed_or_left_out_is_said(caplog):
    assert rates_from_frame(steady(JPY=160, EURUDS=1.1)).columns.tolist() == ["EURJPY"]
    assert "read 'JPY' as units for one euro" in caplog.text
    assert "left out 'EURUDS'" in caplog.text


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (steady(EURUSD=0.01 * (-1) ** np.arange(30)), "as returns are"),
        (steady(EURUSD=1.1, USD=1.1), "both EURUSD"),
        (steady(EURUSD=np.nan), "no rates"),
        (pd.DataFrame(), "empty"),
    ],
)
def test_other_faults(frame, message):
    with pytest.raises(InputError, match=message):
        rates_from_frame(frame)
