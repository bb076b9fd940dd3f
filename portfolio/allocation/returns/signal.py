"""The user's dated file: of yearly returns, or of scores that only rank the tickers."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field

from portfolio.allocation.returns.forecast import ExpectedReturns
from portfolio.errors import DataError, InputError
from portfolio.market.liquidity import variances_of
from portfolio.units import Vector

if TYPE_CHECKING:
    from portfolio.market.view import MarketView

# Signals are no returns if they pass both of a pair: a yearly return, and a multiple of volatility.
_MOST_TYPICAL, _MOST_TYPICAL_SHARPE = 0.5, 1.5
_MOST_SINGLE, _MOST_SINGLE_SHARPE = 2.0, 8.0


class Signal(ExpectedReturns):
    """A score gives the yearly excess return information_coefficient · volatility · z, after Grinold."""

    needs_signals: ClassVar[bool] = True

    signal_kind: Literal["return", "score"] = "return"
    information_coefficient: float = Field(0.05, gt=0, le=1)

    @property
    def is_excess(self) -> bool:
        return self.signal_kind == "score"

    def daily(self, view: "MarketView") -> Vector:
        yearly = view.signals
        if self.signal_kind == "score":
            yearly = self.information_coefficient * _volatilities(view) * _standardised(yearly, view)
        elif not view.replays_signals and np.nanmax(np.abs(yearly)) > _MOST_TYPICAL:
            _refuse_other_units(yearly, view)
        # Only a kept position can lack a signal here, and its weight is fixed.
        return np.nan_to_num(yearly) / view.year_days


def _volatilities(view: "MarketView") -> Vector:
    return np.sqrt(view.year_days * variances_of(view.returns))


def _standardised(scores: Vector, view: "MarketView") -> Vector:
    if np.nanmin(scores) == np.nanmax(scores):
        raise DataError(
            f"Every eligible ticker has the score {np.nanmax(scores):g} on {view.day}, which ranks none. "
            "Check the signals."
        )
    return (scores - np.nanmean(scores)) / np.nanstd(scores)


def _refuse_other_units(yearly: Vector, view: "MarketView") -> None:
    sizes, volatilities = np.abs(yearly), _volatilities(view)
    typical = np.sqrt(np.nanmean(sizes**2))
    absurd = sizes > np.maximum(_MOST_SINGLE, _MOST_SINGLE_SHARPE * volatilities)
    if absurd.any() or typical > max(_MOST_TYPICAL, _MOST_TYPICAL_SHARPE * np.median(volatilities)):
        worst = int(np.nanargmax(np.where(absurd, sizes, 0) if absurd.any() else sizes))
        raise InputError(
            f"signals: {view.tickers[worst]} has {yearly[worst]:g} on {view.day}, which would mean a return "
            f"of {yearly[worst]:,.0%} a year for a risk of {volatilities[worst]:.0%}. If the signals are "
            'scores or ranks, set signal_kind = "score". If they are percentages, write 5% as 0.05.'
        )
