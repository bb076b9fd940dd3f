"""The user's dated signals: yearly returns, or scores that only rank the tickers, alone or blended."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from portfolio.allocation.returns.forecast import ExpectedReturns, ReturnsForecast
from portfolio.errors import DataError, InputError
from portfolio.market.references.named_signals import Coefficient, SignalKind, SignalTerms
from portfolio.market.references.signals import DatedSignal
from portfolio.units import Vector
from portfolio.wording import first_few

if TYPE_CHECKING:
    from portfolio.allocation.universe import Universe
    from portfolio.market.view import MarketView

# Signals are no returns if they pass both of a pair: a yearly return, and a multiple of volatility.
_MOST_TYPICAL, _MOST_TYPICAL_SHARPE = 0.5, 1.5
_MOST_SINGLE, _MOST_SINGLE_SHARPE = 2.0, 8.0
# As a multiple of the range of the middle four fifths. Real scores with long tails stay well within it.
_FARTHEST_SCORE, _FEWEST_SCORES = 200, 11

# A signal, and its values by ticker on one day.
Reading = tuple[DatedSignal, Vector]


class Signal(ExpectedReturns):
    """A score gives the yearly excess return information_coefficient · volatility · z, after Grinold."""

    needs_signals: ClassVar[bool] = True

    signal_kind: SignalKind = Field(
        "return",
        description="What the values of `signals` are: a `return` is a yearly total return as a fraction, "
        "and a `score` only ranks the tickers. See docs/signals.md.",
    )
    information_coefficient: Coefficient = Field(
        0.05,
        description="The correlation that you expect between scores and later returns. It turns a score "
        "into an expected return. See docs/signals.md.",
    )

    def is_score(self, terms: SignalTerms) -> bool:
        return (terms.signal_kind or self.signal_kind) == "score"

    def coefficient(self, terms: SignalTerms) -> float:
        return terms.information_coefficient or self.information_coefficient

    def forecast(self, universe: "Universe") -> ReturnsForecast:
        view = universe.view
        assert view is not None
        readings = [(signal, values) for signal, values in view.signals if signal.terms.weight]
        scores = [self.is_score(signal.terms) for signal, _ in readings]
        for (signal, values), is_score in zip(readings, scores, strict=True):
            if np.isnan(values).all():
                raise DataError(f"{signal.key} has no value for an eligible ticker on {view.day}.")
            if is_score:
                _refuse_equal_scores(signal, values, view)
                if not view.replays_signals:
                    _refuse_stray_scores(signal, values, view)
            elif not view.replays_signals and np.nanmax(np.abs(values)) > _MOST_TYPICAL:
                _refuse_other_units(signal, values, view)
        rate = view.year_days * universe.daily_risk_free
        yearly = rate + self.blend(readings, _volatilities(view) if any(scores) else 0.0, rate)
        # Only a kept position can lack every signal here, and its weight is fixed.
        daily = np.nan_to_num(yearly, nan=rate * any(scores)) / view.year_days
        return ReturnsForecast(daily, notes=tuple(_gaps(readings, ~np.isnan(yearly), view.tickers)))

    def blend(self, readings: Sequence[Reading], volatilities: Vector | float, rate: float) -> Vector:
        """The weighted mean of their yearly returns over the `rate`. NaN for a ticker that lacks them all.

        A missing score is an average one. A missing return is what the ticker's other returns say, or `rate`.
        """
        scored, stated, stated_weight = np.zeros((3, len(readings[0][1])))
        weight_of_returns = 0.0
        for signal, values in readings:
            weight = signal.terms.weight
            if self.is_score(signal.terms):
                known = values[~np.isnan(values)]
                returns = (
                    self.coefficient(signal.terms) * volatilities * (values - known.mean()) / known.std()
                )
                scored += weight * np.where(np.isnan(returns), 0.0, returns)
            else:
                stated += weight * np.nan_to_num(values - rate)
                stated_weight += weight * ~np.isnan(values)
                weight_of_returns += weight
        total = scored + weight_of_returns * stated / np.where(stated_weight > 0, stated_weight, 1.0)
        lacks_all = np.isnan([values for _, values in readings]).all(axis=0)
        return np.where(lacks_all, np.nan, total / sum(abs(signal.terms.weight) for signal, _ in readings))


def _gaps(readings: Sequence[Reading], has_some: np.ndarray, tickers: Sequence[str]) -> Iterator[str]:
    for signal, values in readings:
        if lacking := list(compress(tickers, np.isnan(values) & has_some)):
            names = first_few(lacking)
            yield f"These lack the signal {signal.name}, and go by their others: {names}."


def _volatilities(view: "MarketView") -> Vector:
    return np.sqrt(view.year_days * view.variances)


def _refuse_equal_scores(signal: DatedSignal, scores: Vector, view: "MarketView") -> None:
    if np.nanmin(scores) == np.nanmax(scores):
        raise DataError(
            f"Every eligible ticker has the score {np.nanmax(scores):g} on {view.day}, which ranks none. "
            f"Check the {signal.key}."
        )


def _refuse_stray_scores(signal: DatedSignal, scores: Vector, view: "MarketView") -> None:
    """A code for "missing", such as -999, would take the whole portfolio and leave the others no say."""
    ordered = np.sort(scores[~np.isnan(scores)])
    if len(ordered) < _FEWEST_SCORES:
        return
    low, high = ordered[len(ordered) // 10], ordered[-1 - len(ordered) // 10]
    if 0 < _FARTHEST_SCORE * (high - low) < max(low - ordered[0], ordered[-1] - high):
        worst = int(np.nanargmax(np.abs(scores - (low + high) / 2)))
        raise DataError(
            f"{signal.key}: {view.tickers[worst]} has the score {scores[worst]:g} on {view.day}, while most "
            f"lie between {low:.3g} and {high:.3g}. If that stands for a missing value, leave it blank. If "
            "it is real, cap the scores or give ranks."
        )


def _refuse_other_units(signal: DatedSignal, yearly: Vector, view: "MarketView") -> None:
    sizes, volatilities = np.abs(yearly), _volatilities(view)
    typical = np.sqrt(np.nanmean(sizes**2))
    absurd = sizes > np.maximum(_MOST_SINGLE, _MOST_SINGLE_SHARPE * volatilities)
    if absurd.any() or typical > max(_MOST_TYPICAL, _MOST_TYPICAL_SHARPE * np.median(volatilities)):
        worst = int(np.nanargmax(np.where(absurd, sizes, 0) if absurd.any() else sizes))
        raise InputError(
            f"{signal.key}: {view.tickers[worst]} has {yearly[worst]:g} on {view.day}, which would mean a "
            f"return of {yearly[worst]:,.0%} a year for a risk of {volatilities[worst]:.0%}. If the signals "
            'are scores or ranks, set signal_kind = "score". If they are percentages, write 5% as 0.05.'
        )
