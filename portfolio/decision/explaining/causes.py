"""Splitting each trade by cause: the earlier decision is made again, with one input after another renewed."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from portfolio.allocation import Allocation, Universe, allocate
from portfolio.decision.decide import decide
from portfolio.decision.explaining.changes import Changes, Inputs, Step
from portfolio.decision.explaining.earlier import Earlier
from portfolio.decision.explaining.limit_costs import Stop
from portfolio.decision.fitting import Fitter
from portfolio.decision.result import Decision
from portfolio.errors import RebalancerError
from portfolio.market.data import MarketData
from portfolio.market.eligibility import named
from portfolio.market.references import References
from portfolio.reasons import SMALLEST_TRADE, Cause, ExplainedTrade
from portfolio.settings.strategy import Strategy
from portfolio.units import Vector
from portfolio.wording import either

_DRIFT = Step(Cause.DRIFT, "back towards the last target")
# What a solver's rounding leaves of a step that changed nothing.
_NOISE = 1e-7


def explained_trades(
    decision: Decision, earlier: Earlier | None, stops: Mapping[int, Stop], fitter: Fitter, deadline: float
) -> list[ExplainedTrade]:
    """Every trade, the largest first. `stops` are the limits at which targets stand, by column."""
    trades, tickers = decision.targets - decision.current, decision.market.history.tickers
    changes = None if earlier is None else Changes(decision, earlier)
    moves = []
    if changes is not None and not decision.first_purchase:
        moves = [(_DRIFT, changes.last_targets - decision.current), *_Path(changes, fitter, deadline).moves()]
    settled, explained = dict(_settled_causes(decision, changes)), []
    for column in np.argsort(-np.abs(trades), kind="stable").tolist():
        ticker, trade, stop = tickers[column], float(trades[column]), stops.get(column)
        if abs(trade) <= SMALLEST_TRADE:
            break
        if ticker in settled or not moves:
            first = Cause.FIRST, "first purchase" if decision.first_purchase else "first targets"
            kind, words = settled.get(ticker, first)
            parts = {kind: trade}
        else:
            drift = _DRIFT
            if stop is not None and stop.was_breached:
                drift = Step(Cause.LIMIT, f"it was outside {stop.limit}")
            elif earlier is not None and ticker in earlier.missed:
                drift = Step(Cause.LIMIT, "a freeze stopped its last trade")
            own = [
                (drift if step.cause == Cause.DRIFT else step, float(move[column])) for step, move in moves
            ]
            kind, words, parts = _leading(own, trade)
        last = 0.0 if changes is None else float(changes.last_targets[column])
        weights = last, float(decision.current[column]), float(decision.targets[column])
        explained.append(ExplainedTrade(ticker, *weights, words, kind, parts, stop and stop.limit))
    return explained


def _leading(moves: list[tuple[Step, float]], trade: float) -> tuple[Cause, str, dict[Cause, float]]:
    parts: defaultdict[Cause, float] = defaultdict(float)
    for step, size in moves:
        parts[step.cause] += size
    kind = max(parts, key=lambda cause: parts[cause] * trade)
    step, _ = max((move for move in moves if move[0].cause == kind), key=lambda move: move[1] * trade)
    others = {cause: size for cause, size in parts.items() if cause != kind and abs(size) > _NOISE}
    words = step.words if kind == Cause.UNKNOWN else f"{kind}: {step.words}"
    return kind, words, {kind: trade - sum(others.values()), **others}


def _settled_causes(decision: Decision, changes: Changes | None) -> Iterator[tuple[str, tuple[Cause, str]]]:
    """Of the tickers that come or go, whose whole trade has one cause."""
    tickers, given = decision.market.history.tickers, changes is not None and changes.has_new_weights
    reweighted = Cause.SIGNAL, "signal: new given weights"
    if changes is not None and not decision.first_purchase:
        for column in np.flatnonzero(changes.released).tolist():
            yield tickers[column], (Cause.UNIVERSE, "universe: it can be traded again")
        for column in np.flatnonzero(changes.is_listed & ~changes.was_listed).tolist():
            yield tickers[column], reweighted if given else (Cause.UNIVERSE, "universe: newly eligible")
    for ticker, reason in decision.unwinding.items():
        yield ticker, (Cause.UNIVERSE, f"being closed in steps: {reason}")
    for ticker, reason in decision.excluded.items():
        by_choice = given and ticker not in decision.exits
        yield ticker, (Cause.SIGNAL if by_choice else Cause.UNIVERSE, f"excluded: {reason}")


class _Path:
    """The decisions between the earlier one and the later."""

    def __init__(self, changes: Changes, fitter: Fitter, deadline: float) -> None:
        self._changes, self._deadline = changes, deadline
        self._decision, self._market = changes.decision, changes.decision.market
        self._fitter = fitter
        self._last_market: tuple[Any, MarketData, Fitter] | None = None
        self._old_parts: dict[str, Vector] = {}

    def moves(self) -> Iterator[tuple[Step, Vector]]:
        """They sum to the new targets less the last. A step that has no answer is put off to the end."""
        changes = self._changes
        inputs, reached, steps = changes.start, changes.last_targets, list(changes.steps())
        if not changes.holdings_matter:
            inputs = _after(inputs, steps.pop(0))
        if inputs.old_parts or not steps[0].sets.get("today") or changes.first_step.cause != Cause.RISK:
            steps.insert(0, changes.first_step)
        put_off: list[Step] = []
        for step in steps:
            is_last = step is steps[-1] and all(each.cause == step.cause for each in put_off)
            targets = self._decision.targets if is_last else self._targets(_after(inputs, step))
            if targets is None:
                put_off.append(step)
                inputs = replace(inputs, **step.otherwise)
                continue
            yield step, targets - reached
            inputs, reached = _after(inputs, step), targets
        if put_off and reached is not self._decision.targets:
            causes = list(dict.fromkeys(step.cause for step in put_off))
            mixed = Step(Cause.UNKNOWN, f"{either(causes)}, which could not be told apart")
            yield put_off[-1] if len(causes) == 1 else mixed, self._decision.targets - reached

    def _targets(self, inputs: Inputs) -> Vector | None:
        if time.monotonic() > self._deadline:
            return None

        def with_old_parts(strategy: Strategy, universe: Universe, warm: Vector | None) -> Allocation:
            assert universe.view is not None
            columns, parts = universe.view.columns, dict[str, Any]()
            for name in (name for name in inputs.old_parts if getattr(universe, name) is not None):
                old = self._old_parts.setdefault(name, np.full(len(inputs.held), np.nan))
                if not inputs.today:
                    old[columns] = getattr(universe, name)
                parts[name] = np.where(np.isnan(old[columns]), getattr(universe, name), old[columns])
            return allocate(strategy, replace(universe, **parts), warm)

        try:
            day = (
                self._decision.day
                if inputs.today
                else self._market.history.row_of(self._changes.earlier.as_of)
            )
            market, fitter = self._market_of(inputs, day)
            strategy, days = self._changes.strategy(inputs.old_keys), self._changes.earlier.holding_days
            if (
                days
                and not strategy.policy.cost.holding_period
                and (not inputs.today or "signals" in inputs.old_tables)
            ):
                # It came from still earlier signals, which a snapshot lacks.
                strategy = strategy.varied(holding_period=days)
            return decide(
                market,
                day,
                strategy,
                inputs.held,
                fitter=fitter,
                warm=self._decision.targets,
                by_bands=inputs.by_bands,
                allocator=with_old_parts,
            ).targets
        except RebalancerError:
            return None

    def _market_of(self, inputs: Inputs, day: int) -> tuple[MarketData, Fitter]:
        """Steps that leave the market as it is share a fit."""
        market, earlier = self._market, self._changes.earlier
        if inputs.today and inputs.among is None and not inputs.old_tables:
            return market, self._fitter
        among = None if inputs.among is None else inputs.among.tobytes()
        key = (inputs.today, among, inputs.old_tables, inputs.frozen)
        if self._last_market is None or self._last_market[0] != key:
            tables = dict(self._changes.tables_as_they_were(day).tables)
            if inputs.today:
                now = market.references.tables
                tables = {name: table for name, table in tables.items() if name in inputs.old_tables}
                tables |= {name: table for name, table in now.items() if name not in inputs.old_tables}
            else:
                universe = named(market.history, earlier.universe, earlier.as_of)
                market = replace(market, universe=universe, outages=earlier.outages)
            if inputs.among is not None:
                tables.pop("membership", None)
                market = replace(market, universe=inputs.among)
            market = replace(market, references=References(tables), frozen=inputs.frozen)
            self._last_market = key, market, Fitter(market)
        return self._last_market[1:]


def _after(inputs: Inputs, step: Step) -> Inputs:
    left = {name: getattr(inputs, name) - step.renews for name in ("old_tables", "old_keys", "old_parts")}
    return replace(inputs, **step.sets, **left)
