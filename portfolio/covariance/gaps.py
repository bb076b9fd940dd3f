"""The one treatment of missing returns, and the betas that it rests on."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from portfolio.covariance.riskless import MIN_RETURNS, riskless_assets
from portfolio.errors import DataError
from portfolio.units import Indices, Mask, Matrix, Vector
from portfolio.wording import first_few


class UnusableAssetsError(DataError):
    """Some columns cannot be estimated. A caller that knows their names uses `naming`."""

    def __init__(self, problem: str, columns: Sequence[int]) -> None:
        super().__init__(problem, columns)
        self.problem, self.columns = problem, columns

    def naming(self, names: Sequence[object]) -> str:
        listed = first_few([str(names[column]) for column in self.columns], 10)
        return f"Cannot estimate the risk of {listed}: {self.problem}. Mend or drop those columns."

    def __str__(self) -> str:
        return self.naming([f"column {column}" for column in range(max(self.columns) + 1)])


def refuse_assets(unusable: Mask | np.bool_, problem: str) -> None:
    if np.count_nonzero(unusable):
        raise UnusableAssetsError(problem, np.flatnonzero(unusable).tolist())


def equal_weighted_market(returns: Matrix) -> Vector:
    """Each day's mean over the assets that have a return; NaN on a day when none has."""
    market = returns @ np.full(returns.shape[1], 1 / returns.shape[1])
    gappy = np.isnan(market)
    if gappy.any():
        rows = returns[gappy]
        with np.errstate(invalid="ignore"):
            market[gappy] = np.nansum(rows, axis=1) / (~np.isnan(rows)).sum(axis=1)
    return market


def market_betas(returns: Matrix, market: Vector | None = None) -> Vector:
    """Least-squares slopes on the market, each over the days on which both have a return.

    A riskless asset has none, and is no part of the equal-weighted market.
    """
    risky = ~riskless_assets(returns)
    if not risky.all():
        betas = np.zeros(len(risky))
        if risky.any():
            betas[risky] = market_betas(returns[:, risky], market)
        return betas
    if market is None:
        market = equal_weighted_market(returns)
    known = _days_of_market(market)
    if not known.all():
        returns, market = returns[known], market[known]
    centred = market - market.mean()
    betas = centred @ returns / (centred @ centred)
    gappy = np.isnan(betas)
    if gappy.any():
        shared_days = (~np.isnan(returns)).sum(axis=0)
        refuse_assets(shared_days < MIN_RETURNS, f"fewer than {MIN_RETURNS} returns on the market's days")
        own = returns.T[gappy]
        betas[gappy] = _regress(np.nan_to_num(own), market, 1.0 - np.isnan(own))[1][:, 0]
    return betas


def fill_gaps(returns: Matrix, *, by_peers: bool = True) -> Matrix:
    """Returns in which each gap holds what the other assets imply, plus noise of the asset's own size.

    The implied part comes from a regression on the others' mean and then on the closest peer; the
    noise is the asset's own residuals, reused in order. So variance and correlations keep their size,
    which zeros or means would dilute. Every day must have at least one return. The search for peers takes
    time in proportion to the square of the assets.
    """
    days, assets = returns.shape
    gappy = np.flatnonzero(np.isnan(np.ones(days) @ returns))
    # From here on each asset with gaps is a row, which numpy runs along far more quickly.
    own = returns.T[gappy]
    absent = np.isnan(own)
    known, counts = 1.0 - absent, np.full(assets, days)
    counts[gappy] -= np.count_nonzero(absent, axis=1)
    refuse_assets(counts < MIN_RETURNS, f"fewer than {MIN_RETURNS} returns")
    if not gappy.size:
        return returns
    (rows, gaps), donors = absent.nonzero(), _donor_days(absent)
    filled = returns.copy()
    own[rows, gaps] = filled[gaps, gappy[rows]] = 0.0

    # An asset's own return is left out of the mean, or it would explain itself in a small universe.
    others = assets - np.bincount(gaps, minlength=days) - known
    mean_of_others = (filled @ np.ones(assets) - own) / np.maximum(others, 1)
    implied = _fitted(own, mean_of_others, known)
    residuals = (own - implied) * known
    filled[gaps, gappy[rows]] = implied[rows, gaps] + residuals[rows, donors]
    if not by_peers:
        return filled

    peers = filled.T[_closest_peers(residuals, gappy, filled, counts)]
    by_peer = _fitted(residuals, peers - _fitted(peers, mean_of_others, known), known)
    by_chance = np.vecdot(residuals, residuals) * (9 + 2 * np.log(assets)) / counts[gappy]
    telling = np.vecdot(by_peer * known, by_peer) > by_chance
    filled[gaps, gappy[rows]] += telling[rows] * (by_peer[rows, gaps] - by_peer[rows, donors])
    return filled


def complete_market(market: Vector, returns: Matrix) -> Vector:
    """The market with its own gaps filled from the equal-weighted mean of gapless `returns`."""
    if _days_of_market(market).all():
        return market
    return fill_gaps(np.column_stack([market, equal_weighted_market(returns)]))[:, 0]


def _days_of_market(market: Vector) -> Mask:
    known = ~np.isnan(market)
    if known.sum() < MIN_RETURNS or np.ptp(market[known]) == 0:
        raise DataError(f"The market needs at least {MIN_RETURNS} varying returns on the assets' dates.")
    return known


def _closest_peers(residuals: Matrix, owners: Indices, returns: Matrix, counts: Indices) -> Indices:
    """For each residual, the other asset that best explains it, preferring those with few gaps."""
    market = equal_weighted_market(returns)
    market -= market.mean()
    own_squares = np.einsum("ti,ti->i", returns, returns)
    unexplained = own_squares - (market @ returns) ** 2 / max(float(market @ market), 1e-30)
    scores = np.abs(residuals @ returns)
    scores *= counts / np.sqrt(np.maximum(unexplained, 1e-24))
    scores[np.arange(len(owners)), owners] = -1.0
    return scores.argmax(axis=1)


def _donor_days(absent: Mask) -> Indices:
    """For each row's k-th gap, its k-th known day, starting over when those run out."""
    known = ((~row).nonzero()[0] for row in absent)
    return np.concatenate([days.take(np.arange(absent.shape[1] - len(days)), mode="wrap") for days in known])


def _fitted(targets: Matrix, regressors: Matrix, known: Matrix) -> Matrix:
    intercepts, slopes = _regress(targets, regressors, known)
    return intercepts + slopes * regressors


def _regress(targets: Matrix, regressors: Matrix, known: Matrix) -> tuple[Matrix, Matrix]:
    """Intercept and slope of each row on its regressor, over the days on which `known` is 1 and not 0."""
    total = partial(np.vecdot, keepdims=True)
    counts = np.maximum(total(known, known), 1)
    means = total(regressors, known) / counts
    centred = (regressors - means) * known
    spread = total(centred, centred)
    slopes = total(centred, targets) / np.where(spread > 1e-24, spread, np.inf)
    return total(targets, known) / counts - slopes * means, slopes
