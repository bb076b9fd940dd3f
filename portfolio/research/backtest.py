"""A backtest and its result."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from portfolio.accounting.contributions import of_ledger
from portfolio.decision import Decision
from portfolio.decision.arguments.days import Day, parse_span
from portfolio.decision.display import Displayable
from portfolio.decision.doubts import Doubt, Reviewer
from portfolio.decision.given_weights import first_day_to_buy
from portfolio.decision.threads import threads_for
from portfolio.errors import InputError
from portfolio.market.data import MarketData
from portfolio.research import events
from portfolio.research.attribution import Attributable, Attribution, attribute, rows_between
from portfolio.research.export import Exportable
from portfolio.research.measures import market_bought_on
from portfolio.research.periods import AVERAGED, period_table
from portfolio.research.reliability import absolute_reliability, mean_of_known, relative_reliability
from portfolio.research.risk import Positions, Risk, risk_of, risk_settings_and_capital
from portfolio.research.signal_report import SignalReport, report_on_signals
from portfolio.research.summary import Summary, against_benchmark, performance, trading
from portfolio.research.walk import Walk, walk_together
from portfolio.settings.strategy import Strategy

_MOST_DOUBTS = 5


class Backtest(Exportable, Attributable, Displayable):
    """What the job would have done. Tables and measures are computed when first asked for.

    decisions: Every `Decision`, in order.
    """

    def __init__(self, walk: Walk) -> None:
        if walk.failure is not None:
            raise walk.failure
        self.walk = walk
        self.strategy = walk.strategy
        self.decisions: list[Decision] = walk.decisions
        self._history = walk.market.history
        opened = walk.ledger.opened
        if opened is None or opened >= walk.end:
            raise InputError(f"No decision took effect before the end. {walk.waits[-1].error}")
        self._opened = opened
        # The day of the first purchase is in the track record only if it cost something.
        self.rows = slice(opened + int(walk.ledger.costs[opened] == 0), walk.end + 1)

    @cached_property
    def weights(self) -> pd.DataFrame:
        """One row of targets for each decision date."""
        days = self._history.days[[decision.day for decision in self.decisions]]
        targets = np.array([decision.targets for decision in self.decisions])
        return pd.DataFrame(targets, index=days.rename("date"), columns=list(self._history.tickers))

    @cached_property
    def returns(self) -> pd.Series:
        """The daily returns, net of costs."""
        days = self._history.days[self.rows].rename("date")
        return pd.Series(self.walk.ledger.returns[self.rows], days, name="return")

    @cached_property
    def daily(self) -> pd.DataFrame:
        """Each day's net return, the market's, the costs paid, and exposures at the close."""
        ledger = self.walk.ledger
        columns = {
            "return": ledger.returns,
            "market_return": market_bought_on(self.walk.market.market_returns(), self._opened),
            "cost": ledger.costs,
            "gross_exposure": ledger.gross,
            "net_exposure": ledger.net,
        }
        if (benchmark := self.walk.market.benchmark) is not None:
            columns["benchmark_return"] = market_bought_on(benchmark.returns, self._opened)
        return pd.DataFrame({name: values[self.rows] for name, values in columns.items()}, self.returns.index)

    @cached_property
    def periods(self) -> pd.DataFrame:
        """One row a decision: its trigger, risks, turnover and diversification."""
        return period_table(self.walk)

    @cached_property
    def summary(self) -> Mapping[str, float]:
        """Every measure by name, such as `realized_risk`, `sharpe_ratio` and `turnover`."""
        ledger, decisions = self.walk.ledger, self.decisions
        returns = ledger.returns[self.rows]
        year_days = self.walk.market.year_days
        benchmark = None if self.walk.market.benchmark is None else self.daily["benchmark_return"].to_numpy()
        return Summary(
            {
                **performance(
                    returns,
                    lambda: self.daily["market_return"].to_numpy(),
                    self.risk_free_rate,
                    year_days,
                    benchmark,
                ),
                **({} if benchmark is None else against_benchmark(decisions)),
                **trading(decisions, ledger.costs[self.rows], year_days),
                "forecast_error": partial(self._against_realized, relative_reliability, "forecast_risk"),
                "absolute_reliability": partial(self._against_realized, absolute_reliability),
                "relative_reliability": partial(self._against_realized, relative_reliability),
                **{name: partial(self._average, name) for name in AVERAGED},
                "waits": lambda: len(self.walk.waits),
                "fallbacks": lambda: sum(bool(decision.allocation.fallbacks) for decision in decisions),
            }
        )

    @property
    def risk_free_rate(self) -> float:
        """The yearly rate that cash earned, on average."""
        market = self.walk.market
        if market.cash is None:
            return self.strategy.fixed_rate
        return market.year_days * float(market.cash.earned[self.rows].mean())

    def attribution_report(
        self, start: Day | None = None, end: Day | None = None, by: Sequence[str] | None = None
    ) -> Attribution:
        rows = rows_between(self._history.days, self.rows, *parse_span(start, end))
        return attribute(of_ledger(self.walk.ledger, self.walk.market, rows, self._opened), by)

    def risk(
        self,
        *,
        shocks: Mapping[str, Any] | None = None,
        capital: float | None = None,
        simulated: bool = False,
    ) -> Risk:
        """What the positions of the last day can lose. `simulated` prices hold no crisis to replay."""
        walk = self.walk
        settings, capital = risk_settings_and_capital(self.strategy, shocks, capital)
        positions = Positions(walk.market, walk.end, self.strategy, walk.ledger.weights, value=capital)
        return risk_of(positions, settings, None if simulated else walk.market, "positions")

    @property
    def has_signals(self) -> bool:
        return self.walk.market.references.signals is not None

    @cached_property
    def signals(self) -> SignalReport:
        """How well each signal foretold returns, from the first decision on."""
        return report_on_signals(self.walk.market, self.strategy, self.decisions[0].day, self.walk.end)

    @cached_property
    def exclusions(self) -> pd.DataFrame:
        """The tickers that decisions left out, and why."""
        return events.exclusions(self.decisions)

    @cached_property
    def exits(self) -> pd.DataFrame:
        """The positions that left at their last good price."""
        return events.exits(self.decisions)

    @cached_property
    def waits(self) -> pd.DataFrame:
        """The days on which a due rebalance failed, so that the old targets stood."""
        return events.waits(self.walk)

    @cached_property
    def notes(self) -> pd.DataFrame:
        """The decisions' notes."""
        return events.notes(self.decisions)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What the screen found in the prices."""
        return events.findings(self.walk)

    @cached_property
    def doubts_by_decision(self) -> list[tuple[Decision, list[Doubt]]]:
        """The decisions that the job would have held for a person. Here each was traded as if approved."""
        reviewer = Reviewer(self.walk.market, self._opened)
        with threads_for(len(self._history.tickers)):
            return [
                (decision, doubts) for decision in self.decisions if (doubts := reviewer.review(decision))
            ]

    @cached_property
    def doubts(self) -> pd.DataFrame:
        """The doubts for which the job would have held a decision for a person."""
        return events.doubts(self.doubts_by_decision)

    @property
    def fallbacks(self) -> dict[str, int]:
        """How many decisions used each fallback."""
        return events.fallbacks(self.decisions)

    @property
    def warnings(self) -> list[str]:
        """Where the result is not of the strategy as it was set."""
        return events.setbacks(self.walk, self._doubt_warnings())

    def facts(self) -> dict[str, Any]:
        return {
            "start": self.decisions[0].as_of,
            "end": self.returns.index[-1],
            "warnings": self.warnings,
            "doubts": [vars(doubt) for _, doubts in self.doubts_by_decision for doubt in doubts],
            "summary": self.summary,
            "fallbacks": self.fallbacks,
            "code": [vars(each) for each in self.decisions[0].code],
            "weights": [
                {"as_of": day, "weights": self._history.as_positions(decision.targets)}
                for day, decision in zip(self.weights.index, self.decisions, strict=True)
            ],
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("periods", "daily", "weights", "doubts", "waits", "exclusions", "exits", "notes", "findings")
        summary = pd.DataFrame(self.summary.items(), columns=["measure", "value"])
        signals = self.signals.tables() if self.has_signals else {}
        return {"summary": summary, **{name: getattr(self, name) for name in names}, **signals}

    def __repr__(self) -> str:
        shown = ("decisions", "waits", "realized_risk", "forecast_risk", "turnover")
        return f"Backtest({', '.join(f'{name}={self.summary[name]:.5g}' for name in shown)})"

    def _doubt_warnings(self) -> list[str]:
        held = self.doubts_by_decision
        if not held:
            return []
        details = [doubt.detail for _, doubts in held for doubt in doubts]
        more = f" The table of doubts has {len(details) - _MOST_DOUBTS} more." * (len(details) > _MOST_DOUBTS)
        return [
            f"The job would have held {len(held)} of {len(self.decisions)} decisions for a person; here they "
            f"were traded. {' '.join(details[:_MOST_DOUBTS])}{more}"
        ]

    def _average(self, column: str) -> float:
        return mean_of_known(self.periods[column].to_numpy(float))

    def _against_realized(self, measure: Callable[..., float], column: str = "predicted_risk") -> float:
        return measure(self.periods[column].to_numpy(), self.periods["realized_risk"].to_numpy())


def run_backtest(
    market: MarketData,
    strategy: Strategy,
    start: pd.Timestamp | None = None,
    end: pd.Timestamp | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Backtest:
    walk = Walk(market, strategy, *backtest_rows(market, strategy, start, end))
    walk_together([walk], on_progress)
    return Backtest(walk)


def backtest_rows(
    market: MarketData, strategy: Strategy, start: pd.Timestamp | None, end: pd.Timestamp | None
) -> tuple[int, int]:
    """The rows of the first decision and of the last day.

    Without `start`, the first decision waits for a full window, or for up to a year of history where the
    default window is longer than half of the prices. With it, only for the least history that will do.
    Given weights need none.
    """
    days = market.history.days
    last = len(days) - 1 if end is None else int(days.searchsorted(end, side="right")) - 1
    if not strategy.needs_history:
        first = 0 if start is None else int(days.searchsorted(start))
    elif start is not None:
        first = max(int(days.searchsorted(start)), strategy.returns_needed(0))
    elif "window" in strategy.model_fields_set or strategy.window <= len(days) // 2:
        first = strategy.window
    else:
        first = strategy.returns_needed(len(days) // 2)
    if strategy.policy.method.is_given:
        first = max(first, first_day_to_buy(market, all_listed=start is None))
    if last < first + strategy.execution_lag + 2:
        span = f"The prices run from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d} ({len(days)} days)"
        if start is None:
            raise InputError(f"{span}, which leaves nothing to test after the first {first} days of history.")
        raise InputError(f"{span}, which leaves nothing to test between the start and the end.")
    market.require_daily_prices(first - strategy.window_on(first), last)
    return first, last
