"""Corporate actions, applied to the prices before the screen looks at them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from portfolio.files.corporate_action import ENDINGS, ActionKind
from portfolio.files.quotes import Quotes
from portfolio.market.history import LONGEST_GAP_DAYS, Event, Misfit, Rewriting, Transfer
from portfolio.market.renames import Names
from portfolio.market.screen.clues import BASELINE_DAYS, log_size
from portfolio.market.screen.worksheet import HOLD_DAYS, is_price
from portfolio.units import Matrix, Vector

# An action that is smaller than this many of a share's usual moves can hide in the day's own.
_USUAL_MOVES = 5
# Later prices under this part of the last close are of a shell, and do not disprove an ending.
_MOST_LEFT = 0.5
# For two currencies, the price of the first in the second on each row. None if there are no rates.
CrossRates = Callable[[str, str], Vector | None]


def locate_actions(quotes: Quotes, names: Names, cross_rates: CrossRates | None) -> list[Event]:
    """Those that fall within the quotes, oldest first. One dated on a holiday counts on the next day."""
    days, events = quotes.adjusted.index, []
    columns = (
        {ticker: column for column, ticker in enumerate(quotes.adjusted.columns)} if quotes.actions else {}
    )
    # A day's split comes first, as the day's close is of the new shares.
    for action in sorted(quotes.actions, key=lambda each: (each.day, each.kind != ActionKind.SPLIT)):
        into = action.into and columns.get(names.current(action.into, action.day))
        column = (
            into
            if action.kind == ActionKind.RENAME
            else columns.get(names.current(action.ticker, action.day))
        )
        row = int(days.searchsorted(pd.Timestamp(action.day)))
        if isinstance(column, int) and 0 < row < len(days):
            event = Event(row, column, into if isinstance(into, int) else None, action)
            events.append(_with_its_rate(event, quotes, cross_rates))
    return events


def _with_its_rate(event: Event, quotes: Quotes, cross_rates: CrossRates | None) -> Event:
    """Without a rate, shares in another currency count as unpriced."""
    if event.into is None:
        return event
    theirs, own = (quotes.currencies.get(quotes.adjusted.columns[at]) for at in (event.into, event.column))
    if not (theirs and own) or theirs == own:
        return event
    is_priced = quotes.adjusted.iloc[:, [event.into, event.column]].notna().any().all()
    rates = cross_rates(theirs, own) if cross_rates and is_priced else None
    return event._replace(into=None) if rates is None else event._replace(rate=float(rates[event.row]))


@dataclass(frozen=True)
class Outcomes:
    """What the actions add to a history, as in `History`."""

    transfers: list[Transfer] = field(default_factory=list)
    misfits: list[Misfit] = field(default_factory=list)
    rewritings: list[Rewriting] = field(default_factory=list)


@dataclass(frozen=True)
class _Prices:
    """Arrays of days by tickers, which the actions change in place. `close` becomes the closes as traded."""

    quoted: Quotes
    adjusted: Matrix
    close: Matrix
    splits: Matrix
    outcomes: Outcomes

    def around(self, event: Event) -> tuple[int, int] | None:
        """The last row with a price before the event, and the first from it on."""
        priced = np.flatnonzero(is_price(self.adjusted[:, event.column]))
        position = int(priced.searchsorted(event.row))
        return (priced[position - 1], priced[position]) if 0 < position < len(priced) else None

    def put_back(self, event: Event, before: int, row: int, factor: float) -> None:
        """Multiply the day's growth by `factor`, unless the vendor has allowed for it already."""
        column, adjusted = event.column, event.action.adjusted
        growth, traded = (each[row, column] / each[before, column] for each in (self.adjusted, self.close))
        listed = (
            1.0 if event.action.kind == ActionKind.SPLIT else np.nan_to_num(self.splits[row, column], nan=1)
        )
        if any(log_size(growth / traded / factor / each) < log_size(factor) / 2 for each in (1, listed)):
            return
        if adjusted is None:
            adjusted = log_size(growth * factor) >= log_size(growth)
            recent = self.adjusted[max(before - BASELINE_DAYS, 0) : before + 1, column]
            moves = np.abs(np.diff(np.log(recent[is_price(recent)])))
            if moves.size and log_size(factor) < _USUAL_MOVES * moves.mean():
                guess = "do" if adjusted else "do not"
                problem = f"It is too small to show if the closes allow for it. We guess that they {guess}."
                self.outcomes.misfits.append(Misfit(event, log_size(factor), problem, guessed=True))
            elif adjusted and event.action.kind == ActionKind.SPIN_OFF:
                # A mistaken split changes no count, but a mistaken spin-off would hand out shares to sell.
                problem = (
                    "But its price did not fall by that much. Check the ticker, the day and the terms. "
                    "If the closes allow for it already, record it as adjusted."
                )
                self.outcomes.misfits.append(Misfit(event, log_size(factor), problem))
        if adjusted:
            self._undo_rewriting(event, row, factor)
        else:
            self.adjusted[row:, column] *= factor

    def _undo_rewriting(self, event: Event, row: int, factor: float) -> None:
        """Stored closes outlast a small rewriting. It then starts with a step, at the next day fetched."""
        column, first = event.column, 0
        if self.quoted.close is not None:
            adjusted, close = (
                each.iloc[:row, column].to_numpy(float) for each in (self.quoted.adjusted, self.quoted.close)
            )
            priced = np.flatnonzero(is_price(adjusted) & is_price(close))
            steps = np.diff(np.log(adjusted[priced] / close[priced]))
            fits = np.abs(steps - np.log(factor)) < log_size(factor) / 4
            for at in np.flatnonzero(fits & ~(self.splits[priced[1:], column] > 0))[-1:]:
                first = priced[at + 1]
                # Vendors value a spin-off each in their own way.
                factor = factor if event.action.kind == ActionKind.SPLIT else math.exp(steps[at])
        self.close[first:row, column] *= factor
        self.outcomes.rewritings.append(Rewriting(event, range(first, row), factor))


def apply_actions(quotes: Quotes, events: list[Event]) -> tuple[Quotes, Outcomes]:
    """The quotes without the jumps of splits and spin-offs, or any price of a share that has ceased."""
    if all(event.action.kind == ActionKind.RENAME for event in events):
        return quotes, Outcomes()
    adjusted = quotes.adjusted.to_numpy(float, copy=True)
    quoted = (quotes.adjusted if quotes.close is None else quotes.close).to_numpy(float)
    close = quoted.copy(order="K")
    splits = (
        np.full_like(close, np.nan) if quotes.splits is None else quotes.splits.to_numpy(float, copy=True)
    )
    prices = _Prices(quotes, adjusted, close, splits, Outcomes())
    # Splits come first and spin-offs go backwards, since a later action may have rewritten the closes that
    # value an earlier one.
    for event in (each for each in events if each.action.kind == ActionKind.SPLIT):
        _split(prices, event)
    for event in (each for each in events if each.action.kind in ENDINGS):
        _doubt_if_it_trades_on(prices, event)
        rows = slice(event.row, reused_on(adjusted[:, event.column], event.row))
        adjusted[rows, event.column] = close[rows, event.column] = np.nan
    spin_offs = [each for each in events if each.action.kind == ActionKind.SPIN_OFF]
    for cell in sorted({(each.row, each.column) for each in spin_offs}, reverse=True):
        together = [each for each in spin_offs if (each.row, each.column) == cell]
        prices.outcomes.transfers.extend(_spin_off(prices, together))
    # What a day's close reads must not depend on later days, so the quotes keep the vendor's.
    np.copyto(close, quoted, where=~np.isnan(close))
    frames = {
        name: pd.DataFrame(values, quotes.adjusted.index, quotes.adjusted.columns)
        for name, values in (("adjusted", adjusted), ("close", close), ("splits", splits))
    }
    return replace(quotes, **frames), prices.outcomes


def _doubt_if_it_trades_on(prices: _Prices, event: Event) -> None:
    """A price that only repeats is a vendor's filling, and no trade. A merger may be dated a little early."""
    rows = prices.around(event)
    if rows is None or rows[1] > event.row + HOLD_DAYS:
        return
    own = prices.adjusted[:, event.column]
    last, later = own[rows[0]], own[rows[1] : rows[1] + BASELINE_DAYS]
    if event.action.kind == ActionKind.MERGER:
        # While the latest close still moves, the merger has yet to happen, however right its terms are.
        trades_today = (
            rows[1] + len(later) == len(own) and is_price(own[-1]) and own[-1] not in (last, own[-2])
        )
        trades_on = trades_today or len(np.unique(later[is_price(later)])) > 2
    else:
        trades_on = later[0] != last
    if trades_on and later[0] > last * _MOST_LEFT:
        problem = f"But it went on trading, at {later[0] / last:.2f} times its last close. Check the ticker."
        prices.outcomes.misfits.append(Misfit(event, 1.0, problem))


def reused_on(prices: Vector, row: int) -> int:
    """Prices that come after a long gap are of another share. Without any, the row after the last."""
    priced = np.append(row - 1, row + np.flatnonzero(is_price(prices[row:])))
    return int(np.append(priced[1:][np.diff(priced) > LONGEST_GAP_DAYS + 1], len(prices))[0])


def _split(prices: _Prices, event: Event) -> None:
    ratio, column = event.action.ratio or 1.0, event.column
    # The source may list the same split a day or two off.
    nearby = prices.splits[max(event.row - HOLD_DAYS, 0) : event.row + HOLD_DAYS + 1, column]
    nearby[np.isclose(nearby, ratio, rtol=0.01)] = np.nan
    prices.splits[event.row, column] = ratio
    if rows := prices.around(event):
        prices.put_back(event, *rows, ratio)


def _spin_off(prices: _Prices, events: list[Event]) -> list[Transfer]:
    """All that one ticker hands out on one day."""
    column, rows = events[0].column, prices.around(events[0])
    if rows is None:
        return []
    before, row = rows
    listed_on = [_first_priced(prices.close, each, row) for each in events]
    # A date may be early, so the fall counts wherever it is, up to the new shares' first price.
    span = row + np.flatnonzero(is_price(prices.adjusted[row : max(listed_on) + 1, column]))
    steps = prices.adjusted[span, column] / prices.adjusted[[before, *span[:-1]], column]
    before, row = int([before, *span][steps.argmin()]), int(span[steps.argmin()])
    parent = prices.close[row, column]
    # The terms are for each share held the day before, and so before a split of that day.
    split = np.nan_to_num(prices.splits[row, column], nan=1.0)
    split = split if split < 1 or abs(split * 2 - round(split * 2)) < 1e-6 else 1.0
    in_shares = [
        value_of_shares(prices.close, each, max(on, row)) for each, on in zip(events, listed_on, strict=True)
    ]
    values = (
        np.array([worth or each.action.cash or np.nan for each, worth in zip(events, in_shares, strict=True)])
        / split
    )
    # What has no price is taken to be worth the fall, so that the day shows no false loss.
    fall = parent * (prices.adjusted[before, column] / prices.adjusted[row, column] - 1)
    unknown = np.isnan(values)
    values[unknown] = max(fall - np.nansum(values), 0.0) / max(unknown.sum(), 1)
    for each in compress(events, unknown & (events[0].into is not None)):
        problem = f"But {each.action.into} has no price, so it is taken to be worth that day's fall, in cash."
        prices.outcomes.misfits.append(Misfit(each, 1.0, problem))
    if not unknown.all():
        prices.put_back(events[0], before, row, 1 + values.sum() / parent)
    elif not events[0].action.adjusted:
        prices.adjusted[row:, column] *= 1 + values.sum() / parent
    # Each transfer takes its share of what the ones before it left.
    left = parent + np.cumsum(values[::-1])[::-1]
    return [
        Transfer(row, column, value / whole, each.into if worth else None)
        for each, worth, value, whole in zip(events, in_shares, values.tolist(), left.tolist(), strict=True)
    ]


def _first_priced(close: Matrix, event: Event, row: int) -> int:
    """`row`, or the first of the next few on which the shares handed out have a price."""
    if event.into is None or value_of_shares(close, event, row):
        return row
    return row + int(is_price(close[row : row + HOLD_DAYS + 1, event.into]).argmax())


def value_of_shares(close: Matrix, event: Event, row: int) -> float | None:
    """What is handed out in `into` for each share held, if that has a recent price."""
    if event.into is None or event.action.ratio is None:
        return None
    price = last_price(close[max(row - HOLD_DAYS, 0) : row + 1, event.into])
    return price and event.action.ratio * price * event.rate


def last_price(closes: Vector) -> float | None:
    priced = closes[is_price(closes)]
    return float(priced[-1]) if priced.size else None
