"""What every source of prices offers, and what it answers with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import ClassVar

import pandas as pd

from portfolio.errors import InputError
from portfolio.files.quotes import Quotes
from portfolio.validation import Settings

BEGINNING = date(1900, 1, 1)
Since = Mapping[str, date | None]


@dataclass(frozen=True)
class Fetched:
    """Each ticker asked for is in exactly one of the three.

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
    exclusive_keys: its keys that are refused beside another source.
    """

    simulated: ClassVar[bool] = False
    shared: ClassVar[bool] = False
    lists_tickers: ClassVar[bool] = False
    lists_splits: ClassVar[bool] = False
    overlap: ClassVar[timedelta | None] = None
    exclusive_keys: ClassVar[tuple[str, ...]] = ()

    def fetch(self, since: Since, until: date) -> Fetched:
        raise NotImplementedError

    def tickers(self) -> list[str]:
        raise InputError(
            f"{self} cannot list its tickers. Give the portfolio `tickers`: a list, or a file's path."
        )

    def refusal(self) -> str | None:
        """Why its keys do not go together."""
        return None

    def shortfall(self, tickers: list[str], day: date) -> tuple[str, date] | None:
        """If it can tell that its prices do not reach `day`: that in words, and the last day that they do."""
        return None


def select(quotes: Quotes, since: Since, until: date, origin: str) -> Fetched:
    """What was asked for, out of all that a source has."""
    available = set(quotes.adjusted.columns.tolist())
    tickers = [ticker for ticker in since if ticker in available]
    first_days = pd.DatetimeIndex([since[ticker] or date(1700, 1, 1) for ticker in tickers])
    rows = slice(first_days.min() if tickers else None, pd.Timestamp(until))
    too_early = quotes.adjusted.loc[rows].index.to_numpy()[:, None] < first_days.to_numpy()
    selected = quotes.map(lambda frame: frame.loc[rows, tickers])
    if too_early.any():
        selected = selected.map(lambda frame: frame.mask(too_early))
    currencies = {ticker: quotes.currencies[ticker] for ticker in tickers if ticker in quotes.currencies}
    unknown = {ticker: f"not in {origin}" for ticker in since if ticker not in available}
    return Fetched(replace(selected, currencies=currencies), unknown=unknown)


def join_quotes(parts: Sequence[Quotes]) -> Quotes:
    """Quotes of different tickers side by side, on the union of their dates."""
    parts = [part for part in parts if len(part.adjusted.columns)]
    if len(parts) <= 1:
        return parts[0] if parts else Quotes(pd.DataFrame(index=pd.DatetimeIndex([]), dtype=float))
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
    )
