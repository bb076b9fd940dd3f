"""Commands that look after the database."""

from pathlib import Path
from typing import Annotated

import typer

from rebalancer.cli import options
from rebalancer.cli.output import say


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    config: options.Config = None,
) -> None:
    """Write a consistent copy of the SQLite database, even while the job runs."""
    from portfolio.service.database import back_up, database_of

    back_up(database_of(config), file)
    say(f"Wrote {file}.")


def migrate(config: options.Config = None) -> None:
    """Create the database's tables, or bring them up to this release. Other commands also do so."""
    from portfolio.service import database

    schema = database.migrate(database.database_of(config))
    say(f"Schema {schema.version} is in place in {schema.database}.")
