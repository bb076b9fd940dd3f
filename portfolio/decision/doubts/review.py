"""Looking over a portfolio's decisions one after another, so that no evidence is asked about twice."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from portfolio.decision.doubts.benchmark import missing_member_doubts, shrunken_benchmark_doubts
from portfolio.decision.doubts.feeds import feed_doubts, twin_doubts
from portfolio.decision.doubts.floors_and_rates import cash_doubts, floor_doubts, rate_doubts
from portfolio.decision.doubts.moves import doubt_about, misvalues, steering_moves
from portfolio.decision.doubts.precedent import MOST_PRECEDENTS, Precedent, precedent_doubts
from portfolio.decision.doubts.terms import action_doubts
from portfolio.decision.result import Decision
from portfolio.market.data import MarketData
from portfolio.market.doubt import Cause, Doubt, evidence_key
from portfolio.market.history import UnconfirmedMove
from portfolio.market.likeness import COMPARED_DAYS, copies_among
from portfolio.units import Vector

# For this long after a move, an order sized at the new price rests on it.
_RECENT_DAYS = 21


class Reviewer:
    """It starts from what the portfolio's published decisions have settled.

    Evidence is known by its key.
    confirmed: the doubts that a person let pass.
    valued: the moves that misvalued no position when they came.
    harmless: the moves that did not steer the weights under the present settings.
    held_since: the row on which the portfolio was first bought.
    """

    def __init__(
        self,
        market: MarketData,
        held_since: int,
        *,
        confirmed: Iterable[str] = (),
        valued: Iterable[str] = (),
        harmless: Iterable[str] = (),
        precedents: Iterable[Precedent] = (),
        last_targets: Vector | None = None,
    ) -> None:
        self._market, self._history, self._held_since = market, market.history, held_since
        self.confirmed, self.valued, self.harmless = set(confirmed), set(valued), set(harmless)
        self._precedents = deque(precedents, MOST_PRECEDENTS)
        self._last_targets = np.zeros(len(market.universe)) if last_targets is None else last_targets
        self._dates = market.history.dates.astype("datetime64[D]")
        self._moves = {
            key: move
            for move in market.history.unconfirmed_moves
            if (key := evidence_key(market.history.tickers[move.column], self._dates[move.row].item()))
            not in self.confirmed
        }
        self._copies: tuple[bytes, list[tuple[int, int]]] = b"", []

    def positions(self, day: int, held: Vector) -> list[Doubt]:
        """The doubts about what the positions are worth, whether or not a decision is due."""
        moves = [move for key, move in self._known_moves(day).items() if self._misvalues(key, move, held)]
        doubts = [doubt_about(self._history, move) for move in moves]
        doubts += feed_doubts(self._market, day, held, held, self._last_targets)
        doubts += rate_doubts(self._market, day, self._held_since, held)
        doubts += action_doubts(self._history, day, self._held_since, held, self._last_targets)
        # A short halt matters only once there is something to decide.
        return self._unconfirmed([doubt for doubt in doubts if doubt.cause != Cause.SILENT])

    def review(self, decision: Decision) -> list[Doubt]:
        """The decision's doubts. Afterwards it counts as published, and they as confirmed."""
        day, targets = decision.day, decision.targets
        doubts = [doubt_about(self._history, move) for move in self._moves_in_doubt(decision)]
        doubts += feed_doubts(self._market, day, decision.current, targets, self._last_targets)
        doubts += twin_doubts(self._history, day, self._copies_in(decision), targets)
        doubts += rate_doubts(self._market, day, min(self._held_since, day - _RECENT_DAYS), targets)
        doubts += action_doubts(self._history, day, self._held_since, decision.current, self._last_targets)
        doubts += shrunken_benchmark_doubts(decision)
        doubts = self._unconfirmed(doubts)
        named = {doubt.ticker for doubt in doubts}
        floors = (
            *floor_doubts(decision),
            *missing_member_doubts(decision),
            *cash_doubts(decision, self._last_targets),
        )
        doubts += [doubt for doubt in floors if doubt.ticker not in named]
        self.confirmed.update(doubt.key for doubt in doubts)
        doubts = doubts or list(precedent_doubts(decision, self._precedents, self._last_targets))
        traded = None if decision.first_purchase else decision.turnover
        risk = None if decision.strategy.policy.method.is_given else decision.forecast_risk
        self._precedents.append(Precedent(self._dates[day].item(), traded, risk))
        self._last_targets = targets
        decision.doubts[:] = doubts
        return doubts

    def _moves_in_doubt(self, decision: Decision) -> list[UnconfirmedMove]:
        misvaluing, to_weigh, day = [], {}, decision.day
        for key, move in self._known_moves(day).items():
            bought = day - move.row <= _RECENT_DAYS and misvalues(move, decision.targets[move.column])
            if self._misvalues(key, move, decision.current) or (bought and key not in self.harmless):
                misvaluing.append(move)
                continue
            self.valued.add(key)
            in_window = move.row > day - decision.window and decision.strategy.needs_history
            if in_window and key not in self.harmless and not decision.eligibility.standing[move.column]:
                to_weigh[key] = move
        steers = steering_moves(decision, list(to_weigh.values())) if to_weigh else []
        self.harmless.update(key for key, move in to_weigh.items() if move not in steers)
        return misvaluing + steers

    def _known_moves(self, day: int) -> dict[str, UnconfirmedMove]:
        return {
            key: move
            for key, move in self._moves.items()
            if move.row <= day < move.explained_on and key not in self.confirmed
        }

    def _misvalues(self, key: str, move: UnconfirmedMove, held: Vector) -> bool:
        return key not in self.valued and move.row > self._held_since and misvalues(move, held[move.column])

    def _copies_in(self, decision: Decision) -> list[tuple[int, int]]:
        """Looked for again only when the eligible tickers change."""
        columns = decision.columns
        if columns.tobytes() != self._copies[0]:
            pairs = copies_among(self._history.window(decision.day, COMPARED_DAYS).take(columns, axis=1))
            self._copies = columns.tobytes(), [(columns[one], columns[other]) for one, other in pairs]
        return self._copies[1]

    def _unconfirmed(self, doubts: list[Doubt]) -> list[Doubt]:
        return [doubt for doubt in doubts if doubt.key not in self.confirmed]
