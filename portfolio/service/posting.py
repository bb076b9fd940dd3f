"""A portfolio's stored trades and imports, posted to the ledger from its last checkpoint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import zip_longest
from typing import Self

import numpy as np
import pandas as pd
from sqlmodel import Session

from portfolio.accounting.ledger import Ledger, Rates, Trade
from portfolio.decision import Evidence
from portfolio.market.eligibility import named
from portfolio.market.history import History
from portfolio.store import decisions
from portfolio.store.controls import EVERY
from portfolio.store.freezing import frozen_at_execution
from portfolio.store.portfolios import checkpoint_before, holdings_imports, track_record
from portfolio.store.tables import DecisionRecord, HoldingsImport, TrackDay
from portfolio.units import TRADING_DAYS, Vector

Event = DecisionRecord | HoldingsImport


@dataclass
class Posting:
    """The ledger, and for each row with an event, the weights after it and the decision then in effect."""

    ledger: Ledger
    first_row: int
    checkpoints: dict[int, Vector] = field(default_factory=dict)
    decision_ids: dict[int, int | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Timeline:
    """`targets` holds the positions of each decision involved, by its id."""

    checkpoint: TrackDay | None
    in_effect: DecisionRecord | None
    earlier_days: Sequence[TrackDay]
    events: Sequence[Event]
    targets: Mapping[int, Mapping[str, float]]

    @classmethod
    def load(cls, session: Session, portfolio: str, first_unsettled: date, as_of: date) -> Self:
        checkpoint = checkpoint_before(session, portfolio, first_unsettled)
        after = date.min if checkpoint is None else checkpoint.day
        trades = decisions.taking_effect(session, portfolio, after, as_of)
        events: list[Event] = [*trades, *holdings_imports(session, portfolio, after, as_of)]
        in_effect = None
        if checkpoint is not None and checkpoint.decision_id is not None:
            in_effect = session.get(DecisionRecord, checkpoint.decision_id)
        return cls(
            checkpoint,
            in_effect,
            track_record(session, portfolio, before=first_unsettled, last=TRADING_DAYS),
            sorted(events, key=moment),
            {trade.id: decisions.targets(session, trade.id) for trade in filter(None, [in_effect, *trades])},
        )

    @property
    def first_day(self) -> date | None:
        if self.checkpoint is not None:
            return self.checkpoint.day
        return moment(self.events[0])[0] if self.events else None

    @property
    def tickers(self) -> set[str]:
        imported = [event.shares for event in self.events if isinstance(event, HoldingsImport)]
        held = (self.checkpoint and self.checkpoint.weights) or {}
        return set(held).union(*self.targets.values(), *imported)

    def post(self, session: Session, evidence: Evidence, calendar: str, until: int) -> Posting:
        history = evidence.history
        posting = self._restore(history)
        ledger = posting.ledger
        decision_id = posting.decision_ids[-1]
        for event, following in zip_longest(self.events, self.events[1:]):
            day = moment(event)[0]
            if day > history.days[until].date():
                break
            row = row_of(history, day)
            if isinstance(event, HoldingsImport):
                ledger.hold(row)
                ledger.set_weights(_imported_weights(history, event))
            else:
                trade = evidence.once_priced(self._trade(session, event, history, row, calendar))
                row = trade.day
                # A trade that waits for prices gives way to whatever comes next.
                if row > until or (following and row > row_of(history, moment(following)[0])):
                    continue
                ledger.execute(trade, evidence.tradable(row))
                decision_id = event.id
            posting.checkpoints[row], posting.decision_ids[row] = ledger.weights, decision_id
        ledger.hold(until)
        return posting

    def _restore(self, history: History) -> Posting:
        if self.checkpoint is None:
            return Posting(Ledger(history.booked, 0), 0, decision_ids={-1: None})
        row = row_of(history, self.checkpoint.day)
        ledger = Ledger(history.booked, row)
        if self.in_effect is not None:
            ledger.targets = as_vector(history, self.targets[self.in_effect.id])
            ledger.rates = _rates(self.in_effect)
        ledger.set_weights(as_vector(history, self.checkpoint.weights or {}))
        # The risk trigger looks back past the checkpoint.
        recent = [day.daily_return for day in self.earlier_days if day.day <= self.checkpoint.day][
            -(row + 1) :
        ]
        ledger.opened = row + 1 - len(recent)
        ledger.returns[ledger.opened : row + 1] = recent
        return Posting(ledger, row + 1, decision_ids={-1: self.checkpoint.decision_id})

    def _trade(
        self, session: Session, decision: DecisionRecord, history: History, row: int, calendar: str
    ) -> Trade:
        frozen = frozen_at_execution(session, decision, calendar)
        is_frozen = named(history, history.tickers if EVERY in frozen else frozen)
        return Trade(
            row,
            as_vector(history, self.targets[decision.id]),
            _rates(decision),
            kept=is_frozen | named(history, decision.kept),
            exits=named(history, decision.exits) & ~is_frozen,
        )


def row_of(history: History, day: date) -> int:
    """The row of the last session on or before `day`, or the first row."""
    return max(int(history.days.searchsorted(pd.Timestamp(day), side="right")) - 1, 0)


def as_vector(history: History, weights: Mapping[str, float]) -> Vector:
    return np.array([weights.get(ticker, 0.0) for ticker in history.tickers])


def as_positions(history: History, weights: Vector) -> dict[str, float]:
    return {
        ticker: weight for ticker, weight in zip(history.tickers, weights.tolist(), strict=True) if weight
    }


def priced_rows(history: History, imported: HoldingsImport) -> dict[str, int]:
    """The row of the close that valued each position."""
    earlier = {ticker: row_of(history, date.fromisoformat(day)) for ticker, day in imported.priced_on.items()}
    return dict.fromkeys(imported.shares, row_of(history, imported.day)) | earlier


def moment(event: Event) -> tuple[date, datetime]:
    """What puts events in order: the close at which each counts, and then when it was entered."""
    if isinstance(event, HoldingsImport):
        return event.day, event.created_at
    assert event.effective_on is not None
    assert event.published_at is not None
    return event.effective_on, event.published_at


def _imported_weights(history: History, imported: HoldingsImport) -> Vector:
    """A position valued at an earlier close gains what is now booked between that and the import."""
    values = as_vector(history, imported.shares) * as_vector(history, imported.prices)
    last_row, rows = row_of(history, imported.day), priced_rows(history, imported)
    for ticker in imported.priced_on:
        column = history.tickers.index(ticker)
        values[column] *= np.prod(1 + history.booked[rows[ticker] + 1 : last_row + 1, column])
    return values / (values.sum() + imported.cash)


def _rates(decision: DecisionRecord) -> Rates:
    return Rates(*(decision.settings[key] for key in Rates._fields))
