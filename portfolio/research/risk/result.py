"""A report on risk as plain values. Losses and returns are fractions of the portfolio's value."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import pandas as pd

from portfolio.decision.display import Displayable
from portfolio.research.breakdowns import TICKER, chosen_breakdown

Basis = Literal["prices", "factors", "index", "published", "none"]


@dataclass(frozen=True)
class RiskPart:
    """`share` is the yearly `contribution` over the forecast. A factor's `weight` is its exposure."""

    name: str
    weight: float | None
    contribution: float
    share: float


@dataclass(frozen=True)
class TailLoss:
    """The loss over `days` that is exceeded with a chance of 1 - `confidence`, and the mean beyond it."""

    days: int
    confidence: float
    value_at_risk: float
    expected_shortfall: float


@dataclass(frozen=True, kw_only=True)
class Replay:
    """Today's weights, bought at the close of `start` and held to that of `end`.

    basis: what moves the positions that have no prices of the time. `note` says it in words.
    own_prices: the share of the gross weight that has them. worst_return: at the lowest close on the way.
    """

    name: str
    start: date
    end: date
    basis: Basis
    own_prices: float
    total_return: float | None
    worst_return: float | None
    by_ticker: dict[str, float]
    note: str


@dataclass(frozen=True, kw_only=True)
class Shocked:
    """In `total_return` the rest follows what is named, as it usually has.

    direct_return: with the rest standing still. There is none if only the market or factors are named.
    """

    name: str
    moves: dict[str, float]
    direct_return: float | None
    total_return: float
    by_ticker: dict[str, float]


@dataclass(frozen=True)
class Sale:
    """`traded_value` is the market's on a mean day. Without any, there are no `days`."""

    ticker: str
    weight: float
    traded_value: float
    days: float | None


@dataclass(frozen=True, kw_only=True)
class Liquidity:
    """`positions` come slowest first. sold_within: by trading days, the share of the gross weight."""

    capital: float
    volume_share: float
    sold_within: dict[int, float]
    positions: list[Sale]


@dataclass(frozen=True, kw_only=True)
class Risk(Displayable):
    """What some positions can lose.

    forecast_risk: The yearly volatility to expect.
    by: The parts under each breakdown, largest first. They sum to `forecast_risk`.
    tail: Value at risk and expected shortfall, for each span and confidence.
    replays: What the positions would have done in past crises.
    shocks: What they would do in each scenario.
    liquidity: The days that closing them would take, if volumes and a value are known.
    market: In words, what shocks and replays take for the market.
    """

    as_of: date
    of: Literal["positions", "targets", "weights"]
    currency: str | None
    market: str
    value: float | None
    gross: float
    net: float
    forecast_risk: float
    by: dict[str, list[RiskPart]]
    tail: list[TailLoss]
    replays: list[Replay]
    shocks: list[Shocked]
    liquidity: Liquidity | None
    notes: list[str]

    def contributions(self, by: str = TICKER) -> pd.Series:
        """Contributions to the forecast, by ticker, group, a grouping or factor."""
        by = chosen_breakdown(by, self.by)
        parts = {part.name: part.contribution for part in self.by[by]}
        return pd.Series(parts, dtype=float, name="contribution").rename_axis(by)

    def __repr__(self) -> str:
        return f"Risk(as_of={self.as_of}, forecast_risk={self.forecast_risk:.4f}, notes={len(self.notes)})"
