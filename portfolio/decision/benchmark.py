"""Which of a benchmark's members one day's decision can count, and the tickers that its risk model spans."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from portfolio.errors import DataError
from portfolio.market.benchmark import Members
from portfolio.market.data import MarketData
from portfolio.market.eligibility import named
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector
from portfolio.wording import first_few

_MOST_NAMED = 12
# New listings and spin-offs come to far less than this.
_MOST_UNMEASURED = 0.05
_OLD_DAYS = 370
_LEAST_TOTAL = 0.98


class CountedBenchmark(NamedTuple):
    """Over the history's columns. `weights` are the benchmark's, and `measured` those within `span`."""

    weights: Vector
    measured: Vector
    span: Mask
    notes: list[str]


def count_benchmark(
    market: MarketData, day: int, strategy: Strategy, modelled: Mask
) -> CountedBenchmark | None:
    """The span is `modelled`, with the members and the subjects of views that have enough returns."""
    if market.benchmark is None:
        return None
    history, members = market.history, market.benchmark.on(day)
    today, weights = history.days[day], members.weights
    notes = _notes_on_the_table(members, strategy, market, day)
    wanted = weights > 0
    if views := market.references.get("views"):
        subjects = [name for view in views.on(today, history.tickers) for name in view.names]
        wanted |= named(history, subjects) & ~market.eligibility(day).dead
    span = modelled | (wanted & history.measurable(day, strategy.window_on(day)))
    measured = np.where(span, weights, 0.0)
    if (unmeasured := weights > measured).any():
        names, share = first_few(compress(history.tickers, unmeasured), _MOST_NAMED), 1 - measured.sum()
        problem = f"{share:.2%} of the benchmark has too few returns to measure its risk"
        if share > _MOST_UNMEASURED:
            raise DataError(f"On {today:%Y-%m-%d}, {problem}: {names}. Add earlier prices, or start later.")
        notes.append(f"{problem}, and is taken to move as the rest does: {names}.")
    return CountedBenchmark(weights, measured / measured.sum(), span, notes)


def _notes_on_the_table(members: Members, strategy: Strategy, market: MarketData, day: int) -> list[str]:
    today, notes = market.history.days[day].date(), []
    if members.unpriced:
        share = sum(members.unpriced.values())
        names = first_few(sorted(members.unpriced, key=lambda name: -members.unpriced[name]), _MOST_NAMED)
        if share > strategy.benchmark_max_unpriced:
            raise DataError(
                f"benchmark: {share:.2%} of it has no prices on {members.dated or today}: {names}. Add their "
                "prices or remove them. Or set benchmark_max_unpriced to the share to do without."
            )
        notes.append(
            f"{share:.2%} of the benchmark has no prices, and the other members take it up: {names}."
        )
    if not members.weights.any():
        raise DataError(f"benchmark: no member is still traded on {today}. Update it.")
    if members.total < _LEAST_TOTAL:
        notes.append(f"The benchmark's weights add up to {members.total:.1%}, and were scaled to 100%.")
    if members.dated and (today - members.dated).days > _OLD_DAYS:
        notes.append(f"The benchmark's weights date from {members.dated}, and have only drifted since.")
    return notes
