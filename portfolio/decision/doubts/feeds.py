"""Doubts about a feed: prices that end, go to zero, stand still, or are another ticker's."""

from collections.abc import Iterator

import numpy as np

from portfolio.market.data import MarketData
from portfolio.market.doubt import MATERIAL, Cause, Doubt, ruling
from portfolio.market.eligibility import GRACE_DAYS
from portfolio.market.history import History, Status
from portfolio.market.likeness import COMPARED_DAYS, SAME_PRICE, repeated_days, twins_of
from portfolio.units import TRADING_DAYS, Indices, Matrix, Vector

_PRICED = (Status.GOOD, Status.PAUSED, Status.STALE)


def feed_doubts(
    market: MarketData, day: int, held: Vector, targets: Vector, last_targets: Vector
) -> Iterator[Doubt]:
    history = market.history
    status, flat = history.status[day], np.abs(history.local[day]) < SAME_PRICE
    # Whatever has no price, or the same one, books nothing.
    if history.closed is not None:
        flat &= ~history.closed[day] | (status == Status.STALE.value)
    if not np.count_nonzero(flat):
        return
    if np.count_nonzero(flat) > 1 and (doubt := _repeated_day(history, day, flat)):
        yield doubt
        return
    # A purchase that the books could not make, for want of a price, may well have been made.
    held = np.where(held != 0, held, last_targets)
    if market.cash is not None and market.cash.column is not None:
        targets = targets.copy()
        targets[market.cash.column] = 1.0  # Cash earns that fund's return, whether or not it is held.
    still = flat & ((status != Status.GOOD.value) | (np.abs(history.local[day - 1]) < SAME_PRICE))
    for column in np.flatnonzero(still & ((held != 0) | (targets != 0))).tolist():
        if status[column] in _PRICED:
            if max(abs(held[column]), abs(targets[column])) >= MATERIAL:
                yield from _stuck(history, day, column)
        elif held[column] and status[column] not in (Status.ENDED, Status.NO_RATE):
            yield from _ended(market, day, column, held[column])


def twin_doubts(history: History, day: int, pairs: list[tuple[int, int]], targets: Vector) -> Iterator[Doubt]:
    for one, other in pairs:
        confirmed = any(column in (one, other) for column, _ in history.accepted)
        if min(abs(targets[one]), abs(targets[other])) >= MATERIAL and not confirmed:
            old, new = history.tickers[one], history.tickers[other]
            today = history.days[day].date()
            detail = f"{old} and {new} have the same returns up to {today}, so one holding may count twice."
            command = ruling("rename", old, today, new)
            yield Doubt(Cause.COPY, old, today, detail, "they are one instrument", command)


def _repeated_day(history: History, day: int, flat: np.ndarray) -> Doubt | None:
    priced = (history.status[day] == Status.GOOD.value) & ~history.is_closed(day)
    if 2 * np.count_nonzero(flat & priced) < np.count_nonzero(priced):
        return None
    days = repeated_days(_returns(history, day, np.flatnonzero(priced)))
    if not days or any(day - days < row <= day for _, row in history.accepted):
        return None
    ticker, first = history.tickers[int((flat & priced).argmax())], history.days[day - days + 1].date()
    detail = f"{ticker} and nearly all other tickers repeat their closes from {first} on."
    return Doubt(Cause.STUCK, ticker, first, detail, "the prices are right", ruling("accept", ticker, first))


def _stuck(history: History, day: int, column: int) -> Iterator[Doubt]:
    returns = _returns(history, day, np.array([column]))
    open_days = returns[~np.isnan(returns[:, 0])]
    is_stale = history.status[day, column] == Status.STALE
    days = int(np.append(np.abs(returns[::-1, 0]) >= SAME_PRICE, True).argmax())
    if not (is_stale or repeated_days(open_days)) or _accepted(history, column, day - days + 1, day):
        return
    ticker, first = history.tickers[column], history.days[day - days + 1].date()
    detail = f"The price of {ticker} has not changed on any of the {days} trading days from {first}."
    detail += " A position in it leaves at that price." if is_stale else ""
    yield Doubt(Cause.STUCK, ticker, first, detail, "the price is right", ruling("accept", ticker, first))


def _ended(market: MarketData, day: int, column: int, weight: float) -> Iterator[Doubt]:
    history = market.history
    ticker, prices = history.tickers[column], history.quotes.adjusted.to_numpy(float)[: day + 1, column]
    row = int(np.append(-1, np.flatnonzero(prices > 0))[-1]) + 1
    if row > day or _accepted(history, column, row, day):
        return
    first, holding = history.days[row].date(), f"{ticker}, {weight:.1%} of the portfolio,"
    if (prices[row:] <= 0).any():
        detail = f"{holding} has had a price of zero, or none, since {first}."
        yield Doubt(Cause.ZERO, ticker, first, detail, "it is worthless", ruling("write-off", ticker, first))
    elif (twin := _new_name(history, day, column, row)) is not None:
        detail = f"{holding} has had no price since {first}, and {twin} has the same history."
        command = ruling("rename", ticker, first, twin)
        yield Doubt(Cause.RENAME, ticker, first, detail, "it was renamed", command)
    elif ticker not in market.outages.failed and (
        day - row >= GRACE_DAYS or ticker in market.outages.unknown
    ):
        detail = f"{holding} has had no price since {first}. It may be renamed, taken over or worthless."
        command = ruling("merger", ticker, first)
        yield Doubt(Cause.ENDED, ticker, first, detail, "it was paid out at its last close", command)
    elif day > row and abs(weight) >= MATERIAL and ticker not in market.outages.failed:
        yield Doubt(
            Cause.SILENT,
            ticker,
            first,
            f"{holding} is valued at an old price: it has had none since {first}.",
        )


def _new_name(history: History, day: int, column: int, row: int) -> str | None:
    """A ticker that is priced today, and had the same returns before `row`."""
    if row < 2:
        return None
    returns = history.window(row - 1, COMPARED_DAYS)
    twins = twins_of(returns[:, column], returns) & (history.status[day] == Status.GOOD.value)
    return history.tickers[int(twins.argmax())] if twins.any() else None


def _returns(history: History, day: int, columns: Indices) -> Matrix:
    rows = slice(max(day - TRADING_DAYS, 0) + 1, day + 1)
    priced = np.isin(history.status[rows, columns], _PRICED) & ~history.is_closed(rows, columns)
    return np.where(priced, history.local[rows, columns], np.nan)


def _accepted(history: History, column: int, first: int, last: int) -> bool:
    return any(own == column and first <= row <= last for own, row in history.accepted)
