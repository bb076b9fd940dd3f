"""Mergers and write-offs, booked once the screen has judged the prices before them."""

import math
from dataclasses import replace

import numpy as np

from portfolio.files.corporate_action import ENDINGS, ActionKind, CorporateAction
from portfolio.files.quotes import Quotes
from portfolio.market.facts import is_split_sized
from portfolio.market.history import Event, Misfit, Status, Transfer, as_traded
from portfolio.market.screen.actions import Outcomes, last_price, reused_on, value_of_shares
from portfolio.market.screen.worksheet import Worksheet, is_price
from portfolio.units import Vector

# A share that is about to be taken over trades this near to what it will be paid.
_USUAL_SPREAD = 0.03


def book_endings(sheet: Worksheet, quotes: Quotes, events: list[Event], outcomes: Outcomes) -> None:
    """Book what a merger pays or a write-off loses, and hand the proceeds over."""
    if not (endings := [each for each in events if each.action.kind in ENDINGS]):
        return
    assert quotes.close is not None
    traded = as_traded(quotes.close, outcomes.rewritings)
    close = traded.to_numpy(float)
    for event in endings:
        row, column = event.row, event.column
        if shares := value_of_shares(close, event, row):
            shares *= _buyers_split(replace(quotes, close=traded), event)
        paid = _paid(event.action, shares, close[:row, column])
        trusted = np.isin(sheet.status[column, :row], (Status.GOOD, Status.PAUSED, Status.STALE))
        ended = slice(row, reused_on(sheet.prices[column], row))
        sheet.booked[column, ended], sheet.usable[column, ended] = 0.0, False
        if trusted.any() and sheet.status[column, row - 1] not in (Status.UNLISTED, Status.ENDED):
            last = np.flatnonzero(trusted)[-1]
            on_the_books = close[last, column] * np.prod(1 + sheet.booked[column, last + 1 : row])
            sheet.booked[column, row] = paid / on_the_books - 1 if on_the_books > 0 else 0.0
            if (problem := _odd_terms(event, shares, paid, on_the_books)) is not None:
                outcomes.misfits.append(Misfit(event, 1.0, problem))
        sheet.status[column, ended] = Status.ENDED
        if shares:
            outcomes.transfers.append(Transfer(row, column, shares / paid, event.into))
        outcomes.transfers.append(Transfer(row, column, 1.0, None))


def _buyers_split(quotes: Quotes, event: Event) -> float:
    """The terms count the buyer's shares before a split of that day, and its close is of those after it."""
    assert quotes.close is not None
    assert quotes.splits is not None
    assert event.into is not None
    days = slice(event.row + 1)
    scales = quotes.adjusted.iloc[days, event.into] / quotes.close.iloc[days, event.into]
    before, after = scales.where(is_price(scales.to_numpy())).ffill().iloc[-2:]
    fall = after / before
    is_split = quotes.splits.to_numpy()[event.row, event.into] > 0 or is_split_sized(fall)
    return fall if is_split and fall > 0 else 1.0


def _odd_terms(event: Event, shares: float | None, paid: float, last: float) -> str | None:
    if event.action.into and event.into is not None and not shares:
        return f"But {event.action.into} has no price, so the last close is taken to be paid in cash."
    # A deal is announced long before it closes, so the last close is near its terms.
    growth = paid / last
    # Much cash would hide a split of the buyer, so the part in shares must fit by itself.
    shares_misfit = (
        shares and abs(growth - 1) > _USUAL_SPREAD and is_split_sized(max(1 + (last - paid) / shares, 1e-9))
    )
    if event.action.kind == ActionKind.MERGER and (is_split_sized(growth) or shares_misfit):
        unrecorded = f", and that any later split of {event.action.into} is recorded" * bool(shares)
        return f"That is {growth:.2f} times the last close. Check the terms{unrecorded}."
    return None


def _paid(action: CorporateAction, shares: float | None, closes: Vector) -> float:
    """For each share. Where the terms cannot be valued, the last close stands for them."""
    if action.kind == ActionKind.WRITE_OFF:
        return 0.0
    if shares or (action.cash and not action.into):
        return (shares or 0.0) + (action.cash or 0.0)
    return last_price(closes) or math.nan
