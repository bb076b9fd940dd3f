"""Give the current targets under today's tickers, with a merged one's weight in its buyer."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_VIEW = """
    VIEW current_target_weights AS
    SELECT d.portfolio, coalesce(c.called, w.ticker) AS ticker,
           sum(w.weight * coalesce(c.merged_share, 1)) AS weight, d.as_of, d.effective_on,
           d.id AS decision_id, d.published_at,
           max(CASE WHEN EXISTS (
               SELECT 1 FROM trading_freeze f
               WHERE f.portfolio IN (d.portfolio, '')
                   AND (f.ticker IN (c.called, '') OR f.ticker = w.ticker AND c.merged_share IS NULL)
           ) THEN 1 ELSE 0 END) = 1 AS frozen,
           p.source = 'simulated' AS simulated
    FROM portfolio p
    JOIN decision d ON d.id = (SELECT max(id) FROM decision WHERE portfolio = p.name AND status = 'published')
    JOIN target_weight w ON w.decision_id = d.id
    LEFT JOIN ticker_change c ON c.decision_id = d.id AND c.ticker = w.ticker
        AND c.since <= CURRENT_DATE AND (c.until IS NULL OR c.until > CURRENT_DATE)
    WHERE p.active AND (c.ticker IS NULL OR c.called IS NOT NULL)
    GROUP BY d.portfolio, d.id, p.source, coalesce(c.called, w.ticker)
"""


def upgrade() -> None:
    op.create_table(
        "ticker_change",
        sa.Column("decision_id", sa.Integer(), sa.ForeignKey("decision.id"), primary_key=True),
        sa.Column("ticker", sa.String(), primary_key=True),
        sa.Column("since", sa.Date(), primary_key=True),
        sa.Column("until", sa.Date()),
        sa.Column("called", sa.String()),
        sa.Column("merged_share", sa.Float()),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP VIEW current_target_weights")
        op.execute(f"CREATE {_VIEW}")
    else:
        # Replacing it keeps its grants, and the views that users have built on it.
        op.execute(f"CREATE OR REPLACE {_VIEW}")
