import logging
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from monitoring.metrics import portfolio_metrics
from monitoring.snapshot import read_snapshots
from portfolio.service.notifying import courier
from portfolio.service.notifying.delivery import deliver, delivering
from portfolio.service.workspace import Workspace
from portfolio.store import outbox
from portfolio.store.database import open_database
from portfolio.store.tables import Notification, now
from tests.support.accounts import DAY, HALVES, hold
from tests.support.commands import COMMAND, rebalancer
from tests.support.portfolios import all_rows, configure, query, run_on
from tests.support.receivers import SECRET, json_hook, mail_server
from tests.support.servers import free_port, wait_for

DESK = '\n[notifications.desk]\naddress_variable = "DESK"\n'


@pytest.fixture
def hook(prices, monkeypatch):
    configure(HALVES + DESK)
    with json_hook() as hook:
        monkeypatch.setenv("DESK", hook.address)
        yield hook


def titles(hook):
    return [post["title"] for post in hook.posts]


def waiting():
    return rebalancer("notifications", "list", "--json").json


def later(monkeypatch, **span):
    monkeypatch.setattr(outbox, "now", lambda: now() + timedelta(**span))


def gauges():
    with open_database().read() as session:
        families = list(portfolio_metrics(read_snapshots(session)))
    return [sample.value for each in families if "notifications" in each.name for sample in each.samples]


def test_a_proposal_and_then_its_targets_reach_a_mailbox_and_a_webhook_as_text(hook, backend):
    mail = '[notifications.mail]\naddress_file = "mail.txt"\nevents = ["targets"]\nportfolios = ["core"]'
    configure(f"{HALVES}require_approval = true{DESK}{mail}")
    reason = "<b>now</b> @everyone\nSell ALL: 100% to 0%"
    with mail_server() as server:
        Path("mail.txt").write_text(f"{server.address}\r\n", encoding="utf-8-sig")
        rebalancer("rebalance", "core", "--dry-run", "--as-of", DAY)
        rebalancer("rebalance", "core", "--as-of", DAY, "--reason", reason)
        assert [title.partition(" awaits ")[2] for title in titles(hook)] == ["approval until 2023-02-03"]
        assert server.inbox == []
        rebalancer("approve", "core", "--reason", "fine", "--as-of", DAY)
    (letter,) = server.inbox
    assert (
        letter["Subject"] == titles(hook)[1] == "core: new targets, to be traded at the close of 2023-02-01"
    )
    trades = [line for line in hook.posts[1]["message"].splitlines() if line.startswith(("Buy", "Sell"))]
    assert trades == [f"Buy {name}: 0.00% to 50.00% (first purchase)" for name in "AB"]
    assert "@everyone" not in hook.posts[1]["message"]
    assert "<b>now</b>" in hook.posts[1]["message"]
    for part in (part for part in letter.walk() if not part.is_multipart()):
        assert "50.00%" in part.get_content()
        assert part.get_content_subtype() == "plain" or "<b>" not in part.get_content()
    assert (waiting(), gauges()) == ([], [0])


def test_a_failure_is_told_once_and_so_is_an_account_that_does_not_reconcile(hook):
    configure(f'{HALVES}{DESK}events = ["failure", "account"]')
    run_on(DAY)
    hold({"A": 100, "B": 100, "CASH": 0})
    for _ in range(2):
        hold({"A": 900, "B": 100, "CASH": 0}, "2023-02-02", status=1)
    assert titles(hook) == ["core: core does not reconcile"]
    assert "A" in hook.posts[0]["message"].partition("was refused")[2]
    configure(f"{HALVES}max_weight = 0.1{DESK}")
    for _ in range(2):
        report = run_on("2023-02-28", status=2)
    assert titles(hook)[1:] == ["core: the run for 2023-02-28 did not succeed"]
    assert report["message"] in hook.posts[1]["message"]


def test_a_dead_receiver_loses_none_stops_no_run_and_gives_away_no_address(
    hook, backend, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    hook.status = 503
    said = [rebalancer("run", "--as-of", day) for day in (DAY, "2023-02-28")]
    assert [(each["attempts"], each["last_error"]) for each in waiting()][1:] == [(0, None)]
    assert waiting()[0]["last_error"] == "It answered with HTTP status 503."
    said += [rebalancer("status"), rebalancer("notifications", "send", status=1)]
    assert "2 notifications" in said[2].out
    assert gauges() == [2, pytest.approx(now().timestamp(), abs=600)]
    assert SECRET not in repr([said, all_rows(), caplog.text, Workspace.open().config])

    hook.status = 200
    later(monkeypatch, minutes=5)
    assert run_on("2023-02-28")["outcome"] == "unchanged"
    assert [title[-10:] for title in titles(hook)] == ["2023-02-01", "2023-03-01"]
    assert waiting() == []


def test_a_receiver_that_never_finishes_is_given_up_on(hook, monkeypatch):
    hook.status = None
    monkeypatch.setattr(courier, "SEND_SECONDS", 3)
    assert run_on(DAY)["outcome"] == "published"
    assert waiting()[0]["last_error"] == "It did not finish within 3 seconds."


def test_a_job_killed_while_sending_holds_no_lock_and_its_message_is_sent_later(hook, backend, monkeypatch):
    hook.status = None
    with subprocess.Popen([*COMMAND, "run", "--as-of", DAY], stdout=subprocess.DEVNULL) as job:
        try:
            assert hook.called.wait(120)
            hook.status = 200
            rebalancer("freeze", "core", "--reason", "the database is free meanwhile")
        finally:
            job.kill()
    assert deliver(Workspace.open(), at_once=True)[0].delivered == 0, "it is still claimed"
    later(monkeypatch, minutes=13)
    with delivering(Workspace.open()):
        wait_for(lambda: not waiting(), "the message")
    assert len(hook.posts) == 1


def test_a_decision_that_is_rolled_back_leaves_no_message(hook, monkeypatch):
    monkeypatch.setattr("portfolio.service.deciding.rebalancing._report", lambda *_: 1 / 0)
    monkeypatch.setattr("logging.Logger.error", lambda *_, **__: None)
    run_on(DAY, status=1)
    assert query("SELECT event FROM notification")["event"].tolist() == ["failure"]


def test_senders_side_by_side_deliver_each_message_once_and_in_order(hook, backend):
    names = ["core", "second", "third"]
    configure(HALVES, second=HALVES, third=HALVES + DESK + 'events = ["failure"]')
    rebalancer("run", "--as-of", DAY)
    with open_database().write() as session:
        for number in range(18):
            text = {"title": f"{names[number % 3]} {number:02}", "body": "text"}
            outbox.add(
                session, Notification(portfolio=names[number % 3], receiver="desk", event="failure", **text)
            )
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: deliver(Workspace.open()), range(3)))
    for first, name in enumerate(names):
        assert [each for each in titles(hook) if name in each] == [
            f"{name} {n:02}" for n in range(first, 18, 3)
        ]


def test_with_the_database_down_the_failure_is_sent_directly(hook, monkeypatch):
    monkeypatch.setenv("REBALANCER_DATABASE_URL", f"postgresql://me:hunter2@127.0.0.1:{free_port()}/none")
    rebalancer("run", "--as-of", DAY, status=1)
    (post,) = hook.posts
    assert "Cannot use the Postgres database" in post["message"]
    assert "hunter2" not in post["message"]


def test_the_test_command_and_discarding(hook, monkeypatch):
    assert "desk: delivered 1 message" in rebalancer("notifications", "test").out
    assert titles(hook) == ["A test from Rebalancer"]
    monkeypatch.setenv("DESK", f"nosuch://{SECRET}")
    failed = rebalancer("notifications", "test", "desk", status=1).err
    assert "not one that Apprise knows" in failed
    assert SECRET not in failed
    monkeypatch.delenv("DESK")
    run_on(DAY)
    assert "The variable DESK must hold one address" in waiting()[0]["last_error"]
    assert "Discarded 1" in rebalancer("notifications", "discard", "desk", "--reason", "gone").out
    assert waiting() == []
    assert "notification 1 to desk" in rebalancer("actions").out


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (f'[notifications.desk]\naddress = "json://{SECRET}"', "an address is a secret"),
        (f'[notifications]\ndesk = "json://{SECRET}"', "an address is a secret"),
        (f'[notifications.desk]\naddress_variable = "{SECRET}"', "the name of an environment variable"),
        ("[notifications.desk]", "either address_variable or address_file"),
        (f'{DESK}events = ["target"]', "Did you mean 'targets'"),
        (f'{DESK}portfolios = ["cor"]', "Did you mean 'core'"),
    ],
)
def test_a_mistaken_receiver_is_named_without_its_address(home, keys, words):
    configure(keys)
    error = rebalancer("notifications", "test", status=2).err
    assert words in error
    assert SECRET not in error
