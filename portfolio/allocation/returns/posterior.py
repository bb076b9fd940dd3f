"""Black and Litterman's blend of equilibrium returns with views, in He and Litterman's form."""

from typing import NamedTuple

import numpy as np

from portfolio.covariance import RiskModel
from portfolio.units import Mask, Matrix, Vector

# Views whose baskets are closer than this to depending on each other are taken to do so.
_DEPENDENT = 1e-10
_DISAGREEMENT = 1e-7


class Posterior(NamedTuple):
    """explained: U such that UU' is the part of Σ that the views speak of, counted by their confidence.

    contradictory: the certain views that cannot all hold.
    """

    returns: Vector
    explained: Matrix
    contradictory: Mask


def blend(risk: RiskModel, prior: Vector, picks: Matrix, stated: Vector, confidences: Vector) -> Posterior:
    """π + ΣP'(PΣP' + Ω/τ)⁻¹(q - Pπ), with a row of P, `picks`, for each view.

    A view's Ω/τ is its variance times (1 - confidence) / confidence. So τ drops out, and a lone view moves
    its own return by the share `confidence` of the way. Σ is only multiplied, never written out.
    """
    covariances = np.array([risk.times(pick) for pick in picks])
    scales = np.sqrt(confidences / np.vecdot(covariances, picks))
    covariances *= scales[:, None]
    system = covariances @ picks.T * scales + np.diag(1 - confidences)
    surprises = (stated - picks @ prior) * scales
    eigenvalues, vectors = np.linalg.eigh(system)
    independent = eigenvalues > _DEPENDENT
    root = vectors[:, independent] / np.sqrt(eigenvalues[independent])
    unmet = vectors[:, ~independent] @ (surprises @ vectors[:, ~independent])
    explained = covariances.T @ root
    return Posterior(prior + explained @ (surprises @ root), explained, np.abs(unmet) > _DISAGREEMENT)
