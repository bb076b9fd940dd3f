"""Weights by ticker, dated or not. Each date gives a whole portfolio: a ticker left out has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from portfolio.errors import DataError, InputError
from portfolio.files import FileSetting
from portfolio.market.references.numbers import TickerNumbers
from portfolio.units import Matrix, Vector
from portfolio.validation import as_percentage

# Weights whose sizes add up to more than this are percentages.
_MOST_GROSS = 20.0


class Weighting(NamedTuple):
    """One date's weights: of the tickers asked about, and of any `others` that have one."""

    weights: Vector
    others: dict[str, float]
    dated: date | None


@dataclass(frozen=True, eq=False)
class DatedWeights(TickerNumbers):
    """They are kept as written, whatever they add up to."""

    header = (
        "(target|portfolio|index|model|benchmark)?(weight(ing)?s?|allocation|wgt|gewicht(ung)?)(in)?(pct|percent)?"
        "|target(pct|percent)?|(pct|percent)?of(net)?(assets|portfolio|fund)"
    )

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        if file.path.name.isupper() and not file.path.exists():
            raise InputError(
                f'{key}: there is no file {file.path}. One ticker is written as {{ "{file.path.name}" = 1 }}.'
            )
        return super().from_file(key, file)

    def __post_init__(self) -> None:
        sizes = np.abs(np.nan_to_num(self.frame.to_numpy()))
        if sizes.sum(axis=1).max() > _MOST_GROSS:
            row, column = divmod(int(sizes.argmax()), sizes.shape[1])
            raise InputError(
                as_percentage(f"{self.key}: {self.tickers[column]}", self.frame.iat[row, column])
            )

    def on(self, day: pd.Timestamp | np.datetime64, tickers: Sequence[str]) -> Weighting:
        """Those of the last date up to `day`."""
        row = self.row_on(day)
        if row < 0:
            raise DataError(
                f"{self.key}: the first date is {self.dates[0]}, so there are none on {str(day)[:10]}. "
                "Start later, or add an earlier date."
            )
        stated, columns, others = self._weights[row], self._columns(tickers), {}
        weights = stated.take(columns)
        if np.count_nonzero(weights) < np.count_nonzero(stated):
            outside = stated != 0
            outside[columns] = False
            others = {self.tickers[column]: float(stated[column]) for column in outside.nonzero()[0]}
        return Weighting(weights, others, self.dates[row])

    @cached_property
    def _weights(self) -> Matrix:
        return np.nan_to_num(self._standing)

    def _in_force(self) -> pd.DataFrame:
        return self.frame

    def _of_one_instrument(self, cells: Any) -> pd.Series:
        return cells.sum()
