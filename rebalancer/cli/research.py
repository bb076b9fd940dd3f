"""Commands that study a portfolio and change nothing in it."""

from collections.abc import Callable
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from portfolio.errors import InputError
from rebalancer.cli import options, research_views
from rebalancer.cli.output import SIMULATED, print_json, progress_bar, say, warn

if TYPE_CHECKING:
    from portfolio.research.export import Exportable
    from portfolio.service.analysis.studies import Study

Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="The portfolio, if there are several.")]
Start = Annotated[date | None, options.date_option(help="The first decision; by default, a full window in.")]
End = Annotated[date | None, options.date_option(help="The last day; by default, the last close.")]
Csv = Annotated[Path | None, typer.Option("--csv", metavar="FOLDER", help="Write every table there.")]
Report = Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Write an HTML report.")]


def _listed(name: str, what: str) -> Any:
    return typer.Option(name, metavar="A,B,...", help=f"{what} to compare, in place of the configured ones.")


class Reported(StrEnum):
    LIVE = "live"
    BACKTEST = "backtest"
    COMPARISON = "comparison"


def backtest(
    name: Name = None,
    start: Start = None,
    end: End = None,
    settings: options.Settings = None,
    csv: Csv = None,
    report: Report = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """What the job would have done over the price history."""
    _check_destinations(report, csv)
    study = _study(config, name, settings)
    result = _backtest(study, start, end)
    _present(study, result, research_views.show_backtest, csv, json)
    _write_report(study, result, report)


def compare(
    name: Name = None,
    objectives: Annotated[list[str] | None, _listed("--objective", "Objectives")] = None,
    estimators: Annotated[list[str] | None, _listed("--estimator", "Estimators")] = None,
    windows: Annotated[list[str] | None, _listed("--window", "Windows, in trading days,")] = None,
    mandates: Annotated[list[str] | None, _listed("--mandate", "Mandates")] = None,
    measure: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="What to rank by, such as sharpe_ratio; by default, risk."),
    ] = None,
    start: Start = None,
    end: End = None,
    settings: options.Settings = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default, every core.")] = None,
    store: Annotated[bool, options.flag("--store", "Store the ranking, for the dashboard.")] = False,
    dask: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on Dask, and store.")] = None,
    csv: Csv = None,
    report: Report = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Rank objectives, estimators, windows and mandates by how they would have done, and recommend one."""
    _check_destinations(report, csv)
    varied = {"objectives": _values(objectives), "mandates": _values(mandates)}
    lists = {**varied, "estimators": _values(estimators), "windows": _values(windows), "measure": measure}
    study = _study(config, name, settings, varied)
    if not (store or dask):
        ranking = _compare(study, lists, start, end, workers)
    elif settings:
        raise InputError("A stored ranking is of the portfolio as configured, so it does not go with --set.")
    else:
        from deployments.comparing import compare_and_store

        with progress_bar("Comparing") as on_progress:
            ranking = compare_and_store(study, lists, (start, end), workers, dask, on_progress)
    _present(study, ranking, research_views.show_ranking, csv, json)
    _write_report(study, ranking, report)


def frontier(
    name: Name = None,
    points: Annotated[int, typer.Option(help="How many portfolios to find along it.")] = 20,
    as_of: options.AsOf = None,
    settings: options.Settings = None,
    csv: Csv = None,
    report: Report = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The least risk for each expected return within the portfolio's limits, and where it lies itself."""
    from portfolio.research.frontier import FRONTIER_OBJECTIVES

    _check_destinations(report, csv)
    study = _study(config, name, settings, {"objectives": FRONTIER_OBJECTIVES})
    result = study.frontier(as_of, points)
    _present(study, result, research_views.show_frontier, csv, json)
    _write_report(study, result, report)


def capacity(
    name: Name = None,
    capitals: Annotated[
        list[str] | None,
        typer.Option("--capital", metavar="A,B,...", help="Fund sizes; by default, around the portfolio's."),
    ] = None,
    start: Start = None,
    end: End = None,
    settings: options.Settings = None,
    csv: Csv = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The net return that the portfolio would have earned at each size of the fund."""
    from portfolio.research.capacity import checked_capitals

    _check_destinations(None, csv)
    sizes = checked_capitals(_values(capitals))
    study = _study(config, name, [*(settings or ()), *(f"capital={size}" for size in sizes[:1])])
    with progress_bar("Backtesting each size") as on_progress:
        result = study.capacity(sizes, start, end, on_progress)
    _present(study, result, research_views.show_capacity, csv, json)


def signals(
    name: Name = None,
    horizons: Annotated[
        list[str] | None, typer.Option("--horizon", metavar="A,B,...", help="Trading days to look over.")
    ] = None,
    start: Annotated[
        date | None, options.date_option(help="By default, the first day with a signal.")
    ] = None,
    end: End = None,
    settings: options.Settings = None,
    csv: Csv = None,
    report: Report = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """How well each signal foretold returns, and how fast it decays."""
    _check_destinations(report, csv)
    study = _study(config, name, settings)
    result = study.signals(start, end, _values(horizons) or None)
    _present(study, result, research_views.show_signals, csv, json)
    _write_report(study, result, report)


def network(
    name: Name = None,
    as_of: options.AsOf = None,
    window: Annotated[int | None, typer.Option(help="Trading days; by default, the portfolio's.")] = None,
    theta: Annotated[float | None, typer.Option(help="Standard errors that an edge must exceed.")] = None,
    level: Annotated[int | None, typer.Option(help="The depth of the signatures.")] = None,
    csv: Csv = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The market's communities and central tickers, by correlation and by signature similarity."""
    study = _study(config, name, None if window is None else [f"window={window}", "expanding=false"])
    with progress_bar("Measuring the graphs") as on_progress:
        result = study.network(as_of, theta, level, on_progress)
    _present(study, result, research_views.show_network, csv, json)


def report(
    name: Name = None,
    of: Annotated[Reported, typer.Option(help="What to report on.")] = Reported.LIVE,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default NAME-OF.html.")] = None,
    start: Start = None,
    end: End = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Write one self-contained HTML file on a live portfolio, an account, a backtest or a comparison."""
    from portfolio.reports.api import report as write_report
    from portfolio.service.analysis.studies import Study
    from portfolio.service.api import Live
    from portfolio.service.workspace import Workspace

    _check_destinations(output, None)
    workspace = Workspace.open(config)
    is_account = of == Reported.LIVE and name in workspace.config.all_accounts
    study = Study.of(workspace, workspace.config.account(name).portfolio if name and is_account else name)
    name = name or study.name
    path = output or Path(f"{name}-{of}.html")
    if of == Reported.BACKTEST:
        _write_page(study, _backtest(study, start, end), path)
    elif of == Reported.COMPARISON:
        _write_page(study, _compare(study, {}, start, end, None), path)
    elif start or end:
        raise InputError("--start and --end go with `--of backtest` or `--of comparison`.")
    else:
        write_report(Live(workspace, name), path, name=name)
    if json:
        print_json({"portfolio": name, "of": of, "path": str(path)})
    else:
        say(f"Wrote {path}.")


def _study(
    config: Path | None,
    name: str | None,
    settings: list[str] | None = None,
    compared: dict[str, list[Any]] | None = None,
) -> "Study":
    from portfolio.service.analysis.studies import Study
    from portfolio.service.workspace import Workspace

    keys = options.portfolio_keys(settings)
    return Study.of(Workspace.open(config), name, keys, options.code_folders(config), compared)


def _backtest(study: "Study", start: date | None, end: date | None) -> Any:
    with progress_bar("Backtesting") as on_progress:
        return study.backtest(start, end, on_progress)


def _compare(
    study: "Study", lists: dict[str, Any], start: date | None, end: date | None, workers: int | None
) -> Any:
    with progress_bar("Comparing") as on_progress:
        return study.compare(lists, start, end, workers, on_progress)


def _write_page(study: "Study", result: Any, path: Path) -> None:
    from portfolio.reports.api import report

    report(result, path, name=study.name, simulated=study.simulated)


def _values(texts: list[str] | None) -> list[Any]:
    """Commas separate values, except within a TOML table."""
    parts = (part for text in texts or () for part in ([text] if "{" in text else text.split(",")))
    return [options.toml_value(part.strip()) for part in parts]


def _check_destinations(page: Path | None, folder: Path | None) -> None:
    """Checked first, so that a slip does not waste a long run."""
    if folder is not None and folder.is_file():
        raise InputError(f"--csv takes a folder, for one file a table, but {folder} is a file.")
    if page is None:
        return
    if not page.parent.is_dir():
        raise InputError(f"Cannot write {page}: there is no folder {page.parent}.")
    if page.is_dir() or page.suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"Cannot write {page}: a report is one HTML file, so end its name in .html.")


def _present(
    study: "Study", result: "Exportable", show: Callable[[Any], None], csv: Path | None, json: bool
) -> None:
    for warning in result.facts().get("warnings", ()):
        (warn if json else say)(f"Warning: {warning}", "bold red")
    if json:
        print_json({"portfolio": study.name, "simulated": study.simulated, **result.to_dict()})
    else:
        show(result)
        if study.simulated:
            say(f"\n{SIMULATED}", "yellow")
    if csv is not None:
        result.to_csv(csv)
        warn(f"Wrote the tables to {csv}.", "")


def _write_report(study: "Study", result: Any, path: Path | None) -> None:
    if path is not None:
        _write_page(study, result, path)
        warn(f"Wrote {path}.", "")
