"""Limits that ask for a choice: a position is closed or large enough, and is small or counts as large."""

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.limits import Box, Curve, GrossSize, LargeCap, LeastSize, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.market.directory import Directory, Named, names_of
from portfolio.units import Mask, Vector

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy

_LARGE, _LARGEST, _ALL_LARGE = 0.05, 0.1, 0.4
_EACH, _TOGETHER = "ucits (10% each)", "ucits (40% in positions over 5%)"
_ROUNDING = 1e-8


class MinPosition(Constraint):
    min_position: float | None = Field(
        default=None,
        gt=0,
        le=0.5,
        description="The least size of a position, long or short, as a fraction of the portfolio. A smaller "
        "one is closed or raised. See docs/allocation.md#either-or-limits.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.min_position is not None
        yield LeastSize(f"min_position {self.min_position:g}", self.min_position)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.min_position is not None
        traded = (weights != 0) & (True if universe.unlocked is None else universe.unlocked)
        name = f"min_position {self.min_position:g}"
        yield Measure(name, "the size", np.abs(weights), self.min_position, math.inf, traded)

    def refusal(self, policy: "Policy") -> str | None:
        for other in policy.constraints:
            cap = _LARGEST if isinstance(other, Ucits) else getattr(other, "max_weight", None)
            if cap is not None and cap < (self.min_position or 0):
                return (
                    f"min_position of {self.min_position:g} is above the largest weight, {cap:g}. Lower it."
                )
        return None


class Ucits(Constraint):
    """No issuer is over 10%, and those over 5% total at most 40%. A short position counts by its size."""

    watched_as: ClassVar[str | None] = "ucits"

    ucits: bool = Field(
        default=False,
        description="Keeps to the 5/10/40 rule: no issuer is over 10%, and those over 5% total at most 40%. "
        "See docs/allocation.md#either-or-limits.",
    )
    issuers: str | None = Field(
        default=None,
        description="For `ucits`, the grouping that says which tickers share an issuer. Left out, each "
        "ticker is its own issuer.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        yield Box(_EACH, -_LARGEST, _LARGEST)
        firsts = np.arange(len(universe.tickers))
        for name, assets in self._shared(universe).items():
            firsts[assets] = assets.argmax()
            yield Curve(f"ucits (10% in {name})", GrossSize(assets), _room(universe, assets))
        taken = sum(size for size in map(abs, universe.outside.values()) if size > _LARGE + _ROUNDING)
        yield LargeCap(_TOGETHER, _LARGE, _LARGEST, _ALL_LARGE - taken, firsts)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        yield Measure(_EACH, "the weight", weights, -_LARGEST, _LARGEST, universe.unlocked)
        sizes, alone, totals = np.abs(weights), np.ones(len(weights), bool), []
        for name, assets in self._shared(universe).items():
            alone &= ~assets
            totals.append(total := math.fsum(sizes[assets]))
            yield Measure(f"ucits (10% in {name})", "its size", total, None, _room(universe, assets))
            if total <= _LARGE + _ROUNDING:
                yield Measure(f"ucits (5% in {name})", "its size", total, None, _LARGE)
        totals += map(abs, universe.outside.values())
        large = [size for size in (*sizes[alone].tolist(), *totals) if size > _LARGE + _ROUNDING]
        yield Measure(_TOGETHER, "their total", sum(large, 0.0), None, _ALL_LARGE)
        # Those held at exactly 5% are held back by it too, and a reader should see that.
        small = alone & (sizes <= _LARGE + _ROUNDING)
        yield Measure("ucits (5% each for the rest)", "the weight", weights, -_LARGE, _LARGE, small)

    def refusal(self, policy: "Policy") -> str | None:
        return None if self.ucits else "issuers would have no effect. Set ucits = true, or remove it."

    def check_names(self, known: Directory) -> None:
        self._issuers(known)

    def _issuers(self, known: Directory) -> Iterable[Named]:
        with names_of("issuers"):
            return () if self.issuers is None else known.grouping(self.issuers).groups.values()

    def _shared(self, universe: Universe) -> dict[str, Mask]:
        """The assets of each issuer that has several. A ticker without an issuer is its own."""
        several = (each for each in self._issuers(universe.directory) if len(each.tickers) > 1)
        by_name = {each.label: each.among(universe.tickers) for each in several}
        return {name: assets for name, assets in by_name.items() if np.count_nonzero(assets) > 1}


def _room(universe: Universe, assets: Mask) -> float:
    """Locked positions stay even above the cap, and their issuer's other tickers then get nothing."""
    if universe.locked is None:
        return _LARGEST
    return max(_LARGEST, float(np.abs(universe.held[assets & universe.locked]).sum()))
