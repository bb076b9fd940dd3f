"""Gregnanin et al.'s matrices, built from how tightly each asset is clustered in a graph of similarities."""

from typing import Annotated

import numpy as np
from pydantic import Field

from portfolio.covariance.gaps import refuse_assets
from portfolio.covariance.model import ONE_FACTOR_SHRINKAGE, Estimate
from portfolio.covariance.signatures import lead_lag_signatures
from portfolio.covariance.window import Window, gram
from portfolio.units import Matrix, Vector

_THETA = "The standard errors that a pair's similarity must reach for the graph to join the pair."
Theta = Annotated[float, Field(ge=0, allow_inf_nan=False, description=_THETA)]
Level = Annotated[int, Field(ge=1, le=8, description="The depth at which each path's signature is cut off.")]


def network(window: Window, *, theta: Theta = 1.96) -> Estimate:
    """Penalises assets that are tightly clustered in the graph of significant correlations."""
    return _estimate(window, correlation_graph(window, theta=theta))


def signature(window: Window, *, level: Level = 5, theta: Theta = 1.96) -> Estimate:
    """Penalises assets that are tightly clustered in the graph of path-signature similarities."""
    return _estimate(window, signature_graph(window, level=level, theta=theta))


def correlation_graph(window: Window, *, theta: float) -> Matrix:
    return _filtered(np.abs(window.correlation), theta, window.days)


def signature_graph(window: Window, *, level: int, theta: float) -> Matrix:
    from scipy.spatial.distance import pdist, squareform

    refuse_assets((window.returns <= -1).any(axis=0), "a loss of 100% or more, which has no log-return")
    signatures = np.ascontiguousarray(lead_lag_signatures(np.log1p(window.returns), level))
    return _filtered(squareform(1 / (1 + pdist(signatures))), theta, window.days)


def clustering_coefficients(adjacency: Matrix) -> Vector:
    """Onnela's coefficient: the mean, over pairs of neighbours, of their triangle's geometric mean weight."""
    if not adjacency.any():
        return np.zeros(len(adjacency))
    roots = np.cbrt(adjacency / adjacency.max())
    degrees = np.count_nonzero(adjacency, axis=1)
    return np.vecdot(gram(roots), roots) / np.maximum(degrees * (degrees - 1), 1)


def _filtered(similarity: Matrix, theta: float, days: int) -> Matrix:
    adjacency = similarity * (similarity >= np.tanh(theta / np.sqrt(days - 3)))
    np.fill_diagonal(adjacency, 0.0)
    return adjacency


def _estimate(window: Window, adjacency: Matrix) -> Estimate:
    """H = ΔCΔ times the covariance's trace, which cancels the denominator of Δ."""
    loadings = clustering_coefficients(adjacency) * window.volatilities
    matrix = np.outer(loadings, loadings)
    np.fill_diagonal(matrix, window.volatilities**2)
    density = np.count_nonzero(adjacency) / max(window.assets * (window.assets - 1), 1)
    note = f"The asset graph keeps {density:.1%} of its possible edges."
    return Estimate(matrix, ONE_FACTOR_SHRINKAGE, covariance=window.covariance, notes=(note,))
