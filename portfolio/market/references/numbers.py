"""A number for each ticker, dated or not. Subclass it, or register it as it is."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from numbers import Real
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, ValidationInfo

from portfolio.describing import Shape, any_of, table_of, written_as
from portfolio.files import FileSetting
from portfolio.files.file_format import names_a_file
from portfolio.files.ticker_numbers import UNDATED, Quantity, read_ticker_numbers, ticker_numbers_from
from portfolio.market.places import Places
from portfolio.market.references.reference import DATED_TABLE_KEYS, Reference
from portfolio.market.renames import Names
from portfolio.market.spellings import require_same_spelling
from portfolio.units import Indices, Matrix


def with_dotted_tickers(shape: Shape) -> Shape:
    number = {"type": "number"}
    return any_of(shape, table_of(any_of(number, table_of(number))))


@written_as(with_dotted_tickers)
def _file_or_numbers(value: Any, info: ValidationInfo) -> Any:
    if names_a_file(value):
        return FileSetting.model_validate(value, context=info.context)
    if not isinstance(value, Mapping) or not value:
        raise ValueError("give a number for each ticker, such as { SPY = 0.6, AGG = 0.4 }, or a file's path")
    return dict(_by_ticker(value))


def _by_ticker(numbers: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, number in numbers.items():
        # Without quotes, TOML reads BRK.B = 0.1 as a table BRK.
        if isinstance(number, Mapping):
            yield from _by_ticker(number, f"{prefix}{name}.")
        elif isinstance(number, Real) and not isinstance(number, bool) and math.isfinite(number):
            yield f"{prefix}{name}".strip(), float(number)
        else:
            raise ValueError(f"{prefix}{name} must be a number, such as 0.05, not {number!r:.60}")


FileOrNumbers = Annotated[FileSetting | dict[str, float], BeforeValidator(_file_or_numbers)]


@dataclass(frozen=True, eq=False)
class TickerNumbers(Reference):
    """`frame` is ascending dates by tickers. A ticker's number stands until its next.

    header: matches the name of its column, without case or punctuation, in a file that has several.
    named_on: the day whose tickers `frame` uses, if not each row's own.
    """

    frame: pd.DataFrame
    named_on: date | None = None

    setting = FileOrNumbers
    table_types = pd.Series | pd.DataFrame
    layout = ""
    format_keys = (*DATED_TABLE_KEYS, "value_column")
    header: ClassVar[str] = "value"
    is_strict: ClassVar[bool] = False

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, read_ticker_numbers(file.path, file, Quantity(key, cls.header, cls.is_strict)))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        return cls(key, ticker_numbers_from(table, Quantity(key, cls.header, cls.is_strict)))

    @cached_property
    def tickers(self) -> list[str]:
        return self.frame.columns.tolist()

    @cached_property
    def dates(self) -> list[date | None]:
        """Of each row; None for a table without dates."""
        return [None if day == UNDATED else day.date() for day in self.frame.index]

    def following(self, names: Names) -> Self:
        renamed = {rename.old for rename in names.renames}.intersection(self.tickers)
        if not renamed:
            return self
        moved, current = self.frame[sorted(renamed)].stack().dropna(), names.beside(self.tickers).current
        days, olds = (moved.index.get_level_values(level) for level in (0, 1))
        dated = (self.named_on or (None if day == UNDATED else day.date()) for day in days)
        moved.index = pd.MultiIndex.from_arrays([days, list(map(current, olds, dated))])
        cells = pd.concat([moved, self.frame.drop(columns=list(renamed)).stack().dropna()])
        return replace(self, frame=self._of_one_instrument(cells.groupby(level=[0, 1])).unstack())

    def _of_one_instrument(self, cells: Any) -> pd.Series:
        """Where two tickers of one instrument have a number on one date, the present ticker's wins."""
        return cells.last()

    def check_names(self, tickers: Collection[str]) -> None:
        require_same_spelling(self.key, self.tickers, tickers)

    def row_on(self, day: pd.Timestamp | np.datetime64) -> int:
        """The last row dated on or before `day`; -1 before the first."""
        stamp = day.to_datetime64() if isinstance(day, pd.Timestamp) else day
        return int(self._stamps.searchsorted(stamp, side="right")) - 1

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> Any:
        """A vector of each ticker's latest number, NaN where it has none."""
        return self._standing[self.row_on(day)].take(self._columns(tickers))

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        row = self.row_on(day)
        numbers = zip(self.tickers, self._standing[row, :-1].tolist(), strict=True)
        known = {ticker: number for ticker, number in numbers if not math.isnan(number)}
        return {self.key: {"dated": f"{self.frame.index[max(row, 0)]:%Y-%m-%d}", "values": known}}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        dates = pd.DatetimeIndex([seen[key]["dated"]])
        return cls(key, pd.DataFrame([seen[key]["values"]], dates, dtype=float), day.date())

    def _in_force(self) -> pd.DataFrame:
        return self.frame.ffill()

    def _columns(self, tickers: Sequence[str]) -> Indices:
        return self._places.of(tickers)

    @cached_property
    def _places(self) -> Places:
        return Places(self._position)

    @cached_property
    def _position(self) -> dict[str, int]:
        return {ticker: column for column, ticker in enumerate(self.tickers)}

    @cached_property
    def _stamps(self) -> Any:
        return self.frame.index.to_numpy("datetime64[ns]")

    @cached_property
    def _standing(self) -> Matrix:
        """A last row and column of nothing stand for "no such date" and "no such ticker"."""
        standing = np.full(np.add(self.frame.shape, 1), np.nan)
        standing[:-1, :-1] = self._in_force().to_numpy()
        return standing
