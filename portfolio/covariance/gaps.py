"""The one treatment of missing returns, and the betas that it rests on."""

from collections.abc import Sequence

import numpy as np

from portfolio.errors import DataError
from portfolio.units import Indices, Mask, Matrix, Vector
from portfolio.wording import first_few

MIN_RETURNS = 4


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
    if unusable.any():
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
    """Least-squares slopes on the market, each over the days on which both have a return."""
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
        betas[gappy] = _regress(returns[:, gappy], market[:, None])[1]
    return betas


def fill_gaps(returns: Matrix) -> Matrix:
    """Returns in which each gap holds what the other assets imply, plus noise of the asset's own size.

    The implied part comes from a regression on the others' mean and then on the closest peer; the
    noise is the asset's own residuals, reused in order. So variance and correlations keep their size,
    which zeros or means would dilute. Every day must have at least one return.
    """
    days, assets = returns.shape
    gappy = np.flatnonzero(np.isnan(np.ones(days) @ returns))
    partial = returns[:, gappy]
    absent = np.isnan(partial)
    counts = np.full(assets, days)
    counts[gappy] -= absent.sum(axis=0)
    refuse_assets(counts < MIN_RETURNS, f"fewer than {MIN_RETURNS} returns")
    filled = returns.copy()
    filled[:, gappy] = np.where(absent, 0.0, partial)

    # An asset's own return is left out of the mean, or it would explain itself in a small universe.
    others = assets - absent.sum(axis=1, keepdims=True) - ~absent
    mean_of_others = ((filled @ np.ones(assets))[:, None] - filled[:, gappy]) / np.maximum(others, 1)
    implied = _fitted(partial, mean_of_others)
    residuals, donors = partial - implied, _donor_days(absent)
    filled[:, gappy] = np.where(absent, implied + np.take_along_axis(residuals, donors, axis=0), partial)

    peers = filled[:, _closest_peers(residuals, gappy, filled, counts)]
    by_peer = _fitted(residuals, peers - _fitted(np.where(absent, np.nan, peers), mean_of_others))
    explained = (by_peer**2 * ~absent).sum(axis=0)
    by_chance = np.nansum(residuals**2, axis=0) * (9 + 2 * np.log(len(counts))) / counts[gappy]
    by_peer *= explained > by_chance
    filled[:, gappy] += absent * (by_peer - np.take_along_axis(by_peer, donors, axis=0))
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
    scores = np.abs(np.where(np.isnan(residuals), 0.0, residuals).T @ returns)
    scores *= counts / np.sqrt(np.maximum(unexplained, 1e-24))
    scores[np.arange(len(owners)), owners] = -1.0
    return scores.argmax(axis=1)


def _donor_days(absent: Mask) -> Indices:
    """For each column's k-th gap, its k-th known day, starting over when those run out."""
    known_first = np.argsort(absent, axis=0, kind="stable")
    return np.take_along_axis(known_first, (absent.cumsum(axis=0) - 1) % (~absent).sum(axis=0), axis=0)


def _fitted(targets: Matrix, regressors: Matrix) -> Matrix:
    intercepts, slopes = _regress(targets, regressors)
    return intercepts + slopes * regressors


def _regress(targets: Matrix, regressors: Matrix) -> tuple[Vector, Vector]:
    """Intercept and slope of each column on its regressor, over the days on which the column is known."""
    present = ~np.isnan(targets)
    known = np.where(present, targets, 0.0)
    counts = np.maximum(present.sum(axis=0), 1)
    means = (regressors * present).sum(axis=0) / counts
    centred = (regressors - means) * present
    spread = (centred**2).sum(axis=0)
    slopes = (centred * known).sum(axis=0) / np.where(spread > 1e-24, spread, np.inf)
    return known.sum(axis=0) / counts - slopes * means, slopes
