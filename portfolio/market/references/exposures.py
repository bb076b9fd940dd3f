"""The user's own characteristics of each ticker, and market caps. A factor model needs their past too."""

import base64
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, ValidationInfo

from portfolio.errors import InputError
from portfolio.files import FileSetting
from portfolio.files.factor_tables import named_numbers_from, read_named_numbers
from portfolio.files.file_format import names_a_file
from portfolio.files.ticker_numbers import UNDATED
from portfolio.market.references.numbers import TickerNumbers
from portfolio.market.references.reference import DATE_KEYS, Reference
from portfolio.market.renames import Names
from portfolio.market.spellings import refuse_second_spellings, require_same_spelling
from portfolio.units import Matrix, Vector
from portfolio.validation import wrong_type

# It holds the 501 trading days that a factor model regresses on, under any calendar.
_RECORDED_PAST = pd.Timedelta(days=800)
_RECENT_GAPS = 12
_SHORTEST_LIFE, _LIFE_OF_ONE_DATE = np.timedelta64(10, "D"), np.timedelta64(100, "D")


def overdue_since(dates: pd.DatetimeIndex, day: pd.Timestamp) -> pd.Timestamp | None:
    """The last of these updates up to `day`, if it is over twice as old as their longest recent gap.

    A table of one date shows no gap, and lasts a little over a quarter.
    """
    stamps, today = dates.to_numpy(), day.to_datetime64()
    known = stamps[: stamps.searchsorted(today, side="right")][-_RECENT_GAPS:]
    if len(stamps) == 1 and stamps[0] != UNDATED and today > stamps[0] + _LIFE_OF_ONE_DATE:
        return pd.Timestamp(stamps[0])
    if len(known) < 2 or today - known[-1] <= _SHORTEST_LIFE or known[0] == UNDATED:
        return None
    return pd.Timestamp(known[-1]) if today - known[-1] > 2 * np.diff(known).max() else None


def stopped_notes(table: TickerNumbers, day: pd.Timestamp) -> list[str]:
    if (last := overdue_since(table.frame.index, day)) is None:
        return []
    return [f"The last date of {table.key} is {last:%Y-%m-%d}, far longer ago than is usual. Update it."]


@dataclass(frozen=True, eq=False)
class Characteristic(TickerNumbers):
    def check_names(self, tickers: Collection[str]) -> None:
        super().check_names(tickers)
        refuse_second_spellings(self.key, self.tickers, tickers)

    def on_rows(self, dates: Any, tickers: Sequence[str], wanted: slice) -> Matrix:
        """The `wanted` dates by tickers, to the seven digits that a decision records of them."""
        rows = self._stamps.searchsorted(dates[wanted], side="right") - 1
        return self._standing[rows].take(self._columns(tickers), axis=1).astype(np.float32).astype(float)

    def notes(self, day: pd.Timestamp) -> list[str]:
        return stopped_notes(self, day)

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        rows = slice(max(self.row_on(max(first_day, day - _RECORDED_PAST)), 0), self.row_on(day) + 1)
        names = [ticker for ticker in tickers if ticker in self._position]
        values = self._standing[rows].take(self._columns(names), axis=1)
        bits = values.astype("<f4").view("<u4")
        # A number that stands becomes 0, which takes next to no room.
        changes = bits ^ np.vstack([np.zeros_like(bits[:1]), bits[:-1]])
        return {
            self.key: {
                "tickers": names,
                "dates": self.frame.index[rows].strftime("%Y-%m-%d").tolist(),
                "latest": [None if np.isnan(value) else value for value in values[-1:].ravel().tolist()],
                "past": base64.b64encode(zlib.compress(changes.tobytes())).decode(),
            }
        }

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        dates, tickers = pd.DatetimeIndex(seen[key]["dates"]).as_unit("ns"), seen[key]["tickers"]
        changes = np.frombuffer(zlib.decompress(base64.b64decode(seen[key]["past"])), "<u4")
        bits = np.bitwise_xor.accumulate(changes.reshape(len(dates), len(tickers)), axis=0)
        values = bits.view("<f4").astype(float)
        if len(dates):
            values[-1] = np.array(seen[key]["latest"], dtype=float)
        return cls(key, pd.DataFrame(values, dates, tickers), day.date())


@dataclass(frozen=True, eq=False)
class MarketCaps(Characteristic):
    description = (
        "Each ticker's market value in its own currency, which gives the style `size`. See "
        "docs/factors.md#the-factors."
    )
    header = "(market|mkt|m)(cap(itali[sz]ation)?|val(ue)?)s?|caps?|size"

    @property
    def by_name(self) -> dict[str, Characteristic]:
        return {self.key: self}

    def __post_init__(self) -> None:
        for row, column in np.argwhere(self.frame.to_numpy() <= 0)[:1]:
            raise InputError(
                f"{self.key}: {self.tickers[column]} has {self.frame.iat[row, column]:g}, and a market cap "
                "is above 0. Leave it blank if it is not known."
            )


def _file_or_files(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, Mapping) and "path" not in value and value:
        return {name: FileSetting.model_validate(file, context=info.context) for name, file in value.items()}
    return FileSetting.model_validate(value, context=info.context)


@dataclass(frozen=True, eq=False)
class Exposures(Reference):
    by_name: Mapping[str, Characteristic]

    description = (
        "Your own characteristics of the tickers, such as value or duration: one file, or a "
        "file for each by name. See docs/factors.md#your-own-exposures."
    )
    setting = Annotated[FileSetting | dict[str, FileSetting], BeforeValidator(_file_or_files)]
    table_types = pd.DataFrame | Mapping
    layout = "a DataFrame with a row for each date and ticker, or a table for each name"
    format_keys = ("date_column", *DATE_KEYS)
    from_vendor: ClassVar[bool] = False

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls._of_frames(
            key, read_named_numbers(file.path, file, by_ticker=True, whole_rows=cls.from_vendor)
        )

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        if isinstance(table, pd.DataFrame) and table.columns.nlevels == 1:
            return cls._of_frames(
                key, named_numbers_from(table, key, by_ticker=True, whole_rows=cls.from_vendor)
            )
        names = table.columns.unique(0) if isinstance(table, pd.DataFrame) else table
        return cls(key, {str(name): _characteristic(f"{key}.{name}", table[name]) for name in names})

    @classmethod
    def _of_frames(cls, key: str, frames: Mapping[str, pd.DataFrame]) -> Self:
        return cls(key, {name: Characteristic(f"{key}.{name}", frame) for name, frame in frames.items()})

    def following(self, names: Names) -> Self:
        return replace(self, by_name={name: each.following(names) for name, each in self.by_name.items()})

    def check_names(self, tickers: Collection[str]) -> None:
        listed = {ticker for each in self.by_name.values() for ticker in each.tickers}
        require_same_spelling(self.key, listed, tickers)
        # A vendor covers the world, in which London's BP. is not New York's BP.
        if not self.from_vendor:
            refuse_second_spellings(self.key, listed, tickers)

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> dict[str, Vector]:
        """By name, each ticker's latest value; NaN where it has none."""
        return {name: each.on(day, tickers) for name, each in self.by_name.items()}

    def notes(self, day: pd.Timestamp) -> list[str]:
        return [note for each in self.by_name.values() for note in each.notes(day)]

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        # A list, since a database may reorder the keys of an object.
        parts = [[name, each.snapshot(day, tickers, first_day)] for name, each in self.by_name.items()]
        return {self.key: parts}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        parts = {name: Characteristic.from_snapshot(f"{key}.{name}", day, part) for name, part in seen[key]}
        return cls(key, {name: each for name, each in parts.items() if each is not None})


def _characteristic(key: str, given: Any) -> Characteristic:
    if names_a_file(given):
        return Characteristic.from_file(key, FileSetting.parse(given))
    if not isinstance(given, pd.DataFrame | pd.Series | Mapping):
        raise wrong_type(key, "a path, a DataFrame of dates by tickers, or numbers by ticker", given)
    return Characteristic.from_table(key, pd.Series(given) if isinstance(given, Mapping) else given)
