"""Tell a comparison's candidates apart by name, and store its measure and its recommendation."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_KEY = "comparison_row_pkey"
_VIEW = """VIEW latest_comparison AS
    SELECT c.portfolio, c.created_at, c.first_day, c.last_day, c.verdict,
           r.mandate, r.estimator, r.window_days, r.rank, r.realized_risk, r.forecast_risk,
           r.turnover, r.annual_return, r.effective_positions, r.gap_low, r.gap_high, r.failure,
           c.measure, c.recommendation, c.beaten,
           r.candidate, r.objective, r.measured, r.is_current, r.recommended, r.set_aside
    FROM comparison c
    JOIN comparison_row r ON r.comparison_id = c.id
    WHERE c.id = (SELECT max(id) FROM comparison WHERE portfolio = c.portfolio)
"""


def upgrade() -> None:
    for table, column in (
        ("comparison", sa.Column("measure", sa.String(), nullable=False, server_default="realized_risk")),
        ("comparison", sa.Column("recommendation", sa.String())),
        ("comparison", sa.Column("beaten", sa.Boolean())),
        ("comparison_row", sa.Column("candidate", sa.String(), nullable=False, server_default="")),
        ("comparison_row", sa.Column("objective", sa.String())),
        ("comparison_row", sa.Column("is_current", sa.Boolean())),
        ("comparison_row", sa.Column("recommended", sa.Boolean())),
        ("comparison_row", sa.Column("set_aside", sa.String())),
        ("comparison_row", sa.Column("measured", sa.Float())),
    ):
        op.add_column(table, column)
    op.execute(
        "UPDATE comparison_row "
        "SET candidate = estimator || ' on ' || window_days || ' days', measured = realized_risk"
    )
    key = ["comparison_id", "mandate", "candidate"]
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP VIEW latest_comparison")
        # It can change a key only by copying the table.
        old = sa.Table("comparison_row", sa.MetaData(), autoload_with=op.get_bind())
        columns = [sa.Column(each.name, each.type, nullable=each.nullable) for each in old.columns]
        parent = sa.ForeignKeyConstraint(["comparison_id"], ["comparison.id"])
        op.create_table("copied_row", *columns, parent, sa.PrimaryKeyConstraint(*key))
        op.execute("INSERT INTO copied_row SELECT * FROM comparison_row")
        op.drop_table("comparison_row")
        op.rename_table("copied_row", "comparison_row")
        op.execute(f"CREATE {_VIEW}")
    else:
        op.drop_constraint(_KEY, "comparison_row")
        op.create_primary_key(_KEY, "comparison_row", key)
        # Replacing the view keeps the reader's grant on it.
        op.execute(f"CREATE OR REPLACE {_VIEW}")
