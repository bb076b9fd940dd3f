"""The `rebalancer` command."""

import sys
from collections.abc import Callable
from copy import copy
from typing import Annotated

import typer

from portfolio.errors import InputError, RebalancerError
from portfolio.memory import explaining_memory
from rebalancer.cli import (
    analysis,
    auditing,
    console,
    controlling,
    database,
    monitoring,
    notifying,
    options,
    prices,
    reading,
    research,
    running,
    setting_up,
    trading,
)
from rebalancer.cli.advice import with_advice
from rebalancer.cli.output import say, warn

app = typer.Typer(
    help="Turn daily prices into checked, stored and monitored portfolio weights.",
    no_args_is_help=True,
    add_completion=False,
    # The pretty traceback can show local variables, the database's address among them.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Start": [setting_up.demo, setting_up.init, setting_up.schema, running.optimize],
    "Run": [
        running.run,
        running.rebalance,
        setting_up.serve,
        console.console,
        database.migrate,
        database.backup,
    ],
    "Look": [
        reading.status,
        reading.weights,
        reading.history,
        analysis.attribution,
        analysis.risk,
        reading.metrics,
    ],
    "Research": [
        research.backtest,
        research.compare,
        research.frontier,
        research.signals,
        research.capacity,
        research.network,
        research.report,
    ],
    "Control": [controlling.approve, controlling.reject, controlling.freeze, controlling.unfreeze],
    "Trade": [
        trading.accounts,
        trading.holdings,
        trading.orders,
        trading.flow,
        trading.fills,
        trading.journal,
        trading.reverse,
    ],
    "Monitor": [monitoring.exporter, monitoring.grant_reader, monitoring.seed],
    "Audit": [auditing.explain, auditing.replay, reading.actions],
}
_NOTIFYING = (controlling.approve, trading.holdings, trading.flow, trading.fills, trading.reverse)
for panel, commands in _PANELS.items():
    for command in commands:
        # A withdrawal begins with a minus sign, as an option does.
        parsing = {"ignore_unknown_options": command is trading.flow}
        app.command(command.__name__.replace("_", "-"), rich_help_panel=panel, context_settings=parsing)(
            notifying.then_notifying(command) if command in _NOTIFYING else command
        )
app.add_typer(prices.app, name="prices", rich_help_panel="Control")
app.add_typer(notifying.app, name="notifications", rich_help_panel="Monitor")
app.add_typer(console.users, name="users", rich_help_panel="Control")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(version("portfolio-rebalancer"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    config: options.Config = None,
    _version: Annotated[
        bool, options.flag("--version", "Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def _app_for(arguments: list[str]) -> typer.Typer:
    """Typer builds the parser of every command, so it is given only the one that comes first, if any does."""
    named = [each for each in app.registered_commands if each.name in arguments[:1]]
    if not named:
        return app
    narrowed = copy(app)
    narrowed.registered_commands, narrowed.registered_groups = named, []
    return narrowed


def main() -> None:
    try:
        with explaining_memory():
            _app_for(sys.argv[1:])(prog_name="rebalancer")
    except RebalancerError as error:
        warn(with_advice(f"Error: {error}", error.advice), "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except PermissionError as error:
        # Even asking whether a file exists raises this, within a folder that is closed to the user.
        warn(f"Error: Cannot use {error.filename or 'a file'}: {error.strerror}.", "red")
        sys.exit(2)
