"""An objective of the user's own: a function of the view and the portfolio that gives weights."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from portfolio.allocation.feature import Need
from portfolio.allocation.limits import Box, Limits
from portfolio.allocation.methods.method import Method, Task
from portfolio.allocation.nearest import nearest_allowed
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.errors import InputError, RebalancerError
from portfolio.units import Vector
from portfolio.user_answers import by_some_tickers
from portfolio.user_code import UserCode
from portfolio.validation import suggest, wrong_type

Function = TypeVar("Function", bound=Callable[..., Any])
_DECLARED = "rebalancer_needs"
_ON_OFFER = (Need.COVARIANCE, Need.EXPECTED_RETURNS, Need.BETAS)
# A weight of zero could not move in proportion to its size, so it counts as this share of the largest.
_SLIVER = 1e-3


def needs(*names: str) -> Callable[[Function], Function]:
    """Declare what an objective reads from its `Inputs`: "covariance", "expected_returns" or "betas"."""
    for name in names:
        if not isinstance(name, str):
            raise wrong_type("needs", 'names, as in @portfolio.needs("covariance")', name)
        if name not in _ON_OFFER:
            raise InputError(f"needs: {name!r} is not valid. {suggest(name, _ON_OFFER)}")

    def declare(function: Function) -> Function:
        try:
            setattr(function, _DECLARED, frozenset(map(Need, names)))
        except (AttributeError, TypeError):
            raise wrong_type("needs", "a function of your own", function) from None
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
            Need.EXPECTED_RETURNS: lambda: pd.Series(universe.year_days * universe.excess_returns, tickers),
            Need.BETAS: lambda: pd.Series(universe.betas, tickers, copy=True),
        }
        self._declared = {need: makers[need]() for need in declared}
        self._code: UserCode = code
        self._all_tickers: Sequence[str] = universe.all_tickers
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
        """The weights nearest to these that meet every limit. A ticker that is not eligible gets none."""
        code, limits = self._code, self._limits
        ideal = by_some_tickers(code, "weights", weights, limits.tickers, 0.0, self._all_tickers)
        if not ideal.any():
            raise code.fault("gave no eligible ticker any weight")
        if limits.admits(ideal):
            return pd.Series(ideal, self.current.index)
        allowed = _moved_within(limits, ideal, self._record)
        if not (allowed * ideal > 0).any():
            raise code.fault(f"gave weights of which these limits leave nothing: {'; '.join(limits.names)}")
        moved = np.abs(allowed - ideal).sum() * limits.invested
        self._record.limits_broke(f"the objective's own weights, moving them by {moved:.1%} in all")
        return pd.Series(allowed, self.current.index)

    def _get(self, need: Need) -> Any:
        if need not in self._declared:
            raise self._code.fault(
                f'reads {need} without declaring it. Put @portfolio.needs("{need}") above it'
            )
        return self._declared[need]


def _moved_within(limits: Limits, ideal: Vector, record: Record) -> Vector:
    """Each position stays on its side and each other ticker stays out, unless the limits cannot be met so."""
    evened = np.where(ideal == 0, _SLIVER * np.abs(ideal).max(), ideal)
    nearest_to_zero = limits.clip(np.zeros(len(ideal)))
    sides = Box(
        "sides", np.where(ideal < 0, -np.inf, nearest_to_zero), np.where(ideal > 0, np.inf, nearest_to_zero)
    )
    with suppress(NoFeasibleWeightsError):
        kept = nearest_allowed(replace(limits, boxes=(*limits.boxes, sides)), evened, record)
        if kept.any():
            return kept
    return nearest_allowed(limits, evened, record)


class UserMethod(Method):
    code: InstanceOf[UserCode]

    @property
    def invests_unforced(self) -> bool:
        return True

    @property
    def needs(self) -> frozenset[Need]:
        function = self.code.load()
        return getattr(getattr(function, "func", function), _DECLARED, frozenset())

    @property
    def fits_the_past(self) -> bool:
        """The user's code may have optimised on the view's returns."""
        return True

    def weights(self, task: Task) -> Vector:
        universe = task.universe
        answer = self.code(universe.labelled_view(), Inputs(self.code, task, self.needs))
        with self.code.reading_its_answer():
            weights = by_some_tickers(self.code, "weights", answer, universe.tickers, 0.0)
        if not weights.any():
            raise self.code.fault("gave no ticker any weight")
        return weights

    def rejection(self, breaches: str) -> RebalancerError:
        return self.code.fault(
            f"gave weights that fail the check and were discarded: {breaches}. "
            "Return `inputs.nearest_allowed(weights)` to have them moved within the limits"
        )
