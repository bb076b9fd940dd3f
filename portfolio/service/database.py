"""Copying a SQLite database while it is in use. Postgres has its own tools."""

import sqlite3
from contextlib import closing
from pathlib import Path

from portfolio.errors import InputError
from portfolio.store.database import Database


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
