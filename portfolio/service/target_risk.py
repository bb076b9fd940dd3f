"""The risk model by which orders are rounded and judged. It is the same for all of a portfolio's accounts."""

from functools import lru_cache

import numpy as np

from portfolio.covariance import Estimator, estimate
from portfolio.market.data import MarketData
from portfolio.units import TRADING_DAYS, Mask, Matrix, Vector, annual_risk


class TargetRisk:
    """Ledoit-Wolf on the last year. `targeted` are the tickers that have a target."""

    def __init__(self, market: MarketData, targeted: Mask) -> None:
        history = market.history
        self._year_days, self._targeted = market.year_days, targeted
        self._has_history = history.measurable(len(history.days) - 1, TRADING_DAYS)
        self._history, self._covariance = history, lru_cache(8)(self._estimate)

    def of_the_targets(self) -> Matrix | None:
        """Other tickers get the mean variance, so that no account's orders depend on what another holds."""
        if not (columns := self._measurable(self._targeted)):
            return None
        block = self._covariance(columns)
        covariance = np.diag(np.full(len(self._targeted), block.diagonal().mean()))
        covariance[np.ix_(columns, columns)] = block
        return covariance

    def yearly(self, weights: Vector) -> float:
        if not (columns := self._measurable((weights != 0) | self._targeted)):
            return 0.0
        own = weights[list(columns)]
        return annual_risk(float(own @ self._covariance(columns) @ own), self._year_days)

    def _measurable(self, wanted: Mask) -> tuple[int, ...]:
        return tuple(np.flatnonzero(wanted & self._has_history).tolist())

    def _estimate(self, columns: tuple[int, ...]) -> Matrix:
        returns = self._history.window(len(self._history.days) - 1, TRADING_DAYS)[:, list(columns)]
        return estimate(returns, Estimator.parse("ledoit_wolf")).risk.block(np.arange(len(columns)))
