"""The Postgres role through which dashboards read. It sees the views and nothing else."""

from psycopg import Connection, sql

from portfolio.errors import InputError
from portfolio.store.address import URL_VARIABLE
from portfolio.store.database import Database

READER = "rebalancer_reader"
VIEWS = (
    "current_target_weights",
    "decision_history",
    "latest_comparison",
    "portfolio_overview",
    "run_history",
    "track_history",
    "weight_history",
)

_GRANTS = """
    ALTER ROLE {role} LOGIN PASSWORD {verifier};
    ALTER ROLE {role} SET default_transaction_read_only = on;
    ALTER ROLE {role} SET statement_timeout = '30s';
    GRANT CONNECT ON DATABASE {database} TO {role};
    GRANT SELECT ON {views} TO {role};
"""


def grant_reader(database: Database, password: str) -> None:
    """Create the role, or give it a new password. Repeating this is harmless."""
    if database.url.get_backend_name() != "postgresql":
        raise InputError(f"SQLite has no roles. Set {URL_VARIABLE} to a Postgres database.")
    with database.write("reader") as session:
        connection = session.connection().connection.driver_connection
        assert isinstance(connection, Connection)
        role = sql.Identifier(READER)
        if connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [READER]).rowcount == 0:
            connection.execute(sql.SQL("CREATE ROLE {}").format(role))
        grants = sql.SQL(_GRANTS).format(
            role=role,
            # Hashed here, so that the server's log never holds the password.
            verifier=connection.pgconn.encrypt_password(password.encode(), READER.encode()).decode(),
            database=sql.Identifier(connection.info.dbname),
            views=sql.SQL(", ").join(map(sql.Identifier, VIEWS)),
        )
        connection.execute(grants)
