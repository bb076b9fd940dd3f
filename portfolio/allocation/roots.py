"""The one-dimensional searches that objectives and limits share."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

_TOLERANCE = 1e-11
_MOST_STRIDES = 24
_LONGEST_LEAP = math.log(3)
_MOST_SECANTS = 8


class Lead(NamedTuple):
    """The logarithm of a root, and how fast its gap rose with that."""

    point: float
    slope: float = 0.5


def follow(gap: Callable[[float], float], lead: Lead | None) -> Lead | None:
    """By secants, the zero of a rising `gap` that lies near the last; None if it is not soon found."""
    if lead is None:
        return None
    (point, slope), value = lead, gap(lead.point)
    for _ in range(_MOST_SECANTS):
        if value == 0:
            break
        step = min(max(-value / slope, -_LONGEST_LEAP), _LONGEST_LEAP)
        point, before, value = point + step, value, gap(point + step)
        slope = (value - before) / step
        # At so flat a slope, there is no root within reach.
        if value and slope * _MOST_SECANTS * _LONGEST_LEAP <= abs(value):
            return None
    return None if value else Lead(point, slope)


def find_root(gap: Callable[[float], float], guess: float, most_refinements: int = 100) -> float | None:
    """The positive x at which `gap`, negative below it and positive above, is zero; None if out of reach.

    `gap` should be a relative error. The first stride is the one that would be exact for gap = x/root - 1.
    """
    from scipy.optimize import brentq

    @cache
    def rounded(x: float) -> float:
        value = gap(x)
        return value if abs(value) > _TOLERANCE else 0.0

    near = guess
    for stride in range(_MOST_STRIDES):
        if rounded(near) == 0:
            return near
        leap = math.log(max(1 + rounded(near), 1e-3)) * 2**stride
        far = near / math.exp(min(max(leap, -_LONGEST_LEAP), _LONGEST_LEAP))
        if rounded(near) * rounded(far) < 0:
            return float(
                brentq(rounded, near, far, xtol=1e-300, rtol=1e-13, maxiter=most_refinements, disp=False)
            )
        near = far
    return None
