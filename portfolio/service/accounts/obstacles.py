"""What keeps an account from getting orders: its journal cannot be right, or too much of it has no price."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from portfolio.accounting.journal import from_text
from portfolio.errors import Advice, BlockedError, RebalancerError, Remedy
from portfolio.market.history import Status
from portfolio.service.accounts.account import Account
from portfolio.wording import first_few

_MOST_LISTED = 20


def require_fit_for_orders(account: Account) -> None:
    if cause := why_unreconciled(account):
        advice = Advice(Remedy.RECONCILE, account.name)
        raise BlockedError(f"{account.name} does not reconcile: {cause}", advice=advice)
    _require_enough_prices(account)
    _refuse_overselling(account)
    _refuse_an_unrecorded_merger(account)


def why_no_orders(account: Account) -> str | None:
    try:
        require_fit_for_orders(account)
    except RebalancerError as error:
        return str(error)
    return None


def why_unreconciled(account: Account) -> str | None:
    state = account.state
    if state.refused_on is not None and state.refused_on <= account.group.until:
        return f"its import of {state.refused_on} was refused. {state.refusal}"
    if account.stated and (imported := account.books.last_import) and not imported.detail["accepted"]:
        unexplained = account.books.last_reconciliation.unexplained
        if unexplained:
            return f"the journal no longer explains its import of {imported.day}. {one_a_line(unexplained)}"
    return None


def one_a_line(differences: Sequence[object]) -> str:
    lines = [*map(str, differences[:_MOST_LISTED])]
    if len(differences) > _MOST_LISTED:
        lines.append(f"and {len(differences) - _MOST_LISTED} more")
    return "".join(f"\n  {line}" for line in lines) + "\n"


def _refuse_overselling(account: Account) -> None:
    """Orders would buy back shares that were only mistyped, or whose purchase the journal lacks."""
    if account.group.portfolio.settings.mandate != "long_only":
        return
    books = account.books
    shorts = [f"{count.normalize():,f} {ticker}" for ticker, count in books.shares.items() if count < 0]
    imported = books.last_import.detail["shares"] if shorts and books.last_import else {}
    if shorts and min(from_text(imported).values(), default=0) >= 0:
        raise BlockedError(
            f"{account.name} has sold more than it held, which leaves {first_few(shorts, 5)}. If a fill is "
            "wrong, reverse it. Otherwise import the missing fills, or today's holdings."
        )


def _refuse_an_unrecorded_merger(account: Account) -> None:
    """Orders would sell the shares that it paid, and keep the cash for a ticker that is gone."""
    group = account.group
    for ticker, gained in sorted(account.books.replaced.items()):
        column = group.valuation.columns.get(ticker)
        if (
            column is not None
            and account.targets[column]
            and group.market.history.status[-1, column] == Status.MISSING
        ):
            raise BlockedError(
                f"An import of {account.name} lost {ticker}, which has no price, and gained "
                f"{first_few(gained, 5)}. If {ticker} was merged or renamed, record that. Otherwise wait for "
                "its price, or rebalance without it."
            )


def _require_enough_prices(account: Account) -> None:
    group, imported = account.group, account.books.last_import
    history, most = group.market.history, group.portfolio.settings.max_unpriced
    sizes = np.abs(account.shares * group.valuation.worth[-1])
    is_stale = (sizes > 0) & ~np.isin(history.status[-1], (Status.GOOD, Status.PAUSED))
    at_brokers_prices = {} if imported is None else imported.detail["unpriced"]
    unknown = _of_unknown_value(account, at_brokers_prices)
    mean_size = sizes.sum() / np.count_nonzero(sizes) if sizes.any() else max(account.value, 0.0)
    unvalued = at_brokers_prices | dict.fromkeys(unknown, mean_size)
    whole = max(sizes.sum(), account.value) + sum(unvalued.values())
    unpriced = sizes[is_stale].sum() + sum(unvalued.values())
    if unpriced > most * whole:
        tickers = first_few([*compress(history.tickers, is_stale), *unvalued], 5)
        guess = " A position with no price at all counts as one of average size. Give its price in the file."
        raise BlockedError(
            f"{unpriced / whole:.0%} of {account.name} has no good price on {group.portfolio.day} "
            f"({tickers}), above max_unpriced = {most:g}.{guess * bool(unknown)}"
        )


def _of_unknown_value(account: Account, priced_by_broker: Collection[str]) -> list[str]:
    """The positions that neither source nor broker prices. Not those that are known to have ended."""
    history = account.group.market.history
    unknown = account.books.unvalued.difference(priced_by_broker)
    return sorted(
        unknown and unknown.difference(compress(history.tickers, history.status[-1] == Status.ENDED))
    )
