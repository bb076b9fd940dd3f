"""One portfolio in depth."""

from typing import Any

from grafana_foundation_sdk.builders.dashboard import Dashboard, DashboardLink, TextBoxVariable
from grafana_foundation_sdk.models.dashboard import DashboardLinkType, VariableHide, VariableOption

from monitoring.grafana import scales
from monitoring.grafana.overview import health
from monitoring.grafana.panels import bars, columns, figure, gauges, lines, listing, page
from monitoring.grafana.sources import (
    CHOSEN_ROWS,
    CHOSEN_SERIES,
    History,
    Live,
    portfolio_variable,
    sql_variable,
)

_PREFECT = "http://localhost:4200"
_LATEST = f"decision_id = (SELECT max(decision_id) FROM weight_history WHERE {CHOSEN_ROWS})"


def portfolio() -> Dashboard:
    panels = [
        _identity(),
        *_headlines(),
        *_risk(),
        *_tracking(),
        *_trading(),
        *_weights(),
        *_exposure(),
        _decisions(),
        _accounts(),
    ]
    built = page("Portfolio", "Risk, trading, positions and decisions of one portfolio.", "now-2y", panels)
    built.with_variable(portfolio_variable())
    return _with_manual_link(built)


def _with_manual_link(built: Dashboard) -> Dashboard:
    """`serve` stores the form's id. Without it, as with a work pool, the link lists the forms."""
    path = f"""
        SELECT coalesce('deployments/deployment/' || manual_deployment_id || '/run',
                        'deployments?flowOrDeploymentName=manual-rebalance')
        FROM portfolio_overview WHERE {CHOSEN_ROWS}
    """
    form = DashboardLink("Rebalance now").type(DashboardLinkType.LINK).url("${prefect:raw}/${form:raw}")
    form.icon("bolt").tooltip("The manual rebalance form, in Prefect").target_blank(True)
    address = TextBoxVariable("prefect").label("Prefect").default_value(_PREFECT)
    built.with_variable(address.current(VariableOption(text=_PREFECT, value=_PREFECT)))
    return built.with_variable(sql_variable("form", path).hide(VariableHide.HIDE_VARIABLE)).link(form)


def _track(selected: str) -> History:
    return History(f"""
        SELECT day::timestamp AS time, {selected}
        FROM track_history WHERE {CHOSEN_ROWS} AND $__timeFilter(day) ORDER BY 1
    """)


def _identity() -> Any:
    query = History(f"""
        SELECT CASE WHEN simulated THEN 'SIMULATED' ELSE 'real' END AS "Prices", mandate AS "Mandate",
               objective AS "Objective", estimator AS "Estimator", calendar AS "Calendar",
               tracked_on::text AS "Tracked to"
        FROM portfolio_overview WHERE {CHOSEN_ROWS}
    """)
    return listing("$portfolio", "Its settings as of the last run.", query, {}).height(4)


def _headlines() -> list[Any]:
    def now(metric: str, labels: str = "") -> Live:
        return Live(f"max(rebalancer_{metric}{{{CHOSEN_SERIES}{labels}}})")

    figures = [
        ("Health", "The worst alert that is firing.", Live(health(CHOSEN_SERIES)), scales.HEALTH),
        ("Forecast risk", "For the latest targets, a year.", now("forecast_risk"), scales.PERCENT),
        (
            "Realised risk",
            "Over 21 trading days, a year.",
            now("realized_risk", ', window="21"'),
            scales.PERCENT,
        ),
        ("Drawdown now", "Loss from the highest value so far.", now("drawdown"), scales.DRAWDOWN),
        ("Drift now", "One-way turnover that would restore the targets.", now("drift"), scales.PERCENT),
        ("Beta", "Of the drifted weights, against the market.", now("beta"), scales.NUMBER),
        (
            "Effective positions",
            "1 over the sum of squared targets.",
            now("effective_positions"),
            scales.COUNT,
        ),
        (
            "Fallbacks",
            "Fallbacks behind the latest targets; see Decisions.",
            now("fallbacks"),
            scales.WARNINGS,
        ),
    ]
    return [figure(*each, width=3) for each in figures]


def _risk() -> list[Any]:
    risk = _track("""
        forecast_risk AS "Forecast", realized_risk_21 AS "Realised, 21 days",
        realized_risk_63 AS "Realised, 63 days", realized_risk_252 AS "Realised, 252 days"
    """)
    value = _track("""
        exp(sum(ln(greatest(1 + daily_return, 1e-9))) OVER (ORDER BY day)) - 1 AS "Portfolio",
        exp(sum(ln(greatest(1 + market_return, 1e-9))) OVER (ORDER BY day)) - 1 AS "Market"
    """)
    forecast = "Annualised. The forecast is that of the decision in effect on each day."
    return [
        lines("Forecast against realised risk", forecast, risk, scales.PERCENT, 24),
        lines("Return", "Since the start of the chart, after costs.", value, scales.PERCENT),
        lines(
            "Drawdown",
            "Loss from the highest value so far.",
            _track('drawdown AS "Drawdown"'),
            scales.DRAWDOWN,
        ),
    ]


def _tracking() -> list[Any]:
    error = History(f"""
        SELECT day::timestamp AS time, metric, figure
        FROM track_history, LATERAL (VALUES
            ('Forecast', forecast_tracking_error),
            ('Realised, 63 days', tracking_error_63),
            ('Realised, 252 days', tracking_error_252)
        ) AS series (metric, figure)
        WHERE {CHOSEN_ROWS} AND $__timeFilter(day) AND figure IS NOT NULL ORDER BY 1
    """)
    ahead = _track("""
        exp(sum(ln(greatest(1 + daily_return, 1e-9)
                   / greatest(1 + coalesce(benchmark_return, market_return), 1e-9)))
            OVER (ORDER BY day)) - 1 AS "Ahead by"
    """)
    against = "against the benchmark or, without one, the market."
    return [
        lines("Tracking error", f"Annualised, {against}", error, scales.FINE_PERCENT),
        lines("Active return", f"Since the start of the chart, {against}", ahead, scales.FINE_PERCENT),
    ]


def _trading() -> list[Any]:
    turnover = History(f"""
        SELECT as_of::timestamp AS time, sum(turnover) AS "Turnover"
        FROM decision_history
        WHERE {CHOSEN_ROWS} AND status = 'published' AND NOT first_purchase AND $__timeFilter(as_of)
        GROUP BY 1 ORDER BY 1
    """)
    drift = _track('drift AS "Drift"')
    return [
        columns("Turnover", "One-way, at each rebalance after the first purchase.", turnover, scales.PERCENT),
        lines("Drift", "One-way turnover that would restore the targets.", drift, scales.PERCENT),
    ]


def _weights() -> list[Any]:
    largest = f"SELECT * FROM weight_history WHERE {_LATEST} AND weight <> 0 ORDER BY abs(weight) DESC LIMIT"
    latest = History(f"""
        SELECT ticker AS "Ticker", weight AS "Target", previous_weight AS "Before"
        FROM ({largest} 30) AS largest ORDER BY weight DESC
    """)
    past = History(f"""
        SELECT DISTINCT ON (as_of, ticker) as_of::timestamp AS time, ticker AS metric, weight
        FROM weight_history
        WHERE {CHOSEN_ROWS} AND $__timeFilter(as_of)
          AND ticker IN (SELECT ticker FROM ({largest} 10) AS largest)
        ORDER BY as_of, ticker, decision_id DESC
    """)
    return [
        bars(
            "Target weights", "The 30 largest targets, and the weights they replace.", latest, scales.PERCENT
        ),
        lines("Weights over time", "Past targets for today's 10 largest positions.", past, scales.PERCENT),
    ]


def _exposure() -> list[Any]:
    exposure = _track('gross_exposure AS "Gross", net_exposure AS "Net"')
    excess = Live(f"rebalancer_limit_excess{{{CHOSEN_SERIES}}}", "{{limit}}")
    beyond = "How far the drifted weights exceed each limit of the mandate."
    return [
        lines("Exposure", "Longs plus shorts, and longs less shorts.", exposure, scales.PERCENT, 16),
        gauges("Beyond the limits", beyond, excess, scales.EXCESS, 8).min(0).max(0.25),
    ]


def _decisions() -> Any:
    query = History(f"""
        SELECT decision_id AS "Id", as_of::text AS "As of", status AS "Status", triggered_by AS "Trigger",
               actor AS "By", reason AS "Reason", forecast_risk AS "Forecast risk", turnover AS "Turnover",
               concat_ws(' ', breaches, notes) AS "Notes"
        FROM decision_history WHERE {CHOSEN_ROWS} AND $__timeFilter(as_of) ORDER BY decision_id DESC LIMIT 500
    """)
    formats = {"Id": scales.COUNT, "Forecast risk": scales.PERCENT, "Turnover": scales.PERCENT}
    description = "Newest first. `rebalancer explain` gives the reasons for each weight."
    return listing("Decisions", description, query, formats).height(10)


def _accounts() -> Any:
    query = History(f"""
        SELECT account AS "Account", value AS "Value", drift AS "Drift", off_since::text AS "Off since",
               confirmed_on::text AS "Confirmed", problem AS "Why it gets no orders"
        FROM account_overview WHERE {CHOSEN_ROWS}
        ORDER BY problem IS NULL, off_since NULLS LAST, drift DESC NULLS LAST LIMIT 200
    """)
    description = "Up to 200, those that need attention first. Values are in the base currency."
    panel = listing("Accounts", description, query, {"Value": scales.NUMBER, "Drift": scales.PERCENT})
    return panel.no_value("None")
