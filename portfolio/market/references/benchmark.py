"""The portfolio that another is measured against, as the user states it."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import date

import numpy as np

from portfolio.errors import InputError
from portfolio.market.references.weights import DatedWeights


@dataclass(frozen=True, eq=False)
class BenchmarkWeights(DatedWeights):
    """Only proportions count, so fractions, percentages and market values all do."""

    description = (
        "The weights to be measured against, by ticker, or a file of them, which may be dated. "
        "See docs/benchmark.md."
    )

    def __post_init__(self) -> None:
        values = np.nan_to_num(self.frame.to_numpy())
        for row, column in np.argwhere(values < 0)[:1]:
            raise InputError(
                f"{self.key}: {self.tickers[column]} has {values[row, column]:g}, and a benchmark holds "
                "nothing short. Correct it or remove it."
            )
        for row in np.flatnonzero(~values.any(axis=1))[:1]:
            when = f" on {self.dates[row]}" if self.dates[row] else ""
            raise InputError(f"{self.key}: every weight is 0{when}. Give at least one above 0.")

    def members(self, first: date = date.min, last: date = date.max) -> list[str]:
        """The tickers with a weight on any of those days."""
        rows = self.frame.iloc[self._row(first) : self._row(last) + 1]
        return rows.columns[(rows > 0).any()].tolist()

    def set_on(self, day: date) -> date:
        """The date from which that day's weights have drifted."""
        return min(self.dates[self._row(day)] or day, day)

    def lost_by(self, day: date) -> tuple[float, list[str]]:
        """The share that its latest date drops and does not replace, and the members that it drops."""
        if not (row := self._row(day)):
            return 0.0, []
        before, now = (each / each.sum() for each in self._weights[row - 1 : row + 1])
        dropped = np.flatnonzero((before > 0) & (now == 0))
        names = [self.tickers[column] for column in dropped[np.argsort(-before[dropped], kind="stable")]]
        return float(before[dropped].sum() - now[before == 0].sum()), names

    def _row(self, day: date) -> int:
        return max(bisect_right(self.dates, day, key=lambda dated: dated or date.min) - 1, 0)
