"""Limits on what a portfolio is exposed to: styles, the user's characteristics, and all groups at once."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from portfolio.allocation.constraints.constraint import Constraint, unit_of
from portfolio.allocation.feature import Interval
from portfolio.allocation.limits import Band, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.universe import Universe
from portfolio.covariance.factors.source import given_exposures, style_scores
from portfolio.covariance.factors.styles import LIQUIDITY, SIZE
from portfolio.errors import InputError
from portfolio.market.directory import Directory, Grouping, Named, names_of
from portfolio.units import Mask, Vector
from portfolio.validation import suggest
from portfolio.wording import first_few

_NEEDS = {LIQUIDITY: "volumes: use price files that have them, or set `volume`", SIZE: "`market_caps`"}


class ExposureBounds(Constraint):
    """An exposure is Σ weight · characteristic: a style's score, or a number of the user's as written."""

    watched_as: ClassVar[str | None] = "exposure"

    exposure_bounds: dict[str, Interval] = Field(
        default_factory=dict,
        description="The range of the exposure to a style or to a characteristic of your own, as `{ "
        "momentum = [-0.1, 0.1] }`. A style counts in standard deviations, and your own in the "
        "units that you gave. See docs/factors.md#limits-on-exposures.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        for name, values in self._characteristics(universe).items():
            unit, (low, high) = unit_of(values), self.exposure_bounds[name]
            yield Band(f"exposure_bounds for {name}", values / unit, low / unit, high / unit)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        for name, values in self._characteristics(universe).items():
            # The check's tolerance is for numbers near 1, and a characteristic may be in millions.
            unit = max(unit_of(values), 1.0)
            total, (low, high) = math.fsum((values * weights).tolist()), self.exposure_bounds[name]
            quantity = f"the exposure to {name}{f', in units of {unit:g},' * (unit != 1)}"
            yield Measure(f"exposure_bounds for {name}", quantity, total / unit, low / unit, high / unit)

    def require_among(self, known: Collection[str]) -> None:
        for name in (name for name in self.exposure_bounds if name not in known):
            if name in _NEEDS:
                raise InputError(f"exposure_bounds: {name} needs {_NEEDS[name]}.")
            raise InputError(
                f"exposure_bounds: '{name}' is neither a style nor one of `exposures`. {suggest(name, known)}"
            )

    def _characteristics(self, universe: Universe) -> dict[str, Vector]:
        """Only a position that cannot be traded may lack a value, and it counts as 0."""
        if universe.view is None:
            raise InputError("exposure_bounds needs a view of the market. Use `optimize` or `backtest`.")
        known = given_exposures(universe.view)
        if not known.keys() >= self.exposure_bounds.keys():
            known = {**style_scores(universe.view), **known}
        self.require_among(known)
        return {name: np.nan_to_num(known[name]) for name in self.exposure_bounds}


class _Shares(NamedTuple):
    """Of one grouping: the neutral share of each group that has an eligible ticker, and those left out.

    members: a row for each group in `by_group`, which marks its tickers.
    """

    by_group: dict[Named, float]
    unfilled: list[str]
    members: Mask


_SHARES: WeakKeyDictionary[Universe, dict[object, list[_Shares]]] = WeakKeyDictionary()


class GroupNeutral(Constraint):
    """Each group holds its neutral share of the net exposure, which is nothing if that is 0.

    The share is the benchmark's, or without one, the group's share of the eligible tickers.
    """

    watched_as: ClassVar[str | None] = "group"

    group_neutral: bool | str | tuple[str, ...] = Field(
        False,
        description="Takes away every bet on a group. Give true for the first grouping, or name the "
        "groupings. See docs/factors.md#limits-on-exposures.",
    )

    def rows(self, universe: Universe) -> Iterator[Row]:
        for shares, _, members in self._shares(universe):
            grouped, all_outside = members.sum(axis=0), sum(map(universe.held_outside, shares))
            # The others settle the last group, and solvers do better without a row that repeats them.
            for (group, share), own in zip(shares.items(), members[:-1], strict=False):
                level = share * all_outside - universe.held_outside(group)
                yield Band(f"group_neutral for {group.label}", own - share * grouped, level, level)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        by_ticker = universe.positions(weights)
        for shares, *_ in self._shares(universe):
            totals = {group: group.total(by_ticker) for group in shares}
            net = math.fsum(totals.values())
            for group, total in totals.items():
                quantity = f"the weight of group {group.label} beyond its neutral one"
                yield Measure(f"group_neutral for {group.label}", quantity, total - shares[group] * net, 0, 0)

    def notes(self, universe: Universe) -> Iterator[str]:
        if unfilled := [label for each in self._shares(universe) for label in each.unfilled]:
            yield (
                f"group_neutral: the benchmark holds {first_few(unfilled, 5)}, where no ticker is eligible. "
                "The other groups take up that share."
            )

    def limited_groups(self, known: Directory) -> Iterable[Named]:
        return [group for grouping in self._groupings(known) for group in grouping.groups.values()]

    def _groupings(self, known: Directory) -> list[Grouping]:
        chosen = self.group_neutral
        names = chosen if isinstance(chosen, tuple) else [chosen if isinstance(chosen, str) else None]
        with names_of("group_neutral"):
            return list(dict.fromkeys(map(known.grouping, names)))

    def _shares(self, universe: Universe) -> list[_Shares]:
        known = _SHARES.setdefault(universe, {})
        if self.group_neutral not in known:
            known[self.group_neutral] = list(self._find_shares(universe))
        return known[self.group_neutral]

    def _find_shares(self, universe: Universe) -> Iterator[_Shares]:
        benchmark = None if universe.view is None else universe.view.benchmark_weights
        for grouping in self._groupings(universe.directory):
            members = grouping.places(universe.tickers) == np.arange(len(grouping.groups))[:, None]
            counts = dict(zip(grouping.groups.values(), members.sum(axis=1).tolist(), strict=True))
            sizes = {group: group.total(benchmark) for group in counts} if benchmark else counts
            filled = [group for group, count in counts.items() if count]
            whole = math.fsum(sizes[group] for group in filled)
            if filled and whole <= 0:
                raise InputError(
                    "group_neutral: no member of the benchmark is in an eligible ticker's group."
                )
            unfilled = [group.label for group, size in sizes.items() if size and group not in filled]
            yield _Shares(
                {group: sizes[group] / whole for group in filled}, unfilled, members[members.any(axis=1)]
            )
