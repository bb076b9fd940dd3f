"""Real processes, killed and crowded. REBALANCER_KILL_POINTS=50 gives the full sweep."""

import multiprocessing
import os
import random
import signal
from collections import Counter
from datetime import date
from itertools import chain, pairwise
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from tests.support.broker import following, journal_sums, write_rows
from tests.support.commands import rebalancer, rebalancer_process
from tests.support.faults import import_and_die, run_and_die, run_together
from tests.support.portfolios import all_rows, configure, query, track
from tests.support.servers import POSTGRES_PASSWORD, Postgres, free_port

KILL_POINTS = int(os.environ.get("REBALANCER_KILL_POINTS", "6"))
DAY = date(2023, 2, 28)
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["tests.support.faults"])


def in_process(target, *arguments):
    process = PROCESSES.Process(target=target, args=(dict(os.environ), *arguments))
    process.start()
    return process


def decisions():
    return query(
        "SELECT as_of, status, count(ticker) AS tickers, sum(weight) AS total "
        "FROM decision LEFT JOIN target_weight ON id = decision_id GROUP BY id ORDER BY id"
    )


def assert_whole(stored):
    assert stored[["status", "tickers"]].to_numpy().tolist() == [["published", 8]] * len(stored)
    assert stored["total"].to_numpy() == pytest.approx(1)


def test_a_killed_run_leaves_a_whole_decision_or_none_and_the_next_succeeds(
    backend, prices, request, monkeypatch, tmp_path
):
    def from_nothing(attempt):
        monkeypatch.setenv("REBALANCER_HOME", str(tmp_path / f"home{attempt}"))
        if backend == "postgres":
            monkeypatch.setenv("REBALANCER_DATABASE_URL", request.getfixturevalue("postgres").new_database())

    configure("execution_lag = 0")
    days = [date(2023, 1, 31), DAY]
    points = PROCESSES.Value("i", 0)
    in_process(run_and_die, days, None, points).join()
    expected = track()["value"].to_numpy()
    survivors = Counter()
    # One point in each equal stretch, from the first migration to the last write.
    edges = [points.value * part // KILL_POINTS for part in range(KILL_POINTS + 1)]
    for attempt, (low, high) in enumerate(pairwise(edges)):
        from_nothing(attempt)
        victim = in_process(run_and_die, days, random.Random(attempt).randrange(low, high), points)
        victim.join()
        assert victim.exitcode == -signal.SIGKILL
        left = decisions()
        assert_whole(left)
        survivors[len(left)] += 1
        for day in days[max(len(left) - 1, 0) :]:
            rebalancer("run", "--as-of", day)
        assert len(decisions()) == 2
        assert_whole(decisions())
        assert track()["value"].to_numpy() == pytest.approx(expected, abs=1e-12)
    assert survivors[0]
    assert survivors[1]


def test_a_killed_import_leaves_all_of_it_or_none(backend, prices):
    """The accounts follow two portfolios, and one of them is a portfolio's own."""
    configure(model="")
    with Path("rebalancer.toml").open("a") as configuration:
        configuration.write(following("ann", "bob"))
    rebalancer("run", "--as-of", DAY)
    points = PROCESSES.Value("i", 0)

    def die_importing(names, fatal_point):
        write_rows(
            "positions.csv",
            "account,ticker,shares",
            [(name, *each) for name in names for each in held.items()],
        )
        victim = in_process(import_and_die, DAY, fatal_point, points)
        victim.join()
        assert victim.exitcode == -signal.SIGKILL

    held, names = {"A": 1000, "B": 2000, "CASH": 5}, ("ann", "bob", "core")
    for cash in (5, 6):
        held["CASH"] = cash
        die_importing(names, None)
    last, before = points.value, all_rows()
    held["CASH"] = 7
    # Spread over the import, and then at each of its last points until it has committed.
    for point in chain(range(last // KILL_POINTS, last, last // KILL_POINTS), range(last, 2 * last)):
        die_importing(names, point)
        if all_rows() != before:
            break
    assert point > last
    assert journal_sums(query) == dict.fromkeys(names, held)
    assert len(query("SELECT * FROM holdings_import")) == 3


def test_eight_runs_at_once_make_one_decision(backend, prices):
    for count, day in enumerate([date(2023, 1, 31), DAY], start=1):
        barrier, outcomes = PROCESSES.Barrier(8), PROCESSES.Queue()
        for process in [in_process(run_together, day, barrier, outcomes) for _ in range(8)]:
            process.join()
        assert Counter(outcomes.get(timeout=5) for _ in range(8)) == {"published": 1, "unchanged": 7}
        assert len(decisions()) == count
        assert_whole(decisions())
    assert query("SELECT count(*) AS n FROM bar")["n"][0] == prices.loc[: str(DAY)].size


@pytest.mark.parametrize("statement", ["INSERT INTO track_day", "INSERT INTO decision", "INSERT INTO run"])
def test_postgres_stopping_in_mid_run_leaves_no_decision(prices, monkeypatch, statement):
    def stop_there(_connection, _cursor, sql, *_):
        if sql.startswith(statement):
            server.stop()

    with Postgres() as server:
        monkeypatch.setenv("REBALANCER_DATABASE_URL", server.new_database())
        rebalancer("run", "--as-of", "2023-01-31")
        event.listen(Engine, "after_cursor_execute", stop_there)
        try:
            failed = rebalancer("run", "--as-of", DAY, status=1)
        finally:
            event.remove(Engine, "after_cursor_execute", stop_there)
        assert "Cannot use the Postgres database" in failed.err
        assert POSTGRES_PASSWORD not in failed.err
        server.start()
        assert len(decisions()) == 1
        rebalancer("run", "--as-of", DAY)
        assert len(decisions()) == 2
        assert_whole(decisions())


def test_with_prefect_unreachable_nothing_is_run(backend, prices):
    failed = rebalancer_process(
        "run", "--as-of", DAY, status=1, PREFECT_API_URL=f"http://127.0.0.1:{free_port()}/api"
    )
    assert "cannot be reached" in failed.err
    assert decisions().empty
    rebalancer("run", "--as-of", DAY)
    assert len(decisions()) == 1
