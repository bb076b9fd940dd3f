"""Commands that let decisions through, or stop them."""

from typing import Annotated

import typer

from portfolio.errors import InputError
from rebalancer.cli import options, views
from rebalancer.cli.output import print_json, say

Ticker = Annotated[str, typer.Option("--ticker", show_default=False, help="Only this ticker.")]
Everything = Annotated[bool, options.flag("--all", "Every portfolio.")]
FrozenName = Annotated[str, typer.Argument(metavar="[NAME]", show_default=False, help="The portfolio.")]


def approve(
    name: options.Name,
    reason: options.RequiredReason,
    decision: options.DecisionId = None,
    as_of: options.AsOf = None,
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Publish the waiting proposal. Its execution lag counts from now."""
    from portfolio.service.deciding import approval
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    approved = approval.approve(Workspace.open(config), name, sign(reason, by), decision, as_of)
    (print_json if json else views.show_headline)(approved)


def reject(
    name: options.Name,
    reason: options.RequiredReason,
    decision: options.DecisionId = None,
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Turn down the waiting proposal. The old targets stand until the next rebalance."""
    from portfolio.service.deciding import approval
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    rejected = approval.reject(Workspace.open(config), name, sign(reason, by), decision)
    (print_json if json else views.show_headline)(rejected)


def freeze(
    reason: options.RequiredReason,
    name: FrozenName = "",
    ticker: Ticker = "",
    everything: Everything = False,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Stop trading a portfolio, a ticker or everything, until `unfreeze`."""
    from portfolio.service.database import database_of
    from portfolio.service.deciding import freezing
    from portfolio.signature import sign

    _require_one_scope(name, ticker, everything)
    say(freezing.freeze(database_of(config), name, ticker, sign(reason, by)))


def unfreeze(
    reason: options.RequiredReason,
    name: FrozenName = "",
    ticker: Ticker = "",
    everything: Everything = False,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Lift a freeze, named as it was made."""
    from portfolio.service.database import database_of
    from portfolio.service.deciding import freezing
    from portfolio.signature import sign

    _require_one_scope(name, ticker, everything)
    unfrozen = freezing.unfreeze(database_of(config), name, ticker, sign(reason, by))
    say(f"Lifted the freeze of {unfrozen.lifted}.")
    for other in unfrozen.still_in_force:
        say(f"Still in force: {other}", "yellow")


def _require_one_scope(name: str, ticker: str, everything: bool) -> None:
    if (name and everything) or not (name or ticker or everything):
        raise InputError("Say what: a portfolio's NAME, --ticker TICKER (alone or with NAME), or --all.")
