"""Keep realised tracking error and the information ratio in the track record, and show them to dashboards."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_COLUMNS = ("tracking_error_21", "tracking_error_63", "tracking_error_252", "information_ratio_252")


def upgrade() -> None:
    for column in _COLUMNS:
        op.add_column("track_day", sa.Column(column, sa.Float()))
    # Postgres keeps a view's grants only if it is replaced in place, which SQLite cannot do.
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    if is_sqlite:
        op.execute("DROP VIEW track_history")
    op.execute(f"""
        CREATE {"" if is_sqlite else "OR REPLACE"} VIEW track_history AS
        SELECT t.portfolio, t.day, t.decision_id, t.daily_return, t.market_return, t.value, t.drawdown,
               t.cost, t.turnover, t.gross AS gross_exposure, t.net AS net_exposure, t.drift,
               t.risk_21 AS realized_risk_21, t.risk_63 AS realized_risk_63,
               t.risk_252 AS realized_risk_252, d.forecast_risk,
               t.benchmark_return, {", ".join(f"t.{column}" for column in _COLUMNS)},
               d.forecast_tracking_error, d.active_share
        FROM track_day t
        LEFT JOIN decision d ON d.id = t.decision_id
    """)
