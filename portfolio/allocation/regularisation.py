"""The regularisation path: one date's weights at many strengths of a penalty."""

from collections.abc import Sequence

import numpy as np

from portfolio.allocation.allocator import limits_of
from portfolio.allocation.check import check_weights
from portfolio.allocation.conflicts import explain_conflict
from portfolio.allocation.keys import AllocationSettings
from portfolio.allocation.methods import Task
from portfolio.allocation.methods.variance import MinVariance
from portfolio.allocation.penalties.path import PenaltyPath
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.universe import Universe
from portfolio.errors import InputError
from portfolio.units import Matrix


def penalty_path(settings: AllocationSettings, universe: Universe, strengths: Sequence[float]) -> Matrix:
    """One row for each strength: what `allocate` gives with it, or zeros where nothing would be held."""
    method = settings.policy.method
    if not isinstance(method, MinVariance) or method.penalty is None:
        raise InputError('A regularisation path needs a penalty, such as { name = "lq" }.')
    for key in ("max_holdings", "max_turnover", "risk_target", "min_position", "ucits"):
        if getattr(settings, key) is not AllocationSettings.model_fields[key].default:
            raise InputError(f"A regularisation path shows the penalty alone. Remove {key}.")
    if not all(0 <= strength < np.inf for strength in strengths):
        raise InputError("Each strength must be a number of at least 0.")
    policy, record = settings.policy.on(universe), Record()
    limits = limits_of(policy, universe)
    path = PenaltyPath(
        method.problem(Task(universe, limits, policy.cost, None, record)), method.penalty, record
    )
    try:
        rows = np.reshape([path.at(strength) for strength in strengths], (-1, len(universe.tickers)))
    except NoFeasibleWeightsError:
        raise explain_conflict(limits, universe.outside_gross) from None
    for weights in rows[rows.any(axis=1)]:
        check_weights(policy, universe, weights)
    return rows
