"""Estimators that keep the strong directions of risk and smooth the rest."""

import numpy as np

from portfolio.covariance.model import ONE_FACTOR_SHRINKAGE, Estimate
from portfolio.covariance.window import Window, add_to_diagonal, gram, rescaled
from portfolio.units import Mask, Matrix, Vector

# Assets for each day, from which the days' own products are quicker to decompose.
_WIDE = 1.25
_ROUNDING = 1e-12


def single_index(window: Window) -> Estimate:
    """Covariances through the market alone, and sample variances."""
    return Estimate(single_index_matrix(window), ONE_FACTOR_SHRINKAGE)


def single_index_matrix(window: Window) -> Matrix:
    market = window.centred_market
    loadings = window.betas * np.sqrt(market @ market / (window.days - 1))
    matrix = np.outer(loadings, loadings)
    np.fill_diagonal(matrix, window.volatilities**2)
    return matrix


def rmt_zero(window: Window) -> Estimate:
    """Correlations without the eigenvalues that random-matrix theory puts down to noise."""
    eigenvalues, vectors, signal = _spectrum(window)
    correlation = _composed(eigenvalues[signal], vectors)
    np.fill_diagonal(correlation, 1.0)
    return Estimate(
        rescaled(correlation, window.volatilities), shrinkage=1 - eigenvalues[signal].sum() / window.assets
    )


def rmt_mean(window: Window) -> Estimate:
    """Correlations with the noise eigenvalues replaced by their mean."""
    eigenvalues, vectors, signal = _spectrum(window)
    noise_level = max(eigenvalues[~signal].sum(), 0.0) / max((~signal).sum(), 1)
    filtered = _composed(eigenvalues[signal] - noise_level, vectors)
    filtered += noise_level * np.eye(window.assets)
    matrix = rescaled(filtered, window.volatilities / np.sqrt(filtered.diagonal()))
    return Estimate(matrix, shrinkage=1 - eigenvalues[signal].sum() / window.assets)


def qis(window: Window) -> Estimate:
    """Ledoit and Wolf's quadratic-inverse shrinkage (2022), which moves each eigenvalue by its own amount."""
    eigenvalues, vectors = _eigenpairs(window, standardised=False)
    rank = min(int((eigenvalues > _ROUNDING * eigenvalues[-1]).sum()), window.days - 1)
    if rank < min(window.assets, window.days - 1):
        # Copies of an asset leave exact zeros, which are no sampling noise and stay as they are.
        shrunk = np.zeros(window.assets)
        shrunk[window.assets - rank :] = _quadratic_inverse(eigenvalues[window.assets - rank :], window.days)
    else:
        shrunk = _quadratic_inverse(eigenvalues, window.days)
    shrunk *= eigenvalues.sum() / max(shrunk.sum(), np.finfo(float).tiny)
    # The directions that have no vector share one eigenvalue.
    level = shrunk[0] if vectors.shape[1] < window.assets else 0.0
    matrix = _composed(shrunk[window.assets - vectors.shape[1] :] - level, vectors)
    add_to_diagonal(matrix, level)
    return Estimate(matrix, shrinkage=window.assets / (window.assets + window.days))


def _quadratic_inverse(eigenvalues: Vector, days: int) -> Vector:
    assets, freedom = len(eigenvalues), days - 1
    if assets == 0:
        return eigenvalues
    ratio = assets / freedom
    inverse = 1 / eigenvalues[-freedom:]
    bandwidth = min(ratio**2, ratio**-2) ** 0.35 / assets**0.35
    gaps = inverse - inverse[:, None]
    kernel = inverse / (gaps**2 + (bandwidth * inverse) ** 2)
    score = (kernel * gaps).mean(axis=1)
    amplitude = score**2 + (kernel * bandwidth * inverse).mean(axis=1) ** 2
    if assets <= freedom:
        return 1 / (inverse * ((1 - ratio) ** 2 + 2 * ratio * (1 - ratio) * score + ratio**2 * amplitude))
    unobserved = np.full(assets - freedom, 1 / ((ratio - 1) * inverse.mean()))
    return np.concatenate([unobserved, 1 / (inverse * amplitude)])


def _spectrum(window: Window) -> tuple[Vector, Matrix, Mask]:
    """The correlation matrix's eigenvalues, the vectors of those beyond the noise, and which those are."""
    eigenvalues, vectors = _eigenpairs(window, standardised=True)
    edge = (1 - eigenvalues[-1] / window.assets) * (1 + np.sqrt(window.assets / window.days)) ** 2
    signal = eigenvalues >= max(edge, 1e-12)
    return eigenvalues, vectors[:, signal[window.assets - vectors.shape[1] :]], signal


def _eigenpairs(window: Window, *, standardised: bool) -> tuple[Vector, Matrix]:
    """All the eigenvalues, ascending, and vectors for the last of them, which include all that are not 0."""
    if window.assets < _WIDE * window.days:
        return np.linalg.eigh(window.correlation if standardised else window.covariance)
    # The products of the days have the same eigenvalues, and are a smaller matrix.
    returns = window.centred / ((window.days - 1) ** 0.5 * (window.volatilities if standardised else 1.0))
    eigenvalues, by_day = np.linalg.eigh(gram(returns.T))
    kept = eigenvalues > _ROUNDING * eigenvalues[-1]
    vectors = returns.T @ (by_day[:, kept] / np.sqrt(eigenvalues[kept]))
    return np.concatenate([np.zeros(window.assets - vectors.shape[1]), eigenvalues[kept]]), vectors


def _composed(eigenvalues: Vector, vectors: Matrix) -> Matrix:
    scaled, below = (vectors * np.sqrt(np.abs(eigenvalues))).T, eigenvalues < 0
    return gram(scaled[~below]) - gram(scaled[below]) if below.any() else gram(scaled)
