"""The measures by which a comparison can rank, each with its value on resampled days."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from portfolio.research.resampling import Resamples
from portfolio.research.tails import TAIL_PERCENT, value_at_risk
from portfolio.settings.comparison import MeasureName
from portfolio.units import Matrix

# From returns, days by candidates, and the days in a year, to a measure's value in each resample.
Resampled = Callable[[Resamples, Matrix, int], Matrix]
Baseline = Literal["cash", "market"]


@dataclass(frozen=True)
class Criterion:
    """`name` is its key in a backtest's summary.

    over: what is taken off the returns first; a benchmark stands in for the market.
    """

    name: MeasureName
    noun: str
    resampled: Resampled
    higher_is_better: bool = False
    is_ratio: bool = False
    over: Baseline | None = None

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.higher_is_better else 1

    def text(self, value: float) -> str:
        return format(value, "z.2f" if self.is_ratio else "z.2%")

    def gap_text(self, gap: float) -> str:
        """In points, unless it is a ratio."""
        return f"{gap if self.is_ratio else 100 * gap:z.2f}"

    @property
    def gap_unit(self) -> str:
        return "" if self.is_ratio else " points"


def _risk(resamples: Resamples, returns: Matrix, year_days: int) -> Matrix:
    centred = returns - returns.mean(axis=0)
    variances = resamples.means(centred**2) - resamples.means(centred) ** 2
    return np.sqrt(year_days * np.maximum(variances, 0))


def _semideviation(resamples: Resamples, returns: Matrix, year_days: int) -> Matrix:
    centred = returns - returns.mean(axis=0)
    below = np.minimum(centred, 0)
    # The second term is the slope in the mean, which moves with the resample.
    squares = resamples.means(below**2 - 2 * below.mean(axis=0) * centred)
    return np.sqrt(year_days * np.maximum(squares, 0))


def _shortfall(resamples: Resamples, returns: Matrix, _: int) -> Matrix:
    """Rockafellar and Uryasev's form is flat in the threshold, which can therefore stay as it is."""
    thresholds = np.array([value_at_risk(column) for column in returns.T])
    return thresholds + resamples.means(np.maximum(-returns - thresholds, 0)) * 100 / TAIL_PERCENT


def _drawdown(resamples: Resamples, returns: Matrix, _: int) -> Matrix:
    return -np.expm1(-np.column_stack([resamples.largest_falls(column) for column in np.log1p(returns).T]))


def _growth(resamples: Resamples, returns: Matrix, year_days: int) -> Matrix:
    return np.expm1(year_days * resamples.means(np.log1p(returns)))


def _ratio(name: MeasureName, noun: str, risk: Resampled, over: Baseline) -> Criterion:
    """The yearly mean return `over` a baseline, for each unit of `risk`."""

    def ratio(resamples: Resamples, excess: Matrix, year_days: int) -> Matrix:
        return year_days * resamples.means(excess) / np.maximum(risk(resamples, excess, year_days), 1e-12)

    return Criterion(name, noun, ratio, higher_is_better=True, is_ratio=True, over=over)


CRITERIA: dict[str, Criterion] = {
    each.name: each
    for each in (
        Criterion("realized_risk", "risk", _risk),
        Criterion("semideviation", "semideviation", _semideviation),
        Criterion("expected_shortfall", "daily CVaR", _shortfall),
        Criterion("max_drawdown", "drawdown", _drawdown),
        Criterion("tracking_error", "tracking error", _risk, over="market"),
        Criterion("annual_return", "return", _growth, higher_is_better=True),
        _ratio("sharpe_ratio", "Sharpe ratio", _risk, over="cash"),
        _ratio("sortino_ratio", "Sortino ratio", _semideviation, over="cash"),
        _ratio("information_ratio", "information ratio", _risk, over="market"),
    )
}
RISK = CRITERIA["realized_risk"]
