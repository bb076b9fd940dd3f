"""The search for the most that can be invested within a risk target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from portfolio.allocation.cash.scaling import (
    LEAST_INVESTED,
    share_invested,
    shrink_limits,
    with_free_cash,
)
from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.result import Allocation
from portfolio.allocation.roots import find_root
from portfolio.allocation.solvers.linear import highest_return
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError

_MOST_REFINEMENTS = 15
_NEAR_TARGET = 1e-8
# The forecast counts positions, so it jumps where one opens. Closing in on the jump would only find dust.
_NEAR_SHARE = 2e-3
_DUST_WEIGHT = 1e-5


class Trial(NamedTuple):
    """`excess` is the forecast risk over the target, less 1."""

    allocation: Allocation
    excess: float

    @property
    def invested(self) -> float:
        return self.allocation.limits.invested


@dataclass
class CashSearch:
    """Locks, floors and turnover do not scale, so each share tried is solved afresh."""

    target: float
    universe: Universe
    limits: Limits
    allocate_within: Callable[[Limits], Allocation]
    full: Allocation
    _trials: dict[float, Trial | None] = field(default_factory=dict, init=False)
    _least: float | None = field(default=None, init=False)

    def run(self) -> bool:
        """Whether the target held the portfolio back, as opposed to the turnover cap or nothing."""
        most = self._most_within_turnover() if self.full.exceeds_turnover_cap else 1.0
        if self._trial(most) is None:
            most = 1.0
        excess = self._gap(most)
        if excess > SLACK:
            find_root(lambda share: self._gap(share) if share < most else excess, most, _MOST_REFINEMENTS)
            if (best := self.best) and best.allocation.exceeds_turnover_cap:
                # The search stops near the target, which may be just past what the cap lets be sold.
                least_net = float(self.limits.current.sum()) - self.limits.max_traded
                self._trial(share_invested(self.limits, self.universe, least_net))
        return excess > SLACK

    @property
    def trials(self) -> list[Trial]:
        return [trial for trial in self._trials.values() if trial is not None]

    @property
    def best(self) -> Trial | None:
        """Of those within the target, one within the turnover cap; then the most invested, but for dust."""
        within = [trial for trial in self.trials if trial.excess <= SLACK]
        capped = [trial for trial in within if not trial.allocation.exceeds_turnover_cap]
        return max(
            capped or within,
            key=lambda trial: trial.invested - _NEAR_SHARE * self._has_dust(trial),
            default=None,
        )

    def _has_dust(self, trial: Trial) -> bool:
        sizes = np.abs(trial.allocation.weights[trial.allocation.weights != self.universe.held])
        return bool(((sizes > 0) & (sizes < _DUST_WEIGHT)).any())

    def _gap(self, invested: float) -> float:
        """What the root finder sees. A zero ends the search."""
        if self._is_close_enough():
            return 0.0
        least = self._least or LEAST_INVESTED
        if invested < least:
            return min(self._gap(least), 0.0)
        if trial := self._trial(invested):
            return trial.excess
        if self._least is None:
            self._least = self._least_for_floors()
        return self._gap(invested) if invested < self._least else -0.1

    def _is_close_enough(self) -> bool:
        if (best := self.best) is None:
            return False
        widths = [trial.invested / best.invested - 1 for trial in self.trials if trial.excess > SLACK]
        at_jump = any(0 < width < min(_NEAR_SHARE, -best.excess / 2) for width in widths)
        return at_jump or (best.excess > -_NEAR_TARGET and bool(widths))

    def _trial(self, invested: float) -> Trial | None:
        if invested not in self._trials:
            allocation = self.full if invested == 1 else self._allocate(invested)
            if allocation is None:
                self._trials[invested] = None
            else:
                self._trials[invested] = Trial(
                    allocation, self.universe.risk(allocation.weights) / self.target - 1
                )
        return self._trials[invested]

    def _allocate(self, invested: float) -> Allocation | None:
        """Caps shrink with the portfolio, to keep its shape, unless that breaks another limit."""
        most_net = invested * (self.limits.net.high + self.universe.outside_net) - self.universe.outside_net
        must_overtrade = self.limits.current.sum() - most_net > self.limits.max_traded + SLACK
        allocation = None
        for cap_scale in (1 / invested,) if must_overtrade else (1.0, 1 / invested):
            try:
                allocation = self.allocate_within(
                    shrink_limits(self.limits, self.universe, invested, cap_scale)
                )
            except (NoFeasibleWeightsError, InfeasibleError):
                continue
            if not allocation.exceeds_turnover_cap:
                break
        return allocation

    def _most_within_turnover(self) -> float:
        """Cash may be held, so putting it back to work is no reason to break the turnover cap."""
        held, cap = float(self.limits.current.sum()), self.limits.max_traded
        # Spending the whole cap on purchases, less a little for forced trades, usually spares a slow search.
        purchases = cap
        for _ in range(2):
            share = share_invested(self.limits, self.universe, held + purchases)
            if purchases < cap / 2 or share == LEAST_INVESTED or (trial := self._trial(share)) is None:
                break
            if not trial.allocation.exceeds_turnover_cap:
                return share
            del self._trials[share]
            purchases = min(purchases, float(trial.allocation.weights.sum()) - held)
            purchases -= self.limits.traded(trial.allocation.weights) - cap
        free = replace(with_free_cash(self.limits, self.universe), max_traded=cap)
        most_net = highest_return(free, self.limits.net.loadings)
        share = share_invested(self.limits, self.universe, most_net if math.isfinite(most_net) else held)
        return share if LEAST_INVESTED < share < 1 - SLACK else 1.0

    def _least_for_floors(self) -> float:
        loadings = self.limits.net.loadings
        least_net = -highest_return(with_free_cash(self.limits, self.universe), -loadings)
        share = share_invested(self.limits, self.universe, least_net)
        return share if share < 1 else LEAST_INVESTED
