"""An objective of the user's own: a function of the view and the portfolio that gives weights."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from portfolio.allocation.feature import Need
from portfolio.allocation.limits import Limits
from portfolio.allocation.methods.method import Method, Task, nearest_allowed
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.errors import InputError, RebalancerError
from portfolio.units import TRADING_DAYS, Vector
from portfolio.user_answers import by_ticker
from portfolio.user_code import UserCode
from portfolio.validation import suggest

Function = TypeVar("Function", bound=Callable[..., Any])
_DECLARED = "rebalancer_needs"
# A weight of zero could not move in proportion to its size, so it counts as this share of the largest.
_SLIVER = 1e-3


def needs(*names: str) -> Callable[[Function], Function]:
    """Declare what an objective reads from its `Inputs`: "covariance", "expected_returns" or "betas"."""
    for name in names:
        if name not in list(Need):
            raise InputError(f"needs: {name!r} is not valid. {suggest(name, list(Need))}")

    def declare(function: Function) -> Function:
        setattr(function, _DECLARED, frozenset(map(Need, names)))
        return function

    return declare


class Inputs:
    """The portfolio as an objective sees it. Each Series runs over the view's tickers.

    current: the weights held.
    lower, upper: each weight's range; both are the current weight where it is locked.
    """

    def __init__(self, code: UserCode, task: Task, declared: frozenset[Need]) -> None:
        universe, limits = task.universe, task.limits
        tickers = pd.Index(universe.tickers, name="ticker")
        self.current, self.lower, self.upper = (
            pd.Series(values, tickers, copy=True) for values in (limits.current, limits.lower, limits.upper)
        )
        # Only copies are kept, since the universe itself leads on to later days.
        makers: dict[Need, Callable[[], Any]] = {
            Need.COVARIANCE: lambda: pd.DataFrame(universe.risk_model.dense(), tickers, tickers, copy=True),
            Need.EXPECTED_RETURNS: lambda: pd.Series(TRADING_DAYS * universe.excess_returns, tickers),
            Need.BETAS: lambda: pd.Series(universe.betas, tickers, copy=True),
        }
        self._declared = {need: makers[need]() for need in declared}
        self._code: UserCode = code
        self._limits: Limits = limits
        self._record: Record = task.record

    @property
    def covariance(self) -> pd.DataFrame:
        """Daily, from the portfolio's estimator."""
        return self._get(Need.COVARIANCE)

    @property
    def expected_returns(self) -> pd.Series:
        """Yearly, less the risk-free rate."""
        return self._get(Need.EXPECTED_RETURNS)

    @property
    def betas(self) -> pd.Series:
        return self._get(Need.BETAS)

    def nearest_allowed(self, weights: pd.Series | Mapping[str, float]) -> pd.Series:
        """The weights nearest to these that meet every limit. Each moves in proportion to its size."""
        ideal = by_ticker(self._code, "weights", weights, self._limits.tickers, absent=0.0)
        if not self._limits.admits(ideal):
            # A ticker that the objective left out stays out, unless a limit cannot be met without it.
            unwanted = (ideal == 0) & (self._limits.lower <= 0) & (self._limits.upper >= 0)
            evened = np.where(ideal == 0, _SLIVER * (np.abs(ideal).max() or 1.0), ideal)
            try:
                ideal = nearest_allowed(self._limits.closing(unwanted), evened, self._record)
            except NoFeasibleWeightsError:
                ideal = nearest_allowed(self._limits, evened, self._record)
            self._record.limits_broke("the objective's own weights")
        return pd.Series(ideal, self.current.index)

    def _get(self, need: Need) -> Any:
        if need not in self._declared:
            raise self._code.fault(
                f'reads {need} without declaring it. Put @portfolio.needs("{need}") above it'
            )
        return self._declared[need]


class UserMethod(Method):
    invests_unforced: ClassVar[bool] = True

    code: InstanceOf[UserCode]

    @property
    def needs(self) -> frozenset[Need]:
        function = self.code.function
        return getattr(getattr(function, "func", function), _DECLARED, frozenset())

    @property
    def fits_the_past(self) -> bool:
        """It may have optimised on the view's returns."""
        return True

    def weights(self, task: Task) -> Vector:
        universe = task.universe
        answer = self.code(universe.labelled_view(), Inputs(self.code, task, self.needs))
        weights = by_ticker(self.code, "weights", answer, universe.tickers, absent=0.0)
        if not weights.any():
            raise self.code.fault("gave no ticker any weight")
        return weights

    def rejection(self, breaches: str) -> RebalancerError:
        return self.code.fault(
            f"gave weights that fail the check and were discarded: {breaches}. "
            "Return `inputs.nearest_allowed(weights)` to have them moved within the limits"
        )
