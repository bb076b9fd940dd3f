"""How decisions, run reports and statuses look as text."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from portfolio.errors import Advice, Remedy
from rebalancer.cli.advice import with_advice
from rebalancer.cli.output import SIMULATED, counted, percent, print_table, say, warn

if TYPE_CHECKING:
    from portfolio.reasons import ExplainedTrade, LimitCost
    from portfolio.service.analysis.optimizing import Weights
    from portfolio.service.deciding.preview import Preview
    from portfolio.service.reading.decisions import DecisionSummary
    from portfolio.service.reading.explanation import Explanation
    from portfolio.service.reading.status import PortfolioStatus
    from portfolio.service.running.outcomes import RunReport

_MOST_EXCLUSIONS, _MOST_TRADES, _MOST_DIFFERENCES = 20, 10, 20

_MOST_FACTORS = 25


def show_decision(decision: "DecisionSummary") -> None:
    show_headline(decision)
    _show_positions(decision.weights)
    _show_left_out(decision)


def show_weights(weights: "Weights") -> None:
    for doubt in weights.doubts:
        say(f"In doubt: {doubt.detail}", "bold yellow")
    say(f"Weights on {weights.as_of}", "bold")
    _show_figures(weights, ())
    _show_positions(weights.weights, weights.expected_returns)
    _show_views(list(map(vars, weights.views)))
    _show_exposures(weights.exposures)
    _show_reasons("Excluded", weights.excluded)


def show_headline(decision: "DecisionSummary") -> None:
    number = "" if decision.id is None else f", decision {decision.id}"
    effective = f", effective at the close of {decision.effective_on}" if decision.effective_on else ""
    say(f"{decision.portfolio} on {decision.as_of}{number}: {decision.status}{effective}", "bold")
    if decision.simulated:
        say(SIMULATED, "yellow")
    _show_figures(decision, [*map(str, decision.doubts), *decision.breaches])


def show_explanation(explained: "Explanation") -> None:
    show_headline(explained)
    say(f"Trigger: {explained.trigger}, by {explained.actor}. {explained.reason}")
    for line in explained.standing():
        say(line)
    if explained.previous_forecast_risk is not None:
        say(f"The previous targets' forecast was {percent(explained.previous_forecast_risk)}.")
    for key, (before, after) in explained.changed_settings.items():
        say(f"{key} changed from {before} to {after}.")
    _show_trades(explained.largest_trades)
    risks = [
        [row.ticker, percent(row.weight), percent(row.risk_share)] for row in explained.risk_contributions
    ]
    columns = ["Ticker", "Weight", "Share of risk"]
    print_table(*_with_returns(columns, risks, explained.expected_returns), "Risk contributions")
    if actives := [
        [row.ticker, *map(percent, (row.weight, row.benchmark_weight, row.weight - row.benchmark_weight))]
        for row in explained.active_weights
    ]:
        columns = ["Ticker", "Weight", "In the benchmark", "Active"]
        print_table(*_with_returns(columns, actives, explained.expected_returns), "Largest active weights")
    _show_views(explained.views)
    _show_exposures(explained.exposures)
    _show_limits(explained.limits)
    _show_left_out(explained)
    if not explained.is_whole:
        command = f"rebalancer explain {explained.portfolio} --decision {explained.id} --solve"
        say(f"Some causes or costs are missing. `{command}` works them out.", "yellow")


def show_preview(preview: "Preview") -> None:
    show_headline(preview)
    for key, (configured, tried) in preview.changes.items():
        say(f"Trying {key} = {_setting(tried)} in place of {_setting(configured)}.")
    _show_positions(preview.weights)
    if not preview.first_purchase:
        _show_trades(preview.largest_trades[:_MOST_TRADES])
    _show_limits(preview.limits)
    _show_left_out(preview)
    if (difference := preview.difference) is None:
        return
    say(f"\nAgainst the present targets, decision {difference.decision_id} of {difference.as_of}", "bold")
    risks = [percent(each.forecast_risk) or "none" for each in (difference, preview)]
    say(f"{percent(difference.moved)} of the portfolio moves. Forecast risk goes from {' to '.join(risks)}.")
    rows = [
        [
            each.ticker,
            percent(each.present),
            percent(each.previewed),
            f"{each.previewed - each.present:+z.2%}",
        ]
        for each in difference.targets
    ]
    if rows:
        print_table(["Ticker", "Present target", "Dry run", "Difference"], rows[:_MOST_DIFFERENCES])
    if len(rows) > _MOST_DIFFERENCES:
        say(f"and {len(rows) - _MOST_DIFFERENCES} smaller ones; --json lists them all.")


def _setting(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def _show_trades(trades: "Sequence[ExplainedTrade]") -> None:
    rows = [
        [
            trade.ticker,
            *map(percent, (trade.previous_target, trade.drifted, trade.target)),
            trade.cause,
            trade.parts_in_words if len(trade.parts) > 1 else "",
        ]
        for trade in trades
    ]
    print_table(
        ["Ticker", "Last target", "Drifted to", "New target", "Cause", "Parts"], rows, "Largest trades"
    )


def _show_limits(limits: "Sequence[LimitCost]") -> None:
    say("\nBinding limits", "bold")
    say("\n".join(f"{each.in_words}\n- {each.cost}" for each in limits) or "None.")


def _show_exposures(exposures: Mapping[str, float]) -> None:
    if not exposures:
        return
    # It brings pandas, which reading a plain decision does without.
    from portfolio.service.analysis.optimizing import leading_factors

    shown = leading_factors(exposures, _MOST_FACTORS)
    # Adding 0 turns the -0.0 of rounding into 0.0.
    if rows := [[name, f"{round(total, 3) + 0:,.3f}"] for name, total in exposures.items() if name in shown]:
        print_table(["Factor", "Exposure"], rows, "Factor exposures")
    if len(exposures) > len(shown):
        say(f"And {counted(len(exposures) - len(shown), 'smaller one')}. --json has them all.")


def _show_figures(decision: "DecisionSummary | Weights", breaches: Sequence[str]) -> None:
    turnover = "bought from cash" if decision.first_purchase else f"turnover {percent(decision.turnover)}"
    risk = percent(decision.forecast_risk)
    say(f"Forecast risk {risk} a year; {turnover}." if risk else f"No risk forecast; {turnover}.")
    if decision.expected_costs is not None:
        _show_costs(decision.expected_costs)
    if decision.forecast_tracking_error is not None:
        say(
            f"Forecast tracking error {percent(decision.forecast_tracking_error)} a year; "
            f"active share {percent(decision.active_share, 1)}."
        )
    if len(exposure := decision.currency_exposure) > 1:
        say(f"By currency: {', '.join(f'{code} {percent(weight, 1)}' for code, weight in exposure.items())}.")
    for code in decision.code:
        say(f"Made with the {code.kind} {code.name} ({code.version}).")
    for line in [*breaches, *decision.notes]:
        say(line, "yellow")


def _show_costs(costs: Mapping[str, Any]) -> None:
    from portfolio.units import BASIS_POINT

    spreads, impact, borrowing = (costs[name] / BASIS_POINT for name in ("spreads", "impact", "borrowing"))
    line = f"Expected cost {spreads + impact:.1f} basis points"
    line += f", of which {impact:.1f} is impact" if impact else ""
    if costs["holding_days"]:
        line += f", weighed over {costs['holding_days']:.0f} days"
    elif impact:
        line += ", charged but not weighed in choosing the weights"
    line += f"; borrowing {borrowing:.1f} a year." if borrowing else "."
    if share := costs["largest_volume_share"]:
        line += f" No trade is over {percent(share, 1)} of a day's volume."
    say(line)


def _show_positions(weights: Mapping[str, float], expected: Mapping[str, float] | None = None) -> None:
    positions = sorted(weights.items(), key=lambda item: -item[1])
    rows = [[ticker, percent(weight)] for ticker, weight in positions if weight]
    print_table(*_with_returns(["Ticker", "Weight"], rows, expected), counted(len(rows), "position"))


def _with_returns(
    columns: list[str], rows: list[list[Any]], expected: Mapping[str, float] | None
) -> tuple[list[str], list[list[Any]]]:
    """Each row begins with its ticker."""
    if not expected:
        return columns, rows
    return [*columns, "Expected return"], [[*row, percent(expected.get(row[0]))] for row in rows]


def _show_views(views: Sequence[Mapping[str, Any]]) -> None:
    figures = ("confidence", "equilibrium", "stated", "blended")
    if rows := [[view["subject"], *(percent(view[name]) for name in figures)] for view in views]:
        print_table(["View on", *map(str.capitalize, figures)], rows, "Views, as yearly returns")


def _show_left_out(decision: "DecisionSummary") -> None:
    _show_reasons("Kept as they are", decision.kept)
    _show_reasons("Leaving at their last price", decision.exits)
    _show_reasons("Excluded", decision.excluded)


def _show_reasons(title: str, by_ticker: Mapping[str, str]) -> None:
    reasons = list(by_ticker.items())
    if reasons:
        print_table(["Ticker", "Reason"], reasons[:_MOST_EXCLUSIONS], title)
    if len(reasons) > _MOST_EXCLUSIONS:
        say(f"and {len(reasons) - _MOST_EXCLUSIONS} more; --json lists them all.")


def show_reports(reports: "Sequence[RunReport]") -> None:
    rows = []
    for report in reports:
        decision = report.decision
        risk = None if decision is None else decision.forecast_risk
        turnover = None if decision is None or decision.first_purchase else decision.turnover
        rows.append([report.portfolio, report.as_of, report.outcome, percent(risk), percent(turnover)])
    print_table(["Portfolio", "As of", "Outcome", "Forecast risk", "Turnover"], rows)


def show_messages(reports: "Sequence[RunReport]") -> None:
    for report in reports:
        warn(
            with_advice(f"{report.portfolio}: {report.message}", report.advice),
            "red" if report.exit_status else "",
        )


def show_statuses(statuses: "Sequence[PortfolioStatus]") -> None:
    columns = [
        "Portfolio",
        "Targets of",
        "Trigger",
        "Forecast risk",
        "Risk, 63 days",
        "Total return",
        "Tracked to",
        "Last run",
    ]
    rows = [
        [
            status.portfolio + ("" if status.active else " (retired)"),
            status.as_of,
            status.trigger,
            percent(status.forecast_risk, 1),
            percent(status.realized_risk[63], 1),
            percent(status.total_return, 1),
            status.tracked_on,
            status.last_run and status.last_run.outcome,
        ]
        for status in statuses
    ]
    print_table(columns, rows)
    _show_against_benchmarks(statuses)
    if simulated := [status.portfolio for status in statuses if status.simulated]:
        say(f"Simulated prices: {', '.join(simulated)}.", "yellow")
    for status in statuses:
        for line in _needing_attention(status) if status.active else ():
            say(f"{status.portfolio}: {line}", "yellow")


def _show_against_benchmarks(statuses: "Sequence[PortfolioStatus]") -> None:
    rows = [
        [
            status.portfolio,
            *map(percent, (each.forecast_tracking_error, each.tracking_error[63], each.tracking_error[252])),
            "" if each.information_ratio is None else f"{each.information_ratio:z.2f}",
            percent(each.active_share, 1),
        ]
        for status in statuses
        if (each := status.benchmark)
    ]
    if rows:
        columns = ["Portfolio", "Forecast", "63 days", "252 days", "Information ratio", "Active share"]
        print_table(columns, rows, "Tracking error against the benchmark")


def _needing_attention(status: "PortfolioStatus") -> list[str]:
    lines = list(status.freezes)
    if proposal := status.proposal:
        waiting = f"decision {proposal.id} awaits approval until {proposal.expires_after}."
        lines.append(" ".join([waiting, *proposal.breaches]))
    lines += map(str, status.doubts)
    if restated := status.recent_restatement:
        lines.append(str(restated))
    if status.suspect_tickers:
        lines.append(f"{counted(status.suspect_tickers, 'suspect price')}; see `rebalancer prices list`.")
    if unsent := status.undelivered:
        receivers = ", ".join(dict.fromkeys(each.receiver for each in unsent))
        count = counted(len(unsent), "notification")
        lines.append(f"{count} not yet delivered to {receivers}; see `rebalancer notifications list`.")
    if status.last_run and status.last_run.failed:
        advice = Advice(Remedy.ACCEPT_FETCH, status.portfolio) if status.held_fetch else None
        lines.append(with_advice(status.last_run.message, advice))
    return lines
