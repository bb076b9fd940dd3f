import re
import socket

import httpx
import pandas as pd
import pytest

import portfolio
from deployments.schedules import build_deployments
from portfolio.service.workspace import Workspace
from portfolio.store.comparisons import latest_comparison
from portfolio.store.database import open_database
from tests.support.commands import rebalancer_process
from tests.support.portfolios import comparison_rows
from tests.support.research_prices import configure, made_up_prices

TABLE = '[portfolios.core.compare]\nestimators = ["sample", "qis"]\nwindows = [10, 100]\ncron = "0 6 * * 6"'


@pytest.fixture
def expected(home):
    prices = configure(home.parent, made_up_prices(days=300, assets=12), TABLE)
    return portfolio.compare(prices, estimators=["sample", "qis"], windows=[10, 100], schedule=20).table


def assert_stored(expected):
    with open_database().read() as session:
        rows = comparison_rows(session, latest_comparison(session, "core").id)
    stored = pd.DataFrame(row.model_dump() for row in rows if row.failure is None)
    columns = ["estimator", "rank", "realized_risk", "turnover", "relative_reliability", "gap_high", "waits"]
    pd.testing.assert_frame_equal(stored[columns], expected[columns], check_dtype=False)
    assert "singular" in rows[-1].failure


def test_the_flow_stores_its_ranking_and_shows_it_in_prefect(expected, prefect_api):
    printed = rebalancer_process("compare", "--store", "--json", PREFECT_API_URL=prefect_api).json
    assert_stored(expected)
    artifact = httpx.get(f"{prefect_api}/artifacts/ranking-core/latest", timeout=60).json()
    assert f"{printed['ranking'][0]['realized_risk']:.2%}" in artifact["data"]
    run = httpx.get(f"{prefect_api}/flow_runs/{artifact['flow_run_id']}", timeout=60).json()
    assert (run["name"], run["state_name"]) == ("core: incomplete", "Incomplete")
    for shown in (run["state"]["message"], artifact["data"]):
        assert re.search(r"sample on 10 days failed under long.+only.+singular", shown)


def test_a_dask_cluster_gives_the_same_ranking(expected, prefect_api):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    size = {"n_workers": 1, "threads_per_worker": 1}
    with distributed.LocalCluster(**size, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        rebalancer_process("compare", "--dask", cluster.scheduler_address, PREFECT_API_URL=prefect_api)
        finished = cluster.scheduler.task_prefixes["backtest_batch"].state_counts["memory"]
    assert finished == 4
    assert_stored(expected)


def test_a_dask_scheduler_that_is_down_is_named(expected, prefect_api):
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        result = rebalancer_process("compare", "--dask", address, status=1, PREFECT_API_URL=prefect_api)
    assert f"No Dask scheduler answers at {address}" in result.err


def test_a_comparison_is_scheduled_only_where_a_cron_is_set(home):
    configure(home.parent, made_up_prices(days=20), f"{TABLE}\n[portfolios.other]")
    crons = {
        deployment.name: [each.schedule.cron for each in deployment.schedules or ()]
        for deployment in build_deployments(Workspace.open())
        if deployment.flow_name == "compare"
    }
    assert crons == {"core": ["0 6 * * 6"], "other": []}
