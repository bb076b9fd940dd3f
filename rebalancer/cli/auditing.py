"""Commands that account for a stored decision."""

from dataclasses import asdict
from datetime import date
from typing import Annotated

import typer

from rebalancer.cli import options, views
from rebalancer.cli.output import percent, print_json, print_table, say

DecidedBy = Annotated[date | None, options.date_option(help="The latest decision up to this day.")]
_MOST_DIFFERENCES = 20


def explain(
    name: options.Name,
    decision: options.DecisionId = None,
    as_of: DecidedBy = None,
    top: Annotated[int, typer.Option(min=1, help="Rows in each table.")] = 10,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Why the weights moved: largest trades, binding limits, risk contributions and exclusions."""
    from portfolio.store import explanation

    with options.stored_state(config).read() as session:
        account = explanation.explain(session, explanation.find_decision(session, name, decision, as_of), top)
    if json:
        print_json(account)
        return
    views.show_headline(account)
    say(f"Trigger: {account['trigger']}, by {account['actor']}. {account['reason']}")
    if account["previous_forecast_risk"] is not None:
        say(f"The previous targets' forecast was {percent(account['previous_forecast_risk'])}.")
    for key, (before, after) in account["changed_settings"].items():
        say(f"{key} changed from {before} to {after}.")
    trades = [
        [
            trade["ticker"],
            *(percent(trade[key]) for key in ("previous_target", "drifted", "target")),
            trade["cause"],
        ]
        for trade in account["largest_trades"]
    ]
    print_table(["Ticker", "Last target", "Drifted to", "New target", "Cause"], trades, "Largest trades")
    risks = [
        [row["ticker"], percent(row["weight"]), percent(row["risk_share"])]
        for row in account["risk_contributions"]
    ]
    print_table(["Ticker", "Weight", "Share of risk"], risks, "Risk contributions")
    say("\nBinding limits", "bold")
    say("\n".join(account["binding"]) or "None.")
    views.show_left_out(account)


def replay(
    name: options.Name,
    decision: options.DecisionId = None,
    as_of: DecidedBy = None,
    everything: Annotated[bool, options.flag("--all", "Every decision of the portfolio.")] = False,
    todays_prices: Annotated[
        bool, options.flag("--todays-prices", "Use prices as revised since, to see what that changes.")
    ] = False,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Recompute a stored decision from the prices and settings that it saw. A difference exits with 1."""
    from portfolio.service import audit
    from portfolio.store.decisions import STATUSES, list_decisions
    from portfolio.store.explanation import find_decision

    with options.stored_state(config).read() as session:
        records = [find_decision(session, name, decision, as_of)]
        if everything:
            records = list_decisions(session, name, STATUSES)
        replays = [audit.replay(session, record, todays_prices=todays_prices) for record in records]
    if json:
        print_json([asdict(result) for result in replays])
    for result in () if json else replays:
        verdict = f"differs in {len(result.differences)} places" if result.differences else "is reproduced"
        say(
            f"Decision {result.decision_id} of {result.as_of} {verdict}; the largest difference in a weight "
            f"is {result.largest_weight_difference:.1e} (made by {result.stored_version}, replayed by "
            f"{result.replayed_version})."
        )
        for difference in result.differences[:_MOST_DIFFERENCES]:
            say(f"  {difference}")
    raise typer.Exit(int(any(result.differences for result in replays)))
