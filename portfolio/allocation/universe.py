"""What the optimiser knows on one date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from portfolio.errors import DataError
from portfolio.units import Mask, Matrix, Vector, annual_risk


@dataclass(frozen=True, eq=False, kw_only=True)
class Universe:
    """Every array runs over the same assets, in the order of `tickers`. Returns and risk are daily."""

    tickers: Sequence[str]
    matrix: Matrix
    """Positive definite, though perhaps ill-conditioned."""
    returns: Matrix | None = None
    """The window, with NaN gaps. Needed to choose a penalty's strength, as is `refit`."""
    expected: Vector | None = None
    betas: Vector | None = None
    current: Vector | None = None
    """Weights as drifted to the date."""
    locked: Mask | None = None
    """Positions that keep exactly their current weight."""
    groups: Sequence[str | None] | None = None
    forced_turnover: float = 0.0
    """One-way turnover already spent on names that left the universe."""
    first_purchase: bool = False
    daily_risk_free: float = 0.0
    refit: Callable[[Matrix], Matrix] | None = None
    """The estimator behind `matrix`, to be run on the leading rows of `returns`."""
    forecast: Callable[[Vector], float] | None = None
    """Annualised risk of weights, where `matrix` is not the one to forecast with."""
    outside_net: float = 0.0
    outside_gross: float = 0.0
    """Exposure of locked positions that are not among `tickers`."""

    def __post_init__(self) -> None:
        for name, values in (("expected return", self.expected), ("beta", self.betas)):
            if values is not None and not np.isfinite(values).all():
                ticker = self.tickers[int(np.isfinite(values).argmin())]
                raise DataError(
                    f"The {name} of {ticker} is not a finite number. Check its prices and signals."
                )

    @property
    def held(self) -> Vector:
        """`current`, or all cash without it."""
        return np.zeros(len(self.tickers)) if self.current is None else self.current

    @property
    def excess_returns(self) -> Vector:
        assert self.expected is not None, "this objective needs expected returns"
        return self.expected - self.daily_risk_free

    def risk(self, weights: Vector) -> float:
        return (
            self.forecast(weights) if self.forecast else annual_risk(float(weights @ self.matrix @ weights))
        )
