"""Limits against the benchmark. An active weight is the portfolio's less the benchmark's."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field

from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.feature import Interval, Need
from portfolio.allocation.limits import Band, Box, Row, TrackingCap
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.market.directory import Directory, Named, names_of, qualified
from portfolio.units import Vector
from portfolio.wording import first_few

if TYPE_CHECKING:
    from portfolio.allocation.policy import Policy


class Active(Constraint):
    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.BENCHMARK})

    def refusal(self, policy: "Policy") -> str | None:
        if self.terms.net:
            return None
        key = next(key for key in type(self).model_fields if key != "mandate")
        return (
            f"{key} compares the portfolio with a fully invested benchmark, and the weights of "
            f"{self.mandate} sum to 0. Use risk_target, max_weight or group_bounds."
        )


class MaxTrackingError(Active):
    watched_as: ClassVar[str | None] = "tracking_error"
    tracks: ClassVar[bool] = True

    max_tracking_error: float | None = Field(
        default=None,
        ge=1e-4,
        le=0.5,
        description="The most forecast tracking error against the `benchmark`, as a yearly fraction. See "
        "docs/benchmark.md#limits-against-it.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.max_tracking_error is not None
        benchmark = universe.against
        yield TrackingCap(
            self._name,
            benchmark.own_risk,
            benchmark.covariances[benchmark.own],
            benchmark.tracking_error,
            self.max_tracking_error,
        )

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        assert self.max_tracking_error is not None
        forecast = universe.against.tracking_error(weights)
        yield Measure(self._name, "forecast tracking error", forecast, None, self.max_tracking_error)

    @property
    def _name(self) -> str:
        return f"max_tracking_error {self.max_tracking_error:g}"


class MaxActiveWeight(Active):
    """A locked position is exempt, and so is a member that cannot be held: no other trade would help."""

    watched_as: ClassVar[str | None] = "active_weight"
    watches_unheld: ClassVar[bool] = True

    max_active_weight: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="How far a ticker's weight may be above or below its weight in the `benchmark`, as a "
        "fraction of the portfolio. A member that is larger than this must be held. See "
        "docs/benchmark.md#limits-against-it.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        assert self.max_active_weight is not None
        neutral = np.array([universe.against.by_ticker[ticker] for ticker in universe.tickers])
        yield Box(self._name, neutral - self.max_active_weight, neutral + self.max_active_weight)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        cap, members = self.max_active_weight, universe.against.by_ticker
        assert cap is not None
        active = weights - np.fromiter(map(members.__getitem__, universe.tickers), float)
        yield Measure(self._name, "the active weight", active, -cap, cap, universe.unlocked)

    def notes(self, universe: Universe) -> Iterator[str]:
        cap, members, eligible = self.max_active_weight, universe.against.by_ticker, set(universe.tickers)
        assert cap is not None
        if large := [name for name, weight in members.items() if weight > cap and name not in eligible]:
            large.sort(key=members.__getitem__, reverse=True)
            names = first_few([f"{name} ({members[name]:.2%})" for name in large])
            yield f"{self._name} is not met for members of the benchmark that cannot be held: {names}."

    @property
    def _name(self) -> str:
        return f"max_active_weight {self.max_active_weight:g}"


class ActiveGroupBounds(Active):
    """A group's weight in the benchmark counts all its members, also those that cannot be held."""

    watched_as: ClassVar[str | None] = "active_group"

    active_group_bounds: Annotated[dict[str, Interval], BeforeValidator(qualified)] = Field(
        default_factory=dict,
        description="The range of a group's weight less its weight in the `benchmark`, as `{ Energy = "
        "[-0.05, 0.05] }`. Members that you cannot hold count in the benchmark's weight. See "
        "docs/benchmark.md#limits-against-it.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        members = universe.against.by_ticker
        sizes = np.fromiter(members.values(), float)
        for group, (name, (low, high)) in self._bounds(universe).items():
            neutral = float(sizes @ group.among(list(members))) - universe.held_outside(group)
            loadings = group.among(universe.tickers).astype(float)
            yield Band(f"active_group_bounds for {name}", loadings, neutral + low, neutral + high)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        by_ticker = universe.positions(weights)
        for group, (name, ends) in self._bounds(universe).items():
            active = group.total(by_ticker) - group.total(universe.against.by_ticker)
            yield Measure(f"active_group_bounds for {name}", f"the active weight of {name}", active, *ends)

    def notes(self, universe: Universe) -> Iterator[str]:
        known, bounds = universe.directory, self._bounds(universe)
        members = [ticker for ticker, weight in universe.against.by_ticker.items() if weight]
        for name, _ in bounds.values():
            yield from known.doubts_about(name)
        for grouping in dict.fromkeys(group.grouping for group in bounds):
            labels = known.grouping(grouping).labels(members)
            if lacking := [ticker for ticker, label in zip(members, labels, strict=True) if not label]:
                yield (
                    "active_group_bounds counts in no group the members of the benchmark that have none: "
                    f"{first_few(lacking)}."
                )

    def sizes(self) -> Mapping[str, Iterable[float]]:
        return {f"active_group_bounds.{group}": ends for group, ends in self.active_group_bounds.items()}

    def limited_groups(self, known: Directory) -> Iterable[Named]:
        with names_of("active_group_bounds"):
            return known.by_group(self.active_group_bounds)

    def _bounds(self, universe: Universe) -> dict[Named, tuple[str, tuple[float, float]]]:
        """A default also covers a group that only the benchmark holds."""
        members = (ticker for ticker, weight in universe.against.by_ticker.items() if weight)
        with names_of("active_group_bounds"):
            return universe.directory.by_group(self.active_group_bounds, {*universe.tickers, *members})
