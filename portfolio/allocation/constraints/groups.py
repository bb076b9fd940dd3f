"""Limits on the net weight of a sector, a country or another group."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.feature import Interval
from portfolio.allocation.limits import Band, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.market.directory import Directory, Named, names_of, qualified
from portfolio.units import Vector
from portfolio.validation import suggest


class GroupBounds(Constraint):
    watched_as: ClassVar[str | None] = "group"

    group_bounds: Annotated[dict[str, Interval], BeforeValidator(qualified)] = Field(
        default_factory=dict,
        description="The range of the net weight of a sector, a country or another group, as `{ Energy = "
        "[0, 0.1] }`. See docs/groups.md.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        for group, (name, (low, high)) in self._bounds(universe).items():
            loadings, taken = group.among(universe.tickers).astype(float), universe.held_outside(group)
            yield Band(f"group_bounds for {name}", loadings, low - taken, high - taken)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        by_ticker = universe.positions(weights)
        for group, (name, ends) in self._bounds(universe).items():
            total = group.total(by_ticker)
            yield Measure(f"group_bounds for {name}", f"the weight of group {name}", total, *ends)

    def notes(self, universe: Universe) -> Iterator[str]:
        known = universe.directory
        for group, (name, _) in self._bounds(universe).items():
            if group.tickers.isdisjoint(universe.tickers):
                others = set(filter(None, known.grouping(group.grouping).labels(universe.tickers)))
                yield f"group_bounds names {name}, which has no eligible ticker. {suggest(name, others)}"
            yield from known.doubts_about(name)

    def sizes(self) -> Mapping[str, Iterable[float]]:
        return {f"group_bounds.{group}": ends for group, ends in self.group_bounds.items()}

    def limited_groups(self, known: Directory) -> Iterable[Named]:
        with names_of("group_bounds"):
            return known.by_group(self.group_bounds)

    def _bounds(self, universe: Universe) -> dict[Named, tuple[str, tuple[float, float]]]:
        with names_of("group_bounds"):
            return universe.directory.by_group(self.group_bounds, universe.tickers)
