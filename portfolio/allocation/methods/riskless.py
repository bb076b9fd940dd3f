"""Where an objective would give a riskless asset everything, it gets only what the limits demand."""

import numpy as np

from portfolio.allocation.limits import SLACK
from portfolio.allocation.methods.method import Task
from portfolio.allocation.solvers import solve
from portfolio.allocation.solvers.problem import Problem
from portfolio.allocation.solvers.riskless import pinned
from portfolio.covariance import FactorRisk
from portfolio.units import Mask, Vector


def set_riskless_aside(
    task: Task, objective: str, unwanted: Mask | None = None
) -> tuple[Task, Mask, Vector | None]:
    """The task with riskless weights fixed, a mask of those, and the answer if they leave nothing over.

    `unwanted` assets are set aside with them.
    """
    riskless = task.universe.risk_model.diagonal() == 0
    aside = riskless if unwanted is None else riskless | unwanted
    if not np.count_nonzero(aside):
        return task, aside, None
    least = solve(Problem(FactorRisk.uncorrelated(aside.astype(float)), task.limits), None, task.record)
    if np.count_nonzero(riskless):
        task.record.notes.append(
            f"Riskless assets get only what the limits demand under {objective}: "
            f"{task.limits.name_some(riskless)}. Use bounds to hold more."
        )
    nothing_over = aside.all() or (np.abs(least[~aside]).sum() <= SLACK < 1 - SLACK <= least.sum())
    return task._replace(limits=pinned(task.limits, aside, least)), aside, least if nothing_over else None
