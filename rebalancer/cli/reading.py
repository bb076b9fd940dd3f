"""Commands that only read the database."""

from datetime import date
from typing import Annotated

import typer

from portfolio.errors import BlockedError
from rebalancer.cli import options, views
from rebalancer.cli.output import SIMULATED, percent, print_json, print_table, say, warn

Last = Annotated[int | None, typer.Option("--last", min=1, max=10**9, metavar="N", help="Only the newest N.")]


def status(
    name: options.OptionalName = None, config: options.Config = None, json: options.Json = False
) -> None:
    """Each portfolio's targets, risk and last run, and anything that needs attention."""
    from portfolio.store.portfolios import all_portfolios, stored_portfolio
    from portfolio.store.status import portfolio_status

    with options.stored_state(config).read() as session:
        states = all_portfolios(session) if name is None else [stored_portfolio(session, name)]
        statuses = [portfolio_status(session, state) for state in states]
    if json:
        print_json(statuses)
    elif statuses:
        views.show_statuses(statuses)
    else:
        say("No portfolio has run yet. Start with `rebalancer run`, or try `rebalancer demo`.")


def weights(
    name: options.Name,
    as_of: Annotated[date | None, options.date_option(help="The targets decided by this day.")] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The latest published target weights."""
    from portfolio.store.controls import describe_freeze, freezes_on
    from portfolio.store.decisions import describe_decision, latest_decision
    from portfolio.store.portfolios import stored_portfolio

    with options.stored_state(config).read() as session:
        stored_portfolio(session, name)
        record = latest_decision(session, name, up_to=as_of)
        if record is None:
            raise BlockedError(
                f"{name} has no published targets. `rebalancer status` says why."
                if as_of is None
                else f"{name} had no published targets by {as_of}. `rebalancer history {name}` lists them."
            )
        (print_json if json else views.show_decision)(describe_decision(session, record))
        for freeze in freezes_on(session, name):
            warn(describe_freeze(freeze))


def history(
    name: options.Name,
    everything: Annotated[bool, options.flag("--all", "Also decisions never published.")] = False,
    last: Last = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """A portfolio's decisions, oldest first."""
    from portfolio.store.decisions import EVER_PUBLISHED, STATUSES, describe_decision, list_decisions
    from portfolio.store.portfolios import stored_portfolio

    with options.stored_state(config).read() as session:
        state = stored_portfolio(session, name)
        records = list_decisions(session, name, STATUSES if everything else EVER_PUBLISHED, last)
        if json:
            print_json([describe_decision(session, record) for record in records])
            return
    if not records:
        say(f"{name} has no {'' if everything else 'published '}decisions. `rebalancer status` says why.")
        return
    rows = [
        [
            row.id,
            row.as_of,
            row.status,
            row.triggered_by,
            percent(row.forecast_risk),
            None if row.first_purchase else percent(row.turnover),
            row.reason if row.triggered_by == "manual" else "",
        ]
        for row in records
    ]
    print_table(["Id", "As of", "Status", "Trigger", "Forecast risk", "Turnover", "Reason"], rows)
    if state.source == "simulated":
        say(SIMULATED, "yellow")


def actions(
    name: options.OptionalName = None,
    last: Last = 50,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Who approved, rejected, froze, imported or ruled on what, when and why."""
    from portfolio.store.controls import list_actions
    from portfolio.store.portfolios import stored_portfolio

    with options.stored_state(config).read() as session:
        if name is not None:
            stored_portfolio(session, name)
        logged = list_actions(session, name, last)
    if json:
        print_json([action.model_dump() for action in logged])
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

    print(render_metrics(options.stored_state(config)), end="")
