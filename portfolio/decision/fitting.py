"""Fitting the risk model, once for all the strategies that need the same one."""

from dataclasses import dataclass

from portfolio.covariance import Estimator, RiskModel, RollingProducts, UnusableAssetsError, estimate
from portfolio.decision.evidence import Evidence
from portfolio.errors import DataError, InputError
from portfolio.units import Indices, Matrix, Vector


@dataclass(frozen=True)
class Fit:
    returns: Matrix
    market: Vector | None
    model: RiskModel


class Fitter:
    """Remembers one day's fits. A singular matrix is refused."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._rolling = RollingProducts()
        self._day = -1
        self._fits: dict[tuple[int, bytes, Estimator], Fit] = {}

    def fit(self, day: int, window: int, columns: Indices, estimator: Estimator) -> Fit:
        if day != self._day:
            self._day, self._fits = day, {}
        key = (window, columns.tobytes(), estimator)
        fit = self._fits.get(key)
        if fit is None:
            fit = self._fits[key] = self._estimate(day, window, columns, estimator)
        return fit

    def _estimate(self, day: int, window: int, columns: Indices, estimator: Estimator) -> Fit:
        returns = self._evidence.history.window(day, window)
        if len(columns) < returns.shape[1]:
            returns = returns.take(columns, axis=1)
        market = self._evidence.market_window(day, window)
        try:
            model = estimate(returns, estimator, market, self._rolling)
        except UnusableAssetsError as error:
            raise DataError(
                error.naming([self._evidence.history.tickers[column] for column in columns])
            ) from None
        if model.singular:
            raise InputError(
                f"The estimator {estimator} gives a singular matrix for {len(columns)} tickers on {window} "
                "days, so some portfolios would look riskless. Use adaptive, ledoit_wolf or qis, or a longer "
                "window, and check that no two tickers have the same prices."
            )
        return Fit(returns, market, model)
