"""Make room for decisions' expected costs, and the borrowing fees that track records were charged."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("decision", sa.Column("expected_cost", sa.Float()))
    op.add_column("decision", sa.Column("expected_costs", sa.JSON()))
    op.create_table(
        "borrowing_fee",
        sa.Column("portfolio", sa.String(), sa.ForeignKey("portfolio.name"), primary_key=True),
        sa.Column("day", sa.Date(), primary_key=True),
        sa.Column("bps", sa.JSON(), nullable=False),
    )
