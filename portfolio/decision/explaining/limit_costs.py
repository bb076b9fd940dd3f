"""What each binding limit costs: the decision is made again without it."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from portfolio.accounting.ledger import turnover
from portfolio.allocation import Allocation, Universe
from portfolio.allocation.allocator import allocate_by
from portfolio.allocation.constraints import Constraint
from portfolio.allocation.constraints.exposures import GrossExposure, NetExposure
from portfolio.allocation.constraints.risk_target import RiskTarget
from portfolio.allocation.constraints.trading import Locks
from portfolio.allocation.limits import Row
from portfolio.allocation.measure import Measure
from portfolio.allocation.methods.downside import Downside
from portfolio.allocation.methods.max_return import RISK_TARGET_NOT_REACHED, MaxReturn
from portfolio.allocation.policy import Policy
from portfolio.decision.decide import decide
from portfolio.decision.fitting import Fitter
from portfolio.decision.result import Decision
from portfolio.errors import RebalancerError
from portfolio.reasons import LimitCost
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector

_WORDS = {
    "forecast_risk": "forecast risk",
    "predicted_risk": "in-sample risk",
    "downside_risk": "the objective's daily risk",
    "forecast_tracking_error": "tracking error",
    "expected_return": "expected return",
    "turnover": "turnover",
}
_LEAST_SHOWN, _TOLERANCE = 5e-5, 1e-8
# Without any limit on their sum, weights have no scale.
_MORE_NET = 0.01
_MORE_RISK = 0.01
NO_TIME = "There was no time to solve without it."
_MOST_FOR_SCENARIOS = 200
# The parts of each of these limits imply one another, so they are lifted together.
_LIFTED_WHOLE = ("group_neutral", "ucits")


class Stop(NamedTuple):
    """A limit at which a ticker's target stands, and whether its drifted weight lay outside."""

    limit: str
    was_breached: bool


def limits_by_ticker(decision: Decision) -> dict[int, Stop]:
    """By column of the history."""
    allocation, stops = decision.allocation, {}
    held = decision.current[decision.columns]
    for measure in allocation.measures:
        if not isinstance(measure.value, np.ndarray):
            continue
        drifted = {"the weight": held, "the size": np.abs(held)}.get(measure.quantity)
        outside = np.zeros(len(held), dtype=bool)
        if drifted is not None:
            outside = measure._replace(value=drifted).outside(_TOLERANCE) & (held != 0)
        for index in np.flatnonzero(measure.pressing(allocation.limits.invested)).tolist():
            column = int(decision.columns[index])
            if outside[index] or column not in stops:
                stops[column] = Stop(measure.limit, bool(outside[index]))
    return stops


def limit_costs(decision: Decision, fitter: Fitter, deadline: float) -> list[LimitCost]:
    costs, base, binding, limits = [], None, _binding(decision), decision.allocation.limits
    # A limit that closes a position binds although no weight stands at it, and only a solve can tell.
    choices = [*map(_name, filter(None, [limits.least_size, limits.large_cap]))]
    for limit in dict.fromkeys([*binding, *choices, *["max_holdings"] * bool(limits.max_holdings)]):
        tickers = binding.get(limit, [])
        if time.monotonic() > deadline or (deadline < math.inf and _would_take_minutes(decision, limit)):
            costs.append(LimitCost(limit, tickers, NO_TIME))
            continue
        try:
            lifted = _Lifted(decision, fitter, limit)
            # Bands stop a trade short of the targets that the limits shaped.
            base = base or (decision if decision.aim is None else _Lifted(decision, fitter, None).decision)
        except RebalancerError as error:
            costs.append(LimitCost(limit, tickers, f"There is no answer without it. {error}"))
            continue
        within, without = lifted.figures(base), lifted.figures(lifted.decision)
        figures = {
            name: (value, without[name])
            for name, value in within.items()
            if math.isfinite(value + without[name])
        }
        moved = turnover(base.targets, lifted.decision.targets)
        if limit in binding or moved >= _LEAST_SHOWN:
            costs.append(LimitCost(limit, tickers, _in_words(lifted.how, figures, moved), figures, moved))
    return sorted(costs, key=lambda cost: -(cost.moved or 0.0))


def _would_take_minutes(decision: Decision, limit: str) -> bool:
    """A solve cannot be stopped, and one on the window's days is quick only while few tickers are held."""
    on_days = isinstance(decision.strategy.policy.method, Downside) or bool(decision.allocation.limits.curves)
    lets_all_in = decision.strategy.terms.long_only and limit.startswith(f"{decision.strategy.mandate} (")
    return on_days and lets_all_in and len(decision.columns) > _MOST_FOR_SCENARIOS


def _binding(decision: Decision) -> dict[str, list[str]]:
    """The tickers at each binding limit. Every equality binds, but the sum of the weights is left out."""
    allocation, found = decision.allocation, dict[str, list[str]]()
    tickers, invested = allocation.limits.tickers, allocation.limits.invested
    for measure in allocation.measures:
        if isinstance(measure.value, np.ndarray):
            if names := [tickers[index] for index in np.flatnonzero(measure.pressing(invested)).tolist()]:
                found[_name(measure)] = list(dict.fromkeys([*found.get(_name(measure), ()), *names]))
        elif measure.binding(tickers, invested) or (
            measure.low == measure.high and not measure.limit.startswith(("weights that sum", "net_band"))
        ):
            found.setdefault(_name(measure), [])
    # Its search may stop further short of the target than a measure counts as touching it.
    aims_at_it = isinstance(decision.strategy.policy.method, MaxReturn)
    is_at_target = invested < 1 or (aims_at_it and RISK_TARGET_NOT_REACHED not in allocation.fallbacks)
    return found | ({"risk_target": []} if is_at_target else {})


def _name(part: Any) -> str:
    """The limit that a measure or a row belongs to."""
    name = part.limit if isinstance(part, Measure) else getattr(part, "name", "")
    return next((whole for whole in _LIFTED_WHOLE if name.startswith(f"{whole} ")), name)


class _Lifted:
    """The decision without one limit."""

    def __init__(self, decision: Decision, fitter: Fitter, limit: str | None) -> None:
        self._limit, self.how = limit, "Without it"
        self.decision = decide(
            decision.market,
            decision.day,
            decision.strategy,
            decision.current,
            fitter=fitter,
            warm=decision.targets,
            allocator=self._allocate,
        )

    def figures(self, decision: Decision) -> dict[str, float]:
        universe, method = self._universe, decision.strategy.policy.method
        weights = decision.targets[decision.columns]
        figures = {"forecast_risk": decision.forecast_risk}
        if isinstance(method, Downside):
            figures["downside_risk"] = method.risk(universe, weights)
        elif method.fits_the_past:
            figures["predicted_risk"] = decision.predicted_risk
        if decision.forecast_tracking_error is not None:
            figures["forecast_tracking_error"] = decision.forecast_tracking_error
        if universe.expected is not None:
            daily = float(universe.excess_returns @ weights) + universe.daily_risk_free
            figures["expected_return"] = daily * universe.year_days
        if not decision.first_purchase:
            figures["turnover"] = decision.turnover
        return {name: float(value) for name, value in figures.items()}

    def _allocate(self, strategy: Strategy, universe: Universe, warm: Vector | None) -> Allocation:
        self._universe = universe
        policy = strategy.policy.on(universe)
        if self._limit == Locks.limit:
            universe = replace(universe, locked=None)
        elif self._limit == "risk_target" and isinstance(policy.method, MaxReturn):
            self.how, policy = "With it a point higher", _with_more_risk(policy)
        else:
            policy = replace(policy, constraints=tuple(self._others(policy, universe)))
        return allocate_by(policy, universe, warm)

    def _others(self, policy: Policy, universe: Universe) -> Iterator[Constraint]:
        weights = np.full(len(universe.tickers), 1 / len(universe.tickers))
        for constraint in policy.constraints:
            names = set(map(_name, constraint.measure(universe, weights)))
            if self._limit not in names:
                yield constraint
            elif isinstance(constraint, GrossExposure):
                yield constraint.model_copy(update={"max_gross": math.inf})
            elif isinstance(constraint, NetExposure):
                self.how, (low, high) = "With it a point wider", constraint.ends
                yield constraint.model_copy(update={"net_band": (low - _MORE_NET, high + _MORE_NET)})
            elif len(names) > 1:
                yield _AllBut.model_construct(whole=constraint, lifted=self._limit)


def _with_more_risk(policy: Policy) -> Policy:
    """An objective that aims at the risk target has no answer without one."""
    higher = {"risk_target": (policy.risk_target or 0.0) + _MORE_RISK}
    constraints = [
        each.model_copy(update=higher) if isinstance(each, RiskTarget) else each
        for each in policy.constraints
    ]
    return replace(policy, method=policy.method.model_copy(update=higher), constraints=tuple(constraints))


class _AllBut(Constraint):
    """A limit of many parts, such as one for each group, without one of them."""

    whole: Constraint
    lifted: str

    def rows(self, universe: Universe) -> Iterator[Row]:
        return (row for row in self.whole.rows(universe) if _name(row) != self.lifted)

    def measure(self, universe: Universe, weights: Vector) -> Iterator[Measure]:
        return (each for each in self.whole.measure(universe, weights) if _name(each) != self.lifted)


def _in_words(how: str, figures: dict[str, tuple[float, float]], moved: float) -> str:
    if moved < _LEAST_SHOWN:
        return f"Nothing. {how}, the targets would be the same."
    changed = [
        f"{_WORDS[name]} {without:z.2%} instead of {within:z.2%}"
        for name, (within, without) in figures.items()
        if round(without, 4) != round(within, 4)
    ]
    return f"{how}, {moved:.2%} of the portfolio would move" + (
        f": {', '.join(changed)}." if changed else "."
    )
