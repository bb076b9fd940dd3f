"""The risk to expect of a portfolio, whatever part the past had in choosing its weights.

Weights that were chosen on some days' returns show, on those days, gains or losses that will not come again.
So their record is read by its changes from one day to the next, which a run of chosen days does not raise,
and today's turbulence is read from the whole universe, which no weights choose. Allowances are then added
for themes and for the optimiser's fit to the past. docs/forecast.md has the method and the results.
"""

import math
from typing import NamedTuple

import numpy as np

from portfolio.covariance.model import CheckedEstimate
from portfolio.covariance.riskless import riskless_assets
from portfolio.covariance.sample import decaying_weights
from portfolio.units import Mask, Matrix, Vector, annual_risk

# Half-lives, in trading days.
_BURST, _RECENT, _RECENT_BETA, _USUAL = 5, 10, 30, 250
_MONTH = 21
_OUTLIER = 3.75  # in mean absolute values: three standard deviations
_MOST_BOUNCE = 1.04  # the variance by changes over that by returns, which luck alone can give
# The powers of the universe's and of the portfolio's own turbulence in its recent variance.
_UNIVERSES_SAY, _OWN_SAY = 0.87, 0.18
# A portfolio of fewer positions than this is unlike its universe, so its own turbulence takes over.
_FEW_POSITIONS, _OWN_SAY_IF_FEW = 5, 0.8
# A theme's variance for each unit of squared drift and of burst, and the most that it adds, in variances.
_THEME_PER_DRIFT, _THEME_PER_BURST, _MOST_THEME = 6.5, 0.27, 3.0
# Where the universe's turbulence varies by this much from month to month, half of a theme is believed.
_CHANGEABLE = 0.05
# Hidden variance for each free weight per day: of a hedged book, and what being invested adds.
_HIDDEN, _HIDDEN_IF_INVESTED = 7.0, 8.5
# Even the most rigid estimator lets an invested portfolio favour the assets that happened to be quiet.
_LEAST_LEANING = 0.11
_MOST_HIDDEN = 4.0  # in variances of the positions taken one by one
# Rare storms lift a mean square, so the typical period's risk lies a little below its root.
_TYPICAL_SHARE = 0.97
_TINY = 1e-30
_BLOCK_CELLS = 50_000


class _Variances(NamedTuple):
    usual: float
    recent: float


class RiskForecaster:
    """For one window. Each forecast then costs one product of the weights with it.

    `model` was estimated on `returns`; without one they must have no gaps. Riskless assets count as cash.
    """

    def __init__(self, returns: Matrix, model: CheckedEstimate | None) -> None:
        self._risky: Mask | None
        if model is None:
            risky = ~riskless_assets(returns)
            self._risky, self._history = (None, returns) if risky.all() else (risky, returns[:, risky])
        else:
            self._risky = model.risky
            self._history = returns if model.filled_returns is None else model.filled_returns
        days = len(self._history)
        self._followed = 1.0 if model is None else 1 - model.shrinkage
        self._effective_days = days if model is None else min(model.effective_days, days)
        self._usual, self._recent = decaying_weights(days, _USUAL), decaying_weights(days, _RECENT)
        self._market, self._own_variances, self._turbulence = _market_and_rest(self._history)
        squares = self._turbulence**2
        self._turbulence_now = float(self._recent @ squares / (self._usual @ squares))
        # Among a few assets some days have hardly any turbulence, and dividing by it would make outliers.
        self._scale = (
            self._turbulence + self._turbulence.mean() * (2 / max(self._history.shape[1] - 1, 1)) ** 3
        )
        months = np.log(_monthly_means(self._turbulence))
        change = float(months.var()) if len(months) else 0.0
        self._changeability = change / (change + _CHANGEABLE**2)

    def risk(self, weights: Vector, *, horizon_days: int, fitted: bool) -> float:
        """Annualised, over the next `horizon_days`; continuous, and in proportion to the size of the weights.

        `fitted` says that the weights were chosen for their low risk in this window.
        """
        weights = weights if self._risky is None else weights[self._risky]
        gross = float(np.abs(weights).sum())
        if gross == 0:
            return 0.0
        weights = weights / gross
        positions = 1 / float(weights @ weights)
        # 0 for a hedged book, and near 1 once the net exposure is that of a few equal positions.
        net = abs(float(weights.sum()))
        invested = 1 - 1 / (1 + positions * net**2)
        market, rest = self._split(self._history @ weights)
        # An invested portfolio earns a steady return without any theme.
        own = self._own_part(rest - max(invested, net) * rest.mean(), positions, horizon_days)
        raised = 1 + self._hidden_variance(weights, own.usual, positions, invested) / own.usual * fitted
        usual = math.sqrt(market.usual + raised * own.usual)
        recent = math.sqrt(market.recent + raised * own.recent)
        return (
            gross * _TYPICAL_SHARE * annual_risk((usual + (recent - usual) / (1 + horizon_days / 100)) ** 2)
        )

    def _split(self, record: Vector) -> tuple[_Variances, Vector]:
        """The variance that the market gives it, and the returns that are left."""
        market, days = self._market, len(record) - 1
        moves, changes = market[1:] - market[:-1], record[1:] - record[:-1]
        usual = decaying_weights(days, _USUAL) * moves
        lately = usual + decaying_weights(days, _RECENT_BETA) * moves
        beta, recent_beta = (
            float(each @ changes) / (float(each @ moves) + _TINY) for each in (usual, lately)
        )
        variances = beta**2 * (self._usual @ market**2), recent_beta**2 * (self._recent @ market**2)
        return _Variances(*map(float, variances)), record - beta * market

    def _own_part(self, rest: Vector, positions: float, horizon_days: int) -> _Variances:
        turbulence, days = self._scale, len(rest) - 1
        usual_weights, scaled = decaying_weights(days, _USUAL), rest / turbulence
        changes = np.abs(scaled[1:] - scaled[:-1]) * math.sqrt(0.5)
        # Many positions jump together only if they were picked for it. A few may each jump on their own.
        outlier = _OUTLIER * (1 + 4 / positions)
        limit = outlier * (usual_weights @ np.minimum(changes, outlier * (usual_weights @ changes)))
        squares = (np.minimum(changes, limit) * turbulence[1:]) ** 2
        usual = float(usual_weights @ squares) + _TINY
        own_turbulence = float(decaying_weights(days, _RECENT) @ squares) / usual
        # Tickers that moved together go on doing so: for months after a drift, and for days after a burst.
        drift = _drift(np.maximum(np.minimum(scaled, limit), -limit) * turbulence) / usual
        burst = float(decaying_weights(days + 1, _BURST) @ rest**2) / (usual * self._turbulence_now) - 1
        # Prices that bounce, as a hedged pair of funds does, change by more than they move.
        usual = min(usual, _MOST_BOUNCE * float(self._usual @ rest**2) + _TINY)
        usual *= self._with_theme(_THEME_PER_DRIFT * drift)
        recent = usual * self._with_theme(_THEME_PER_BURST * burst / (_BURST + horizon_days))
        if_many = self._turbulence_now**_UNIVERSES_SAY * own_turbulence**_OWN_SAY
        if_few, few = own_turbulence**_OWN_SAY_IF_FEW, _fewness(positions)
        return _Variances(usual, recent * if_many ** (1 - few) * if_few**few)

    def _with_theme(self, share: float) -> float:
        """As a multiple of the variance. In a market that never changes, a common move was only luck."""
        share = self._changeability * max(share, 0.0)
        return 1 + share / (1 + share / _MOST_THEME)

    def _hidden_variance(self, weights: Vector, variance: float, positions: float, invested: float) -> float:
        """What the fit hides. Hedges can at worst fail, which caps it near the positions' own variance."""
        # Positions count for more as they were picked from many, and for less as the estimator shrinks.
        leaning = self._followed**2 + _LEAST_LEANING * invested
        freedom = 1 + leaning * positions * math.log1p(len(weights) / positions)
        # Days of little weight add little precision, but do put off the point where the fit is perfect.
        slack = 1 - freedom / math.sqrt(self._effective_days * len(self._history))
        # An estimator that forgets faster than the record leaves older days unfitted, and those hide nothing.
        days = max(self._effective_days, (self._effective_days + 1 / float(self._usual @ self._usual)) / 2)
        by_theory = (_HIDDEN + _HIDDEN_IF_INVESTED * invested) * freedom / days * variance
        # A few positions are picked more for what they are than for their luck.
        by_theory *= 1 - _fewness(positions) / 2
        apart = float(weights**2 @ self._own_variances)
        ceiling = _MOST_HIDDEN * apart**2 / (apart + variance)
        return by_theory * ceiling / (by_theory + max(slack, 0.0) * ceiling)


def forecast_risk(
    weights: Vector, returns: Matrix, model: CheckedEstimate | None, *, horizon_days: int, fitted: bool
) -> float:
    return RiskForecaster(returns, model).risk(weights, horizon_days=horizon_days, fitted=fitted)


def _market_and_rest(returns: Matrix) -> tuple[Vector, Vector, Vector]:
    """The market, each asset's variance apart from it, and each day's turbulence: the mean size of the rest.

    Every asset has the same say in both, whatever its volatility.
    """
    days, assets = returns.shape
    means = np.full(days, 1 / days) @ returns
    variances = np.maximum(np.einsum("ti,ti->i", returns, returns) / days - means**2, 1e-24)
    market = returns @ variances**-0.5 - means @ variances**-0.5
    market /= max(math.sqrt(market @ market / days), 1e-9)
    betas = market @ returns / days
    own_variances = np.maximum(variances - betas**2, 1e-6 * variances)
    factors, loadings = np.array([np.ones(days), market]).T, np.array([means, betas])
    turbulence, shares = np.empty(days), own_variances**-0.5 / max(assets, 1)
    # A few rows at a time stay in the processor's cache.
    step = max(_BLOCK_CELLS // max(assets, 1), 1)
    for rows in (slice(start, start + step) for start in range(0, days, step)):
        rest = factors[rows] @ loadings
        rest -= returns[rows]
        turbulence[rows] = np.abs(rest, out=rest) @ shares
    return market, own_variances, turbulence + 1e-3


def _fewness(positions: float) -> float:
    """Near 1 for two or three positions, and near 0 from ten."""
    return 1 / (1 + (positions / _FEW_POSITIONS) ** 4)


def _drift(record: Vector) -> float:
    """The square of the daily mean that lasts from one month to the next."""
    months = _monthly_means(record)
    if len(months) < 2:
        return 0.0
    return float(decaying_weights(len(months) - 1, _USUAL / _MONTH) @ (months[1:] * months[:-1]))


def _monthly_means(daily: Vector) -> Vector:
    """Of whole months, counted back from the last day."""
    return daily[len(daily) % _MONTH :].reshape(-1, _MONTH) @ np.full(_MONTH, 1 / _MONTH)
