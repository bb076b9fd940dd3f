"""Everything that shapes a portfolio's decisions and track record, whoever asks for them."""

import math
from typing import Self

from pydantic import Field, model_validator

from portfolio.accounting.ledger import Rates
from portfolio.accounting.timetable import Timing
from portfolio.allocation import AllocationSettings
from portfolio.covariance import DEFAULT_ESTIMATOR, DEFAULT_WINDOW, Estimator
from portfolio.files import FileSetting
from portfolio.validation import refuse_percentages

_SHORTEST_HISTORY_DAYS = 60
_AMPLE_HISTORY_DAYS = 252
# Past these, a limit is taken for a percentage.
MOST_FRACTION = 2.0
MOST_GROSS = 100.0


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

    @model_validator(mode="after")
    def _limits_are_fractions(self) -> Self:
        sizes = {"max_turnover": self.max_turnover, "drift_trigger": self.drift_trigger}
        ranges = {
            **{f"bounds.{ticker}": ends for ticker, ends in self.bounds.items()},
            **{f"group_bounds.{group}": ends for group, ends in self.group_bounds.items()},
            "net_band": self.net_band or (),
        }
        for key, ends in ranges.items():
            sizes[key] = max(filter(math.isfinite, ends), key=abs, default=None)
        refuse_percentages(sizes, self.largest_plausible_size)
        refuse_percentages({"risk_trigger": self.risk_trigger}, MOST_FRACTION)
        # A small universe can need any amount of gross exposure to reach a beta of 0.
        if self.mandate != "beta_neutral":
            refuse_percentages({"max_gross": self.max_gross}, MOST_GROSS)
        return self

    @property
    def largest_plausible_size(self) -> float:
        """Of a weight, a sum of weights or a rebalance's turnover."""
        return max(MOST_FRACTION, self.gross_cap if math.isfinite(self.gross_cap) else 0)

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
