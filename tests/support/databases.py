"""Hundreds of tests open a new database, and would each work out the same SQL again.

The databases are real, and get the same statements. Only their making in Python is shared. Commands that run
as processes, and the tests of the store, do all of it themselves.
"""

from sqlalchemy import create_engine, event, inspect
from sqlalchemy.util import LRUCache

from portfolio.store.schema import upgrade

_migration_statements = {}
_compiled_statements = LRUCache(5000)


def share_sql(monkeypatch):
    monkeypatch.setattr("portfolio.store.schema.upgrade", _upgrade_as_before)
    monkeypatch.setattr("portfolio.store.database.create_engine", _engine_with_shared_statements)


def _upgrade_as_before(connection):
    """Alembic migrates the first empty database of each kind, and later ones are sent what it wrote."""
    kind = connection.dialect.name
    if inspect(connection).get_table_names():
        upgrade(connection)
    elif kind in _migration_statements:
        for statement, parameters in _migration_statements[kind]:
            connection.exec_driver_sql(statement, parameters)
    else:
        _migration_statements[kind] = _statements_of_upgrade(connection)


def _statements_of_upgrade(connection):
    statements = []

    def note(_connection, _cursor, statement, parameters, *_):
        if not statement.lstrip().startswith("SELECT"):
            statements.append((statement, parameters))

    event.listen(connection, "before_cursor_execute", note)
    upgrade(connection)
    event.remove(connection, "before_cursor_execute", note)
    return statements


class _SharedStatements:
    """SQLAlchemy's key for a compiled statement begins with the dialect, and each engine has its own."""

    def get(self, key):
        return _compiled_statements.get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        _compiled_statements[key[0].name, *key[1:]] = compiled


def _engine_with_shared_statements(url, **options):
    return create_engine(url, **options, execution_options={"compiled_cache": _SharedStatements()})
