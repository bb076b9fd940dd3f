"""Each signal's realised information coefficient, and its decay."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from portfolio.allocation.returns.signal import Signal
from portfolio.decision.display import Displayable
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.market.history import Status
from portfolio.market.references.named_signals import BLEND
from portfolio.market.references.signals import DatedSignal
from portfolio.market.signals import SignalHistory
from portfolio.research.export import Exportable
from portfolio.research.signal_statistics import FEWEST_TICKERS, Scores, mean_and_error
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Matrix
from portfolio.validation import is_whole_number

DEFAULT_HORIZONS = (1, 5, 21, 63, 126)
_LONGEST_HORIZON, _MOST_HORIZONS = 1260, 30
_FEWEST_RETURNS = 20


@dataclass(frozen=True, eq=False, repr=False)
class SignalReport(Exportable, Displayable):
    """How the signals of the days from `start` to `end` foretold the returns up to `end`.

    summary: by signal, at the `horizon` from one rebalance to the next. Several also have their blend.
    decay: by signal and horizon.
    daily: each day's coefficient at that `horizon`, by signal.
    """

    start: date
    end: date
    horizon: int
    summary: pd.DataFrame
    decay: pd.DataFrame
    daily: pd.DataFrame
    strategy: Strategy

    @property
    def notes(self) -> list[str]:
        """Where the record is at odds with the settings, by over two standard errors."""
        return [note for row in self.summary.itertuples() for note in _at_odds(row)]

    def facts(self) -> dict[str, Any]:
        return {"start": self.start, "end": self.end, "horizon": self.horizon, "notes": self.notes}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"signals": self.summary, "signal_decay": self.decay, "signal_coefficients": self.daily}

    def __repr__(self) -> str:
        tables = (self.summary.round(4).to_string(), self.decay.round(4).to_string(index=False))
        return "\n".join([*tables, *self.notes])


def report_on_signals(
    market: MarketData, strategy: Strategy, first: int, last: int, horizons: Sequence[int] | None = None
) -> SignalReport:
    """From the row `first` to `last`. Returns count from the close at which a decision would trade."""
    if (signals := market.references.signals) is None:
        raise InputError("There is nothing to report on: set `signals`.")
    holding_days = min(strategy.holding_days, market.year_days)
    horizons = sorted({holding_days, *_checked(horizons)})
    history, rows = market.history, slice(first, last + 1)
    days = history.days[rows].rename("date")
    booked = pd.DataFrame(history.booked[: last + 1]).where(history.status[: last + 1] == Status.GOOD.value)
    trailing = booked.rolling(
        last + 1 if strategy.expanding else strategy.window, min(_FEWEST_RETURNS, strategy.window, last + 1)
    )
    volatilities = trailing.std().to_numpy()[rows] * market.year_days**0.5
    eligible = np.array([market.eligibility(row).free for row in range(first, last + 1)]) & (volatilities > 0)
    kind = Signal.taken_from(strategy)
    by_name = {signal.name or "signal": signal for signal in signals.each}
    values = {name: _as_known(market, signal, strategy, first, eligible) for name, signal in by_name.items()}
    terms = {name: signal.terms for name, signal in by_name.items()}
    if (
        sum(bool(each.weight) for each in terms.values()) > 1
        and strategy.policy.expected_returns.needs_signals
    ):
        values[BLEND] = _blend(market, kind, strategy, list(values.values()), volatilities, first)
    # A price that ends leaves its holder in cash, so failures stay in the record.
    growth = np.cumsum(np.log(np.maximum(1 + history.booked[rows], 1e-12)), axis=0)

    def ahead(begin: int, end: int) -> Matrix:
        begin, end = begin + strategy.execution_lag, end + strategy.execution_lag
        returns, count = np.full(growth.shape, np.nan), max(len(growth) - end, 0)
        returns[:count] = np.expm1(growth[end:] - growth[begin : begin + count])
        return returns

    scores = {name: Scores(each) for name, each in values.items()}
    decay, daily = [], {}
    for earlier, horizon in zip([0, *horizons], horizons, strict=False):
        whole, added = ahead(0, horizon), ahead(earlier, horizon)
        for name, signal in scores.items():
            coefficients = signal.rank_correlations(whole)
            if horizon == holding_days:
                daily[name] = coefficients
            figures = {
                "coefficient": mean_and_error(coefficients, horizon),
                "yearly_coefficient": _yearly(signal, whole, volatilities, horizon, market.year_days),
                "added_coefficient": _yearly(
                    signal, added, volatilities, horizon - earlier, market.year_days
                ),
            }
            row: dict[str, Any] = {"signal": name, "horizon": horizon}
            for column, (mean, error) in figures.items():
                row |= {column: mean, f"{column.removesuffix('coefficient') or 'standard_'}error": error}
            counted = np.count_nonzero(~np.isnan(coefficients))
            decay.append(row | {"persistence": signal.persistence(horizon), "days": counted})
    table = pd.concat([pd.DataFrame(each for each in decay if each["signal"] == name) for name in values])

    summary = table[table["horizon"] == holding_days].set_index("signal")
    summary = summary[["coefficient", "standard_error", "yearly_coefficient", "yearly_error", "days"]]
    lives = pd.Series({name: signal.half_life() for name, signal in scores.items()})
    summary = summary.assign(
        weight=pd.Series({name: each.weight for name, each in terms.items()}),
        assumed_coefficient=pd.Series(
            {name: kind.coefficient(each) for name, each in terms.items() if kind.is_score(each)}, dtype=float
        ),
        half_life=lives,
        holding_days=lives / math.log(2),
        coverage=[np.count_nonzero(~np.isnan(each)) / max(eligible.sum(), 1) for each in values.values()],
    )
    return SignalReport(
        days[0].date(),
        days[-1].date(),
        holding_days,
        summary,
        table.reset_index(drop=True),
        pd.DataFrame(daily, days).dropna(how="all"),
        strategy,
    )


def signal_rows(market: MarketData, start: pd.Timestamp | None, end: pd.Timestamp | None) -> tuple[int, int]:
    """Without `start`, from the first date of any signal."""
    days, signals = market.history.days, market.references.signals
    if start is None and signals is not None:
        start = min(each.values.first_day for each in signals.each if isinstance(each.values, SignalHistory))
    first = 0 if start is None else int(days.searchsorted(start))
    last = len(days) - 1 if end is None else int(days.searchsorted(end, side="right")) - 1
    if first >= last:
        raise InputError(
            f"The prices run from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}, which leaves no returns between "
            "the start, or the first signal, and the end."
        )
    return first, last


def _checked(horizons: Any) -> Sequence[int]:
    if horizons is None:
        return DEFAULT_HORIZONS
    is_list = isinstance(horizons, list | tuple | range | np.ndarray) and getattr(horizons, "ndim", 1) == 1
    is_short_list = is_list and len(horizons) <= _MOST_HORIZONS
    if not (is_short_list and all(is_whole_number(days, 1, _LONGEST_HORIZON) for days in horizons)):
        raise InputError(
            f"horizons: give a list of up to {_MOST_HORIZONS} counts of trading days, each from 1 to "
            f"{_LONGEST_HORIZON:,}, not {horizons!r:.60}."
        )
    return list(map(int, horizons))


def _as_known(
    market: MarketData, signal: DatedSignal, strategy: Strategy, first: int, eligible: Mask
) -> Matrix:
    """What a decision would have read on each day."""
    days, tickers = market.history.days, market.history.tickers
    read = [
        signal.current(days[: row + 1], tickers, strategy.signal_max_age)
        for row in range(first, first + len(eligible))
    ]
    return np.where(eligible, read, np.nan)


def _blend(
    market: MarketData,
    kind: Signal,
    strategy: Strategy,
    values: list[Matrix],
    volatilities: Matrix,
    first: int,
) -> Matrix:
    """The expected returns of each day. Those made of scores alone are turned back into a score."""
    assert market.references.signals is not None
    pairs = list(zip(market.references.signals.each, values, strict=True))
    lacks_one = np.any([np.isnan(each) & signal.terms.required for signal, each in pairs], axis=0)
    pairs = [(signal, np.where(lacks_one, np.nan, each)) for signal, each in pairs if signal.terms.weight]
    only_scores = all(kind.is_score(signal.terms) for signal, _ in pairs)
    usable = np.ones(len(volatilities), dtype=bool)
    for signal, each in pairs:
        lowest, highest = np.fmin.reduce(each, axis=1), np.fmax.reduce(each, axis=1)
        usable &= lowest < highest if kind.is_score(signal.terms) else lowest <= highest
    blended = np.full(volatilities.shape, np.nan)
    for row in np.flatnonzero(usable).tolist():
        rate = (
            strategy.fixed_rate if market.cash is None else market.year_days * market.cash.ahead[first + row]
        )
        readings = [(signal, each[row]) for signal, each in pairs]
        blended[row] = kind.blend(readings, 1.0 if only_scores else volatilities[row], rate)
    return blended


def _yearly(
    signal: Scores, returns: Matrix, volatilities: Matrix, days: int, year_days: int
) -> tuple[float, float]:
    """In the units of `information_coefficient`."""
    return mean_and_error(signal.slopes(returns, volatilities) * (year_days / days), days)


def _at_odds(row: Any) -> Iterator[str]:
    if not row.days:
        yield f"{row.Index} has no day with values for {FEWEST_TICKERS} tickers, and later returns."
    side = -1 if row.weight < 0 else 1
    realised, margin = side * row.yearly_coefficient, 2 * row.yearly_error
    if side * row.coefficient < -2 * row.standard_error:
        yield f"{row.Index} has pointed the wrong way."
    elif abs(realised - row.assumed_coefficient) > margin:
        yield (
            f"{row.Index} realised a yearly coefficient of {realised:.3f} ± {row.yearly_error:.3f}, and its "
            f"information_coefficient is {row.assumed_coefficient:g}."
        )
