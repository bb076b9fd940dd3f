"""One instrument under several tickers: its columns become one, named as on the last day."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.files.quotes import Quotes
from portfolio.market.likeness import COMPARED_DAYS, twins_of
from portfolio.units import Matrix


@dataclass(frozen=True)
class Rename:
    """`reused_from` is the day from which `old` stands for another instrument, if it ever does.

    heir_is_listed: whether the user has asked for that other instrument too.
    """

    old: str
    new: str
    day: date
    reused_from: date | None = None
    heir_is_listed: bool = False

    def applies(self, on: date | None) -> bool:
        if self.reused_from is None:
            return True
        return not self.heir_is_listed if on is None else on < self.reused_from


@dataclass(frozen=True)
class Names:
    """The renames that were applied, oldest first."""

    renames: tuple[Rename, ...] = ()

    def current(self, ticker: str, on: date | None = None) -> str:
        """The column of the instrument that `ticker` stood for on that day, or in an undated setting."""
        for rename in self.renames:
            if ticker == rename.old and rename.applies(on):
                ticker = rename.new
        return ticker

    def called_on(self, ticker: str, day: date) -> str:
        """What the instrument in the column `ticker` was called on that day."""
        for rename in reversed(self.renames):
            if ticker == rename.new and day < rename.day:
                ticker = rename.old
        return ticker

    def amounts(self, by_ticker: Mapping[str, float], on: date | None = date.max) -> Mapping[str, float]:
        if not self.renames:
            return by_ticker
        summed: defaultdict[str, float] = defaultdict(float)
        for ticker, amount in by_ticker.items():
            summed[self.current(ticker, on)] += amount
        return dict(summed)

    def keys_of(self, named: Any) -> Any:
        """A tuple of tickers, or a mapping by ticker, in today's names. An entry under today's name wins."""
        if not isinstance(named, Mapping):
            return tuple(dict.fromkeys(map(self.current, named)))
        return {new: named.get(new, value) for old, value in named.items() if (new := self.current(old))}

    def listed(self, tickers: Collection[str]) -> set[str]:
        """The columns that an undated list means. A reused ticker is its old bearer, if that is absent."""
        meant = set(tickers)
        for rename in self.renames:
            if rename.old in meant and not (rename.reused_from and rename.new in meant):
                meant = meant - {rename.old} | {rename.new}
        return meant

    def beside(self, tickers: Collection[str]) -> "Names":
        """For settings that go with this list: a reused ticker means in them what it means in the list."""
        listed = self.listed(tickers)
        return Names(
            tuple(replace(each, heir_is_listed=True) if each.old in listed else each for each in self.renames)
        )


def related_tickers(tickers: Iterable[str], actions: Collection[CorporateAction]) -> set[str]:
    """`tickers`, what they turn into or hand out, and their earlier names."""
    related, count = set(tickers), -1
    while len(related) > count:
        count = len(related)
        for action in actions:
            if action.into and action.ticker in related:
                related.add(action.into)
            elif action.kind == ActionKind.RENAME and action.into in related:
                related.add(action.ticker)
    return related


def merge_renamed(quotes: Quotes) -> tuple[Quotes, Names]:
    renames = sorted(
        (action for action in quotes.actions if action.kind == ActionKind.RENAME), key=attrgetter("day")
    )
    if not renames:
        return quotes, Names()
    days, parts = quotes.adjusted.index, ("adjusted", "close", "volume", "splits")
    frames = {part: frame for part in parts if (frame := getattr(quotes, part)) is not None}
    close = list(frames).index("close" if "close" in frames else "adjusted")
    stacked = np.stack([frame.to_numpy(float).T for frame in frames.values()], axis=1)
    series = dict(zip(quotes.adjusted.columns.tolist(), stacked, strict=True))
    currencies, listings = dict(quotes.currencies), dict(quotes.listings)
    applied: list[Rename] = []
    announced = set()
    for action in renames:
        old, new, row = action.ticker, str(action.into), int(days.searchsorted(pd.Timestamp(action.day)))
        if old not in series and new not in series:
            continue
        nothing = np.full(stacked.shape[1:], np.nan)
        before, after = series.get(old, nothing), series.get(new, nothing)
        joined, heir = _join(before, after, row, close)
        if row == len(days):
            # Announced, but not yet in effect: another instrument may still bear the new ticker.
            follows_another = old in announced
            announced.add(new)
            if follows_another or (not are_twins(before[0], after[0]) and (before[0] > 0).any()):
                continue
            old, new = new, old
        place = old if old in series and new not in series else new
        series = {new if ticker == place else ticker: values for ticker, values in series.items()}
        series[new] = joined
        series.pop(old, None)
        if heir is not None:
            series[old] = heir
        if old in currencies:
            currencies.setdefault(new, currencies[old])
        if old in listings:
            listings.setdefault(new, listings[old])
        applied = [
            replace(each, reused_from=each.reused_from or action.day) if each.old == new else each
            for each in applied
        ]
        applied.append(
            Rename(
                old, new, date.min if row == len(days) else action.day, None if heir is None else action.day
            )
        )
    merged = np.stack(list(series.values()), axis=2)
    frames = {part: pd.DataFrame(each, days, list(series)) for part, each in zip(frames, merged, strict=True)}
    return replace(quotes, **frames, currencies=currencies, listings=listings), Names(tuple(applied))


def _join(old: Matrix, new: Matrix, row: int, close: int) -> tuple[Matrix, Matrix | None]:
    """The instrument's series, and that of whatever took over the old ticker. Row 0 is the adjusted close."""
    old_days, new_days = np.flatnonzero(old[0] > 0), np.flatnonzero(new[0] > 0)
    heir = None
    if (new_days >= row).any():
        overlap = np.intersect1d(old_days[old_days >= row], new_days).size
        # A vendor may be slow to take up the new ticker, and then the old one ends where that begins.
        outlives = old_days.size and old_days[-1] >= max(row, new_days[new_days >= row][0])
        if outlives and not (overlap and are_twins(old[0, row:], new[0, row:], unless_too_few=True)):
            heir = np.where(np.arange(old.shape[1]) >= row, old, np.nan)
        old_days = old_days[old_days < (row if outlives else new_days[new_days >= row][0])]
    if not old_days.size:
        return new, heir
    last, joined = old_days[-1], old.copy()
    if new[0, last] > 0 and are_twins(old[0, : last + 1], new[0, : last + 1], unless_too_few=True):
        first, scale = last + 1, old[0, last] / new[0, last]
        if new_days[0] < old_days[0] and new[0, old_days[0]] > 0:
            joined[:, : old_days[0]] = new[:, : old_days[0]]
            joined[0, : old_days[0]] *= old[0, old_days[0]] / new[0, old_days[0]]
    elif (later := new_days[new_days >= max(row, last + 1)]).size:
        # The two adjusted series have scales of their own, so the closes bridge them.
        first = later[0]
        scale = old[0, last] / old[close, last] * new[close, first] / new[0, first]
        joined[:, last + 1 :] = np.nan
    else:
        return joined, heir
    joined[:, first:] = new[:, first:]
    joined[0, first:] *= scale
    return joined, heir


def are_twins(one: np.ndarray, other: np.ndarray, *, unless_too_few: bool = False) -> bool:
    """With `unless_too_few`, prices that share too few days to tell pass if they are at one level."""
    both = np.flatnonzero((one > 0) & (other > 0))[-COMPARED_DAYS:]
    first, second = (np.diff(np.log(prices[both])) for prices in (one, other))
    same_level = unless_too_few and bool(np.allclose(one[both], other[both], rtol=1e-3))
    return same_level or bool(twins_of(first, second[:, None])[0])
