"""Commands on stored prices."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from rebalancer.cli import options
from rebalancer.cli.output import print_json, print_table, say

app = typer.Typer(help="List suspect prices, rule on them, or fetch history again.", no_args_is_help=True)
Ticker = Annotated[str, typer.Argument(metavar="TICKER")]


@app.command("list")
def list_findings(
    name: options.OptionalName = None,
    everything: Annotated[bool, options.flag("--all", "Also those settled over a week ago.")] = False,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Suspect prices that are open or were settled in the last week of stored prices."""
    from portfolio.service import price_review
    from portfolio.service.workspace import Workspace

    findings = price_review.list_findings(Workspace.open(config), name, everything)
    if json:
        print_json(findings)
    elif findings:
        rows = [[row.ticker, row.day, row.kind, row.outcome, row.settled_on, row.detail] for row in findings]
        print_table(["Ticker", "Day", "Kind", "Outcome", "Settled on", "Detail"], rows)
    else:
        say("No stored price is suspect.")


@app.command()
def accept(
    ticker: Ticker,
    day: options.Day,
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """The price is right: book it, and trade on it."""
    _rule(config, ticker, day, "accept", None, reason, by)


@app.command()
def reject(
    ticker: Ticker,
    day: options.Day,
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """The price is wrong: treat it as missing."""
    _rule(config, ticker, day, "reject", None, reason, by)


@app.command()
def correct(
    ticker: Ticker,
    day: options.Day,
    price: Annotated[float, typer.Argument(metavar="PRICE", help="The right close.")],
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Replace the price with the right one."""
    _rule(config, ticker, day, "correct", price, reason, by)


@app.command()
def fetch(
    name: options.OptionalName = None, as_of: options.AsOf = None, config: options.Config = None
) -> None:
    """Fetch and store all history again, to pick up a vendor's corrections to old days."""
    from portfolio.service import price_review
    from portfolio.service.workspace import Workspace

    for each, changed in price_review.refetch(Workspace.open(config), name, as_of):
        say(f"{each}: {changed:,} bars were new or changed.")


def _rule(
    config: Path | None, ticker: str, day: date, action: Any, price: float | None, reason: str, by: str | None
) -> None:
    from portfolio.market.findings import Verdict
    from portfolio.service import price_review
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    price_review.rule(Workspace.open(config), Verdict(ticker, day, action, price), sign(reason, by))
    say(f"Recorded: {action} {ticker} on {day}. The next run restates the track records that hold it.")
