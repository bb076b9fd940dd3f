"""Value at risk and expected shortfall: the forecast gives their size, and the weights' own past their shape.

Each past day's return is divided by the volatility of the days before it. What is left are the surprises,
whose tails are fat in calm and in storm alike. docs/risk.md says how often the result was exceeded.
"""

import math
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from portfolio.research.risk.positions import Positions
from portfolio.research.risk.result import TailLoss
from portfolio.units import Vector

HORIZON_DAYS, CONFIDENCES = (1, 10), (0.95, 0.99)
_HALF_LIFE, _FIRST_DAYS = 15, 20
# A short window has too few bad days of its own, so it is pooled with this many of a Student's t.
_USUAL_DAYS, _USUAL_FREEDOM = 500, 4


def tail_losses(positions: Positions) -> list[TailLoss]:
    losses = np.sort(-np.concatenate((surprises(positions.record), _usual_surprises())))[::-1]
    found = []
    for days in HORIZON_DAYS:
        size = positions.forecast(days) * math.sqrt(days / positions.market.year_days)
        for confidence in CONFIDENCES:
            worst = size * losses[: round((1 - confidence) * len(losses))]
            found.append(TailLoss(days, confidence, float(worst[-1]), float(worst.mean())))
    return found


def surprises(record: Vector) -> Vector:
    record = record - record.mean()
    variances = pd.Series(record**2).ewm(halflife=_HALF_LIFE).mean().to_numpy()
    # After a spell of stale prices the least move would look like a crash.
    variances = 0.9 * variances + 0.1 * record.var()
    if not variances.all():
        return record[:0]
    return record[_FIRST_DAYS:] / np.sqrt(variances[_FIRST_DAYS - 1 : -1])


@cache
def _usual_surprises() -> Vector:
    chances = (np.arange(_USUAL_DAYS) + 0.5) / _USUAL_DAYS
    return stdtrit(_USUAL_FREEDOM, chances) * math.sqrt(1 - 2 / _USUAL_FREEDOM)
