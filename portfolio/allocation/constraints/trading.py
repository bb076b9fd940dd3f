"""Limits on what a rebalance may trade."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint, require_known
from portfolio.allocation.feature import NonNegative
from portfolio.allocation.limits import Lock, Row, TradeCap
from portfolio.allocation.measure import Measure
from portfolio.allocation.result import TURNOVER_CAP_EXCEEDED
from portfolio.allocation.universe import Universe
from portfolio.market.directory import Directory
from portfolio.units import Vector


class Locks(Constraint):
    """Positions that keep their drifted weight: those frozen, without a good price or in `do_not_trade`."""

    ticker_keys: ClassVar[tuple[str, ...]] = ("do_not_trade",)
    limit: ClassVar[str] = "locked positions"

    do_not_trade: tuple[str, ...] = Field(
        (),
        description="The tickers that keep the weight they have drifted to, even outside a limit on single "
        "positions.",
    )

    @property
    def in_force(self) -> bool:
        return True

    def rows(self, universe: Universe) -> Iterator[Row]:
        if universe.unlocked is not None:
            yield Lock(~universe.unlocked)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        if universe.unlocked is not None:
            yield Measure(self.limit, "the trade", weights - universe.held, 0.0, 0.0, universe.locked)

    def check_names(self, known: Directory) -> None:
        require_known("do_not_trade", self.do_not_trade, known.tickers)


class MaxTurnover(Constraint):
    waived_by: ClassVar[str | None] = TURNOVER_CAP_EXCEEDED

    max_turnover: NonNegative | None = Field(
        None,
        description="The most one-way turnover of a rebalance, as a fraction of the portfolio. It counts "
        "from the drifted weights, and includes sales of tickers that left the universe. The "
        "first purchase is exempt.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        if self.max_turnover is not None and not universe.first_purchase:
            yield TradeCap(2 * (self.max_turnover - universe.forced_turnover))

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        if self.max_turnover is not None and not universe.first_purchase:
            turnover = float(np.abs(weights - universe.held).sum()) / 2 + universe.forced_turnover
            yield Measure("max_turnover", "turnover", turnover, None, self.max_turnover)

    def sizes(self) -> Mapping[str, Iterable[float]]:
        return {"max_turnover": [self.max_turnover or 0.0]}
