"""Finding the database, migrating it, and copying one in SQLite. Postgres has its own tools for that."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from portfolio.errors import InputError
from portfolio.settings.toml_file import own_database
from portfolio.store.address import describe
from portfolio.store.database import Database, open_database
from portfolio.store.schema import known_versions


@dataclass(frozen=True)
class Schema:
    version: str
    database: str


def database_of(config_path: Path | None) -> Database:
    """For work that needs no more of the configuration, which may be absent or faulty."""
    return open_database(own_database(config_path))


def migrate(database: Database) -> Schema:
    with database.read():
        return Schema(known_versions()[-1], describe(database.url))


def back_up(database: Database, target: Path) -> None:
    """A plain file copy would miss what is still in the write-ahead log."""
    if database.url.get_backend_name() != "sqlite":
        raise InputError("Back up Postgres with `pg_dump --format=custom`; see docs/database.md.")
    if not database.exists:
        raise InputError(f"There is no database at {database.url.database}.")
    if target.exists():
        raise InputError(f"{target} already exists, and was left as it is.")
    try:
        with closing(sqlite3.connect(str(database.url.database))) as connection:
            connection.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.Error as error:
        raise InputError(f"Cannot write {target}: {error}.") from None
