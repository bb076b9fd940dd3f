"""Everything that shapes a portfolio's decisions and track record, whoever asks for them."""

import math
from typing import Self

from pydantic import Field, model_validator

from portfolio.allocation import AllocationSettings
from portfolio.covariance import DEFAULT_ESTIMATOR, DEFAULT_WINDOW, Estimator
from portfolio.files import FileSetting
from portfolio.trading.ledger import Rates
from portfolio.trading.timetable import Timing

_SHORTEST_HISTORY_DAYS = 60
_AMPLE_HISTORY_DAYS = 252


class Strategy(AllocationSettings, Timing):
    """Windows and histories are counted in trading days."""

    estimator: Estimator = Field(default_factory=lambda: Estimator.parse(DEFAULT_ESTIMATOR))
    window: int = Field(DEFAULT_WINDOW, ge=10, le=25_000)
    expanding: bool = False
    min_history: int | None = Field(None, ge=10)
    max_unpriced: float = Field(0.25, ge=0, le=1)

    most_liquid: int | None = Field(None, ge=1)
    liquidity_window: int = Field(252, ge=1, le=2520)
    membership: FileSetting | None = None
    groups: FileSetting | None = None
    signals: FileSetting | None = None

    cost_bps: float = Field(5.0, ge=0, le=1000)
    borrow_bps: float = Field(0.0, ge=0, le=10_000)
    risk_free_rate: float = Field(0.0, gt=-0.1, lt=1)

    @model_validator(mode="after")
    def _history_fits_the_window(self) -> Self:
        if self.min_history is not None and self.min_history > self.window and not self.expanding:
            raise ValueError(f"min_history = {self.min_history} cannot be met in a window of {self.window}")
        return self

    @property
    def rates(self) -> Rates:
        return Rates(self.cost_bps, self.borrow_bps, self.risk_free_rate)

    def window_on(self, day: int) -> int:
        """How many days of returns a decision on row `day` uses."""
        return day if self.expanding else min(self.window, day)

    def returns_needed(self, window_days: int) -> int:
        """The fewest returns that make a ticker eligible, when `window_days` are on offer."""
        if self.min_history is not None:
            return self.min_history
        floor = min(_SHORTEST_HISTORY_DAYS, math.ceil(0.8 * self.window))
        return max(floor, min(_AMPLE_HISTORY_DAYS, math.ceil(0.8 * window_days)))
