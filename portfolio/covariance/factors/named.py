"""A factor model by name, for people and for attribution. The solvers get it as a `FactorRisk`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from portfolio.covariance.risk_model import FactorRisk
from portfolio.units import Mask, Matrix, Vector


@dataclass(frozen=True)
class FactorModel:
    """A daily covariance in factor form: exposures · factor_covariance · exposures' + specific_variance.

    exposures: tickers by factors.
    factor_covariance: factors by factors.
    specific_variance: by ticker.

    A fitted model also has `factor_returns`, dates by factors, and `scores`, tickers by factors: the
    characteristics that those returns are regressed on. Its `exposures` allow for each ticker's own past too.
    """

    exposures: pd.DataFrame
    factor_covariance: pd.DataFrame
    specific_variance: pd.Series
    factor_returns: pd.DataFrame | None = None
    scores: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class NamedFactors:
    """A `FactorModel` as plain arrays. `returns` are those of the window's last days."""

    names: tuple[str, ...]
    exposures: Matrix
    covariance: Matrix
    specific: Vector
    returns: Matrix | None = None
    scores: Matrix | None = None

    @property
    def risk(self) -> FactorRisk:
        variances, axes = np.linalg.eigh(self.covariance)
        real = variances > 1e-14 * variances.max(initial=0)
        return FactorRisk(self.exposures @ (axes[:, real] * np.sqrt(variances[real])), self.specific)

    def widened(self, risky: Mask) -> "NamedFactors":
        """With riskless assets where `risky` is false."""

        def wide(values: Matrix) -> Matrix:
            whole = np.zeros((len(risky), *values.shape[1:]))
            whole[risky] = values
            return whole

        scores = None if self.scores is None else wide(self.scores)
        return replace(self, exposures=wide(self.exposures), specific=wide(self.specific), scores=scores)

    def labelled(self, tickers: Sequence[str], dates: Any) -> FactorModel:
        factors, rows = pd.Index(self.names, name="factor"), pd.Index(tickers, name="ticker")
        days = None if self.returns is None else pd.Index(dates[-len(self.returns) :], name="date")
        return FactorModel(
            pd.DataFrame(self.exposures, rows, factors),
            pd.DataFrame(self.covariance, factors, factors),
            pd.Series(self.specific, rows, name="specific_variance"),
            None if self.returns is None else pd.DataFrame(self.returns, days, factors),
            None if self.scores is None else pd.DataFrame(self.scores, rows, factors),
        )
