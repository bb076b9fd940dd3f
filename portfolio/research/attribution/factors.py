"""A portfolio's exposures on each day, and what the factors returned on it."""

import numpy as np

from portfolio.covariance.factors.source import factor_record
from portfolio.covariance.factors.styles import YEAR
from portfolio.market.cash import is_bill_like
from portfolio.market.data import MarketData
from portfolio.market.view import MarketView
from portfolio.units import Matrix

_LEAST_SPECIFIC_SHARE = 0.25


def factor_returns(
    market: MarketData, rows: slice, weights: Matrix
) -> tuple[tuple[str, ...], Matrix, Matrix]:
    """The factors' names, the exposures and the returns. `weights` are those of the close before each row."""
    if market.references.get("factor_model") is not None:
        return _of_a_vendor(market, rows, weights)
    # The first row of all has no return.
    skipped = int(rows.start == 0)
    if skipped == len(weights):
        return (), weights[:, :0], weights[:, :0]
    view = MarketView(market, rows.stop - 1, len(weights) + YEAR, np.ones(weights.shape[1], dtype=bool))
    # Every ticker counts as one unit of the market, which a bill fund is not.
    names, *found = factor_record(view, weights[skipped:] * ~is_bill_like(view.returns))
    exposures, returns = (np.pad(each, ((skipped, 0), (0, 0))) for each in found)
    return names, exposures, returns


def _of_a_vendor(market: MarketData, rows: slice, weights: Matrix) -> tuple[tuple[str, ...], Matrix, Matrix]:
    """A vendor's files hold no factor returns, so each day's are regressed on its exposures."""
    history, vendor = market.history, market.references.get("factor_model")
    exposures, returns = np.zeros((2, len(weights), len(vendor.names)))
    for at in np.flatnonzero(weights.any(axis=1)).tolist():
        row = rows.start + at
        model = vendor.on(history.days[row - 1], history.tickers)
        places = [vendor.names.index(name) for name in model.names]
        exposures[at, places] = weights[at] @ np.nan_to_num(model.exposures)
        if (known := model.covered & market.tradable(row) & market.tradable(row - 1)).any():
            risk = model.specific_risk[known]
            scale = 1 / np.maximum(risk, _LEAST_SPECIFIC_SHARE * np.median(risk) or 1.0)
            design, moves = model.exposures[known] * scale[:, None], history.booked[row, known] * scale
            returns[at, places] = np.linalg.lstsq(design, moves, rcond=1e-8)[0]
    return tuple(vendor.names), exposures, returns
