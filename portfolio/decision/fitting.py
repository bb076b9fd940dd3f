"""Fitting the risk model: only if it is asked for, and once for all the strategies that need the same one."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from portfolio.covariance import (
    DEFAULT_ESTIMATOR,
    CheckedEstimate,
    Estimator,
    RiskForecaster,
    RiskModel,
    RollingProducts,
    UnusableAssetsError,
    estimate,
)
from portfolio.covariance.factors.regression import RollingRegressions
from portfolio.covariance.factors.source import factors_of
from portfolio.covariance.synchronising import synchronised
from portfolio.covariance.window import without_gaps
from portfolio.errors import DataError, InputError
from portfolio.market.data import MarketData
from portfolio.market.view import MarketView
from portfolio.settings.strategy import Strategy
from portfolio.units import TRADING_DAYS, Mask, Matrix, Vector


@dataclass(frozen=True)
class Carried:
    """Work that one window of a market leaves for the next. It only saves time."""

    products: RollingProducts = field(default_factory=RollingProducts)
    regressions: RollingRegressions = field(default_factory=RollingRegressions)


class Fit:
    """One estimator on one view."""

    def __init__(self, view: MarketView, estimator: Estimator, carried: Carried) -> None:
        self.view, self._estimator, self._carried = view, estimator, carried
        self._forecasters: dict[bool, RiskForecaster] = {}

    @cached_property
    def _returns(self) -> Matrix:
        """The window, as if all its exchanges closed at one hour."""
        hours = self.view.closing_hours
        return self.view.returns if hours is None else synchronised(self.view.returns, hours)

    @cached_property
    def estimate(self) -> CheckedEstimate:
        return self._estimate(self._returns, self._carried)

    def to_optimise(self, *, may_be_singular: bool = False) -> RiskModel:
        if not may_be_singular and self.estimate.singular:
            days, tickers = self.view.returns.shape
            raise InputError(
                f"The estimator {self._estimator} gives a singular matrix for {tickers} tickers on {days} "
                f"days, so some portfolios would look riskless. Use {DEFAULT_ESTIMATOR}, ledoit_wolf or qis, "
                "or a longer window, and check that no two tickers have the same prices."
            )
        return self.estimate.optimised

    def refit(self, leading_returns: Matrix) -> RiskModel:
        return self._estimate(leading_returns, Carried()).optimised

    def forecast(self, weights: Vector, *, modelled: bool, horizon_days: int, fitted: bool) -> float:
        """For the portfolio's own year. Unless the weights were `modelled`, returns alone give it."""
        if modelled not in self._forecasters:
            inputs = (self._returns, self.estimate) if modelled else (self._gapless, None)
            self._forecasters[modelled] = RiskForecaster(*inputs)
        risk = self._forecasters[modelled].risk(weights, horizon_days=horizon_days, fitted=fitted)
        return risk * (self.view.year_days / TRADING_DAYS) ** 0.5

    def variance_contributions(self, weights: Vector) -> tuple[Vector, tuple[str, ...], Vector | None]:
        """wᵢ(Σw)ᵢ, what the estimator had to say, and its variances."""
        try:
            risk = self.estimate.risk
            # A copy, since a view would keep the whole matrix alive for as long as the decision.
            return weights * risk.times(weights), self.estimate.notes, risk.diagonal().copy()
        except DataError as error:
            # Only weights that did not need the estimator come this far without it.
            centred = self._gapless - self._gapless.mean(axis=0)
            note = f"In-sample risk is that of the sample covariance. {error}"
            return weights * (centred @ weights @ centred) / (len(centred) - 1), (note,), None

    @cached_property
    def scenarios(self) -> Matrix:
        """The view's own returns, without gaps."""
        return without_gaps(self.view.returns, self.view.tickers)

    @cached_property
    def _gapless(self) -> Matrix:
        is_own = self._returns is self.view.returns
        return self.scenarios if is_own else without_gaps(self._returns, self.view.tickers)

    def _estimate(self, returns: Matrix, carried: Carried) -> CheckedEstimate:
        view, days = self.view, slice(len(returns))
        market = None if view.market_returns is None else view.market_returns[days]
        try:
            return estimate(
                returns,
                self._estimator,
                market,
                carried.products,
                dates=view.dates[days],
                tickers=view.tickers,
                factors=partial(factors_of, view, len(returns), carried.regressions),
            )
        except UnusableAssetsError as error:
            raise DataError(error.naming(view.tickers)) from None


class PartOfFit(Fit):
    """Some of the tickers of a wider fit, so that they share one risk model with a benchmark's members."""

    def __init__(self, view: MarketView, whole: Fit) -> None:
        super().__init__(view, whole._estimator, Carried())
        self._whole, self._own = whole, whole.view.columns.searchsorted(view.columns)

    def to_optimise(self, *, may_be_singular: bool = False) -> RiskModel:
        return self._whole.to_optimise(may_be_singular=may_be_singular).among(self._own)

    def forecast(self, weights: Vector, **terms: Any) -> float:
        return self._whole.forecast(self._padded(weights), **terms)

    def variance_contributions(self, weights: Vector) -> tuple[Vector, tuple[str, ...], Vector | None]:
        contributions, notes, variances = self._whole.variance_contributions(self._padded(weights))
        return contributions[self._own], notes, None if variances is None else variances[self._own]

    def _padded(self, weights: Vector) -> Vector:
        return np.bincount(self._own, weights, len(self._whole.view.columns)).astype(float)


class Fitter:
    """Remembers one day's fits."""

    def __init__(self, market: MarketData) -> None:
        self._market = market
        self._carried: defaultdict[int, Carried] = defaultdict(Carried)
        self._day = -1
        self._fits: dict[tuple[int, bytes, Estimator, int | None], Fit] = {}

    def fit(self, day: int, window: int, among: Mask, strategy: Strategy) -> Fit:
        if day != self._day:
            self._day, self._fits = day, {}
        estimator, signal_max_age = strategy.estimator, strategy.signal_max_age
        key = (window, among.tobytes(), estimator, signal_max_age)
        fit = self._fits.get(key)
        if fit is None:
            view = MarketView(self._market, day, window, among, signal_max_age)
            fit = self._fits[key] = Fit(view, estimator, self._carried[strategy.window])
        return fit
