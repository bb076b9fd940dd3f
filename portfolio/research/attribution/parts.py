"""Daily contributions linked over time, and summed in each of the ways that a user may ask for.

A day's contribution counts for as much as the portfolio had grown by the close before. A part is then the
money that it made for each 1 at the start, so the parts sum to the compound return with nothing left over.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from portfolio.accounting.contributions import Contributions
from portfolio.errors import DataError, InputError
from portfolio.research.attribution.active import against_benchmark
from portfolio.research.attribution.factors import factor_returns
from portfolio.research.attribution.result import Attribution, Part
from portfolio.research.breakdowns import (
    CURRENCY,
    FACTOR,
    SIDE,
    SPECIFIC,
    TICKER,
    chosen_breakdown,
    doubts_about_factors,
    groupings_of,
    membership,
)
from portfolio.research.measures import growth
from portfolio.units import Vector

OTHER = "other"
# A day's parts miss its return by far less than this, unless something is really unaccounted for.
_ROUNDING = 1e-12


def rows_between(
    days: pd.DatetimeIndex, record: slice, start: pd.Timestamp | None, end: pd.Timestamp | None
) -> slice:
    """The rows of the `record` from `start` to `end`."""
    if start is not None and end is not None and start > end:
        raise InputError(f"The start, {start:%Y-%m-%d}, is after the end, {end:%Y-%m-%d}.")
    first = record.start if start is None else max(int(days.searchsorted(start)), record.start)
    stop = record.stop if end is None else min(int(days.searchsorted(end, side="right")), record.stop)
    if first >= stop:
        span = f"{days[record.start]:%Y-%m-%d} to {days[record.stop - 1]:%Y-%m-%d}"
        raise InputError(f"Those dates hold no trading day of the record, which runs from {span}.")
    return slice(first, stop)


def attribute(daily: Contributions, by: Sequence[str] | None = None) -> Attribution:
    daily, notes = _with_any_remainder(daily)
    values = growth(daily.returns)
    before, market, groupings = values[:-1], daily.market, groupings_of(daily.market)
    makers: dict[str, Callable[[Contributions, Vector], Iterable[Part]]] = {
        TICKER: _by_ticker,
        **{name: partial(_by_label, labels) for name, labels in groupings.items()},
        SIDE: _by_side,
        FACTOR: _by_factor,
        CURRENCY: _by_currency,
    }
    asked = [by] if isinstance(by, str) else by
    found, active = {}, None
    for name in [chosen_breakdown(each, makers) for each in asked] if asked else makers:
        try:
            found[name] = _in_order(makers[name](daily, before), name, daily.apart)
        except DataError as error:
            if asked:
                raise
            notes.append(f"There is no attribution by {name}. {error}")
    if FACTOR in found:
        notes += doubts_about_factors(market)
    if market.benchmark is not None:
        try:
            active = against_benchmark(daily, groupings, before, notes)
        except DataError as error:
            notes.append(str(error))
    days = market.history.days[daily.rows]
    return Attribution(
        start=days[0].date(),
        end=days[-1].date(),
        days=len(days),
        currency=daily.currency,
        total_return=float(values[-1] - 1),
        by=found,
        apart=[Part(name, float(before @ part) + 0.0) for name, part in daily.apart.items()],
        active=active,
        notes=notes,
    )


def _with_any_remainder(daily: Contributions) -> tuple[Contributions, list[str]]:
    """What the positions do not explain is shown as such, and never spread over them."""
    remainder = daily.returns - daily.gains.sum(axis=1) - sum(daily.apart.values())
    odd = np.abs(remainder) > _ROUNDING * np.maximum(np.abs(daily.weights).sum(axis=1), 1)
    if not odd.any():
        return daily, []
    first = daily.market.history.days[daily.rows][odd][0]
    note = (
        f"On {first:%Y-%m-%d} more than everything was lost. '{OTHER}' is what the return leaves out."
        if daily.returns[odd][0] <= -1
        else f"On {odd.sum()} of the days, from {first:%Y-%m-%d}, the recorded return is not what the "
        f"positions give at the stored prices, as after a change of source. '{OTHER}' is the difference."
    )
    return replace(daily, apart={**daily.apart, OTHER: remainder}), [note]


def _in_order(parts: Iterable[Part], by: str, taken: Collection[str]) -> list[Part]:
    """Largest first. A name that is `taken` gets a prefix, as a group of bill funds called cash would."""
    kept = (part for part in parts if part.contribution or part.mean_weight)
    named = (replace(part, name=f"{by}:{part.name}") if part.name in taken else part for part in kept)
    return sorted(named, key=lambda part: -part.contribution)


def _parts(names: Sequence[str], contributions: Vector, weights: Vector) -> list[Part]:
    return list(map(Part, names, contributions.tolist(), weights.tolist()))


def _by_ticker(daily: Contributions, before: Vector) -> list[Part]:
    return _parts(daily.market.history.tickers, before @ daily.gains, daily.mean(daily.weights))


def _by_label(labels: Sequence[str], daily: Contributions, before: Vector) -> list[Part]:
    names, members = membership(labels)
    return _parts(names, before @ daily.gains @ members, daily.mean(daily.weights) @ members)


def _by_side(daily: Contributions, before: Vector) -> Iterable[Part]:
    short = daily.weights < 0
    for name, side in (("long", ~short), ("short", short)):
        gains, weights = (each.sum(axis=1, where=side) for each in (daily.gains, daily.weights))
        yield Part(name, float(before @ gains), float(daily.mean(weights)))


def _by_currency(daily: Contributions, before: Vector) -> Iterable[Part]:
    """What prices did in each currency, and apart from that, what its rate did."""
    codes, members = membership([code or "" for code in daily.market.currencies])
    gains, weights = daily.gains @ members, daily.weights @ members
    for code, gain, weight in zip(codes, gains.T, weights.T, strict=True):
        exchange = float(before @ _exchange_gain(daily, code, weight, gain))
        yield Part(code or "unnamed currency", float(before @ gain) - exchange, float(daily.mean(weight)))
        yield Part(f"{code} rate", exchange)


def _by_factor(daily: Contributions, before: Vector) -> Iterable[Part]:
    names, exposures, returns = factor_returns(daily.market, daily.rows, daily.weights)
    common, base = before @ (exposures * returns), daily.market.conversion.base
    gains = daily.gains.sum(axis=1)
    # The factors are in the base currency, which an account need not be kept in.
    exchange = float(before @ _exchange_gain(daily, base, daily.weights.sum(axis=1), gains))
    yield from _parts(names, common, daily.mean(exposures))
    yield Part(f"{base} rate", exchange)
    yield Part(SPECIFIC, float(before @ gains - common.sum()) - exchange)


def _exchange_gain(daily: Contributions, currency: str | None, weights: Vector, gains: Vector) -> Vector:
    """The closing value, less what it would be at the day before's rate."""
    return (weights + gains) * (1 - 1 / daily.rate_growth(currency))
