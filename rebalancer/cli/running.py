"""Commands that make decisions."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from portfolio.errors import InputError
from rebalancer.cli import options, views
from rebalancer.cli.output import print_json


def run(
    name: options.OptionalName = None,
    as_of: options.AsOf = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=500, help="Processes that share the portfolios.")
    ] = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Share them over a Dask cluster.")
    ] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The daily job: fetch prices, update track records, and rebalance what is due."""
    from deployments.launching import run_daily
    from portfolio.service.workspace import Workspace

    reports = run_daily(Workspace.open(config), name, as_of, workers, dask)
    if json:
        print_json(reports)
    else:
        views.show_reports(reports)
    views.show_messages(reports)
    statuses = {report.exit_status for report in reports}
    # Bad input to only some of the portfolios is a failed run, not a wrong command.
    raise typer.Exit(statuses.pop() if len(statuses) == 1 else 1)


def rebalance(
    name: options.Name,
    as_of: options.AsOf = None,
    dry_run: Annotated[bool, options.flag("--dry-run", "Show the decision, and store nothing.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A key to try in a dry run. KEY= removes one."),
    ] = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Rebalance one portfolio now, whether or not it is due."""
    from deployments.launching import run_manual
    from portfolio.service.deciding.preview import preview
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    if settings and not dry_run:
        raise InputError("--set needs --dry-run. To trade under other keys, put them in the configuration.")
    workspace = Workspace.open(config)
    if dry_run:
        changes, folders = options.portfolio_keys(settings), options.code_folders(config)
        previewed = preview(workspace, name, as_of, changes=changes, code_folders=folders)
        (print_json if json else views.show_preview)(previewed)
        return
    report = run_manual(workspace, name, as_of, sign(reason, by))
    if report.decision is not None:
        (print_json if json else views.show_decision)(report.decision)
    views.show_messages([report])
    raise typer.Exit(report.exit_status)


def optimize(
    prices: Annotated[
        Path,
        typer.Argument(
            metavar="PRICES", help="A file of prices, a folder of them, or your own MODULE:FUNCTION."
        ),
    ],
    estimator: Annotated[str | None, typer.Option(help="A name, or a TOML table with options.")] = None,
    objective: Annotated[str | None, typer.Option(help="By default min_variance.")] = None,
    mandate: Annotated[str | None, typer.Option(help="By default long_only.")] = None,
    window: Annotated[int | None, typer.Option(help="Trading days of history.")] = None,
    max_weight: Annotated[float | None, typer.Option(help="The largest position, such as 0.05.")] = None,
    as_of: Annotated[date | None, options.date_option(help="By default, the file's last day.")] = None,
    market: Annotated[
        str | None, typer.Option(metavar="TICKER", help="The column that is the index.")
    ] = None,
    actions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Splits, mergers and the like.")
    ] = None,
    instruments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Currencies and calendars.")
    ] = None,
    fx: Annotated[Path | None, typer.Option(metavar="FILE", help="Exchange rates.")] = None,
    base_currency: Annotated[str | None, typer.Option(metavar="CODE", help="Such as EUR.")] = None,
    settings: options.Settings = None,
    file_options: options.FileOptions = None,
    json: options.Json = False,
) -> None:
    """Weights from a file of prices. Nothing is stored."""
    from portfolio.service.analysis.optimizing import optimize_prices

    named = {"mandate": mandate, "window": window, "max_weight": max_weight, "base_currency": base_currency}
    keys = options.portfolio_keys(settings)
    keys |= {key: value for key, value in named.items() if value is not None}
    keys |= {
        key: options.toml_value(text)
        for key, text in (("estimator", estimator), ("objective", objective))
        if text
    }
    files = {"actions": actions, "instruments": instruments, "fx": fx}
    weights = optimize_prices(prices, options.key_values(file_options), as_of, market, keys, files)
    (print_json if json else views.show_weights)(weights)
