"""Reconciliation, the journal's promises, stored orders and returns, through the commands."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
from sqlalchemy import text

from portfolio.errors import StorageError
from portfolio.store.database import open_database
from tests.support.accounts import DAY, brief
from tests.support.broker import (
    DIVIDEND,
    DIVIDEND_DAY,
    SPLIT_DAY,
    configure_model,
    following,
    journal_sums,
    on,
    statement,
    write_market,
    write_rows,
)
from tests.support.commands import rebalancer
from tests.support.portfolios import all_rows, configure, query, track

NEXT, WHY = "2023-02-01", ("--reason", "checked")
FILLS = "date,ticker,shares,price,fee"


@pytest.fixture
def closes(home):
    configure_model(following("ann", "bob"))
    return write_market()


def shares_of(report):
    return {row["ticker"]: row["shares"] for row in report["positions"] if row["shares"]}


def test_shorts_that_are_unsigned_or_left_out_are_refused_and_stop_the_orders(prices):
    configure('mandate = "market_neutral"')
    weights = pd.Series(on(DAY, "run")[0]["decision"]["weights"])
    held = (weights * 193e6 / prices.loc[DAY]).round().dropna()
    unsigned, longs = held.abs(), held[held > 0]
    assert "flipped" in on(DAY, "holdings", "core", statement(**unsigned, CASH=193e6), status=1)
    on(DAY, "holdings", "core", statement(**held, CASH=193e6))
    for wrong, words in ((unsigned, "flipped"), (longs, "missing")):
        said = on(NEXT, "holdings", "core", statement(**wrong, CASH=193e6), status=1)
        assert all(f"{name}: expected {count:,.0f}" in said for name, count in held[held < 0].items())
        assert words in said
        assert "does not reconcile" in on(NEXT, "orders", "core", status=1)
    on(NEXT, "holdings", "core", statement(**held, CASH=193e6))
    assert sum(order["value"] for order in on(NEXT, "orders", "core")["orders"]) < 10e6


def test_half_the_money_leaves_and_the_breach_makes_a_rebalance_due(at_100):
    keys = 'objective = "fixed"\nweights = { A = 1, C = 0.3, B = -0.3 }\nmandate = "long_short"\n'
    configure(keys + "guards = { max_gross = 2 }")
    on(DAY, "run")
    on(NEXT, "holdings", "core", statement(A=1000, C=300, B=-300, CASH=0))
    assert on("2023-02-02", "run")[0]["outcome"] == "unchanged"
    poorer = statement(A=1000, C=300, B=-300, CASH=-50_000)
    assert "cash: expected 0, found -50,000" in on("2023-02-03", "holdings", "core", poorer, status=1)
    on("2023-02-03", "flow", "core", -50_000)
    assert "max_gross" in on("2023-02-03", "holdings", "core", poorer)["breaches"][0]
    assert on("2023-02-03", "run")[0]["decision"]["trigger"] == "guard"
    assert {order["action"] for order in on("2023-02-03", "orders", "core")["orders"]} == {
        "sell",
        "buy_to_cover",
    }
    assert on("2023-02-06", "run")[0]["outcome"] == "unchanged"


def test_an_account_that_is_never_traded_shows_its_own_return(at_100):
    on(DAY, "holdings", "core", statement(A=90, CASH=1000))
    for day in (DAY, "2023-12-28"):
        on(day, "run")
    [summary] = on("2023-12-28", "accounts")
    own = (90 * at_100.loc["2023-12-28", "A"] + 1000) / 10_000 - 1
    assert [summary["time_weighted_return"], summary["money_weighted_return"]] == pytest.approx([own, own])
    assert summary["shortfall"] == pytest.approx(track()["value"].iloc[-1] - 1 - own)
    assert "off its targets" in rebalancer("holdings", "core", "--as-of", "2023-12-28").out


def test_other_accounts_never_change_the_model(closes):
    on(DAY, "run")
    on(NEXT, "run")
    tables = ("track_day", "decision", "target_weight", "holdings_import")
    before = all_rows()
    on(NEXT, "holdings", "ann", statement(OTHER=50, CASH=10))
    assert ("sell", "OTHER", 50) in brief(on(NEXT, "orders", "ann"))
    assert all(all_rows()[name] == before[name] for name in tables)
    # The job fetches what only an account holds, and a fault in the list of accounts stops no model.
    on("2023-02-10", "run")
    value = query("SELECT value FROM account_overview")["value"].item()
    assert value == pytest.approx(50 * closes.loc["2023-02-10", "OTHER"] + 10)
    configure_model(top='accounts_file = "absent.csv"\n')
    [report] = on("2023-02-28", "run")
    assert (report["outcome"], "absent.csv" in report["message"]) == ("published", True)


def test_the_database_keeps_amounts_exact_and_refuses_to_change_them(backend, closes):
    for amount in ("0.1", "0.2", "123456789012.000000000001"):
        on(DAY, "flow", "ann", amount)
    for change in ("UPDATE journal_entry SET kind = 'fee'", "DELETE FROM journal_entry") + (
        ("TRUNCATE journal_entry",)
        if backend == "postgres"
        else ("INSERT OR REPLACE INTO journal_entry SELECT * FROM journal_entry",)
    ):
        database = open_database()
        with pytest.raises(StorageError, match="only appended to"), database.write() as session:
            session.connection().execute(text(change))
        database.close()
    rebalancer("reverse", "ann", 2, *WHY)
    assert journal_sums(query) == {"ann": {"CASH": Decimal("123456789012.100000000001")}}
    assert "already" in rebalancer("reverse", "ann", 2, *WHY, status=1).err


def test_orders_keep_their_ids_and_fills_count_once_whichever_file_comes_first(closes):
    on(DAY, "run")
    on(DAY, "flow", "ann", 100_000, "--reference", "wire 1")
    made = on(DAY, "orders", "ann")
    assert on(DAY, "flow", "ann", 100_000, "--reference", "wire 1")["repeated"] == 1
    assert on(DAY, "orders", "ann") == on(DAY, "orders", "--all")["accounts"][0] == made
    assert [order["order_id"] for order in made["orders"]] == ["ann-2-1", "ann-2-2"]
    on(NEXT, "run")
    assert "what became of the orders" in on(NEXT, "orders", "ann", status=1)

    bought, price = made["orders"][0]["shares"] - 10, closes.loc[NEXT, "STOCKS"]
    cash = Decimal(100_000) - bought * Decimal(str(price)) - 2
    assert "no order" in on(NEXT, "holdings", "ann", statement(STOCKS=bought + 11, CASH=cash), status=1)
    report = on(NEXT, "holdings", "ann", statement(STOCKS=bought, CASH=cash))
    assert [each["explanation"] for each in report["differences"]] == ["partly filled", "a small difference"]
    on(NEXT, "fills", "ann", write_rows("fills.csv", FILLS, [(NEXT, "STOCKS", bought, price, 2)]))
    assert on(NEXT, "holdings", "ann")["differences"] == []
    assert journal_sums(query) == {"ann": {"STOCKS": bought, "CASH": cash}}
    before = all_rows()
    assert on(NEXT, "fills", "ann", "fills.csv")[0]["repeated"] == 1
    assert on(NEXT, "holdings", "ann", "positions.csv")["already_imported"]
    assert all_rows() == before


def test_a_changed_ruling_rebooks_its_split_and_no_later_import_counts_it_again(home):
    closes = write_market(lists_split=False)
    configure_model(following("ann"))
    on("2023-05-31", "run")
    on("2023-05-31", "holdings", "ann", statement(STOCKS=100, BONDS=100, CASH=0))
    rebalancer("run", "--as-of", "2023-06-30", status=None)
    rebalancer("prices", "split", "STOCKS", SPLIT_DAY, "2:1", "--unadjusted", *WHY)
    true = statement(STOCKS=300, BONDS=100, CASH=0)
    assert "expected 200, found 300" in on("2023-06-30", "holdings", "ann", true, status=1)
    on("2023-06-30", "holdings", "ann", true, "--accept", *WHY)
    rebalancer("prices", "split", "STOCKS", SPLIT_DAY, "3:1", *WHY)
    for _ in range(2):
        rebalancer("run", "--as-of", DIVIDEND_DAY, status=None)
    assert journal_sums(query) == {"ann": {"STOCKS": 300, "BONDS": 100, "CASH": 100 * DIVIDEND}}
    entries = rebalancer("journal", "ann", "--json").json
    left = [
        each["kind"] for each in entries if each["derived"] and not (each["reverses"] or each["reversed_by"])
    ]
    assert sorted(left) == ["dividend", "opening", "split"]
    first, last = closes.loc["2023-05-31"], closes.loc[DIVIDEND_DAY]
    growth = (3 * last["STOCKS"] + last["BONDS"] + float(DIVIDEND)) / (first["STOCKS"] + first["BONDS"])
    assert on(DIVIDEND_DAY, "accounts", "ann")[0]["time_weighted_return"] == pytest.approx(growth - 1)


def test_a_dividend_is_not_spent_before_it_is_paid_and_the_brokers_own_replaces_it(closes):
    on("2023-08-31", "holdings", "ann", statement(BONDS=10_000, CASH=0))
    on(DIVIDEND_DAY, "run")
    assert on(DIVIDEND_DAY, "orders", "ann", "--cash-only")["orders"] == []
    assert journal_sums(query)["ann"]["CASH"] == 4375
    on("2023-09-20", "flow", "ann", "3718.75", "--kind", "dividend", "--ticker", "BONDS")
    assert journal_sums(query)["ann"]["CASH"] == Decimal("3718.75")


def test_a_brokers_dividend_replaces_only_the_last_one_before_it(closes):
    bars = pd.read_csv("prices.csv")
    bars.loc[(bars["ticker"] == "BONDS") & (bars["date"] == "2023-08-14"), "dividend"] = 0.25
    bars.to_csv("prices.csv", index=False)
    on("2023-08-01", "holdings", "ann", statement(BONDS=10_000, CASH=0))
    for amount in (4375, -600):
        on("2023-09-20", "flow", "ann", amount, "--kind", "dividend", "--ticker", "BONDS")
    assert journal_sums(query)["ann"]["CASH"] == 2500 + 4375 - 600


def test_a_flow_counts_once_although_the_brokers_file_has_it_too(closes):
    on(DAY, "flow", "ann", 5000)
    first, second = ("2023-01-30", "deposit", 5000), ("2023-02-06", "deposit", 5000)
    for rows, cash in (([first], 5000), ([second], 10_000), ([first, second], 10_000)):
        on("2023-02-06", "fills", "ann", write_rows("cash.csv", "date,type,amount", rows))
        assert journal_sums(query) == {"ann": {"CASH": cash}}


def test_a_withdrawal_that_has_not_left_yet_reconciles_and_is_not_invested_again(closes):
    on(DAY, "run")
    on(DAY, "flow", "ann", 50_000)
    on(DAY, "flow", "ann", -20_000)
    for day in (NEXT, "2023-02-03"):
        report = on(day, "holdings", "ann", statement(CASH=50_000))
        assert [each["explanation"] for each in report["differences"]] == ["a withdrawal has not left yet"]
    assert on("2023-02-03", "orders", "ann")["value"] == 30_000
    assert "no flow explains it" in on("2023-02-21", "holdings", "ann", statement(CASH=50_000), status=1)
    assert on("2023-02-06", "holdings", "ann", statement(CASH=30_000))["differences"] == []
    assert "no flow explains it" in on("2023-02-07", "holdings", "ann", statement(CASH=50_000), status=1)


def test_reversing_what_an_import_confirmed_stops_the_orders_until_it_is_accepted(closes):
    on(DAY, "run")
    on(DAY, "flow", "ann", 1000)
    on(DAY, "flow", "ann", 9000)
    on(DAY, "holdings", "ann", statement(CASH=10_000))
    rebalancer("reverse", "ann", 2, *WHY)
    assert "no longer explains" in on(DAY, "orders", "ann", status=1)
    assert "needs a reason" in on(DAY, "holdings", "ann", "positions.csv", "--accept", status=2)
    assert on(DAY, "holdings", "ann", "positions.csv", "--accept", *WHY)["net_flows"] == 10_000
    assert on(DAY, "orders", "ann")["value"] == 10_000


def test_reversing_an_import_of_the_own_account_restores_the_track_record(at_100):
    on(DAY, "run")
    on("2023-02-10", "run")
    before = track()
    on("2023-02-07", "holdings", "core", statement(A=100, CASH=0))
    assert track()["value"].iloc[-1] != before["value"].iloc[-1]
    rebalancer("reverse", "core", 1, *WHY)
    pd.testing.assert_frame_equal(track(), before)
    assert journal_sums(query) == {}


def test_a_file_of_several_accounts_is_not_merged_and_one_refusal_stops_no_other(closes):
    configure_model(following("ann", keys='number = "U1"') + following("bob"))
    header = "account,ticker,shares"
    write_rows("both.csv", header, [("U1", "BONDS", 5), ("U1", "CASH", 1), ("bob", "CASH", 700)])
    assert "all accounts at once" in on(DAY, "holdings", "model", "both.csv", status=2)
    assert shares_of(on(DAY, "holdings", "ann", "both.csv")) == {"BONDS": 5}
    assert [each["outcome"] for each in on(DAY, "holdings", "--all", "both.csv")] == ["unchanged", "imported"]
    write_rows("both.csv", header, [("U1", "CASH", 1), ("bob", "CASH", "700.10")])
    done = on(DAY, "holdings", "--all", "both.csv", status=1)
    assert [each["outcome"] for each in done] == ["refused", "imported"]
    on(DAY, "run")
    made = on(DAY, "orders", "--all", "--output", "orders.csv", status=1)
    assert (list(made["refused"]), set(pd.read_csv("orders.csv")["account"])) == (["ann"], {"bob"})
    write_rows("both.csv", header, [("U9", "CASH", 1)])
    assert "'U9'" in on(DAY, "holdings", "--all", "both.csv", status=2)


def test_guards_apply_to_the_orders_but_not_to_investing_cash(closes):
    configure_model(following("ann", "bob"), model="guards = { max_turnover = 0.2 }")
    on(DAY, "run")
    on(DAY, "holdings", "ann", statement(BONDS=1000, CASH=0))
    on(DAY, "holdings", "bob", statement(BONDS=10, CASH=90_000))
    assert list(on(DAY, "orders", "--all", status=1)["refused"]) == ["ann"]
    assert "above guards.max_turnover = 0.2" in on(DAY, "orders", "ann", status=1)
    assert on(DAY, "orders", "ann", "--accept", *WHY) == on(DAY, "orders", "ann")


def test_inside_its_bands_an_account_only_trades_for_its_flows(closes):
    configure_model(following("ann", keys="bands = { absolute = 0.05 }"))
    on(DAY, "run")
    held = (pd.Series({"STOCKS": 63_000, "BONDS": 37_000}) / closes.loc[DAY]).dropna().round()
    on(DAY, "holdings", "ann", statement(**held, CASH=0))
    assert on(DAY, "orders", "ann")["orders"] == []
    deposit = on(DAY, "flow", "ann", 2000)["entries"][0]
    first = on(DAY, "orders", "ann")
    assert [order[:2] for order in brief(first)] == [("buy", "BONDS")]
    rebalancer("reverse", "ann", deposit, *WHY)
    on(DAY, "flow", "ann", -2000)
    second = on(DAY, "orders", "ann")
    assert ([order[:2] for order in brief(second)], second["replaces"]) == (
        [("sell", "STOCKS")],
        first["entry"],
    )
    assert "more than ann is worth" in on(DAY, "flow", "ann", -200_000, status=1)


def test_an_account_with_much_unpriced_gets_no_orders(closes):
    on(DAY, "run")
    rows = [("BONDS", 10, ""), ("PRIVATE", 100, 500), ("CASH", 0, "")]
    on(DAY, "holdings", "ann", write_rows("positions.csv", "ticker,shares,price", rows))
    assert "has no good price on 2023-01-31 (PRIVATE)" in on(DAY, "orders", "ann", status=1)


def test_an_import_of_many_accounts_names_the_positions_that_are_not_valued(closes):
    rows = [("ann", "BONDS", 10), ("ann", "OLDFUND", 5), ("ann", "CASH", 0), ("bob", "CASH", 10)]
    file = write_rows("positions.csv", "account,ticker,shares", rows)
    assert "traded: OLDFUND in ann." in rebalancer("holdings", "--all", file, "--as-of", DAY).err
    assert "traded: OLDFUND in ann." in rebalancer("accounts", "--as-of", DAY).err
    assert [each["unvalued"] for each in on(DAY, "holdings", "--all", file)] == [["OLDFUND"], []]


@pytest.mark.parametrize(
    ("row", "money", "held"),
    [
        (("sell", "OLDFUND", 100, 50, ""), 5000, {}),
        (("buy", "OLDFUND", 10, 50, ""), -500, {"OLDFUND": 110}),
        (("dividend", "OLDFUND", "", "", 300), 300, {"OLDFUND": 100}),
        (("buy", "NEWFUND", 10, 50, ""), -500, {"OLDFUND": 100, "NEWFUND": 10}),
    ],
)
def test_the_cash_of_a_position_without_a_price_is_no_return(closes, row, money, held):
    on(DAY, "holdings", "ann", statement(BONDS=100, OLDFUND=100, CASH=1000))
    on(NEXT, "fills", "ann", write_rows("fills.csv", "date,type,ticker,shares,price,amount", [(NEXT, *row)]))
    report = on(NEXT, "holdings", "ann", statement(BONDS=100, **held, CASH=1000 + money))
    before, after = 100 * closes.loc[[DAY, NEXT], "BONDS"] + 1000
    returns = [report["time_weighted_return"], report["money_weighted_return"]]
    assert returns == pytest.approx([after / before - 1] * 2)
    assert report["net_flows"] == pytest.approx(before + money)
    said = rebalancer("attribution", "ann", "--by", "ticker").out
    assert "costs +0.00%" in " ".join(said.split())


@pytest.mark.parametrize(
    ("ticker", "shares", "words"),
    [("BONDZ", 10, "Entry 3 trades BONDZ, which has no price"), ("BONDS", -250, "which leaves -225 BONDS")],
)
def test_a_mistyped_fill_stops_the_orders_until_it_is_reversed(closes, ticker, shares, words):
    on(DAY, "run")
    on(DAY, "holdings", "ann", statement(BONDS=25, CASH=10_000))
    fills = write_rows("fills.csv", FILLS, [(NEXT, ticker, shares, closes.loc[NEXT, "BONDS"], 0)])
    assert words in on(NEXT, "fills", "ann", fills)[0]["problem"]
    assert words in on(NEXT, "orders", "ann", status=1)
    rebalancer("reverse", "ann", "3", *WHY)
    assert {order["action"] for order in on(NEXT, "orders", "ann")["orders"]} == {"buy"}


def test_a_short_that_the_broker_confirms_is_covered(closes):
    on(DAY, "run")
    on(DAY, "holdings", "ann", statement(OTHER=-5, CASH=10_000))
    assert on(DAY, "orders", "ann")["orders"][0]["action"] == "buy_to_cover"


def test_an_account_is_valued_and_earns_in_its_own_currency(home):
    closes = write_market()
    rates = pd.Series(
        [1.0 + row / 2000 + row % 2 / 500 for row in range(len(closes))], closes.index, name="EURUSD"
    )
    rates.to_csv("fx.csv")
    write_rows("instruments.csv", "ticker,currency", [(ticker, "USD") for ticker in closes])
    files = 'instruments = "instruments.csv"\nfx = "fx.csv"'
    configure_model(following("ann", keys='currency = "EUR"'), model='base_currency = "USD"', prices=files)
    on(DAY, "holdings", "ann", statement(BONDS=100, CASH=1000))
    on("2023-03-01", "run")
    report = on("2023-03-01", "holdings", "ann")
    worth = 100 * closes["BONDS"] / rates + 1000
    assert (report["cash_by_currency"], report["value"]) == (
        {"EUR": 1000},
        pytest.approx(worth["2023-03-01"]),
    )
    assert report["time_weighted_return"] == pytest.approx(worth["2023-03-01"] / worth[DAY] - 1)
    assert 0 <= on("2023-03-01", "orders", "ann")["cash_after"] < 150


@pytest.mark.parametrize(
    ("listed", "words"),
    [
        ("account,portfolio\nann,modle", "Did you mean 'model'"),
        ("account,portfolio,cash_reserv\nann,model,0.1", "Did you mean 'cash_reserve'"),
        ("account,portfolio,cash_reserve\nann,model,2", "Write 2% as 0.02"),
        ("account,portfolio,cash_reserve\nann,model,#REF!", "is no number"),
        ("account,portfolio\nann,model\nann,model", "listed twice"),
        ("account,portfolio,number\nann,model,U1\nbob,model,u1", "also names the account ann"),
    ],
)
def test_a_mistake_in_the_list_of_accounts_is_named(home, listed, words):
    Path("accounts.csv").write_text(listed)
    configure_model(top='accounts_file = "accounts.csv"\n')
    assert words in on(DAY, "accounts", status=2)


HISTORY = "date,type,ticker,shares,price,amount"


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_what_several_kinds_of_export_tell_counts_once(closes, order):
    on(DAY, "flow", "ann", 100_000)
    price = Decimal(str(closes.loc[NEXT, "STOCKS"]))
    whole = [(NEXT, "buy", "STOCKS", 50, price, ""), ("2023-02-03", "deposit", "", "", "", 700)]
    parts = [(NEXT, "buy", "STOCKS", 20, price + 3, "", 1), (NEXT, "buy", "STOCKS", 30, price - 2, "", 2)]
    files = [
        write_rows("orders.csv", HISTORY, whole),
        write_rows(
            "parts.csv", f"{HISTORY},trade id", [*parts, ("2023-02-06", "deposit", "", "", "", 700, 3)]
        ),
        write_rows("own.csv", f"{HISTORY},id", [(*row, f"x{at}") for at, row in enumerate(whole)]),
    ]
    for at in order * 2:
        on("2023-02-06", "fills", "ann", files[at])
        assert journal_sums(query) == {"ann": {"STOCKS": 50, "CASH": 100_700 - 50 * price}}
    # The same once more, under a new id of an export that has told of the first, is another trade.
    on("2023-02-06", "fills", "ann", write_rows("own.csv", f"{HISTORY},id", [(*whole[0], "x9")]))
    assert journal_sums(query)["ann"]["STOCKS"] == 100


def test_trades_that_two_exports_or_one_id_give_differently_are_refused(closes):
    on(DAY, "flow", "ann", 100_000)
    price = closes.loc[NEXT, "STOCKS"]

    def fills(ids, *rows, status=0):
        file = write_rows(
            "fills.csv", f"date,ticker,shares,price,{ids}", [(NEXT, "STOCKS", *row) for row in rows]
        )
        return on(NEXT, "fills", "ann", file, status=status)

    fills("id", (10, price, "a"), (10, price, "a"))
    assert journal_sums(query)["ann"]["STOCKS"] == 10
    assert "reference of entry 2" in fills("id", (10, price + 1, "a"), status=1)
    assert "trades +12 STOCKS" in fills("trade id", (12, price, 7), status=1)
    assert fills("trade id", (10, price, 7))[0]["confirmed"] == 1
    rebalancer("reverse", "ann", 2, *WHY)
    fills("trade id", (10, price, 7))
    assert journal_sums(query)["ann"]["STOCKS"] == 10


def test_rows_that_are_alike_in_two_parts_of_an_account_both_count(closes):
    configure_model(following("ann", keys='number = ["U1", "U2"]'))
    rows = [(number, DAY, "deposit", 500) for number in ("U1", "U2")]
    for some in (rows[:1], rows, rows):
        on(DAY, "fills", "ann", write_rows("cash.csv", "account,date,type,amount", some))
    assert journal_sums(query) == {"ann": {"CASH": 1000}}


def test_a_flow_that_the_brokers_file_already_had_needs_a_reference(closes):
    on(DAY, "fills", "ann", write_rows("cash.csv", "date,type,amount", [(DAY, "deposit", 500)]))
    assert "Entry 1, from the broker's file" in on(DAY, "flow", "ann", 500, status=1)
    on(DAY, "flow", "ann", 500, "--reference", "another")
    on(NEXT, "flow", "ann", 500)
    assert journal_sums(query) == {"ann": {"CASH": 1500}}


@pytest.mark.parametrize("ticker", ["bonds", "BODNS"])
def test_a_dividend_under_a_mistyped_ticker_is_refused(closes, ticker):
    on("2023-08-31", "holdings", "ann", statement(BONDS=10_000, CASH=0))
    assert "'BONDS'" in on(
        "2023-09-20", "flow", "ann", 4375, "--kind", "dividend", "--ticker", ticker, status=2
    )


def test_a_position_that_nobody_prices_counts_as_one_of_average_size(closes):
    on(DAY, "run")
    on(DAY, "holdings", "ann", statement(BONDS=10, STOCKS=10, PRIVATE=100, CASH=0))
    assert "33% of ann has no good price" in on(DAY, "orders", "ann", status=1)
    rows = [("BONDS", 10, ""), ("STOCKS", 10, ""), ("PRIVATE", 100, 0.01), ("CASH", 0, "")]
    on(DAY, "holdings", "ann", write_rows("positions.csv", "ticker,shares,price", rows))
    assert "PRIVATE" in on(DAY, "orders", "ann")["not_traded"]


def test_a_first_import_with_one_short_unsigned_is_refused(at_100):
    configure('objective = "fixed"\nweights = { A = 1, C = -0.3, B = -0.3 }\nmandate = "long_short"\n')
    on(DAY, "run")
    said = on(DAY, "holdings", "core", statement(A=1000, B=-300, C=300, CASH=60_000), status=1)
    assert ("C: expected" in said, "B: expected" in said) == (True, False)
    on(DAY, "holdings", "core", statement(A=1000, B=-300, C=20, CASH=28_000))


def test_a_basket_needs_the_brokers_number_and_an_unpriced_position_may_be_foreign(closes):
    write_rows("instruments.csv", "ticker,currency", [(ticker, "USD") for ticker in closes])
    keys = {"model": 'base_currency = "USD"', "prices": 'instruments = "instruments.csv"'}
    configure_model(following("ann"), **keys)
    on(DAY, "run")
    rows = [("ASML", 2, 600, "EUR"), ("CASH", 50_000, "", "USD")]
    on(DAY, "holdings", "ann", write_rows("positions.csv", "ticker,shares,price,currency", rows))
    basket = ("orders", "ann", "--output", "basket.csv", "--layout", "ibkr")
    assert "'ann' is none" in on(DAY, *basket, status=2)
    configure_model(following("ann", keys='number = "U12"'), **keys)
    on(DAY, *basket)
    assert set(pd.read_csv("basket.csv")["Account"]) == {"U12"}


def test_ids_that_a_spreadsheet_has_rounded_neither_merge_trades_nor_repeat_them(closes):
    on(DAY, "flow", "ann", 100_000)
    trade = (NEXT, "STOCKS", 10, closes.loc[NEXT, "STOCKS"], 1)
    for ids in (["1.23457E+11"] * 2, [123456789012, 123456789013]):
        on(NEXT, "fills", "ann", write_rows("fills.csv", f"{FILLS},id", [(*trade, each) for each in ids]))
        assert journal_sums(query)["ann"]["STOCKS"] == 20


def test_a_withdrawal_that_waits_for_a_sale_does_not_lever_the_return(closes):
    bonds = closes["BONDS"]
    on(DAY, "holdings", "ann", statement(BONDS=100, CASH=0))
    on(NEXT, "flow", "ann", -int(98 * bonds[NEXT]))
    on("2023-02-02", "run")
    waiting = on("2023-02-02", "accounts")[0]["time_weighted_return"]
    assert waiting == pytest.approx(bonds["2023-02-02"] / bonds[DAY] - 1)
    sale = ("2023-02-03", "BONDS", -100, bonds["2023-02-03"], 0)
    on("2023-02-06", "fills", "ann", write_rows("fills.csv", FILLS, [sale]))
    paid = on("2023-02-06", "accounts")[0]["time_weighted_return"]
    assert paid == pytest.approx(bonds["2023-02-03"] / bonds[DAY] - 1)


def test_the_models_return_says_where_it_ends_when_the_account_is_valued_later(closes):
    on(DAY, "run")
    on(DAY, "flow", "ann", "1000")
    on(NEXT, "run")
    later = ("holdings", "ann", statement(CASH=1000), "--as-of", "2023-02-03")
    assert f"% up to {NEXT}." in rebalancer(*later).out
    on("2023-02-03", "run")
    assert " up to " not in rebalancer(*later).out


def test_status_names_a_missed_run_and_an_account_that_gets_no_orders(closes):
    on(DAY, "run")
    on(DAY, "flow", "ann", "1000")
    on(NEXT, "holdings", "ann", statement(CASH=50), status=1)
    said = rebalancer("status").out
    assert "The run that was due at 2023-02-01" in said
    assert "ann: ann does not reconcile" in said


def test_raising_cash_alone_may_not_leave_the_gross_exposure_above_its_guard(at_100):
    keys = 'objective = "fixed"\nweights = { A = 1, C = 0.3, B = -0.3 }\nmandate = "long_short"\n'
    configure(keys + 'guards = { max_gross = 1.7 }\n[accounts.ann]\nportfolio = "core"')
    on(DAY, "run")
    on(DAY, "holdings", "ann", statement(A=1000, C=300, B=-300, CASH=0))
    on(DAY, "flow", "ann", -5000)
    assert "guard" not in on(DAY, "orders", "ann", "--cash-only")["note"]
    on(DAY, "flow", "ann", -35_000)
    # Longs of 90,000 and shorts of 30,000, in an account of 60,000.
    breach = "Gross exposure is 200.0%, above guards.max_gross = 1.7."
    assert breach in on(DAY, "orders", "ann", "--cash-only", status=1)
    assert breach in on(DAY, "orders", "ann", "--cash-only", "--accept", *WHY)["note"]
    assert "guard" not in on(DAY, "orders", "ann")["note"]


@pytest.mark.parametrize(("cash", "drift"), [(0, 0), (25_000, 0.2), (-20_000, 0.25)])
def test_drift_is_the_share_of_the_value_that_must_be_bought_or_sold(home, cash, drift):
    closes = write_market().loc["2023-01-31"]
    configure_model(following("ann", "bob"))
    on("2023-01-31", "run")
    held = {"STOCKS": 60_000 / closes["STOCKS"], "BONDS": 40_000 / closes["BONDS"]}
    assert on("2023-01-31", "holdings", "ann", statement(**held, CASH=cash))["drift"] == pytest.approx(
        drift, abs=1e-9
    )
    assert on("2023-01-31", "holdings", "bob", "--cash", 500)["drift"] == pytest.approx(1)
