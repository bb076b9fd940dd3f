"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "bar",
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("total_return", sa.Double()),
        sa.Column("close", sa.Double()),
        sa.Column("volume", sa.Double()),
        sa.Column("split", sa.Double()),
        sa.PrimaryKeyConstraint("instrument_id", "day", "revision_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "comparison",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("portfolio", sa.String(), nullable=False),
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("last_day", sa.Date(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_comparison_portfolio", "comparison", ["portfolio"])
    op.create_table(
        "instrument",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("price_set", sa.String(), nullable=False),
        sa.Column("ticker", sa.String(), nullable=False),
        sa.Column("currency", sa.String()),
        sa.Column("fetched_from", sa.Date(), nullable=False),
        sa.Column("first_day", sa.Date()),
        sa.Column("last_day", sa.Date()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("one_instrument_a_ticker", "instrument", ["price_set", "ticker"], unique=True)
    op.create_table(
        "operator_action",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("portfolio", sa.String()),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "portfolio",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("config_path", sa.String(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("price_set", sa.String(), nullable=False),
        sa.Column("calendar", sa.String(), nullable=False),
        sa.Column("run_delay_minutes", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("tracked_on", sa.Date()),
        sa.Column("final_until", sa.Date()),
        sa.Column("priced_on", sa.Date()),
        sa.Column("unpriced_tickers", sa.Integer(), nullable=False),
        sa.Column("suspect_tickers", sa.Integer(), nullable=False),
        sa.Column("weights", sa.JSON(), nullable=False),
        sa.Column("beta", sa.Float()),
        sa.Column("limit_excess", sa.JSON(), nullable=False),
        sa.Column("priced_close", sa.DateTime(timezone=True)),
        sa.Column("next_price_close", sa.DateTime(timezone=True)),
        sa.Column("next_run_close", sa.DateTime(timezone=True)),
        sa.Column("manual_deployment_id", sa.String()),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "revision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("price_set", sa.String(), nullable=False),
        sa.Column("first_day", sa.Date()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "trading_freeze",
        sa.Column("portfolio", sa.String(), nullable=False),
        sa.Column("ticker", sa.String(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("portfolio", "ticker"),
    )
    op.create_table(
        "comparison_row",
        sa.Column("comparison_id", sa.Integer(), nullable=False),
        sa.Column("mandate", sa.String(), nullable=False),
        sa.Column("estimator", sa.String(), nullable=False),
        sa.Column("window_days", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer()),
        sa.Column("realized_risk", sa.Float()),
        sa.Column("forecast_risk", sa.Float()),
        sa.Column("turnover", sa.Float()),
        sa.Column("annual_return", sa.Float()),
        sa.Column("effective_positions", sa.Float()),
        sa.Column("relative_reliability", sa.Float()),
        sa.Column("gap_low", sa.Float()),
        sa.Column("gap_high", sa.Float()),
        sa.Column("waits", sa.Integer()),
        sa.Column("failure", sa.String()),
        sa.ForeignKeyConstraint(
            ["comparison_id"],
            ["comparison.id"],
        ),
        sa.PrimaryKeyConstraint("comparison_id", "mandate", "estimator", "window_days"),
    )
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("portfolio", sa.String(), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("triggered_by", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("request_id", sa.String()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("code_version", sa.String(), nullable=False),
        sa.Column("forecast_risk", sa.Float(), nullable=False),
        sa.Column("predicted_risk", sa.Float(), nullable=False),
        sa.Column("turnover", sa.Float(), nullable=False),
        sa.Column("first_purchase", sa.Boolean(), nullable=False),
        sa.Column("beta", sa.Float(), nullable=False),
        sa.Column("effective_positions", sa.Float(), nullable=False),
        sa.Column("penalty_strength", sa.Float()),
        sa.Column("excluded", sa.JSON(), nullable=False),
        sa.Column("kept", sa.JSON(), nullable=False),
        sa.Column("exits", sa.JSON(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("fallbacks", sa.JSON(), nullable=False),
        sa.Column("binding", sa.JSON(), nullable=False),
        sa.Column("breaches", sa.JSON(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("inputs", sa.JSON(), nullable=False),
        sa.Column("expires_after", sa.Date()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("published_at", sa.DateTime(timezone=True)),
        sa.Column("effective_on", sa.Date()),
        sa.Column("frozen_at_execution", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["portfolio"],
            ["portfolio.name"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("request_id"),
    )
    op.create_index("decisions_by_status", "decision", ["portfolio", "status", "id"])
    op.create_index(
        "one_scheduled_decision_a_day",
        "decision",
        ["portfolio", "as_of"],
        unique=True,
        sqlite_where=sa.text("triggered_by <> 'manual'"),
        postgresql_where=sa.text("triggered_by <> 'manual'"),
    )
    op.create_table(
        "holdings_import",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("portfolio", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("cash", sa.Float(), nullable=False),
        sa.Column("shares", sa.JSON(), nullable=False),
        sa.Column("prices", sa.JSON(), nullable=False),
        sa.Column("priced_on", sa.JSON(), nullable=False),
        sa.Column("unmanaged", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["portfolio"],
            ["portfolio.name"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_holdings_import_portfolio", "holdings_import", ["portfolio"])
    op.create_table(
        "ruling",
        sa.Column("revision_id", sa.Integer(), nullable=False),
        sa.Column("ticker", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("price", sa.Float()),
        sa.ForeignKeyConstraint(
            ["revision_id"],
            ["revision.id"],
        ),
        sa.PrimaryKeyConstraint("revision_id"),
    )
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("portfolio", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("as_of", sa.Date()),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("step_seconds", sa.JSON(), nullable=False),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["portfolio"],
            ["portfolio.name"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("runs_by_outcome", "run", ["portfolio", "outcome", "id"])
    op.create_table(
        "target_weight",
        sa.Column("decision_id", sa.Integer(), nullable=False),
        sa.Column("ticker", sa.String(), nullable=False),
        sa.Column("weight", sa.Float(), nullable=False),
        sa.Column("previous_weight", sa.Float(), nullable=False),
        sa.Column("risk_share", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decision.id"],
        ),
        sa.PrimaryKeyConstraint("decision_id", "ticker"),
    )
    op.create_table(
        "track_day",
        sa.Column("portfolio", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("decision_id", sa.Integer()),
        sa.Column("daily_return", sa.Float(), nullable=False),
        sa.Column("market_return", sa.Float(), nullable=False),
        sa.Column("value", sa.Float(), nullable=False),
        sa.Column("drawdown", sa.Float(), nullable=False),
        sa.Column("cost", sa.Float(), nullable=False),
        sa.Column("turnover", sa.Float(), nullable=False),
        sa.Column("gross", sa.Float(), nullable=False),
        sa.Column("net", sa.Float(), nullable=False),
        sa.Column("drift", sa.Float(), nullable=False),
        sa.Column("risk_21", sa.Float()),
        sa.Column("risk_63", sa.Float()),
        sa.Column("risk_252", sa.Float()),
        sa.Column("weights", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["decision_id"],
            ["decision.id"],
        ),
        sa.ForeignKeyConstraint(
            ["portfolio"],
            ["portfolio.name"],
        ),
        sa.PrimaryKeyConstraint("portfolio", "day"),
    )
