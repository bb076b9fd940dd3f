"""Limits on the net weight of the instruments that are priced in a currency."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.feature import Interval
from portfolio.allocation.limits import Band, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.files.currencies import CurrencyCode
from portfolio.units import Vector


class CurrencyBounds(Constraint):
    watched_as: ClassVar[str | None] = "currency"

    currency_bounds: dict[CurrencyCode, Interval] = Field(
        default_factory=dict,
        description="The range of the net weight of the tickers that are priced in a currency, as `{ EUR = "
        "[0, 0.3] }`. See docs/global.md#currencies.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        currencies = universe.currencies
        for code, (low, high) in self.currency_bounds.items():
            loadings = np.array([currencies[ticker] == code for ticker in universe.tickers], float)
            taken = sum(weight for ticker, weight in universe.outside.items() if currencies[ticker] == code)
            yield Band(f"currency_bounds for {code}", loadings, low - taken, high - taken)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        positions = universe.positions(weights).items()
        for code, interval in self.currency_bounds.items():
            total = sum(weight for ticker, weight in positions if universe.currencies[ticker] == code)
            yield Measure(f"currency_bounds for {code}", f"the weight in {code}", total, *interval)

    def sizes(self) -> Mapping[str, Iterable[float]]:
        return {f"currency_bounds.{code}": ends for code, ends in self.currency_bounds.items()}
