"""Leave the targets of a portfolio that was taken out of its configuration out of the view."""

from alembic import op

revision = "0012"
down_revision = "0011"

_VIEW = """
    VIEW current_target_weights AS
    SELECT d.portfolio, w.ticker, w.weight, d.as_of, d.effective_on, d.id AS decision_id, d.published_at,
           EXISTS (
               SELECT 1 FROM trading_freeze f
               WHERE f.portfolio IN (d.portfolio, '') AND f.ticker IN (w.ticker, '')
           ) AS frozen,
           p.source = 'simulated' AS simulated
    FROM portfolio p
    JOIN decision d ON d.id = (SELECT max(id) FROM decision WHERE portfolio = p.name AND status = 'published')
    JOIN target_weight w ON w.decision_id = d.id
    WHERE p.active
"""


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP VIEW current_target_weights")
        op.execute(f"CREATE {_VIEW}")
    else:
        # Replacing it keeps its grants, and the views that users have built on it.
        op.execute(f"CREATE OR REPLACE {_VIEW}")
