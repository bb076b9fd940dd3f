"""An estimator of the user's own: a function of a frame of returns that gives their covariance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from portfolio.covariance.model import ONE_FACTOR_SHRINKAGE, Estimate
from portfolio.covariance.risk_model import FactorRisk
from portfolio.covariance.window import Window
from portfolio.units import Matrix
from portfolio.user_answers import as_numbers, by_ticker, require_labels
from portfolio.user_code import UserCode

_ROUNDING = 1e-6
# Variances of this many times the sample's are a year's, not a day's.
_YEARLY_SCALES = (100, 700)
_PLAUSIBLE_SCALE = 10


@dataclass(frozen=True)
class FactorModel:
    """A daily covariance in factor form: exposures · factor_covariance · exposures' + specific_variance.

    exposures: tickers by factors. factor_covariance: factors by factors. specific_variance: by ticker.
    """

    exposures: pd.DataFrame
    factor_covariance: pd.DataFrame
    specific_variance: pd.Series


def run_user_estimator(code: UserCode, window: Window) -> Estimate:
    tickers: list[Any] = list(window.tickers or range(window.assets))
    dates = None if window.dates is None else pd.Index(window.dates, name="date", copy=True)
    answer = code(pd.DataFrame(window.returns, dates, pd.Index(tickers, name="ticker"), copy=True))
    # Unless the function says how far it shrinks, the forecast allows for the most optimism.
    estimate = answer if isinstance(answer, Estimate) else Estimate(answer, shrinkage=0.0)
    if not 0 <= estimate.shrinkage <= 1:
        raise code.fault(f"gave a shrinkage of {estimate.shrinkage}, which must lie between 0 and 1")
    matrix: Matrix | FactorRisk
    if isinstance(estimate.matrix, FactorModel):
        matrix = _factor_risk(code, estimate.matrix, tickers)
        if estimate is not answer:
            estimate = replace(estimate, shrinkage=ONE_FACTOR_SHRINKAGE)
    else:
        matrix = _symmetric(code, "the covariance", estimate.matrix, tickers)
    notes = (*map(str, estimate.notes), *_scale_notes(code, matrix, window))
    return Estimate(matrix, estimate.shrinkage, estimate.effective_days, notes=notes)


def _symmetric(code: UserCode, what: str, answer: object, labels: Sequence[str]) -> Matrix:
    # A frame made from a bare array has positions for labels.
    if isinstance(answer, pd.DataFrame) and not all(isinstance(axis, pd.RangeIndex) for axis in answer.axes):
        for axis in answer.axes:
            require_labels(code, what, axis, labels)
        answer = answer.loc[labels, labels]
    matrix = as_numbers(code, what, answer, (len(labels), len(labels)), "`returns.cov()`")
    if not np.isfinite(matrix).all():
        label = labels[int((~np.isfinite(matrix)).sum(axis=0).argmax())]
        raise code.fault(f"gave {what} with entries that are not finite, as for {label}")
    if (matrix.diagonal() < 0).any():
        raise code.fault(f"gave {labels[int(matrix.diagonal().argmin())]} a negative variance")
    if np.abs(matrix - matrix.T).max(initial=0) > _ROUNDING * matrix.diagonal().max(initial=0):
        raise code.fault(f"gave {what} as a matrix that is not symmetric")
    return matrix


def _factor_risk(code: UserCode, model: FactorModel, tickers: Sequence[str]) -> FactorRisk:
    if not isinstance(model.exposures, pd.DataFrame):
        raise code.fault("must give exposures as a DataFrame of tickers by factors")
    factors = model.exposures.columns.tolist()
    exposures = np.reshape(
        [by_ticker(code, "exposures", column, tickers) for _, column in model.exposures.items()],
        (len(factors), len(tickers)),
    )
    variances, axes = np.linalg.eigh(
        _symmetric(code, "the factors' covariance", model.factor_covariance, factors)
    )
    if variances.min(initial=0) < -_ROUNDING * variances.max(initial=0):
        raise code.fault("gave a factors' covariance under which some mix has a negative variance")
    specific = by_ticker(code, "specific variances", model.specific_variance, tickers)
    if (specific <= 0).any():
        raise code.fault(f"gave {tickers[int(specific.argmin())]} a specific variance that is not above zero")
    return FactorRisk(exposures.T @ (axes * np.sqrt(variances.clip(0))), specific)


def _scale_notes(code: UserCode, matrix: Matrix | FactorRisk, window: Window) -> list[str]:
    sample = window.returns.var(axis=0)
    if not sample.any():
        return []
    scale = float(np.median(matrix.diagonal()[sample > 0] / sample[sample > 0]))
    sizes = f"variances about {scale:.3g} times those of the daily returns"
    if _YEARLY_SCALES[0] < scale < _YEARLY_SCALES[1]:
        raise code.fault(f"gave {sizes}. Return the daily covariance, not the yearly one")
    if 1 / _PLAUSIBLE_SCALE < scale < _PLAUSIBLE_SCALE:
        return []
    return [f"{code} gave {sizes}, so in-sample risk and any trade-off with returns are off by as much."]
