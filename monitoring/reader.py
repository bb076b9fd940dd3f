"""The Postgres role through which dashboards read. It sees the views and nothing else."""

from psycopg import Connection, sql

from portfolio.errors import InputError, StorageError
from portfolio.store.address import URL_VARIABLE
from portfolio.store.database import Database

READER = "rebalancer_reader"
VIEWS = (
    "account_journal",
    "account_overview",
    "current_target_weights",
    "decision_history",
    "latest_comparison",
    "portfolio_overview",
    "run_history",
    "track_history",
    "weight_history",
)

_GRANTS = """
    ALTER ROLE {role} LOGIN PASSWORD {password};
    ALTER ROLE {role} SET default_transaction_read_only = on;
    ALTER ROLE {role} SET statement_timeout = '30s';
    GRANT CONNECT ON DATABASE {database} TO {role};
    GRANT SELECT ON {views} TO {role};
"""


def grant_reader(database: Database, password: str, *, hashed: bool = True) -> None:
    """Create the role, or give it a new password. Repeating this is harmless.

    A password that is `hashed` here never reaches the server's log, but some hosts refuse it.
    """
    if database.url.get_backend_name() != "postgresql":
        raise InputError(f"SQLite has no roles. Set {URL_VARIABLE} to a Postgres database.")
    try:
        _grant(database, password, hashed)
    except StorageError as error:
        # A server's error may quote the statement.
        raise StorageError(str(error).replace(password.replace("'", "''"), "***")) from None


def _grant(database: Database, password: str, hashed: bool) -> None:
    with database.write("reader") as session:
        connection = session.connection().connection.driver_connection
        assert isinstance(connection, Connection)
        role = sql.Identifier(READER)
        if connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [READER]).rowcount == 0:
            connection.execute(sql.SQL("CREATE ROLE {}").format(role))
        if hashed:
            password = connection.pgconn.encrypt_password(password.encode(), READER.encode()).decode()
        grants = sql.SQL(_GRANTS).format(
            role=role,
            password=password,
            database=sql.Identifier(connection.info.dbname),
            views=sql.SQL(", ").join(map(sql.Identifier, VIEWS)),
        )
        connection.execute(grants)
