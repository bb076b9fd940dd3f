"""The risk to expect of a portfolio, allowing for the optimiser's fit to the past.

The weights are run over the window's returns, which shows the risks that the estimator smoothed away and how
turbulent the present is. That record flatters weights that were chosen on it, so an allowance is added.
The constants were fitted to monthly backtests; docs/risk-model.md has the method and the results.
"""

import math

import numpy as np

from portfolio.covariance.model import RiskModel
from portfolio.covariance.sample import decaying_weights
from portfolio.units import Matrix, Vector, annual_risk

_RECENT_HALF_LIFE = 10
_USUAL_HALF_LIFE = 250
# Even the most rigid estimator lets the optimiser favour the assets that happened to be quiet.
_LEAST_FREEDOM = 5


def forecast_risk(
    weights: Vector, returns: Matrix, model: RiskModel, *, horizon_days: int, fitted: bool
) -> float:
    """Annualised risk over the next `horizon_days`, in proportion to the size of the weights.

    `model` was estimated on `returns`. `fitted` says that the weights were optimised under it.
    """
    gross = float(np.abs(weights).sum())
    if gross == 0:
        return 0.0
    weights = weights / gross
    history = returns if model.filled_returns is None else model.filled_returns
    effective_days = min(model.effective_days, len(history))
    # Days that the estimator has all but forgotten were not fitted, and must not get the allowance.
    remembered = history[-math.ceil(1.5 * effective_days) :] if fitted else history
    variance = _variance_ahead(remembered @ weights, horizon_days)
    if not fitted:
        return gross * annual_risk(variance)

    freedom = _free_weights(weights) * (1 - model.shrinkage**2)
    # With no net exposure, expected returns set the weights. They lean less on the covariance's errors,
    # but crowd into recent winners and losers, whose spread goes on to be wider than it was.
    neutral = abs(weights.sum()) < 0.01
    fitted_share = (_LEAST_FREEDOM + (freedom / 2 if neutral else freedom)) / effective_days
    hidden = _hidden_variance(variance, fitted_share, float(weights**2 @ model.covariance.diagonal()))
    return gross * annual_risk(variance + hidden) * (1.1 if neutral else 1.0)


def _variance_ahead(portfolio_returns: Vector, horizon_days: int) -> float:
    """Recent volatility, fading into the usual one as the horizon grows: two thirds recent at a month."""
    squares = (portfolio_returns - portfolio_returns.sum() / len(portfolio_returns)) ** 2
    recent = math.sqrt(decaying_weights(len(squares), _RECENT_HALF_LIFE) @ squares)
    usual = math.sqrt(decaying_weights(len(squares), _USUAL_HALF_LIFE) @ squares)
    return (usual + (recent - usual) * 0.8 / (1 + horizon_days / 100)) ** 2


def _free_weights(weights: Vector) -> float:
    """The number of positions, less as far as they are equal, and more as they were picked from many."""
    sizes = np.abs(weights)
    held = np.count_nonzero(sizes > 1e-6 * sizes.max())
    unequal = max(held - weights.sum() ** 2 / (weights @ weights), 0.0)
    return unequal * (1 + math.log(len(weights) / held))


def _hidden_variance(variance: float, fitted_share: float, standalone_variance: float) -> float:
    """The variance that the fit hides, when its free weights number `fitted_share` of its days.

    For normal returns a share q hides a factor 1 + q/(1 - q) of the risk; fat tails and change double the
    excess. That explodes as q nears 1, but hedges can do no worse than fail, which sets a ceiling near the
    variance of the positions taken alone.
    """
    hedged_share = max(variance / standalone_variance, 0.01) if standalone_variance > 0 else 0.0
    ceiling = 1.25 * standalone_variance * hedged_share**0.2
    if fitted_share >= 1 or ceiling == 0:
        return ceiling
    by_theory = variance * ((1 + 2 * fitted_share / (1 - fitted_share)) ** 2 - 1)
    return by_theory * ceiling / (by_theory + ceiling)
