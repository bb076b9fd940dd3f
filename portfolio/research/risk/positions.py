"""The positions of one day, with the window and the models that all their risk figures share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from portfolio.covariance.factors.named import NamedFactors
from portfolio.covariance.factors.regression import RollingRegressions
from portfolio.covariance.factors.source import factors_of
from portfolio.covariance.gaps import equal_weighted_market
from portfolio.covariance.sample import decaying_weights
from portfolio.decision.fitting import Fit, Fitter
from portfolio.errors import DataError
from portfolio.market.data import MarketData
from portfolio.settings.strategy import Strategy
from portfolio.units import Indices, Mask, Matrix, Vector
from portfolio.wording import first_few

_MOST_UNMEASURED = 0.25
_RATE_HALF_LIFE = 120
_SHARE_VOLATILITY = 0.1
FEWEST_DAYS = 20


@dataclass(frozen=True, eq=False)
class Positions:
    """`weights` span the market's columns, at the close of row `day`.

    chosen: the strategy made them, so that the forecast allows for its fit to the past as a decision's does.
    foreign_cash: weights by currency. value: of the whole, in the base currency.
    """

    market: MarketData
    day: int
    strategy: Strategy
    weights: Vector
    chosen: bool = True
    foreign_cash: Mapping[str, float] = field(default_factory=dict)
    value: float | None = None

    @cached_property
    def held(self) -> Indices:
        return np.flatnonzero(self.weights)

    @cached_property
    def measured(self) -> Mask:
        """What is held and has enough returns, with what a decision would choose from."""
        history, window = self.market.history, self.strategy.window_on(self.day)
        self.market.require_daily_prices(self.day - window, self.day)
        among, sizes = self.weights != 0, np.abs(self.weights)
        if not (self.chosen and self.strategy.policy.method.is_given and among.any()):
            is_old = history.counts(self.day, window) >= self.strategy.returns_needed(window)
            among |= self.market.eligibility(self.day).free & is_old
        among &= history.measurable(self.day, window)
        if not among.any() or sizes[~among].sum() > _MOST_UNMEASURED * sizes.sum():
            names = first_few(compress(history.tickers, (sizes > 0) & ~among)) or "any ticker"
            raise DataError(
                f"There are under {FEWEST_DAYS} daily returns of {names} up to "
                f"{history.days[self.day]:%Y-%m-%d}, which is too few to measure risk by. Add earlier prices."
            )
        return among

    @cached_property
    def unmeasured(self) -> Vector:
        """The share of the gross weight in each position with too few returns. It counts as the rest do."""
        sizes = np.abs(self.weights)
        return sizes * ~self.measured / (sizes.sum() or 1.0)

    @cached_property
    def fit(self) -> Fit:
        return Fitter(self.market).fit(
            self.day, self.strategy.window_on(self.day), self.measured, self.strategy
        )

    @cached_property
    def factors(self) -> NamedFactors:
        """The factor model of the measured columns, whichever the estimator."""
        view = self.fit.view
        return factors_of(view, len(view.returns), RollingRegressions(), view.tickers)

    @cached_property
    def window(self) -> Matrix:
        """The returns of all columns, with NaN for gaps."""
        return self.fit.view.of_all_tickers.returns

    @cached_property
    def shares(self) -> Mask:
        """The universe's tickers that move as much as shares do, and not as bonds or bills."""
        variances = np.ma.masked_invalid(self.window).var(axis=0).filled(0.0)
        return self.market.universe & (variances * self.market.year_days >= _SHARE_VOLATILITY**2)

    @cached_property
    def market_returns(self) -> Vector:
        """Over the window: the index's, or without one the mean of the `shares`, if there are any."""
        if (index := self.fit.view.market_returns) is not None:
            return index
        return equal_weighted_market(self.window[:, self._market_members])

    @property
    def market_name(self) -> str:
        if self.market.index is not None:
            return self.market.index.tickers[0]
        names = list(compress(self.market.history.tickers, self._market_members))
        return first_few(names, 3) + ", equally weighted" * (len(names) > 1)

    @property
    def _market_members(self) -> Mask:
        return self.shares if self.shares.any() else self.measured

    def rate_returns(self, currency: str) -> Vector:
        """The daily changes of its exchange rate, over the window."""
        prices = self.market.conversion.prices[currency][self.day - len(self.window) : self.day + 1]
        return prices[1:] / prices[:-1] - 1

    @cached_property
    def record(self) -> Vector:
        """What these weights would have returned on each day of the window."""
        record = self._of_positions + sum(self._of_cash.values())
        return record[np.flatnonzero(record)[0] :] if record.any() else record

    @cached_property
    def cash_variances(self) -> dict[str, float]:
        """What each foreign balance adds to the yearly variance, as far as it moves with the rest too."""
        recent = decaying_weights(len(self.window), _RATE_HALF_LIFE) * self.market.year_days
        others = sum(self._of_cash.values()) + 2 * self._of_positions
        return {code: float(recent @ (own * others)) for code, own in self._of_cash.items()}

    def forecast(self, horizon_days: int) -> float:
        """Yearly, and foreign cash included."""
        variance = self.forecast_of_positions(horizon_days) ** 2 + sum(self.cash_variances.values())
        return float(max(variance, 0.0) ** 0.5)

    def forecast_of_positions(self, horizon_days: int) -> float:
        policy = self.strategy.policy
        fitted = self.chosen and policy.method.fits_the_past
        modelled = self.chosen and policy.is_modelled
        weights = self.weights[self.measured]
        risk = self.fit.forecast(weights, modelled=modelled, horizon_days=horizon_days, fitted=fitted)
        return float(risk / (1 - self.unmeasured.sum()))

    def held_slopes(self, drivers: Matrix) -> Matrix:
        """The slopes of the positions. One that is too new to tell moves as the others do on average."""
        slopes = slopes_on(drivers, self.window[:, self.held])
        new = np.isnan(slopes[:, 0])
        if new.any() and new.all():
            raise DataError(f"They share under {FEWEST_DAYS} days of returns with the positions.")
        if new.any():
            slopes[new] = slopes[~new].mean(axis=0)
        return slopes

    def named(self, of_the_held: Vector, of_cash: Mapping[str, float]) -> dict[str, float]:
        """Contributions by ticker, worst first."""
        tickers = [self.market.history.tickers[column] for column in self.held.tolist()]
        pairs = [*zip(tickers, of_the_held.tolist(), strict=True)]
        pairs += [(cash_name(code), gain) for code, gain in of_cash.items()]
        return dict(sorted(pairs, key=lambda pair: pair[1]))

    @cached_property
    def _of_positions(self) -> Vector:
        returns = self.window[:, self.held]
        if (gaps := np.isnan(returns)).any():
            market = np.nan_to_num(self.market_returns)[:, None]
            returns = np.where(gaps, market * self.held_slopes(market).T, returns)
        return returns @ self.weights[self.held]

    @cached_property
    def _of_cash(self) -> dict[str, Vector]:
        return {code: weight * self.rate_returns(code) for code, weight in self.foreign_cash.items()}


def slopes_on(drivers: Matrix, columns: Matrix) -> Matrix:
    """`columns` by `drivers`, both over the window: how each moved with them on the days that it has.

    Drivers that nearly always move together count as one. A column with too few days has NaN.
    """
    days = np.isfinite(drivers).all(axis=1)
    drivers, columns = drivers[days], columns[days]
    slopes = np.full((columns.shape[1], drivers.shape[1]), np.nan)
    known = np.isfinite(columns)
    whole = known.all(axis=0)
    for which in (np.flatnonzero(whole), *np.flatnonzero(~whole)[:, None]):
        if len(which) and np.count_nonzero(rows := known[:, which[0]]) >= FEWEST_DAYS:
            centred = drivers[rows] - drivers[rows].mean(axis=0)
            sizes = np.maximum(centred.std(axis=0), 1e-12)
            inverse = np.linalg.pinv(centred / sizes, rcond=0.1)
            slopes[which] = (inverse @ columns[np.ix_(rows, which)]).T / sizes
    return slopes


def cash_name(currency: str) -> str:
    return f"{currency} cash"
