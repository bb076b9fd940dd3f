"""A decision: plain arrays for the backtest, labelled on demand for people."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from portfolio.accounting.ledger import Rates, Trade
from portfolio.allocation import Allocation
from portfolio.allocation.returns.forecast import ReturnsForecast, WeighedView
from portfolio.covariance import market_betas
from portfolio.covariance.factors.named import FactorModel
from portfolio.covariance.misfit import misfit_notes
from portfolio.decision.display import Displayable
from portfolio.decision.exposures import exposure_notes, exposures_of
from portfolio.decision.fitting import Fit, Fitter
from portfolio.decision.modelling import InSample, measured_part
from portfolio.decision.trading import ExpectedCosts, Trading
from portfolio.market.benchmark import active_share
from portfolio.market.data import MarketData
from portfolio.market.doubt import Doubt
from portfolio.market.eligibility import Eligibility
from portfolio.settings.strategy import Strategy
from portfolio.units import Indices, Mask, Matrix, Vector, annual_risk
from portfolio.user_code import CodeVersion, versions_of
from portfolio.wording import first_few


@dataclass(frozen=True, repr=False, eq=False)
class Decision(Displayable):
    """Target weights for one day, and what they rest on.

    turnover: One-way, from the weights held, as a fraction of the portfolio.
    forecast_tracking_error: Yearly, against the benchmark. It is None without one.
    doubts: The unconfirmed evidence that it rests on, for which the job would hold it.
    """

    market: MarketData
    day: int
    window: int
    eligibility: Eligibility
    columns: Indices  # Those of the history that the risk model has. Each vector spans them all.
    current: Vector
    targets: Vector
    kept_mask: Mask
    trading: Trading
    allocation: Allocation
    # Each of these two is a function if the weights did not need it, so nothing is fitted until it is read.
    in_sample: InSample | Callable[[], InSample]
    forecast: float | Callable[[], float]
    turnover: float
    first_purchase: bool
    strategy: Strategy
    expected: ReturnsForecast | None = None
    benchmark: Vector | None = None  # Its weights on the day.
    forecast_tracking_error: float | None = None
    doubts: list[Doubt] = field(default_factory=list)
    aim: Vector | None = None  # The targets that it would have had, if it stopped at the edge of the bands.

    @property
    def as_of(self) -> date:
        """The day whose close it was made on."""
        return self.market.history.days[self.day].date()

    @property
    def centre(self) -> Vector:
        """The weights that the bands lie around until the next decision."""
        return self.targets if self.aim is None else self.aim

    @property
    def listed_mask(self) -> Mask:
        # The columns of `weights`: every position, and every ticker that could have been one.
        return self.eligibility.free | self.kept_mask | self.trading.unwinding

    @cached_property
    def forecast_risk(self) -> float:
        """The yearly volatility to expect. It is NaN for given weights with too little history."""
        return self.forecast() if callable(self.forecast) else self.forecast

    @cached_property
    def measured(self) -> Indices:
        """The columns that the risk figures span. Given weights may hold others, which have no history."""
        if self.strategy.needs_history:
            return self.columns
        return measured_part(self.market, self.day, self.window, self.listed_mask, self.targets).nonzero()[0]

    @cached_property
    def weights(self) -> pd.Series:
        """The targets by ticker, as fractions: the eligible tickers, zeros too, and the kept positions."""
        listed = self.listed_mask
        return pd.Series(self.targets[listed], index=self._tickers[listed], name="weight")

    @property
    def expected_returns(self) -> pd.Series | None:
        """The yearly total returns that the weights were chosen on, if the objective uses any."""
        if self.expected is None:
            return None
        yearly = self.expected.daily * self.market.year_days
        return pd.Series(yearly, index=self._tickers[self.columns], name="expected_return")

    @cached_property
    def exposures(self) -> pd.Series:
        """Σ weight · characteristic, for the market, each group and style, and those that the user gave."""
        totals = {}
        if len(self.measured):
            view = self._fit().view
            totals = exposures_of(view, self.targets[view.columns])
        return pd.Series(totals, dtype=float, name="exposure").rename_axis("factor")

    @cached_property
    def factor_model(self) -> FactorModel | None:
        """The risk model by name, if it has named factors. It is fitted again when first read."""
        if not len(self.measured):
            return None
        fit = self._fit()
        factors = fit.estimate.factors
        return None if factors is None else factors.labelled(fit.view.tickers, fit.view.dates)

    @property
    def views(self) -> list[WeighedView]:
        """The views that were in force, and how each was weighed."""
        return [] if self.expected is None else list(self.expected.views)

    @property
    def benchmark_weights(self) -> pd.Series | None:
        """The benchmark's weights by member, as they had drifted to the day."""
        if self.benchmark is None:
            return None
        return pd.Series(self.benchmark, index=self._tickers, name="benchmark_weight")[self.benchmark > 0]

    @property
    def active_share(self) -> float | None:
        """Half the sum of the absolute differences from the benchmark's weights."""
        return None if self.benchmark is None else active_share(self.targets, self.benchmark)

    @cached_property
    def excluded(self) -> dict[str, str]:
        """Why each ticker of the universe, or former holding, gets no weight."""
        of_interest = self.market.universe | (self.current != 0)
        return self._reasons(of_interest & ~self.listed_mask)

    @property
    def kept(self) -> dict[str, str]:
        """Why each of these positions stays at its drifted weight."""
        return self._reasons(self.kept_mask)

    @property
    def unwinding(self) -> dict[str, str]:
        """Why each of these positions must go, though it is too large to be closed at once."""
        return self._reasons(self.trading.unwinding)

    @cached_property
    def expected_costs(self) -> ExpectedCosts:
        return self.trading.expected_costs(self.targets)

    @property
    def expected_cost(self) -> float:
        """The cost of its trades, as a fraction of the portfolio's value."""
        return self.expected_costs.spreads + self.expected_costs.impact

    @property
    def exits(self) -> dict[str, str]:
        """Positions with no live price, which leave at their last good one."""
        return self._reasons(self._exit_mask)

    @property
    def currency_exposure(self) -> dict[str, float]:
        """The net weight in each currency. Cash is in the base one."""
        return self.market.currency_exposure(self.targets)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know of how it was made, in sentences."""
        _, notes, variances = self._in_sample
        if variances is not None:
            tickers = self._tickers[self.measured].tolist()
            notes += misfit_notes(variances, self.window_returns, self.targets[self.measured], tickers)
        if len(self.measured) < len(self.columns):
            young = self.columns[~self.market.history.measurable(self.day, self.window)[self.columns]]
            outcome = "it is taken to be like the rest" if len(self.measured) else "there is no forecast"
            names = first_few(self._tickers[young].tolist())
            notes += (f"There is too little history to measure the risk of {names}, so {outcome}.",)
        return (*notes, *exposure_notes(self.market, self.day, self.strategy), *self.allocation.notes)

    @property
    def variance_contributions(self) -> Vector:
        return self._in_sample[0]

    @property
    def code(self) -> list[CodeVersion]:
        """The user's own code behind it."""
        return versions_of([*filter(None, [self.market.source_code]), *self.strategy.user_code])

    @property
    def predicted_risk(self) -> float:
        """√(days in a year · w'Σw) in sample, as the papers predict it. `forecast_risk` is more honest."""
        variance = float(self.variance_contributions.sum()) if len(self.measured) else np.nan
        return variance if np.isnan(variance) else annual_risk(variance, self.market.year_days)

    @property
    def risk_shares(self) -> pd.Series:
        """Each ticker's share wᵢ(Σw)ᵢ / w'Σw of the variance."""
        total = self.variance_contributions.sum()
        shares = self.variance_contributions / total if total > 0 else np.zeros(len(self.measured))
        return pd.Series(shares, index=self._tickers[self.measured], name="risk_share")

    @property
    def window_returns(self) -> Matrix:
        """The returns that the risk model saw, by `measured`."""
        return self.market.history.window(self.day, self.window).take(self.measured, axis=1)

    @cached_property
    def betas(self) -> pd.Series:
        """Each ticker's beta to the market."""
        slopes = np.empty(0)
        if len(self.measured):
            slopes = market_betas(self.window_returns, self.market.index_window(self.day, self.window))
        return pd.Series(slopes, index=self._tickers[self.measured], name="beta")

    @property
    def beta(self) -> float:
        """The targets' beta to the market."""
        return float(self.betas.to_numpy() @ self.targets[self.measured]) if len(self.measured) else np.nan

    def risk_figures(self, *names: str) -> dict[str, Any]:
        """As they are stored and exported, with None for one that is not known."""
        return {name: None if np.isnan(value := getattr(self, name)) else value for name in names}

    def trade(self) -> Trade:
        """At the close after the lag, or as soon after it as most of its targets have a good price."""
        day = self.market.first_priced_day(
            (self.targets != 0) & ~self.kept_mask, self.day + self.strategy.execution_lag
        )
        rates = Rates(self.trading.tariff, self.strategy.fixed_rate)
        return Trade(day, self.targets, rates, self.kept_mask, self._exit_mask)

    def __repr__(self) -> str:
        trading = "first_purchase=True" if self.first_purchase else f"turnover={self.turnover:.4f}"
        return (
            f"Decision(as_of={self.as_of}, positions={np.count_nonzero(self.targets)}, "
            f"excluded={len(self.excluded)}, forecast_risk={self.forecast_risk:.4f}, "
            f"{trading}{f', doubts={len(self.doubts)}' if self.doubts else ''})"
        )

    @cached_property
    def _in_sample(self) -> InSample:
        return self.in_sample() if callable(self.in_sample) else self.in_sample

    @property
    def _exit_mask(self) -> Mask:
        return self.eligibility.dead & (self.current != 0)

    @property
    def _tickers(self) -> pd.Index:
        return pd.Index(self.market.history.tickers, name="ticker")

    def _fit(self) -> Fit:
        among = np.isin(np.arange(len(self.targets)), self.measured)
        return Fitter(self.market).fit(self.day, self.window, among, self.strategy)

    def _reasons(self, which: Mask) -> dict[str, str]:
        tickers = self.market.history.tickers
        return {tickers[column]: self.eligibility.reason(column) for column in np.flatnonzero(which).tolist()}
