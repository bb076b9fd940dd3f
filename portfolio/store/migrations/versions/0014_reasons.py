"""Keep with each decision why it trades, and what its limits cost."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "decision_reasons",
        sa.Column("decision_id", sa.Integer(), sa.ForeignKey("decision.id"), primary_key=True),
        sa.Column("since_id", sa.Integer(), sa.ForeignKey("decision.id")),
        sa.Column("trades", sa.JSON(), nullable=False),
        sa.Column("limits", sa.JSON(), nullable=False),
        sa.Column("is_whole", sa.Boolean(), nullable=False),
    )
