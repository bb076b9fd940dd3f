"""What a user knows beside prices: sectors, membership dates and return forecasts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from portfolio.units import Mask, Vector

SIGNAL_LIFETIME = pd.Timedelta(days=366)


@dataclass(frozen=True)
class References:
    """membership has the columns ticker, start and end. signals is yearly returns, dates by tickers."""

    groups: Mapping[str, str] | None = None
    membership: pd.DataFrame | None = None
    signals: pd.DataFrame | None = None

    def members(self, day: pd.Timestamp, tickers: Sequence[str]) -> Mask:
        """A ticker is a member from its start date up to the day before its end date."""
        if self.membership is None:
            return np.ones(len(tickers), dtype=bool)
        spells = self.membership
        current = set(spells["ticker"][~(spells["start"] > day) & ~(spells["end"] <= day)])
        return np.array([ticker in current for ticker in tickers], dtype=bool)

    def signal(self, day: pd.Timestamp, tickers: Sequence[str]) -> Vector:
        """Each ticker's latest signal dated on or before `day`; NaN if it has none from the last year."""
        known = pd.DataFrame() if self.signals is None else self.signals.loc[day - SIGNAL_LIFETIME : day]
        if known.empty:
            return np.full(len(tickers), np.nan)
        return known.ffill().iloc[-1].reindex(tickers).to_numpy(dtype=float)

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str]) -> dict[str, Any]:
        """All that a decision on `day` can see, as JSON, since the user's files may change later."""
        seen: dict[str, Any] = {}
        if self.groups is not None:
            seen["groups"] = {ticker: self.groups[ticker] for ticker in tickers if ticker in self.groups}
        if self.membership is not None:
            seen["members"] = pd.Index(tickers)[self.members(day, tickers)].tolist()
        if self.signals is not None:
            seen["signals"] = pd.Series(self.signal(day, tickers), index=tickers).dropna().to_dict()
        return seen

    @classmethod
    def from_snapshot(cls, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self:
        membership = signals = None
        if "members" in seen:
            spell = {"start": day, "end": day + pd.Timedelta(days=1)}
            membership = pd.DataFrame({"ticker": seen["members"], **spell})
        if "signals" in seen:
            signals = pd.DataFrame([seen["signals"]], index=[day])
        return cls(seen.get("groups"), membership, signals)
