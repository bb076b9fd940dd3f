"""The decision that another is explained against, whether it is in memory or in the database."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import compress
from typing import Any, Self

from portfolio.decision.result import Decision
from portfolio.market.eligibility import Outages
from portfolio.settings.strategy import Strategy


@dataclass(frozen=True, kw_only=True)
class Earlier:
    """All is under the tickers of its own day.

    weights: its targets, with a zero for each eligible ticker that it left out. held: the drifted weights.
    tables: what it saw of the user's, as a snapshot. missed: the tickers whose trade a freeze then stopped.
    """

    as_of: date
    settings: Strategy | Mapping[str, Any]
    code: Collection[tuple[str, str]]
    tables: Mapping[str, Any]
    universe: Collection[str]
    frozen: Collection[str]
    outages: Outages
    kept: Collection[str]
    held: Mapping[str, float]
    weights: Mapping[str, float]
    by_bands: bool
    holding_days: float | None
    missed: Collection[str] = ()

    @classmethod
    def of(cls, decision: Decision) -> Self:
        market, history = decision.market, decision.market.history
        return cls(
            as_of=decision.as_of,
            settings=decision.strategy,
            code=[(each.name, each.version) for each in decision.code],
            tables=market.references.snapshot(history.days[decision.day], history.tickers, history.days[0]),
            universe=list(compress(history.tickers, market.universe)),
            frozen=market.frozen,
            outages=market.outages,
            kept=decision.kept,
            held=history.as_positions(decision.current),
            weights=decision.weights.to_dict(),
            by_bands=decision.aim is not None,
            holding_days=decision.trading.holding_days,
        )
