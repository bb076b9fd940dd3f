"""The schema's version. Migrations are numbered files, so telling it needs no Alembic import."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from portfolio.errors import StorageError

MIGRATIONS = Path(__file__).parent / "migrations"


def known_versions() -> list[str]:
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def is_current(connection: Connection, description: str) -> bool:
    """False if the schema is absent or older. One that this release does not know is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    version = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known = known_versions()
    if version is not None and version not in known:
        raise StorageError(
            f"Left {description} untouched: its schema {version} is from a newer release or another "
            f"program, and this release reads up to {known[-1]}. Upgrade Rebalancer."
        )
    return version == known[-1]


def upgrade(connection: Connection) -> None:
    """Migrate inside the caller's transaction, so that a failure leaves the old schema whole."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
