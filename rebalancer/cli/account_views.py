"""Accounts, their journals and their orders, as tables and sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from portfolio.errors import Advice, Remedy
from portfolio.wording import first_few
from rebalancer.cli.advice import with_advice
from rebalancer.cli.output import SIMULATED, counted, percent, price_text, print_table, say, warn

if TYPE_CHECKING:
    from portfolio.service.accounts.account_reports import AccountSummary, HoldingsReport
    from portfolio.service.accounts.entries import Booked
    from portfolio.service.accounts.holdings import Imported
    from portfolio.service.accounts.order_lists import OrderBatch

_MOST_LISTED = 30


def show_holdings(account: HoldingsReport) -> None:
    if account.already_imported:
        say("These holdings were imported before, so nothing has changed.", "yellow")
    say(f"{account.account} on {account.as_of}, from the holdings of {account.holdings_of}", "bold")
    parts = _by_currency(account.cash_by_currency)
    currency = f" {account.currency}" if account.currency else ""
    say(f"Worth {account.value:,.2f}{currency}, of which cash {account.cash:,.2f}{parts}.")
    if account.opened_on != account.as_of:
        model = "" if account.model_return is None else f", and the model {percent(account.model_return)}"
        if model and account.model_until != account.priced_on:
            model += f" up to {account.model_until}"
        say(
            f"Since {account.opened_on} it has made {percent(account.time_weighted_return)}{model}. "
            f"Money-weighted, it has made {percent(account.money_weighted_return) or 'an unknown return'}."
        )
    if account.priced_on < account.as_of:
        say(f"That is at the prices of {account.priced_on}: no later ones are stored.", "yellow")
    if account.off_targets:
        say(" ".join([f"It is off its targets, by {percent(account.drift)}.", *account.breaches]), "yellow")
    if account.problem:
        say(f"No orders: {account.problem}", "yellow")
    rows = [
        [row.ticker, f"{row.shares:,.10g}", *map(percent, (row.weight, row.target, row.difference)), row.note]
        for row in account.positions
    ]
    print_table(["Ticker", "Shares", "Weight", "Target", "Difference", "Note"], rows)
    if account.differences:
        found = [
            [
                each.asset,
                f"{each.expected:,.12g}",
                f"{each.found:,.12g}",
                f"{each.explanation}{'' if each.is_explained else ': booked as a transfer'}",
            ]
            for each in account.differences
        ]
        print_table(
            ["Asset", "Expected", "Found", "Why"], found, f"Booked by the import of {account.holdings_of}"
        )


def show_imports(done: Sequence[Imported]) -> None:
    rows = [
        [each.account, each.day, each.outcome, first_few([str(found) for found in each.differences], 2)]
        for each in done
        if each.outcome != "refused"
    ]
    if rows:
        print_table(["Account", "Day", "Outcome", "Booked"], rows)
    for each in (each for each in done if each.outcome == "refused"):
        unexplained = first_few([str(found) for found in each.differences if not found.is_explained], 6)
        warn(f"Refused: {each.account} on {each.day}. {unexplained}.", "red")
    _warn_of_unvalued(done)
    counts = Counter(each.outcome for each in done)
    summary = f"{', '.join(f'{count:,} {outcome}' for outcome, count in counts.items())}."
    warn(with_advice(summary, Advice(Remedy.RECONCILE, "ACCOUNT") if counts["refused"] else None), "")


def show_booked(done: Sequence[Booked]) -> None:
    if not done:
        say("The file has nothing to book.")
    for each in done:
        ids = each.entries
        new = f"entries {ids[0]} to {ids[-1]}" if len(ids) > 1 else f"entry {ids[0]}" if ids else "nothing"
        said = [f"{each.account}: booked {new}."]
        said += [f"{counted(each.confirmed, 'row')} only confirmed what it had."] * bool(each.confirmed)
        said += [f"It already had {counted(each.repeated, 'row')}."] * bool(each.repeated)
        said += [f"Passed over {counted(each.too_early, 'row')} from before it was opened."] * bool(
            each.too_early
        )
        say(" ".join([*said, f"Its cash is {_amounts(each.cash, ',.2f') or '0.00'}."]))
        if each.problem:
            warn(f"No orders: {each.problem}")


def show_accounts(summaries: Sequence[AccountSummary]) -> None:
    if not summaries:
        say(with_advice("No account is open.", Advice(Remedy.OPEN_ACCOUNT, "NAME")))
        return
    rows = [
        [
            each.account,
            each.portfolio,
            None if each.value is None else f"{each.value:,.2f}",
            each.currency,
            each.opened_on,
            *map(
                percent, (each.time_weighted_return, each.money_weighted_return, each.shortfall, each.drift)
            ),
            each.holdings_of,
            "no orders"
            if each.problem
            else "off its targets"
            if each.off_targets
            else ""
            if each.opened_on
            else "not open",
        ]
        for each in summaries
    ]
    returns = ["Time-weighted", "Money-weighted", "Shortfall", "Drift"]
    print_table(["Account", "Portfolio", "Value", "Currency", "Since", *returns, "Confirmed", "State"], rows)
    _warn_of({each.account: each.problem for each in summaries if each.problem})
    _warn_of_unvalued(summaries)


def _warn_of_unvalued(accounts: Sequence[Imported | AccountSummary]) -> None:
    if unvalued := [f"{ticker} in {each.account}" for each in accounts for ticker in each.unvalued]:
        warn(f"With no price, and so neither valued nor traded: {first_few(unvalued, _MOST_LISTED)}.")


def show_journal(entries: Sequence[Mapping[str, Any]]) -> None:
    rows = [
        [
            each["id"],
            each["day"],
            each["kind"].replace("_", " "),
            _amounts(each["shares"], "+,f"),
            _amounts(each["cash"], "+,.2f"),
            "; ".join(
                filter(
                    None,
                    [
                        each["note"],
                        each["reason"],
                        each["reversed_by"] and f"undone by entry {each['reversed_by']}",
                    ],
                )
            ),
            each["actor"],
        ]
        for each in entries
    ]
    print_table(["Entry", "Day", "Kind", "Shares", "Cash", "Note", "By"], rows)


def show_orders(batch: OrderBatch, *, with_table: bool) -> None:
    [result] = batch.accounts
    if with_table and result.orders:
        rows = [
            [
                row.ticker,
                row.action.replace("_", " "),
                row.shares,
                price_text(row.price),
                f"{row.value:,.2f}" + (f" {row.currency}" if len(result.cash_after_by_currency) > 1 else ""),
                percent(row.share_of_volume),
                row.order_id,
                row.note,
            ]
            for row in result.orders
        ]
        print_table(["Ticker", "Side", "Shares", "Price", "Value", "Of daily volume", "Id", "Note"], rows)
    warn(
        f"{counted(len(result.orders), 'order')} for decision {result.decision_id}, at the closes of "
        f"{result.as_of}, from the holdings of {result.holdings_of}. Fees {result.fees:,.2f}; cash after "
        f"{result.cash_after:,.2f}{_by_currency(result.cash_after_by_currency)}; "
        f"tracking error {percent(result.tracking_error, 3)} a year. {result.note}".strip(),
        "",
    )
    _warn_about_orders(batch)


def show_order_batch(batch: OrderBatch, *, with_table: bool) -> None:
    if with_table and batch.accounts:
        rows = [
            [
                each.account,
                len(each.orders),
                f"{each.value:,.2f}",
                f"{each.cash_after:,.2f}",
                percent(each.tracking_error, 3),
                each.note,
            ]
            for each in batch.accounts
        ]
        print_table(["Account", "Orders", "Account's value", "Cash after", "Tracking error", "Note"], rows)
    count = sum(len(each.orders) for each in batch.accounts)
    warn(f"{counted(count, 'order')} for {counted(len(batch.accounts), 'account')}.", "")
    _warn_about_orders(batch)
    _warn_of(batch.refused)


def _warn_about_orders(batch: OrderBatch) -> None:
    is_one = len(batch.accounts) + len(batch.refused) == 1
    kept: dict[str, list[tuple[str, str]]] = {}
    for each in batch.accounts:
        for ticker, why in each.not_traded.items():
            kept.setdefault(ticker, []).append((each.account, why))
    for ticker, [(account, why), *others] in kept.items():
        where = "" if is_one else f" in {account}"
        warn(
            f"Not traded{where}: {ticker}, {why}."
            + f" Nor in {counted(len(others), 'other account')}." * bool(others)
        )
    if replaced := [f"{each.account}-{each.replaces}" for each in batch.accounts if each.replaces]:
        warn(f"These replace the orders of {first_few(replaced, 5)}. Cancel any of those that are open.")
    if any(each.orders and each.entry is None for each in batch.accounts):
        warn("The journal has later entries, so these orders are not stored and have no ids.")
    if any(each.simulated for each in batch.accounts):
        warn(SIMULATED)


def _warn_of(problems: Mapping[str, str | None]) -> None:
    for account, problem in list(problems.items())[:_MOST_LISTED]:
        warn(f"No orders for {account}: {str(problem).removeprefix('No orders: ').rstrip()}", "red")
    if len(problems) > _MOST_LISTED:
        warn(f"Nor for {len(problems) - _MOST_LISTED:,} more, which --json lists.", "red")


def _amounts(amounts: Mapping[str, str], style: str) -> str:
    return first_few([f"{Decimal(text):{style}} {name}".strip() for name, text in amounts.items()], 6)


def _by_currency(amounts: Mapping[str, float]) -> str:
    listed = ", ".join(f"{amount:,.2f} {code}" for code, amount in amounts.items())
    return f" ({listed})" if len(amounts) > 1 else ""
