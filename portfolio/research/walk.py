"""Walking forward through history, doing on each day what the job would have done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from portfolio.accounting.ledger import Ledger, RuinError, Trade
from portfolio.decision import Decision, Fitter, decide
from portfolio.decision.threads import threads_for
from portfolio.decision.timetable import Timetable, Trigger
from portfolio.errors import DataError, NothingToHoldError, RebalancerError
from portfolio.market.data import MarketData
from portfolio.memory import reuse_freed_memory
from portfolio.research.repeating import is_repeatable, repeat, repeat_once, repeatable_days
from portfolio.settings.strategy import Strategy

_FEWEST_TO_REPEAT = 2


@dataclass(frozen=True)
class Wait:
    """A day on which a rebalance was due but failed, so that the old targets stood."""

    day: int
    error: RebalancerError


class Walk:
    """One strategy's progress from row `start` to row `end`. `day` is the next row that needs attention."""

    def __init__(self, market: MarketData, strategy: Strategy, start: int, end: int) -> None:
        self.market, self.strategy, self.start, self.end = market, strategy, start, end
        self.day = start
        self.ledger = Ledger.of(market, start)
        self.decisions: list[Decision] = []
        self.triggers: list[Trigger] = []
        self.waits: list[Wait] = []
        self.failure: RebalancerError | None = None
        self.ruined = False
        self._timetable = Timetable(strategy, market)
        self._pending: Trade | None = None
        self._model: Decision | None = None

    @property
    def finished(self) -> bool:
        return self.day > self.end or self.failure is not None

    def step(self, fitter: Fitter) -> None:
        try:
            self._step(fitter)
        except RuinError:
            self.ruined, self.end, self.day = True, self.ledger.day, self.ledger.day + 1

    def _step(self, fitter: Fitter) -> None:
        self._advance(self.day)
        trigger = self._trigger(self.day)
        if trigger is None or self._rebalance(trigger, fitter):
            if trigger is not None and self._model is not None and not self._timetable.watches_between:
                self._repeat(fitter)
            last, settled = self.decisions[-1], self.ledger if self._pending is None else None
            self.day = self._timetable.next_to_watch(max(self.day, last.day), last.day, settled, last.centre)
        else:
            self.day += 1
        if self.day > self.end:
            self._advance(self.end)
            if not self.decisions:
                raise self.waits[-1].error

    def _trigger(self, day: int) -> Trigger | None:
        if not self.decisions:
            return "first"
        last = self.decisions[-1]
        new_weights = day >= self._timetable.next_new_weights(last.day)
        return self._timetable.trigger(day, last.day, self.ledger, last.centre, new_weights=new_weights)

    def _rebalance(self, trigger: Trigger, fitter: Fitter) -> bool:
        try:
            decision = self._decide(trigger, fitter)
        except RebalancerError as error:
            # Settings that fail from the start are the user's to mend. Later, the job would try again daily.
            if not self.decisions and not isinstance(error, DataError | NothingToHoldError):
                raise
            self.waits.append(Wait(self.day, error))
            return False
        self.decisions.append(decision)
        self.triggers.append(trigger)
        self._pending = decision.trade()
        return True

    def _decide(self, trigger: Trigger, fitter: Fitter) -> Decision:
        day, held, model = self.day, self.ledger.weights, self._model
        has_same_weights = model is not None and day < self._timetable.next_new_weights(model.day)
        if model is not None and has_same_weights and (again := repeat_once(model, day, held, fitter)):
            return again
        warm, by_bands = self.decisions[-1].targets if self.decisions else None, trigger == "bands"
        decision = decide(self.market, day, self.strategy, held, fitter=fitter, warm=warm, by_bands=by_bands)
        self._model = decision if is_repeatable(decision) else None
        return decision

    def _repeat(self, fitter: Fitter) -> None:
        """Make at once the coming decisions that would be the same as today's."""
        model, timetable = self.decisions[-1], self._timetable
        last_row = min(self.end, timetable.next_new_weights(model.day) - 1, self.ledger.quiet_until)
        days = repeatable_days(model, timetable.scheduled_between(model.day, last_row), last_row)
        if len(days) < _FEWEST_TO_REPEAT:
            return
        self._advance(model.day + self.strategy.execution_lag)
        if self._pending is None and (self.ledger.weights == model.targets).all():
            self.decisions += repeat(model, days, self.ledger, fitter)
            self.triggers += ["calendar"] * len(days)

    def _advance(self, day: int) -> None:
        if self._pending is not None and self._pending.day <= day:
            self.ledger.execute(self._pending, self.market.tradable(self._pending.day))
            self._pending = None
        self.ledger.hold(day)


def walk_together(walks: Sequence[Walk], on_progress: Callable[[float], None] | None = None) -> None:
    """Finish walks over the same market in step, so that each day's matrix is estimated once.

    A walk that cannot go on keeps its `failure`, and the others continue.
    """
    reuse_freed_memory()
    fitter = Fitter(walks[0].market)
    with threads_for(len(walks[0].market.universe)):
        while unfinished := [walk for walk in walks if not walk.finished]:
            walk = min(unfinished, key=lambda walk: walk.day)
            if on_progress is not None:
                on_progress((walk.day - walk.start) / max(walk.end - walk.start, 1))
            try:
                walk.step(fitter)
            except RebalancerError as error:
                walk.failure = error
