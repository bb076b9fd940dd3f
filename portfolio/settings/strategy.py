"""Everything that shapes a portfolio's decisions and track record, whoever asks for them."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import Field, create_model, model_validator

from portfolio.allocation import AllocationSettings
from portfolio.allocation.bands import Bands
from portfolio.allocation.constraints import TICKER_KEYS
from portfolio.covariance import DEFAULT_ESTIMATOR, DEFAULT_WINDOW, Estimator
from portfolio.files.currencies import CurrencyCode
from portfolio.market.references import KINDS
from portfolio.market.references.named_signals import MaxAge
from portfolio.market.references.risk_free import BillFund, RiskFreeRate
from portfolio.market.renames import Names
from portfolio.registry import user_code_in
from portfolio.settings.timing import Timing
from portfolio.user_code import UserCode
from portfolio.validation import Settings, refuse_percentages

_SHORTEST_HISTORY_DAYS = 60
_AMPLE_HISTORY_DAYS = 252
# Past this, a limit is taken for a percentage.
MOST_FRACTION = 2.0

if TYPE_CHECKING:
    _TableKeys = Settings
else:
    _TableKeys = create_model(
        "Tables",
        __base__=Settings,
        **{
            key: (kind.setting | None, Field(None, description=kind.description))
            for key, kind in KINDS.items()
        },
    )


class Strategy(AllocationSettings, Timing, _TableKeys):
    instead_of: ClassVar[Mapping[str, str]] = {
        "method": "Did you mean 'objective'?",
        "rebalance": "Did you mean 'schedule'?",
        "frequency": "Did you mean 'schedule'?",
        "min_weight": "To hold at least so much of a ticker, give its range in 'bounds'. To have no "
        "small positions, set 'min_position'.",
    }

    estimator: Estimator = Field(
        default_factory=lambda: Estimator.parse(DEFAULT_ESTIMATOR),
        description="How the covariance of returns is estimated: a name, or a table of `name` and its "
        "options. See docs/estimators.md.",
    )
    window: int = Field(
        DEFAULT_WINDOW,
        ge=10,
        le=25_000,
        description="How many trading days of returns each decision estimates from.",
    )
    expanding: bool = Field(
        False,
        description="Estimates from all history. `window` then only sets the day on which a backtest starts.",
    )
    min_history: int | None = Field(
        None,
        ge=10,
        description="The fewest daily returns in the window that make a ticker eligible. Left out, it is "
        "80% of the days in the window that your prices cover, and at most 252. See "
        "docs/configuration.md#which-tickers-can-be-held.",
    )
    max_unpriced: float = Field(
        0.25,
        ge=0,
        le=1,
        description="A rebalance waits while more than this fraction of the tickers, or of the positions, "
        "lacks a good price. One ticker alone never blocks it.",
    )

    most_liquid: int | None = Field(
        None,
        ge=1,
        description="Keeps only this many tickers: those with the most traded value over the last "
        "`liquidity_window` days. It needs volumes.",
    )
    liquidity_window: int = Field(
        252, ge=1, le=2520, description="The trading days over which `most_liquid` sums traded value."
    )
    signal_max_age: MaxAge | None = Field(
        None,
        description="The trading days for which a value of `signals` stays good. Left out, the rhythm of "
        "the file's updates sets it. See docs/signals.md#blanks-and-old-values.",
    )

    benchmark_max_unpriced: float = Field(
        0.0,
        ge=0,
        lt=1,
        description="The fraction of the benchmark's weight that may lack prices. See docs/benchmark.md.",
    )

    bands: Bands | None = Field(
        None,
        description="Also rebalances when a weight closes outside a range around its target. See "
        "docs/fixed-weights.md#bands.",
    )

    base_currency: CurrencyCode | None = Field(
        None,
        description="The currency in which everything is measured, such as `EUR`. Left out, all tickers "
        "must be priced in one currency. See docs/global.md#currencies.",
    )
    risk_free_rate: RiskFreeRate = Field(
        0.0,
        description='What cash earns: a yearly fraction, a bill fund as `{ ticker = "BIL" }`, or a file of '
        "rates by date. It is also taken off expected returns. See "
        "docs/global.md#cash-and-bills.",
    )

    @model_validator(mode="after")
    def _history_fits_the_window(self) -> Self:
        if self.min_history is not None and self.min_history > self.window and not self.expanding:
            raise ValueError(f"min_history = {self.min_history} cannot be met in a window of {self.window}")
        return self

    @model_validator(mode="after")
    def _limits_are_fractions(self) -> Self:
        sizes = {
            key: max(filter(math.isfinite, values), key=abs, default=None)
            for constraint in self.policy.constraints
            for key, values in constraint.sizes().items()
        }
        refuse_percentages(sizes | {"drift_trigger": self.drift_trigger}, self.largest_plausible_size)
        refuse_percentages({"risk_trigger": self.risk_trigger}, MOST_FRACTION)
        return self

    @property
    def largest_plausible_size(self) -> float:
        """Of a weight, a sum of weights or a rebalance's turnover."""
        cap = self.policy.gross_cap
        return max(MOST_FRACTION, cap if math.isfinite(cap) else 0)

    @property
    def user_code(self) -> list[UserCode]:
        return list(user_code_in(tuple(getattr(self, key) for key in Strategy.model_fields)))

    @property
    def fixed_rate(self) -> float:
        """The risk-free rate if it is one number. Otherwise the market has it."""
        return self.risk_free_rate if isinstance(self.risk_free_rate, float) else 0.0

    @property
    def bill_fund(self) -> list[str]:
        """The ticker whose return cash earns, if there is one."""
        return [self.risk_free_rate.ticker] if isinstance(self.risk_free_rate, BillFund) else []

    def varied(self, **changes: Any) -> "Strategy":
        """Only the keys that were set are carried over, so that another mandate brings its own defaults."""
        own = {key: getattr(self, key) for key in self.model_fields_set if key in Strategy.model_fields}
        return Strategy.parse(own | changes)

    def following(self, names: Names) -> "Strategy":
        """With the limits that name an earlier ticker moved to the present one."""
        if not names.renames:
            return self
        if names not in self._followed:
            given = {key: getattr(self, key) for key in self.model_fields_set.intersection(TICKER_KEYS)}
            changes = {key: new for key, old in given.items() if (new := names.keys_of(old)) != old}
            self._followed[names] = self.varied(**changes) if changes else None
        return self._followed[names] or self

    @cached_property
    def _followed(self) -> dict[Names, "Strategy | None"]:
        return {}

    @cached_property
    def needs_history(self) -> bool:
        """Given weights need none, unless a limit or a cost is measured on it, or `min_history` is set."""
        policy = self.policy
        if not policy.method.is_given or self.min_history is not None:
            return True
        return bool(policy.needs or policy.cost.impact) or any(
            each.reads_returns for each in policy.constraints
        )

    def window_on(self, day: int) -> int:
        """How many days of returns a decision on row `day` uses."""
        return day if self.expanding else min(self.window, day)

    def returns_needed(self, window_days: int) -> int:
        """The fewest returns that make a ticker eligible, when `window_days` are on offer."""
        if self.min_history is not None:
            return self.min_history
        if not self.needs_history:
            return 0
        floor = min(_SHORTEST_HISTORY_DAYS, math.ceil(0.8 * self.window))
        return max(floor, min(_AMPLE_HISTORY_DAYS, math.ceil(0.8 * window_days)))
