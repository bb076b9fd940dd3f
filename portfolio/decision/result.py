"""A decision: plain arrays for the backtest, labelled on demand for people."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from portfolio.accounting.ledger import Rates, Trade
from portfolio.allocation import Allocation
from portfolio.covariance import market_betas
from portfolio.decision.evidence import Evidence
from portfolio.market.eligibility import Eligibility
from portfolio.units import Indices, Mask, Matrix, Vector, annual_risk


@dataclass(frozen=True, repr=False, eq=False)
class Decision:
    """`current`, `targets` and `kept_mask` span the history's columns; the risk model has `columns`."""

    evidence: Evidence
    day: int
    window: int
    eligibility: Eligibility
    columns: Indices
    current: Vector
    targets: Vector
    kept_mask: Mask
    allocation: Allocation
    model_notes: tuple[str, ...]
    variance_contributions: Vector
    forecast_risk: float
    turnover: float
    first_purchase: bool

    @property
    def as_of(self) -> date:
        return self.evidence.history.days[self.day].date()

    @cached_property
    def weights(self) -> pd.Series:
        """Targets of the eligible tickers, zeros too, and of the kept positions."""
        listed = self.eligibility.free | self.kept_mask
        return pd.Series(self.targets[listed], index=self._tickers[listed], name="weight")

    @cached_property
    def excluded(self) -> dict[str, str]:
        """Why each ticker of the universe, or former holding, gets no weight."""
        of_interest = self.evidence.universe | (self.current != 0)
        return self._reasons(of_interest & ~self.eligibility.free & ~self.kept_mask)

    @property
    def kept(self) -> dict[str, str]:
        """Why each of these positions stays at its drifted weight."""
        return self._reasons(self.kept_mask)

    @property
    def exits(self) -> dict[str, str]:
        """Positions with no live price, which leave at their last good one."""
        return self._reasons(self._exit_mask)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.model_notes + self.allocation.notes

    @property
    def predicted_risk(self) -> float:
        """√(252·w'Σw) in sample, as the papers predict it. `forecast_risk` allows for its optimism."""
        return annual_risk(float(self.variance_contributions.sum()))

    @property
    def risk_shares(self) -> pd.Series:
        """Each ticker's share wᵢ(Σw)ᵢ / w'Σw of the variance."""
        total = self.variance_contributions.sum()
        shares = self.variance_contributions / total if total > 0 else np.zeros(len(self.columns))
        return pd.Series(shares, index=self._tickers[self.columns], name="risk_share")

    @property
    def window_returns(self) -> Matrix:
        """The returns that the risk model saw, by `columns`."""
        return self.evidence.history.window(self.day, self.window).take(self.columns, axis=1)

    @cached_property
    def betas(self) -> pd.Series:
        slopes = market_betas(self.window_returns, self.evidence.market_window(self.day, self.window))
        return pd.Series(slopes, index=self._tickers[self.columns], name="beta")

    @property
    def beta(self) -> float:
        return float(self.betas.to_numpy() @ self.targets[self.columns])

    def trade(self, execution_lag: int, rates: Rates) -> Trade:
        return Trade(self.day + execution_lag, self.targets, rates, self.kept_mask, self._exit_mask)

    def __repr__(self) -> str:
        return (
            f"Decision(as_of={self.as_of}, positions={np.count_nonzero(self.targets)}, "
            f"excluded={len(self.excluded)}, forecast_risk={self.forecast_risk:.4f}, "
            f"turnover={self.turnover:.4f})"
        )

    @property
    def _exit_mask(self) -> Mask:
        return self.eligibility.dead & (self.current != 0)

    @property
    def _tickers(self) -> pd.Index:
        return pd.Index(self.evidence.history.tickers, name="ticker")

    def _reasons(self, which: Mask) -> dict[str, str]:
        tickers = self.evidence.history.tickers
        return {tickers[column]: self.eligibility.reason(column) for column in np.flatnonzero(which).tolist()}
