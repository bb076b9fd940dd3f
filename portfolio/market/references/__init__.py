"""What a user knows beside prices: every kind of table by its key, and those of one portfolio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from portfolio.market.references.benchmark import BenchmarkWeights
from portfolio.market.references.exposures import Exposures, MarketCaps
from portfolio.market.references.groups import Groups
from portfolio.market.references.membership import Membership
from portfolio.market.references.reference import Reference
from portfolio.market.references.risk_free import RiskFree
from portfolio.market.references.signals import Signals
from portfolio.market.references.targets import TargetWeights
from portfolio.market.references.trading_terms import BorrowingFees, Shortable, Spreads
from portfolio.market.references.vendor_model import VendorModel
from portfolio.market.references.views import Views
from portfolio.market.renames import Names

# A line here makes the key a setting of every portfolio, and a keyword in Python.
KINDS: dict[str, type[Reference]] = {
    "membership": Membership,
    "groups": Groups,
    "signals": Signals,
    "cost_bps": Spreads,
    "borrow_bps": BorrowingFees,
    "shortable": Shortable,
    "risk_free_rate": RiskFree,
    "weights": TargetWeights,
    "exposures": Exposures,
    "market_caps": MarketCaps,
    "factor_model": VendorModel,
    "benchmark": BenchmarkWeights,
    "views": Views,
}


@dataclass(frozen=True)
class References:
    """`tables` are those that were given, by key. `names` are the renames that they already follow."""

    tables: Mapping[str, Reference] = field(default_factory=dict)
    names: Names = field(default_factory=Names)

    def get(self, key: str) -> Any:
        """The table of the class that `KINDS` names, or None."""
        return self.tables.get(key)

    @property
    def groups(self) -> Mapping[str, str] | None:
        return self.get("groups") and self.get("groups").by_ticker

    @property
    def membership(self) -> Membership | None:
        return self.get("membership")

    @property
    def signals(self) -> Signals | None:
        return self.get("signals")

    @property
    def risk_free(self) -> str | pd.Series | None:
        return self.get("risk_free_rate") and self.get("risk_free_rate").given

    def following(self, names: Names) -> "References":
        if names == self.names:
            return self
        return References({key: table.following(names) for key, table in self.tables.items()}, names)

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        """All that a decision on `day` can see, as JSON, since the user's files may change later."""
        parts = (table.snapshot(day, tickers, first_day) for table in self.tables.values())
        return {name: entry for part in parts for name, entry in part.items()}

    @classmethod
    def from_snapshot(cls, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self:
        tables = (kind.from_snapshot(key, day, seen) for key, kind in KINDS.items())
        return cls({table.key: table for table in tables if table is not None})
