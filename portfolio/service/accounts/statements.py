"""A broker's positions as an entry of the journal, once their tickers, prices and currencies are checked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from portfolio.accounting.journal import UNNAMED, Amounts, Entry, Kind, as_text, exact, summed
from portfolio.errors import InputError
from portfolio.files.corporate_action import ActionKind
from portfolio.files.holdings import AccountPositions
from portfolio.market.facts import is_split_sized
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.broker_names import refuse_other_spellings
from portfolio.service.accounts.group import AccountGroup


def import_entry(account: Account, statement: AccountPositions, accept: bool) -> Entry:
    group = account.group
    valuation, day = group.valuation, group.portfolio.day

    def current(ticker: str) -> str:
        # A broker may be slower, or quicker, to take up a new ticker.
        return valuation.names.current(ticker, day)

    held = summed((current(ticker), exact(count)) for ticker, count in statement.shares.items())
    prices = {current(ticker): price for ticker, price in statement.prices.items()}
    currencies = {current(ticker): code for ticker, code in statement.currencies.items()}
    cash = cash_in_the_books(account, statement.cash, currencies)
    seen = _seen_on_its_day(group, [*held, *(account.books.shares if account.stated else ())], prices)
    closes = {ticker: close for name, close in seen["closes"].items() if (ticker := current(name)) in held}
    _check_unpriced(group, held.keys() - closes.keys())
    _check_prices(group, closes, prices)
    rate = group.market.conversion.price
    unpriced = {
        ticker: float(
            np.nan_to_num(abs(float(held[ticker])) * prices[ticker] * rate(currencies.get(ticker), -1))
        )
        for ticker in (held.keys() - closes.keys()) & prices.keys()
    }
    detail = seen | {
        "shares": as_text(valuation.called_on(held, day)),
        "cash": as_text(cash),
        "unpriced": unpriced,
        "tolerance": account.settings.cash_tolerance,
        "accepted": accept,
    }
    note = f"{len(held)} position{'s' * (len(held) != 1)}{', accepted' * accept}"
    codes = (code for code, amount in statement.cash.items() if amount)
    return in_one_currency(account, [Entry(day, Kind.IMPORT, note=note, detail=detail)], codes)[0]


def _seen_on_its_day(
    group: AccountGroup, tickers: Sequence[str], broker_prices: Mapping[str, float]
) -> dict[str, Any]:
    """A statement counts the shares of its day, though a later split may have rewritten its closes."""
    day, (revision, earlier) = group.portfolio.day, group.closes_before_rewriting
    seen = group.valuation.seen(tickers, day)
    seen["revision"] = group.selection.revision
    for name in seen["closes"] if earlier else ():
        ticker = group.valuation.names.current(name, day)
        if earlier.get(ticker, 0.0) > 0:
            seen["closes"][name], seen["revision"] = earlier[ticker], revision
        elif ticker in earlier and ticker not in broker_prices:
            raise InputError(
                f"The closes of {ticker} were rewritten, as for a split, which may have come after {day}. "
                "Import the holdings of the last day of your prices. If the split came first, record it."
            )
    return seen


def in_one_currency(account: Account, entries: list[Entry], codes: Iterable[str | None]) -> list[Entry]:
    """Where the prices name no currency, all cash is added up. So entries note the one that they came in."""
    if account.group.market.conversion.base is not None or not (named := set(filter(None, codes))):
        return entries
    named.update(each.detail["currency"] for each in account.stated if "currency" in each.detail)
    if len(named) > 1:
        raise _several_currencies(named)
    [code] = named
    return [replace(each, detail={**each.detail, "currency": code}) for each in entries]


def _several_currencies(codes: set[str]) -> InputError:
    return InputError(
        f"The account is in several currencies: {', '.join(sorted(codes))}. Set base_currency, and give "
        "`instruments` and `fx` under [prices]."
    )


def cash_in_the_books(
    account: Account, cash: Mapping[str | None, Decimal], currencies: Mapping[str, str]
) -> Amounts:
    """Under its code if the books have one. `currencies` are those that a file gives its tickers."""
    market = account.group.market
    ours, base = market.currency_of, market.conversion.base
    # One without prices is only taken to be in the base currency.
    worth = account.group.valuation.worth_on(len(market.history.days) - 1)
    theirs = {ticker: code for ticker, code in currencies.items() if worth.get(ticker)}
    for ticker, code in theirs.items():
        if ours[ticker] not in (None, code):
            raise InputError(f"The file has {ticker} in {code}, but its prices are in {ours[ticker]}.")
    named = {code for code, amount in cash.items() if code and amount}
    # Where the prices name no currency, all that the file names must be one.
    own = {base} if base else {*theirs.values(), *named}
    if len(own) > 1 or named - own - market.conversion.prices.keys():
        raise _several_currencies({*own, *named})
    return summed(
        ((code or account.currency or UNNAMED) if base else UNNAMED, exact(n)) for code, n in cash.items()
    )


def _check_prices(
    group: AccountGroup, closes: Mapping[str, float], broker_prices: Mapping[str, float]
) -> None:
    both = [ticker for ticker in closes if ticker in broker_prices]
    for at in np.flatnonzero(
        is_split_sized(np.array([abs(broker_prices[name]) / closes[name] for name in both]))
    ):
        raise InputError(
            f"The file prices {both[at]} at {broker_prices[both[at]]:g}, but its close on "
            f"{group.portfolio.day} was {closes[both[at]]:g}. Check the day and the units, "
            "or remove the file's prices and values."
        )
    for ticker in sorted(group.changed_unit.intersection(closes).difference(broker_prices)):
        raise InputError(
            f"The close of {ticker} has changed its unit, so {closes[ticker]:g} may be wrong. "
            "Give its price in the file too, as a check."
        )


def _check_unpriced(group: AccountGroup, unpriced: set[str]) -> None:
    history, unknown = group.market.history, []
    for ticker in sorted(unpriced):
        if (ending := history.ending_of(ticker, len(history.days) - 1)) is None:
            unknown.append(ticker)
        elif ending.kind == ActionKind.MERGER:
            raise InputError(
                f"The file holds {ending.ticker} after the {ending} on {ending.day}. "
                "List what was paid for it instead, or import the holdings of the day before."
            )
    refuse_other_spellings(unknown, group.selection.universe)
