"""When each ticker belongs to the portfolio's universe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from portfolio.files import FileSetting, read_membership
from portfolio.files.lists import membership_from_frame
from portfolio.market.references.reference import DATE_KEYS, Reference
from portfolio.market.renames import Names
from portfolio.market.spellings import refuse_second_spellings, require_same_spelling
from portfolio.units import Mask

_RECENT_CHANGES = 12
_LONG_SILENCE = np.timedelta64(120, "D")


@dataclass(frozen=True, eq=False)
class Membership(Reference):
    """`spells` has the columns ticker, start and end."""

    spells: pd.DataFrame

    description = (
        "A file of ticker, start and end, for a universe that changes. A ticker belongs from "
        "its start until the day before its end. See "
        "docs/configuration.md#which-tickers-can-be-held."
    )
    layout = "a DataFrame with the columns ticker, start and end"
    format_keys = (*DATE_KEYS, "start_column", "end_column")

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, read_membership(file.path, file))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        return cls(key, membership_from_frame(table))

    def following(self, names: Names) -> Self:
        starts = self.spells["start"].fillna(pd.Timestamp(0)).dt.date
        tickers = list(map(names.current, self.spells["ticker"], starts))
        return replace(self, spells=self.spells.assign(ticker=tickers))

    def check_names(self, tickers: Collection[str]) -> None:
        require_same_spelling(self.key, self.spells["ticker"], tickers)
        refuse_second_spellings(self.key, self.spells["ticker"], tickers)

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> Mask:
        """A ticker is a member from its start date up to the day before its end date."""
        spells = self.spells
        current = set(spells["ticker"][~(spells["start"] > day) & ~(spells["end"] <= day)])
        return np.array([ticker in current for ticker in tickers], dtype=bool)

    def notes(self, day: pd.Timestamp) -> list[str]:
        """A list that used to change often, and no longer does, was probably left to go out of date."""
        today = day.to_datetime64()
        changes = self._changes[self._changes <= today][-_RECENT_CHANGES:]
        if len(changes) < _RECENT_CHANGES or today - changes[-1] <= max(
            _LONG_SILENCE, 2 * np.diff(changes).max()
        ):
            return []
        last = pd.Timestamp(changes[-1])
        return [f"The membership last changed on {last:%Y-%m-%d}, far longer ago than is usual. Update it."]

    @cached_property
    def _changes(self) -> Any:
        dates = np.unique(self.spells[["start", "end"]].to_numpy("datetime64[ns]"))
        return dates[~np.isnat(dates)]

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        return {"members": pd.Index(tickers)[self.on(day, tickers)].tolist()}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if "members" not in seen:
            return None
        spell = {"start": day, "end": day + pd.Timedelta(days=1)}
        return cls(key, pd.DataFrame({"ticker": seen["members"], **spell}))
