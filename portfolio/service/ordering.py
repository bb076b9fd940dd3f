"""The orders that take the imported holdings to the published targets. Nothing here places a trade."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
from sqlmodel import Session

from portfolio.accounting.orders import Account, size_orders
from portfolio.covariance import Estimator, estimate
from portfolio.errors import BlockedError
from portfolio.market.history import History, Status
from portfolio.market.shares import changed_unit
from portfolio.service.book import UNMANAGED, Book, carry_forward
from portfolio.service.desk import Desk
from portfolio.service.timeline import as_vector, moment
from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, freezes_on, whole_freeze
from portfolio.store.tables import DecisionRecord
from portfolio.units import TRADING_DAYS, Mask, Vector, annual_risk

_VOLUME_DAYS = 21


@dataclass(frozen=True)
class OrderList:
    """`tracking_error` is the yearly risk of the gap between the weights after the orders and the targets."""

    portfolio: str
    decision_id: int
    as_of: date
    holdings_of: date
    simulated: bool
    orders: pd.DataFrame
    value: float
    fees: float
    cash_after: float
    tracking_error: float
    not_traded: dict[str, str]


def prepare_orders(session: Session, desk: Desk) -> OrderList:
    record = decisions.latest_decision(session, desk.name, up_to=desk.as_of)
    if record is None:
        raise BlockedError(f"{desk.name} has no published targets. Run it, or approve its proposal.")
    freezes = freezes_on(session, desk.name)
    if (freeze := whole_freeze(freezes)) is not None:
        raise BlockedError(f"No orders: {describe_freeze(freeze)}")
    positions = decisions.targets(session, record.id)
    book = carry_forward(session, desk, positions)
    _require_current_holdings(session, desk, book, record)

    history, settings = book.history, desk.settings.orders
    if not (history.status[-1] == Status.GOOD).any():
        raise BlockedError(f"No prices of {desk.as_of} are stored. Use `rebalancer run {desk.name}` first.")
    targets = as_vector(history, positions)
    # A ticker with no price is neither held nor tradable, so any stand-in price will do.
    prices = np.array([book.prices.get(ticker, 1.0) for ticker in history.tickers])
    account = Account(as_vector(history, book.shares), prices, book.imported.cash)
    frozen = {freeze.ticker for freeze in freezes}.union(desk.settings.do_not_trade)
    not_traded = _not_traded(book, record, frozen, (targets != 0) | (account.shares != 0))
    tradable = np.array([ticker in book.prices and ticker not in not_traded for ticker in history.tickers])
    lots = np.array([settings.lots.get(ticker, settings.lot_size) for ticker in history.tickers], dtype=float)
    trades = size_orders(account, targets, tradable, lots, settings)

    fees = settings.fees(trades, prices)
    weights_after = (account.shares + trades) * prices / (account.value - fees.sum())
    return OrderList(
        portfolio=desk.name,
        decision_id=record.id,
        as_of=desk.as_of,
        holdings_of=book.imported.day,
        simulated=record.inputs["source"] == "simulated",
        orders=_table(book, trades, prices, fees),
        value=account.value,
        fees=float(fees.sum()),
        cash_after=account.cash_after(trades, settings),
        tracking_error=_risk(history, weights_after - targets),
        not_traded=not_traded | dict.fromkeys(book.imported.unmanaged, UNMANAGED),
    )


def _require_current_holdings(session: Session, desk: Desk, book: Book, record: DecisionRecord) -> None:
    """Orders from holdings that earlier orders have since changed would trade twice."""
    imported = book.imported
    for earlier in decisions.taking_effect(session, desk.name, imported.day - timedelta(days=1), desk.as_of):
        still_to_trade = earlier.id == record.id and moment(earlier)[0] >= desk.as_of
        if moment(earlier) > moment(imported) and not still_to_trade:
            raise BlockedError(
                f"The holdings of {imported.day} are older than the trades of {earlier.effective_on} "
                f"(decision {earlier.id}). Import today's with `rebalancer holdings {desk.name} FILE`."
            )


def _not_traded(book: Book, record: DecisionRecord, frozen: set[str], involved: Mask) -> dict[str, str]:
    reasons, in_doubt = {}, changed_unit(book.history)
    for column in np.flatnonzero(involved):
        ticker, status = book.history.tickers[column], Status(book.history.status[-1, column])
        if ticker in frozen:
            reasons[ticker] = "frozen or listed in do_not_trade"
        elif status != Status.GOOD:
            reasons[ticker] = f"no good price ({status.name.lower()})"
        elif ticker in in_doubt:
            reasons[ticker] = "its close has changed its unit, so size its order by hand"
        elif ticker in record.kept:
            reasons[ticker] = f"kept by the decision: {record.kept[ticker]}"
    return reasons


def _table(book: Book, trades: Vector, prices: Vector, fees: Vector) -> pd.DataFrame:
    history = book.history
    values = np.abs(trades) * prices
    # In money, which a recent split does not distort.
    traded_value = pd.Series(np.nan, range(len(trades)))
    if history.traded_value is not None:
        traded_value = pd.DataFrame(history.traded_value[-_VOLUME_DAYS:]).mean()
    table = pd.DataFrame(
        {
            "ticker": history.tickers,
            "side": np.where(trades < 0, "sell", "buy"),
            "shares": pd.Series(
                [int(size) if size.is_integer() else size for size in np.abs(trades).tolist()], dtype=object
            ),
            "price": prices.round(6),
            "value": values.round(2),
            "fee": fees.round(2),
            "share_of_volume": values / traded_value.where(traded_value > 0),
            "note": [
                _note(book, ticker, trade) for ticker, trade in zip(history.tickers, trades, strict=True)
            ],
        }
    )
    return table[trades != 0].sort_values(["side", "value"], ascending=False, ignore_index=True)


def _note(book: Book, ticker: str, trade: float) -> str:
    """A broker takes a short sale as an order of its own."""
    sold_short = -trade - max(book.shares.get(ticker, 0.0), 0.0)
    short = [f"{sold_short:,.10g} of them sold short"] if sold_short > 0 else []
    return "; ".join(book.notes(ticker) + short)


def _risk(history: History, weights: Vector) -> float:
    today = len(history.days) - 1
    columns = (weights != 0) & history.measurable(today, TRADING_DAYS)
    if not columns.any():
        return 0.0
    model = estimate(history.window(today, TRADING_DAYS)[:, columns], Estimator.parse("ledoit_wolf"))
    return annual_risk(float(weights[columns] @ model.covariance @ weights[columns]))
