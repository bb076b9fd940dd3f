"""Made-up positions in the layouts of real brokers."""

# ruff: noqa: E501

import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat
from tests.support.holdings import Holdings, read_holdings

EXPORTS = {
    "schwab": """"Positions for account Individual ...123 as of 04:10 PM ET, 2024/01/31"

"Symbol","Description","Qty (Quantity)","Price","Price Chng % (Price Change %)","Mkt Val (Market Value)","Security Type",
"AAA","A INC","1,200","$10.50","-1.2%","$12,600.00","Equity",
"BBB","B INC","-5","$20.00","0%","-$100.00","Equity",
"SWVXX","VALUE ADVANTAGE","1,000","$1.00","0%","$1,000.00","Cash and Money Market",
"Cash & Cash Investments","--","--","--","--","$250.25","Cash and Money Market",
"Account Total","--","--","--","--","$13,750.25","--",
""",
    "fidelity": """\ufeffAccount Number,Account Name,Symbol,Description,Quantity,Last Price,Last Price Change,Current Value,Type
123,Mine,SPAXX**,HELD IN MONEY MARKET,,,,$1300.25,Cash,
123,Mine,AAA,A INC,1000,$10.50,+$0.10,$10500.00,Cash,
456,Ours,AAA,A INC,200,$10.50,+$0.10,$2100.00,Margin,
456,Ours,BBB,B INC,-5,$20.00,-$0.10,($100.00),Short,
456,Ours,Pending Activity,,,,-$50.00,,

"The data in this spreadsheet is provided for your use only, and is not advice."

"Date downloaded 01/31/2024 4:10 PM ET"
""",
    "vanguard": """Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
123,TOTAL MARKET FUND,AAA,1200,10.5,12600,
123,B INC,BBB,-5,20,-100,
123,FEDERAL MONEY MARKET,VMFXX,1250.25,1,1250.25,


Account Number,Trade Date,Settlement Date,Transaction Type,Investment Name,Symbol,Shares,Share Price,Net Amount,
123,2024-01-02,2024-01-04,Buy,B INC,BBB,7,20,-140,
""",
    "interactive brokers": """Statement,Header,Field Name,Field Value
Statement,Data,Period,"January 31, 2024"
Cash Report,Header,Currency Summary,Currency,Total,Securities
Cash Report,Data,Starting Cash,Base Currency Summary,5,5
Cash Report,Data,Ending Cash,Base Currency Summary,1250.25,1250.25
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Cost Price,Close Price,Value
Open Positions,Data,Summary,Stocks,USD,AAA,"1,200",9,10.5,12600
Open Positions,Data,Lot,Stocks,USD,AAA,"1,200",9,10.5,12600
Open Positions,Data,Summary,Stocks,USD,BBB,-5,9,20,-100
Open Positions,Total,,Stocks,USD,,,,,12500
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,T. Price
Trades,Data,Order,Stocks,USD,AAA,3,9
""",
    "interactive brokers, by side": """Statement,Header,Field Name,Field Value
Cash report,Header,Currency Summary,Currency,Total
Cash report,Data,Ending cash,Base currency summary,1250.25
Long Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Open,Quantity,Mult,Close Price,Value
Long Open Positions,Data,Summary,Stocks,USD,AAA,-,1200,1,10.5,12600
Long Open Positions,Data,Lot,Stocks,USD,AAA,"2023-07-07, 15:39:46",1200,,10.5,12600
Short Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Open,Quantity,Mult,Close Price,Value
Short Open Positions,Data,Summary,Stocks,USD,BBB,-,-5,1,20,-100
""",
    "schwab, two accounts": """"Positions for All-Accounts as of 09:13 PM ET, 01/31/2024","","","","",""
"","","","","",""
"Individual ...123","","","","",""
"Symbol","Description","Quantity","Price","Price Change $","Market Value"
"AAA","A INC","1,000","$10.50","$0.10","$10,500.00"
"Cash & Cash Investments","--","--","--","--","$1,000.00"
"Account Total","--","--","--","--","$11,500.00"
"","","","","",""
"Roth_IRA ...456","","","","",""
"Symbol","Description","Quantity","Price","Price Change $","Market Value"
"AAA","A INC","200",10.5,"$0.10","$2,100.00 "
"BBB","B INC","-5",20,"$0.10","($100.00)"
"Cash & Cash Investments","--","--","--","--","$250.25"
"Positions Total","","--","--","--","$2,250.25"
""",
    "e*trade": """Account Summary
Account,Net Account Value,Total Gain $,Total Gain %,Available For Withdrawal,Cash Purchasing Power
"Brokerage -1234",13750.25,5.00,.04,250.25,250.25

View Summary - All Positions
Filters applied:
Symbol,Security type(s),Sort by,Sort order,
,All,Symbol,Asc,

Symbol,Last Price $,Change $,Change %,Quantity,Price Paid $,Day's Gain $,Total Gain $,Total Gain %,Value $
AAA,10.50,--,--,1200.0000,9.00,.0000,1800.0000,16.6667,12600.0000
BBB,20.00,-0.04,-.20,-5.0000,21.00,.2000,5.0000,4.7619,-100.0000
VMFXX,1.00,0.00,0.00,1000.0000,1.00,.0000,.0000,.0000,1000.0000
CASH,,,,,,,,,250.25,
TOTAL,,,,,11695.00,.20,1805.00,15.43,13750.25,

Generated at Jan 31 2024 03:37 PM ET
""",
    "hand-made": "My account\nCash;1.250,25\n\nTicker;Side;Shares;Value\nEquities\nAAA;Long;1.000;10.500,00\n"
    "AAA;Long;200;2.100,00\nBBB;Short;5;100,00\n;;;12.700,00\n",
    "brackets": "symbol,units,price\nAAA,1200,10.5\nBBB,(5),20\ncash,1250.25,\nTotal,2445.25,30.5",
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_brokers_exports(write, text):
    currencies = {"AAA": "USD", "BBB": "USD"} if ",USD," in text else {}
    expected = Holdings({"AAA": 1200, "BBB": -5}, 1250.25, {"AAA": 10.5, "BBB": 20}, {}, currencies)
    assert read_holdings(write(text)) == expected


def test_zerodhas_last_traded_price_is_the_price(write):
    text = "Instrument,Qty.,Avg. cost,LTP,Invested,Cur. val,P&L,Net chg.\nAAA,10,9,10.5,90,105,15,16.67"
    assert read_holdings(write(text)) == Holdings({"AAA": 10}, None, {"AAA": 10.5})


def test_degiros_amount_counts_shares(write):
    path = write(
        "Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR\n"
        'CASH & CASH FUND & FTX CASH (EUR),,,,EUR,"-25,50","-25,50"\nA FUND,AAA,5,"12,50",EUR,"62,50","62,50"'
    )
    assert read_holdings(path) == read_holdings(path, FileFormat(shares_column="Amount"))
    assert read_holdings(path, FileFormat(shares_column="Amount")) == Holdings(
        {"AAA": 5}, None, {"AAA": 12.5}, {"EUR": -25.5}, {"AAA": "EUR"}
    )


def test_two_columns_need_no_header_and_tickers_stay_text(write):
    holdings = read_holdings(write("NA,1\n0700,2\nTRUE,3\nSUM,4\nPHP,5"))
    assert holdings == Holdings({"NA": 1, "0700": 2, "TRUE": 3, "SUM": 4, "PHP": 5}, None, {})


def test_the_share_called_cash_is_told_by_its_price(write):
    holdings = read_holdings(write("ticker,shares,price\nCASH,10,55\nCASH,300,1"))
    assert holdings == Holdings({"CASH": 10}, 300, {"CASH": 55})


def test_a_position_without_a_ticker_keeps_its_description(write):
    holdings = read_holdings(
        write("Symbol,Description,Quantity,Price,Value\n,Total Bond Trust,1000,99.5,995")
    )
    assert holdings == Holdings({"Total Bond Trust": 1000}, None, {"Total Bond Trust": 0.995})


def test_a_fund_with_total_in_its_name_is_not_a_total(write):
    holdings = read_holdings(write("Fund,Units\nVanguard Total Stock,4\nTotal Bond,6\nTotal,10"))
    assert holdings.shares == {"Vanguard Total Stock": 4, "Total Bond": 6}


def test_only_a_column_of_sides_makes_a_short(write):
    assert read_holdings(write("ticker,type,shares\nA,S,4\nB,Short,6")).shares == {"A": 4, "B": -6}
    assert read_holdings(write("ticker,side,shares\nA,S,4\nB,L,6")).shares == {"A": -4, "B": 6}


def test_other_names_are_given_by_settings(write):
    file_format = FileFormat(ticker_column="Titre", shares_column="Nombre")
    assert read_holdings(write("Titre;Nombre;Compte\nAI.PA;3;PEA"), file_format).shares == {"AI.PA": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ticker,shares\nA,1\nB,\nC,2", "line 3: 'B' has no number of shares"),
        ("ticker,shares\nA,1\nbrk.b,ten", "line 3: 'ten'"),
        ("ticker,shares\nA,1\n,5\nC,2", "line 3: has a position but no ticker"),
        ("ticker,shares\nA,1,000", "line 2: '000' stands past"),
        ("ticker,side,shares\nA,shrt,5", "neither long nor short"),
        ("ticker,weight\nA,0.5", "shares_column"),
        ("ticker,shares\n", "no positions"),
        ("ticker,shares\nCASH,$5\nCASH,¥5", "Name each currency"),
        ("ticker,shares,currency\nA,5,USD\nA,5,CAD", "line 3: A is in CAD here and in USD"),
        ("ticker,shares,value\nA,5,-50", "negative value"),
        ("Action,Symbol,Quantity\nBuy,A,5", "transactions"),
    ],
)
def test_no_position_is_dropped_or_guessed(write, text, message):
    with pytest.raises(InputError, match=message):
        read_holdings(write(text))


LOTS = """Symbol,Last Price $,Quantity,Value $
A,5.00,30,150
     01/05/2021,5.00,10,50
     11/30/2022,5.00,20,100
B,2.00,-7,-14
     --,2.00,-7,-14
CASH,,,40,
TOTAL,,,176,
"""


def test_lots_under_their_position_are_not_counted_again(write):
    holdings = read_holdings(write(LOTS))
    assert (holdings.shares, holdings.cash) == ({"A": 30, "B": -7}, 40)


def test_lots_that_do_not_add_up_are_refused(write):
    with pytest.raises(InputError, match=r"line 2.*add up to 35"):
        read_holdings(write(LOTS.replace("5.00,20", "5.00,25")))
