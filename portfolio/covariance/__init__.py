"""Risk models: estimators of the daily covariance, and the forecast built on them."""

from portfolio.covariance.estimation import asset_graph, estimate, estimate_covariance
from portfolio.covariance.estimator import Estimator
from portfolio.covariance.forecast import RiskForecaster, forecast_risk
from portfolio.covariance.gaps import UnusableAssetsError, equal_weighted_market, market_betas
from portfolio.covariance.graph import clustering_coefficients
from portfolio.covariance.model import CheckedEstimate
from portfolio.covariance.registry import DEFAULT_ESTIMATOR, DEFAULT_WINDOW, ESTIMATORS
from portfolio.covariance.risk_model import FactorRisk, RiskModel, as_risk_model
from portfolio.covariance.rolling import RollingProducts

__all__ = [
    "DEFAULT_ESTIMATOR",
    "DEFAULT_WINDOW",
    "ESTIMATORS",
    "CheckedEstimate",
    "Estimator",
    "FactorRisk",
    "RiskForecaster",
    "RiskModel",
    "RollingProducts",
    "UnusableAssetsError",
    "as_risk_model",
    "asset_graph",
    "clustering_coefficients",
    "equal_weighted_market",
    "estimate",
    "estimate_covariance",
    "forecast_risk",
    "market_betas",
]
