"""Portfolios side by side, and the latest comparison."""

from typing import Any

from grafana_foundation_sdk.builders.dashboard import Dashboard

from monitoring.grafana import scales
from monitoring.grafana.panels import bars, gauges, lines, listing, page
from monitoring.grafana.sources import CHOSEN_ROWS, History, Live, portfolio_variable
from portfolio.research.criteria import CRITERIA

_ACTIVE_DAYS = """
    track_history JOIN portfolio_overview USING (portfolio),
    LATERAL (SELECT CASE WHEN calendar = '24/7' THEN 365 ELSE 252 END AS year_days) AS year
    WHERE active AND $__timeFilter(day)
"""
_NO_COMPARISON = "None yet: run `rebalancer compare --store`"


def estimators() -> Dashboard:
    panels = [_side_by_side(), *_risk(), *_comparison()]
    built = page(
        "Estimators", "How each portfolio's estimator has done, and how others would have.", "now-2y", panels
    )
    return built.with_variable(portfolio_variable().label("Comparison for"))


def _side_by_side() -> Any:
    query = History(f"""
        SELECT portfolio AS "Portfolio", CASE WHEN simulated THEN 'SIMULATED' ELSE 'real' END AS "Prices",
               estimator AS "Estimator", window_days AS "Window", mandate AS "Mandate", count(*) AS "Days",
               stddev_samp(daily_return) * sqrt(year_days) AS "Realised risk",
               avg(forecast_risk) AS "Mean forecast",
               stddev_samp(daily_return) * sqrt(year_days) / nullif(avg(forecast_risk), 0) - 1
                   AS "Above forecast",
               exp(avg(ln(greatest(1 + daily_return, 1e-9))) * year_days) - 1 AS "Return a year",
               avg(cost) * year_days AS "Costs a year", max(drawdown) AS "Worst drawdown"
        FROM {_ACTIVE_DAYS}
        GROUP BY portfolio, simulated, estimator, window_days, mandate, year_days
        ORDER BY mandate, "Realised risk"
    """)
    formats = {
        "Window": scales.COUNT,
        "Days": scales.COUNT,
        "Realised risk": scales.FINE_PERCENT,
        "Mean forecast": scales.FINE_PERCENT,
        "Above forecast": scales.FORECAST_ERROR,
        "Return a year": scales.PERCENT,
        "Costs a year": scales.FINE_PERCENT,
        "Worst drawdown": scales.DRAWDOWN,
    }
    description = (
        "Track records over the chosen time. Compare only those with like tickers, mandates and days."
    )
    return listing("Portfolios side by side", description, query, formats)


def _risk() -> list[Any]:
    realized = History(f"""
        SELECT day::timestamp AS time, portfolio || ' (' || estimator || ')' AS metric, realized_risk_63
        FROM {_ACTIVE_DAYS} ORDER BY 1
    """)
    error = Live('rebalancer_forecast_error{window="63"}', "{{portfolio}}")
    against = (
        "Realised risk over 63 trading days against the forecasts then in effect. 0 is a perfect forecast."
    )
    return [
        lines("Realised risk", "Annualised, over 63 trading days.", realized, scales.PERCENT, 16),
        gauges("Above forecast", against, error, scales.FORECAST_ERROR, 8).min(-1).max(1),
    ]


def _comparison() -> list[Any]:
    rows = f"FROM latest_comparison WHERE {CHOSEN_ROWS}"
    verdict = History(f"""
        SELECT DISTINCT created_at AS "Run at", first_day::text AS "From", last_day::text AS "To",
               verdict AS "Verdict", recommendation AS "Recommendation" {rows}
    """)
    chart = History(f"""
        SELECT concat_ws(', ', candidate, mandate) AS "Candidate",
               realized_risk AS "Realised", forecast_risk AS "Forecast"
        {rows} AND rank <= 15 ORDER BY mandate, rank
    """)
    ratios = ", ".join(repr(name) for name, each in CRITERIA.items() if each.is_ratio)
    ranking = History(f"""
        SELECT mandate AS "Mandate", rank AS "Rank", candidate AS "Candidate",
               concat_ws(', ', CASE WHEN is_current THEN 'present' END,
                         CASE WHEN recommended THEN 'recommended' END) AS "Standing",
               measure AS "Ranked by", measured * scale AS "Value", gap_low * scale AS "Gap from",
               gap_high * scale AS "Gap to", realized_risk AS "Realised risk",
               forecast_risk AS "Mean forecast", turnover AS "Turnover", annual_return AS "Return a year",
               effective_positions AS "Effective positions", set_aside AS "Keys set aside",
               failure AS "Failure"
        FROM latest_comparison,
             LATERAL (SELECT CASE WHEN measure IN ({ratios}) THEN 1 ELSE 100 END AS scale) s
        WHERE {CHOSEN_ROWS} ORDER BY mandate, rank NULLS LAST
    """)
    formats = {
        **dict.fromkeys(["Rank", "Effective positions"], scales.COUNT),
        **dict.fromkeys(["Value", "Gap from", "Gap to"], scales.NUMBER),
        **dict.fromkeys(["Realised risk", "Mean forecast"], scales.FINE_PERCENT),
        **dict.fromkeys(["Turnover", "Return a year"], scales.PERCENT),
    }
    gap = (
        "Best first. The value and the gap behind the leader are in percent, unless the measure is a ratio. "
        "A gap that spans 0 is noise."
    )
    return [
        listing(
            "Latest comparison: $portfolio",
            "Whether the lead is more than noise, and what to use.",
            verdict,
            {},
            12,
        ).no_value(_NO_COMPARISON),
        bars(
            "Risk by candidate", "The best 15 of each mandate, annualised.", chart, scales.FINE_PERCENT
        ).no_value(_NO_COMPARISON),
        listing("Ranking", gap, ranking, formats).height(12),
    ]
