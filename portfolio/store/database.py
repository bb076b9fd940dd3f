"""Connections and transactions. Every lock belongs to a transaction, so a killed process leaves none."""

import json
import sqlite3
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, select
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlmodel import Session

from portfolio.errors import StorageError
from portfolio.store import schema
from portfolio.store.address import database_url, describe, redact

_CONNECT_SECONDS = 5
_LOCK_WAIT_SECONDS = 600


class Database:
    """Opening is free. The first transaction checks the schema, and migrates an older one."""

    def __init__(self, url: URL) -> None:
        self.url = url
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._engine = _sqlite_engine(url) if self._is_sqlite else _postgres_engine(url)
        # At the latest on exit. Only then does SQLite move its write-ahead log into the database's file.
        weakref.finalize(self, self._engine.dispose)
        self._schema_checked = False
        self._rehearsal: Connection | None = None
        self._begin_rehearsal: Callable[[], Connection] | None = None

    @property
    def exists(self) -> bool:
        return not self._is_sqlite or Path(str(self.url.database)).exists()

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._transaction(writing=False) as session:
            yield session

    @contextmanager
    def write(self, *locks: str) -> Iterator[Session]:
        """One transaction, which waits for any that holds one of `locks` (on SQLite, for any writer)."""
        with self._transaction(writing=True) as session:
            connection = session.connection()
            # In one order, or two writers could each wait for a lock that the other has.
            for lock in sorted(locks):
                self._lock(connection, lock)
            yield session

    @contextmanager
    def rehearsal(self, *, keep: bool = False) -> Iterator[Self]:
        """A view of the database whose writes are all undone at the end; with `keep`, only after an error.

        Its transaction begins with its first write, so that reading files or asking a vendor before that
        holds nobody up.
        """
        with ExitStack() as stack:

            def begin() -> Connection:
                connection = stack.enter_context(self._connection(writing=True))
                stack.enter_context(connection.begin())
                return connection

            rehearsal = copy(self)
            rehearsal._begin_rehearsal = begin
            yield rehearsal
            if not keep and rehearsal._rehearsal is not None:
                rehearsal._rehearsal.rollback()

    def raised(self, error: Exception) -> bool:
        """Whether this is its own failure, after which a transaction cannot go on."""
        return isinstance(error, StorageError | SQLAlchemyError | self._engine.dialect.loaded_dbapi.Error)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[Session]:
        with (
            self._connection(writing=writing) as connection,
            Session(connection, expire_on_commit=False, join_transaction_mode="create_savepoint") as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def _connection(self, *, writing: bool) -> Iterator[Connection]:
        try:
            if writing and self._rehearsal is None and self._begin_rehearsal is not None:
                self._rehearsal = self._begin_rehearsal()
            if self._rehearsal is not None:
                yield self._rehearsal
                return
            self._ensure_schema()
            with self._engine.connect() as connection:
                yield connection.execution_options(writing=writing)
        except (DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            raise StorageError(f"Cannot use {describe(self.url)}: {redact(cause, self.url)}") from None

    def _ensure_schema(self) -> None:
        if self._schema_checked:
            return
        if not self.exists:
            _create_private(Path(str(self.url.database)))
        with self._engine.connect() as connection:
            is_current = schema.is_current(connection, describe(self.url))
        if not is_current:
            with self._engine.connect().execution_options(writing=True) as connection, connection.begin():
                self._lock(connection, "schema")
                schema.upgrade(connection)
        self._schema_checked = True

    def _lock(self, connection: Connection, name: str) -> None:
        if not self._is_sqlite:
            connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(f"rebalancer {name}".encode()))))


def open_database(sqlite: Path | None = None) -> Database:
    return Database(database_url(sqlite))


def _create_private(file: Path) -> None:
    """SQLite would let every user read it. It gives its write-ahead log the mode of this file."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            file.resolve().touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise StorageError(
            f"Cannot create {error.filename}: {error.strerror}. Set REBALANCER_HOME."
        ) from None


# Postgres would refuse a NaN that SQLite accepts; this refuses it on both.
_strict_json = json.JSONEncoder(allow_nan=False).encode


def _postgres_engine(url: URL) -> Engine:
    # The keepalives end a wait on a server that vanished without closing the connection.
    timeouts = {"connect_timeout": _CONNECT_SECONDS, "keepalives_idle": 30, "keepalives_interval": 10}
    return create_engine(
        url,
        # A pooler may give each transaction another connection, so no statement is kept prepared.
        connect_args={key: value for key, value in timeouts.items() if key not in url.query}
        | {"prepare_threshold": None},
        pool_pre_ping=True,
        json_serializer=_strict_json,
    )


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(
        url,
        connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None},
        json_serializer=_strict_json,
    )

    @event.listens_for(engine, "connect")
    def enforce_foreign_keys(connection: sqlite3.Connection, _record: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if not connection.get_execution_options().get("writing"):
            connection.exec_driver_sql("BEGIN")
            return
        _use_write_ahead_log(connection)
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine


def _use_write_ahead_log(connection: Connection) -> None:
    """So that readers, such as the exporter, never wait for the job."""
    try:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    except DBAPIError as error:
        # SQLite does not wait for this lock. The setting lasts, and the next writer tries again.
        if "locked" not in str(error.orig):
            raise
