"""Limits that the market sets: how much of a ticker is traded, and whether it can be borrowed."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.limits import Box, Reach, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy


class MaxTradeShare(Constraint):
    """It outranks every other limit: see `allocation.gradual`."""

    max_trade_volume_share: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The largest trade of one rebalance, as a fraction of the value that the ticker trades "
        "in a day: 0.05 is 5% of a day's volume. It needs `capital`. See "
        "docs/costs.md#caps-by-volume.",
    )

    def largest_trades(self, day_volumes: Vector | None) -> Vector:
        assert self.max_trade_volume_share is not None
        assert day_volumes is not None, "this needs volumes"
        return self.max_trade_volume_share * day_volumes

    def rows(self, universe: Universe) -> Iterator[Row]:
        most = self.largest_trades(universe.day_volumes)
        yield Reach(self._name, universe.held - most, universe.held + most)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        most = self.largest_trades(universe.day_volumes)
        yield Measure(self._name, "the trade", weights - universe.held, -most, most, universe.unlocked)

    def refusal(self, policy: "Policy") -> str | None:
        return policy.cost.lacks_capital("max_trade_volume_share")

    @property
    def _name(self) -> str:
        return f"max_trade_volume_share {self.max_trade_volume_share:g}"


class MaxPositionShare(Constraint):
    max_position_volume_share: float | None = Field(
        default=None,
        gt=0,
        allow_inf_nan=False,
        description="The largest position, long or short, as a multiple of the value that the ticker trades "
        "in a day: 2 is two days' volume. It needs `capital`. See docs/costs.md#caps-by-volume.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        most = self._largest(universe)
        yield Box(self._name, -most, most)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        most = self._largest(universe)
        yield Measure(self._name, "the weight", weights, -most, most, universe.unlocked)

    def refusal(self, policy: "Policy") -> str | None:
        return policy.cost.lacks_capital("max_position_volume_share")

    def _largest(self, universe: Universe) -> Vector:
        assert self.max_position_volume_share is not None
        assert universe.day_volumes is not None, "this needs volumes"
        return self.max_position_volume_share * universe.day_volumes

    @property
    def _name(self) -> str:
        return f"max_position_volume_share {self.max_position_volume_share:g}"


class Borrowable(Constraint):
    """No short position in a ticker that the table `shortable` does not offer."""

    watched_as: ClassVar[str | None] = "position"

    @property
    def in_force(self) -> bool:
        return not self.terms.long_only

    def rows(self, universe: Universe) -> Iterator[Row]:
        if (offered := _offered(universe)) is not None:
            yield Box("shortable", np.where(offered > 0, -math.inf, 0.0), math.inf)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        if (offered := _offered(universe)) is not None:
            floors = np.where(offered == 1, -math.inf, 0.0)
            yield Measure("shortable", "the weight", weights, floors, math.inf, universe.unlocked)

    def notes(self, universe: Universe) -> Iterator[str]:
        if (offered := _offered(universe)) is not None and not offered.any():
            yield (
                "shortable lets no eligible ticker be sold short. Those that it leaves out cannot be, unless "
                "its entry `default` is 1."
            )


def _offered(universe: Universe) -> Vector | None:
    return None if universe.view is None else universe.view.known("shortable")
