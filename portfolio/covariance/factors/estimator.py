"""The estimator `factor`."""

import numpy as np

from portfolio.covariance.factors.characteristics import Characteristics
from portfolio.covariance.factors.fitted import fitted_factors
from portfolio.covariance.factors.regression import RollingRegressions
from portfolio.covariance.model import Estimate
from portfolio.covariance.window import Window

_EFFECTIVE_DAYS = 400


def factor(window: Window) -> Estimate:
    """Market, groups and styles, from a regression on each previous day's exposures; or a vendor's model."""
    if window.factors is not None and window.tickers is not None:
        named = window.factors(window.tickers)
    else:
        data = Characteristics(returns=window.returns, in_universe=np.ones(window.assets, dtype=bool))
        named = fitted_factors(data, RollingRegressions().of(data), np.arange(window.assets))
    # Of each asset's covariances, it follows about as many as it has factors.
    shrinkage = 1 / (1 + len(named.names) / window.assets)
    return Estimate(named.risk, shrinkage, _EFFECTIVE_DAYS, factors=named)
