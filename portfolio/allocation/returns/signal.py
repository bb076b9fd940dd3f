"""The user's dated file of yearly returns."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from portfolio.allocation.returns.forecast import ExpectedReturns
from portfolio.units import TRADING_DAYS, Vector

if TYPE_CHECKING:
    from portfolio.market.view import MarketView


class Signal(ExpectedReturns):
    needs_signals: ClassVar[bool] = True

    def daily(self, view: "MarketView") -> Vector:
        # Only a kept position can lack a signal here, and its weight is fixed.
        return np.nan_to_num(view.signals) / TRADING_DAYS
