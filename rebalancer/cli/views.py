"""How decisions, run reports and statuses look as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rebalancer.cli.output import SIMULATED, counted, percent, print_table, say, warn

if TYPE_CHECKING:
    from portfolio.service.outcomes import Report

_MOST_EXCLUSIONS = 20


def show_decision(decision: dict[str, Any]) -> None:
    show_headline(decision)
    positions = sorted(decision["weights"].items(), key=lambda item: -item[1])
    rows = [(ticker, percent(weight)) for ticker, weight in positions if weight]
    print_table(["Ticker", "Weight"], rows, counted(len(rows), "position"))
    show_left_out(decision)


def show_headline(decision: dict[str, Any]) -> None:
    if "portfolio" in decision:
        number = "" if decision["id"] is None else f", decision {decision['id']}"
        effective = (
            f", effective at the close of {decision['effective_on']}" if decision["effective_on"] else ""
        )
        say(
            f"{decision['portfolio']} on {decision['as_of']}{number}: {decision['status']}{effective}", "bold"
        )
    else:
        say(f"Weights on {decision['as_of']}", "bold")
    if decision.get("simulated"):
        say(SIMULATED, "yellow")
    turnover = (
        "bought from cash" if decision["first_purchase"] else f"turnover {percent(decision['turnover'])}"
    )
    say(f"Forecast risk {percent(decision['forecast_risk'])} a year; {turnover}.")
    for line in [*decision.get("breaches", ()), *decision["notes"]]:
        say(line, "yellow")


def show_left_out(decision: dict[str, Any]) -> None:
    for key, title in (
        ("kept", "Kept as they are"),
        ("exits", "Leaving at their last price"),
        ("excluded", "Excluded"),
    ):
        reasons = list(decision.get(key, {}).items())
        if reasons:
            print_table(["Ticker", "Reason"], reasons[:_MOST_EXCLUSIONS], title)
        if len(reasons) > _MOST_EXCLUSIONS:
            say(f"and {len(reasons) - _MOST_EXCLUSIONS} more; --json lists them all.")


def show_reports(reports: "Sequence[Report]") -> None:
    rows = []
    for report in reports:
        decision = report.decision or {}
        turnover = None if decision.get("first_purchase") else decision.get("turnover")
        figures = [percent(decision.get("forecast_risk")), percent(turnover)]
        rows.append([report.portfolio, report.as_of, report.outcome, *figures])
    print_table(["Portfolio", "As of", "Outcome", "Forecast risk", "Turnover"], rows)


def show_messages(reports: "Sequence[Report]") -> None:
    for report in reports:
        warn(f"{report.portfolio}: {report.message}", "red" if report.exit_status else "")


def show_statuses(statuses: Sequence[dict[str, Any]]) -> None:
    columns = [
        "Portfolio",
        "Targets of",
        "Forecast risk",
        "Risk, 63 days",
        "Total return",
        "Tracked to",
        "Last run",
    ]
    rows = [
        [
            status["portfolio"] + ("" if status["active"] else " (retired)"),
            status["as_of"],
            percent(status["forecast_risk"], 1),
            percent(status["realized_risk"]["63"], 1),
            percent(status["value"] and status["value"] - 1, 1),
            status["tracked_on"],
            status["last_run"] and status["last_run"]["outcome"],
        ]
        for status in statuses
    ]
    print_table(columns, rows)
    if simulated := [status["portfolio"] for status in statuses if status["simulated"]]:
        say(f"Simulated prices: {', '.join(simulated)}.", "yellow")
    for status in statuses:
        for line in _needing_attention(status):
            say(f"{status['portfolio']}: {line}", "yellow")


def _needing_attention(status: dict[str, Any]) -> list[str]:
    lines = list(status["freezes"])
    if proposal := status["proposal"]:
        waiting = f"decision {proposal['id']} awaits approval until {proposal['expires_after']}."
        lines.append(" ".join([waiting, *proposal["breaches"]]))
    if status["suspect_tickers"]:
        lines.append(f"{counted(status['suspect_tickers'], 'suspect price')}; see `rebalancer prices list`.")
    if status["last_run"] and status["last_run"]["outcome"] in ("failed", "waiting"):
        lines.append(status["last_run"]["message"])
    return lines
