"""The measures by which a comparison can rank, each with its value on resampled days."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from portfolio.research.resampling import Resamples
from portfolio.research.tails import TAIL_PERCENT, value_at_risk
from portfolio.settings.comparison import MeasureName
from portfolio.units import Matrix

FEWEST_DAYS = 126


@dataclass(frozen=True)
class Criterion:
    """`name` is its key in a backtest's summary.

    resampled: from returns, days by candidates, and the days in a year, to its value in each resample.
    over: what is taken off the returns first; a benchmark stands in for the market.
    fewest_days: what its intervals need to be trusted.
    """

    name: MeasureName
    noun: str
    resampled: Callable[[Resamples, Matrix, int], Matrix]
    higher_is_better: bool = False
    is_ratio: bool = False
    over: Literal["cash", "market"] | None = None
    fewest_days: int = FEWEST_DAYS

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


def _for_each_unit_of(
    risk: Callable[[Resamples, Matrix, int], Matrix],
) -> Callable[[Resamples, Matrix, int], Matrix]:
    def ratio(resamples: Resamples, excess: Matrix, year_days: int) -> Matrix:
        return year_days * resamples.means(excess) / np.maximum(risk(resamples, excess, year_days), 1e-12)

    return ratio


CRITERIA: dict[str, Criterion] = {
    each.name: each
    for each in (
        Criterion("realized_risk", "risk", _risk),
        Criterion("semideviation", "semideviation", _semideviation),
        Criterion("expected_shortfall", "daily CVaR", _shortfall),
        Criterion("max_drawdown", "drawdown", _drawdown),
        Criterion("tracking_error", "tracking error", _risk, over="market"),
        Criterion("annual_return", "return", _growth, higher_is_better=True),
        Criterion("sharpe_ratio", "Sharpe ratio", _for_each_unit_of(_risk), True, True, "cash"),
        Criterion("sortino_ratio", "Sortino ratio", _for_each_unit_of(_semideviation), True, True, "cash"),
        Criterion("information_ratio", "information ratio", _for_each_unit_of(_risk), True, True, "market"),
    )
}
RISK = CRITERIA["realized_risk"]
