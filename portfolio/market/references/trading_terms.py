"""A broker's terms by ticker, dated or not: spreads, borrowing fees, and what can be sold short."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationInfo

from portfolio.describing import any_of, table_of, written_as
from portfolio.errors import DataError, InputError
from portfolio.files import FileSetting
from portfolio.files.ticker_numbers import Quantity, read_ticker_numbers
from portfolio.market.references.numbers import FileOrNumbers, TickerNumbers, with_dotted_tickers
from portfolio.market.spellings import refuse_second_spellings, require_same_spelling
from portfolio.units import Matrix
from portfolio.validation import suggest

_OTHERS = "default"


def _number_or_table(most: float) -> Any:
    number: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(ge=0, le=most)])
    table: TypeAdapter[Any] = TypeAdapter(FileOrNumbers)

    @written_as(with_dotted_tickers)
    def chosen(value: Any, info: ValidationInfo) -> Any:
        # Choosing the member here keeps the others' complaints out of the error.
        if isinstance(value, bool):
            raise ValueError("give a number of basis points, such as 5, or a table of them by ticker")
        is_path = isinstance(value, str) and (
            value.strip()[:1].isalpha() or "/" in value or PurePath(value).suffix[1:].isalpha()
        )
        if is_path or isinstance(value, Mapping | PurePath | FileSetting):
            return table.validate_python(value, context=info.context)
        return number.validate_python(value)

    return BeforeValidator(chosen)


@written_as(lambda ones: any_of(ones, table_of({"type": ["boolean", "number", "object"]})))
def _as_ones(given: Any) -> Any:
    """With true as 1 and false as 0, in a table of any shape."""
    if isinstance(given, pd.DataFrame):
        return given.apply(_as_ones)
    if isinstance(given, pd.Series):
        return given.astype(float) if pd.api.types.infer_dtype(given) == "boolean" else given
    if isinstance(given, Mapping) and "path" not in given:
        return {name: _as_ones(value) for name, value in given.items()}
    return float(given) if isinstance(given, bool | np.bool_) else given


SpreadSetting = Annotated[float | FileSetting | dict[str, float], _number_or_table(1000)]
FeeSetting = Annotated[float | FileSetting | dict[str, float], _number_or_table(10_000)]


@dataclass(frozen=True, eq=False)
class TradingTerms(TickerNumbers):
    """A ticker without a number takes that of the entry `default`, or else the least favourable one."""

    is_strict = True

    def check_names(self, tickers: Collection[str]) -> None:
        require_same_spelling(self.key, set(self.tickers) - {self._others}, tickers)
        refuse_second_spellings(self.key, self.tickers, tickers)

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> Any:
        if self.row_on(day) < 0:
            raise DataError(
                f"{self.key} has no numbers on {day:%Y-%m-%d}: its first are dated "
                f"{self.frame.index[0]:%Y-%m-%d}. Extend it back, or start later."
            )
        return super().on(day, tickers)

    def over(self, dates: Any, tickers: Sequence[str]) -> Matrix:
        """Dates by tickers. Before the first row, that row stands."""
        rows = np.maximum(self._stamps.searchsorted(dates, side="right") - 1, 0)
        return self._standing[rows].take(self._columns(tickers), axis=1)

    def require_priced(self, tickers: Collection[str]) -> None:
        for name in sorted(set(self.tickers).difference(tickers, [self._others])):
            hint = suggest(name, [*tickers, _OTHERS])
            raise InputError(f"{self.key}: '{name}' is not among the tickers. {hint}")

    def unlisted(self, tickers: Sequence[str]) -> list[str]:
        return [ticker for ticker in tickers if ticker not in self._position]

    @property
    def has_default(self) -> bool:
        return self._others is not None

    def _least_favourable(self, numbers: pd.DataFrame) -> pd.Series:
        return numbers.max(axis=1)

    def _refuse(self, wrong: pd.DataFrame, wanted: str) -> None:
        for row, column in np.argwhere(wrong.to_numpy())[:1]:
            raise InputError(
                f"{self.key}: {self.tickers[column]} has {self.frame.iat[row, column]:g}. {wanted}"
            )

    @cached_property
    def _others(self) -> str | None:
        return next((name for name in self.tickers if name.casefold() == _OTHERS), None)

    @cached_property
    def _standing(self) -> Matrix:
        numbers = self._in_force()
        others = self._least_favourable(numbers)
        if self._others:
            others = numbers[self._others].fillna(others)
        standing = np.column_stack([numbers.to_numpy(), others])
        return np.where(np.isnan(standing), standing[:, -1:], standing)


@dataclass(frozen=True, eq=False)
class BasisPoints(TradingTerms):
    """A table holds fractions or percentages if this `quantile` of its rates is under `least`."""

    most: ClassVar[float]
    quantile: ClassVar[float]
    least: ClassVar[float]

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self | None:  # type: ignore[override]
        return None if isinstance(table, float | int) else super().from_table(key, table)

    def check_names(self, tickers: Collection[str]) -> None:
        super().check_names(tickers)
        self._refuse(
            (self.frame < 0) | (self.frame > self.most), f"Give basis points from 0 to {self.most:g}."
        )
        rates = self.frame.to_numpy()
        if (rates > 0).any() and (small := np.quantile(rates[rates > 0], self.quantile)) < self.least:
            raise InputError(
                f"{self.key}: a rate of {small:g} looks like a fraction or a percentage. "
                "Give basis points: 0.25% is 25."
            )


class Spreads(BasisPoints):
    setting = SpreadSetting
    header = r"(cost|halfspread|spread)(bps?)?|bps?"
    most, quantile, least = 1000, 0.5, 0.1


class BorrowingFees(BasisPoints):
    setting = FeeSetting
    header = r"borrow(ing)?(fee|rate|cost)?(bps?)?|fee(rate)?(bps?)?|bps?"
    # Fees in percent are mostly told by their cheapest, such as 0.3.
    most, quantile, least = 200_000, 0.0, 1.0


class Shortable(TradingTerms):
    """1 where a ticker can be borrowed, and 0 where it cannot."""

    description = (
        "By ticker, 1 where it can be borrowed and 0 where it cannot. Left out, all can. See "
        "docs/costs.md#tables-of-rates."
    )
    setting = Annotated[FileOrNumbers, BeforeValidator(_as_ones)]
    header = r"shortable|borrowable|available"

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        quantity = Quantity(key, cls.header, cls.is_strict, is_flag=True)
        return cls(key, read_ticker_numbers(file.path, file, quantity))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        return super().from_table(key, _as_ones(table))

    def check_names(self, tickers: Collection[str]) -> None:
        super().check_names(tickers)
        wrong = self.frame.notna() & ~self.frame.isin((0, 1))
        self._refuse(wrong, "Give 1 where a ticker can be sold short, and 0 where it cannot.")

    def _least_favourable(self, numbers: pd.DataFrame) -> pd.Series:
        return pd.Series(0.0, numbers.index)
