"""Meets `max_holdings` with the weakest penalty that does, and by choosing names outright where none does."""

import math
from dataclasses import replace

import numpy as np

from portfolio.allocation.penalties.path import MOST_RUNGS, PenaltyPath, penalty_ladder
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.linear import is_feasible, nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.units import Vector

_BISECTIONS = 6


def limit_holdings(path: PenaltyPath, most: int, weakest: float, record: Record) -> Vector:
    """Weights with at most `most` positions, at a strength of `weakest` or more."""
    record.penalty_strength = weakest
    crowded = path.at(weakest)
    if np.count_nonzero(crowded) <= most:
        return crowded
    weak = weakest
    ladder = [rung for rung in penalty_ladder(path.penalty.name, MOST_RUNGS) if rung > weakest]
    strong = next((rung for rung in ladder if np.count_nonzero(path.at(rung)) <= most), None)
    if strong is not None:
        weak, sparse = max(weakest, strong / 2), path.at(strong)
        for _ in range(_BISECTIONS):
            if np.count_nonzero(sparse) == most:
                break
            middle = (weak * strong) ** 0.5
            weights = path.at(middle)
            if np.count_nonzero(weights) <= most:
                strong, sparse = middle, weights
            else:
                weak = middle
        if sparse.any():
            record.penalty_strength = strong
            return sparse
    elif ladder:
        # Past the strength that closes all it can, a stronger penalty would only distort the weights.
        weak = min([weakest, *ladder], key=lambda strength: np.count_nonzero(path.at(strength)))
    record.penalty_strength = weak
    return _choose_names(path, weak, most, record)


def _choose_names(path: PenaltyPath, strength: float, most: int, record: Record) -> Vector:
    """Keeps the largest positions, or failing that the names that an integer programme finds room for."""
    limits, crowded = path.problem.limits, path.at(strength)
    closed = np.ones(len(crowded), bool)
    closed[np.lexsort([np.abs(crowded), limits.compulsory])[-most:]] = False
    if (closed & limits.compulsory).any() or not is_feasible(limits.closing(closed)):
        target = limits.current if limits.max_traded < math.inf else crowded
        nearest = nearest_feasible(replace(limits, max_traded=math.inf), target, most)
        if nearest is None:
            raise NoFeasibleWeightsError(math.inf)
        closed = nearest == 0
    record.notes.append(
        f"No strength of the penalty left {most} positions or fewer, so the rest were closed."
    )
    return PenaltyPath(replace(path.problem, limits=limits.closing(closed)), path.penalty, record).at(
        strength
    )
