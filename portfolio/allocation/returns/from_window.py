"""Daily expected returns from a window of returns. Gaps are left out, never counted as zero."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.returns.forecast import ExpectedReturns
from portfolio.errors import DataError
from portfolio.units import Matrix, Vector

if TYPE_CHECKING:
    from portfolio.market.view import MarketView

_FEWEST_FOR_MOMENTUM = 21


class _OfTheWindow(ExpectedReturns):
    of_the_window: ClassVar[bool] = True


class Historical(_OfTheWindow):
    def daily(self, view: "MarketView") -> Vector:
        return _means(view.returns)


def _means(returns: Matrix) -> Vector:
    means = returns.mean(axis=0)
    gapped = np.isnan(means)
    if gapped.any():
        means[gapped] = np.ma.masked_invalid(returns[:, gapped]).mean(axis=0).filled(np.nan)
        # An asset with no return in the span gets the average view.
        means[np.isnan(means)] = np.ma.masked_invalid(means).mean()
    return means


class Shrunk(_OfTheWindow):
    """Each mean moves to the average of all by noise / (noise + signal), its empirical Bayes weight."""

    def daily(self, view: "MarketView") -> Vector:
        returns = view.returns
        means = _means(returns)
        days = np.maximum(np.isfinite(returns).sum(axis=0), 1)
        relative = returns - np.ma.masked_invalid(returns).mean(axis=1).filled(np.nan)[:, None]
        noise = np.ma.masked_invalid(relative).var(axis=0).filled(0.0) / days
        # The floor keeps the ranking, without which a market-neutral portfolio would hold nothing.
        signal = max(means.var() - noise.mean(), 0.1 * means.var())
        if signal == 0:
            return means
        return means.mean() + (means - means.mean()) * signal / (signal + noise)


class Momentum(_OfTheWindow):
    """The compound daily return of the last year, without its last month, which tends to reverse."""

    def daily(self, view: "MarketView") -> Vector:
        returns, month = view.returns, view.year_days // 12
        span = returns[-view.year_days : -month]
        if len(span) < _FEWEST_FOR_MOMENTUM:
            raise DataError(
                f"Momentum needs {month + _FEWEST_FOR_MOMENTUM} days of returns, and the window has "
                f"{len(returns)}. Lengthen window, or choose other expected_returns."
            )
        return np.expm1(_means(np.log1p(span)))
