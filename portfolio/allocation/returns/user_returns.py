"""Expected returns of the user's own: a function of the view that gives a yearly return for each ticker."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import InstanceOf

from portfolio.allocation.returns.forecast import ExpectedReturns
from portfolio.units import TRADING_DAYS, Vector
from portfolio.user_answers import by_ticker
from portfolio.user_code import UserCode

if TYPE_CHECKING:
    from portfolio.market.view import MarketView

# A typical yearly return past this is a percentage.
_MOST_TYPICAL = 3.0


class UserReturns(ExpectedReturns):
    code: InstanceOf[UserCode]

    def daily(self, view: "MarketView") -> Vector:
        yearly = by_ticker(self.code, "expected returns", self.code(view.labelled()), view.tickers)
        if (typical := float(np.median(np.abs(yearly)))) > _MOST_TYPICAL:
            raise self.code.fault(f"gave returns of typically {typical:,.0%} a year. Give 5% as 0.05")
        return yearly / TRADING_DAYS
