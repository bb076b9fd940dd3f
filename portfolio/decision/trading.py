"""What the market's depth and a strategy's costs mean for one decision."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from portfolio.allocation import Allocation, Universe
from portfolio.allocation.check import TOLERANCE
from portfolio.allocation.costs import Tariff, WeighedCosts
from portfolio.allocation.result import LIMITS_DEFERRED, TRADES_SPREAD
from portfolio.errors import DataError, InputError, RebalancerError
from portfolio.market.data import MarketData
from portfolio.market.eligibility import Eligibility, Standing
from portfolio.market.liquidity import VOLUME_DAYS, mean_traded_values
from portfolio.market.references.exposures import stopped_notes
from portfolio.market.references.trading_terms import BorrowingFees, Spreads
from portfolio.market.view import MarketView
from portfolio.settings.strategy import Strategy
from portfolio.units import Mask, Vector
from portfolio.wording import first_few

# However slow the forecast, changing risks and hedges turn a position over within about a quarter.
_LEAST_HOLDING_DAYS, _MOST_HOLDING_DAYS = 21, 63
# Forecasts more alike than this have not been updated in between.
_UNCHANGED = 0.995
_FEW_DATES = 12


@dataclass(frozen=True)
class ExpectedCosts:
    """Fractions of the portfolio's value. `spreads` and `impact` are paid once, and `borrowing` a year.

    largest_volume_share: of any trade in a day's volume, if `capital` is known.
    holding_days: over which the optimiser weighed what is paid once, if it did.
    """

    spreads: float
    impact: float
    borrowing: float
    largest_volume_share: float | None
    holding_days: float | None


class Trading:
    """Arrays span the history's columns.

    start: the weights held, after as much of each position that must go as can be sold at once.
    unwinding: those of which some is then left.
    """

    def __init__(
        self, market: MarketData, day: int, strategy: Strategy, eligibility: Eligibility, current: Vector
    ) -> None:
        self._market, self._day, self._strategy, self._eligibility = market, day, strategy, eligibility
        self._current, cost = current, strategy.policy.cost
        self.day_volumes = None if cost.capital is None else self._require_volumes() / cost.capital
        self.tariff: Tariff = cost.on(market.history, day, market.references, market.year_days)
        self.start = current
        self.holding_days: float | None = None
        self.unwinding = np.zeros(len(current), dtype=bool)
        if cap := strategy.policy.trade_cap:
            most = cap.largest_trades(self.day_volumes)
            leaving = ~(eligibility.free | eligibility.untradable | eligibility.dead)
            self.unwinding = leaving & (np.abs(current) > most)
            self.start = np.where(self.unwinding, current - np.sign(current) * most, current)

    def shown_to_the_optimiser(self, universe: Universe) -> Universe:
        """`universe` with volumes, and with costs if they are to be weighed."""
        assert universe.view is not None
        columns, policy = universe.view.columns, self._strategy.policy
        parts: dict[str, Any] = {} if self.day_volumes is None else {"day_volumes": self.day_volumes[columns]}
        if policy.weighs_costs(self._market.references.tables):
            days = self.holding_days = policy.cost.holding_period or self._life_of_forecasts(universe)
            parts["costs"] = WeighedCosts(self.tariff.of(columns), days)
        return replace(universe, **parts) if parts else universe

    def expected_costs(self, targets: Vector) -> ExpectedCosts:
        sizes, tariff, largest = np.abs(targets - self._current), self.tariff, None
        if self.day_volumes is not None:
            # A position without a live price leaves by no order.
            known = (self.day_volumes > 0) & ~self._eligibility.dead
            largest = float((sizes[known] / self.day_volumes[known]).max(initial=0.0))
        borrowing = float((tariff.daily_fees * np.maximum(-targets, 0.0)).sum()) * self._market.year_days
        return ExpectedCosts(
            tariff.spread_charge(sizes), tariff.impact_charge(sizes), borrowing, largest, self.holding_days
        )

    def annotated(self, allocation: Allocation, targets: Vector) -> Allocation:
        """With a word on the positions that are still on their way, and on rates that had to be assumed."""
        if self._strategy.policy.trade_cap and (causes := list(self._unfinished(allocation, targets))):
            allocation = allocation.falling_back(
                TRADES_SPREAD,
                "max_trade_volume_share leaves part of these trades to later rebalances: "
                f"{first_few(causes)}.",
            )
        if LIMITS_DEFERRED in allocation.fallbacks:
            wholes = (each for each in allocation.measures if not isinstance(each.value, np.ndarray))
            unmet = (each.in_words((), 4) for each in wholes if each.excess() > TOLERANCE)
            allocation = allocation.noting(*(f"Meanwhile, {words}." for words in unmet))
        return allocation.noting(*self._assumed_rates(targets))

    def _unfinished(self, allocation: Allocation, targets: Vector) -> Iterator[str]:
        for column in self.unwinding.nonzero()[0].tolist():
            ticker = self._market.history.tickers[column]
            yield f"{ticker} ({targets[column]:.2%} is left; {self._eligibility.reason(column)})"
        for measure in allocation.measures:
            if isinstance(measure.value, np.ndarray):
                for index in measure.outside(TOLERANCE).nonzero()[0].tolist():
                    weight = allocation.weights[index]
                    yield f"{allocation.limits.tickers[index]} (at {weight:.2%}, outside {measure.limit})"

    def _assumed_rates(self, targets: Vector) -> Iterator[str]:
        for key, kind, paying in (
            ("cost_bps", Spreads, targets != self._current),
            ("borrow_bps", BorrowingFees, targets < 0),
        ):
            if self._market.references.get(key):
                yield from self._unlisted(key, "rate", "its highest applies", paying)
            elif isinstance(rate := getattr(self._strategy, key), float) and 0 < rate < kind.least:
                yield f"{key} of {rate:g} is in basis points, and so next to nothing. Write 0.25% as 25."
        if self._market.references.get("shortable"):
            yield from self._unlisted("shortable", "entry", "they cannot be sold short", targets < 0)
        for key in ("cost_bps", "borrow_bps", "shortable"):
            table = self._market.references.get(key)
            # A few dates are a log of changes, which may rightly fall silent.
            if table and len(table.dates) > _FEW_DATES:
                yield from stopped_notes(table, self._market.history.days[self._day])

    def _unlisted(self, key: str, entry: str, otherwise: str, paying: Mask) -> Iterator[str]:
        """A file may list tickers outside the universe, so a misspelt one shows only as one that it lacks."""
        table, tickers = self._market.references.get(key), self._market.history.tickers
        if table.has_default and isinstance(getattr(self._strategy, key), Mapping):
            # The names of a table that was typed in have been checked.
            return
        if names := table.unlisted(list(compress(tickers, (paying | self._eligibility.free).tolist()))):
            outcome = "its default applies" if table.has_default else otherwise
            yield f"{key} has no {entry} for {first_few(names)}, so {outcome}."

    def _require_volumes(self) -> Vector:
        history, eligibility = self._market.history, self._eligibility
        if history.traded_value is None:
            raise InputError("capital needs volumes: use price files that have them, or set `volume`.")
        values = mean_traded_values(history, self._day)
        lacking = eligibility.free & (values == 0)
        if 2 * np.count_nonzero(lacking) > np.count_nonzero(eligibility.free):
            names = first_few([history.tickers[column] for column in lacking.nonzero()[0]], 3)
            raise DataError(
                f"Most tickers have no volume in the {VOLUME_DAYS} days to "
                f"{history.days[self._day]:%Y-%m-%d} ({names}), so nothing tells what can be traded. "
                "Supply the volumes, or remove capital."
            )
        eligibility.demote(lacking, Standing.NO_VOLUME)
        return values

    def _life_of_forecasts(self, universe: Universe) -> float:
        """If a share ρ of the forecasts outlasts each month, a position is held for 1 / (1 - ρ) months."""
        least = max(self._strategy.holding_days, _LEAST_HOLDING_DAYS)
        if universe.expected is None:
            # A fund that only follows a benchmark has no forecast to fade.
            return max(least, self._market.year_days)
        most = max(least, _MOST_HOLDING_DAYS)
        for lag in range(least, most, least):
            likeness = self._likeness_to_forecasts_before(universe, lag)
            if np.isnan(likeness):
                break
            if likeness < _UNCHANGED:
                return min(lag / (1 - max(likeness, 0.0)), most)
        return most

    def _likeness_to_forecasts_before(self, universe: Universe, lag: int) -> float:
        """Their correlation with those of `lag` days ago, from within today's window; NaN if unknown."""
        assert universe.view is not None
        strategy, kind = self._strategy, self._strategy.policy.expected_returns
        window = strategy.window_on(self._day) - lag
        if kind.needs or window < lag:
            return np.nan
        among = np.zeros(len(self._current), dtype=bool)
        among[universe.view.columns] = True
        view = MarketView(self._market, self._day - lag, window, among, strategy.signal_max_age)
        # A ticker may have had no returns or no signal then.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            try:
                earlier = kind.forecast(Universe(tickers=view.tickers, view=view)).daily
            except RebalancerError:
                return np.nan
            known = np.isfinite(earlier) & (earlier != 0)
            if np.count_nonzero(known) < max(3, len(known) / 2):
                return np.nan
            return float(np.corrcoef(earlier[known], universe.excess_returns[known])[0, 1])
