"""What accounts hold, what they have made, and how far they are from their targets."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from portfolio.accounting.reconciliation import Difference
from portfolio.errors import RebalancerError
from portfolio.market.history import Status
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.booking import by_portfolio
from portfolio.service.accounts.group import AccountGroup
from portfolio.service.accounts.obstacles import why_no_orders
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.workspace import Workspace
from portfolio.store.journals import account_states, stored_entries
from portfolio.store.portfolios import track_values

UNVALUED = "outside the universe, with no price: not valued and not traded"


@dataclass(frozen=True)
class Position:
    """One that has no price has only its shares."""

    ticker: str
    shares: float
    price: float | None
    currency: str | None
    weight: float | None
    target: float | None
    difference: float | None
    note: str


@dataclass(frozen=True, kw_only=True)
class AccountSummary:
    """Money is in `currency`, the account's. Returns are since `opened_on`, and not for a year.

    holdings_of: the day of the last import. net_flows: all that was put in, less what was taken out.
    shortfall: the model's return less the time-weighted one, as far as the model's record goes.
    model_until: the last day of that record, and so of `model_return`.
    drift: the larger of the purchases and the sales that its targets need, as a share of its value.
    problem: why it gets no orders. unvalued: the positions that have no price, and so are not in `value`.
    """

    account: str
    portfolio: str
    as_of: date
    currency: str | None = None
    opened_on: date | None = None
    holdings_of: date | None = None
    value: float | None = None
    cash: float | None = None
    net_flows: float | None = None
    time_weighted_return: float | None = None
    money_weighted_return: float | None = None
    money_weighted_yearly: float | None = None
    model_return: float | None = None
    model_until: date | None = None
    shortfall: float | None = None
    drift: float | None = None
    off_targets: bool = False
    breaches: list[str] = field(default_factory=list)
    problem: str | None = None
    unvalued: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class HoldingsReport(AccountSummary):
    """`positions` come largest difference first, and then those that have no price.

    priced_on: the last day with prices. differences: what the last import found, and how it was booked.
    """

    cash_by_currency: dict[str, float]
    priced_on: date
    positions: list[Position]
    differences: list[Difference]
    already_imported: bool = False


def show_holdings(workspace: Workspace, name: str, as_of: date | None = None) -> HoldingsReport:
    portfolio = workspace.portfolio(workspace.config.account(name).portfolio, as_of)
    with workspace.database.read() as session:
        group = AccountGroup(session, MarketLoader(), portfolio, [name], as_of or date.max)
        return holdings_report(group.accounts[name])


def list_accounts(workspace: Workspace, name: str | None, as_of: date | None = None) -> list[AccountSummary]:
    """One account, those of a portfolio, or all. A portfolio's own is listed once it has been opened."""
    config = workspace.config
    summaries: list[AccountSummary] = []
    with workspace.database.read() as session:
        stored = account_states(session, config.all_accounts)
    names = [each for each in config.accounts_under(name) if each in stored or each not in config.portfolios]
    for own, members in by_portfolio(workspace, names).items():
        portfolio = workspace.portfolio(own, as_of)
        found = {each: AccountSummary(account=each, portfolio=own, as_of=portfolio.day) for each in members}
        if stored.keys() & members:
            with workspace.database.read() as session:
                group = AccountGroup(session, MarketLoader(), portfolio, members, as_of or date.max)
                model = _model_values(group)
                found |= {each.name: _summary_or_problem(each, model) for each in group.opened}
        summaries += found.values()
    return summaries


def show_journal(workspace: Workspace, name: str, last: int | None = None) -> list[dict[str, Any]]:
    workspace.config.account(name)
    with workspace.database.read() as session:
        entries = stored_entries(session, name, last or None)
    undone = {entry["reverses"]: entry["id"] for entry in entries}
    return to_jsonable_python([entry | {"reversed_by": undone.get(entry["id"])} for entry in entries])


def holdings_report(account: Account, *, already_imported: bool = False) -> HoldingsReport:
    history, books = account.group.market.history, account.books
    cash = {account.currency: 0.0} | {code: float(amount) for code, amount in books.cash.items()}
    priced = history.days[(history.status == Status.GOOD).any(axis=1)]
    return HoldingsReport(
        **_figures(account, _model_values(account.group)),
        cash_by_currency={code: amount for code, amount in cash.items() if code},
        priced_on=priced[-1].date(),
        positions=_positions(account),
        differences=books.last_reconciliation.differences,
        already_imported=already_imported,
    )


def _summary_or_problem(account: Account, model: np.ndarray) -> AccountSummary:
    try:
        return AccountSummary(**_figures(account, model))
    except RebalancerError as error:
        return AccountSummary(**_identity(account), problem=str(error))


def _identity(account: Account) -> dict[str, Any]:
    return {
        "account": account.name,
        "portfolio": account.settings.portfolio,
        "as_of": account.group.portfolio.day,
        "currency": account.currency,
        "opened_on": account.books.opened_on,
        "holdings_of": account.confirmed_on,
    }


def _figures(account: Account, model: np.ndarray) -> dict[str, Any]:
    value, record = account.value, account.books.record
    returns = record.returns(account.currency)
    model_until = account.group.valuation.days[len(model) - 1] if len(model) else None
    model = (model / account.group.valuation.rates(account.currency)[: len(model)])[record.first :]
    model_return = float(model[-1] / model[0] - 1) if len(model) and model[0] > 0 else None
    return _identity(account) | {
        "value": value / account.rate,
        "cash": account.cash / account.rate,
        "net_flows": returns.net_flows,
        "time_weighted_return": returns.time_weighted,
        "money_weighted_return": returns.money_weighted,
        "money_weighted_yearly": returns.money_weighted_yearly,
        "model_return": model_return,
        "model_until": model_until,
        "shortfall": None
        if model_return is None
        else model_return + 1 - float(returns.growth[len(model) - 1]),
        "drift": account.drift,
        "off_targets": account.is_off_targets,
        "breaches": account.breaches,
        "problem": why_no_orders(account),
        "unvalued": sorted(account.books.unvalued),
    }


def _model_values(group: AccountGroup) -> np.ndarray:
    """On the market's rows, up to the track record's last day. It is 1 before its first."""
    days = group.valuation.days
    record = track_values(group.session, group.portfolio.name, days[-1])
    if not record:
        return np.empty(0)
    tracked, values = np.array(list(record), "datetime64[D]"), np.array([1.0, *record.values()])
    known = np.array(days, "datetime64[D]")
    return values[tracked.searchsorted(known[known <= tracked[-1]], side="right")]


def _positions(account: Account) -> list[Position]:
    market, closes = account.group.market, account.group.valuation.closes[-1]
    weights, targets, positions = account.weights, account.targets, []
    for at in np.flatnonzero((account.shares != 0) | (targets != 0)).tolist():
        ticker, price = market.history.tickers[at], None if np.isnan(closes[at]) else float(closes[at])
        sizes = float(weights[at]), float(targets[at]), float(weights[at] - targets[at])
        note = "; ".join(account.notes(ticker))
        positions.append(
            Position(ticker, float(account.shares[at]), price, market.currencies[at], *sizes, note)
        )
    held = account.books.shares
    return sorted(positions, key=lambda position: -abs(position.difference or 0.0)) + [
        Position(ticker, float(held[ticker]), None, None, None, None, None, UNVALUED)
        for ticker in sorted(account.books.unvalued)
    ]
