"""Create the views from which dashboards read history. docs/monitoring.md describes them."""

from alembic import op

revision = "0003"
down_revision = "0002"


def _setting(table: str, *keys: str) -> str:
    if op.get_bind().dialect.name == "sqlite":
        return f"json_extract({table}.settings, '$.{'.'.join(keys)}')"
    return f"json_extract_path_text({table}.settings, {', '.join(map(repr, keys))})"


def _joined(column: str) -> str:
    """A JSON list of sentences or codes as one text; NULL if it is empty."""
    if op.get_bind().dialect.name == "sqlite":
        return f"(SELECT group_concat(value, ' ') FROM json_each({column}))"
    return f"(SELECT string_agg(value, ' ') FROM json_array_elements_text({column}))"


def upgrade() -> None:
    views = {
        "portfolio_overview": f"""
            SELECT p.name AS portfolio, p.active, p.source = 'simulated' AS simulated, p.calendar,
                   {_setting("p", "mandate")} AS mandate, {_setting("p", "objective")} AS objective,
                   {_setting("p", "estimator", "name")} AS estimator,
                   CAST({_setting("p", "window")} AS INTEGER) AS window_days,
                   p.tracked_on, p.priced_on, p.manual_deployment_id
            FROM portfolio p
        """,
        "track_history": """
            SELECT t.portfolio, t.day, t.decision_id, t.daily_return, t.market_return, t.value, t.drawdown,
                   t.cost, t.turnover, t.gross AS gross_exposure, t.net AS net_exposure, t.drift,
                   t.risk_21 AS realized_risk_21, t.risk_63 AS realized_risk_63,
                   t.risk_252 AS realized_risk_252, d.forecast_risk
            FROM track_day t
            LEFT JOIN decision d ON d.id = t.decision_id
        """,
        "decision_history": f"""
            SELECT d.portfolio, d.id AS decision_id, d.as_of, d.status, d.triggered_by, d.actor, d.reason,
                   d.published_at, d.effective_on, {_setting("d", "estimator", "name")} AS estimator,
                   d.forecast_risk, d.turnover, d.first_purchase, d.beta, d.effective_positions,
                   {_joined("d.fallbacks")} AS fallbacks, {_joined("d.breaches")} AS breaches,
                   {_joined("d.notes")} AS notes
            FROM decision d
        """,
        "weight_history": """
            SELECT d.portfolio, d.id AS decision_id, d.as_of, d.effective_on,
                   w.ticker, w.weight, w.previous_weight, w.risk_share
            FROM decision d
            JOIN target_weight w ON w.decision_id = d.id
            WHERE d.status = 'published'
        """,
        "run_history": """
            SELECT portfolio, id AS run_id, kind, as_of, outcome, message, started_at, finished_at FROM run
        """,
        "latest_comparison": """
            SELECT c.portfolio, c.created_at, c.first_day, c.last_day, c.verdict,
                   r.mandate, r.estimator, r.window_days, r.rank, r.realized_risk, r.forecast_risk,
                   r.turnover, r.annual_return, r.effective_positions, r.gap_low, r.gap_high, r.failure
            FROM comparison c
            JOIN comparison_row r ON r.comparison_id = c.id
            WHERE c.id = (SELECT max(id) FROM comparison WHERE portfolio = c.portfolio)
        """,
    }
    for name, query in views.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
