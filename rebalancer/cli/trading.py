"""Commands between the targets and the broker."""

from pathlib import Path
from typing import Annotated

import typer

from portfolio.errors import InputError
from rebalancer.cli import account_views, options
from rebalancer.cli.output import json_text, print_json, warn, writing

Account = Annotated[
    str, typer.Argument(metavar="ACCOUNT", help="An account; a portfolio's name means its own.")
]
OptionalAccount = Annotated[
    str | None, typer.Argument(metavar="[ACCOUNT]", help="An account; a portfolio's name means its own.")
]
EveryAccount = Annotated[bool, options.flag("--all", "Every account in the file, in place of ACCOUNT.")]


def holdings(
    name: OptionalAccount = None,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A broker's positions, to import.")
    ] = None,
    cash: Annotated[
        float | None, typer.Option(help="The cash, if the file has none; alone, a new account.")
    ] = None,
    every: EveryAccount = False,
    accept: Annotated[bool, options.flag("--accept", "Book the differences that nothing explains.")] = False,
    as_of: options.AsOf = None,
    file_options: options.FileOptions = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Import actual holdings, and show where they differ from the targets."""
    from portfolio.service.accounts.account_reports import show_holdings
    from portfolio.service.accounts.holdings import import_all_holdings, import_holdings
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    name, file = _account_and_file(name, file, every=every)
    workspace, signature, reading = Workspace.open(config), sign(reason, by), options.key_values(file_options)
    if name is None:
        if cash is not None or file is None:
            raise InputError("With --all, each account's cash must be in the file.")
        done = import_all_holdings(
            workspace, signature, file, file_options=reading, as_of=as_of, accept=accept
        )
        print_json(done) if json else account_views.show_imports(done)
        raise typer.Exit(int(any(each.outcome == "refused" for each in done)))
    if file is not None or cash is not None:
        report = import_holdings(
            workspace, name, signature, file=file, cash=cash, file_options=reading, as_of=as_of, accept=accept
        )
    elif accept:
        raise InputError("--accept needs the file that is to be accepted.")
    else:
        report = show_holdings(workspace, name, as_of)
    print_json(report) if json else account_views.show_holdings(report)


def orders(
    name: OptionalAccount = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write a .csv or .json file.")] = None,
    layout: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the .csv file: rebalancer, or ibkr for a basket.")
    ] = None,
    every: Annotated[
        bool, options.flag("--all", "Every open account, or those of the named portfolio.")
    ] = False,
    cash_only: Annotated[bool, options.flag("--cash-only", "Only invest cash, or raise it.")] = False,
    accept: Annotated[bool, options.flag("--accept", "Make them although they breach a guard.")] = False,
    as_of: options.AsOf = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """The orders that take an account to the targets, sales first. It places no trades."""
    from portfolio.files.order_files import ORDER_LAYOUTS, write_orders
    from portfolio.service.accounts.order_lists import OrderBatch, OrderList, order_table
    from portfolio.service.accounts.ordering import prepare_all_orders, prepare_orders
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign
    from portfolio.validation import suggest

    suffix = None if output is None else output.suffix.lower()
    if suffix not in (None, ".csv", ".json"):
        raise InputError(f"--output: {output} must end in .csv or .json.")
    if layout is not None and suffix != ".csv":
        raise InputError("--layout is that of a file. Add --output FILE.csv.")
    if layout not in (None, *ORDER_LAYOUTS):
        raise InputError(f"--layout: {layout!r} is not valid. {suggest(layout, ORDER_LAYOUTS)}")
    workspace, signature = Workspace.open(config), sign(reason, by)
    result: OrderBatch | OrderList
    if every:
        result = batch = prepare_all_orders(
            workspace, name, as_of, signature, cash_only=cash_only, accept=accept
        )
    elif name is None:
        raise InputError("Name an account, or give --all.")
    else:
        result = prepare_orders(workspace, name, as_of, signature, cash_only=cash_only, accept=accept)
        batch = OrderBatch([result])
    if output is not None:
        with writing(output):
            if suffix == ".csv":
                write_orders(order_table(batch.accounts), output, layout or "rebalancer")
            else:
                output.write_text(json_text(result), encoding="utf-8")
    if json:
        print_json(result)
    show = account_views.show_order_batch if every else account_views.show_orders
    show(batch, with_table=not json and output is None)
    if output is not None:
        warn(f"Wrote {output}.", "")
    raise typer.Exit(int(bool(batch.refused)))


def flow(
    name: Account,
    amount: Annotated[str, typer.Argument(metavar="AMOUNT", help="A deposit; a withdrawal is negative.")],
    kind: Annotated[str, typer.Option(metavar="KIND", help="flow, fee, interest or dividend.")] = "flow",
    ticker: Annotated[str | None, typer.Option(metavar="TICKER", help="What paid the dividend.")] = None,
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="By default, the account's.")] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your own id for it, which is booked only once.")
    ] = None,
    as_of: options.AsOf = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Enter a deposit or a withdrawal; or a fee, interest or a dividend."""
    from portfolio.service.accounts.entries import enter_flow
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    booked = enter_flow(
        Workspace.open(config),
        name,
        amount,
        sign(reason, by),
        kind=kind,
        currency=currency,
        ticker=ticker,
        reference=reference,
        as_of=as_of,
    )
    print_json(booked) if json else account_views.show_booked([booked])


def fills(
    name: OptionalAccount = None,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A broker's executed trades.")] = None,
    every: EveryAccount = False,
    as_of: options.AsOf = None,
    file_options: options.FileOptions = None,
    reason: options.Reason = "",
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Import executed trades, with any deposits, fees and dividends in the same file."""
    from portfolio.service.accounts.entries import import_fills
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    name, file = _account_and_file(name, file, every=every)
    if file is None:
        raise InputError("Give the file of fills after the account.")
    reading = options.key_values(file_options)
    booked = import_fills(
        Workspace.open(config), name, file, sign(reason, by), file_options=reading, as_of=as_of
    )
    print_json(booked) if json else account_views.show_booked(booked)


def accounts(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A portfolio or an account.")] = None,
    as_of: options.AsOf = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Each account's value, returns, shortfall against the model, and what needs attention."""
    from portfolio.service.accounts.account_reports import list_accounts
    from portfolio.service.workspace import Workspace

    summaries = list_accounts(Workspace.open(config), name, as_of)
    print_json(summaries) if json else account_views.show_accounts(summaries)


def journal(
    name: Account,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the last entries.")] = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """An account's entries, oldest first."""
    from portfolio.service.accounts.account_reports import show_journal
    from portfolio.service.workspace import Workspace

    entries = show_journal(Workspace.open(config), name, last)
    print_json(entries) if json else account_views.show_journal(entries)


def reverse(
    name: Account,
    entry: Annotated[int, typer.Argument(metavar="ENTRY", help="Its number in the journal.")],
    reason: options.RequiredReason,
    by: options.Actor = None,
    config: options.Config = None,
    json: options.Json = False,
) -> None:
    """Undo an entry of an account's journal by appending its opposite."""
    from portfolio.service.accounts.entries import reverse_entry
    from portfolio.service.workspace import Workspace
    from portfolio.signature import sign

    booked = reverse_entry(Workspace.open(config), name, entry, sign(reason, by))
    print_json(booked) if json else account_views.show_booked([booked])


def _account_and_file(name: str | None, file: Path | None, *, every: bool) -> tuple[str | None, Path | None]:
    """With --all, the only argument is the file."""
    if name is None or (every and file is not None):
        raise InputError("Give an account, or else --all and a file.")
    return (None, Path(name)) if every else (name, file)
