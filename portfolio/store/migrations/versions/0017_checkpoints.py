"""Checkpoints of accounts' books."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "account_checkpoint",
        sa.Column("account", sa.String(), sa.ForeignKey("account.name"), primary_key=True),
        sa.Column("content", sa.String(), nullable=False),
    )
