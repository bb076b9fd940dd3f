"""Commands that account for a stored decision."""

from datetime import date
from typing import Annotated

import typer

from rebalancer.cli import options, views
from rebalancer.cli.output import print_json, say

DecidedBy = Annotated[date | None, options.date_option(help="The latest decision up to this day.")]
_MOST_DIFFERENCES = 20


def explain(
    name: options.Name,
    decision: options.DecisionId = None,
    as_of: DecidedBy = None,
    top: Annotated[int, typer.Option(min=1, help="Rows in each table.")] = 10,
    solve: Annotated[
        bool, options.flag("--solve", "Work out the causes now, for a decision that lacks some.")
    ] = False,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Why the weights moved: the causes of the largest trades, and what each binding limit costs."""
    from portfolio.service.database import database_of
    from portfolio.service.reading import explanation

    if solve:
        from portfolio.service.deciding.replay import explain_afresh

        explained = explain_afresh(config, name, decision, as_of, top)
    else:
        explained = explanation.explain(database_of(config), name, decision, as_of, top)
    (print_json if json else views.show_explanation)(explained)


def replay(
    name: options.Name,
    decision: options.DecisionId = None,
    as_of: DecidedBy = None,
    everything: Annotated[bool, options.flag("--all", "Every decision of the portfolio.")] = False,
    todays_prices: Annotated[
        bool, options.flag("--todays-prices", "Use prices as revised since, to see what that changes.")
    ] = False,
    code: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Your own code that the configuration no longer names."),
    ] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Recompute a stored decision from the prices and settings that it saw. A difference exits with 1."""
    from portfolio.service.deciding.replay import replay_decisions

    replays = replay_decisions(
        config,
        name,
        decision,
        as_of,
        everything=everything,
        todays_prices=todays_prices,
        allowed_code=code or (),
    )
    if json:
        print_json(replays)
    for result in () if json else replays:
        verdict = f"differs in {len(result.differences)} places" if result.differences else "is reproduced"
        if result.largest_weight_difference is None:
            verdict = "cannot be made again"
        else:
            verdict += f"; the largest difference in a weight is {result.largest_weight_difference:.1e}"
        say(
            f"Decision {result.decision_id} of {result.as_of} {verdict} (made by {result.stored_version}, "
            f"replayed by {result.replayed_version})."
        )
        for difference in [
            *result.changed_rules,
            *result.changed_code,
            *result.differences[:_MOST_DIFFERENCES],
        ]:
            say(f"  {difference}")
    raise typer.Exit(int(any(result.differences for result in replays)))
