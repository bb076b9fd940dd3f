"""One run over many portfolios: what they share, what is let go, and where they can be worked on."""

import gc
import json
import sys
from collections import Counter
from pathlib import Path

import pytest

from portfolio.allocation.result import Allocation
from portfolio.market.data import MarketData
from portfolio.service.loading import LoadedPortfolio
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.track_record.posting import TrackRecordTail
from portfolio.service.workspace import Workspace
from portfolio.store import bars
from tests.support.commands import rebalancer, rebalancer_process
from tests.support.portfolios import TICKERS, configure, query
from tests.support.servers import POSTGRES_PASSWORD, background, free_port

DAYS = ("2023-01-31", "2023-02-28")
OTHERS = {
    "few": f"tickers = {TICKERS[:3]}\nexpanding = true",
    "neutral": f'tickers = {TICKERS[2:]}\nmandate = "market_neutral"\nrequire_approval = true',
    "broken": f"tickers = {TICKERS}\nmax_weight = 0.01",
}
VENDOR = """
import json, pandas as pd
def closes(tickers, start, end):
    with open("asked", "a") as asked:
        print(json.dumps([tickers, str(end)]), file=asked)
    return pd.read_parquet("prices.parquet")[tickers]
"""


def outcomes(result):
    return {report["portfolio"]: report["outcome"] for report in result.json}


def everything_decided():
    weights = query(
        "SELECT portfolio, as_of, status, ticker, weight FROM decision JOIN target_weight ON id = decision_id"
    )
    return (
        weights.astype({"as_of": str})
        .set_index(["portfolio", "as_of", "status", "ticker"])["weight"]
        .to_dict()
    )


@pytest.fixture
def one_by_one(prices, monkeypatch, tmp_path):
    """What the portfolios decide when each is run alone, on a database of its own."""
    configure(f"tickers = {TICKERS}", **OTHERS)
    decided = {}
    for name in ("core", *OTHERS):
        with monkeypatch.context() as alone:
            alone.setenv("REBALANCER_DATABASE_URL", f"sqlite:///{tmp_path / name}.db")
            for day in DAYS:
                rebalancer("run", name, "--as-of", day, status=None)
            decided |= everything_decided()
    return decided


def run_both_days(*arguments, command=rebalancer):
    for day in DAYS:
        result = command("run", "--as-of", day, "--json", *arguments, status=1)
        assert outcomes(result) == {
            "core": "published",
            "few": "published",
            "neutral": "proposed",
            "broken": "failed",
        }
        assert "caps total" in result.json[-1]["message"]
    assert query("SELECT count(*) n FROM run")["n"][0] == 8


def test_each_price_is_asked_for_and_read_once_and_the_answers_are_those_of_each_alone(
    backend, one_by_one, monkeypatch
):
    Path("vendor.py").write_text(VENDOR)
    configure(f"tickers = {TICKERS}", source='source = "vendor:closes"', **OTHERS)
    read, select_packs = [], bars._select_packs
    monkeypatch.setattr(
        bars, "_select_packs", lambda session, ids: read.extend(ids) or select_packs(session, ids)
    )

    run_both_days()

    assert everything_decided() == pytest.approx(one_by_one, abs=1e-9)
    asked = [json.loads(line) for line in Path("asked").read_text().splitlines()]
    assert sorted((day, ticker) for tickers, day in asked for ticker in tickers) == [
        (day, ticker) for day in DAYS for ticker in TICKERS
    ]
    assert max(Counter(read).values()) == len(DAYS)


def test_an_exchange_that_has_closed_does_not_bring_in_anothers_unfinished_day(prices):
    configure('tickers = ["A", "B"]', paris='tickers = ["C", "D"]\ncalendar = "XPAR"')
    requests = [RunRequest(name, prices.index[row].date()) for name, row in (("core", 270), ("paris", 271))]
    Job(Workspace.open()).run(requests)
    last_days = query("SELECT last_day FROM instrument ORDER BY ticker")["last_day"].tolist()
    assert last_days == [f"{prices.index[row]:%Y-%m-%d}" for row in (270, 270, 271, 271)]


def test_a_month_end_loads_and_posts_once_and_keeps_nothing_of_a_finished_portfolio(prices, monkeypatch):
    configure(**{f"p{number}": "" for number in range(5)})
    rebalancer("run", "--as-of", DAYS[0])
    calls = Counter()
    for name in ("load", "post"):
        real = getattr(TrackRecordTail, name)
        monkeypatch.setattr(
            TrackRecordTail, name, lambda *given, n=name, f=real: calls.update([n]) or f(*given)
        )

    def alive():
        gc.collect()
        return Counter(
            kind
            for each in gc.get_objects()
            if (kind := type(each)) in (MarketData, LoadedPortfolio, Allocation)
        )

    before, job = alive(), Job(Workspace.open())
    reports = job.run(
        [RunRequest(name, prices.loc[: DAYS[1]].index[-1].date()) for name in job.workspace.config.portfolios]
    )

    assert [report.outcome for report in reports] == ["published"] * 6
    assert calls == {"load": 6, "post": 6}
    assert alive() - before == {MarketData: 1}


def test_processes_give_the_same_answers(backend, one_by_one):
    run_both_days("--workers", 2)
    assert everything_decided() == pytest.approx(one_by_one, abs=1e-9)


def test_a_process_that_dies_fails_only_what_it_had_not_finished(prices):
    Path("crash.py").write_text("import os\ndef weights(view, inputs): os._exit(9)")
    configure(second="", crashing='objective = "crash:weights"', fourth="")
    Path("rebalancer.toml").write_text("workers = 2\n" + Path("rebalancer.toml").read_text())

    result = rebalancer_process("run", "--as-of", DAYS[0], "--json", status=1)

    assert list(outcomes(result).values()) == ["published", "published", "failed", "published"]
    assert result.json[0]["decision"]["weights"] == rebalancer("weights", "core", "--json").json["weights"]
    assert "worker did not finish" in rebalancer("status", "crashing").out


@pytest.fixture
def dask_cluster():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")

    def start(workers=2, **environment):
        size = {"n_workers": workers, "threads_per_worker": 1, "env": environment}
        return distributed.LocalCluster(**size, host="127.0.0.1", dashboard_address="127.0.0.1:0")

    return start


def test_dask_workers_give_the_same_answers_unless_they_are_on_another_database(
    one_by_one, postgres, dask_cluster, monkeypatch
):
    ours, other = postgres.new_database(), postgres.new_database()
    monkeypatch.setenv("REBALANCER_DATABASE_URL", ours)
    with dask_cluster(REBALANCER_DATABASE_URL=ours) as cluster:
        run_both_days("--dask", cluster.scheduler_address, command=rebalancer_process)
        assert cluster.scheduler.task_prefixes["run_share"].state_counts["memory"] == 4
        assert everything_decided() == pytest.approx(one_by_one, abs=1e-9)

        monkeypatch.setenv("REBALANCER_DATABASE_URL", other)
        refused = rebalancer_process(
            "run", "--as-of", "2023-03-31", "--dask", cluster.scheduler_address, status=1
        )
    assert refused.err.count("which is not the job's") == 4
    assert POSTGRES_PASSWORD not in refused.err
    monkeypatch.setenv("REBALANCER_DATABASE_URL", ours)
    assert everything_decided() == pytest.approx(one_by_one, abs=1e-9)


def test_a_cluster_that_loses_its_last_worker_fails_the_rest(prices, dask_cluster, monkeypatch):
    Path("fatal.py").write_text("import os\ndef weights(*_): os._exit(1)")
    configure('objective = "fatal:weights"')
    with dask_cluster(workers=0) as cluster:
        address = cluster.scheduler_address
        worker = [sys.executable, "-m", "dask", "worker", address, "--no-nanny", "--no-dashboard"]
        with background([*worker, "--host", "127.0.0.1"], "worker.log"):
            cluster.wait_for_workers(1, timeout=60)
            monkeypatch.setattr("portfolio.service.running.dask.WAIT_SECONDS", 2)
            failed = rebalancer("run", "--as-of", DAYS[0], "--dask", address, status=1)
    assert "has no worker" in failed.err
    assert query("SELECT outcome FROM run")["outcome"].tolist() == ["failed"]


def test_a_cluster_that_is_down_is_a_failure_on_record(prices):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    address = f"tcp://127.0.0.1:{free_port()}"
    assert (
        f"No Dask scheduler answers at {address}"
        in rebalancer("run", "--as-of", DAYS[0], "--dask", address, status=1).err
    )
    assert query("SELECT outcome FROM run")["outcome"].tolist() == ["failed"]
