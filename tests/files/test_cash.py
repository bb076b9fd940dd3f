"""Cash and prices by currency, in made-up statements."""

import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat
from tests.support.holdings import Holdings, read_holdings
from tests.support.reference_data import shared_path

STATEMENT = """Account Information,Header,Field Name,Field Value
Account Information,Data,Base Currency,CHF
Net Asset Value,Header,Asset Class,Current Total
Net Asset Value,Data,Cash,100
Cash Report,Header,Currency Summary,Currency,Total
Cash Report,Data,Ending Cash,Base Currency Summary,100
{}Open Positions,Header,DataDiscriminator,Currency,Symbol,Quantity,Close Price,Value
Open Positions,Data,Summary,USD,A,2,10,20
"""
PARTS = "Cash Report,Data,Ending Cash,CHF,-80\nCash Report,Data,Ending Cash,USD,200\n"


@pytest.mark.parametrize(("parts", "cash"), [("", {"CHF": 100}), (PARTS, {"CHF": -80, "USD": 200})])
def test_a_summary_counts_only_without_its_parts(write, parts, cash):
    expected = Holdings({"A": 2}, None, {"A": 10}, cash, {"A": "USD"})
    assert read_holdings(write(STATEMENT.format(parts))) == expected


@pytest.mark.parametrize(
    ("name", "cash"),
    [("ibkr_two_currencies", {"EUR": -40_000, "USD": 57_000}), ("ibkr_other_base", {"USD": 11_400})],
)
def test_whole_statements(name, cash):
    holdings = read_holdings(shared_path(f"cases/{name}.csv"))
    assert (holdings.cash, holdings.foreign_cash) == (None, cash)
    assert holdings.currencies == {"SPY": "USD", "AGG": "USD"}


@pytest.mark.parametrize(
    ("text", "cash", "by_currency"),
    [
        ("ticker,shares\nEUR,10000\nINR,5\nCASH,7\nEUR,1", 7, {"EUR": 10001, "INR": 5}),
        ("ticker,shares\nCASH EUR,5\nusd cash,6\nCash (NOK),7", None, {"EUR": 5, "USD": 6, "NOK": 7}),
        ("ticker,shares\nCASH_EUR,5\nCASH-USD,6\nCUR:RON,7", None, {"EUR": 5, "USD": 6, "RON": 7}),
        ("ticker,shares\nCASH,$5\n$,1\nCASH,€6\n£,7", 6, {"EUR": 6, "GBP": 7}),
        ("ticker,shares,currency\nCASH,5,eur\nCASH,600,GBX\nCASH,7,", 7, {"EUR": 5, "GBP": 6}),
        ("ticker,shares,price,Value (EUR)\nCASH USD,100,0.9,90\nCASH,,,5", None, {"USD": 100, "EUR": 5}),
        ("ticker,shares,Value (EUR)\nUSD,100,90\nEUR,5,5", None, {"USD": 100, "EUR": 5}),
        ("ticker,shares,price,value,currency\nEUR,100,1.1,110,USD\nCASH,,,5,", 5, {"EUR": 100}),
        ("ticker,shares,Value (EUR)\nCASH USD,,90", None, {"EUR": 90}),
        ("Cash EUR,5\nCash (USD),6\n\nticker,shares\nA,0", None, {"EUR": 5, "USD": 6}),
        ("ticker,shares\nCash EUR,5\nCash USD,6\nTotal cash,10", None, {"EUR": 5, "USD": 6}),
        ("ticker,shares\nCash (all),5", 5, {}),
    ],
)
def test_cash_is_kept_by_the_currency_that_is_named(write, text, cash, by_currency):
    holdings = read_holdings(write(text))
    assert (holdings.cash, holdings.foreign_cash) == (cash, by_currency)
    assert not any(holdings.shares.values())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ticker,shares,currency\nA,5,UDS", "line 2: 'UDS' is not a currency"),
        ("ticker,shares,currency\nCASH,5,UDS", "cash in 'UDS'"),
        ("ticker,shares,value,currency\nCASH USD,,5,EUR", "line 2: the cash may be in USD or in EUR"),
        (STATEMENT.format(PARTS.replace("-80", "")), "line 7: has no amount"),
    ],
)
def test_a_doubtful_currency_or_amount_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_holdings(write(text))


def test_a_code_that_is_a_ticker_too_stays_a_position(write):
    assert read_holdings(write("ticker,shares\nNOK,5\nCOP,6\nALL,7")).shares == {"NOK": 5, "COP": 6, "ALL": 7}
    assert read_holdings(write("ticker,shares,price\nUSD,5,40\nHKD,6,2")).shares == {"USD": 5, "HKD": 6}
    assert read_holdings(write("ticker,shares,price\nUSD,5,€40")).shares == {"USD": 5}


@pytest.mark.parametrize(
    ("text", "price", "currency"),
    [
        ("price,currency\nA,10,250,GBX", 2.5, "GBP"),
        ("price,value,currency\nA,10,250,2500,GBp", 2.5, "GBP"),
        ("price,value,currency\nA,10,250,25,GBX", 2.5, "GBP"),
        ("value,currency\nA,10,2500,GBX", 2.5, "GBP"),
        ("Price (p),Value (£)\nA,10,250,25", 2.5, "GBP"),
        ("price\nA,10,€2.50", 2.5, "EUR"),
        ("price\nA,10,$2.50", 2.5, None),
        ("price,currency\nA,10,$2.50,CAD", 2.5, "CAD"),
        ("Value (EUR),currency\nA,10,25,USD", 2.5, "EUR"),
        ("price,Value (USD),currency\nA,10,250,25,JPY", 250, "JPY"),
    ],
)
def test_a_price_is_in_whole_units_of_its_currency(write, text, price, currency):
    holdings = read_holdings(write(f"ticker,shares,{text}"))
    assert (holdings.prices["A"], holdings.currencies.get("A")) == (price, currency)


@pytest.mark.parametrize(("header", "gap"), [("Local value,", ","), ("Local value", " ")])
def test_degiro_gives_each_value_in_its_own_currency(write, header, gap):
    path = write(
        f"Product,Symbol/ISIN,Amount,Closing,{header},Value in EUR\n"
        f"CASH & CASH FUND & FTX CASH (USD),,,,USD{gap}100.00,90.00\nA PLC,A,10,250.00,GBX{gap}2500.00,29.00"
    )
    holdings = read_holdings(path, FileFormat(shares_column="Amount"))
    assert holdings == Holdings({"A": 10}, None, {"A": 2.5}, {"USD": 100}, {"A": "GBP"})
