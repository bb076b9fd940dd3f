"""Let a decision have no risk figures, as given weights without a history have none."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_COLUMNS = ("forecast_risk", "predicted_risk", "beta")


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name != "sqlite":
        for column in _COLUMNS:
            op.alter_column("decision", column, nullable=True)
        return
    # SQLite cannot alter a column, nor drop one that a view reads. Other tables point at this one's rows,
    # so it is changed in place.
    views = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'view'").all()
    for name, _ in views:
        connection.exec_driver_sql(f"DROP VIEW {connection.dialect.identifier_preparer.quote(name)}")
    for column in _COLUMNS:
        op.add_column("decision", sa.Column("optional", sa.Float()))
        op.execute(f"UPDATE decision SET optional = {column}")
        op.execute(f"ALTER TABLE decision DROP COLUMN {column}")
        op.execute(f"ALTER TABLE decision RENAME COLUMN optional TO {column}")
    for _, definition in views:
        connection.exec_driver_sql(definition)
