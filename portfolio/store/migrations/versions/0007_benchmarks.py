"""Make room for a benchmark's weights and returns, tracking error, and the returns behind a decision."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, column in (
        ("decision", sa.Column("forecast_tracking_error", sa.Float())),
        ("decision", sa.Column("active_share", sa.Float())),
        ("decision", sa.Column("views", sa.JSON(), nullable=False, server_default="[]")),
        ("target_weight", sa.Column("expected_return", sa.Float())),
        ("target_weight", sa.Column("benchmark_weight", sa.Float())),
        ("portfolio", sa.Column("active_share", sa.Float())),
        ("track_day", sa.Column("benchmark_return", sa.Float())),
    ):
        op.add_column(table, column)
