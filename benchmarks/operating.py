"""Every operating command, page and API route, in a small office and a large one. See `benchmarks.office`.

It is a part of `benchmarks.interfaces`. The figures are processor times, and commands include their start.
`benchmarks.exporter` times the exporter. Commands that serve or make up data, such as `demo`, are left out.
"""

import base64
import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd

from benchmarks import office
from benchmarks.console import Timer, page_paths, timed_console
from benchmarks.projects import project, usage_of
from benchmarks.study import print_table
from portfolio.service.accounts.account_reports import show_journal
from portfolio.service.reading.decisions import decision_history
from portfolio.service.workspace import Workspace
from rebalancer.web.declarations import ACTIONS
from tests.support.servers import Postgres

SIZES = {"Small": office.Size(20, 20, 1, 1), "Large": office.Size(2000, 50, 300, 3)}
_REQUESTS = 3
# They run in this order, and each leaves what the next ones need. {why} stands for a reason.
COMMANDS = """
    migrate
    run
    status
    weights index
    history model
    history index --json
    metrics
    actions
    explain core
    explain core --solve
    replay core
    approve core {why}
    rebalance core
    reject core {why}
    freeze core {why}
    unfreeze core {why}
    attribution core
    attribution index
    attribution model
    attribution trader
    attribution index --account
    risk core
    risk index
    risk trader
    report core
    report model
    report trader
    accounts
    holdings trader
    holdings index
    journal trader
    journal trader --last 10
    flow client0 1000
    flow trader 1000
    flow index 1000
    reverse trader {entry} {why}
    fills trader trader-fills.csv
    holdings --all positions.csv
    orders client0
    orders index
    orders --all --output orders.csv
    fills --all fills.csv
    prices list
    prices accept {ticker} {day} {why}
    prices correct {ticker} {day} {close} {why}
    prices reject {ticker} {day} {why}
    prices split {ticker} {day} 2 {why}
    prices spin-off {ticker} {day} --cash 1 {why}
    prices rename {ticker} {day} RENAMED {why}
    prices cancel {ticker} {day} {why}
    prices merger {ticker} {today} {why}
    prices write-off {ticker} {today} {why}
    prices cancel {ticker} {today} {why}
    prices fetch
    notifications list
    notifications send
    users add someone
    users role someone operator
    users token someone nightly
    users revoke someone nightly
    users reset someone
    users list
    users remove someone
    backup copy.db
"""


def on_sqlite(_postgres: Postgres) -> None:
    _report("SQLite", None, SIZES)


def on_postgres(postgres: Postgres) -> None:
    _report("Postgres", postgres, {"Large": SIZES["Large"]})


def _report(kind: str, postgres: Postgres | None, sizes: dict[str, office.Size]) -> None:
    commands, pages, actions = {}, {}, {}
    for name, size in sizes.items():
        prices = office.prices_of(size)
        with project(prices, postgres) as environment, patch.dict(os.environ, environment):
            office.build(prices, size)
            workspace, price = Workspace.open(Path("rebalancer.toml")), _a_recent_price(prices)
            commands[name] = time_commands(workspace, price)
            with timed_console(workspace.config_path, workspace.database) as timer:
                pages[name] = time_pages(timer, workspace, price)
                actions[name] = time_actions(timer, workspace, price)
    print_table(f"Commands on {kind}, in seconds", pd.DataFrame(commands).rename_axis("Command"), 1)
    for title, tables in (("Pages", pages), ("Actions", actions)):
        table = pd.concat([each.add_prefix(f"{name}: ") for name, each in tables.items()], axis="columns")
        print_table(f"{title} on {kind}, in milliseconds", table.rename_axis(title).fillna(""), 0)


def _a_recent_price(prices: pd.DataFrame) -> dict[str, Any]:
    row = prices[prices["ticker"] == prices["ticker"][0]].iloc[-3]
    day, today = str(row["date"].date()), prices["date"].max().date()
    return {"ticker": row["ticker"], "day": day, "close": row["close"], "today": today}


def time_commands(workspace: Workspace, price: dict[str, Any]) -> pd.Series:
    seconds = {}
    for command in map(str.strip, COMMANDS.strip().splitlines()):
        if command.startswith("backup") and workspace.database.url.get_backend_name() != "sqlite":
            continue
        if "positions.csv" in command:
            office.write_statement(workspace, "positions.csv")
        entry = show_journal(workspace, "trader", 1)[0]["id"] if "{entry}" in command else None
        usage = usage_of(command.format(why="--reason timing", entry=entry, **price), {})
        seconds[command.removesuffix(" {why}")] = usage.processor
    return pd.Series(seconds)


def time_pages(timer: Timer, workspace: Workspace, price: dict[str, Any]) -> pd.DataFrame:
    """Of `index`, which has the most positions. `First` includes what is worked out from the prices."""
    [decision] = decision_history(workspace.database, "index", last=1, weights=False)
    rows = {}
    for path in page_paths(price["ticker"]):
        page, api = (
            timer.of_page(root + path.format(name="index", decision=decision.id), _REQUESTS)
            for root in ("", "/api")
        )
        rows[path] = {"First": page["Ready"], "Again": page["Processor"], "API": api["Processor"]}
    return pd.DataFrame.from_dict(rows, "index")


def time_actions(timer: Timer, workspace: Workspace, price: dict[str, Any]) -> pd.DataFrame:
    rows, ruled = {}, {"ticker": price["ticker"], "day": price["day"]}

    def act(name: str, **body: Any) -> Any:
        reason = {"reason": "timing"} if ACTIONS[name].changes else {}
        rows[name], result = timer.of_action(name, body | reason)
        return result

    act("preview", portfolio="core", max_weight=0.08)
    for verdict in ("reject", "approve"):
        act(verdict, portfolio="core", decision=act("rebalance", portfolio="core")["id"])
    act("freeze", portfolio="core")
    act("unfreeze", portfolio="core")
    flow = act("enter-flow", account="trader", amount="700")
    act("reverse-entry", account="trader", entry=flow["booked"]["entries"][0])
    act("import-fills", account="trader", file=_upload("more-fills.csv"))
    office.write_statement(workspace, "positions.csv")
    act("import-holdings", account="trader", file=_upload("positions.csv"))
    act("import-all-holdings", file=_upload("positions.csv"))
    act("download-orders", account="index")
    act("download-all-orders")
    act("rule-on-price", ruling="accept", **ruled)
    act("corporate-action", kind="split", ratio=2, **ruled)
    act("cancel-ruling", **ruled)
    # It needs a fetch that was not believed, and then does the work of `prices fetch`.
    assert ACTIONS.keys() - rows.keys() == {"accept-fetch"}
    return pd.DataFrame.from_dict(rows, "index")


def _upload(name: str) -> dict[str, str]:
    return {"name": name, "content": base64.b64encode(Path(name).read_bytes()).decode()}
