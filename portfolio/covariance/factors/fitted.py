"""From the daily regressions to a covariance. docs/factors.md gives the reason for each part."""

import numpy as np

from portfolio.covariance.factors.characteristics import Characteristics
from portfolio.covariance.factors.named import NamedFactors
from portfolio.covariance.factors.regression import Regressions
from portfolio.covariance.riskless import MIN_RETURNS
from portfolio.covariance.sample import decaying_weights
from portfolio.covariance.window import gram
from portfolio.units import Indices, Matrix, Vector

# Half-lives, in trading days.
_SLOW, _FAST, _MARKET, _MARKET_SLOPES = 250, 30, 10, 40

_FAST_SPECIFIC_SHARE = 0.7
_OWN_SLOPE_SHARE = 0.5
_OUTLIER = 4.0  # in mean absolute residuals
_LEAST_SPECIFIC = 0.01  # as a share of the ticker's variance
_MOST_VOLATILITY = 1.5  # as a multiple of the ticker's own


def fitted_factors(data: Characteristics, regressions: Regressions, wanted: Indices) -> NamedFactors:
    """The model of the columns `wanted`. A ticker's part is the same whichever others are wanted."""
    factor_returns, scores = regressions.factor_returns, regressions.exposures
    days = len(factor_returns)
    returns, residuals = data.returns[-days:], regressions.residuals
    weights = np.stack([decaying_weights(days, _SLOW), decaying_weights(days, _FAST)])
    # For two rows of weights, vecmat takes a third of the time of a matrix product.
    work = np.square(returns)
    moments = np.stack([np.vecmat(weights, returns), np.vecmat(weights, work)])
    gappy = np.flatnonzero(np.isnan(moments[0, 0]))
    known = ~np.isnan(returns[:, gappy])
    filled = np.where(known, returns[:, gappy], 0.0)
    moments[..., gappy] = weights @ filled, weights @ filled**2
    # By ticker, what is left of the slow and the fast weights after its gaps.
    covered = np.ones((2, len(scores)))
    covered[:, gappy] = np.maximum(weights @ known, 1e-12)

    np.abs(residuals, out=work)
    slow_size, fast_size = np.maximum(np.vecmat(weights, work) / covered, 1e-12)
    ratios = np.sqrt(weights[0] @ np.square(work, out=work) / covered[0]) / slow_size
    telling = data.in_universe & (ratios >= 1)
    volatility_per_size = ratios[telling].mean() if telling.any() else 1.0
    specific = (volatility_per_size * (slow_size + _FAST_SPECIFIC_SHARE * (fast_size - slow_size))) ** 2
    specific /= np.maximum(1 - regressions.leverages, 0.5)

    np.minimum(residuals, _OUTLIER * slow_size, out=work)
    np.maximum(work, -_OUTLIER * slow_size, out=work)
    exposures = scores + _OWN_SLOPE_SHARE * _slopes(work, factor_returns, weights[0]).T
    covariance = _factor_covariance(factor_returns)
    common = np.vecdot(exposures @ covariance, exposures)

    means, squares = moments / covered
    own = np.maximum((squares - means**2).max(axis=0), 0.0)
    # A ticker that has hardly traded on the days regressed is judged by its earlier ones.
    if len(scarce := gappy[known.sum(axis=0) < MIN_RETURNS]):
        scarce = np.intersect1d(scarce, wanted)
        own[scarce] = specific[scarce] = np.nanmean(np.square(data.returns[:, scarce]), axis=0)
    specific = np.maximum(specific, _LEAST_SPECIFIC * own + 1e-16)
    # A bill fund among shares is not given their risk: the further off the model is, the less it counts.
    shares = np.minimum(np.sqrt((own + 1e-16) / (common + specific)) * _MOST_VOLATILITY, 1.0)
    kept = (shares * (1 + (_MOST_VOLATILITY - 1) * shares) / _MOST_VOLATILITY) ** 2
    exposures *= np.sqrt(kept)[:, None]
    return NamedFactors(
        regressions.names,
        exposures[wanted],
        covariance,
        (specific * kept)[wanted],
        factor_returns,
        scores[wanted],
    )


def _slopes(residuals: Matrix, factor_returns: Matrix, weights: Vector) -> Matrix:
    """Factors by tickers: how each ticker's residuals still moved with the factors. Gaps count as no sign."""
    weighted = factor_returns.T * weights
    products = weighted @ factor_returns
    # The groups' returns sum to nearly 0, and a short window may have fewer days than factors.
    ridge = (0.05 + len(products) / len(weights)) * products.diagonal() + 1e-20
    return np.linalg.solve(products + np.diag(ridge), weighted) @ residuals


def _factor_covariance(factor_returns: Matrix) -> Matrix:
    """The market, each factor's recent slope on it, and what that leaves with slow correlations."""
    slow, fast, latest, recent = (
        decaying_weights(len(factor_returns), days) for days in (_SLOW, _FAST, _MARKET, _MARKET_SLOPES)
    )
    market = factor_returns[:, 0]
    slopes = (recent * market) @ factor_returns / max(float(recent @ market**2), 1e-20)
    # Before a characteristic's first date its factor has no return, which is no sign of calm.
    existed = factor_returns != 0
    rest = (factor_returns - np.outer(market, slopes)) * existed
    usual, lately = (days @ rest**2 / np.maximum(days @ existed, 1e-12) for days in (slow, fast))
    rest *= np.sqrt(slow)[:, None] * np.sqrt((usual + lately) / np.maximum(2 * slow @ rest**2, 1e-30))
    return gram(rest) + np.outer(slopes, slopes) * ((slow + latest) @ market**2 / 2)
