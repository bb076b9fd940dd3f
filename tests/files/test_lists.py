import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat, read_groups, read_membership, read_tickers


@pytest.mark.parametrize(
    "text",
    [
        "NA\n0700\nTRUE\nBRK.B",
        "\ufeffSymbol\r\nNA\r\n\r\n 0700 \r\nTRUE\r\nBRK.B\r\nNA\r\n",
        "# Mine, for now\nNA\n0700 # Hong Kong\nTRUE\nBRK.B",
        "NA, 0700, TRUE, BRK.B",
        "NA 0700 TRUE BRK.B",
        "Valeurs\nNA\n0700\nTRUE\nBRK.B",
        "As of,2024-01-31\n\nName,Ticker\nn,NA\nt,0700\nt,TRUE\nb,BRK.B\nHoldings are subject to change.",
    ],
)
def test_tickers_are_text_as_written(write, text):
    assert read_tickers(write(text, "tickers.txt")) == ["NA", "0700", "TRUE", "BRK.B"]


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Security,GICS Sector,GICS Sub-Industry\nNA,n,Health Care,x\n0700,t,Energy,y\nC,c,,",
        "NA;Health Care\n0700;Energy",
        "ticker,region\nNA,Health Care\n0700,Energy",
    ],
)
def test_groups(write, text):
    assert read_groups(write(text)).columns[0][1] == {"NA": "Health Care", "0700": "Energy"}


def test_groups_may_come_from_a_named_column(write):
    path = write("ticker,country,size\nA,NA,large")
    assert read_groups(path).columns == [("country", {"A": "NA"}), ("size", {"A": "large"})]
    assert read_groups(path, FileFormat(group_column="country")).columns == [("country", {"A": "NA"})]


def test_a_ticker_has_several_spells_and_one_date_settles_the_order_for_both_columns(write):
    spells = read_membership(
        write("Symbol,Added,Removed\nNA,01/02/2020,13/03/2021\nNA,01/02/2022,\nB,01/02/2020,9999-12-31")
    )
    assert spells["ticker"].tolist() == ["NA", "NA", "B"]
    assert spells["start"].dt.strftime("%F").tolist() == ["2020-02-01", "2022-02-01", "2020-02-01"]
    assert spells["end"].tolist() == [pd.Timestamp("2021-03-13"), pd.NaT, pd.NaT]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_tickers, "ticker\n", "lists no tickers"),
        (read_tickers, "A,B\nC,D", "several columns"),
        (read_groups, "ticker,code,size\nA,10,3", "group_column"),
        (read_groups, "ticker,sector\nA,x\nA,y", "line 3: A is in 'y'"),
        (read_groups, "ticker,sector\nA,Food, Drink", "line 2: 'Drink' stands past"),
        (read_membership, "ticker,start,end\nA,2020-01-02,soon", "line 2: 'soon'"),
        (read_membership, "ticker,start,end\nA,2020-01-02,2019-01-02", "before the spell's start"),
        (read_membership, "ticker,start,Austritt\nA,2020-01-02,2021-01-04", "end_column"),
    ],
)
def test_a_faulty_list_is_refused(write, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))


def test_a_spell_cannot_start_in_the_year_that_stands_for_no_end(write):
    with pytest.raises(InputError, match="'9999-12-31' in column 'start' is not a date"):
        read_membership(write("ticker,start,end\nA,2020-01-31,\nB,9999-12-31,\n"))
