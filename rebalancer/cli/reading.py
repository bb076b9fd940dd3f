"""Commands that only read the database."""

from datetime import date
from typing import Annotated

import typer

from rebalancer.cli import options, views
from rebalancer.cli.output import SIMULATED, percent, print_json, print_table, say, warn

Last = Annotated[int | None, typer.Option("--last", min=1, max=10**9, metavar="N", help="Only the newest N.")]


def status(
    name: options.OptionalName = None, config: options.Config = None, json: options.Json = False
) -> None:
    """Each portfolio's targets, risk and last run, and anything that needs attention."""
    from portfolio.service.database import database_of
    from portfolio.service.reading.attention import Concern, needing_attention

    attention = needing_attention(database_of(config), name)
    if json:
        print_json([vars(each) | {"matters": attention.of(each.portfolio)} for each in attention.portfolios])
    elif attention.portfolios:
        views.show_statuses(attention.portfolios)
        # The other matters are part of a portfolio's status.
        for matter in attention.matters:
            if matter.concern in (Concern.MISSED_RUN, Concern.ACCOUNT, Concern.OFF_TARGETS):
                say(f"{matter.account or matter.portfolio}: {matter.text}", "yellow")
    else:
        say("No portfolio has run yet. Start with `rebalancer run`, or try `rebalancer demo`.")


def weights(
    name: options.Name,
    as_of: Annotated[date | None, options.date_option(help="The targets decided by this day.")] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The latest published target weights."""
    from portfolio.service.database import database_of
    from portfolio.service.reading.decisions import published_targets

    targets = published_targets(database_of(config), name, as_of)
    (print_json if json else views.show_decision)(targets.decision)
    for freeze in targets.freezes:
        warn(freeze)


def history(
    name: options.Name,
    everything: Annotated[bool, options.flag("--all", "Also decisions never published.")] = False,
    last: Last = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """A portfolio's decisions, oldest first."""
    from portfolio.service.database import database_of
    from portfolio.service.reading.decisions import decision_history

    records = decision_history(database_of(config), name, unpublished_too=everything, last=last, weights=json)
    if json:
        print_json(records)
        return
    if not records:
        say(f"{name} has no {'' if everything else 'published '}decisions. `rebalancer status` says why.")
        return
    rows = [
        [
            row.id,
            row.as_of,
            row.status,
            row.trigger,
            percent(row.forecast_risk),
            None if row.first_purchase else percent(row.turnover),
            row.reason if row.trigger == "manual" else "",
        ]
        for row in records
    ]
    print_table(["Id", "As of", "Status", "Trigger", "Forecast risk", "Turnover", "Reason"], rows)
    if records[-1].simulated:
        say(SIMULATED, "yellow")


def actions(
    name: options.OptionalName = None,
    last: Last = 50,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Who approved, rejected, froze, imported or ruled on what, when and why."""
    from portfolio.service.database import database_of
    from portfolio.service.reading.status import operator_actions

    logged = operator_actions(database_of(config), name, last)
    if json:
        print_json(logged)
        return
    if not logged:
        say("No action is on record.")
        return
    rows = [
        [f"{row.created_at:%Y-%m-%d %H:%M}", row.actor, row.kind, row.portfolio, row.subject, row.reason]
        for row in logged
    ]
    print_table(["When (UTC)", "Who", "Action", "Portfolio", "Subject", "Why"], rows)


def metrics(config: options.Config = None) -> None:
    """Print once what the exporter serves to Prometheus."""
    from monitoring.exporter import render_metrics
    from portfolio.service.database import database_of

    print(render_metrics(database_of(config)), end="")
