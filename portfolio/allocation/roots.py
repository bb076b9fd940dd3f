"""The one-dimensional search that maximum Sharpe, bounded parity and the risk target share."""

import math
from collections.abc import Callable
from functools import cache

_TOLERANCE = 1e-11
_MOST_STRIDES = 24
_LONGEST_LEAP = math.log(3)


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
