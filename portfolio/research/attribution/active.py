"""Allocation and selection against a benchmark, day by day as Brinson and Fachler define them.

A day's effects grow with the portfolio before that day and with the benchmark after it. So they sum to the
difference of the two compound returns.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from portfolio.accounting.contributions import CASH, Contributions
from portfolio.errors import DataError
from portfolio.research.attribution.result import Active, Effect, Part
from portfolio.research.breakdowns import GROUP, membership
from portfolio.units import Matrix, Vector
from portfolio.wording import first_few


def against_benchmark(
    daily: Contributions, groupings: Mapping[str, Sequence[str]], before: Vector, notes: list[str]
) -> Active:
    """`before` is the portfolio's growth up to each day. Anything to be said is added to `notes`."""
    market, weights = daily.market, _benchmark_weights(daily, notes)
    rate = daily.rate_growth(market.conversion.base)[:, None]
    gains = weights * (market.history.booked[daily.rows] * rate + (rate - 1))
    returns = gains.sum(axis=1)
    after = np.append(np.cumprod(1 + returns[::-1])[::-1], 1.0)
    linked, apart = before * after[1:], dict(daily.apart)
    cash_weights = 1 - daily.weights.sum(axis=1)
    cash = Effect(
        CASH,
        float(daily.mean(cash_weights)),
        0.0,
        float(linked @ (apart.pop(CASH) - cash_weights * returns)),
        0.0,
    )
    by = {}
    for grouping, labels in (groupings or {GROUP: ["all holdings"] * weights.shape[1]}).items():
        names, members = membership(labels)
        held, earned, wanted, due = (each @ members for each in (daily.weights, daily.gains, weights, gains))
        # What the portfolio's weight would have earned in the benchmark's part of the group. Where the
        # benchmark has none, holding the group at all was the choice.
        passive = np.divide(held * due, wanted, out=earned.copy(), where=wanted > 0)
        allocation = passive - due - (held - wanted) * returns[:, None]
        figures = np.array(
            [daily.mean(held), daily.mean(wanted), linked @ allocation, linked @ (earned - passive)]
        )
        effects = [
            Effect(f"{grouping}:{name}" if name in daily.apart else name, *own)
            for name, own in zip(names, figures.T.tolist(), strict=True)
            if any(own)
        ]
        by[grouping] = [*sorted(effects, key=lambda each: -each.allocation - each.selection), cash]
    return Active(
        benchmark_return=float(after[0] - 1),
        active_return=float(before[-1] * (1 + daily.returns[-1]) - after[0]),
        by=by,
        apart=[Part(name, float(linked @ values) + 0.0) for name, values in apart.items()],
    )


def _benchmark_weights(daily: Contributions, notes: list[str]) -> Matrix:
    """By day. The benchmark is bought when the portfolio is, and so earns nothing on that day."""
    benchmark, days = daily.market.benchmark, daily.market.history.days[daily.rows]
    assert benchmark is not None
    weights = benchmark.opening_weights()[daily.rows]
    weights[: max(daily.opened + 1 - daily.rows.start, 0)] = 0.0
    if (lacking := np.isnan(weights[:, 0])).any():
        raise DataError(
            f"The benchmark has no weights for the returns up to {days[lacking][-1]:%Y-%m-%d}, so there is "
            "no allocation or selection. Start later, or add earlier weights."
        )
    if unpriced := benchmark.on(daily.rows.stop - 1).unpriced:
        notes.append(
            f"{sum(unpriced.values()):.2%} of the benchmark has no prices, and the other members take "
            f"it up: {first_few(sorted(unpriced))}."
        )
    return weights
