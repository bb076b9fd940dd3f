"""Why a decision trades, and what its limits cost. These are stored with it, and read without the solvers."""

from dataclasses import dataclass, field
from enum import StrEnum

from portfolio.wording import first_few

SMALLEST_TRADE = 1e-9


class Cause(StrEnum):
    SIGNAL = "signal"  # expected returns, views or given weights
    RISK = "risk"
    DRIFT = "drift"
    LIMIT = "limit"
    UNIVERSE = "universe"
    COSTS = "costs"
    BENCHMARK = "benchmark"
    SETTINGS = "settings"
    FIRST = "first"  # there is no earlier decision to differ from
    UNKNOWN = "unknown"  # several inputs that could not be told apart


@dataclass(frozen=True)
class ExplainedTrade:
    """`parts` sum to the trade, `target` less `drifted`. `kind` is the largest of them in its direction.

    cause: the same in words. stopped_by: the limit at which the target stands, if any.
    """

    ticker: str
    previous_target: float
    drifted: float
    target: float
    cause: str
    kind: Cause = Cause.UNKNOWN
    parts: dict[Cause, float] = field(default_factory=dict)
    stopped_by: str | None = None

    @property
    def parts_in_words(self) -> str:
        """The largest first, without those that round to nothing."""
        parts = sorted(self.parts.items(), key=lambda part: -abs(part[1]))
        return ", ".join(f"{cause} {size:+.2%}" for cause, size in parts if abs(size) >= 5e-5)


@dataclass(frozen=True)
class LimitCost:
    """A binding limit. `tickers` are those that stand at it, if it applies to each.

    cost: a sentence. figures: each with the limit, and then without. moved: the one-way turnover between
    the two portfolios. Where there is no answer without the limit, these two are empty and `cost` says why.
    """

    limit: str
    tickers: list[str]
    cost: str
    figures: dict[str, tuple[float, float]] = field(default_factory=dict)
    moved: float | None = None

    @property
    def in_words(self) -> str:
        return f"{self.limit}: {first_few(self.tickers)}" if self.tickers else self.limit


@dataclass(frozen=True)
class Reasons:
    """`trades` are all of them, the largest first. `limits` come with the one that moves the most first.

    is_whole: the time sufficed for every solve.
    """

    trades: list[ExplainedTrade]
    limits: list[LimitCost]
    is_whole: bool = True
