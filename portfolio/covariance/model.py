"""What an estimator returns, and the one check that turns it into a risk model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from portfolio.covariance.factors.named import NamedFactors
from portfolio.covariance.gaps import refuse_assets
from portfolio.covariance.risk_model import DenseRisk, FactorRisk, RiskModel, as_risk_model
from portfolio.covariance.window import add_to_diagonal, gram, rescaled
from portfolio.units import Mask, Matrix

# An asset with less than this share of variance unexplained by the others is a copy of them.
_ROUNDING = 1e-10
_REPAIRED_EIGENVALUE = 0.01
# The shrinkage of a model that fits one loading to each asset, and no covariance of its own to any pair.
ONE_FACTOR_SHRINKAGE = 0.97


@dataclass(frozen=True)
class Estimate:
    """An estimator's daily matrix, not yet checked.

    shrinkage: the share of the matrix that is structure, from 0 (it follows every sample
        covariance) to 1 (it follows none). The forecast's allowance for optimism rests on it.
    effective_days: what the window is worth in equally weighted days, where it weighs them unequally.
    definite: the matrix is symmetric and positive definite by construction, so needs no factorisation.
    semidefinite: it is a product X'X, so is factorised only to learn whether it is singular.
    covariance: a real covariance, where `matrix` is none.
    factors: the same model by name, where it has named factors.
    """

    matrix: Matrix | FactorRisk
    shrinkage: float
    effective_days: float = math.inf
    definite: bool = False
    semidefinite: bool = False
    covariance: Matrix | None = None
    notes: tuple[str, ...] = ()
    factors: NamedFactors | None = None


@dataclass(frozen=True, eq=False)
class CheckedEstimate:
    """A daily risk estimate that is safe to optimise under.

    optimised: what the optimiser minimises.
    risk: a real covariance; `optimised` itself except for the graph estimators.
    is_singular: `singular`, or what finds it out.
    shrinkage, effective_days: as in the estimate, for the forecast.
    filled_returns: the window as the estimator saw it, where it had gaps or riskless assets.
    risky: the assets that the estimator saw, unless it saw all. The others' rows and columns are zero.
    """

    optimised: RiskModel
    risk: RiskModel
    is_singular: bool | Callable[[], bool] = False
    notes: tuple[str, ...] = ()
    shrinkage: float = 0.0
    effective_days: float = math.inf
    filled_returns: Matrix | None = None
    risky: Mask | None = None
    factors: NamedFactors | None = None

    @cached_property
    def singular(self) -> bool:
        """Whether some portfolio of risky assets has no risk under `optimised`."""
        return self.is_singular() if callable(self.is_singular) else self.is_singular

    @property
    def matrix(self) -> Matrix:
        return self.optimised.dense()

    @property
    def covariance(self) -> Matrix:
        return self.risk.dense()


def checked(estimate: Estimate, filled_returns: Matrix | None = None) -> CheckedEstimate:
    """Make the matrix symmetric and positive semi-definite, and say whether it is singular."""
    matrix, notes = estimate.matrix, estimate.notes
    singular: bool | Callable[[], bool] = False
    refuse_assets(~np.isfinite(matrix.diagonal()), "a variance that is not finite")
    if estimate.semidefinite:
        singular = partial(_is_singular, as_risk_model(matrix).dense())
    elif not (estimate.definite or isinstance(matrix, FactorRisk)):
        refuse_assets(~np.isfinite(matrix).all(axis=0), "a covariance that is not finite")
        matrix, singular, repairs = _made_semidefinite((matrix + matrix.T) / 2)
        notes += repairs
    optimised = as_risk_model(matrix)
    risk = optimised if estimate.covariance is None else DenseRisk(estimate.covariance)
    return CheckedEstimate(
        optimised,
        risk,
        singular,
        notes,
        estimate.shrinkage,
        estimate.effective_days,
        filled_returns,
        factors=estimate.factors,
    )


def _made_semidefinite(matrix: Matrix) -> tuple[Matrix, bool, tuple[str, ...]]:
    variances = matrix.diagonal()
    refuse_assets(variances < 0, "a negative variance")
    if not _is_singular(matrix):
        return matrix, False, ()
    correlation = _correlation(matrix)
    if _eigenvalues_exceed(correlation, -_ROUNDING * len(matrix)):
        return matrix, True, ()
    eigenvalues, vectors = np.linalg.eigh(correlation)
    raised = gram((vectors * np.sqrt(np.maximum(eigenvalues, _REPAIRED_EIGENVALUE))).T)
    note = (
        f"Repaired an indefinite matrix: correlation eigenvalues as low as {eigenvalues[0]:.3g} "
        f"were raised to {_REPAIRED_EIGENVALUE}; variances are unchanged."
    )
    return rescaled(raised, np.sqrt(variances / raised.diagonal())), not variances.all(), (note,)


def _correlation(matrix: Matrix) -> Matrix:
    variances = matrix.diagonal()
    return rescaled(matrix, 1 / np.sqrt(np.where(variances > 1e-24, variances, 1.0)))


def _is_singular(matrix: Matrix) -> bool:
    return not _eigenvalues_exceed(_correlation(matrix), _ROUNDING)


def _eigenvalues_exceed(matrix: Matrix, bound: float) -> bool:
    shifted = matrix.copy()
    add_to_diagonal(shifted, -bound)
    try:
        np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    return True
