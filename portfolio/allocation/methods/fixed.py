"""The user's own weights, bent only as far as the limits demand."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np

from portfolio.allocation.constraints import Constraint
from portfolio.allocation.constraints.exposures import NetExposure
from portfolio.allocation.limits import Box, Limits, NetBand, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.methods.method import Method, Task
from portfolio.allocation.nearest import keeping_the_sum, nearest_in_proportion
from portfolio.allocation.result import Record
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError, InputError
from portfolio.market.references.targets import ROUNDING, is_cash
from portfolio.units import Vector
from portfolio.wording import first_few

NO_WEIGHTS = "objective fixed needs `weights`, such as { SPY = 0.6, AGG = 0.4 } or the path of a file."
WEIGHTS_LEFT_IN_CASH = "weights_left_in_cash"
_NO_BORROWING = "weights that sum to at most 1"


class NoBorrowing(NetExposure):
    """Takes the place of a net exposure of 1, since given weights may leave cash."""

    @property
    def ends(self) -> tuple[float, float]:
        return 0.0 if self.terms.long_only else -1.0, 1.0

    def rows(self, universe: Universe) -> Iterator[Row]:
        (low, high), outside = self.ends, universe.outside_net
        yield NetBand(_NO_BORROWING, np.ones(len(universe.tickers)), low - outside, high - outside)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        borrowed = max(float(weights.sum()) + universe.outside_net - 1, 0.0)
        yield Measure(_NO_BORROWING, "borrowed cash", borrowed, 0.0, 0.0)


class Fixed(Method):
    """The share of a ticker that cannot be bought stays in cash: it never goes to the others."""

    is_given: ClassVar[bool] = True
    exclusive_keys: ClassVar[Mapping[str, str]] = {"max_holdings": ""}

    @property
    def invests_unforced(self) -> bool:
        return True

    def adapted(self, constraint: Constraint) -> Constraint:
        if type(constraint) is NetExposure and constraint.net_band is None and self.terms.net:
            return NoBorrowing.taken_from(constraint)
        return constraint

    def weights(self, task: Task) -> Vector:
        universe, limits, record = task.universe, task.limits, task.record
        given = None if universe.view is None else universe.view.known("weights")
        if given is None:
            raise InputError(NO_WEIGHTS)
        ideal = given.weights
        if given.others or ideal.sum() < 1 - ROUNDING:
            _note_cash(given.others, float(ideal.sum()) + 1 - self.terms.net, universe, record)
        if limits.locked is not None:
            ideal = np.where(limits.locked, limits.current, ideal)
            record.notes.append(f"{limits.name_some(limits.locked)} cannot be traded to the given weights.")
        if limits.admits(ideal):
            return ideal
        record.limits_broke("the given weights")
        weights = _nearest_with_the_same_cash(limits, ideal, record)
        if np.abs(weights).sum() < ROUNDING < np.abs(ideal).sum():
            names = "; ".join(limits.names)
            raise InfeasibleError(f"These limits leave nothing of the given weights: {names}. Loosen one.")
        return weights


def _note_cash(others: dict[str, float], invested: float, universe: Universe, record: Record) -> None:
    lacking = {
        name: size for name, size in others.items() if not is_cash(name) or name in universe.all_tickers
    }
    if lacking:
        names, share = first_few(lacking), sum(map(abs, lacking.values()))
        words = f"{names} cannot be bought, so {share:.2%} stays in cash."
        if min(lacking.values()) < 0:
            words = f"{names} cannot be traded, so {share:.2%} of gross exposure is left out."
        record.fall_back(WEIGHTS_LEFT_IN_CASH, words)
    if (rest := 1 - invested - sum(others.values())) > ROUNDING and universe.unlocked is None:
        record.notes.append(f"The weights leave {rest:.2%} in cash. An entry CASH confirms that.")


def _nearest_with_the_same_cash(limits: Limits, ideal: Vector, record: Record) -> Vector:
    """Cash changes only if nothing else meets the limits. A ticker without a weight is never added to."""
    ends = np.array([ideal, limits.current, limits.clip(ideal)])
    low = np.where(ideal < 0, -np.inf, np.where(ideal > 0, np.minimum(ends.min(axis=0), 0), ends.min(axis=0)))
    high = np.where(ideal > 0, np.inf, np.where(ideal < 0, np.maximum(ends.max(axis=0), 0), ends.max(axis=0)))
    limits = replace(limits, boxes=(*limits.boxes, Box("the sides of the given weights", low, high)))
    sizes = np.abs(np.where(ideal != 0, ideal, limits.current))
    return keeping_the_sum(
        float(ideal.sum()), limits, lambda within: nearest_in_proportion(within, ideal, sizes, record)
    )
