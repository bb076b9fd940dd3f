"""The one treatment of missing returns, and the betas that it rests on."""

from collections.abc import Sequence

import numpy as np

from portfolio.errors import DataError
from portfolio.units import Mask, Matrix, Vector

MIN_RETURNS = 4


class UnusableAssetsError(DataError):
    """Some columns cannot be estimated. A caller that knows their names uses `naming`."""

    def __init__(self, problem: str, columns: Sequence[int]) -> None:
        super().__init__(problem, columns)
        self.problem, self.columns = problem, columns

    def naming(self, names: Sequence[object]) -> str:
        listed = ", ".join(str(names[column]) for column in self.columns[:10])
        more = f" and {len(self.columns) - 10} more" if len(self.columns) > 10 else ""
        return f"Cannot estimate the risk of {listed}{more}: {self.problem}. Mend or drop those columns."

    def __str__(self) -> str:
        return self.naming([f"column {column}" for column in range(max(self.columns) + 1)])


def refuse_assets(unusable: Mask, problem: str) -> None:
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
    known = ~np.isnan(market)
    if not known.all():
        returns, market = returns[known], market[known]
    if len(market) < MIN_RETURNS or np.ptp(market) == 0:
        raise DataError(f"The market needs at least {MIN_RETURNS} varying returns on the assets' dates.")
    centred = market - market.mean()
    betas = centred @ returns / (centred @ centred)
    gappy = np.isnan(betas)
    if gappy.any():
        betas[gappy] = _regress(returns[:, gappy], market[:, None])[1]
    return betas


def fill_gaps(returns: Matrix) -> Matrix:
    """Returns in which each gap holds what the other assets imply, plus noise of the asset's own size.

    The implied part comes from a regression on the others' mean and then on the closest peer; the
    noise is the asset's own residuals, reused in order. So variance and correlations keep their size,
    which zeros or means would dilute. Every day must have at least one return.
    """
    missing = np.isnan(returns)
    counts = len(returns) - missing.sum(axis=0)
    refuse_assets(counts < MIN_RETURNS, f"fewer than {MIN_RETURNS} returns")
    gappy = counts < len(returns)
    partial, absent = returns[:, gappy], missing[:, gappy]
    implied = _fitted(partial, _mean_of_others(returns, partial))
    if not gappy.all():
        implied += _implied_by_peer(partial - implied, returns[:, ~gappy])
    filled = returns.copy()
    filled[:, gappy] = np.where(absent, implied + _reused(partial - implied), partial)
    return filled


def complete_market(market: Vector, returns: Matrix) -> Vector:
    """The market with its own gaps filled from the equal-weighted mean of gapless `returns`."""
    missing = np.isnan(market)
    if (~missing).sum() < MIN_RETURNS or np.ptp(market[~missing]) == 0:
        raise DataError(f"The market needs at least {MIN_RETURNS} varying returns on the assets' dates.")
    if not missing.any():
        return market
    return fill_gaps(np.column_stack([market, equal_weighted_market(returns)]))[:, 0]


def _mean_of_others(returns: Matrix, partial: Matrix) -> Matrix:
    # An asset's own return is left out, or it would explain itself in a small universe.
    others = (~np.isnan(returns)).sum(axis=1, keepdims=True) - ~np.isnan(partial)
    return (np.nansum(returns, axis=1, keepdims=True) - np.nan_to_num(partial)) / np.maximum(others, 1)


def _implied_by_peer(residuals: Matrix, complete: Matrix) -> Matrix:
    """The part of each residual that the most similar complete asset explains, if more than by chance."""
    present, known = ~np.isnan(residuals), np.nan_to_num(residuals)
    peers = complete - _fitted(complete, complete.mean(axis=1, keepdims=True))
    scale = np.sqrt((known**2).sum(axis=0)[:, None] * (present.T.astype(float) @ peers**2))
    similarity = np.abs(known.T @ peers) / np.maximum(scale, 1e-16)
    chance = np.sqrt((9 + 2 * np.log(complete.shape[1])) / present.sum(axis=0))
    return _fitted(residuals, peers[:, similarity.argmax(axis=1)]) * (similarity.max(axis=1) > chance)


def _reused(residuals: Matrix) -> Matrix:
    """In each column's k-th gap, its k-th known residual, starting over when they run out."""
    absent = np.isnan(residuals)
    known_first = np.argsort(absent, axis=0, kind="stable")
    turn = (absent.cumsum(axis=0) - 1) % (~absent).sum(axis=0)
    return np.take_along_axis(residuals, np.take_along_axis(known_first, turn, axis=0), axis=0)


def _fitted(targets: Matrix, regressors: Matrix) -> Matrix:
    intercepts, slopes = _regress(targets, regressors)
    return intercepts + slopes * regressors


def _regress(targets: Matrix, regressors: Matrix) -> tuple[Vector, Vector]:
    """Intercept and slope of each column on its regressor, over the days on which the column is known."""
    present, known = ~np.isnan(targets), np.nan_to_num(targets)
    counts = np.maximum(present.sum(axis=0), 1)
    means = (regressors * present).sum(axis=0) / counts
    centred = (regressors - means) * present
    spread = (centred**2).sum(axis=0)
    slopes = (centred * known).sum(axis=0) / np.where(spread > 1e-24, spread, np.inf)
    return known.sum(axis=0) / counts - slopes * means, slopes
