"""How some weights stand against one limit. The check, the drift monitor and `explain` all read this."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from portfolio.units import Mask, Vector
from portfolio.wording import first_few

_TOUCHING = 1e-9


class Measure(NamedTuple):
    """`value` of `quantity` must lie from `low` to `high`, as the setting `limit` says. A cap has no `low`.

    value: one number, or one for each ticker, and then only those `among` count.
    is_budget: the range shrinks in proportion to the cash that a risk target holds.
    """

    limit: str
    quantity: str
    value: Vector | float
    low: Vector | float | None
    high: Vector | float
    among: Mask | None = None
    is_budget: bool = False

    def with_cash(self, least_invested: float, most_invested: float) -> "Measure":
        if not self.is_budget or least_invested == 1:
            return self
        assert self.low is not None
        lows, highs = (
            [float(end) * share if share else 0.0 for share in (least_invested, most_invested)]
            for end in (self.low, self.high)
        )
        return self._replace(low=min(lows), high=max(highs))

    def excess(self) -> float:
        """How far the value lies outside; not above 0 within, and NaN if it is no number."""
        value, low = self.value, -math.inf if self.low is None else self.low
        if isinstance(value, np.ndarray):
            excesses = self._excesses()
            return float(excesses[excesses.argmax()])
        return float(max(value - self.high, low - value))

    def outside(self, tolerance: float) -> Mask:
        """Which tickers are, for a measure with a value for each."""
        return self._excesses() > tolerance

    def in_words(self, tickers: Sequence[str], digits: int = 10) -> str:
        """The worst breach."""
        quantity, figures = (
            self.quantity,
            (self.value, -math.inf if self.low is None else self.low, self.high),
        )
        if isinstance(self.value, np.ndarray):
            worst = int(self._excesses().argmax())
            quantity = f"{quantity} of {tickers[worst]}"
            figures = tuple(np.broadcast_to(figure, len(tickers))[worst] for figure in figures)
        value, low, high = figures
        return f"{quantity} is {value:.{digits}g}, outside [{low:g}, {high:g}] ({self.limit})"

    def binding(self, tickers: Sequence[str], invested: float) -> list[str]:
        """The limit in words, if the value presses against it. An equality always does, and is left out.

        A risk target scales the portfolio down to `invested` with its caps, so those count at that size too.
        """
        if self.low is None:
            return [self.limit] if self.value > self.high or self._touches(self.high, invested) else []
        if isinstance(self.value, np.ndarray):
            names = [tickers[index] for index in np.flatnonzero(self.pressing(invested)).tolist()]
            return [f"{self.limit}: {first_few(names)}"] if names else []
        ends = {"lower": self.low, "upper": self.high} if self.low < self.high else {}
        return [f"{self.limit}: {name} end" for name, end in ends.items() if self._touches(end, invested)]

    def pressing(self, invested: float) -> Mask:
        """Which tickers stand at an end, for a measure with a value for each."""
        assert self.low is not None
        at_an_end = self._touches(self.low, invested) | self._touches(self.high, invested)
        return at_an_end if self.among is None else at_an_end & self.among

    def _touches(self, end: Vector | float, invested: float) -> Mask:
        return np.minimum(np.abs(self.value - end), np.abs(self.value - end * invested)) <= _TOUCHING

    def _excesses(self) -> Vector:
        excesses = np.maximum(self.value - self.high, self.low - self.value)  # type: ignore[operator]
        return excesses if self.among is None else np.where(self.among, excesses, -np.inf)
