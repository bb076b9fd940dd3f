"""The sample covariance, with days weighted equally or by their age."""

from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field

from portfolio.covariance.model import Estimate
from portfolio.covariance.window import Window, gram
from portfolio.units import Vector

HalfLife = Annotated[
    float,
    Field(
        ge=1, allow_inf_nan=False, description="The trading days after which a return counts half as much."
    ),
]


def sample(window: Window) -> Estimate:
    """The sample covariance; singular unless there are more days than assets."""
    return Estimate(window.covariance, shrinkage=0.0, semidefinite=True)


def ewma(window: Window, *, half_life: HalfLife = 60) -> Estimate:
    """The sample covariance with weights that halve every `half_life` trading days."""
    weights = decaying_weights(window.days, half_life)
    deviations = (window.returns - weights @ window.returns) * np.sqrt(weights)[:, None]
    concentration = float(weights @ weights)
    return Estimate(
        gram(deviations, 1 / (1 - concentration)), shrinkage=0.0, effective_days=1 / concentration
    )


@lru_cache(maxsize=64)
def decaying_weights(days: int, half_life: float) -> Vector:
    """Weights that sum to 1, oldest day first."""
    weights = np.exp2(np.arange(1 - days, 1) / half_life)
    weights /= weights.sum()
    weights.flags.writeable = False
    return weights
