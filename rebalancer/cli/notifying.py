"""Commands about notifications."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from portfolio.errors import RebalancerError
from rebalancer.cli import options
from rebalancer.cli.output import counted, print_json, print_table, say, warn

if TYPE_CHECKING:
    from portfolio.service.notifying.delivery import Sent

app = typer.Typer(help="Test receivers, and see or send what waits for them.", no_args_is_help=True)


def then_notifying(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that may leave a message in the outbox, even when it ends in a refusal."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from portfolio.service.notifying.delivery import deliver_after
        from portfolio.service.workspace import Workspace

        try:
            command(**arguments)
        finally:
            with suppress(RebalancerError):
                deliver_after(Workspace.open(arguments["config"]))

    return run


@app.command("test")
def send_test(
    receiver: Annotated[str | None, typer.Argument(metavar="[RECEIVER]", help="By default, all.")] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Send a test message now. A failure exits with 1."""
    from portfolio.service.notifying import delivery
    from portfolio.settings.configuration import load_config

    _show(delivery.send_test(load_config(config), receiver), json)


@app.command("list")
def list_waiting(
    name: options.OptionalName = None, config: options.Config = None, json: options.Json = False
) -> None:
    """The notifications that have not been delivered, and why."""
    from portfolio.service.database import database_of
    from portfolio.service.notifying.undelivered import undelivered

    waiting = undelivered(database_of(config), name)
    if json:
        print_json(waiting)
    elif waiting:
        rows = [
            [each.id, each.receiver, each.created_at.date(), each.title, each.attempts, each.last_error]
            for each in waiting
        ]
        print_table(["Id", "Receiver", "Of", "Title", "Tries", "Last error"], rows)
    else:
        say("No notification is waiting.")


@app.command()
def send(config: options.Config = None, json: options.Json = False) -> None:
    """Try now to deliver all that waits. A failure exits with 1."""
    from portfolio.service.notifying.delivery import deliver
    from portfolio.service.workspace import Workspace

    _show(deliver(Workspace.open(config), at_once=True), json)


@app.command()
def discard(
    receiver: Annotated[str, typer.Argument(metavar="RECEIVER", help="Its name in the configuration.")],
    reason: options.RequiredReason,
    only: Annotated[int | None, typer.Option("--id", metavar="ID", help="Only this one.")] = None,
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Give up on what waits for a receiver, such as one that is gone for good."""
    from portfolio.service.database import database_of
    from portfolio.service.notifying import undelivered
    from portfolio.signature import sign

    count = undelivered.discard(database_of(config), receiver, sign(reason, by), only)
    say(f"Discarded {counted(count, 'notification')}.")


def _show(results: "Sequence[Sent]", json: bool) -> None:
    if json:
        print_json(results)
    elif not results:
        say("The configuration has no receiver.")
    for each in () if json else results:
        if each.delivered or not each.error:
            say(f"{each.receiver}: delivered {counted(each.delivered, 'message')}.")
        if each.error:
            warn(f"{each.receiver}: not delivered. {each.error}", "red")
    raise typer.Exit(int(any(each.error for each in results)))
