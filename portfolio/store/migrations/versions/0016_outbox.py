"""An outbox for notifications."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "notification",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("portfolio", sa.String(), sa.ForeignKey("portfolio.name"), nullable=False),
        sa.Column("receiver", sa.String(), nullable=False),
        sa.Column("event", sa.String(), nullable=False),
        sa.Column("key", sa.String()),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("claimed_until", sa.DateTime(timezone=True)),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        sa.Column("last_error", sa.String()),
        sa.Column("closed_at", sa.DateTime(timezone=True)),
    )
    op.create_index(
        "one_notification_an_event", "notification", ["portfolio", "receiver", "key"], unique=True
    )
    waiting = sa.text("status = 'waiting'")
    op.create_index(
        "waiting_notifications", "notification", ["portfolio"], sqlite_where=waiting, postgresql_where=waiting
    )
