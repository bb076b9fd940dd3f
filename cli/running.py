"""Commands that make decisions."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from cli import options, views
from cli.output import print_json


def run(
    name: options.OptionalName = None,
    as_of: options.AsOf = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The daily job: fetch prices, update track records, and rebalance what is due."""
    from deployments.launching import run_daily
    from portfolio.job.workspace import Workspace

    reports = run_daily(Workspace.open(config), name, as_of)
    if json:
        print_json([asdict(report) for report in reports])
    else:
        views.show_reports(reports)
    views.show_messages(reports)
    statuses = {report.exit_status for report in reports}
    # Bad input to only some of the portfolios is a failed run, not a wrong command.
    raise typer.Exit(statuses.pop() if len(statuses) == 1 else 1)


def rebalance(
    name: options.Name,
    as_of: options.AsOf = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the decision, and store nothing.")] = False,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Rebalance one portfolio now, whether or not it is due."""
    from deployments.launching import run_manual
    from portfolio.job.job import Job
    from portfolio.job.workspace import Workspace
    from portfolio.store.controls import sign

    show = print_json if json else views.show_decision
    workspace = Workspace.open(config)
    if dry_run:
        show(Job(workspace, name, as_of).preview())
        return
    report = run_manual(workspace, name, as_of, sign(reason, by))
    if report.decision is not None:
        show(report.decision)
    views.show_messages([report])
    raise typer.Exit(report.exit_status)


def optimize(
    prices: Annotated[Path, typer.Argument(metavar="PRICES", help="A file of prices, or a folder of them.")],
    estimator: Annotated[str | None, typer.Option(help="A name, or a TOML table with options.")] = None,
    objective: Annotated[str | None, typer.Option(help="By default min_variance.")] = None,
    mandate: Annotated[str | None, typer.Option(help="By default long_only.")] = None,
    window: Annotated[int | None, typer.Option(help="Trading days of history.")] = None,
    max_weight: Annotated[float | None, typer.Option(help="The largest position, such as 0.05.")] = None,
    as_of: Annotated[date | None, options.date_option(help="By default, the file's last day.")] = None,
    market: Annotated[
        str | None, typer.Option(metavar="TICKER", help="The column that is the index.")
    ] = None,
    settings: options.Settings = None,
    file_options: options.FileOptions = None,
    json: options.Json = False,
) -> None:
    """Weights from a file of prices. Nothing is stored."""
    from portfolio import api
    from portfolio.files import FileFormat, read_quotes

    named = {"objective": objective, "mandate": mandate, "window": window, "max_weight": max_weight}
    keys: dict[str, Any] = {
        key: options.toml_value(text) for key, text in options.key_values(settings).items()
    }
    keys |= {key: value for key, value in named.items() if value is not None}
    if estimator is not None:
        keys["estimator"] = options.toml_value(estimator)
    quotes = read_quotes(prices, FileFormat.parse(options.key_values(file_options)))
    decision = api.optimize(quotes, **{"as_of": as_of, "market": market, **keys})
    figures = ("forecast_risk", "predicted_risk", "turnover", "first_purchase", "excluded", "notes")
    described = {"as_of": decision.as_of, "weights": decision.weights.to_dict()}
    (print_json if json else views.show_decision)(
        described | {key: getattr(decision, key) for key in figures}
    )
