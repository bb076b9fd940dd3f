"""Array types and the one convention for annualising."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

TRADING_DAYS = 252
BASIS_POINT = 1e-4


def annual_risk(daily_variance: float) -> float:
    """Annualised standard deviation as a fraction: √(252 · daily variance)."""
    return float((TRADING_DAYS * max(daily_variance, 0.0)) ** 0.5)
