import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from portfolio.store.database import open_database
from portfolio.store.tables import SQLModel
from tests.support.commands import COMMAND, rebalancer
from tests.support.portfolios import all_rows, configure, made_up_prices, write_prices
from tests.support.servers import POSTGRES_PASSWORD, free_port, pgbouncer, postgres_program, wait_for


@pytest.fixture
def used(backend):
    configure()
    write_prices(made_up_prices())
    rebalancer("run", "--as-of", "2023-01-31")
    rebalancer("run", "--as-of", "2023-02-28")


def test_the_migrations_build_exactly_the_tables_in_the_code(backend):
    with open_database().read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []


def test_a_database_from_a_newer_release_is_refused_untouched(used):
    already_open = open_database()
    before = all_rows()
    with already_open.write() as session:
        version = session.connection().scalar(text("SELECT version_num FROM alembic_version"))
        session.connection().execute(text("UPDATE alembic_version SET version_num = '9999'"))
    for command in (
        ["run", "--as-of", "2023-03-31"],
        ["status"],
        ["migrate"],
        ["freeze", "--all", "--reason", "x"],
    ):
        assert "newer release" in rebalancer(*command, status=1).err
    with already_open.write() as session:
        assert session.connection().scalar(text("SELECT version_num FROM alembic_version")) == "9999"
        session.connection().execute(text("UPDATE alembic_version SET version_num = :old"), {"old": version})
    assert all_rows() == before


def test_a_backup_restores_whole_and_the_job_carries_on(used, backend, home, request, monkeypatch):
    before = all_rows()
    if backend == "sqlite":
        rebalancer("backup", "backup.db")
        assert "already exists" in rebalancer("backup", "backup.db", status=2).err
        monkeypatch.setenv("REBALANCER_HOME", str(Path.cwd()))
        Path("backup.db").rename("rebalancer.db")
    else:
        assert "pg_dump" in rebalancer("backup", "backup.db", status=2).err
        source, target = (
            os.environ["REBALANCER_DATABASE_URL"],
            request.getfixturevalue("postgres").new_database(),
        )
        subprocess.run(
            [postgres_program("pg_dump"), "--format=custom", "--file=backup.dump", source], check=True
        )
        restore = [postgres_program("pg_restore"), "--no-owner", "--single-transaction", f"--dbname={target}"]
        subprocess.run([*restore, "backup.dump"], check=True)
        monkeypatch.setenv("REBALANCER_DATABASE_URL", target)
    assert all_rows() == before
    rebalancer("replay", "core", "--all")
    assert rebalancer("run", "--as-of", "2023-03-31", "--json").json[0]["decision"]["id"] == 3


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://user:{password}@127.0.0.1:{port}/db",
        "postgresql://user@127.0.0.1:{port}/db?password={password}",
        "postgresql://user:{password}@127.0.0.1:port/db",
        "postgresql://user:x@{password}@127.0.0.1:{port}/db",
        "postgresql://user:x/{password}@127.0.0.1:{port}/db",
        "mysql://user:{password}@127.0.0.1:{port}/db",
        "host=127.0.0.1 password={password}",
    ],
)
def test_no_error_shows_the_password(home, monkeypatch, caplog, address):
    configure()
    write_prices(made_up_prices())
    monkeypatch.setenv("REBALANCER_DATABASE_URL", address.format(password="hunter2", port=free_port()))
    for command in (["run", "--as-of", "2023-01-31"], ["status"], ["metrics"]):
        result = rebalancer(*command, status=None)
        assert result.status or command == ["metrics"]
        assert "hunter2" not in result.out + result.err + caplog.text


def test_nothing_stored_holds_the_password(used):
    assert POSTGRES_PASSWORD not in str(all_rows())


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "rebalancer.db").write_text("notes " * 100)
    assert "not a database" in rebalancer("status", status=1).err
    assert (home / "rebalancer.db").read_text() == "notes " * 100


def test_reading_does_not_wait_for_a_writer(used, backend, home):
    with open_database().write("portfolio core") as session:
        session.connection().execute(text("DELETE FROM track_day"))
        assert rebalancer("status", "--json").json[0]["value"] is not None


def test_writers_that_name_their_locks_in_another_order_do_not_deadlock(home, postgres, monkeypatch):
    monkeypatch.setenv("REBALANCER_DATABASE_URL", postgres.new_database())
    waiting = text(
        "SELECT count(*) FROM pg_locks JOIN pg_database ON database = oid "
        "WHERE NOT granted AND datname = current_database()"
    )

    def write(*locks):
        with database.write(*locks):
            pass

    with closing(open_database()) as database, ThreadPoolExecutor() as threads:
        with database.write("B", "a") as session:
            writers = [threads.submit(write, *locks) for locks in (("B", "a"), ("a", "B"))]
            wait_for(lambda: session.scalar(waiting) == 2, "both writers")
        assert [writer.exception() for writer in writers] == [None, None]


def test_the_job_and_its_readers_work_through_a_pooler_in_transaction_mode(home, postgres, monkeypatch):
    configure(second="", third="")
    write_prices(made_up_prices())
    with pgbouncer(postgres) as port:
        address = postgres.new_database().replace(f":{postgres.port}/", f":{port}/")
        monkeypatch.setenv("REBALANCER_DATABASE_URL", address)
        monkeypatch.setenv("REBALANCER_READER_PASSWORD", "reads")
        for day, workers in (("2023-01-31", 1), ("2023-02-28", 1), ("2023-03-31", 2)):
            reports = rebalancer("run", "--as-of", day, "--workers", workers, "--json").json
            assert [each["outcome"] for each in reports] == ["published"] * 3
        assert "rebalancer_database_up 1" in rebalancer("metrics").out
        rebalancer("replay", "core", "--all")
        rebalancer("grant-reader")


def test_only_their_owner_can_read_the_database_its_log_and_a_backup(home):
    home.mkdir(mode=0o755)
    earlier = os.umask(0o022)
    try:
        with open_database().write():
            rebalancer("backup", "backup.db")
            files = [*home.glob("rebalancer.db*"), Path("backup.db")]
            modes = {file.name: file.stat().st_mode & 0o777 for file in files}
    finally:
        os.umask(earlier)
    names = ["rebalancer.db", "rebalancer.db-wal", "rebalancer.db-shm", "backup.db"]
    assert modes == dict.fromkeys(names, 0o600)


def test_a_backup_that_runs_out_of_room_leaves_nothing_and_can_be_tried_again(home):
    rebalancer("migrate")
    (folder := Path("backups")).mkdir()
    full = subprocess.run(
        [*COMMAND, "backup", folder / "today.db"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert (full.returncode, "Cannot copy" in full.stderr, list(folder.iterdir())) == (2, True, [])
    rebalancer("backup", folder / "today.db")
    assert [file.name for file in folder.iterdir()] == ["today.db"]
    assert "No such file" in rebalancer("backup", "absent/today.db", status=2).err
