"""A vendor's model as a daily one, once its stated units have been checked against the returns."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from portfolio.covariance.factors.named import NamedFactors
from portfolio.errors import InputError
from portfolio.market.references.vendor_model import UNITS, VendorDay, daily_variance_per_unit
from portfolio.units import Mask, Matrix, Vector

# A model may follow a storm or a calm, so it need only agree with one of these spans or the whole window.
_RECENT_DAYS = (21, 63, 250)
# The least and the most that each part may be, as a multiple of the typical ticker's own variance.
# The nearest wrong unit is a factor of 12 away. Funds have little specific risk, but not a ten-thousandth.
_WHOLE, _COMMON, _SPECIFIC = (1 / 5, 5), (1 / 25, 5), (1 / 200, 5)
_LEAST_SPECIFIC = 1e-6
# Each part is also set against what it alone should explain, where a wrong unit cannot hide behind the other.
_FEWEST_TO_COMPARE, _LEAST_EXPLAINED, _LITTLE_SPECIFIC = 10, 1 / 5, 1 / 6


def vendor_factors(model: VendorDay, returns: Matrix, year_days: int) -> NamedFactors:
    """`returns` are those of the model's tickers, with NaN for gaps."""
    units = model.stated.units
    specific_units = model.stated.specific_risk_units or units
    covered, exposures = model.covered, model.exposures.copy()
    covariance = (model.covariance + model.covariance.T) / 2 * daily_variance_per_unit(units, year_days)
    specific = model.specific_risk**2 * daily_variance_per_unit(specific_units, year_days)
    # Only a position that cannot be traded comes this far without being covered.
    exposures[~covered] = exposures[covered].mean(axis=0) if covered.any() else 0.0
    common = np.vecdot(exposures @ covariance, exposures)
    own = cache(lambda days: _mean_squares(returns[-days:])[covered])
    for name, stated, variances, plausible in (
        ("factor_covariance", units, common, _COMMON),
        ("specific_risk", specific_units, specific, _SPECIFIC),
        ("the model", units, common + specific, _WHOLE),
    ):
        # The shortest span nearly always agrees, which spares reading the whole window.
        multiples = variances[covered] / own(_RECENT_DAYS[0])
        if multiples.size and not plausible[0] <= np.median(multiples) <= plausible[1]:
            spans = [variances[covered] / own(days) for days in (len(returns), *_RECENT_DAYS)]
            _require_units(name, stated, spans, plausible, year_days)
    if np.count_nonzero(covered) >= _FEWEST_TO_COMPARE:
        _require_the_market(exposures[covered], covariance, specific[covered], returns, covered)
        if np.median(specific[covered] / own(_RECENT_DAYS[0])) < _LITTLE_SPECIFIC:
            _require_the_residuals(exposures[covered], specific[covered], returns, covered)
    specific[covered] = np.maximum(
        specific[covered], _LEAST_SPECIFIC * np.maximum(common[covered], own(_RECENT_DAYS[0]))
    )
    specific[~covered] = _mean_squares(returns[:, ~covered])
    return NamedFactors(model.names, exposures, covariance, specific)


def _require_the_market(
    exposures: Matrix, covariance: Matrix, specific: Vector, returns: Matrix, covered: Mask
) -> None:
    """The risk of equal weights is from the factors, but for the little that is not diversified away."""
    mean, left = exposures.mean(axis=0), specific.mean() / len(specific)

    def explained(days: Matrix) -> float:
        return float(mean @ covariance @ mean / np.maximum(np.mean(days.mean(axis=1) ** 2) - left, 0.0))

    if multiple := _shortfall(explained, returns, covered):
        raise InputError(
            f"factor_model: its factors give equal weights {multiple:.2g} times the volatility of their "
            "returns. Check the units of factor_covariance, and that exposures lacks no factor, such as the "
            "market."
        )


def _require_the_residuals(exposures: Matrix, specific: Vector, returns: Matrix, covered: Mask) -> None:
    """What no mix of the exposures explains is specific, whatever the factors' returns were."""
    basis, sizes, _ = np.linalg.svd(exposures, full_matrices=False)
    basis = basis[:, sizes > 1e-9 * sizes[0]]
    if 2 * basis.shape[1] > len(basis):
        return

    def explained(days: Matrix) -> float:
        return float(np.median(specific) / np.median(_mean_squares(days - days @ basis @ basis.T)))

    if multiple := _shortfall(explained, returns, covered):
        raise InputError(
            f"factor_model: specific_risk is {multiple:.2g} times the volatility that the exposures leave "
            "unexplained. Check specific_risk_units, and that it holds volatilities, not variances."
        )


def _shortfall(explained: Callable[[Matrix], float], returns: Matrix, covered: Mask) -> float | None:
    """The model's volatility over the window's, if it is far too low on every span of over a month."""
    for days in (*_RECENT_DAYS[1:], len(returns)):
        span = returns[-days:].compress(covered, axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            share = explained(np.where(np.isnan(span), 0.0, span))
        if not share < _LEAST_EXPLAINED:
            return None
    return math.sqrt(max(share, 1e-30))


def _mean_squares(returns: Matrix) -> Vector:
    known = ~np.isnan(returns)
    returns = np.where(known, returns, 0.0)
    return np.maximum(np.einsum("ti,ti->i", returns, returns) / np.maximum(known.sum(axis=0), 1), 1e-16)


def _require_units(
    name: str, stated: str, multiples: list[Vector], plausible: tuple[float, float], year_days: int
) -> None:
    typical = [float(np.median(each)) for each in multiples]
    if max(typical) >= plausible[0] and min(typical) <= plausible[1]:
        return
    as_written = max(typical[0], 1e-30) / daily_variance_per_unit(stated, year_days)
    misses = {
        each: abs(math.log(2 * as_written * daily_variance_per_unit(each, year_days))) for each in UNITS
    }
    likely = min(misses, key=misses.__getitem__)
    hint = f'Its numbers look "{likely}". ' if likely != stated and misses[likely] < 1.5 else ""
    raise InputError(
        f'factor_model: read as "{stated}", {name} gives the typical ticker {math.sqrt(typical[0]):.3g} '
        f"times the volatility of its returns. {hint}Check units and specific_risk_units, and that "
        "specific_risk holds volatilities, not variances."
    )
