"""Dated forecasts by ticker."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from portfolio.files import FileSetting
from portfolio.files.signals import read_signal_table, signals_from_frame
from portfolio.market.references.reference import DATED_TABLE_KEYS, Reference, require_same_spelling
from portfolio.market.renames import Names
from portfolio.market.signals import LatestSignals, RecordedSignals, SignalHistory


@dataclass(frozen=True, eq=False)
class Signals(Reference):
    values: SignalHistory | RecordedSignals

    layout = "a DataFrame of dates by tickers"
    format_keys = (*DATED_TABLE_KEYS, "signal_column")

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, SignalHistory(read_signal_table(file.path, file)))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        return cls(key, SignalHistory(signals_from_frame(table)))

    @property
    def are_recorded(self) -> bool:
        return isinstance(self.values, RecordedSignals)

    def following(self, names: Names) -> Self:
        if isinstance(self.values, RecordedSignals):
            return self
        return replace(self, values=self.values.following(names))

    def require_same_spelling(self, tickers: Collection[str]) -> None:
        """Asked only where they are expected returns: a user's own code may read them as it likes."""
        if isinstance(self.values, SignalHistory):
            require_same_spelling(self.key, self.values.tickers, tickers)

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> LatestSignals:
        """Each ticker's latest dated on or before `day`, however old."""
        return self.values.latest(day, tickers)

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        recorded = RecordedSignals.of(self.on(day, tickers), tickers)
        return {self.key: recorded.values, "signal_ages_and_gaps": recorded.ages_and_gaps}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        return cls(key, RecordedSignals(seen[key], seen.get("signal_ages_and_gaps", {})))
