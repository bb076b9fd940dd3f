"""The latest imported holdings, followed through splits and set against the targets."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan
from typing import Any

import pandas as pd
from sqlmodel import Session

from portfolio.errors import BlockedError
from portfolio.market.facts import is_split_sized
from portfolio.market.history import History
from portfolio.market.shares import last_good_prices, split_ratios, trusted_closes
from portfolio.service.desk import Desk
from portfolio.service.scope import Scope, load_evidence
from portfolio.service.timeline import priced_rows, row_of
from portfolio.store import decisions
from portfolio.store.portfolios import holdings_imports
from portfolio.store.tables import HoldingsImport

UNMANAGED = "outside the universe, with no price: not valued and not traded"


@dataclass(frozen=True)
class Book:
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


def carry_forward(session: Session, desk: Desk, targets: Mapping[str, float]) -> Book:
    imports = holdings_imports(session, desk.name, up_to=desk.as_of)
    if not imports:
        raise BlockedError(
            f"No holdings of {desk.name} have been imported. Use `rebalancer holdings {desk.name} FILE`, or "
            f"`rebalancer holdings {desk.name} --cash AMOUNT` for a new account."
        )
    imported = imports[-1]
    scope = desk.scope(session).including({**imported.shares, **targets})
    scope = scope.reaching_back_to(desk.calendar.offset(imported.day, -1))
    history = load_evidence(session, scope).history
    prices = last_good_prices(history)
    rewritten = _rewritten(session, scope, history, imported)
    ratios = split_ratios(history, row_of(history, imported.day), rewritten, infer=scope.source == "files")
    for problem, tickers in (
        ("can no longer be priced", imported.shares.keys() - prices.keys()),
        ("had no price at the import, and so no weight", imported.unmanaged.keys() & targets.keys()),
        ("changed in price by no return or known split", [name for name in ratios if isnan(ratios[name])]),
    ):
        if tickers:
            raise BlockedError(f"{', '.join(sorted(tickers))} {problem}. Import today's holdings.")
    shares = {ticker: count * ratios[ticker] for ticker, count in imported.shares.items()}
    splits = {ticker: ratio for ticker, ratio in ratios.items() if ratio != 1}
    return Book(imported, history, frozenset(desk.universe), shares, prices, splits)


def holdings_against_targets(session: Session, desk: Desk) -> dict[str, Any]:
    record = decisions.latest_decision(session, desk.name, up_to=desk.as_of)
    targets = {} if record is None else decisions.targets(session, record.id)
    book = carry_forward(session, desk, targets)
    return {
        "portfolio": desk.name,
        "as_of": desk.as_of,
        "holdings_of": book.imported.day,
        "value": book.value,
        "cash": book.imported.cash,
        "positions": _differences(book, targets),
    }


def _rewritten(session: Session, scope: Scope, history: History, imported: HoldingsImport) -> pd.Series:
    """Each position's price at the import, over that close as it is known now.

    A split rewrites the earlier closes alike. Where they stayed, the price was wrong, and the ratio is NaN.
    """
    closes = trusted_closes(history).ffill()
    known_now = {ticker: closes[ticker].iloc[row] for ticker, row in priced_rows(history, imported).items()}
    ratios = (pd.Series(imported.prices, dtype=float) / pd.Series(known_now, dtype=float)).fillna(1.0)
    if not is_split_sized(ratios).any():
        return ratios
    then = load_evidence(session, scope.model_copy(update={"revision": imported.revision_id})).history
    usual = (trusted_closes(then) / closes).median()[ratios.index].fillna(1.0)
    return ratios.mask(is_split_sized(ratios) & is_split_sized(ratios / usual))


def _differences(book: Book, targets: Mapping[str, float]) -> list[dict[str, Any]]:
    """One row a ticker, largest difference first; then the positions that have no price."""
    value = book.value
    rows: list[dict[str, Any]] = []
    for ticker in {**book.shares, **targets}:
        shares, price = book.shares.get(ticker, 0.0), book.prices.get(ticker)
        weight, target = shares * (price or 0.0) / value, targets.get(ticker, 0.0)
        figures = {"price": price, "weight": weight, "target": target, "difference": weight - target}
        rows.append({"ticker": ticker, "shares": shares, **figures, "note": "; ".join(book.notes(ticker))})
    rows.sort(key=lambda row: -abs(row["difference"]))
    blank = dict.fromkeys(("price", "weight", "target", "difference"))
    return rows + [
        {"ticker": ticker, "shares": shares, **blank, "note": UNMANAGED}
        for ticker, shares in book.imported.unmanaged.items()
    ]
