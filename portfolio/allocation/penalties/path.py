"""The weights at any strength of a penalty."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from portfolio.allocation.limits import Band
from portfolio.allocation.penalties.penalty import Penalty
from portfolio.allocation.penalties.reweighting import ConcaveProblem
from portfolio.allocation.penalties.shapes import Logarithm, Power
from portfolio.allocation.result import Record
from portfolio.allocation.solvers import solve, within_curves
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError, Problem
from portfolio.allocation.solvers.tracking import within_tracking
from portfolio.covariance.risk_model import RidgedRisk
from portfolio.units import Vector

MOST_RUNGS = 18
_WEAKEST = {"l1": 2.5e-4, "l2": 1e-2, "lq": 1e-4, "log": 1e-5}


def penalty_ladder(name: str, rungs: int = 10) -> list[float]:
    """Strengths that double from one that barely matters. "auto" chooses among the first ten."""
    return [_WEAKEST[name] * 2.0**rung for rung in range(rungs)]


class PenaltyPath:
    """A concave penalty is raised rung by rung up a fixed ladder of doublings, from the unpenalised optimum.

    So the weights at a strength depend on neither an earlier date nor the other strengths asked for.
    """

    def __init__(
        self, problem: Problem, penalty: Penalty, record: Record, warm: Vector | None = None
    ) -> None:
        self.problem, self.penalty, self._record = problem, penalty, record
        self._latest = warm
        self._climbed: list[Vector] = []
        self._tangents: list[Band] = []

    def at(self, strength: float) -> Vector:
        if self.penalty.name in ("l1", "l2"):
            self._latest = solve(self._convex(strength), self._latest, self._record)
            return self._latest
        if not self._climbed:
            self._climbed.append(solve(self.problem, None, self._record))
        below = [rung for rung in penalty_ladder(self.penalty.name, MOST_RUNGS) if rung <= strength]
        for rung in below[len(self._climbed) - 1 :]:
            self._climbed.append(self._descend(rung, self._climbed[-1]))
        start = self._climbed[len(below)]
        return start if strength in (0, *below) else self._descend(strength, start)

    def _descend(self, strength: float, start: Vector) -> Vector:
        """The local minimum under a concave penalty that is reached from feasible weights."""
        shape = Power(self.penalty.q) if self.penalty.name == "lq" else Logarithm(self.penalty.phi)

        def descend(problem: Problem, latest: Vector | None) -> Vector:
            concave = ConcaveProblem(problem, shape, self._weight(strength))
            # What the latest descent closed may be needed to meet a new tangent.
            if latest is not None:
                with suppress(NoFeasibleWeightsError):
                    return concave.descend(latest, self._record)
            return concave.descend(start, self._record)

        def optimum(problem: Problem, _latest: Vector | None) -> Vector:
            if not problem.limits.curves:
                return descend(problem, None)
            return within_curves(problem, descend, None, self._tangents)

        if self.problem.limits.tracking is None:
            return optimum(self.problem, None)
        return within_tracking(self.problem, optimum, None, closest=partial(solve, record=self._record))

    def _weight(self, strength: float) -> float:
        # Halved, as the problem's risk term is.
        return strength * self.problem.average_variance / 2

    def _convex(self, strength: float) -> Problem:
        size, weight = len(self.problem.limits.current), self._weight(strength)
        if self.penalty.name == "l1":
            return self.problem.plus_holding_cost(np.full(size, weight))
        return replace(self.problem, risk=RidgedRisk(self.problem.risk, 2 * weight))
