"""An attribution as plain values, and as the tables that Python's users get."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd

from portfolio.decision.arguments.days import Day
from portfolio.decision.display import Displayable
from portfolio.errors import InputError
from portfolio.research.breakdowns import GROUP, TICKER, chosen_breakdown


@dataclass(frozen=True)
class Part:
    """`mean_weight` is a factor's mean exposure. Costs and the like have none."""

    name: str
    contribution: float
    mean_weight: float | None = None


@dataclass(frozen=True)
class Effect:
    """What a group added to the return beyond the benchmark's. The weights are means over the days."""

    name: str
    weight: float
    benchmark_weight: float
    allocation: float
    selection: float


@dataclass(frozen=True)
class Active:
    """Under each grouping, the effects and the parts `apart` sum to `active_return`."""

    benchmark_return: float
    active_return: float
    by: dict[str, list[Effect]]
    apart: list[Part]


@dataclass(frozen=True, kw_only=True)
class Attribution(Displayable):
    """Where the return came from, between the close before `start` and that of `end`.

    total_return: The compound return.
    by: The parts under each breakdown, largest first. With those `apart`, they sum to `total_return`.
    apart: The parts that belong to no ticker, such as costs.
    active: The same against the benchmark, if there is one.
    """

    start: date
    end: date
    days: int
    currency: str | None
    total_return: float
    by: dict[str, list[Part]]
    apart: list[Part]
    active: Active | None
    notes: list[str]

    def contributions(self, by: str = TICKER) -> pd.Series:
        """One breakdown as a Series that sums to the return."""
        by = chosen_breakdown(by, self.by)
        parts = [*self.by[by], *self.apart]
        names = pd.Index([part.name for part in parts], name=by)
        return pd.Series([part.contribution for part in parts], names, name="contribution")

    def effects(self, by: str = GROUP) -> pd.DataFrame:
        """Allocation and selection against the benchmark, by group."""
        if self.active is None:
            raise InputError(" ".join(self.notes) or "There is nothing to compare with. Set `benchmark`.")
        by = chosen_breakdown(by, self.active.by)
        table = pd.DataFrame(map(vars, self.active.by[by])).set_index("name")
        apart = pd.Series({part.name: part.contribution for part in self.active.apart}, dtype=float)
        table = table.reindex([*table.index, *apart.index]).fillna({"allocation": 0.0, "selection": 0.0})
        table["total"] = (table["allocation"] + table["selection"]).add(apart, fill_value=0.0)
        return table.rename_axis(by)

    def __repr__(self) -> str:
        return f"Attribution(start={self.start}, end={self.end}, total_return={self.total_return:.4f})"


class Attributable:
    """Anything with a track record. `start` and `end` are the first and last days whose returns count."""

    def attribution_report(
        self, start: Day | None = None, end: Day | None = None, by: Sequence[str] | None = None
    ) -> Attribution:
        """Where the return came from, in the breakdowns `by`. By default, in all of them."""
        raise NotImplementedError

    def attribution(self, by: str = TICKER, start: Day | None = None, end: Day | None = None) -> pd.Series:
        """Contributions that sum to the return, by ticker, group, a grouping, side, factor or currency."""
        return self.attribution_report(start, end, [by]).contributions(by)

    def active_attribution(
        self, by: str = GROUP, start: Day | None = None, end: Day | None = None
    ) -> pd.DataFrame:
        """Allocation and selection, whose `total` sums to the return less the benchmark's."""
        return self.attribution_report(start, end, [TICKER]).effects(by)
