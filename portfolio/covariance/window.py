"""What every estimator is given: gapless returns, and the sample statistics that several of them share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from portfolio.covariance.gaps import (
    UnusableAssetsError,
    complete_market,
    equal_weighted_market,
    fill_gaps,
    market_betas,
    refuse_assets,
)
from portfolio.covariance.riskless import MIN_RETURNS
from portfolio.covariance.rolling import RollingProducts
from portfolio.errors import DataError
from portfolio.units import Matrix, Vector

if TYPE_CHECKING:
    from portfolio.covariance.factors.named import NamedFactors

# The factor model of some tickers, from a caller that knows more of them than their returns.
FactorSource = Callable[[Sequence[str]], "NamedFactors"]
# A daily standard deviation below this is rounding error around a constant.
_NO_MOVEMENT = 1e-12


@dataclass(frozen=True)
class Window:
    """Days by assets, oldest first. Estimators must not write to these arrays: a blend shares them."""

    returns: Matrix
    means: Vector
    given_market: Vector | None
    rolling: RollingProducts
    # The labels of the rows and the columns, where the caller knows them.
    dates: Any = None
    tickers: Sequence[str] | None = None
    factors: FactorSource | None = None

    @classmethod
    def of(
        cls,
        returns: Matrix,
        market: Vector | None = None,
        rolling: RollingProducts | None = None,
        dates: Any = None,
        tickers: Sequence[str] | None = None,
        factors: FactorSource | None = None,
        *,
        by_peers: bool = True,
    ) -> "Window":
        if len(returns) < MIN_RETURNS or returns.shape[1] == 0:
            raise DataError(f"A risk estimate needs an asset with at least {MIN_RETURNS} daily returns.")
        with np.errstate(invalid="ignore"):
            totals = np.ones(len(returns)) @ returns
        flawed = ~np.isfinite(totals)
        if np.count_nonzero(flawed):
            if np.isinf(returns[:, flawed]).any():
                refuse_assets(np.isinf(returns).any(axis=0), "an infinite return")
            if flawed.all():
                traded = ~np.isnan(returns).all(axis=1)
                returns, market = returns[traded], None if market is None else market[traded]
                dates = None if dates is None else dates[traded]
            returns = fill_gaps(returns, by_peers=by_peers)
            totals = np.ones(len(returns)) @ returns
        return cls(
            returns, totals / len(returns), market, rolling or RollingProducts(), dates, tickers, factors
        )

    @property
    def days(self) -> int:
        return self.returns.shape[0]

    @property
    def assets(self) -> int:
        return self.returns.shape[1]

    @cached_property
    def centred(self) -> Matrix:
        return self.returns - self.means

    @cached_property
    def centred_market(self) -> Vector:
        if self.given_market is None:
            return equal_weighted_market(self.centred)
        market = complete_market(self.given_market, self.returns)
        return market - market.mean()

    @cached_property
    def betas(self) -> Vector:
        return market_betas(self.centred, self.centred_market)

    @cached_property
    def volatilities(self) -> Vector:
        volatilities = np.sqrt(np.einsum("ti,ti->i", self.centred, self.centred) / (self.days - 1))
        refuse_assets(volatilities < _NO_MOVEMENT, "a return that never changes")
        return volatilities

    @cached_property
    def products(self) -> Matrix:
        return self.rolling.of(self.returns, self.means)

    @cached_property
    def covariance(self) -> Matrix:
        return self.products / (self.days - 1)

    @cached_property
    def correlation(self) -> Matrix:
        return rescaled(self.covariance, 1 / self.volatilities)


def without_gaps(returns: Matrix, tickers: Sequence[str]) -> Matrix:
    """Filled as the estimators fill them, since zeros would hide risk."""
    try:
        return Window.of(returns).returns
    except UnusableAssetsError as error:
        raise DataError(error.naming(tickers)) from None


def gram(columns: Matrix, scale: float = 1.0) -> Matrix:
    """scale · X'X, exactly symmetric; numpy hands this product to BLAS's half-cost routine."""
    product = columns.T @ columns
    product *= scale
    return product


def outer_square(vector: Vector) -> Matrix:
    """vv', which einsum forms in less time than `np.outer`."""
    return np.einsum("i,j->ij", vector, vector)


def rescaled(matrix: Matrix, scales: Vector) -> Matrix:
    """diag(scales) · matrix · diag(scales), as symmetric as `matrix` is."""
    product = outer_square(scales)
    product *= matrix
    return product


def add_to_diagonal(matrix: Matrix, amounts: Vector | float) -> None:
    matrix.flat[:: len(matrix) + 1] += amounts
