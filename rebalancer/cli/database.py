"""Commands that look after the database."""

from pathlib import Path
from typing import Annotated

import typer

from rebalancer.cli import options
from rebalancer.cli.output import say


def backup(file: Annotated[Path, typer.Argument(metavar="FILE")], config: options.Config = None) -> None:
    """Write a consistent copy of the SQLite database, even while the job runs."""
    from portfolio.store.backup import back_up

    back_up(options.stored_state(config), file)
    say(f"Wrote {file}.")


def migrate(config: options.Config = None) -> None:
    """Create the database's tables, or bring them up to this release. Other commands also do so."""
    from portfolio.store.address import describe
    from portfolio.store.schema import known_versions

    database = options.stored_state(config)
    with database.read():
        say(f"Schema {known_versions()[-1]} is in place in {describe(database.url)}.")
