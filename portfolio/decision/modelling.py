"""One decision's risk model: the tickers that it spans, with any benchmark's, and the risk it gives."""

from functools import cached_property, partial

import numpy as np

from portfolio.allocation.benchmark import Benchmark
from portfolio.allocation.feature import Need
from portfolio.decision.benchmark import count_benchmark
from portfolio.decision.fitting import Fit, Fitter, PartOfFit
from portfolio.decision.threads import threads_for
from portfolio.market.data import MarketData
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector

_MOST_UNMEASURED = 0.1
# Each position's contribution to variance, the estimator's notes, and its variances if it had any.
InSample = tuple[Vector, tuple[str, ...], Vector | None]


class Modelling:
    """`modelled` marks the tickers that the optimiser sees, among the history's columns."""

    def __init__(
        self, market: MarketData, fitter: Fitter, day: int, strategy: Strategy, modelled: Mask
    ) -> None:
        self.modelled = modelled
        self._strategy = strategy
        self._terms = (market, fitter, day, strategy, modelled)
        window = strategy.window_on(day)
        self.fit = self._wide = fitter.fit(day, window, modelled, strategy)
        can_compare = strategy.needs_history or (
            market.benchmark is not None and market.history.measurable(day, window)[modelled].all()
        )
        self.counted = count_benchmark(market, day, strategy, modelled) if can_compare else None
        if self.counted:
            self._wide = fitter.fit(day, window, self.counted.span, strategy)
        if self._wide is not self.fit and Need.BENCHMARK in strategy.policy.needs:
            self.fit = PartOfFit(self.fit.view, self._wide)

    @cached_property
    def benchmark(self) -> Benchmark | None:
        if not self.counted:
            return None
        wide = self._wide
        return Benchmark(
            wide.view,
            self.counted.measured[wide.view.columns],
            wide.view.columns.searchsorted(self.fit.view.columns),
            wide.to_optimise,
            partial(_forecast_tracking_error, wide, self._strategy),
        )

    def forecast(self, weights: Vector) -> float:
        return _forecast(self.fit, self._strategy, weights)

    def forecast_now_or_later(self, targets: Vector) -> float | partial[float]:
        """Given weights need no model, so theirs is fitted only if someone asks."""
        if self._strategy.needs_history:
            return self.forecast(targets[self.modelled])
        return partial(forecast_of_given, *self._terms, targets)

    def in_sample_now_or_later(self, targets: Vector) -> InSample | partial[InSample]:
        if Need.COVARIANCE in self._strategy.policy.needs:
            return self.fit.variance_contributions(targets[self.modelled])
        return partial(in_sample_risk, *self._terms, targets)


def _forecast(fit: Fit, strategy: Strategy, weights: Vector) -> float:
    policy = strategy.policy
    fitted = policy.method.fits_the_past
    return fit.forecast(
        weights, modelled=policy.is_modelled, horizon_days=strategy.holding_days, fitted=fitted
    )


def _forecast_tracking_error(fit: Fit, strategy: Strategy, active: Vector) -> float:
    """Only weights that were chosen to track are flattered by the window, whatever else chose them."""
    fitted = strategy.policy.tracks
    return fit.forecast(active, modelled=fitted, horizon_days=strategy.holding_days, fitted=fitted)


def forecast_of_given(
    market: MarketData, fitter: Fitter, day: int, strategy: Strategy, among: Mask, targets: Vector
) -> float:
    """The positions with too little history are taken to be like the rest."""
    window = strategy.window_on(day)
    measured = measured_part(market, day, window, among, targets)
    if not np.count_nonzero(measured):
        return np.nan
    fit, weights = fitter.fit(day, window, measured, strategy), targets[measured]
    risk = fit.forecast(weights, modelled=False, horizon_days=strategy.holding_days, fitted=False)
    return risk and risk * float(np.abs(targets).sum() / np.abs(weights).sum())


def in_sample_risk(
    market: MarketData, fitter: Fitter, day: int, strategy: Strategy, modelled: Mask, targets: Vector
) -> InSample:
    window = strategy.window_on(day)
    if not strategy.needs_history:
        modelled = measured_part(market, day, window, modelled, targets)
    if not modelled.any():
        return np.empty(0), (), None
    with threads_for(len(modelled)):
        return fitter.fit(day, window, modelled, strategy).variance_contributions(targets[modelled])


def measured_part(market: MarketData, day: int, window: int, among: Mask, targets: Vector) -> Mask:
    """Those `among` whose history gives a risk forecast. None if much of the portfolio has too little."""
    measured, sizes = among & market.history.measurable(day, window), np.abs(targets)
    return measured & (sizes[among & ~measured].sum() <= _MOST_UNMEASURED * sizes.sum())
