"""The least risk that a date's limits allow, at evenly spaced levels of expected return."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from portfolio.allocation.allocator import allocate_by, limits_of
from portfolio.allocation.constraints import Constraint
from portfolio.allocation.constraints.risk_target import RiskTarget
from portfolio.allocation.costs import Cost
from portfolio.allocation.limits import Band, Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.methods import Method
from portfolio.allocation.methods.downside import Downside
from portfolio.allocation.methods.variance import least_variance
from portfolio.allocation.policy import Policy
from portfolio.allocation.result import Allocation
from portfolio.allocation.solvers.linear import cheapest, is_feasible
from portfolio.allocation.universe import Universe
from portfolio.errors import InfeasibleError, SolverError
from portfolio.units import Vector

# As shares of the largest expected return of a ticker.
_NO_GAIN = 1e-9
_HALVINGS = 10


class ReturnFloor(Constraint):
    """`least` is a daily excess return."""

    least: float

    def rows(self, universe: Universe) -> Iterator[Row]:
        unit = _unit(universe)
        yield Band("expected return", universe.excess_returns / unit, self.least / unit, math.inf)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        yearly = universe.year_days * float(universe.excess_returns @ weights)
        yield Measure("expected return", "excess return", yearly, universe.year_days * self.least, math.inf)


@dataclass(frozen=True)
class FrontierPoints:
    """`points` are checked, and run from the least risk to the highest return."""

    universe: Universe
    points: list[Allocation]
    notes: list[str]


def trace_frontier(policy: Policy, universe: Universe, count: int, reach: float) -> FrontierPoints:
    """`reach` is a daily excess return that the curve should pass where no limit ends it."""
    notes = []
    if policy.risk_target is not None:
        notes.append("The frontier is that of the invested part: risk_target may then hold cash beside it.")
    policy = replace(
        policy,
        method=_least_risk(policy),
        constraints=tuple(each for each in policy.constraints if not isinstance(each, RiskTarget)),
        cost=Cost.model_construct(),
    ).on(universe)
    excess, limits = universe.excess_returns, limits_of(policy, universe)
    if limits.admits(0 * excess):
        first = Allocation(0 * excess, (), (), None, limits)
    else:
        first = allocate_by(policy, universe)
    notes += first.notes
    # If drift made the turnover cap give way, these are the limits as they then stood.
    limits, lowest = first.limits, float(excess @ first.weights)

    def point(least: float, warm: Vector) -> Allocation | None:
        floored = replace(policy, constraints=(*policy.constraints, ReturnFloor.model_construct(least=least)))
        try:
            found = allocate_by(floored, universe, warm)
        except (InfeasibleError, SolverError):
            return None
        return found if found.limits.max_traded <= limits.max_traded + 1e-9 else None

    richest = cheapest(limits, -excess)
    if richest is not None:
        highest = float(excess @ richest)
    elif is_feasible(limits):
        highest = lowest + max(_unit(universe), 1.5 * (reach - lowest))
        notes.append("Nothing limits leverage, so the frontier goes on beyond its last point. Set max_gross.")
    else:
        # A cap on trades holds the first point short of the other limits.
        highest = lowest
    if highest - lowest <= _NO_GAIN * _unit(universe):
        return FrontierPoints(
            universe, [first], [*notes, "No allowed portfolio is expected to earn more than this one."]
        )

    last = point(highest, first.weights if richest is None else richest)
    if last is None:
        # Limits of the either-or kind, or rounding, keep it from what the others allow.
        highest, last = _highest_reached(point, lowest, highest, first, limits.is_convex)
    points = [first]
    for least in np.linspace(lowest, highest, count)[1:-1].tolist() if last is not first else ():
        if found := point(least, points[-1].weights):
            points.append(found)
        else:
            notes.append(f"No weights were found for an excess return of {universe.year_days * least:.2%}.")
    if not limits.is_convex:
        notes.append("Under limits on the count or the size of positions, points are near the least risk.")
    return FrontierPoints(universe, points + [last] * (last is not first), notes)


def _highest_reached(
    point: Callable[[float, Vector], Allocation | None],
    low: float,
    high: float,
    best: Allocation,
    is_convex: bool,
) -> tuple[float, Allocation]:
    for shortfall in (1e-9, 1e-7, 1e-5) if is_convex else ():
        if found := point(least := high - shortfall * (high - low), best.weights):
            return least, found
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if found := point(middle, best.weights):
            low, best = middle, found
        else:
            high = middle
    return low, best


def _least_risk(policy: Policy) -> Method:
    method = policy.method
    if isinstance(method, Downside):
        return method.model_copy(update={"risk_aversion": None})
    return least_variance(policy)


def _unit(universe: Universe) -> float:
    return float(np.abs(universe.excess_returns).max()) or 1.0
