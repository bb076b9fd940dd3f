"""Is every portfolio healthy?"""

from typing import Any

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.models.dashboard import DynamicConfigValue

from monitoring.grafana import scales
from monitoring.grafana.panels import figure, lines, listing, live_listing, page
from monitoring.grafana.sources import History, Live

_FIRING = 'alertname=~"Rebalancer.*", alertstate="firing"'


def overview() -> Dashboard:
    panels = [*_headlines(), _portfolios(), _alerts(), *_accounts(), *_trends(), _runs()]
    return page("Overview", "Is every portfolio healthy?", "now-7d", panels)


def health(selector: str = "") -> str:
    """Each portfolio's worst alert: 2 if critical, 1 if a warning, and 0 for none."""
    chosen = f", {selector}" if selector else ""
    critical, warning = (
        f'group by (portfolio) (ALERTS{{{_FIRING}, severity="{severity}", portfolio!=""{chosen}}})'
        for severity in ("critical", "warning")
    )
    return (
        f"2 * {critical} or {warning} or 0 * group by (portfolio) (rebalancer_portfolio_info{{{selector}}})"
    )


def _headlines() -> list[Any]:
    def alerts(severity: str) -> Live:
        return Live(f'count(ALERTS{{{_FIRING}, severity="{severity}"}}) or vector(0)')

    exporter = Live('min(up{job="rebalancer"}) or vector(0)')
    database = Live("min(rebalancer_database_up)")
    proposals = Live("sum(rebalancer_proposal_waiting)")
    return [
        figure("Exporter", "Whether Prometheus reaches the exporter.", exporter, scales.UP),
        figure("Database", "Whether the exporter can read the database.", database, scales.UP),
        figure(
            "Critical alerts",
            "Faults that stop rebalancing or monitoring.",
            alerts("critical"),
            scales.FAULTS,
        ),
        figure("Warnings", "Alerts that want a person's judgement.", alerts("warning"), scales.WARNINGS),
        figure("Proposals waiting", "Decisions that await approval.", proposals, scales.WARNINGS),
        figure("Frozen", "Portfolios that may not trade.", Live("sum(rebalancer_frozen)"), scales.WARNINGS),
    ]


def _portfolios() -> Any:
    def each(expression: str) -> Live:
        return Live(f"max by (portfolio) ({expression})")

    labels = {
        Live("group by (portfolio, source) (rebalancer_portfolio_info)"): {
            "portfolio": "Portfolio",
            "source": "Prices",
        },
        Live("group by (portfolio, outcome) (rebalancer_last_run_outcome == 1)"): {"outcome": "Last run"},
    }
    values = {
        "Health": (Live(health()), scales.HEALTH),
        "Since success": (each("time() - rebalancer_last_success_timestamp_seconds"), scales.AGE),
        "Age of prices": (each("rebalancer_data_age_seconds"), scales.AGE),
        "Suspect": (each("rebalancer_suspect_tickers"), scales.WARNINGS),
        "Forecast risk": (each("rebalancer_forecast_risk"), scales.PERCENT),
        "Realised risk": (each('rebalancer_realized_risk{window="21"}'), scales.PERCENT),
        "Above forecast": (each('rebalancer_forecast_error{window="21"}'), scales.FORECAST_ERROR),
        "Drawdown": (each("rebalancer_drawdown"), scales.DRAWDOWN),
        "Drift": (each("rebalancer_drift"), scales.PERCENT),
        "Turnover": (each("rebalancer_turnover"), scales.PERCENT),
    }
    description = "Health is the worst alert that is firing. Realised risk is over 21 trading days."
    link = {"title": "Open", "url": "/d/rebalancer-portfolio?var-portfolio=${__value.raw}"}
    panel = live_listing("Portfolios", description, labels, values)
    return panel.override_by_name("Portfolio", [DynamicConfigValue("links", [link])])


def _alerts() -> Any:
    firing = Live(f"group by (alertname, severity, portfolio) (ALERTS{{{_FIRING}}})")
    headings = {"alertname": "Alert", "severity": "Severity", "portfolio": "Portfolio"}
    description = "What is firing now. docs/runbook.md says what to do about each."
    return live_listing("Alerts", description, {firing: headings}, {}).no_value("None").height(6)


def _accounts() -> list[Any]:
    def total(metric: str) -> Live:
        return Live(f"sum(rebalancer_{metric}) or vector(0)")

    waited = Live("time() - min(rebalancer_accounts_confirmed_timestamp_seconds)")
    figures = [
        ("Accounts", "Open accounts, of all portfolios.", total("accounts"), scales.COUNT),
        (
            "Off targets",
            "Accounts outside their bands or max_drift.",
            total("accounts_off_targets"),
            scales.WARNINGS,
        ),
        (
            "No orders",
            "Accounts that do not reconcile, or have no value.",
            total("accounts_blocked"),
            scales.WARNINGS,
        ),
        (
            "Longest unconfirmed",
            "Since the last import, for the account that has waited longest.",
            waited,
            scales.AGE,
        ),
    ]
    return [figure(*each, width=6) for each in figures]


def _trends() -> list[Any]:
    drawdown = History("""
        SELECT day::timestamp AS time, portfolio AS metric, drawdown
        FROM track_history JOIN portfolio_overview USING (portfolio)
        WHERE active AND $__timeFilter(day) ORDER BY 1
    """)
    steps = Live("max by (step) (rebalancer_step_duration_seconds)", "{{step}}")
    return [
        lines("Drawdown", "Each portfolio's loss from its peak.", drawdown, scales.DRAWDOWN).time_from("1y"),
        lines(
            "Step durations", "Each step of the last run, for the slowest portfolio.", steps, scales.SECONDS
        ),
    ]


def _runs() -> Any:
    runs = History("""
        SELECT finished_at AS "Finished", portfolio AS "Portfolio", kind AS "Kind", as_of::text AS "For",
               outcome AS "Outcome", message AS "Message"
        FROM run_history ORDER BY run_id DESC LIMIT 100
    """)
    return listing("Runs", "The last 100 runs. A failure's message names its cause.", runs, {})
