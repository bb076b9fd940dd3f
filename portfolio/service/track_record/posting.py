"""A portfolio's stored trades and imports, posted to the ledger from its last checkpoint."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import compress, zip_longest
from typing import Self

import numpy as np
import pandas as pd
from sqlmodel import Session

from portfolio.accounting.ledger import Ledger, Rates, Trade
from portfolio.allocation.costs import Cost
from portfolio.market.data import MarketData
from portfolio.market.eligibility import named
from portfolio.market.history import History
from portfolio.market.references import KINDS, References
from portfolio.service.deciding.freezing import frozen_at_execution
from portfolio.service.portfolio import Portfolio
from portfolio.service.track_record.borrowing import ChargedFees
from portfolio.store import decisions
from portfolio.store.controls import EVERY
from portfolio.store.portfolios import checkpoint_before, holdings_imports, track_record
from portfolio.store.tables import DecisionRecord, Freeze, HoldingsImport, TrackDay
from portfolio.units import TRADING_DAYS, Vector

Event = DecisionRecord | HoldingsImport


@dataclass
class PostedLedger:
    """The ledger, and for each row with an event, the weights after it and the decision then in effect."""

    ledger: Ledger
    first_row: int
    checkpoints: dict[int, Vector] = field(default_factory=dict)
    decision_ids: dict[int, int | None] = field(default_factory=dict)


@dataclass(frozen=True)
class TrackRecordTail:
    """What a track record is written from, from `first_unsettled` on.

    checkpoint: the last earlier day whose weights are stored. events: the trades and imports since.
    earlier_days: the last settled year. targets: the positions of each decision involved, by its id.
    """

    first_unsettled: date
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
            first_unsettled,
            checkpoint,
            in_effect,
            track_record(session, portfolio, before=first_unsettled, last=TRADING_DAYS),
            sorted(events, key=moment),
            {trade.id: decisions.targets(session, trade.id) for trade in filter(None, [in_effect, *trades])},
        )

    def post(
        self, market: MarketData, freezes: Sequence[Freeze], calendar: str, until: int, fees: ChargedFees
    ) -> PostedLedger:
        history = market.history
        posted = self._restore(market, fees)
        ledger = posted.ledger
        decision_id = posted.decision_ids[-1]
        for event, following in zip_longest(self.events, self.events[1:]):
            day = moment(event)[0]
            if day > history.days[until].date():
                break
            row = history.row_of(day)
            if isinstance(event, HoldingsImport):
                ledger.hold(row)
                ledger.set_weights(_imported_weights(market, event))
            else:
                trade = self._trade(event, market, row, frozen_at_execution(event, freezes, calendar), fees)
                row = trade.day
                # A trade that waits for prices gives way to whatever comes next.
                if row > until or (following and row > history.row_of(moment(following)[0])):
                    continue
                ledger.execute(trade, market.tradable(row))
                decision_id = event.id
            posted.decision_ids[row] = decision_id
            # Weights alone cannot resume a trade that still waits for an exchange to open.
            if ledger.is_settled:
                posted.checkpoints[row] = ledger.weights
            else:
                posted.checkpoints.pop(row, None)
        ledger.hold(until)
        return posted

    def _restore(self, market: MarketData, fees: ChargedFees) -> PostedLedger:
        history = market.history
        if self.checkpoint is None:
            return PostedLedger(Ledger.of(market, 0), 0, decision_ids={-1: None})
        row = history.row_of(self.checkpoint.day)
        ledger = Ledger.of(market, row)
        if self.in_effect is not None:
            ledger.targets = history.as_vector(self.targets[self.in_effect.id], self.in_effect.as_of)
            ledger.rates = _rates(self.in_effect, market, fees)
        ledger.set_weights(history.as_vector(self.checkpoint.weights or {}, self.checkpoint.day))
        # The risk trigger looks back past the checkpoint.
        recent = [day.daily_return for day in self.earlier_days if day.day <= self.checkpoint.day][
            -(row + 1) :
        ]
        ledger.opened = row + 1 - len(recent)
        ledger.returns[ledger.opened : row + 1] = recent
        return PostedLedger(ledger, row + 1, decision_ids={-1: self.checkpoint.decision_id})

    def _trade(
        self, decision: DecisionRecord, market: MarketData, row: int, frozen: list[str], fees: ChargedFees
    ) -> Trade:
        history = market.history
        is_frozen = named(history, history.tickers if EVERY in frozen else frozen)
        targets, kept = (
            history.as_vector(self.targets[decision.id], decision.as_of),
            is_frozen | named(history, decision.kept, decision.as_of),
        )
        exits = named(history, decision.exits, decision.as_of) & ~is_frozen
        return Trade(
            market.first_priced_day((targets != 0) & ~kept, row),
            targets,
            _rates(decision, market, fees),
            kept,
            exits,
        )


def priced_rows(history: History, imported: HoldingsImport) -> dict[str, int]:
    """The row of the close that valued each position."""
    earlier = {ticker: history.row_of(date.fromisoformat(day)) for ticker, day in imported.priced_on.items()}
    return dict.fromkeys(imported.shares, history.row_of(imported.day)) | earlier


def trades_since(session: Session, portfolio: Portfolio, shown: HoldingsImport) -> list[DecisionRecord]:
    """The decisions that take effect after the model was shown these holdings."""
    later = decisions.taking_effect(session, portfolio.name, shown.day - timedelta(days=1), portfolio.day)
    return [each for each in later if moment(each) > moment(shown)]


def moment(event: Event) -> tuple[date, datetime]:
    """What puts events in order: the close at which each counts, and then when it was entered."""
    if isinstance(event, HoldingsImport):
        return event.day, event.created_at
    assert event.effective_on is not None
    assert event.published_at is not None
    return event.effective_on, event.published_at


def _imported_weights(market: MarketData, imported: HoldingsImport) -> Vector:
    """A position valued at an earlier close gains what is now booked between that and the import."""
    history = market.history
    worth = {ticker: count * imported.prices[ticker] for ticker, count in imported.shares.items()}
    values = history.as_vector(worth, imported.day)
    last_row, rows = history.row_of(imported.day), priced_rows(history, imported)
    for ticker in imported.priced_on:
        column = history.tickers.index(history.names.current(ticker, imported.day))
        values[column] *= np.prod(1 + history.local[rows[ticker] + 1 : last_row + 1, column])
    if history.to_base is not None:
        values *= history.to_base[last_row]
    rates = market.conversion.prices
    cash = sum(
        amount * (float(rates[code][last_row]) if code and code in rates else 1.0)
        for code, amount in imported_cash(market, imported).items()
    )
    return values / (values.sum() + cash)


def imported_cash(market: MarketData, imported: HoldingsImport) -> defaultdict[str | None, float]:
    """By currency. Books that had none were kept in the one currency of their tickers."""
    base, history = market.conversion.base, market.history
    cash: defaultdict[str | None, float] = defaultdict(float)
    cash.update((code, amount) for code, amount in imported.foreign_cash.items() if amount)
    held = named(history, imported.shares, imported.day) if imported.shares else market.universe
    own = set(compress(market.currencies, held))
    cash[own.pop() if len(own) == 1 else base] += imported.cash
    market.conversion.require_rates_for_cash(filter(cash.get, cash), f"The holdings of {imported.day} have")
    return cash


def _rates(decision: DecisionRecord, market: MarketData, fees: ChargedFees) -> Rates:
    """From the settings and tables that the decision saw, whatever they say now."""
    history, seen, day = market.history, decision.inputs["references"], pd.Timestamp(decision.as_of)
    tables = {key: KINDS[key].from_snapshot(key, day, seen) for key in ("cost_bps", "borrow_bps")}
    references = References({key: table for key, table in tables.items() if table}).following(history.names)
    tariff = Cost.model_construct(**decision.settings).on(
        history,
        history.row_of(decision.as_of),
        references,
        market.year_days,
        fees.over if fees.are_known else None,
    )
    rate = decision.settings["risk_free_rate"]
    return Rates(tariff, 0.0 if isinstance(rate, dict) else rate)
