"""Chooses a penalty's strength by how its portfolios fare on days that their matrix never saw."""

import math
from dataclasses import replace

import numpy as np

from portfolio.allocation.penalties.path import PenaltyPath, penalty_ladder
from portfolio.allocation.penalties.penalty import Penalty
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.universe import Universe
from portfolio.covariance import as_risk_model
from portfolio.errors import DataError
from portfolio.units import Matrix

HELD_OUT_SHARE = 0.2
_FEWEST_HELD_OUT = 4


def held_out_strength(problem: Problem, penalty: Penalty, universe: Universe, record: Record) -> float:
    """The rung with the best unpenalised objective on the last fifth of the window."""
    assert universe.returns is not None, "auto needs the window"
    assert universe.refit is not None, "auto needs the estimator"
    days = round(HELD_OUT_SHARE * len(universe.returns))
    if days < _FEWEST_HELD_OUT:
        raise DataError(
            f'Strength "auto" holds out a fifth of the window, and {len(universe.returns)} days are too few. '
            "Lengthen window, or give strength a number."
        )
    later = _centred(universe.returns[-days:])
    # The current weights were fitted to the held-out days, so staying near them would flatter every rung.
    untethered = replace(problem.limits, max_traded=math.inf)
    earlier = Problem(as_risk_model(universe.refit(universe.returns[:-days])), untethered, problem.linear)
    path = PenaltyPath(earlier, penalty, record)
    scores = {}
    for strength in penalty_ladder(penalty.name):
        weights = path.at(strength)
        if not weights.any():
            break
        scores[strength] = np.mean((later @ weights) ** 2) / 2 + np.sum(problem.linear * weights)
    if not scores:
        return 0.0
    best = min(scores.values())
    return next(strength for strength, score in scores.items() if score <= best + 1e-9 * abs(best))


def _centred(returns: Matrix) -> Matrix:
    """A missing return is taken to be that day's average, and a day with no return at all is dropped."""
    returns = returns[np.isfinite(returns).any(axis=1)]
    filled = np.where(np.isfinite(returns), returns, np.nanmean(returns, axis=1, keepdims=True))
    return filled - filled.mean(axis=0)
