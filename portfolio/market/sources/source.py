"""What every source of prices offers, and what it answers with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import ClassVar

import pandas as pd

from portfolio.errors import InputError
from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.files.quotes import Quotes
from portfolio.validation import Settings

BEGINNING = date(1900, 1, 1)
_EARLIEST = date(1700, 1, 1)
Since = Mapping[str, date | None]


@dataclass(frozen=True)
class Fetched:
    """Each ticker asked for is in exactly one of the three, unless it was renamed and its successor came.

    quotes: the tickers that came; a known ticker with no bar in the range is a column of NaN.
    failed: the cause for each ticker that the vendor did not answer for. This is never a delisting.
    unknown: the reason for each ticker that the source says does not exist.
    """

    quotes: Quotes
    failed: dict[str, str] = field(default_factory=dict)
    unknown: dict[str, str] = field(default_factory=dict)


class Source(Settings):
    """A subclass's fields are its keys in `[prices]`.

    shared: every configuration gets the same prices from it, so one database stores them once.
    lists_splits: without this, a split is inferred from a simple ratio of closes.
    overlap: with it, only what is missing is asked for, and this much of what is stored, and research keeps
        what it fetches. Without it, each run compares all the days that it uses.
    """

    simulated: ClassVar[bool] = False
    shared: ClassVar[bool] = False
    lists_tickers: ClassVar[bool] = False
    lists_splits: ClassVar[bool] = False
    overlap: ClassVar[timedelta | None] = None

    def fetch(self, since: Since, until: date) -> Fetched:
        raise NotImplementedError

    def tickers(self) -> list[str]:
        raise InputError(
            f"{self} cannot list its tickers. Give the portfolio `tickers`: a list, or a file's path."
        )

    @property
    def has_share_prices(self) -> bool:
        """Whether its closes are what a share costs, and not an index made from returns."""
        return True

    def refusal(self) -> str | None:
        """Why its keys do not go together."""
        return None

    def shortfall(self, tickers: list[str], day: date) -> tuple[str, date] | None:
        """If it can tell that its prices do not reach `day`: that in words, and the last day that they do."""
        return None

    def goes_beyond(self, day: date) -> bool:
        """Whether it can tell that it has later prices, for which it may have adjusted those of `day`."""
        return False


def select(quotes: Quotes, since: Since, until: date, origin: str) -> Fetched:
    """What was asked for, out of all that a source has. For a renamed ticker that is its successor."""
    available = set(quotes.adjusted.columns.tolist())
    starts = {ticker: day or _EARLIEST for ticker, day in since.items() if ticker in available}
    renames = _renames(quotes.actions)
    unknown, in_upper_case = {}, {ticker.upper(): ticker for ticker in available}
    for ticker in (ticker for ticker in since if ticker not in available):
        successors = _reachable({ticker}, renames) & available
        for successor in sorted(successors):
            starts[successor] = min(starts.get(successor, date.max), since[ticker] or _EARLIEST)
        if not successors:
            alike = in_upper_case.get(ticker.upper())
            unknown[ticker] = f"not in {origin}" + (f", which has {alike}" if alike else "")
    tickers, first_days = list(starts), pd.DatetimeIndex(list(starts.values()))
    rows = slice(first_days.min() if tickers else None, pd.Timestamp(until))
    too_early = quotes.adjusted.loc[rows].index.to_numpy()[:, None] < first_days.to_numpy()
    selected = quotes.map(lambda frame: frame.loc[rows, tickers])
    if too_early.any():
        selected = selected.map(lambda frame: frame.mask(too_early))
    names = _reachable({*since, *starts}, [*renames, *((new, old) for old, new in renames)])
    selected = replace(
        selected,
        currencies={ticker: quotes.currencies[ticker] for ticker in tickers if ticker in quotes.currencies},
        identities={ticker: quotes.identities[ticker] for ticker in tickers if ticker in quotes.identities},
        listings={ticker: quotes.listings[ticker] for ticker in tickers if ticker in quotes.listings},
        actions=tuple(action for action in quotes.actions if action.ticker in names or action.into in names),
        notes=tuple(note for note in quotes.notes if starts.get(note.ticker, date.max) <= note.day <= until),
    )
    return Fetched(selected, unknown=unknown)


def _renames(actions: Sequence[CorporateAction]) -> list[tuple[str, str]]:
    return [(each.ticker, each.into) for each in actions if each.kind is ActionKind.RENAME and each.into]


def _reachable(tickers: set[str], steps: Sequence[tuple[str, str]]) -> set[str]:
    """The tickers, and all that a chain of steps leads to from them."""
    while further := {end for start, end in steps if start in tickers} - tickers:
        tickers = tickers | further
    return tickers


def join_quotes(parts: Sequence[Quotes]) -> Quotes:
    """Quotes of different tickers side by side, on the union of their dates."""
    actions = tuple(dict.fromkeys(action for part in parts for action in part.actions))
    parts = [part for part in parts if len(part.adjusted.columns)]
    if len(parts) <= 1:
        only = parts[0] if parts else Quotes(pd.DataFrame(index=pd.DatetimeIndex([]), dtype=float))
        return replace(only, actions=actions)
    adjusted = pd.concat([part.adjusted for part in parts], axis=1, sort=True).copy()

    def join(frames: list[pd.DataFrame | None]) -> pd.DataFrame | None:
        present = [frame for frame in frames if frame is not None]
        return pd.concat(present, axis=1, sort=True).reindex_like(adjusted).copy() if present else None

    has_close = any(part.close is not None for part in parts)
    return Quotes(
        adjusted,
        join([part.adjusted if has_close and part.close is None else part.close for part in parts]),
        join([part.volume for part in parts]),
        join([part.splits for part in parts]),
        {ticker: code for part in parts for ticker, code in part.currencies.items()},
        {ticker: code for part in parts for ticker, code in part.identities.items()},
        actions,
        tuple(note for part in parts for note in part.notes),
        {ticker: listing for part in parts for ticker, listing in part.listings.items()},
    )
