"""Candidates ranked by one measure within each mandate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from portfolio.decision.display import Displayable
from portfolio.errors import InputError
from portfolio.research.backtest import Backtest, run_backtest
from portfolio.research.comparison.candidates import Candidate
from portfolio.research.comparison.plan import Outcome, Plan
from portfolio.research.comparison.recommendation import Recommendation, recommend
from portfolio.research.comparison.verdict import verdict
from portfolio.research.criteria import RISK
from portfolio.research.export import Exportable
from portfolio.research.significance import Gaps, block_risks, gaps_between, paired_p_value
from portfolio.validation import is_whole_number

_SHORTEST_BLOCK_DAYS = 21
_KEYS = ["mandate", "estimator", "window"]


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Exportable, Displayable):
    """A comparison's result.

    table: one row a candidate that ran, best first within each mandate, with all of a backtest's measures.
    failures: the other candidates, with their causes.
    returns: daily and net of costs. Its columns and `candidates` are in the order of `table`.
    recommendations: by mandate.
    """

    table: pd.DataFrame
    failures: pd.DataFrame
    returns: pd.DataFrame
    plan: Plan
    candidates: tuple[Candidate, ...]
    recommendations: dict[str, Recommendation]

    @classmethod
    def of(cls, plan: Plan, outcomes: Sequence[Outcome]) -> Self:
        criterion = plan.criterion
        outcomes = _on_the_same_days([_measurable(each, plan) for each in outcomes])
        finished = sorted(
            (each for each in outcomes if each.failure is None),
            key=lambda each: criterion.sign * each.summary[criterion.name],
        )
        ranked, rows, recommendations = [], [], {}
        for mandate in dict.fromkeys(each.candidate.mandate for each in outcomes):
            if group := [each for each in finished if each.candidate.mandate == mandate]:
                gaps = _gaps(group, plan)
                failed = [each for each in outcomes if each.failure and each.candidate.mandate == mandate]
                advice = recommendations[mandate] = recommend(group, gaps, plan, failed)
                rows += _rows(group, gaps, plan, advice)
                ranked += group
        returns = pd.concat([each.returns for each in ranked], axis=1)
        returns.columns = [f"{each.candidate.mandate}: {each.candidate.name}" for each in ranked]
        failures = pd.DataFrame(
            [_keys(each.candidate, cause=each.failure) for each in outcomes if each.failure is not None],
            columns=[*_KEYS, "cause", "objective", "candidate"],
        )
        candidates = tuple(each.candidate for each in ranked)
        return cls(pd.DataFrame(rows), failures, returns, plan, candidates, recommendations)

    def backtest(self, row: int) -> Backtest:
        """The full backtest behind a row of `table`, run again."""
        count = len(self.candidates)
        if not is_whole_number(row, -count, count - 1):
            raise InputError(f"row: give a row number of `table`, from 0 to {count - 1}, not {row!r:.60}.")
        candidate, batch, days = self.candidates[row], self.plan.batches[0], self.plan.market.history.days
        assert candidate.strategy is not None
        market = candidate.seeing(self.plan.market)
        return run_backtest(market, candidate.strategy, days[batch.first], days[batch.last])

    @property
    def measure(self) -> str:
        """The column of `table` by which it is ranked."""
        return self.plan.criterion.name

    @property
    def verdicts(self) -> dict[str, str]:
        """For each mandate, whether the winner's lead is more than noise."""
        groups = self.table.groupby("mandate", sort=False)
        return {str(mandate): verdict(rows, self.plan.criterion) for mandate, rows in groups}

    @property
    def warnings(self) -> list[str]:
        return [
            f"{row.candidate} under {row.mandate} failed to rebalance on {row.waits} of the days when it was "
            f"due, and used a fallback in {row.fallbacks} of {row.decisions} decisions."
            for row in self.table.itertuples()
            if row.waits or row.fallbacks
        ]

    @property
    def notes(self) -> list[str]:
        """Which objectives ran without which of the portfolio's keys."""
        objectives: dict[tuple[str, ...], dict[str, None]] = {}
        for each in self.candidates:
            if each.set_aside and "objective" in each.changes:
                objectives.setdefault(each.set_aside, {})[each.objective] = None
        return [
            f"Keys that do not go with {', '.join(names)} were set aside there: {', '.join(keys)}."
            for keys, names in objectives.items()
        ]

    @property
    def failure_lines(self) -> list[str]:
        return [
            f"{row.candidate} failed under {row.mandate}: {row.cause}" for row in self.failures.itertuples()
        ]

    def facts(self) -> dict[str, Any]:
        return {
            "start": self.returns.index[0],
            "end": self.returns.index[-1],
            "measure": self.measure,
            "verdicts": self.verdicts,
            "recommendations": {mandate: vars(each) for mandate, each in self.recommendations.items()},
            "warnings": self.warnings,
            "notes": self.notes,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"ranking": self.table, "failures": self.failures, "returns": self.returns}

    def __repr__(self) -> str:
        columns = [
            "mandate",
            "rank",
            "candidate",
            self.measure,
            "realized_risk",
            "turnover",
            "annual_return",
            "waits",
        ]
        shown = self.table[list(dict.fromkeys(columns))].to_string(index=False)
        advice = map(str, self.recommendations.values())
        return "\n".join([shown, *self.failure_lines, *self.notes, *self.verdicts.values(), *advice])


def _measurable(outcome: Outcome, plan: Plan) -> Outcome:
    if outcome.failure is not None or math.isfinite(outcome.summary[plan.criterion.name]):
        return outcome
    return Outcome(outcome.candidate, failure=f"Its returns leave {plan.criterion.name} undefined.")


def _on_the_same_days(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A candidate that started late would have missed days that count against the others."""
    starts = [each.returns.index[0] for each in outcomes if each.returns is not None]
    if not starts:
        raise InputError(f"Every candidate failed. The first: {outcomes[0].failure}")
    return [
        replace(
            each,
            failure=f"It had too little history to invest until {each.returns.index[0]:%Y-%m-%d}, and others "
            f"did on {min(starts):%Y-%m-%d}. Start the comparison later.",
        )
        if each.returns is not None and each.returns.index[0] > min(starts)
        else each
        for each in outcomes
    ]


def _keys(candidate: Candidate, **others: Any) -> dict[str, Any]:
    names = {"objective": candidate.objective, "candidate": candidate.name}
    return {key: getattr(candidate, key) for key in _KEYS} | others | names


def _gaps(group: Sequence[Outcome], plan: Plan) -> Gaps:
    criterion = plan.criterion
    values = np.array([each.summary[criterion.name] for each in group])
    returns = [np.asarray(each.returns) - each.baselines.get(criterion.over or "", 0.0) for each in group]
    return gaps_between(values, np.column_stack(returns), criterion, plan.market.year_days)


def _rows(group: Sequence[Outcome], gaps: Gaps, plan: Plan, advice: Recommendation) -> list[dict[str, Any]]:
    block_days = max(plan.strategy.holding_days, _SHORTEST_BLOCK_DAYS)
    blocks = [block_risks(np.asarray(each.returns), block_days) for each in group]
    candidates = [each.candidate for each in group]
    on_sample = {
        (each.objective, each.window): place
        for place, each in enumerate(candidates)
        if each.estimator == "sample"
    }

    def p_value(place: int, other: int | None) -> float:
        if other is None or other == place:
            return math.nan
        return (
            paired_p_value(blocks[place], blocks[other])
            if plan.criterion == RISK
            else gaps.p_value(place, other)
        )

    gap, low, high = gaps.gap, gaps.low, gaps.high
    return [
        {
            **_keys(each, rank=place + 1, current=each.current),
            "recommended": each.name == advice.candidate,
            "set_aside": ", ".join(each.set_aside),
            "gap": gap[place],
            "gap_low": low[place],
            "gap_high": high[place],
            "p_vs_leader": p_value(place, 0),
            "p_vs_sample": p_value(place, on_sample.get((each.objective, each.window))),
            **group[place].summary,
        }
        for place, each in enumerate(candidates)
    ]
