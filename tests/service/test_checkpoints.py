"""Books that go on from a checkpoint are those of the whole journal, whatever happens after it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from portfolio.accounting.bookkeeping import Books
from portfolio.service.accounts import checkpoints
from tests.support.broker import configure_model, following, on, statement, write_market, write_rows
from tests.support.commands import rebalancer
from tests.support.portfolios import made_up_prices, query

OPENED, WHY = "2023-05-22", ("--reason", "checked")
FILLS = "date,ticker,shares,price"


@pytest.fixture
def entered(monkeypatch):
    """The entries that the books go through."""
    entries, enter = [], Books._enter
    monkeypatch.setattr(Books, "_enter", lambda books, entry: (entries.append(entry), enter(books, entry)))
    return entries


def alike(answer, name):
    """Without the account's name, and the last digits of sums that were added in another order."""
    text = json.dumps(answer).replace(name, "NAME")
    return json.loads(text, parse_float=lambda number: round(float(number), 8))


def correct_close(day, ticker, factor):
    bars = pd.read_csv("prices.csv")
    bars.loc[(bars["ticker"] == ticker) & (bars["date"] == day), "close"] *= factor
    bars.to_csv("prices.csv", index=False)


def test_a_long_journal_is_not_gone_through_again(backend, entered):
    closes = write_market()
    configure_model(following("ann"))
    on(OPENED, "run")
    on(OPENED, "flow", "ann", 50_000)
    bought = closes.loc[OPENED:"2023-06-30", "BONDS"]
    rows = [(day.date(), "BONDS", 10, price) for day, price in bought.items()]
    on("2023-06-30", "fills", "ann", write_rows("fills.csv", FILLS, rows))
    entered.clear()
    on("2023-07-10", "run")
    worth = 50_000 + 10 * (closes.loc["2023-07-10", "BONDS"] - bought).sum()
    assert on("2023-07-10", "orders", "ann")["value"] == pytest.approx(worth)
    assert on("2023-07-10", "accounts")[0]["time_weighted_return"] == pytest.approx(worth / 50_000 - 1)
    assert [each.kind for each in entered] == ["orders"]
    # A look at an earlier day reads it whole.
    worth = 50_000 + 10 * (bought["2023-06-01"] - bought[:"2023-06-01"]).sum()
    assert on("2023-06-01", "accounts")[0]["value"] == pytest.approx(worth)


@pytest.mark.parametrize("name", ["ann", "model"])
def test_fills_and_deposits_go_on_from_a_checkpoint(backend, entered, name):
    bonds = write_market()["BONDS"]
    configure_model(following("ann"))
    on(OPENED, "run")
    on(OPENED, "flow", name, 50_000, "--reference", "first")
    on("2023-06-20", "flow", name, 700)
    rows = [(day.date(), "buy", "BONDS", 10, price, "") for day, price in bonds[OPENED:"2023-07-03"].items()]
    header = "date,type,ticker,shares,price,amount"
    on("2023-06-30", "fills", name, write_rows("fills.csv", header, rows[:-1]))
    entered.clear()
    # What they repeat lies behind the checkpoint.
    rows = [*rows[-5:], ("2023-07-03", "deposit", "", "", "", 700)]
    [booked] = on("2023-07-03", "fills", name, write_rows("fills.csv", header, rows))
    assert (len(booked["entries"]), booked["repeated"], booked["confirmed"]) == (2, 4, 1)
    assert on("2023-07-03", "flow", name, 50_000, "--reference", "first")["repeated"] == 1
    [cash] = on("2023-07-03", "flow", name, 5)["cash"].values()
    assert float(cash) == pytest.approx(50_705 - 10 * bonds[OPENED:"2023-07-03"].sum())
    assert {str(each.day) for each in entered} == {"2023-07-03"}


def test_an_own_accounts_checkpoint_rests_on_the_decisions_up_to_its_day(home, monkeypatch):
    monkeypatch.setattr(checkpoints, "ENTRIES_A_CHECKPOINT", 1)
    write_market()
    configure_model("")
    on(OPENED, "holdings", "model", statement(BONDS=100, CASH=0))
    before = query("SELECT content FROM account_checkpoint")["content"].item()
    on(OPENED, "run")
    after = query("SELECT content FROM account_checkpoint")["content"].item()
    assert json.loads(before)["prices"] != json.loads(after)["prices"]


def test_a_checkpoint_knows_the_currency_of_books_whose_prices_name_none(home, monkeypatch):
    monkeypatch.setattr(checkpoints, "ENTRIES_A_CHECKPOINT", 1)
    write_market()
    configure_model(following("ann"))
    on(OPENED, "flow", "ann", 5)
    on(OPENED, "flow", "ann", 1000, "--currency", "USD")
    refused = rebalancer("flow", "ann", 100_000, "--currency", "JPY", "--as-of", OPENED, status=2)
    assert "several currencies: JPY, USD" in refused.err


def test_a_checkpoint_outlasts_new_days_of_adjusted_closes(home, entered, monkeypatch):
    monkeypatch.setattr(checkpoints, "ENTRIES_A_CHECKPOINT", 1)
    made_up_prices(["BONDS", "STOCKS"], seed=3).to_csv("prices.csv")
    configure_model(following("ann"))
    config = Path("rebalancer.toml")
    config.write_text(config.read_text().replace("add_dividends = true", ""))
    on("2023-01-31", "holdings", "ann", statement(BONDS=100, STOCKS=100, CASH=0))
    on(OPENED, "flow", "ann", 5)
    entered.clear()
    on("2023-06-30", "run")
    assert entered == []


def test_a_corrected_close_changes_the_returns_behind_a_checkpoint(home, monkeypatch):
    monkeypatch.setattr(checkpoints, "ENTRIES_A_CHECKPOINT", 1)
    bonds = write_market()["BONDS"]
    configure_model(following("ann"))
    on(OPENED, "holdings", "ann", statement(BONDS=100, CASH=0))
    on("2023-05-31", "flow", "ann", 1, "--kind", "interest")
    assert len(query("SELECT * FROM account_checkpoint")) == 1
    correct_close(OPENED, "BONDS", 1.004)
    on("2023-06-01", "run")
    growth = (100 * bonds["2023-06-01"] + 1) / (100 * bonds[OPENED] * 1.004)
    assert on("2023-06-01", "accounts")[0]["time_weighted_return"] == pytest.approx(growth - 1)


@pytest.mark.parametrize("seed", range(2))
def test_twins_with_and_without_checkpoints_get_the_same_answers(home, monkeypatch, seed):
    monkeypatch.setattr(checkpoints, "ENTRIES_A_CHECKPOINT", 1)
    replace = checkpoints.replace_checkpoints
    monkeypatch.setattr(
        checkpoints,
        "replace_checkpoints",
        lambda session, new: replace(session, {name: each for name, each in new.items() if name == "kept"}),
    )
    closes, random = write_market(), np.random.default_rng(seed)
    configure_model(following("kept", "whole"))

    def both(day, command, *arguments):
        dated = ("--as-of", day) if day else ()
        done = [
            rebalancer(command, name, *arguments, *dated, "--json", status=None) for name in ("kept", "whole")
        ]
        kept, whole = (each.json if each.out else " ".join(each.err.split()) for each in done)
        assert alike(kept, "kept") == alike(whole, "whole")
        return kept

    on(OPENED, "run")
    both(OPENED, "holdings", statement(STOCKS=100, BONDS=300, OTHER=5, CASH=9000))
    steps = [
        "orders",
        "import",
        "orders",
        "late fill",
        "withdrawal",
        "reversal",
        "correction",
        "dividend",
        "import",
        "fill",
        "fill beside an import",
        "deposit",
    ]
    days = [str(day.date()) for day in closes.loc["2023-06-13":].index[::7]]
    assert len(days) >= len(steps)
    for before, day, step in zip([OPENED, *days], days, random.permutation(steps), strict=False):
        if step == "correction":
            correct_close(before, "BONDS", 1.002)
        rebalancer("run", "--as-of", day, status=None)
        if step in ("import", "fill beside an import"):
            held = both(day, "holdings")
            shares = {each["ticker"]: each["shares"] + int(random.integers(2)) for each in held["positions"]}
            both(day, "holdings", statement(**shares, CASH=round(held["cash"])), "--accept", *WHY)
        if "fill" in step:
            traded_on = before if step == "late fill" else day
            rows = [(traded_on, "BONDS", 3, closes.loc[traded_on, "BONDS"])]
            both(day, "fills", write_rows("fills.csv", FILLS, rows))
        elif step == "deposit":
            both(day, "flow", 400)
        elif step == "reversal":
            both(None, "reverse", both(before, "flow", 77)["entries"][0], *WHY)
        elif step in ("withdrawal", "dividend"):
            both(
                day,
                "flow",
                *((-12_000,) if step == "withdrawal" else (90, "--kind", step, "--ticker", "BONDS")),
            )
        if step in ("orders", "withdrawal"):
            both(day, "orders")
        both(day, "holdings")
    journals = query("SELECT * FROM account_journal").drop(columns="created_at", errors="ignore").astype(str)
    kept, whole = (
        sorted(map(repr, own.drop(columns="account").to_numpy().tolist()))
        for _, own in journals.groupby("account")
    )
    assert kept == whole
    assert list(query("SELECT account FROM account_checkpoint")["account"]) == ["kept"]
