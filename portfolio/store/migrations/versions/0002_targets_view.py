"""Create the view from which downstream systems read the current targets."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute(
        """
        CREATE VIEW current_target_weights AS
        SELECT d.portfolio, w.ticker, w.weight, d.as_of, d.effective_on, d.id AS decision_id, d.published_at,
               EXISTS (
                   SELECT 1 FROM trading_freeze f
                   WHERE f.portfolio IN (d.portfolio, '') AND f.ticker IN (w.ticker, '')
               ) AS frozen,
               p.source = 'simulated' AS simulated
        FROM portfolio p
        JOIN decision d ON d.id = (
            SELECT max(id) FROM decision WHERE portfolio = p.name AND status = 'published'
        )
        JOIN target_weight w ON w.decision_id = d.id
        """
    )
