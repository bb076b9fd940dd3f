"""A database of every release opens whole. The rows are first read as that release left them."""

import json
import math
import os
import shutil
import sqlite3
import struct
from contextlib import closing
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import psycopg
import pytest
from sqlalchemy import MetaData, column, create_engine, select, table, text

from portfolio.store.address import database_url
from tests.support.broker import journal_sums, on, statement
from tests.support.commands import rebalancer
from tests.support.monitoring import webhook
from tests.support.portfolios import query, track

RELEASES = sorted(dump.parent for dump in (Path(__file__).parent / "releases").glob("*/sqlite.sql"))
BAR_COLUMNS = ["revision_id", "instrument_id", "day", "total_return", "close", "volume", "split"]


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def restored(request, backend, home):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    dump = Path(f"{backend}.sql").read_text()
    if backend == "sqlite":
        home.mkdir()
        with closing(sqlite3.connect(home / "rebalancer.db")) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(os.environ["REBALANCER_DATABASE_URL"]) as connection:
            connection.execute(dump)
    engine = create_engine(database_url())
    yield engine
    engine.dispose()


def only(releases):
    return pytest.mark.parametrize("restored", releases, ids=lambda release: release.name, indirect=True)


def columns_by_table(engine):
    schema = MetaData()
    schema.reflect(engine, only=lambda name, _: name != "alembic_version")
    return {name: found.columns.keys() for name, found in schema.tables.items()}


def rows(engine, name, columns):
    with engine.connect() as connection:
        return sorted(connection.execute(select(table(name, *map(column, columns)))), key=repr)


def packed_bars(engine):
    """As the database gives the table `bar`: a day is text on SQLite."""
    bars = set()
    for revision, names, packed in rows(engine, "bar_pack", ["revision_id", "facts", "bars"]):
        for instrument, days, *values in struct.iter_unpack(f"<ii{len(names.split())}d", packed):
            known = dict(zip(names.split(), values, strict=True))
            facts = [known.get(name, math.nan) for name in ("total_return", "close", "volume", "split")]
            day = date(1970, 1, 1) + timedelta(days)
            day = day.isoformat() if engine.name == "sqlite" else day
            bars.add((revision, instrument, day, *(None if math.isnan(fact) else fact for fact in facts)))
    return bars


def test_this_release_has_a_fixture():
    assert version("portfolio-rebalancer") in [release.name for release in RELEASES]


def test_every_stored_value_survives_and_the_job_carries_on(restored):
    tables = columns_by_table(restored)
    stored = {name: rows(restored, name, columns) for name, columns in tables.items()}
    assert all(stored.values())
    assert {"published", "superseded", "proposed"} <= {decision.status for decision in stored["decision"]}

    rebalancer("migrate")
    assert {name: rows(restored, name, columns) for name, columns in tables.items()} == stored

    assert packed_bars(restored) == {tuple(bar) for bar in rows(restored, "bar", BAR_COLUMNS)}
    view = rows(restored, "current_target_weights", ["portfolio", "ticker", "weight", "frozen"])
    assert [(row.portfolio, row.ticker) for row in view if row.frozen] == [("core", "D")]
    for name in ("core", "neutral"):
        latest = max(
            row.id for row in stored["decision"] if (row.portfolio, row.status) == (name, "published")
        )
        targets = {row.ticker: row.weight for row in stored["target_weight"] if row.decision_id == latest}
        assert rebalancer("weights", name, "--json").json["weights"] == targets
        assert {row.ticker: row.weight for row in view if row.portfolio == name} == targets
        rebalancer("replay", name, "--all")

    record = track()["value"]
    reports = rebalancer("run", "--as-of", "2023-02-10", "--json").json
    outcomes = {report["portfolio"]: report["outcome"] for report in reports}
    assert outcomes == dict.fromkeys(outcomes, "unchanged") | {"core": "published", "neutral": "proposed"}
    assert track()["value"].iloc[:-1].tolist() == record.tolist()
    assert packed_bars(restored) == {tuple(bar) for bar in rows(restored, "bar", BAR_COLUMNS)}
    orders = rebalancer("orders", "core", "--as-of", "2023-02-10", "--json").json
    assert (orders["holdings_of"], list(orders["not_traded"])) == ("2023-02-07", ["D"])


def test_a_stored_import_opens_the_journal_and_the_next_one_is_reconciled_with_it(restored):
    [stored] = rows(restored, "holdings_import", ["day", "cash", "shares", "prices"])
    shares, closes = (json.loads(each) if isinstance(each, str) else each for each in stored[2:])
    report = on(stored.day, "holdings", "core")
    assert {row["ticker"]: row["shares"] for row in report["positions"] if row["shares"]} == shares
    assert report["value"] == pytest.approx(stored.cash + sum(shares[name] * closes[name] for name in shares))
    on("2023-02-10", "run", "core")
    assert journal_sums(query)["core"] == shares | {"CASH": stored.cash}
    flipped = statement(**shares | {"A": -shares["A"], "CASH": 9000})
    assert "flipped" in on("2023-02-10", "holdings", "core", flipped, status=1)
    assert on("2023-02-10", "holdings", "core", statement(**shares, CASH=stored.cash))["differences"] == []


@only(RELEASES[1:])
def test_an_account_its_users_and_a_waiting_message_carry_on(restored, monkeypatch):
    closes = pd.read_csv("prices.csv").pivot(index="date", columns="ticker", values="adj_close")
    shares = pd.Series({"A": 50, "F": 30})
    # Of twenty small deposits, the first was reversed. Each of the two fills cost a fee of 1.
    cash = 20_000 + sum(range(102, 121)) - shares @ closes.loc["2023-02-06", shares.index] - 2

    on("2023-02-10", "run", "funds")
    report = on("2023-02-10", "holdings", "savings")
    assert {row["ticker"]: row["shares"] for row in report["positions"]} == shares.to_dict()
    assert report["value"] == pytest.approx(cash + shares @ closes.loc["2023-02-10", shares.index], abs=0.005)
    assert {order["side"] for order in on("2023-02-10", "orders", "savings")["orders"]} == {"buy"}
    rebalancer("replay", "funds", "--all")
    # F was renamed after the last day of prices.
    assert rebalancer("weights", "funds", "--json").json["weights"] == {"A": 0.6, "G": 0.4}
    assert [(user["name"], user["role"]) for user in rebalancer("users", "list", "--json").json] == [
        ("reader", "viewer")
    ]
    with webhook(lambda body: [body]) as (address, received):
        monkeypatch.setenv("DESK_ADDRESS", address.replace("http", "json"))
        rebalancer("notifications", "send")
    assert ["funds" in message["title"] for message in received] == [True]


@only(RELEASES[:1])
def test_a_replay_that_differs_under_later_rules_says_so(restored):
    """The second ticker is given no group, which an earlier release let pass under group limits."""
    with restored.begin() as connection:
        number, settings, inputs = connection.execute(
            text("SELECT id, settings, inputs FROM decision WHERE portfolio = 'core' ORDER BY id")
        ).first()
        settings, inputs = (
            json.loads(each) if isinstance(each, str) else each for each in (settings, inputs)
        )
        inputs["references"]["groups"] = dict.fromkeys(
            inputs["universe"][::2] + inputs["universe"][3::2], "all"
        )
        changed = {
            "settings": json.dumps(settings | {"group_bounds": {"all": [0, 1]}}),
            "inputs": json.dumps(inputs),
        }
        connection.execute(
            text("UPDATE decision SET settings = :settings, inputs = :inputs WHERE id = :id"),
            changed | {"id": number},
        )
    said = " ".join(rebalancer("replay", "core", "--decision", number, status=1).out.split())
    assert "because it was made under the rules of an earlier release" in said
    assert "without a group" in said
