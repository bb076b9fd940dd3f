"""An estimator of the user's own: a function of a frame of returns that gives their covariance."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from portfolio.covariance.factors.named import FactorModel, NamedFactors
from portfolio.covariance.model import ONE_FACTOR_SHRINKAGE, Estimate
from portfolio.covariance.risk_model import FactorRisk
from portfolio.covariance.window import Window
from portfolio.units import Matrix, Vector
from portfolio.user_answers import as_numbers, by_ticker, require_labels
from portfolio.user_code import UserCode

_ROUNDING = 1e-6
# Variances this many times those of the window are in another unit, whatever the last days were like.
_SURELY_WRONG = 100
# A model may follow a storm or a calm, but not so far beyond both the window and its last days.
_IMPLAUSIBLE, _LAST_DAYS = 20, 10


def run_user_estimator(code: UserCode, window: Window) -> Estimate:
    tickers: list[Any] = list(window.tickers or range(window.assets))
    dates = None if window.dates is None else pd.Index(window.dates, name="date", copy=True)
    answer = code(pd.DataFrame(window.returns, dates, pd.Index(tickers, name="ticker"), copy=True))
    with code.reading_its_answer():
        return _read(code, answer, window, tickers)


def _read(code: UserCode, answer: Any, window: Window, tickers: Sequence[str]) -> Estimate:
    # Unless the function says how far it shrinks, the forecast allows for the most optimism.
    estimate = answer if isinstance(answer, Estimate) else Estimate(answer, shrinkage=0.0)
    if not 0 <= estimate.shrinkage <= 1:
        raise code.fault(f"gave a shrinkage of {estimate.shrinkage}, which must lie between 0 and 1")
    matrix: Matrix | FactorRisk
    factors = None
    if isinstance(estimate.matrix, FactorModel):
        factors = _named_factors(code, estimate.matrix, tickers)
        matrix = factors.risk
        if estimate is not answer:
            estimate = replace(estimate, shrinkage=ONE_FACTOR_SHRINKAGE)
    else:
        matrix = _symmetric(code, "the covariance", estimate.matrix, tickers)
    _refuse_other_units(code, matrix.diagonal(), window)
    notes = tuple(map(str, estimate.notes))
    return Estimate(matrix, estimate.shrinkage, estimate.effective_days, notes=notes, factors=factors)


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


def _named_factors(code: UserCode, model: FactorModel, tickers: Sequence[str]) -> NamedFactors:
    if not isinstance(model.exposures, pd.DataFrame):
        raise code.fault("must give exposures as a DataFrame of tickers by factors")
    factors = model.exposures.columns.tolist()
    exposures = np.reshape(
        [by_ticker(code, "exposures", column, tickers) for _, column in model.exposures.items()],
        (len(factors), len(tickers)),
    )
    covariance = _symmetric(code, "the factors' covariance", model.factor_covariance, factors)
    variances = np.linalg.eigvalsh(covariance)
    if variances.min(initial=0) < -_ROUNDING * variances.max(initial=0):
        raise code.fault("gave a factors' covariance under which some mix has a negative variance")
    specific = by_ticker(code, "specific variances", model.specific_variance, tickers)
    if (specific <= 0).any():
        raise code.fault(f"gave {tickers[int(specific.argmin())]} a specific variance that is not above zero")
    return NamedFactors(tuple(map(str, factors)), exposures.T, covariance, specific)


def _refuse_other_units(code: UserCode, variances: Vector, window: Window) -> None:
    usual, lately = (
        np.mean(returns**2, axis=0) for returns in (window.centred, window.returns[-_LAST_DAYS:])
    )
    moving = (usual > 0) & (lately > 0)
    if not moving.any():
        return
    scales = [float(np.median(variances[moving] / sample[moving])) for sample in (usual, lately)]
    if scales[0] > _SURELY_WRONG or min(scales) > _IMPLAUSIBLE or max(scales) < 1 / _IMPLAUSIBLE:
        raise code.fault(
            f"gave variances about {scales[0]:.3g} times those of the returns. Give the daily covariance of "
            "fractions: not the yearly one, nor that of percentages, nor correlations or volatilities"
        )
