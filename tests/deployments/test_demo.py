import re
import shlex

import httpx

from tests.support.commands import COMMAND, rebalancer, rebalancer_process
from tests.support.servers import background, free_port, wait_for


def test_the_demo_builds_two_years_apart_from_real_state_and_its_next_steps_work(home, monkeypatch):
    nowhere = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("REBALANCER_DATABASE_URL", f"postgresql://user@{nowhere}/real")
    demo = rebalancer_process("demo", "--json", PREFECT_API_URL=f"http://{nowhere}/api")
    assert {(each["mandate"], each["simulated"]) for each in demo.json} == {
        ("long_only", True),
        ("market_neutral", True),
    }
    assert all(each["realized_risk"]["252"] > 0 for each in demo.json)
    elsewhere = [path for path in home.rglob("*") if path.is_file() and home / "demo" not in path.parents]
    assert [path.parent for path in elsewhere] == [home / "cache" / "calendars"]

    export, *commands, console = [
        shlex.split(line) for line in demo.err.splitlines() if line.startswith("  ")
    ]
    monkeypatch.setenv(*export[1].split("=", 1))
    assert len(rebalancer("history", "neutral", "--json").json) >= 25
    accounts = rebalancer("accounts", "--json").json
    assert [(each["problem"], each["net_flows"]) for each in accounts] == [(None, 260_000)] * 3
    assert {"deposit", "orders", "import", "fill"} <= {
        entry["kind"] for entry in rebalancer("journal", "pension", "--json").json
    }
    for _, *arguments in commands:
        if arguments != ["serve"]:
            rebalancer(*arguments)

    monkeypatch.delenv("REBALANCER_CONFIG")
    port, log = free_port(), home / "console.log"
    with (
        background([*COMMAND, *console[1:], "--port", port], log),
        httpx.Client(follow_redirects=True) as client,
    ):
        link = wait_for(lambda: re.search(r"(http\S+)\?key=(\S+)\n", log.read_text()), "the link")
        first_user = {"key": link[2], "name": "me", "password": "x" * 12, "again": "x" * 12}
        assert "awaits approval" in client.post(link[1], data=first_user, timeout=60).text
