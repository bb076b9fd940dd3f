from datetime import date

import httpx
import pytest
from markdown_it import MarkdownIt
from prefect.settings import PREFECT_API_URL, temporary_settings

from deployments.schedules import build_deployments
from flows.daily import daily_job
from flows.manual import manual_rebalance
from portfolio.errors import RebalancerError, StorageError
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.running.job import Job, RunRequest
from portfolio.service.workspace import Workspace
from portfolio.signature import sign
from tasks.artifacts import as_text
from tests.support.commands import rebalancer, rebalancer_process
from tests.support.portfolios import configure, made_up_prices, write_prices
from tests.support.receivers import SECRET, json_hook
from tests.support.servers import POSTGRES_PASSWORD

DAY = date(2023, 1, 31)


@pytest.fixture(autouse=True)
def _project(home):
    configure()
    write_prices(made_up_prices())


@pytest.fixture
def prefect(prefect_api):
    with temporary_settings({PREFECT_API_URL: prefect_api}):
        yield lambda kind: httpx.post(f"{prefect_api}/{kind}/filter", json={}, timeout=60).json()


def test_the_daily_flow_shows_each_decision_and_fails_if_any_portfolio_does(prefect):
    configure("max_weight = 0.1", Second_Book="")
    state = daily_job(as_of=DAY, return_state=True)
    assert state.is_failed()
    failed, published = state.message.splitlines()
    assert failed.startswith("core: failed. ")
    assert "max_weight" in failed
    assert published.startswith("Second_Book: published. Published decision 1")
    with pytest.raises(RebalancerError, match="core: failed"):
        state.result()
    [artifact] = [each for each in prefect("artifacts") if each["key"] == "decision-second-book"]
    largest = max(
        rebalancer("weights", "Second_Book", "--json").json["weights"].items(), key=lambda item: item[1]
    )
    assert f"| {largest[0]} | {largest[1]:.2%} |" in artifact["data"]


def test_a_step_is_retried_when_the_database_fails_once(prefect, monkeypatch):
    real, calls = Job.run_portfolio, []

    def commit_then_lose_the_connection(job, run):
        calls.append(real(job, run))
        if len(calls) == 1:
            raise StorageError("The connection was lost.")
        return calls[-1]

    monkeypatch.setattr(Job, "run_portfolio", commit_then_lose_the_connection)
    assert manual_rebalance("core", as_of=DAY, return_state=True).is_completed()
    assert len(calls) == 2
    assert len(rebalancer("history", "core", "--json").json) == 1


def test_the_forms_dry_run_stores_nothing(prefect):
    configure(previewed="")
    assert manual_rebalance("previewed", dry_run=True, as_of=DAY, return_state=True).is_completed()
    assert [each["key"] for each in prefect("artifacts") if "previewed" in each["key"]] == [
        "preview-previewed"
    ]
    assert rebalancer("status", "--json").json == []


def test_commands_go_through_a_configured_server_and_leave_no_password_there(prefect, prefect_api, postgres):
    environment = {"PREFECT_API_URL": prefect_api, "REBALANCER_DATABASE_URL": postgres.new_database()}
    arguments = ("rebalance", "core", "--as-of", DAY, "--reason", "new money", "--json")
    assert rebalancer_process(*arguments, **environment).json["reason"] == "new money"
    refused = rebalancer_process("run", "--as-of", "2023-01-03", status=1, **environment)
    assert "before the latest decision" in refused.err
    assert "new money" in [run["parameters"].get("reason") for run in prefect("flow_runs")]
    assert POSTGRES_PASSWORD not in str(
        [prefect(kind) for kind in ("flow_runs", "task_runs", "logs", "artifacts")]
    )


def test_a_request_that_prefect_delivers_twice_is_carried_out_once():
    for _ in range(2):
        Job(Workspace.open()).run([RunRequest("core", DAY, ManualRequest(sign("twice"), request_id="same"))])
    assert len(rebalancer("history", "core", "--json").json) == 1


def test_deployments_run_after_each_exchanges_close_in_its_time_zone():
    configure(paris='calendar = "XPAR"', tokyo='calendar = "XTKS"')
    times = {
        deployment.name: [
            (each.schedule.cron, each.schedule.timezone) for each in deployment.schedules or ()
        ][:1]
        for deployment in build_deployments(Workspace.open())
    }
    assert times == {
        "XNYS": [("0 17 * * *", "America/New_York")],
        "XPAR": [("30 18 * * *", "Europe/Paris")],
        "XTKS": [("30 16 * * *", "Asia/Tokyo")],
        "core": [],
        "paris": [],
        "tokyo": [],
    }


@pytest.mark.parametrize(
    "text", ["![x](http://a.b/c)", "<img src=x>", "a | b", "**c** _d_ `e`", "# f", "BRK.B"]
)
def test_users_text_stays_text_in_an_artifact(text):
    [_, paragraph, _] = MarkdownIt("commonmark").parse(as_text(text))
    assert [(token.type, token.content) for token in paragraph.children] == [("text", text)]


def test_a_flow_notifies_and_prefect_never_sees_an_address(prefect, monkeypatch, caplog):
    configure('[notifications.up]\naddress_variable = "UP"\n[notifications.down]\naddress_variable = "DOWN"')
    with json_hook() as up, json_hook() as down:
        monkeypatch.setenv("UP", up.address)
        monkeypatch.setenv("DOWN", down.address)
        down.status = 500
        assert daily_job(as_of=DAY, return_state=True).is_completed()
    assert [post["title"][:17] for post in up.posts] == ["core: new targets"]
    assert "did not reach down" in caplog.text
    assert SECRET not in repr([caplog.text, *map(prefect, ("artifacts", "logs", "flow_runs", "task_runs"))])
