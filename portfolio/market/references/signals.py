"""Dated forecasts by ticker: one table of them, or several by name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files import FileSetting
from portfolio.files.signals import read_signal_table, signals_from_frame
from portfolio.market.references.named_signals import NamedSignal, SignalsSetting, SignalTerms
from portfolio.market.references.reference import DATED_TABLE_KEYS, Reference
from portfolio.market.renames import Names
from portfolio.market.signals import RecordedSignals, SignalHistory
from portfolio.market.spellings import refuse_second_spellings, require_same_spelling
from portfolio.units import Vector

_AGES = "signal_ages_and_gaps"
_NAMED = "named_signals"


class DatedSignal(NamedTuple):
    """`name` is None where the portfolio gives its only signal without one."""

    name: str | None
    values: SignalHistory | RecordedSignals
    terms: SignalTerms = SignalTerms.model_construct()

    @property
    def key(self) -> str:
        return "signals" if self.name is None else f"signals.{self.name}"

    def current(self, days: pd.DatetimeIndex, tickers: Sequence[str], max_age: int | None) -> Vector:
        """On the last of the trading `days`. NaN where a ticker has none, or too old a one."""
        latest = self.values.latest(days[-1], tickers)
        return np.where(latest.expired(days, self.terms.max_age(max_age)), np.nan, latest.values)


@dataclass(frozen=True, eq=False)
class Signals(Reference):
    each: tuple[DatedSignal, ...]

    description = (
        "A file of your own forecasts by date and ticker, or several by name, for "
        '`expected_returns = "signal"`. See docs/signals.md.'
    )
    setting = SignalsSetting
    layout = ""
    format_keys = (*DATED_TABLE_KEYS, "signal_column")

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, (DatedSignal(None, SignalHistory(read_signal_table(file.path, file))),))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        if isinstance(table, Mapping):
            return cls(key, tuple(_read(name, signal) for name, signal in table.items()))
        return cls(key, (DatedSignal(None, SignalHistory(signals_from_frame(table))),))

    @property
    def are_named(self) -> bool:
        return self.each[0].name is not None

    @property
    def are_recorded(self) -> bool:
        return isinstance(self.each[0].values, RecordedSignals)

    def following(self, names: Names) -> Self:
        renamed = (
            one._replace(values=one.values.following(names)) if isinstance(one.values, SignalHistory) else one
            for one in self.each
        )
        return replace(self, each=tuple(renamed))

    def require_same_spelling(self, tickers: Collection[str]) -> None:
        """Asked only where they are expected returns: a user's own code may read them as it likes."""
        for one in self.each:
            if isinstance(one.values, SignalHistory):
                require_same_spelling(one.key, one.values.tickers, tickers)
                refuse_second_spellings(one.key, one.values.tickers, tickers)

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        def seen(one: DatedSignal) -> dict[str, Any]:
            recorded = RecordedSignals.of(one.values.latest(day, tickers), tickers)
            return {self.key: recorded.values, _AGES: recorded.ages_and_gaps}

        if not self.are_named:
            return seen(self.each[0])
        return {
            _NAMED: [{"name": one.name, "terms": one.terms.model_dump(), **seen(one)} for one in self.each]
        }

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        entries = seen.get(_NAMED) or [seen] * (key in seen)
        each = tuple(
            DatedSignal(
                entry.get("name"),
                RecordedSignals(entry[key], entry.get(_AGES, {})),
                SignalTerms.parse(entry.get("terms", {})),
            )
            for entry in entries
        )
        return cls(key, each) if each else None


def _read(name: str, signal: NamedSignal) -> DatedSignal:
    try:
        return DatedSignal(name, SignalHistory(signal.read_as(name)), SignalTerms.taken_from(signal))
    except InputError as error:
        raise InputError(f"signals.{name}: {error}") from None
