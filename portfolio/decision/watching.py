"""Between decisions: the beta of the drifted weights, and how far they have left their limits."""

import logging

import numpy as np

from portfolio.allocation import Universe
from portfolio.allocation.benchmark import Benchmark
from portfolio.allocation.check import limit_excess
from portfolio.allocation.feature import Need
from portfolio.covariance import market_betas
from portfolio.decision.fitting import Fitter
from portfolio.decision.modelling import Modelling
from portfolio.errors import DataError, InputError
from portfolio.market.benchmark import active_share
from portfolio.market.data import MarketData
from portfolio.market.view import MarketView
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector


def asset_betas(market: MarketData, day: int, window: int) -> Vector | None:
    """By column; 0 for one with too few returns, and None if the index has too few."""
    if market.index is not None and market.index.counts(day, window)[0] < min(window, day) / 2:
        return None
    view = MarketView(market, day, window, market.history.measurable(day, window))
    betas = np.zeros(len(market.history.tickers))
    if len(view.columns):
        betas[view.columns] = market_betas(view.returns, view.market_returns)
    return betas


def drift_beyond_limits(
    market: MarketData, day: int, strategy: Strategy, weights: Vector, betas: Vector | None
) -> dict[str, float]:
    if not weights.any():
        return {}
    window = strategy.window_on(day)
    # Near to the tickers of a decision, on which a constraint of the user's own may depend.
    seasoned = market.history.counts(day, window) >= strategy.returns_needed(window)
    among = (market.eligibility(day).free & seasoned) | (weights != 0)
    view = MarketView(market, day, window, among, strategy.signal_max_age)
    universe = Universe(
        tickers=view.tickers,
        view=view,
        benchmark=_benchmark(market, day, strategy, among),
        betas=None if betas is None else betas[view.columns],
    )
    return limit_excess(strategy.following(market.history.names).policy, universe, weights[view.columns])


def drifted_active_share(market: MarketData, day: int, weights: Vector) -> float | None:
    if market.benchmark is None or not weights.any():
        return None
    try:
        return active_share(weights, market.benchmark.on(day).weights)
    except DataError:
        # It has no weights yet.
        return None


def _benchmark(market: MarketData, day: int, strategy: Strategy, among: Mask) -> Benchmark | None:
    if not any(Need.BENCHMARK in constraint.needs for constraint in strategy.policy.constraints):
        return None
    try:
        return Modelling(market, Fitter(market), day, strategy, among).benchmark
    except (DataError, InputError) as error:
        # The next decision will say so, and the track record must go on meanwhile.
        logging.getLogger(__name__).warning("Drift from the benchmark is not measured today: %s", error)
        return None
