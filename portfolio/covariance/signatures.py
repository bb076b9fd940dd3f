"""Truncated signatures of each asset's lead-lag path."""

from importlib.util import find_spec

import numpy as np

from portfolio.units import Matrix

# iisignature takes one path at a time; from about this many assets, stepping all of them at once is faster.
_MANY_ASSETS = 100


def lead_lag_signatures(series: Matrix, level: int) -> Matrix:
    """One row an asset: levels 1 to `level` of the path whose lead, then lag, steps to each next value."""
    if series.shape[1] < _MANY_ASSETS and find_spec("iisignature"):
        return signatures_by_iisignature(series, level)
    return signatures_by_numpy(series, level)


def signatures_by_iisignature(series: Matrix, level: int) -> Matrix:
    import iisignature

    doubled = np.repeat(series.T, 2, axis=1)
    return iisignature.sig(np.stack([doubled[:, 1:], doubled[:, :-1]], axis=2), level)


def signatures_by_numpy(series: Matrix, level: int) -> Matrix:
    """Chen's identity for all assets at once. A step along one axis only adds that axis's letter to words."""
    assets = series.shape[1]
    # Word w of length k is row 2ᵏ + w, so appending a letter takes row r to row 2r + letter.
    words = np.zeros((2 ** (level + 1), assets))
    words[1] = 1.0
    orders = np.arange(1, level + 1)[:, None]
    for step in np.diff(series, axis=0):
        fractions = step / orders
        for axis in (0, 1):
            term = words[1 : 2**level]
            for order, fraction in enumerate(fractions, start=1):
                term = term[: 2 ** (level + 1 - order) - 1] * fraction
                words[2**order + axis * (2**order - 1) :: 2**order] += term
    return words[2:].T
