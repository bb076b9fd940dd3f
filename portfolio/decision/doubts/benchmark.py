"""Doubts about a benchmark that looks cut short, and about a limit against it that cannot be kept."""

from collections.abc import Iterator

import numpy as np

from portfolio.allocation.constraints.active import MaxActiveWeight
from portfolio.allocation.feature import Need
from portfolio.decision.result import Decision
from portfolio.market.doubt import Cause, Doubt
from portfolio.wording import first_few

# An index replaces the members that it drops, and a file that was cut short does not.
_MOST_LOST = 0.1


def shrunken_benchmark_doubts(decision: Decision) -> Iterator[Doubt]:
    if Need.BENCHMARK not in decision.strategy.policy.needs:
        return
    stated = decision.market.references.get("benchmark")
    share, names = stated.lost_by(decision.as_of)
    if share > _MOST_LOST:
        dated = stated.set_on(decision.as_of)
        detail = (
            f"On {dated} the benchmark loses {share:.0%} of its weight, and no new member replaces it: "
            f"{first_few(names, 5)}. If its file was cut short, export it again."
        )
        yield Doubt(Cause.BENCHMARK, None, dated, detail)


def missing_member_doubts(decision: Decision) -> Iterator[Doubt]:
    """A member that `max_active_weight` asks for, when it is sold or the first purchase goes without it."""
    for limit in decision.strategy.policy.constraints:
        if not isinstance(limit, MaxActiveWeight) or decision.benchmark is None:
            continue
        assert limit.max_active_weight is not None
        lacking = (decision.benchmark > limit.max_active_weight) & (decision.targets == 0)
        for column in np.flatnonzero(lacking & (decision.first_purchase | (decision.current != 0))).tolist():
            ticker = decision.market.history.tickers[column]
            detail = (
                f"max_active_weight asks for a position in {ticker}, which is "
                f"{decision.benchmark[column]:.1%} of the benchmark, but on {decision.as_of} it cannot be "
                f"held: {decision.eligibility.reason(column)}."
            )
            yield Doubt(Cause.FLOOR, ticker, decision.as_of, detail)
