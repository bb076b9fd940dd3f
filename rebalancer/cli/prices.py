"""Commands on stored prices."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from portfolio.errors import InputError
from rebalancer.cli import options
from rebalancer.cli.output import print_json, print_table, say

app = typer.Typer(
    help="List suspect prices, rule on them, record corporate actions, or fetch again.", no_args_is_help=True
)
Ticker = Annotated[str, typer.Argument(metavar="TICKER", help="As the prices spell it.")]
_WHAT_FOLLOWS = (
    "The next run restates the track records that this touches, and decides again where it matters."
)


def _ratio(text: str) -> float:
    try:
        new, old = [*re.split(r"[:/]|-?for-?", text, maxsplit=1), "1"][:2]
        return float(new) / float(old)
    except (ValueError, ZeroDivisionError):
        raise typer.BadParameter(f"{text!r} is not a ratio, such as 2, 3:2 or 1:10.") from None


Adjusted = Annotated[
    bool | None, options.flag("--adjusted/--unadjusted", "Whether the closes already allow for it.")
]
Into = Annotated[str | None, typer.Option(metavar="TICKER", help="The shares that holders get.")]
Ratio = Annotated[
    float | None, typer.Option(parser=_ratio, metavar="N", help="How many, for each share held.")
]
Cash = Annotated[
    float | None, typer.Option(metavar="AMOUNT", help="The money, or value, for each share held.")
]


@app.command("list")
def list_findings(
    name: options.OptionalName = None,
    everything: Annotated[bool, options.flag("--all", "Also those settled over a week ago.")] = False,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Suspect prices that are open or were settled in the last week of stored prices."""
    from portfolio.service.prices import price_review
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
def split(
    ticker: Ticker,
    day: options.Day,
    ratio: Annotated[
        float, typer.Argument(metavar="RATIO", parser=_ratio, help="New for old: 2, 3:2 or 1:10.")
    ],
    reason: options.RequiredReason,
    adjusted: Adjusted = None,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """The shares were split or consolidated, and first traded so on that day."""
    _record(config, reason, by, ticker, day, "split", ratio=ratio, adjusted=adjusted)


@app.command("spin-off")
def spin_off(
    ticker: Ticker,
    day: options.Day,
    reason: options.RequiredReason,
    into: Into = None,
    ratio: Ratio = None,
    cash: Cash = None,
    adjusted: Adjusted = None,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Holders were given other shares, and the price first left them out on that day."""
    _record(config, reason, by, ticker, day, "spin_off", ratio=ratio, cash=cash, into=into, adjusted=adjusted)


@app.command()
def rename(
    ticker: Ticker,
    day: options.Day,
    new_ticker: Annotated[str, typer.Argument(metavar="NEW_TICKER", help="What it is called from that day.")],
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """The same instrument has another ticker from that day on."""
    _record(config, reason, by, ticker, day, "rename", into=new_ticker)


@app.command()
def merger(
    ticker: Ticker,
    day: options.Day,
    reason: options.RequiredReason,
    into: Into = None,
    ratio: Ratio = None,
    cash: Cash = None,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """The shares were exchanged for cash or other shares on that day; with no terms, for their last close."""
    _record(config, reason, by, ticker, day, "merger", ratio=ratio, cash=cash, into=into)


@app.command("write-off")
def write_off(
    ticker: Ticker,
    day: options.Day,
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """The shares are worthless from that day on."""
    _record(config, reason, by, ticker, day, "write_off")


@app.command()
def cancel(
    ticker: Ticker,
    day: options.Day,
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Take back the ruling on that ticker and day."""
    from portfolio.service.prices import price_review
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    price_review.cancel(Workspace.open(config), ticker, day, sign(reason, by))
    say(f"Cancelled the ruling on {ticker} for {day}. {_WHAT_FOLLOWS}")


@app.command()
def fetch(
    name: options.OptionalName = None,
    as_of: options.AsOf = None,
    accept: Annotated[
        bool, options.flag("--accept", "Store it, although a run would not believe it.")
    ] = False,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Fetch and store all history again, to pick up a vendor's corrections to old days."""
    from portfolio.service.prices import price_review
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    if accept != bool(reason.strip()):
        raise InputError("--accept and --reason go together: say why the fetch is right, for the record.")
    signature = sign(reason, by) if accept else None
    for each, saved in price_review.refetch(Workspace.open(config), name, as_of, signature):
        say(f"{each}: {saved.bars:,} bars were new or changed.")
        if saved.objection:
            say(f"Accepted: {saved.objection} {_WHAT_FOLLOWS}")


def _rule(
    config: Path | None, ticker: str, day: date, action: Any, price: float | None, reason: str, by: str | None
) -> None:
    from portfolio.market.findings import Verdict

    _save(config, Verdict(ticker, day, action, price), reason, by, f"Recorded: {action} {ticker} on {day}.")


def _record(
    config: Path | None, reason: str, by: str | None, ticker: str, day: date, kind: Any, **terms: Any
) -> None:
    from portfolio.files.corporate_action import CorporateAction

    action = CorporateAction(ticker, day, kind, **terms)
    _save(config, action, reason, by, f"Recorded for {day}: {action}.")


def _save(config: Path | None, ruling: Any, reason: str, by: str | None, recorded: str) -> None:
    from portfolio.service.prices import price_review
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    beside = price_review.rule(Workspace.open(config), ruling, sign(reason, by))
    say(f"{recorded} {_WHAT_FOLLOWS}")
    for action in beside:
        say(f"The {action} still stands. `prices cancel` takes back all rulings on that ticker and day.")
