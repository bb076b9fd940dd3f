"""Through the API: the effect comes first, what is confirmed is what was shown, and it happens once."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from portfolio.market.sources import Feed
from portfolio.service.notifying.delivery import deliver
from rebalancer.web import routes
from rebalancer.web.actions.deciding import Preview
from rebalancer.web.forms import inputs_of
from tests.support.commands import rebalancer
from tests.support.console import recent_prices, running_console, upload, write_world
from tests.support.portfolios import all_rows, query
from tests.support.receivers import SECRET, json_hook
from tests.support.servers import wait_for

HALVES = 'objective = "equal_weight"\ntickers = ["A", "B"]\n'
ACCEPTANCE = {"portfolio": "core", "reason": "right"}
FOUR_EYES = "require_approval = true\nseparate_approver = true\n"


@pytest.fixture
def console(backend):
    prices = recent_prices()
    config = write_world(".", {"core": HALVES, "careful": FOUR_EYES}, prices / prices.iloc[-1] * 100)
    rebalancer("run")
    with running_console(config) as running:
        for role in ("operator", "approver"):
            running.api(role)
        yield running


def confirmed_at_once(console, shown):
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(console.confirm, [shown] * 4)
    assert (first["state"], others) == ("done", [first] * 3)
    return first["result"]


def test_each_action_changes_nothing_until_confirmed_and_then_happens_once(console):
    day = str(recent_prices().index[-1].date())
    positions = upload("Symbol,Quantity\nA,60\nCASH,4000\n")
    steps = [
        ("approve", {"portfolio": "careful", "decision": 2}),
        ("rebalance", {"portfolio": "core"}),
        ("freeze", {"ticker": "C"}),
        ("unfreeze", {"ticker": "C"}),
        ("import-holdings", {"account": "core", "file": positions}),
        ("enter-flow", {"account": "core", "amount": "2000"}),
        ("download-orders", {"account": "core"}),
        ("rule-on-price", {"ticker": "H", "day": day, "ruling": "correct", "price": 101}),
        ("cancel-ruling", {"ticker": "H", "day": day}),
        ("corporate-action", {"ticker": "G", "day": day, "kind": "write_off"}),
    ]
    results = {}
    for action, values in steps:
        assert "reason" in console.rehearse(action, status=400, reason="  ", **values)["detail"]
        before = all_rows()
        shown = console.rehearse(action, reason=f"to {action}", **values)
        assert (shown["state"], all_rows()) == ("ready", before)
        results[action] = shown["result"], confirmed_at_once(console, shown)
        assert all_rows() != before

    signed = query("SELECT reason FROM operator_action WHERE actor = 'approver' ORDER BY id")[
        "reason"
    ].tolist()
    assert signed == [f"to {action}" for action, _ in steps]
    assert query("SELECT actor FROM decision WHERE reason = 'to rebalance'")["actor"].tolist() == ["approver"]
    shown, done = results["download-orders"]
    assert shown["csv"] == ""
    # 60 of A at 100 and 6,000 in cash: half of 12,000 is 60 shares of each.
    orders = [(row["ticker"], row["side"], row["shares"]) for row in csv.DictReader(io.StringIO(done["csv"]))]
    assert orders == [("B", "buy", "60")]
    assert [order["order_id"] for order in console.get("/accounts/core/orders")["orders"]] == [
        order["order_id"] for order in done["accounts"][0]["orders"]
    ]
    assert results["cancel-ruling"][0]["replaces"] == "correct 101"


def test_holdings_that_do_not_reconcile_stop_the_orders(console):
    console.do("import-holdings", account="core", file=upload("Symbol,Quantity\nA,60\nCASH,4000\n"))
    effect = console.do(
        "import-holdings", account="core", file=upload("Symbol,Quantity\nA,-60\nCASH,16000\n")
    )

    assert (effect["report"], "A: expected 60, found -60" in effect["refusal"]) == (None, True)
    assert "does not reconcile" in console.do("download-all-orders")["refused"]["core"]
    assert ("no orders", "core") in [
        (each["concern"], each["account"]) for each in console.get("/overview")["matters"]
    ]


def test_only_what_was_shown_is_carried_out(console):
    approval = console.rehearse("approve", portfolio="careful", decision=2, reason="looks right")
    rebalance = console.rehearse("rebalance", portfolio="core", reason="now")
    newer = console.do("rebalance", "operator", portfolio="careful")
    config = Path("rebalancer.toml")
    config.write_text(config.read_text().replace('["A", "B"]', '["A", "B", "C"]'))
    decisions = query("SELECT * FROM decision")

    assert f"is decision {newer['id']}, not 2" in console.confirm(approval, 409)["detail"]
    assert "has changed since the effect was shown" in console.confirm(rebalance, 409)["detail"]
    assert console.confirm(rebalance | {"user": "operator"}, 404)
    assert query("SELECT * FROM decision").equals(decisions)


def test_the_proposer_cannot_approve_in_the_console_or_with_the_command(console):
    decision = console.do("rebalance", portfolio="careful")["id"]
    refused = console.rehearse("approve", status=409, portfolio="careful", decision=decision, reason="mine")
    assert "someone else must approve" in refused["detail"]
    command = ("approve", "careful", "--reason", "mine", "--by")
    assert "someone else must approve" in rebalancer(*command, "Approver", status=1).err
    assert rebalancer(*command, "another", "--json").json["status"] == "published"


def test_a_rehearsal_notifies_nobody_and_a_dead_receiver_needs_attention(console, monkeypatch):
    config = Path("rebalancer.toml")
    config.write_text(config.read_text() + '[notifications.desk]\naddress_variable = "DESK_ADDRESS"\n')
    with json_hook() as hook:
        monkeypatch.setenv("DESK_ADDRESS", hook.address)
        shown = console.rehearse("approve", portfolio="careful", decision=2, reason="looks right")
        deliver(console.site.workspace)
        assert not hook.called.is_set()

        console.confirm(shown)
        hook.status = 500
        deliver(console.site.workspace)
        [matter] = console.get("/overview")["matters"]
        assert (matter["concern"], SECRET in matter["text"]) == ("undelivered", False)
        hook.status = 200
        deliver(console.site.workspace, at_once=True)
    assert (len(hook.posts), console.get("/overview")["matters"]) == (1, [])


def test_a_freeze_works_while_the_configuration_is_broken(console):
    config = Path("rebalancer.toml")
    config.write_text(config.read_text() + "max_wieght = 1\n")
    assert "max_weight" in console.rehearse("rebalance", status=400, portfolio="core", reason="now")["detail"]
    assert console.do("freeze", everything=True)["portfolios"] == ["careful", "core"]
    assert [each["concern"] for each in console.get("/overview")["matters"]] == ["proposal", "freeze"]


def test_long_work_shows_progress_while_other_pages_answer(console, monkeypatch):
    monkeypatch.setattr(routes, "_API_SECONDS", 0.05)
    Path("mine.py").write_text(
        "import pathlib, time\n"
        "def slow(returns):\n"
        "    pathlib.Path('started').touch()\n"
        "    while not pathlib.Path('go').exists():\n"
        "        time.sleep(0.02)\n"
        "    return returns.cov()\n"
    )
    config = Path("rebalancer.toml")
    config.write_text(config.read_text().replace('"ledoit_wolf"', '"mine:slow"'))
    client = console.api("operator")
    console.get("/runs")
    try:
        sent = client.post("/api/actions/rebalance", json={"portfolio": "careful", "reason": "slowly"})
        address = f"/actions/rebalance/{sent.json()['id']}"
        wait_for(Path("started").exists, "the estimator", 60)
        waiting = client.get(address)
        assert (sent.status_code, waiting.status_code, waiting.headers["refresh"]) == (202, 202, "1")
        assert "Working out the effect" in waiting.text
        assert client.post(f"/api{address}/confirm").status_code == 409
        for path in ("/overview", "/portfolios/careful", "/accounts", "/prices", "/runs", "/audit"):
            assert client.get(path).status_code == 200
    finally:
        Path("go").touch()
    assert (
        "Not done yet"
        in wait_for(lambda: (page := client.get(address)).status_code == 200 and page, "it").text
    )


def test_the_previews_form_says_and_checks_what_the_settings_do(console):
    hints = {each.name: each.hint for each in inputs_of(Preview)}
    assert hints["risk_target"].startswith("risk_target: The most forecast risk, as a yearly fraction.")
    assert not any("docs/" in hint or "`" in hint for hint in hints.values())
    shown = console.rehearse("preview", "operator", portfolio="careful", min_position=0.3, max_holdings=2)
    held = [weight for weight in shown["result"]["weights"].values() if weight]
    assert len(held) <= 2
    assert min(held) >= 0.3 - 1e-8
    refused = console.rehearse("preview", "operator", 400, portfolio="careful", risk_target=8)
    assert "Write 8% as 0.08" in refused["detail"]


def test_two_people_who_rebalance_at_once_publish_once_and_a_replacement_says_so(console, monkeypatch):
    config = Path("rebalancer.toml")
    config.write_text(config.read_text() + '[notifications.desk]\naddress_variable = "DESK_ADDRESS"\n')
    one, other = (
        console.rehearse("rebalance", user, portfolio="core", reason="now")
        for user in ("operator", "approver")
    )
    page = console.api("operator").get(f"/actions/rebalance/{one['id']}").text
    assert "instead of those of decision 1, which has not yet taken effect" in page
    with json_hook() as hook:
        monkeypatch.setenv("DESK_ADDRESS", hook.address)
        assert console.confirm(one)["result"]["supersedes"] == 1
        assert "has changed since the effect was shown" in console.confirm(other, 409)["detail"]
        deliver(console.site.workspace)
    [post] = hook.posts
    assert "It replaces decision 1, which had not yet taken effect" in post["message"]
    assert "Do not trade on it" in console.api("operator").get("/portfolios/core/decisions/1").text


def test_a_decision_says_who_settled_it_and_why(console):
    def page(decision):
        return console.api("operator").get(f"/portfolios/careful/decisions/{decision}").text

    rejected = console.do("rebalance", "operator", portfolio="careful")["id"]
    console.confirm(console.rehearse("reject", portfolio="careful", decision=rejected, reason="Too much A"))
    approved = console.do("rebalance", "operator", portfolio="careful")["id"]
    config = Path("rebalancer.toml")
    config.write_text(config.read_text() + '[notifications.desk]\naddress_variable = "DESK_ADDRESS"\n')
    console.do("approve", portfolio="careful", decision=approved)

    assert "before anyone approved it" in page(2)
    assert "Rejected by approver. Too much A" in page(rejected)
    assert "Approved by approver. a test" in page(approved)
    assert "Approved by approver. a test" in rebalancer("explain", "careful").out
    assert "Do not trade" not in page(approved)
    [body] = query("SELECT body FROM notification")["body"]
    assert ("Approved by approver. a test" in body, "It replaces" in body) == (True, False)


def test_others_can_write_while_an_import_asks_the_vendor(console, monkeypatch):
    fetch, asked = Feed.fetch, []

    def fetch_after_a_login(feed, since, until):
        with ThreadPoolExecutor(1) as other:
            other.submit(console.token, f"user{len(asked)}", "viewer")
            asked.append(
                wait_for(lambda: len(query("SELECT * FROM console_user")) > 2 + len(asked), "it", 10)
            )
        return fetch(feed, since, until)

    monkeypatch.setattr(Feed, "fetch", fetch_after_a_login)
    file = upload("Account,Symbol,Quantity\ncore,A,60\ncore,CASH,4000\ncareful,CASH,500\n")
    imported = console.do("import-all-holdings", file=file)
    assert ([each["outcome"] for each in imported], len(asked)) == (["imported"] * 2, 4)


def test_a_flow_may_be_a_number_and_the_audit_trail_has_its_amount(console):
    console.do("import-holdings", account="core", cash=9000)
    booked = console.do("enter-flow", account="core", amount=-1200.1)["booked"]
    assert list(booked["cash"].values()) == ["7799.9"]
    assert "flow of -1,200.1 in core" in [row["subject"] for row in console.get("/audit")["rows"]]


def test_a_held_fetch_is_accepted_as_it_was_shown(console):
    def swap(one, other):
        prices = pd.read_parquet("prices.parquet")
        prices.rename(columns={one: other, other: one}).to_parquet("prices.parquet")

    assert "Nothing speaks" in console.rehearse("accept-fetch", status=409, **ACCEPTANCE)["detail"]
    swap("A", "B")
    rebalancer("run", "core", status=1)
    assert "/actions/accept-fetch?portfolio=core" in console.api("operator").get("/overview").text
    before = all_rows()
    stale = console.rehearse("accept-fetch", "operator", **ACCEPTANCE)
    page = console.api("operator").get(f"/actions/accept-fetch/{stale['id']}").text
    assert ("will be stored" in page, all_rows()) == (True, before)
    swap("A", "C")
    console.confirm(stale, 409)

    confirmed_at_once(console, console.rehearse("accept-fetch", "operator", **ACCEPTANCE))
    assert query("SELECT reason FROM operator_action WHERE kind = 'accept fetch'")["reason"].tolist() == [
        "right"
    ]
    rebalancer("run", "core")
