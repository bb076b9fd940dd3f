"""Commands that make decisions."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rebalancer.cli import options, views
from rebalancer.cli.file_span import file_span_advice, naming_the_file_span
from rebalancer.cli.output import print_json, warn

if TYPE_CHECKING:
    from portfolio.service.outcomes import Report
    from portfolio.service.workspace import Workspace


def run(
    name: options.OptionalName = None,
    as_of: options.AsOf = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The daily job: fetch prices, update track records, and rebalance what is due."""
    from deployments.launching import run_daily
    from portfolio.service.workspace import Workspace

    workspace = Workspace.open(config)
    reports = run_daily(workspace, name, as_of)
    if json:
        print_json([asdict(report) for report in reports])
    else:
        views.show_reports(reports)
    _show_messages(workspace, reports)
    statuses = {report.exit_status for report in reports}
    # Bad input to only some of the portfolios is a failed run, not a wrong command.
    raise typer.Exit(statuses.pop() if len(statuses) == 1 else 1)


def rebalance(
    name: options.Name,
    as_of: options.AsOf = None,
    dry_run: Annotated[bool, options.flag("--dry-run", "Show the decision, and store nothing.")] = False,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Rebalance one portfolio now, whether or not it is due."""
    from deployments.launching import run_manual
    from portfolio.service.job import Job
    from portfolio.service.workspace import Workspace
    from portfolio.store.controls import sign

    show = print_json if json else views.show_decision
    workspace = Workspace.open(config)
    if dry_run:
        with naming_the_file_span(workspace, name, as_of):
            show(Job(workspace, name, as_of).preview())
        return
    report = run_manual(workspace, name, as_of, sign(reason, by))
    if report.decision is not None:
        show(report.decision)
    _show_messages(workspace, [report])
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
    from portfolio.settings.configuration import PortfolioConfig

    named = {"objective": objective, "mandate": mandate, "window": window, "max_weight": max_weight}
    keys = options.portfolio_keys(settings)
    keys |= {key: value for key, value in named.items() if value is not None}
    if estimator is not None:
        keys["estimator"] = options.toml_value(estimator)
    PortfolioConfig.parse(keys)  # Before a large file is read.
    quotes = read_quotes(prices, FileFormat.parse(options.key_values(file_options)))
    decision = api.optimize(quotes, as_of=as_of, market=market, **keys)
    figures = ("forecast_risk", "predicted_risk", "turnover", "first_purchase", "excluded", "notes")
    described = {"as_of": decision.as_of, "weights": decision.weights.to_dict()}
    (print_json if json else views.show_decision)(
        described | {key: getattr(decision, key) for key in figures}
    )


def _show_messages(workspace: "Workspace", reports: "list[Report]") -> None:
    views.show_messages(reports)
    waiting = [report for report in reports if report.outcome == "waiting"]
    spans = (file_span_advice(workspace, report.portfolio, report.as_of) for report in waiting)
    for advice in dict.fromkeys(filter(None, spans)):
        warn(advice)
