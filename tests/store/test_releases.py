"""A database of every release opens whole. The rows are first read as that release left them."""

import os
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import MetaData, column, create_engine, select, table

from portfolio.store.address import database_url
from tests.support.commands import rebalancer
from tests.support.portfolios import track

RELEASES = sorted(dump.parent for dump in (Path(__file__).parent / "releases").glob("*/sqlite.sql"))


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


def columns_by_table(engine):
    schema = MetaData()
    schema.reflect(engine, only=lambda name, _: name != "alembic_version")
    return {name: found.columns.keys() for name, found in schema.tables.items()}


def rows(engine, name, columns):
    with engine.connect() as connection:
        return sorted(connection.execute(select(table(name, *map(column, columns)))), key=repr)


def test_this_release_has_a_fixture():
    assert version("portfolio-rebalancer") in [release.name for release in RELEASES]


def test_every_stored_value_survives_and_the_job_carries_on(restored):
    tables = columns_by_table(restored)
    stored = {name: rows(restored, name, columns) for name, columns in tables.items()}
    assert all(stored.values())
    assert {"published", "superseded", "proposed"} <= {decision.status for decision in stored["decision"]}

    rebalancer("migrate")
    assert {name: rows(restored, name, columns) for name, columns in tables.items()} == stored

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
    assert [report["outcome"] for report in reports] == ["published", "proposed"]
    assert track()["value"].iloc[:-1].tolist() == record.tolist()
    orders = rebalancer("orders", "core", "--as-of", "2023-02-10", "--json").json
    assert (orders["holdings_of"], list(orders["not_traded"])) == ("2023-02-07", ["D"])
