"""Where a return came from, and what the positions can lose."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from portfolio.errors import InputError
from rebalancer.cli import options
from rebalancer.cli.output import SIMULATED, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from portfolio.service.workspace import Workspace

Name = Annotated[str, typer.Argument(metavar="NAME", help="A portfolio or an account.")]
OwnAccount = Annotated[bool, options.flag("--account", "Of the portfolio's own account, and not its model.")]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="The most rows of a table; --json has all.")]


def attribution(
    name: Name,
    start: Annotated[date | None, options.date_option(help="The first day whose return counts.")] = None,
    end: Annotated[date | None, options.date_option(help="The last; by default, the latest.")] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT", help="ticker, group, a grouping, side, factor or currency; by default, all."
        ),
    ] = None,
    account: OwnAccount = False,
    backtest: Annotated[bool, options.flag("--backtest", "Of the portfolio's backtest.")] = False,
    top: Top = 12,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Where the return came from, and against a benchmark, allocation and selection."""
    from portfolio.service.analysis.attribution import attribution_of
    from portfolio.service.analysis.studies import Study
    from portfolio.service.workspace import Workspace

    workspace = Workspace.open(config)
    if backtest and account:
        raise InputError("A backtest has no account. Give --backtest or --account, not both.")
    if backtest:
        with progress_bar("Backtesting") as on_progress:
            tested = Study.of(workspace, name).backtest(None, None, on_progress)
        result = tested.attribution_report(start, end, by)
    else:
        result = attribution_of(workspace, name, start, end, by, account=account)
    _present(workspace, name, result, top, json)


def risk(
    name: Name,
    as_of: options.AsOf = None,
    shocks: Annotated[
        list[str] | None,
        typer.Option("--shock", metavar="NAME=MOVE", help="Such as Energy=-20%. Several make one scenario."),
    ] = None,
    capital: Annotated[float | None, typer.Option(metavar="AMOUNT", help="The size, in money.")] = None,
    targets: Annotated[
        bool, options.flag("--targets", "Of the latest targets, and not the positions.")
    ] = False,
    account: OwnAccount = False,
    stored: Annotated[bool, options.flag("--stored", "Ask the source for no earlier prices.")] = False,
    top: Top = 12,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """What today's positions can lose: forecast risk, value at risk, past crises, shocks and days to sell."""
    from portfolio.service.analysis.risk import risk_report
    from portfolio.service.workspace import Workspace

    scenario = {", ".join(shocks): options.shock_moves(shocks)} if shocks else None
    workspace = Workspace.open(config)
    result = risk_report(
        workspace,
        name,
        as_of,
        account=account,
        targets=targets,
        shocks=scenario,
        capital=capital,
        fetch=not stored,
    )
    _present(workspace, name, result, top, json)


def _present(workspace: "Workspace", name: str, result: Any, top: int, json: bool) -> None:
    from portfolio.reports.analysis_tables import section_of

    simulated = workspace.config.prices.feed.source.simulated
    if json:
        print_json({"name": name, "simulated": simulated, **vars(result)})
        return
    headline, notes, tables = section_of(result, top)
    say(f"{name}: {headline}", "bold")
    for note in notes:
        say(note, "yellow")
    for table in tables:
        print_table(table.headings, table.rows, table.title)
        if table.note:
            say(table.note, "dim")
    if simulated:
        say(f"\n{SIMULATED}", "yellow")
