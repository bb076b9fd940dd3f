"""The result of asking a source for prices."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from portfolio.files.quotes import Quotes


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
