"""Commands between the targets and the broker."""

from pathlib import Path
from typing import Annotated

import typer

from portfolio.errors import InputError
from rebalancer.cli import options
from rebalancer.cli.file_span import naming_the_file_span
from rebalancer.cli.output import (
    SIMULATED,
    counted,
    json_text,
    percent,
    print_json,
    print_table,
    say,
    warn,
    writing,
)


def holdings(
    name: options.Name,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A broker's positions, to import.")
    ] = None,
    cash: Annotated[
        float | None, typer.Option(help="The cash, if the file has none; alone, a new account.")
    ] = None,
    as_of: options.AsOf = None,
    file_options: options.FileOptions = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Import actual holdings, and show where they differ from the targets."""
    from portfolio.files import FileFormat, Holdings, read_holdings
    from portfolio.service.book import holdings_against_targets
    from portfolio.service.holdings import import_holdings
    from portfolio.service.workspace import Workspace
    from portfolio.store.controls import sign

    workspace = Workspace.open(config)
    desk = workspace.desk(name, as_of)
    if file is not None or cash is not None:
        file_format = FileFormat.parse(options.key_values(file_options))
        found = Holdings({}, None, {}) if file is None else read_holdings(file, file_format)
        balance = found.cash if cash is None else cash
        if balance is None:
            raise InputError(
                f"{file} has no row for cash. Add one named CASH, or pass --cash, even if it is 0."
            )
        with naming_the_file_span(workspace, name, as_of):
            import_holdings(workspace, desk, found, balance, sign(reason, by), new_account=file is None)
    with naming_the_file_span(workspace, name, as_of), workspace.database.read() as session:
        account = holdings_against_targets(session, desk)
    if json:
        print_json(account)
        return
    say(f"{name} on {account['as_of']}, from the holdings of {account['holdings_of']}", "bold")
    say(f"Worth {account['value']:,.2f}, of which cash {account['cash']:,.2f}.")
    rows = [
        [
            row["ticker"],
            f"{row['shares']:,.10g}",
            *(percent(row[key]) for key in ("weight", "target", "difference")),
            row["note"],
        ]
        for row in account["positions"]
    ]
    print_table(["Ticker", "Shares", "Weight", "Target", "Difference", "Note"], rows)


def orders(
    name: options.Name,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a .csv or .json file.")] = None,
    as_of: options.AsOf = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The orders that take the imported holdings to the targets, sales first. It places no trades."""
    from portfolio.files import write_csv
    from portfolio.service.ordering import prepare_orders
    from portfolio.service.workspace import Workspace

    if output is not None and output.suffix.lower() not in (".csv", ".json"):
        raise InputError(f"--output: {output} must end in .csv or .json.")
    workspace = Workspace.open(config)
    with naming_the_file_span(workspace, name, as_of), workspace.database.read() as session:
        result = prepare_orders(session, workspace.desk(name, as_of))
    records = result.orders.astype(object).where(result.orders.notna(), None).to_dict("records")
    described = vars(result) | {"orders": records}
    if output is not None:
        with writing(output):
            if output.suffix.lower() == ".csv":
                write_csv(result.orders.set_index("ticker"), output)
            else:
                output.write_text(json_text(described), encoding="utf-8")
    if json:
        print_json(described)
    elif output is None:
        rows = [
            [
                row["ticker"],
                row["side"],
                row["shares"],
                f"{row['price']:,.2f}",
                f"{row['value']:,.2f}",
                percent(row["share_of_volume"]),
                row["note"],
            ]
            for row in records
        ]
        print_table(["Ticker", "Side", "Shares", "Price", "Value", "Of daily volume", "Note"], rows)
    warn(
        f"{counted(len(records), 'order')} for decision {result.decision_id}, at the closes of "
        f"{result.as_of}, from the holdings of {result.holdings_of}. Fees {result.fees:,.2f}; cash after "
        f"{result.cash_after:,.2f}; tracking error {percent(result.tracking_error, 3)} a year.",
        "",
    )
    for ticker, why in result.not_traded.items():
        warn(f"Not traded: {ticker}, {why}.")
    if output is not None:
        warn(f"Wrote {output}.", "")
    if result.simulated:
        warn(SIMULATED)
