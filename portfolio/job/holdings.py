"""A broker's actual positions: importing them, and following them through splits."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from sqlmodel import Session

from portfolio.errors import BlockedError, InputError
from portfolio.files import Holdings
from portfolio.job.desk import Desk
from portfolio.job.fetching import download
from portfolio.job.scope import Scope, load_evidence
from portfolio.job.timeline import row_of
from portfolio.job.workspace import Workspace
from portfolio.market.history import History
from portfolio.market.shares import SMALLEST_SPLIT, last_good_prices, split_ratios
from portfolio.store import decisions
from portfolio.store.controls import Signature, log_action
from portfolio.store.portfolios import holdings_imports
from portfolio.store.prices import latest_revision
from portfolio.store.tables import HoldingsImport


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


def import_holdings(
    workspace: Workspace,
    desk: Desk,
    holdings: Holdings,
    cash: float,
    by: Signature,
    *,
    new_account: bool = False,
) -> None:
    """From the close of the desk's day, drift and turnover are measured from these positions."""
    database, name = workspace.database, desk.name
    held = {ticker: count for ticker, count in holdings.shares.items() if count}
    with database.read() as session:
        scope = desk.scope(session).including(held)
    fetched = download(database, workspace.config.prices, scope)
    fetched.store(database)
    fetched.require_answers()
    with workspace.locked(name) as (session, state):
        latest = decisions.latest_decision(session, name, decisions.EVER_PUBLISHED)
        if latest is not None and desk.as_of < latest.as_of:
            raise BlockedError(f"Holdings of {desk.as_of} are older than the decision of {latest.as_of}.")
        if new_account and any(earlier.shares for earlier in holdings_imports(session, name)[-1:]):
            raise InputError(
                f"{name} holds positions, and --cash alone would erase them. Give their file too."
            )
        history = _history(session, scope)
        situation = desk.situation(session)
        desk.require_prices(situation, state, situation.today)
        prices = last_good_prices(history)
        session.add(_valued(desk, held, cash, prices, holdings.prices))
        log_action(session, "import holdings", name, f"{len(held)} positions on {desk.as_of}", by)
        # A waiting proposal was measured from other positions.
        decisions.expire_proposals(session, name)
        restated = workspace.desk(name, max(desk.as_of, state.tracked_on or date.min))
        restated.track(session, state, restate_from=desk.as_of)


def carry_forward(session: Session, desk: Desk, also: Mapping[str, float]) -> Book:
    imports = holdings_imports(session, desk.name, up_to=desk.as_of)
    if not imports:
        raise BlockedError(
            f"No holdings of {desk.name} have been imported. Use `rebalancer holdings {desk.name} FILE`, or "
            f"`rebalancer holdings {desk.name} --cash AMOUNT` for a new account."
        )
    imported = imports[-1]
    scope = desk.scope(session).including({**imported.shares, **also})
    first_day = min(scope.first_day, desk.calendar.offset(imported.day, -1))
    history = _history(session, scope.model_copy(update={"first_day": first_day}))
    prices = last_good_prices(history)
    if unpriced := sorted(set(imported.shares).difference(prices)):
        raise BlockedError(f"{', '.join(unpriced)} can no longer be priced. Import today's holdings.")
    ratios = split_ratios(history, row_of(history, imported.day), infer=scope.source == "files")
    splits = {ticker: ratios[ticker] for ticker in imported.shares if ratios[ticker] != 1}
    shares = {ticker: count * splits.get(ticker, 1.0) for ticker, count in imported.shares.items()}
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


def _differences(book: Book, targets: Mapping[str, float]) -> list[dict[str, Any]]:
    """One row a ticker, largest difference first; then the positions that have no price."""
    value = book.value
    rows: list[dict[str, Any]] = []
    for ticker in {**book.shares, **targets}:
        shares = book.shares.get(ticker, 0.0)
        weight, target = shares * book.prices.get(ticker, 0.0) / value, targets.get(ticker, 0.0)
        notes = [] if ticker in book.universe else ["outside the universe"]
        notes += [f"split {book.splits[ticker]:g} for 1 since the import"] if ticker in book.splits else []
        figures = {"price": book.prices.get(ticker), "weight": weight, "target": target}
        rows.append(
            {
                "ticker": ticker,
                "shares": shares,
                **figures,
                "difference": weight - target,
                "note": "; ".join(notes),
            }
        )
    rows.sort(key=lambda row: -abs(row["difference"]))
    blank = dict.fromkeys(("price", "weight", "target", "difference"))
    note = "outside the universe, with no price: not valued and not traded"
    return rows + [
        {"ticker": ticker, "shares": shares, **blank, "note": note}
        for ticker, shares in book.imported.unmanaged.items()
    ]


def _history(session: Session, scope: Scope) -> History:
    return load_evidence(
        session, scope.model_copy(update={"revision": latest_revision(session, scope.source)})
    ).history


def _valued(
    desk: Desk,
    held: dict[str, float],
    cash: float,
    prices: dict[str, float],
    broker_prices: Mapping[str, float],
) -> HoldingsImport:
    shares = {ticker: count for ticker, count in held.items() if ticker in prices}
    unmanaged = {ticker: count for ticker, count in held.items() if ticker not in prices}
    _refuse_other_spellings(unmanaged, desk.universe)
    for ticker in shares.keys() & broker_prices.keys():
        if not 1 / SMALLEST_SPLIT < abs(broker_prices[ticker]) / prices[ticker] < SMALLEST_SPLIT:
            raise InputError(
                f"The file prices {ticker} at {broker_prices[ticker]:g}, but its close on {desk.as_of} was "
                f"{prices[ticker]:g}. Check --as-of and the units, or remove the file's prices and values."
            )
    value = cash + sum(count * prices[ticker] for ticker, count in shares.items())
    if not 0 < value < np.inf:
        raise InputError(
            f"The positions and cash are worth {value:,.2f}. An account must be worth over zero."
        )
    weights = {ticker: count * prices[ticker] / value for ticker, count in shares.items()}
    return HoldingsImport(
        portfolio=desk.name,
        day=desk.as_of,
        cash=cash,
        value=value,
        shares=shares,
        weights=weights,
        unmanaged=unmanaged,
    )


def _refuse_other_spellings(unmanaged: Mapping[str, float], universe: tuple[str, ...]) -> None:
    """Were BRK.B not recognised as BRK-B, it would be bought a second time."""

    def letters(ticker: str) -> str:
        return "".join(filter(str.isalnum, ticker)).upper()

    spellings = {letters(part): ticker for ticker in universe for part in (ticker.rpartition(".")[0], ticker)}
    for ticker in unmanaged:
        if (ours := spellings.get(letters(ticker))) == ticker:
            raise InputError(f"{ticker} is held but has no price, so the account cannot be valued.")
        if ours is not None:
            raise InputError(
                f"The file holds '{ticker}', which the portfolio calls '{ours}'. Spell it alike."
            )
