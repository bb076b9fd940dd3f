"""Risk models: estimators of the daily covariance, and the forecast built on them."""

from portfolio.covariance.estimation import asset_graph, estimate, estimate_covariance
from portfolio.covariance.estimator import Estimator
from portfolio.covariance.forecast import forecast_risk
from portfolio.covariance.gaps import UnusableAssetsError, equal_weighted_market, market_betas
from portfolio.covariance.graph import clustering_coefficients
from portfolio.covariance.model import RiskModel
from portfolio.covariance.registry import DEFAULT_ESTIMATOR, DEFAULT_WINDOW, ESTIMATORS
from portfolio.covariance.rolling import RollingProducts

__all__ = [
    "DEFAULT_ESTIMATOR",
    "DEFAULT_WINDOW",
    "ESTIMATORS",
    "Estimator",
    "RiskModel",
    "RollingProducts",
    "UnusableAssetsError",
    "asset_graph",
    "clustering_coefficients",
    "equal_weighted_market",
    "estimate",
    "estimate_covariance",
    "forecast_risk",
    "market_betas",
]
