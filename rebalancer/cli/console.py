"""The console, and the commands that say who may use it."""

from typing import Annotated

import typer

from deployments.stopping import stop_on_signals
from rebalancer.cli import options
from rebalancer.cli.output import print_json, print_table, say, warn
from rebalancer.cli.setting_up import DEFAULT_CONSOLE_PORT, ConsoleUrl, Host

users = typer.Typer(help="Say who may use the console, and give out API tokens.", no_args_is_help=True)
UserName = Annotated[str, typer.Argument(metavar="USER", help="The user's name.")]
Label = Annotated[str, typer.Argument(metavar="LABEL", help="What the token is for, such as nightly.")]
_ROLES = "viewer, operator or approver."


def console(
    host: Host = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = DEFAULT_CONSOLE_PORT,
    url: ConsoleUrl = None,
    config: options.Config = None,
) -> None:
    """Serve the web console and its JSON API until stopped."""
    from portfolio.service.notifying.delivery import delivering
    from portfolio.service.workspace import Workspace
    from rebalancer.web.server import serving_console

    stop = stop_on_signals()
    with (
        serving_console(config, host, port, url, announce=lambda line: warn(line, "")),
        delivering(Workspace.open(config)),
    ):
        stop.wait()


@users.command("list")
def list_users(config: options.Config = None, json: options.Json = False) -> None:
    """Each user's role and tokens."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of

    listed = users.list_users(database_of(config))
    if json:
        print_json(listed)
    elif listed:
        rows = [
            [
                user.name,
                user.role,
                "set" if user.has_password else "not yet",
                ", ".join(f"{label} (until {day:%Y-%m-%d})" for label, day in user.tokens.items()) or None,
            ]
            for user in listed
        ]
        print_table(["User", "Role", "Password", "Tokens"], rows)
    else:
        say("There is no user yet. `rebalancer console` prints a link that makes the first.")


@users.command()
def add(
    name: UserName,
    role: Annotated[str, typer.Option("--role", metavar="ROLE", help=_ROLES)] = "viewer",
    url: ConsoleUrl = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Add a user, and print the one-time link with which they choose a password."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of
    from portfolio.signature import sign

    _show_link(name, url, users.add_user(database_of(config), name, role, sign(reason, by)))


@users.command("role")
def set_role(
    name: UserName,
    role: Annotated[str, typer.Argument(metavar="ROLE", help=_ROLES)],
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Give a user another role. It holds at once, for their sessions and tokens too."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of
    from portfolio.signature import sign

    users.set_role(database_of(config), name, role, sign(reason, by))
    say(f"{name} now has the role {role}.")


@users.command()
def reset(
    name: UserName,
    url: ConsoleUrl = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """End a user's password and sessions, and print a link to choose a new one."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of
    from portfolio.signature import sign

    _show_link(name, url, users.reset_password(database_of(config), name, sign(reason, by)))


@users.command()
def remove(
    name: UserName, reason: options.Reason = "", by: options.Actor = None, config: options.Config = None
) -> None:
    """Remove a user, with their sessions and tokens. The audit trail keeps what they did."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of
    from portfolio.signature import sign

    users.remove_user(database_of(config), name, sign(reason, by))
    say(f"Removed {name}.")


@users.command()
def token(
    name: UserName,
    label: Label,
    days: Annotated[int, typer.Option(min=1, max=3660, help="How long it lasts.")] = 365,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """Print a new API token, which acts as that user."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of
    from portfolio.signature import sign

    print(users.add_token(database_of(config), name, label, days, sign(reason, by)))
    warn("Keep it now: it cannot be shown again. Send it as `Authorization: Bearer TOKEN`.", "")


@users.command()
def revoke(
    name: UserName,
    label: Label,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
) -> None:
    """End an API token."""
    from portfolio.service.access import users
    from portfolio.service.database import database_of
    from portfolio.signature import sign

    users.revoke_token(database_of(config), name, label, sign(reason, by))
    say(f"Revoked the token {label} of {name}.")


def _show_link(name: str, url: str | None, secret: str) -> None:
    say(f"Send {name} this link, to choose a password. It works once, within 24 hours.")
    say(f"  {url or f'http://127.0.0.1:{DEFAULT_CONSOLE_PORT}'}/welcome?key={secret}")
