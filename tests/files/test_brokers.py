"""Accounts, fills and order files, with made-up values in brokers' layouts."""

# ruff: noqa: E501

import io
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from portfolio.errors import InputError
from portfolio.files import FileFormat
from portfolio.files.fills import read_cash_entries, read_fills
from portfolio.files.holdings import read_positions
from portfolio.files.layouts import flex
from portfolio.files.listing import Listing
from portfolio.files.order_files import write_orders
from tests.files.test_holdings import EXPORTS

WORLD = "IE0000000011"
LISTINGS = {
    "WRLD.AS": Listing(isin=WORLD),
    "WRLX.DE": Listing(isin=WORLD),
    "WRLD.L": Listing("GBX", isin=WORLD),
    "SAN": Listing("USD", isin="US0000000022"),
}
FLEX = f"""<FlexQueryResponse queryName="q" type="AF"><FlexStatements count="2">
<FlexStatement accountId="U1" fromDate="20240102" toDate="20240131">
<AccountInformation currency="EUR"/><NewSection><Thing a="1"/></NewSection>
<CashReport><CashReportCurrency currency="BASE_SUMMARY" endingCash="999"/>
<CashReportCurrency currency="EUR" endingCash="100.123456789"/><CashReportCurrency currency="USD" endingCash="-5.10"/></CashReport>
<OpenPositions>
<OpenPosition accountId="U1" symbol="WRLX" isin="{WORLD}" currency="EUR" position="10.5" markPrice="80" side="Long" levelOfDetail="SUMMARY" newField="x"/>
<OpenPosition accountId="U1" symbol="WRLX" isin="{WORLD}" currency="EUR" position="10.5" markPrice="80" side="Long" levelOfDetail="LOT"/>
</OpenPositions>
<Trades>
<Trade symbol="WRLX" isin="{WORLD}" assetCategory="STK" currency="EUR" tradeID="7" dateTime="20240105;101500" quantity="10.5" tradePrice="79.9" proceeds="-838.95" ibCommission="-1.25" ibCommissionCurrency="USD" taxes="-0.5" notes="ZZ" orderReference="4-1" levelOfDetail="EXECUTION"/>
<Order symbol="WRLX" quantity="10.5" tradePrice="79.9"/><Lot symbol="WRLX" quantity="10.5"/>
<Trade symbol="EUR.USD" assetCategory="CASH" currency="USD" tradeID="8" dateTime="2024-01-08, 09:00:00" quantity="-100" tradePrice="1.1" proceeds="110" ibCommission="-2" ibCommissionCurrency="EUR" levelOfDetail="EXECUTION"/>
</Trades>
<CashTransactions><CashTransaction type="Deposits/Withdrawals" currency="EUR" amount="1000" dateTime="20240103" transactionID="1"/>
<CashTransaction type="Withholding Tax" symbol="SAN" currency="USD" amount="-0.30" dateTime="20240110;202000" transactionID="2"/></CashTransactions>
</FlexStatement>
<FlexStatement accountId="U2" fromDate="20240102" toDate="20240131"><AccountInformation currency="CHF"/>
<CashReport><CashReportCurrency currency="BASE_SUMMARY" endingCash="7"/></CashReport><OpenPositions/></FlexStatement>
</FlexStatements></FlexQueryResponse>"""


def by_account(path, **keys):
    return {each.account: (each.shares, each.cash) for each in read_positions(path, **keys)}


@pytest.mark.parametrize(
    ("export", "first", "second", "cash"),
    [
        ("fidelity", "123", "456", "1300.25"),
        ("schwab, two accounts", "Individual ...123", "Roth_IRA ...456", "1000"),
    ],
)
def test_accounts_are_not_merged(write, export, first, second, cash):
    assert by_account(write(EXPORTS[export])) == {
        first: ({"AAA": 1000}, {None: Decimal(cash)}),
        second: ({"AAA": 200, "BBB": -5}, {None: Decimal("1250.25") - Decimal(cash)}),
    }


def test_a_row_of_no_account_is_refused_among_several(write):
    with pytest.raises(InputError, match="line 4: names no account"):
        read_positions(write("account,ticker,shares\nx,A,1\ny,A,2\n,CASH,5"))


def test_every_digit_is_kept_in_the_right_account(write):
    generator = np.random.default_rng(0)
    rows = [
        (f"00{generator.integers(3)}", generator.choice(["A", "B", "CASH"]), Decimal(int(digits)) / 10**9)
        for digits in generator.integers(-(10**18), 10**18, 90)
    ]
    text = "".join(
        f"{account};{name};{count:,f}\n".translate({44: ".", 46: ","}) for account, name, count in rows
    )
    for account, (shares, cash) in by_account(write(f"account;ticker;shares\n{text}")).items():
        for name, count in (shares | {"CASH": cash[None]}).items():
            assert count == sum(row[2] for row in rows if row[:2] == (account, name))


@pytest.mark.parametrize(
    ("row", "in_use", "ticker"),
    [
        (f"X,{WORLD},GBP", (), "WRLD.L"),
        (f"WRLX,{WORLD},EUR", (), "WRLX.DE"),
        (f"{WORLD},,EUR", ["WRLD.AS"], "WRLD.AS"),
    ],
)
def test_an_isin_finds_its_listing(write, row, in_use, ticker):
    path = write(f"symbol,isin,currency,shares\n{row},3")
    assert by_account(path, tickers=in_use, listings=LISTINGS)[None][0] == {ticker: 3}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"X,{WORLD},EUR", "could be any of"),
        (f"X,{WORLD},CHF", "listing in CHF"),
        ("SAN,FR0000000033,EUR", "another"),
    ],
)
def test_a_listing_is_never_guessed(write, row, message):
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        read_positions(write(f"symbol,isin,currency,shares\n{row},3"), listings=LISTINGS)


def test_bank_sweeps_are_cash_and_certificates_are_not(write):
    text = "Symbol,Description,Quantity,Value\nQACDS,BANK DEPOSIT SWEEP,10,\nMMDA1,FDIC INSURED DEPOSIT ACCOUNT,20,20\n12345X,BANK DEPOSIT CD 5% 2030,1000,999"
    assert by_account(write(text)) == {None: ({"12345X": 1000}, {None: 30})}


def test_a_dutch_degiro_export_and_a_trading_212_pie(write):
    degiro = f'Product,Symbool/ISIN,Aantal,Slotkoers,Lokale waarde,,Waarde in EUR\nW,{WORLD},3,"5,50",GBP,"16,50","19,00"'
    assert by_account(write(degiro), listings=LISTINGS)[None][0] == {"WRLD.L": 3}
    (pie,) = read_positions(write("Slice,Name,Value,Owned quantity\nA,A Inc,9,0.25\nTotal,My pie,9,-"))
    assert (pie.shares, pie.prices) == ({"A": Decimal("0.25")}, {})


ACTIVITY = """Statement,Header,Field Name,Field Value
Account Information,Header,Field Name,Field Value
Account Information,Data,Account,U1
Open Positions,Header,Asset Category,Currency,Symbol,Quantity,Close Price
Open Positions,Data,Stocks,USD,A,100,5
Open Positions,Data,Stocks,USD,A,60,5
Open Positions,Data,Stocks,USD,A,40,5
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee
Trades,Data,Order,Stocks,USD,A,"2024-01-05, 10:00:00",-3,5,15,-1
Trades,Data,ClosedLot,Stocks,USD,A,2023-01-05,3,4,,
Trades,SubTotal,,Stocks,USD,A,,-3,,15,-1
"""


def test_an_activity_statements_lots_count_once_without_their_marks(write):
    path = write(ACTIVITY + ACTIVITY.replace("U1", "U2"))
    assert by_account(path) == {"U1": ({"A": 100}, {}), "U2": ({"A": 100}, {})}
    assert [(fill.account, fill.shares, fill.cash) for fill in read_fills(path)] == [
        (account, -3, {"USD": 14}) for account in ("U1", "U2")
    ]
    with pytest.raises(InputError, match="A is listed 3 times"):
        read_positions(write(ACTIVITY.replace(",40,", ",45,")))


def test_an_activity_statements_cash(write):
    sections = """Deposits & Withdrawals,Header,Currency,Settle Date,Description,Amount
Deposits & Withdrawals,Data,USD,2024-01-02,Electronic Fund Transfer,5000
Deposits & Withdrawals,Data,Total,,,5000
Dividends,Header,Currency,Date,Description,Amount
Dividends,Data,USD,2024-01-10,A(US0000000011) Cash Dividend USD 0.25 per Share (Ordinary Dividend),25
Dividends,Data,Total in EUR,,,23
Withholding Tax,Header,Currency,Date,Description,Amount,Code
Withholding Tax,Data,USD,2024-01-10,A(US0000000011) Cash Dividend USD 0.25 per Share - US Tax,-3.75,
Fees,Header,Subtitle,Currency,Date,Description,Amount
Fees,Data,Other Fees,EUR,2024-01-11,Market data,-1.5
Fees,Data,Total,,,,-1.5
"""
    found = read_cash_entries(write(ACTIVITY + sections), listings={"A.L": Listing(isin="US0000000011")})
    assert [
        (each.account, each.day.day, each.kind, each.ticker, each.amount, each.currency) for each in found
    ] == [
        ("U1", 2, "flow", None, 5000, "USD"),
        ("U1", 10, "dividend", "A.L", 25, "USD"),
        ("U1", 10, "dividend", "A.L", -3.75, "USD"),
        ("U1", 11, "fee", None, -1.5, "EUR"),
    ]


def test_a_plain_table_of_cash_is_signed_by_its_kinds(write):
    path = write("date,type,amount\n2024-01-02,Deposit,10\n2024-01-03,withdrawal,4\n2024-01-04,fee,1")
    assert [(each.kind, each.amount) for each in read_cash_entries(path)] == [
        ("flow", 10),
        ("flow", -4),
        ("fee", -1),
    ]
    assert read_fills(path) == []


def test_flex_positions(write):
    dated_lots = FLEX.replace('levelOfDetail="SUMMARY"', "").replace(
        'levelOfDetail="LOT"', 'openDateTime="20240105"'
    )
    for text in (FLEX, dated_lots):
        assert by_account(write(text, "flex.xml"), listings=LISTINGS) == {
            "U1": ({"WRLX.DE": 10.5}, {"EUR": Decimal("100.123456789"), "USD": Decimal("-5.1")}),
            "U2": ({}, {"CHF": 7}),
        }
    assert read_positions(write(FLEX, "flex.txt"))[0].day == date(2024, 1, 31)


def test_flex_fills_and_cash(write):
    path = write(FLEX, "flex.xml")
    purchase, exchange = read_fills(path, listings=LISTINGS)
    assert (purchase.account, purchase.day, purchase.ticker) == ("U1", date(2024, 1, 5), "WRLX.DE")
    assert (purchase.broker_id, purchase.order_id, purchase.fees) == ("7", "4-1", {"USD": 1.25, "EUR": 0.5})
    assert purchase.cash == {"EUR": Decimal("-839.45"), "USD": -1.25}
    assert (exchange.ticker, exchange.shares, exchange.cash) == ("", 0, {"EUR": -102, "USD": 110})
    assert [(each.kind, each.ticker, each.amount) for each in read_cash_entries(path)] == [
        ("flow", None, 1000),
        ("dividend", "SAN", Decimal("-0.3")),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + FLEX, "document type"),
        ("<FlexQueryResponse>" + "<a>" * 99, "nests"),
        ('<FlexQueryResponse a="' + "x" * 4_000_000, "too long"),
        (" " * 5_000_001, "limit"),
        (FLEX[:900], "not whole"),
        (
            "<FlexStatementResponse><Status>Fail</Status></FlexStatementResponse>",
            "message of the Flex service",
        ),
        (FLEX.replace("OpenPositions", "Other"), "no Open Positions"),
        (FLEX.replace("20240131", "03/04/2024"), "day_first"),
    ],
    ids=range(8),
)
def test_faulty_xml_is_refused(write, monkeypatch, text, message):
    monkeypatch.setattr(flex, "MAX_XML_BYTES", 5_000_000)
    with pytest.raises(InputError, match=message):
        read_positions(write(text, "flex.xml"))


PLAIN = "date,ticker,side,shares,price,currency,fee\n2024-01-05,A,buy,3,250.50,GBX,\n2024-01-05,A,buy,3,250.50,GBX,\n2024-01-08,B,sell short,2,10.10,USD,1.05\n"


def test_a_plain_table_of_fills_keeps_its_keys_in_a_longer_export(write):
    fills = read_fills(write(PLAIN))
    assert [(fill.shares, fill.cash) for fill in fills[1:]] == [
        (3, {"GBP": Decimal("-7.52")}),
        (-2, {"USD": Decimal("19.15")}),
    ]
    keys = [fill.key for fill in fills]
    longer = read_fills(pd.read_csv(io.StringIO(PLAIN + "2024-01-09,B,cover,2,9,USD,1")))
    assert len(set(keys)) == 3
    assert [fill.key for fill in longer[:3]] == keys


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("buy,3", "buy,-3", "purchase"),
        ("sell short", "transfer", "neither"),
        ("10.10", "", "no price"),
        ("USD", "XYZ", "currency"),
        ("2024-01-08", "soon", "not a date"),
        ("price", "cost", "price_column"),
    ],
)
def test_no_fill_is_guessed(write, old, new, message):
    with pytest.raises(InputError, match=message):
        read_fills(write(PLAIN.replace(old, new)), FileFormat())


def test_trading_212_settles_in_the_accounts_currency(write):
    path = write(
        "Action,Time,Ticker,No. of shares,Price / share,Currency (Price / share),Total,Currency (Total),Currency conversion fee,Currency (Currency conversion fee)\n"
        "Withdrawal,2024-01-04 10:00:00,,,,,-5.00,EUR,,\nLimit buy,2024-01-05 15:00:00.123,A,2,55,USD,100.15,EUR,0.15,EUR\n"
    )
    (fill,) = read_fills(path)
    assert (fill.currency, fill.fees, fill.cash) == (
        "USD",
        {"EUR": Decimal("0.15")},
        {"EUR": Decimal("-100.15")},
    )
    assert [(each.kind, each.amount, each.currency) for each in read_cash_entries(path)] == [
        ("flow", -5, "EUR")
    ]


ORDERS = pd.DataFrame(
    {
        "ticker": ["BRK-B", "WRLD.L"],
        "side": ["sell", "buy"],
        "shares": [100.0, 0.00001],
        "price": [400, 5.5],
        "currency": ["USD", "GBP"],
    }
    | {
        "account": ["=x", "isa"],
        "broker_account": ["U1", "U2"],
        "isin": [None, WORLD],
        "order_id": ["4-1", "4-2"],
    }
)


def written(orders, layout):
    write_orders(orders, file := io.StringIO(), layout)
    return file.getvalue().splitlines()


def test_the_basket():
    assert written(ORDERS, "ibkr") == [
        "Action,Quantity,Symbol,SecType,Exchange,Currency,TimeInForce,OrderType,Account,OrderRef",
        "SELL,100,BRK B,STK,SMART,USD,DAY,MKT,U1,4-1",
        "BUY,0.00001,WRLD,STK,SMART,GBP,DAY,MKT,U2,4-2",
    ]
    assert len(written(ORDERS[:0], "ibkr")) == 1
    with pytest.raises(InputError, match="currency of BRK-B"):
        written(ORDERS.assign(currency=[None, "GBP"]), "ibkr")


def test_the_order_file_reads_back_as_fills(write):
    lines = written(ORDERS, "rebalancer")
    assert lines[1] == "BRK-B,sell,100,400.0,,,,,USD,'=x,,,4-1"
    fills = read_fills(write("\n".join(lines)), day=date(2024, 1, 5))
    assert [(fill.shares, fill.order_id) for fill in fills] == [(-100, "4-1"), (Decimal("0.00001"), "4-2")]
