"""The prices at which the accounts of one portfolio are kept, worked out once for all of them."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np

from portfolio.accounting.journal import Amounts, exact, summed
from portfolio.files.corporate_action import ActionKind
from portfolio.market.data import MarketData
from portfolio.market.facts import is_split_sized
from portfolio.market.history import Status
from portfolio.market.shares import ShareEvent, share_events, trusted_closes
from portfolio.units import Vector

# A close that has changed by less since an entry saw it was only mended.
_LEAST_REWRITING = 0.015


class Valuation:
    """`closes` are the last good ones, in each listing's currency, and NaN before the first.

    worth: the same in the base currency, and 0 for a ticker that has no price at all.
    usual_rewriting: for a revision of the prices, each ticker's typical close then over the same close now.
    """

    def __init__(
        self,
        market: MarketData,
        since: date,
        usual_rewriting: Callable[[int], Mapping[str, float]],
        *,
        infers_splits: bool,
    ) -> None:
        history = market.history
        self.market, self.names, self.infers_splits = market, history.names, infers_splits
        self.days: list[date] = history.days.date.tolist()
        self.columns = {ticker: column for column, ticker in enumerate(history.tickers)}
        trusted = trusted_closes(history)
        trusted = trusted.where(trusted > 0)
        self.closes = trusted.ffill().to_numpy()
        filled = trusted.ffill().bfill().fillna(0.0).to_numpy()
        self.worth = filled if history.to_base is None else filled * history.to_base
        rows = np.arange(len(self.days))[:, None]
        self._priced_rows = np.maximum.accumulate(np.where(trusted.notna(), rows, 0), axis=0)
        self._growth = np.cumprod(1 + history.local, axis=0)
        self._ones, self._usual_rewriting = np.ones(len(self.days)), cache(usual_rewriting)
        first = history.row_of(since)
        events = [*self._renames(first), *share_events(history, first, infer=infers_splits)]
        self.events = sorted(events, key=lambda each: each.row)
        self.dividends: dict[str, list[ShareEvent]] = {}
        for event in (each for each in self.events if each.kind == "dividend"):
            self.dividends.setdefault(event.ticker, []).append(event)
        # Accounts ask for the same rows, and plain lists are quicker to read from than arrays.
        self.closes_on = cache(lambda row: self._by_ticker(self.closes[row]))
        self.worth_on = cache(lambda row: self._by_ticker(self.worth[row]))
        self.last_row_by = cache(history.row_of)
        self.price_range = cache(self._price_range)
        self._last_priced = cache(self._last_priced_on)

    def row_of(self, day: date) -> int:
        """What happens between two sessions counts on the later one."""
        return min(bisect_left(self.days, day), len(self.days) - 1)

    def rates(self, currency: str | None) -> Vector:
        return self.market.conversion.prices.get(currency or "", self._ones)

    def currency_of(self, ticker: str) -> str:
        return self.market.currency_of.get(ticker) or self.market.conversion.base or ""

    def called_on(self, amounts: Mapping[str, Any], day: date) -> Mapping[str, Any]:
        if not self.names.renames:
            return amounts
        return {self.names.called_on(ticker, day): amount for ticker, amount in amounts.items()}

    def seen(self, tickers: Iterable[str], day: date) -> dict[str, Any]:
        """The closes for an entry to keep, so that it shows if a vendor rewrites them for a split."""
        row = self.last_row_by(day)
        closes, priced_on = self.closes_on(row), self._last_priced(row)
        seen = {ticker: closes[ticker] for ticker in tickers if ticker in priced_on}
        earlier = {ticker: priced_on[ticker].isoformat() for ticker in seen if priced_on[ticker] != day}
        return {"closes": self.called_on(seen, day), "priced_on": self.called_on(earlier, day)}

    def rewritten(self, detail: Mapping[str, Any], day: date) -> dict[str, float]:
        """Each close that an entry saw over that close as it is known now; 1 unless that is split-sized.

        A split rewrites the earlier closes alike. Where they stayed, the price was wrong, and it is NaN.
        It is NaN too where all were rewritten by less, as for a dividend in shares, whose ratio is unclear.
        """
        row_of, ratios = self.last_row_by, {}
        closes = self.closes_on(row_of(day))
        for name, then in detail["closes"].items():
            ticker, earlier = self.names.current(name, day), detail["priced_on"].get(name)
            now = (self.closes_on(row_of(date.fromisoformat(earlier))) if earlier else closes).get(ticker)
            ratios[ticker] = 1.0
            if now and abs(then / now - 1) > _LEAST_REWRITING:
                ratios[ticker] = self._unit(ticker, then / now, row_of(day), detail["revision"])
        return ratios

    def _unit(self, ticker: str, ratio: float, row: int, revision: int) -> float:
        # An entry for a past day may have seen closes that already allowed for a later spin-off.
        spun_off = self._spun_off_since(ticker, row)
        if spun_off != 1 and not (is_split_sized(ratio) and is_split_sized(ratio * spun_off)):
            return 1.0
        usual = self._usual_rewriting(revision).get(ticker, 1.0)
        if is_split_sized(ratio):
            return np.nan if is_split_sized(ratio / usual) else ratio
        return np.nan if abs(ratio / usual - 1) < _LEAST_REWRITING / 2 else 1.0

    def _spun_off_since(self, ticker: str, row: int) -> float:
        """The factor by which the vendor has divided that row's close for spin-offs."""
        return math.prod(
            factor
            for event, rows, factor in self.market.history.rewritings
            if event.action.kind == ActionKind.SPIN_OFF
            and event.column == self.columns[ticker]
            and row in rows
        )

    def _price_range(self, first: int, last: int, base: int) -> dict[str, tuple[float, float]]:
        """Each ticker's lowest and highest close on these rows, over that of the row `base`."""
        at_base = self._growth[base]
        moves = self._growth[first : last + 1] / np.where(at_base > 0, at_base, 1.0)
        pairs = zip(moves.min(axis=0).tolist(), moves.max(axis=0).tolist(), strict=True)
        return dict(zip(self.columns, pairs, strict=True))

    def _last_priced_on(self, row: int) -> dict[str, date]:
        priced = ~np.isnan(self.closes[row]) & (self.market.history.status[row] != Status.ENDED)
        rows = self._priced_rows[row].tolist()
        return {ticker: self.days[rows[column]] for ticker, column in self.columns.items() if priced[column]}

    def _by_ticker(self, values: Vector) -> dict[str, float]:
        return dict(zip(self.columns, values.tolist(), strict=True))

    def _renames(self, after_row: int) -> list[ShareEvent]:
        return [
            ShareEvent(self.row_of(each.day), self.names.current(each.new, each.day), ActionKind.RENAME)
            for each in self.names.renames
            if self.days[after_row] < each.day <= self.days[-1]
        ]


def share_changes(event: ShareEvent, count: Decimal) -> Amounts:
    """What it adds to the shares of an account that holds `count` of its ticker."""
    changes = [(event.ticker, event.kept - 1), *([(event.into, event.ratio)] if event.into else [])]
    return summed((name, exact(count * by.numerator / by.denominator)) for name, by in changes)
