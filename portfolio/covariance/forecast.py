"""The risk to expect of a portfolio, allowing for the optimiser's fit to the past."""

import numpy as np

from portfolio.covariance.model import RiskModel
from portfolio.covariance.sample import decaying_weights
from portfolio.units import Matrix, Vector, annual_risk


def forecast_risk(
    weights: Vector, returns: Matrix, model: RiskModel, *, horizon_days: int, fitted: bool
) -> float:
    """Annualised risk over the next `horizon_days`; `model` was estimated on `returns`."""
    history = (returns if model.filled_returns is None else model.filled_returns) @ weights
    variance = decaying_weights(len(history), 20 + horizon_days) @ history**2
    freedom = np.count_nonzero(weights) * (1 - model.shrinkage) * fitted
    return annual_risk(variance / max(1 - freedom / len(history), 0.3) ** 2)
