"""Assets whose return never changes, such as a money fund: cash that earns its return."""

import numpy as np

from portfolio.units import Mask, Matrix

# With fewer, nothing can be said of an asset's risk.
MIN_RETURNS = 4
# Daily returns within this range are one constant, as far as prices with six digits can show.
_ROUNDING = 5e-6
_PROBED_DAYS = 3


def riskless_assets(returns: Matrix) -> Mask:
    """The columns with enough known returns, all the same but for rounding."""
    # The last days rule out nearly every asset, so the whole window is seldom read.
    riskless = ~_varies(returns[-_PROBED_DAYS:])
    if np.count_nonzero(riskless):
        suspects = returns[:, riskless]
        riskless[riskless] = ~_varies(suspects) & (np.isfinite(suspects).sum(axis=0) >= MIN_RETURNS)
    return riskless


def _varies(returns: Matrix) -> Mask:
    return np.fmax.reduce(returns, initial=-np.inf) > np.fmin.reduce(returns, initial=np.inf) + _ROUNDING


def widened(matrix: Matrix, risky: Mask) -> Matrix:
    """A matrix over the risky assets, with a row and a column of zeros for each of the others."""
    whole = np.zeros((len(risky), len(risky)))
    whole[np.ix_(risky, risky)] = matrix
    return whole
