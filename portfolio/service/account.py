"""A portfolio's account: the latest import, followed through splits and set against the targets."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from math import isnan

import pandas as pd
from sqlmodel import Session

from portfolio.errors import Advice, BlockedError, Remedy
from portfolio.market.facts import is_split_sized
from portfolio.market.history import History
from portfolio.market.shares import last_good_prices, split_ratios, trusted_closes
from portfolio.service.markets import MarketLoader, PriceSelection
from portfolio.service.portfolio import Portfolio, needs_of
from portfolio.service.posting import priced_rows
from portfolio.store import decisions
from portfolio.store.portfolios import holdings_imports
from portfolio.store.tables import HoldingsImport

UNMANAGED = "outside the universe, with no price: not valued and not traded"


@dataclass(frozen=True)
class Account:
    """The latest import carried forward to a day, with the prices of all that it holds or should hold."""

    imported: HoldingsImport
    history: History
    universe: frozenset[str]
    shares: dict[str, float]
    prices: dict[str, float]
    splits: dict[str, float]

    @property
    def value(self) -> float:
        return self.imported.cash + sum(count * self.prices[ticker] for ticker, count in self.shares.items())

    def notes(self, ticker: str) -> list[str]:
        notes = [] if ticker in self.universe else ["outside the universe"]
        if ticker in self.splits:
            notes.append(f"split {self.splits[ticker]:g} for 1 since the import")
        return notes


@dataclass(frozen=True)
class Position:
    """One that has no price has only its shares."""

    ticker: str
    shares: float
    price: float | None
    weight: float | None
    target: float | None
    difference: float | None
    note: str


@dataclass(frozen=True)
class HoldingsReport:
    """`positions` come largest difference first, and then those that have no price."""

    portfolio: str
    as_of: date
    holdings_of: date
    value: float
    cash: float
    positions: list[Position]


def carry_forward(
    session: Session, markets: MarketLoader, portfolio: Portfolio, targets: Mapping[str, float]
) -> Account:
    imports = holdings_imports(session, portfolio.name, up_to=portfolio.day)
    if not imports:
        advice = Advice(Remedy.OPEN_ACCOUNT, portfolio.name)
        raise BlockedError(f"No holdings of {portfolio.name} have been imported.", advice=advice)
    imported = imports[-1]
    selection = needs_of(session, portfolio).prices.including({**imported.shares, **targets})
    selection = selection.reaching_back_to(portfolio.calendar.offset(imported.day, -1))
    history = markets.load(session, selection).history
    prices = last_good_prices(history)
    rewritten = _rewritten(session, markets, selection, history, imported)
    ratios = split_ratios(
        history, history.row_of(imported.day), rewritten, infer=not portfolio.source.lists_splits
    )
    for problem, tickers in (
        ("can no longer be priced", imported.shares.keys() - prices.keys()),
        ("had no price at the import, and so no weight", imported.unmanaged.keys() & targets.keys()),
        ("changed in price by no return or known split", [name for name in ratios if isnan(ratios[name])]),
    ):
        if tickers:
            raise BlockedError(f"{', '.join(sorted(tickers))} {problem}. Import today's holdings.")
    shares = {ticker: count * ratios[ticker] for ticker, count in imported.shares.items()}
    splits = {ticker: ratio for ticker, ratio in ratios.items() if ratio != 1}
    return Account(imported, history, frozenset(portfolio.universe), shares, prices, splits)


def holdings_against_targets(session: Session, markets: MarketLoader, portfolio: Portfolio) -> HoldingsReport:
    record = decisions.latest_decision(session, portfolio.name, up_to=portfolio.day)
    targets = {} if record is None else decisions.targets(session, record.id)
    account = carry_forward(session, markets, portfolio, targets)
    imported, positions = account.imported, _positions(account, targets)
    return HoldingsReport(
        portfolio.name, portfolio.day, imported.day, account.value, imported.cash, positions
    )


def _rewritten(
    session: Session,
    markets: MarketLoader,
    selection: PriceSelection,
    history: History,
    imported: HoldingsImport,
) -> pd.Series:
    """Each position's price at the import, over that close as it is known now.

    A split rewrites the earlier closes alike. Where they stayed, the price was wrong, and the ratio is NaN.
    """
    closes = trusted_closes(history).ffill()
    known_now = {ticker: closes[ticker].iloc[row] for ticker, row in priced_rows(history, imported).items()}
    ratios = (pd.Series(imported.prices, dtype=float) / pd.Series(known_now, dtype=float)).fillna(1.0)
    if not is_split_sized(ratios).any():
        return ratios
    then = markets.load(session, selection.model_copy(update={"revision": imported.revision_id})).history
    usual = (trusted_closes(then) / closes).median()[ratios.index].fillna(1.0)
    return ratios.mask(is_split_sized(ratios) & is_split_sized(ratios / usual))


def _positions(account: Account, targets: Mapping[str, float]) -> list[Position]:
    value, positions = account.value, []
    for ticker in {**account.shares, **targets}:
        shares, price = account.shares.get(ticker, 0.0), account.prices.get(ticker)
        weight, target = shares * (price or 0.0) / value, targets.get(ticker, 0.0)
        note = "; ".join(account.notes(ticker))
        positions.append(Position(ticker, shares, price, weight, target, weight - target, note))
    return sorted(positions, key=lambda position: -abs(position.difference or 0.0)) + [
        Position(ticker, shares, None, None, None, None, UNMANAGED)
        for ticker, shares in account.imported.unmanaged.items()
    ]
