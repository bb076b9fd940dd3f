"""Linear shrinkage of the sample covariance towards a simple target."""

import numpy as np

from portfolio.covariance.model import Estimate
from portfolio.covariance.spectral import single_index_matrix
from portfolio.covariance.window import Window, add_to_diagonal, rescaled
from portfolio.units import Matrix

# With less weight than this on its target, a shrunk matrix may be as singular as the sample.
_SAFE_INTENSITY = 1e-6


def ledoit_wolf(window: Window) -> Estimate:
    """Shrinkage towards a multiple of the identity (Ledoit and Wolf, 2004); variances divide by T."""
    days, returns, means, products = window.days, window.returns, window.means, window.products
    mean_variance = products.trace() / (days * window.assets)
    squared_norm = np.vdot(products, products) / days**2
    day_norms = np.vecdot(returns, returns) - 2 * (returns @ means) + means @ means
    noise = (day_norms @ day_norms / days - squared_norm) / days
    intensity = _intensity(noise, squared_norm - window.assets * mean_variance**2)
    matrix = products * ((1 - intensity) / days)
    add_to_diagonal(matrix, intensity * mean_variance)
    return Estimate(matrix, intensity, definite=intensity > _SAFE_INTENSITY)


def shrink_single_index(window: Window) -> Estimate:
    """Shrinkage towards the single-index model, with Ledoit and Wolf's 2003 intensity."""
    days, centred, market = window.days, window.centred, window.centred_market
    target = single_index_matrix(window)
    # Their formula's moments divide by T. Off the diagonal, the noise in an entry less its covariance with
    # the target's is mean((xᵢxⱼ)²) - mean(xᵢxⱼ·(βᵢ·m·xⱼ + βⱼ·m·xᵢ - βᵢβⱼ·m²)) - sᵢⱼ(sᵢⱼ - fᵢⱼ),
    # which is mean(xᵢxⱼ·eᵢeⱼ) - sᵢⱼ(sᵢⱼ - fᵢⱼ) for the residuals e.
    products = centred * (centred - np.outer(market, window.betas))
    fourth_moments = ((products.sum(axis=1) ** 2).sum() - np.vdot(products, products)) / days
    misfit, to_population = window.covariance - target, ((days - 1) / days) ** 2
    noise = (fourth_moments - to_population * np.vdot(window.covariance, misfit)) / days
    intensity = _intensity(noise, to_population * np.vdot(misfit, misfit))
    return Estimate(window.covariance - intensity * misfit, intensity)


def shrink_common_covariance(window: Window) -> Estimate:
    """Shrinkage towards one variance and one covariance, with Schäfer and Strimmer's intensity."""
    misfit = window.covariance - _averaged(window.covariance)
    noise = _entry_variances(window.centred, window.covariance)[0]
    intensity = _intensity(noise, np.vdot(misfit, misfit))
    return Estimate(window.covariance - intensity * misfit, intensity)


def shrink_constant_correlation(window: Window) -> Estimate:
    """Shrinkage of the correlations towards their mean, with Schäfer and Strimmer's intensity."""
    misfit = window.correlation - _averaged(window.correlation)
    everywhere, on_diagonal = _entry_variances(window.centred / window.volatilities, window.correlation)
    intensity = _intensity(everywhere - on_diagonal, np.vdot(misfit, misfit))
    return Estimate(rescaled(window.correlation - intensity * misfit, window.volatilities), intensity)


def _intensity(noise: float, misfit: float | np.floating) -> float:
    return float(min(max(noise / misfit, 0.0), 1.0)) if misfit > 0 else 0.0


def _averaged(matrix: Matrix) -> Matrix:
    """The mean diagonal entry on the diagonal, and the mean of the other entries elsewhere."""
    size = len(matrix)
    averaged = np.full_like(matrix, (matrix.sum() - matrix.trace()) / max(size * (size - 1), 1))
    np.fill_diagonal(averaged, matrix.trace() / size)
    return averaged


def _entry_variances(centred: Matrix, covariance: Matrix) -> tuple[float, float]:
    """Estimated sampling variances of the covariance's entries, summed over all and over the diagonal."""
    days, squares, variances = len(centred), centred**2, covariance.diagonal()
    scale, to_sums = days / (days - 1) ** 3, (days - 1) ** 2 / days
    everywhere = (squares.sum(axis=1) ** 2).sum() - to_sums * np.vdot(covariance, covariance)
    on_diagonal = np.vdot(squares, squares) - to_sums * (variances @ variances)
    return scale * everywhere, scale * float(on_diagonal)
