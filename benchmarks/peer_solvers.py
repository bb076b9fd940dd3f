"""One rebalance in each peer, written as its own documentation would: Ledoit-Wolf, then a solve.

Each function takes a window of returns and the drifted weights, and gives the new weights.
"""

import cvxportfolio as cvx
import cvxpy as cp
import numpy as np
import pandas as pd
import riskfolio
from fast_minimum_variance import Problem
from pypfopt import CovarianceShrinkage, EfficientFrontier
from skfolio.moments import LedoitWolf
from skfolio.optimization import MeanRisk, RiskBudgeting
from skfolio.prior import EmpiricalPrior
from sklearn.covariance import ledoit_wolf, ledoit_wolf_shrinkage

from portfolio.units import TRADING_DAYS, Vector

CAP = 0.05
GROSS = 1.6
TURNOVER_PENALTY = 0.002


def fast_minimum_variance(returns: pd.DataFrame, _current: Vector) -> Vector:
    """Its tolerance is absolute, so returns go in percent. A low-rank target is its quickest."""
    centred = 100 * returns.to_numpy()
    centred -= centred.mean(axis=0)
    target = (float(np.mean(centred**2)), np.empty((centred.shape[1], 0)), np.empty(0))
    shrinkage = ledoit_wolf_shrinkage(centred, assume_centered=True)
    return Problem(centred, alpha=shrinkage, target_lr=target).solve_cg()[0]


def pyportfolioopt_capped(returns: pd.DataFrame, _current: Vector) -> Vector:
    covariance = CovarianceShrinkage(returns, returns_data=True).ledoit_wolf()
    return np.array(
        list(EfficientFrontier(None, covariance, weight_bounds=(0, CAP)).min_volatility().values())
    )


def skfolio_capped(returns: pd.DataFrame, _current: Vector) -> Vector:
    return MeanRisk(max_weights=CAP, prior_estimator=_skfolio_prior()).fit(returns).weights_


def riskfolio_capped(returns: pd.DataFrame, _current: Vector) -> Vector:
    return _riskfolio(returns, upperlng=CAP).optimization(rm="MV", obj="MinRisk", hist=True).to_numpy()[:, 0]


def cvxportfolio_capped(returns: pd.DataFrame, _current: Vector) -> Vector:
    covariance = pd.DataFrame(TRADING_DAYS * ledoit_wolf(returns)[0], returns.columns, returns.columns)
    limits = [cvx.LongOnly(), cvx.NoCash(), cvx.MaxWeights(CAP)]
    policy = cvx.SinglePeriodOptimization(-cvx.FullCovariance(covariance), limits, include_cash_return=False)
    cash = pd.Series(0.0, [*returns.columns, "USDOLLAR"])
    cash["USDOLLAR"] = 1
    return policy.execute(cash, market_data=None, t=returns.index[-1])[0].to_numpy()[:-1]


def cvxpy_130_30(returns: pd.DataFrame, current: Vector) -> Vector:
    weights = cp.Variable(len(current))
    variance = cp.quad_form(weights, cp.psd_wrap(TRADING_DAYS * ledoit_wolf(returns)[0]))
    objective = cp.Minimize(variance + TURNOVER_PENALTY * cp.norm1(weights - current) / 2)
    cp.Problem(objective, [cp.sum(weights) == 1, cp.norm1(weights) <= GROSS]).solve(cp.PIQP)
    return np.asarray(weights.value)


def skfolio_parity(returns: pd.DataFrame, _current: Vector) -> Vector:
    return RiskBudgeting(prior_estimator=_skfolio_prior()).fit(returns).weights_


def riskfolio_parity(returns: pd.DataFrame, _current: Vector) -> Vector:
    return _riskfolio(returns).rp_optimization(rm="MV", hist=True).to_numpy()[:, 0]


def _skfolio_prior() -> EmpiricalPrior:
    return EmpiricalPrior(covariance_estimator=LedoitWolf())


def _riskfolio(returns: pd.DataFrame, **limits: float) -> riskfolio.Portfolio:
    book = riskfolio.Portfolio(returns=returns, **limits)
    book.assets_stats(method_mu="hist", method_cov="ledoit")
    return book
